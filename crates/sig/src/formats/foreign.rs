//! Recognises the files that people give by mistake in place of Petrel's. It only chooses an error
//! message, and never accepts anything.

use memchr::memmem;

use super::Malformed;
use super::armour::END;

pub(super) const NO_BEGIN: Malformed = Malformed::Damaged("its BEGIN line is missing or changed");
const UTF_16: &str = match cfg!(feature = "std") {
    true => "UTF-16 text without a byte order mark; save it as UTF-8",
    false => "UTF-16 text; save it as UTF-8",
};

fn is_utf_16(text: &[u8]) -> bool {
    [&b"P\0E\0T\0R\0E\0L"[..], b"B\0E\0G\0I\0N"].iter().any(|it| memmem::find(text, it).is_some())
}

/// The error for a compacted text without Petrel's BEGIN line, which says what the text seems to
/// be.
pub(super) fn diagnose(text: &[u8]) -> Malformed {
    let start = text[..text.len().min(512)].to_ascii_lowercase();
    let starts_with = |words: &[u8]| memmem::find(&start, words).is_some();
    let holds = |words: &[u8]| memmem::find(text, words).is_some();
    Malformed::Foreign(if text.is_empty() {
        "empty"
    } else if is_utf_16(text) {
        UTF_16
    } else if starts_with(b"<!doctype") || starts_with(b"<html") || starts_with(b"<?xml") {
        "an HTML or XML page, perhaps from a failed download"
    } else if holds(b"BEGINPETREL") || holds(END) {
        return NO_BEGIN;
    } else if text.starts_with(b"LS0tLS1CRUdJT") {
        // This is the Base64 of `-----BEGIN`.
        "armour wrapped in one more Base64; decode it once, with base64 -d"
    } else if text.starts_with(b"iVBldHJlb") {
        // This is the Base64 of the container's magic.
        return NO_BEGIN;
    } else if starts_with(b"untrustedcomment:") {
        "a minisign or signify file, which only those programs can use"
    } else if starts_with(b"versionhttps://git-lfs") {
        "a Git LFS pointer; run git lfs pull"
    } else if holds(b"-----BEGINPGP") {
        "an OpenPGP file, which only gpg and its like can check"
    } else if holds(b"-----BEGINOPENSSH")
        || holds(b"-----BEGINSSH")
        // The Base64 of the starts of SSH's RSA or DSA, Ed25519 and ECDSA public keys.
        || holds(b"AAAAB3NzaC1")
        || holds(b"AAAAC3NzaC1")
        || holds(b"AAAAE2VjZHNh")
    {
        "an SSH key or signature, which only ssh-keygen can use"
    } else if holds(b"-----BEGIN") {
        return Malformed::Pem;
    } else if text.contains(&0) || str::from_utf8(text).is_err() {
        return Malformed::Binary;
    } else {
        "text without a Petrel BEGIN line"
    })
}

/// The error for a compacted text without the wanted PEM block, which says what the text seems to
/// be.
#[cfg(feature = "std")]
pub(super) fn diagnose_pem(text: &[u8]) -> Malformed {
    let begins = |label: &[u8]| memmem::find(text, &[b"-----BEGIN", label].concat()).is_some();
    let known = [
        (&b"PETREL"[..], Malformed::Foreign("a Petrel file already")),
        (b"ENCRYPTED", ENCRYPTED),
        (b"PRIVATEKEY", SECRET_KEY),
        (b"PUBLICKEY", PUBLIC_KEY),
        (b"CERTIFICATE-", CERTIFICATE),
    ];
    let other = Malformed::Foreign(if is_utf_16(text) { UTF_16 } else { "not a PEM key, nor DER" });
    known.into_iter().find(|(label, _)| begins(label)).map_or(other, |(_, error)| error)
}

#[cfg(feature = "std")]
pub(crate) use standard::*;

/// The errors for a PEM or DER file of another kind than the one wanted.
#[cfg(feature = "std")]
mod standard {
    use super::Malformed::{self, Foreign};

    pub(crate) const SECRET_KEY: Malformed = Foreign("a secret key");
    pub(crate) const PUBLIC_KEY: Malformed = Foreign("a public key");
    pub(crate) const ENCRYPTED: Malformed = Foreign("encrypted; pipe it through openssl pkey");
    pub(crate) const CERTIFICATE: Malformed =
        Foreign("a certificate; take its key out with: openssl x509 -pubkey -noout");
}
