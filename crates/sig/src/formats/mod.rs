//! What the stored formats have in common above the binary container: armour, lines of text, and
//! the recognition of files. docs/spec/formats.md specifies them.

pub mod armour;
pub(crate) mod compact;
pub(crate) mod foreign;
mod heading;
mod malformed;
pub mod text;

use alloc::vec::Vec;

use petrel_core::{FileKind, container};

pub use heading::announced_kind;
pub(crate) use heading::{Heading, MANIFEST_HEADING, TRUST_HEADING};
pub use malformed::Malformed;

/// The most that is read or written of a key, a signature file, a request or a trust file.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// The most that is read or written of a manifest.
pub(crate) const MAX_MANIFEST_BYTES: u64 = 1 << 30;

/// The binary file of this `kind` whose body is the `parts`. Its buffer never grows, which would
/// leave a copy of a secret behind.
pub(crate) fn seal(kind: FileKind, parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut file = Vec::with_capacity(container::HEADER_BYTES + length + container::CHECKSUM_BYTES);
    file.extend(container::preamble(kind));
    file.extend((length as u32).to_le_bytes());
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.extend(container::checksum(&file));
    file
}

/// The length of `string` in four bytes, for a string that is too long or too secret to copy.
pub(crate) fn long_length(string: &[u8]) -> [u8; 4] {
    (string.len() as u32).to_le_bytes()
}
