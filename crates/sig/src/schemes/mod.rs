//! The schemes by name.

mod adapters;
mod entries;
pub(crate) mod erased;
mod gate;
#[cfg(feature = "std")]
pub(crate) mod signers;

use core::fmt;
use core::hash::{Hash, Hasher};

use petrel_core::Digest;
use petrel_core::device::BodyLayout;
use petrel_core::hybrid::Construction;
use petrel_ed25519 as ed25519;

use self::entries::{ENTRIES, Entry};

/// How far a scheme can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// A published standard, or the IETF's text for one.
    Standard,
    /// From the literature or our own, with no known break and little review.
    Research,
    /// Broken or too small, and here for study.
    Insecure,
}

/// Whether the keys of an insecure scheme may be made or trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Insecure {
    /// Give [`ErrorKind::Insecure`](crate::ErrorKind::Insecure).
    #[default]
    Refuse,
    /// Treat them like any other, although their signatures can be forged.
    Allow,
}

/// A signature scheme with its parameters. Parse one from its name.
///
/// The default is `solmae-512+ed25519`, which is never weaker than Ed25519.
#[derive(Clone, Copy)]
pub struct Scheme {
    entry: &'static Entry,
    hybrid: bool,
}

impl Scheme {
    /// Every scheme, with each `+ed25519` hybrid after its post-quantum half.
    pub fn all() -> impl Iterator<Item = Self> {
        let both =
            ENTRIES.iter().flat_map(|entry| [false, true].map(|hybrid| Self { entry, hybrid }));
        both.filter(|scheme| match (scheme.hybrid, scheme.entry.composite) {
            (hybrid, Some(_)) => hybrid,
            (true, None) => !scheme.is_stateful() && scheme.entry.status != Status::Insecure,
            (false, None) => true,
        })
    }

    /// Such as `solmae-512+ed25519`.
    pub fn name(self) -> &'static str {
        self.entry.names[usize::from(self.hybrid)]
    }

    /// How far the scheme can be trusted. A `+ed25519` hybrid counts as research whatever its
    /// halves are, since the construction is Petrel's own.
    pub fn status(self) -> Status {
        match self.construction() {
            Some(Construction::Petrel) => Status::Research,
            _ => self.entry.status,
        }
    }

    /// The NIST security level, from 1 to 5, that the parameters aim at. An insecure scheme has
    /// none, and a hybrid has that of its post-quantum half.
    pub fn level(self) -> Option<u8> {
        Some(self.entry.level).filter(|&level| level > 0)
    }

    /// A line on what the scheme is, or on what is wrong with it.
    pub fn note(self) -> &'static str {
        self.entry.note
    }

    /// Whether Ed25519 signs beside the post-quantum scheme.
    pub fn is_hybrid(self) -> bool {
        self.hybrid
    }

    /// Whether this is one of the IETF's hybrids, which other software verifies too.
    pub fn is_composite(self) -> bool {
        self.entry.composite.is_some()
    }

    /// Whether each signature uses up an index of the key.
    pub fn is_stateful(self) -> bool {
        self.signatures_per_key().is_some()
    }

    /// How many signatures a stateful key can make.
    pub fn signatures_per_key(self) -> Option<u64> {
        self.operations().capacity.map(u64::from)
    }

    /// The length of a raw public key.
    pub fn public_key_bytes(self) -> usize {
        self.operations().public_key_bytes + usize::from(self.hybrid) * ed25519::KEY_BYTES
    }

    /// The length of a raw signature; the greatest, where it varies.
    pub fn signature_bytes(self) -> usize {
        self.operations().signature_bytes + usize::from(self.hybrid) * ed25519::SIGNATURE_BYTES
    }

    /// The file digest that matches the scheme's strength.
    pub fn digest(self) -> Digest {
        self.entry.digest
    }

    /// How the halves are joined, if this is a hybrid.
    pub(crate) fn construction(self) -> Option<Construction> {
        let own = self.hybrid.then_some(Construction::Petrel);
        self.entry.composite.map(Construction::Composite).or(own)
    }

    /// Splits a raw key into a hybrid's Ed25519 part and the post-quantum part. A hybrid key that
    /// is too short gives `None` and an empty part, which every scheme then refuses.
    pub(crate) fn split_key(self, raw: &[u8]) -> (Option<&[u8; ed25519::KEY_BYTES]>, &[u8]) {
        self.split(raw)
    }

    fn split<const N: usize>(self, raw: &[u8]) -> (Option<&[u8; N]>, &[u8]) {
        let Some(construction) = self.construction() else { return (None, raw) };
        construction.split(raw).map_or((None, &[]), |(ed25519, rest)| (Some(ed25519), rest))
    }

    /// A raw key or signature from its halves. `ed25519` is empty unless this is a hybrid.
    #[cfg(feature = "std")]
    pub(crate) fn join(self, ed25519: &[u8], post_quantum: &[u8]) -> alloc::vec::Vec<u8> {
        self.construction().unwrap_or(Construction::Petrel).in_order(ed25519, post_quantum).concat()
    }

    /// Whether some key of this scheme could have made the raw `signature`, as far as its encoding
    /// tells. Other files of the same length almost never pass, except that TACHYON's encoding
    /// leaves too little unused to tell its signatures from random bytes.
    #[cfg(feature = "std")]
    pub(crate) fn is_well_formed(self, signature: &[u8]) -> bool {
        let (_, post_quantum) = self.split::<{ ed25519::SIGNATURE_BYTES }>(signature);
        signature.len() <= self.signature_bytes()
            && (self.operations().secrets.is_well_formed)(post_quantum)
            && str::from_utf8(signature).is_err()
    }

    /// The scheme without its Ed25519 half.
    #[cfg(feature = "std")]
    pub(crate) fn post_quantum_half(self) -> Self {
        let oid = |scheme: Self| scheme.operations().secrets.pkcs8.as_ref().map(|it| it.oid);
        let is_half =
            |other: &Self| self.is_composite() && !other.hybrid && oid(*other) == oid(self);
        Self::all().find(is_half).unwrap_or(Self { hybrid: false, ..self })
    }

    /// How a key's flash form holds the public key.
    pub(crate) fn flash_layout(self) -> BodyLayout {
        self.entry.layout
    }

    /// Whether a device reads only parts of the public key, which may lie outside the chip.
    pub(crate) fn reads_key_in_pieces(self) -> bool {
        self.entry.reads_key_in_pieces
    }

    pub(crate) fn operations(self) -> &'static erased::Operations {
        &self.entry.operations
    }
}

impl Default for Scheme {
    fn default() -> Self {
        Self { entry: &ENTRIES[0], hybrid: true }
    }
}

impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Scheme {}

impl Hash for Scheme {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scheme({self})")
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Research => "research",
            Self::Insecure => "insecure",
        })
    }
}
