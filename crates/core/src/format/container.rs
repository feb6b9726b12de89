//! The frame of every binary file: magic, kind, version, length, body and checksum. See "Container"
//! in docs/spec/formats.md.

use petrel_base::sha::sha256;

use super::fields::Reader;
use super::{FileKind, FormatError};

/// The first bytes of every binary file.
pub const MAGIC: [u8; 7] = *b"\x89Petrel";
const VERSION: u8 = 1;
/// The magic, the kind (1 byte), the version (1) and the length of the body (4).
pub const HEADER_BYTES: usize = MAGIC.len() + 6;
/// The length of the [`checksum`], which ends the file.
pub const CHECKSUM_BYTES: usize = 8;

/// The first bytes of SHA-256. It tells accidental damage from forgery, and is no defence against
/// forgery.
pub fn checksum(framed: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let digest = sha256(&[framed]);
    *digest.first_chunk().expect("a digest is longer")
}

/// The kind and the whole length of the file that starts with `bytes`.
///
/// # Errors
/// If they are no header of a known version and kind.
#[inline(always)]
pub fn read_header(bytes: &[u8]) -> Result<(FileKind, usize), FormatError> {
    let after_magic = bytes.strip_prefix(&MAGIC).ok_or(FormatError::NotBinary)?;
    let mut header = Reader::new(after_magic);
    let [kind, version] = *header.array()?;
    if version != VERSION {
        return Err(FormatError::UnknownVersion(version));
    }
    let kind = FileKind::ALL.into_iter().find(|known| known.byte() == kind);
    let length = (header.u32()? as usize).saturating_add(HEADER_BYTES + CHECKSUM_BYTES);
    Ok((kind.ok_or(FormatError::UnknownKind)?, length))
}

/// Checks the length and the checksum of a file, and returns its kind and its body.
///
/// # Errors
/// Unless `bytes` are exactly one undamaged file.
pub fn open_any(bytes: &[u8]) -> Result<(FileKind, Reader<'_>), FormatError> {
    if bytes.len() > read_header(bytes)?.1 {
        return Err(FormatError::LongerThanHeader);
    }
    open_prefix(bytes)
}

/// As [`open_any`], for the file at the start of `region`.
#[inline(always)]
pub(super) fn open_prefix(region: &[u8]) -> Result<(FileKind, Reader<'_>), FormatError> {
    let (kind, length) = read_header(region)?;
    let file = region.get(..length).and_then(<[u8]>::split_last_chunk);
    let (framed, stored) = file.ok_or(FormatError::ShorterThanHeader)?;
    if checksum(framed) != *stored {
        return Err(FormatError::Checksum);
    }
    Ok((kind, Reader::new(&framed[HEADER_BYTES..])))
}

/// The body of a file of the `expected` kind.
///
/// # Errors
/// Unless `bytes` are exactly one undamaged file of that kind.
pub fn open(bytes: &[u8], expected: FileKind) -> Result<Reader<'_>, FormatError> {
    of_kind(open_any(bytes)?, expected)
}

pub(super) fn of_kind<T>(opened: (FileKind, T), expected: FileKind) -> Result<T, FormatError> {
    match opened {
        (found, body) if found == expected => Ok(body),
        (found, _) => Err(FormatError::WrongKind { expected, found }),
    }
}

/// The magic, the kind and the version: the part of the header that does not depend on the body.
pub fn preamble(kind: FileKind) -> [u8; MAGIC.len() + 2] {
    let mut preamble = [VERSION; _];
    preamble[..MAGIC.len()].copy_from_slice(&MAGIC);
    preamble[MAGIC.len()] = kind.byte();
    preamble
}
