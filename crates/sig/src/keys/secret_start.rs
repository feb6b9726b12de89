//! Knows a secret key by its first bytes, so that none is signed for publication.

use memchr::memmem;
use petrel_core::device::{BodyLayout, KeyHeader};
use petrel_core::{FileKind, container};

use super::flash::SECRET_WARNING;
use crate::formats::compact::compact;

/// How much of a file [`starts_as_secret_key`] looks at.
pub(crate) const SECRET_START_BYTES: usize = 8 << 10;

const PEM_BEGIN: &str = "BEGINPRIVATEKEY-----";

/// The end of a BEGIN line without its blanks, and the Base64 of the first bytes below it.
const ARMOURED: [[&str; 2]; 3] = [
    // The container's magic, and then the kind `K` or `V`.
    ["PETRELSECRETKEY-----", "iVBldHJlbEs"],
    ["PETRELSECRETVERIFICATIONKEY-----", "iVBldHJlbFY"],
    // ML-DSA's seed in PKCS#8, as `key export` writes it.
    [PEM_BEGIN, "MDQCAQAwCwYJYIZIAWUDBAM"],
];

/// What follows the length of a PKCS#8 key of ML-DSA: the version 0, and the algorithm's identifier
/// without its last byte.
const PKCS8_ML_DSA: &[u8] = b"\x02\x01\x00\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x03";

/// Whether `file` starts as a secret key in a form that Petrel reads, even a damaged one, or is a
/// text that quotes one near its start. A bare key cannot be told from random bytes.
pub(crate) fn starts_as_secret_key(file: &[u8]) -> bool {
    let start = &file[..file.len().min(SECRET_START_BYTES)];
    if let Ok((kind, _)) = container::read_header(start) {
        return matches!(kind, FileKind::SecretKey | FileKind::VerificationKey);
    }
    if start.starts_with(&KeyHeader::MAGIC) {
        return BodyLayout::Bfp.is_named_in(start);
    }
    if let [0x30, 0x82, _, _, rest @ ..] | [0x30, _, rest @ ..] = start
        && rest.starts_with(PKCS8_ML_DSA)
    {
        return true;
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
    // OpenSSL writes the expanded key too, and so a longer length, which ends after eight digits.
    let is_expanded = |begin: usize| {
        text.get(begin + PEM_BEGIN.len() + 8..)
            .is_some_and(|it| it.starts_with(b"ADALBglghkgBZQMEAx"))
    };
    ARMOURED.iter().any(|parts| memmem::find(text, parts.concat().as_bytes()).is_some())
        || memmem::find_iter(text, PEM_BEGIN).any(is_expanded)
}
