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
const ARMOURED: [[&str; 2]; 4] = [
    // The container's magic, and then the kind `K` or `V`.
    ["PETRELSECRETKEY-----", "iVBldHJlbEs"],
    ["PETRELSECRETVERIFICATIONKEY-----", "iVBldHJlbFY"],
    // ML-DSA's seed in PKCS#8, as `key export` writes it.
    [PEM_BEGIN, "MDQCAQAwCwYJYIZIAWUDBAM"],
    // A composite's two seeds.
    [PEM_BEGIN, "MFECAQAwCgYIKwYBBQUHB"],
];

/// What follows the version in a PKCS#8 key of ML-DSA, and in one of a composite: the algorithm's
/// identifier without its last byte.
const PKCS8_ALGORITHMS: [&[u8]; 2] = [
    b"\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x03",
    b"\x30\x0a\x06\x08\x2b\x06\x01\x05\x05\x07\x06",
];
/// The same in Base64, as it starts ten digits into a key whose length takes three bytes.
const LONG_PKCS8_ALGORITHMS: [&[u8]; 2] = [b"ALBglghkgBZQMEAx", b"AKBggrBgEFBQcG"];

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
        && let [2, 1, 0 | 1, algorithm @ ..] = rest
        && PKCS8_ALGORITHMS.iter().any(|known| algorithm.starts_with(known))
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
    // A key is longer if it has the expanded key, as OpenSSL writes it, or the public key.
    let is_long = |begin: usize| {
        let algorithm = text.get(begin + PEM_BEGIN.len() + 10..).unwrap_or_default();
        LONG_PKCS8_ALGORITHMS.iter().any(|known| algorithm.starts_with(known))
    };
    ARMOURED.iter().any(|parts| memmem::find(text, parts.concat().as_bytes()).is_some())
        || memmem::find_iter(text, PEM_BEGIN).any(is_long)
}
