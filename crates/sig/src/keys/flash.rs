//! Keys in the form that a device reads in place.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use petrel_core::device::{BodyLayout, KeyHeader, tree};
use petrel_core::{Digest, Identity};
use petrel_ed25519 as ed25519;
use zeroize::Zeroizing;

use super::{PublicKeyFile, VerifyingKey};
use crate::error::{Cause, Error};
use crate::formats::Malformed;
use crate::hook;
use crate::schemes::{Insecure, Scheme};

const BYTES_PER_LINE: usize = 16;
/// The words that C, up to C23, or C++ would not take as an array's name.
const RESERVED_WORDS: &str = "NULL alignas alignof and and_eq asm auto bitand bitor bool break case \
    catch char char16_t char32_t char8_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int linux \
    long main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef \
    typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t \
    while xor xor_eq";
pub(super) const SECRET_WARNING: &str =
    "// SECRET: whoever reads it can forge for every device that holds it.\n";

/// A key in its flash form: a [`KeyHeader`], then the body that a heap-free verifier reads.
#[derive(Clone)]
pub struct FlashKey {
    scheme: Scheme,
    header: KeyHeader,
    bytes: Zeroizing<Vec<u8>>,
}

impl FlashKey {
    /// Fully validates a public key, which a device cannot afford to do, and converts it to its
    /// flash form.
    ///
    /// # Errors
    /// As [`VerifyingKey::new`].
    pub fn from_public(file: &PublicKeyFile, insecure: Insecure) -> Result<Self, Error> {
        VerifyingKey::new(file, insecure)?;
        let (_, raw) = file.scheme().split_key(file.as_raw());
        let layout = file.scheme().flash_layout();
        Ok(match (layout, file.scheme().operations().bitslice) {
            (BodyLayout::Bitsliced, Some(bitslice)) => {
                Self::new(file.scheme(), file.identity, layout, &bitslice(raw)?)
            }
            _ => Self::new(file.scheme(), file.identity, layout, raw),
        })
    }

    pub(super) fn new(scheme: Scheme, identity: Identity, layout: BodyLayout, body: &[u8]) -> Self {
        let header = KeyHeader::new(identity, layout, body);
        // The buffer never grows for a BFP key, which is secret and has no tree.
        let mut bytes = Zeroizing::new(Vec::with_capacity(KeyHeader::BYTES + body.len()));
        header.write(&mut *bytes);
        match layout.is_tree() {
            true => tree::write_with_nodes(&mut *bytes, body),
            false => bytes.extend_from_slice(body),
        }
        Self { scheme, header, bytes }
    }

    /// This key with its body in a hash tree, so that a device checks only the parts that it reads.
    /// The body grows by a sixteenth. Release 0.1.0 does not read it.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported), unless it is a public key of
    /// Wave, Wavelet or TACHYON.
    pub fn with_hash_tree(self) -> Result<Self, Error> {
        let layout = self.header.layout().in_tree().filter(|_| self.scheme.reads_key_in_pieces());
        let why = "has no hash tree for this key, since a device uses all of it";
        let layout = layout.ok_or(Cause::Unsupported(self.scheme, why))?;
        if layout == self.header.layout() {
            return Ok(self);
        }
        Ok(Self::new(self.scheme, self.header.identity, layout, &self.bytes[KeyHeader::BYTES..]))
    }

    /// Parses what [`as_bytes`](Self::as_bytes) gave, and checks the whole body against the header.
    ///
    /// # Errors
    /// If `bytes` are anything else, or the scheme is unknown.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let name = String::from_utf8_lossy(KeyHeader::scheme_name(bytes)?);
        let scheme: Scheme = name.parse()?;
        let layout = match scheme.flash_layout() {
            BodyLayout::Bitsliced if BodyLayout::Bfp.is_named_in(bytes) => BodyLayout::Bfp,
            layout if scheme.reads_key_in_pieces() => layout.or_tree(bytes),
            layout => layout,
        };
        let identity = KeyHeader::parse(bytes, scheme.name(), scheme.is_hybrid(), layout)?.identity;
        let stored = &bytes[KeyHeader::BYTES..];
        let key = if layout.is_tree() {
            Self::new(scheme, identity, layout, &tree::chunks(stored).collect::<Vec<_>>().concat())
        } else {
            Self::new(scheme, identity, layout, stored)
        };
        // The comparison has no early exit, since the body may be secret.
        let difference = key.bytes.iter().zip(bytes).fold(0, |sum, (a, b)| sum | (a ^ b));
        if key.bytes.len() != bytes.len() || difference != 0 {
            return Err(Malformed::Damaged(
                "its body is cut, padded, or not the one that its header pins",
            )
            .into());
        }
        Ok(key)
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The key's header.
    pub fn header(&self) -> &KeyHeader {
        &self.header
    }

