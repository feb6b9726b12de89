//! The header of a key in its flash form. See "The flash form" in docs/spec/formats.md.

use crate::device::KeyPin;
use crate::format::fields::Reader;
use crate::format::{Fingerprint, FormatError, Identity};

const VERSION: u8 = 1;
const LAYOUT_OFFSET: usize = KeyHeader::MAGIC.len() + 1;
/// The name follows the layout and the body's length.
const NAME_OFFSET: usize = LAYOUT_OFFSET + 8;
const NAME_BYTES: usize = 48;

/// How the body of a key in its flash form holds the post-quantum key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyLayout {
    /// The scheme's raw public key.
    Raw = 1,
    /// A Wave or Wavelet public key, for `petrel_wave::KeyLayout::Bitsliced`.
    Bitsliced = 2,
    /// A BFP key, for `petrel_wave::BfpKeyRef`.
    Bfp = 3,
    /// [`Raw`](Self::Raw), interleaved with the nodes of a hash tree. [`KeyPin::guard`] hides the
    /// nodes from the verifier.
    RawTree = 4,
    /// [`Bitsliced`](Self::Bitsliced), interleaved with the nodes of a hash tree.
    BitslicedTree = 5,
}

impl BodyLayout {
    /// `raw`, `bitsliced`, `bfp`, `raw-tree` or `bitsliced-tree`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Bitsliced => "bitsliced",
            Self::Bfp => "bfp",
            Self::RawTree => "raw-tree",
            Self::BitslicedTree => "bitsliced-tree",
        }
    }

    /// The hash-tree form of this layout, if it has one.
    pub const fn in_tree(self) -> Option<Self> {
        match self {
            Self::Raw | Self::RawTree => Some(Self::RawTree),
            Self::Bitsliced | Self::BitslicedTree => Some(Self::BitslicedTree),
            Self::Bfp => None,
        }
    }

    /// Whether the body is interleaved with the nodes of a hash tree.
    pub const fn is_tree(self) -> bool {
        matches!(self, Self::RawTree | Self::BitslicedTree)
    }

    /// This layout, or its form in a hash tree if the header at the start of `region` says so.
    pub fn or_tree(self, region: &[u8]) -> Self {
        self.in_tree().filter(|tree| tree.is_named_in(region)).unwrap_or(self)
    }

    /// Whether the header at the start of `region` has this layout's number. Only the low byte is
    /// compared, and [`KeyHeader::parse`] checks all four.
    pub fn is_named_in(self, region: &[u8]) -> bool {
        region.get(LAYOUT_OFFSET) == Some(&(self as u8))
    }
}

/// The start of a key in its flash form: who the signer is, and what the body must hash to.
///
/// The header is the root of trust, so it belongs inside the chip. The body may be anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyHeader {
    /// Who the signer is.
    pub identity: Identity,
    layout: BodyLayout,
    body: KeyPin,
}

impl KeyHeader {
    /// The header's length. The body follows it.
    pub const BYTES: usize = 160;
    /// The first bytes of a header.
    pub const MAGIC: [u8; 7] = *b"\x89PetKey";

    /// The header of a key with this `body`, which holds no nodes of a hash tree.
    pub fn new(identity: Identity, layout: BodyLayout, body: &[u8]) -> Self {
        let body = match layout.is_tree() {
            true => KeyPin::of_tree(body.len(), blake3::hash(body).into()),
            false => KeyPin::new(body.len(), petrel_base::sha::sha256(&[body])),
        };
        Self { identity, layout, body }
    }

    /// Reads the header at the start of `region`, for a verifier of `scheme` and `layout`. Only a
    /// scheme that `is_hybrid` has an Ed25519 key.
    ///
    /// # Errors
    /// If there is no such header, or it is that of another scheme or layout.
    #[inline(always)]
    pub fn parse(
        region: &[u8],
        scheme: &'static str,
        is_hybrid: bool,
        layout: BodyLayout,
    ) -> Result<Self, FormatError> {
        let fields = region.strip_prefix(&Self::MAGIC).ok_or(FormatError::NotFlashKey)?;
        let fields: &[u8; Self::BYTES - Self::MAGIC.len()] = Reader::new(fields).array()?;
        let mut fields = Reader::new(fields);
        let [version] = *fields.array()?;
        if version != VERSION {
            return Err(FormatError::UnknownVersion(version));
        }
        let (stored_layout, length) = (fields.u32()?, fields.u32()?);
        let name = fields.array::<NAME_BYTES>()?.strip_prefix(scheme.as_bytes());
        if !name.is_some_and(is_zero) {
            return Err(FormatError::OtherScheme);
        }
        if stored_layout != layout as u32 {
            return Err(FormatError::OtherLayout);
        }
        let [body_digest, key_sha256, ed25519] =
            [fields.array()?, fields.array()?, fields.array()?];
        if (layout == BodyLayout::Raw && body_digest != key_sha256)
            || (!is_hybrid && !is_zero(ed25519))
        {
            return Err(FormatError::FieldsDisagree);
        }
        Ok(Self {
            identity: Identity::new(scheme, is_hybrid.then_some(*ed25519), *key_sha256),
            layout,
            body: KeyPin {
                length: length as usize,
                digest: *body_digest,
                is_tree: layout.is_tree(),
            },
        })
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        self.identity.fingerprint
    }

    /// SHA-256 of the raw post-quantum key, which the fingerprint binds.
    pub fn key_sha256(&self) -> [u8; 32] {
        self.identity.key_sha256
    }

    /// How the body holds the key.
    pub fn layout(&self) -> BodyLayout {
        self.layout
    }

    /// The length and the digest that the body must have. Unless the layout is [`BodyLayout::Raw`],
    /// the fingerprint does not bind them: whoever exported the key vouches that the body was made
    /// from it.
    pub fn body(&self) -> KeyPin {
        self.body
    }

    /// The scheme's name in the header at the start of `region`. It has not been validated.
    ///
    /// # Errors
    /// If `region` is too short.
    pub fn scheme_name(region: &[u8]) -> Result<&[u8], FormatError> {
        let mut fields = Reader::new(region);
        fields.array::<NAME_OFFSET>()?;
        Ok(fields.array::<NAME_BYTES>()?.split(|&byte| byte == 0).next().unwrap_or_default())
    }

    /// Whether the name in the header at the start of `region` is longer than `scheme`, as that of
    /// its hybrid is.
    pub(super) fn name_goes_on(region: &[u8], scheme: &str) -> bool {
        region.get(NAME_OFFSET + scheme.len()).is_some_and(|&byte| byte != 0)
    }

    /// Appends the stored form.
    pub fn write(&self, bytes: &mut impl for<'a> Extend<&'a u8>) {
        let Identity { scheme, ed25519, key_sha256, .. } = self.identity;
        let fields: [&[u8]; _] = [
            &Self::MAGIC,
            &[VERSION],
            &(self.layout as u32).to_le_bytes(),
            &(self.body.length() as u32).to_le_bytes(),
            scheme.as_bytes(),
            &[0; NAME_BYTES][scheme.len()..],
            &self.body.digest,
            &key_sha256,
            &ed25519.unwrap_or_default(),
        ];
        fields.into_iter().for_each(|field| bytes.extend(field));
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}
