//! Knows a secret key by its first bytes, so that none is signed for publication.

use memchr::memmem;
use petrel_core::device::{BodyLayout, KeyHeader};
use petrel_core::{FileKind, container};

use super::flash::SECRET_WARNING;
use crate::formats::compact::compact;

/// How much of a file [`starts_as_secret_key`] looks at.
pub(crate) const SECRET_START_BYTES: usize = 8 << 10;

/// The end of a BEGIN line without its blanks, and the Base64 of the first bytes below it.
const ARMOURED: [[&str; 2]; 3] = [
    // The container's magic, and then the kind `K` or `V`.
    ["PETRELSECRETKEY-----", "iVBldHJlbEs"],
    ["PETRELSECRETVERIFICATIONKEY-----", "iVBldHJlbFY"],
    // ML-DSA's seed in PKCS#8, as `key export` writes it.
    ["BEGINPRIVATEKEY-----", "MDQCAQAwCwYJYIZIAWUDBAM"],
];

/// Whether `file` starts as a secret key in a form that Petrel writes, even a damaged one, or is a
/// text that quotes one near its start. A bare key cannot be told from random bytes.
pub(crate) fn starts_as_secret_key(file: &[u8]) -> bool {
    let start = &file[..file.len().min(SECRET_START_BYTES)];
    if let Ok((kind, _)) = container::read_header(start) {
        return matches!(kind, FileKind::SecretKey | FileKind::VerificationKey);
    }
    if start.starts_with(&KeyHeader::MAGIC) {
        return BodyLayout::Bfp.is_named_in(start);
    }
    if start.starts_with(b"// Petrel key ") {
        return memmem::find(start, SECRET_WARNING.trim_end().as_bytes()).is_some();
    }
    // Most files end here, without being copied. UTF-16 has a zero after each dash.
    if memmem::find(start, b"-----").is_none() && memmem::find(start, b"-\0-\0-").is_none() {
        return false;
    }
    let text = compact(start.to_vec().into());
    let text = &text[..memchr::memchr(0, &text).unwrap_or(text.len())];
    ARMOURED.iter().any(|parts| memmem::find(text, parts.concat().as_bytes()).is_some())
}