    /// The header and the body.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// C source that defines those bytes as `name`. Its macros start with `name` in upper case, and
    /// tell a loader what the key needs.
    ///
    /// # Errors
    /// If `name` is not an identifier.
    pub fn to_c(&self, name: &str) -> Result<Zeroizing<String>, Error> {
        if RESERVED_WORDS.split(' ').any(|word| word == name) {
            return Err(Cause::NotAnIdentifier.into());
        }
        let upper = identifier(name)?.to_ascii_uppercase();
        let mut head = format!("\n#define {upper}_SCHEME \"{}\"\n", self.scheme);
        if let Some(offset) = self.raw_offset() {
            head += &format!("#define {upper}_RAW_OFFSET {offset}\n");
        }
        let needs_ed25519 = u8::from(self.scheme.is_hybrid() && !self.scheme.is_composite());
        head += &format!("#define {upper}_VERIFIER {}\n", self.c_verifier());
        head += &format!("#define {upper}_HYBRID {needs_ed25519}\n");
        if let Ok(bytes) = hook::buffer_bytes(self.scheme) {
            let takes_sha512 = u8::from(hook::takes_digest(self.scheme, Digest::Sha512));
            head += &format!("#define {upper}_MCUBOOT_BYTES {bytes}\n");
            head += &format!("#define {upper}_MCUBOOT_SHA512 {takes_sha512}\n");
        }
        head += &format!("\nstatic const unsigned char {name}[{}] = {{\n", self.bytes.len());
        Ok(self.source(&head, "};\n"))
    }

    /// Rust source that defines those bytes as `name` in upper case.
    ///
    /// # Errors
    /// If `name` is not an identifier.
    pub fn to_rust(&self, name: &str) -> Result<Zeroizing<String>, Error> {
        let upper = identifier(name)?.to_ascii_uppercase();
        let (scheme, length) = (self.scheme, self.bytes.len());
        let head = format!(
            "\npub const {upper}_SCHEME: &str = \"{scheme}\";\n\
             \npub static {upper}: [u8; {length}] = [\n"
        );
        Ok(self.source(&head, "];\n"))
    }

    /// The name in `petrel.h` of this key's verifier.
    fn c_verifier(&self) -> String {
        let set = self.scheme.name().trim_end_matches("+ed25519").replace('-', "_");
        let gate = if self.scheme.level().is_none() { "insecure_" } else { "" };
        let form = if self.header.layout() == BodyLayout::Bfp { "_precomputed" } else { "" };
        format!("petrel_{gate}{set}{form}")
    }

    /// Where the raw public key starts, if these bytes end with it.
    fn raw_offset(&self) -> Option<usize> {
        let ed25519 = self.header.identity.ed25519.map_or(0, |_| ed25519::KEY_BYTES);
        let is_in_order = self.header.layout() == BodyLayout::Raw && !self.scheme.is_composite();
        is_in_order.then_some(KeyHeader::BYTES - ed25519)
    }

    fn source(&self, head: &str, tail: &str) -> Zeroizing<String> {
        let warning = if self.header.layout() == BodyLayout::Bfp { SECRET_WARNING } else { "" };
        let head = format!("// Petrel key {}\n{warning}{head}", self.header.fingerprint());
        // A byte takes 6 characters and a line 4 more. The exact size is reserved, since a string
        // that grew would leave copies of a secret behind.
        let array = 6 * self.bytes.len() + 4 * self.bytes.len().div_ceil(BYTES_PER_LINE);
        let mut text = Zeroizing::new(String::with_capacity(head.len() + array + tail.len()));
        text.push_str(&head);
        for line in self.bytes.chunks(BYTES_PER_LINE) {
            text.push_str("   ");
            for byte in line {
                text.extend([' ', '0', 'x', hex_digit(byte >> 4), hex_digit(byte & 15), ',']);
            }
            text.push('\n');
        }
        text.push_str(tail);
        text
    }
}

fn identifier(name: &str) -> Result<&str, Cause> {
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_valid.then_some(name).ok_or(Cause::NotAnIdentifier)
}

/// A lower-case hexadecimal digit, computed without a table or a branch since it may be secret.
fn hex_digit(value: u8) -> char {
    let is_letter = 9u8.wrapping_sub(value) >> 7;
    char::from((b'0' + value + is_letter * (b'a' - b'9' - 1)) & 0x7f)
}

impl fmt::Debug for FlashKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlashKey")
            .field("fingerprint", &self.header.fingerprint())
            .field("layout", &self.header.layout())
            .finish_non_exhaustive()
    }
}
