//! Keys for tests, and the formats written again from docs/spec/formats.md.

use petrel_sig::{Insecure, SecretKeyFile, SigningKey};
use sha2::{Digest, Sha256};

pub(crate) const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/v1");
pub(crate) const PREFIX: &[u8] = b"\xffPetrel signed\n\0";

pub(crate) fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FROZEN}/{name}")).unwrap()
}

pub(crate) fn frozen_key(scheme: &str) -> SigningKey {
    let file = SecretKeyFile::parse(&frozen(&format!("{scheme}.key"))).unwrap();
    SigningKey::unlock(&file, Some(b"frozen"), Insecure::Allow).unwrap()
}

pub(crate) fn string(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&bytes.len().to_le_bytes()[..width], bytes].concat()
}

pub(crate) fn framed(kind: u8, body: &[u8]) -> Vec<u8> {
    with_checksum([&b"\x89Petrel"[..], &[kind, 1], &string(4, body), &[0; 8]].concat())
}

/// Mends the checksum of a changed file, as a forger would.
pub(crate) fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    file.truncate(file.len() - 8);
    file.extend_from_slice(&Sha256::digest(&file)[..8]);
    file
}
