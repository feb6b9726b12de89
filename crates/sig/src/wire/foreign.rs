//! Recognises the files that people give by mistake in place of Petrel's. It only chooses an error
//! message, and never accepts anything.

use memchr::memmem;

use super::FormatError;
use super::armour::END;

pub(super) const NO_BEGIN: FormatError =
    FormatError::Damaged("its BEGIN line is missing or changed");
const UTF_16: &str = match cfg!(feature = "std") {
    true => "UTF-16 text without a byte order mark; save it as UTF-8",
    false => "UTF-16 text; save it as UTF-8",
};

/// The error for a compacted text without Petrel's BEGIN line, which says what the text seems to
/// be.
pub(super) fn diagnose(text: &[u8]) -> FormatError {
    let start = text[..text.len().min(512)].to_ascii_lowercase();
    let starts_with = |words: &[u8]| memmem::find(&start, words).is_some();
    let holds = |words: &[u8]| memmem::find(text, words).is_some();
    FormatError::Foreign(if text.is_empty() {
        "empty"
    } else if holds(b"P\0E\0T\0R\0E\0L") || holds(b"B\0E\0G\0I\0N") {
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
        return FormatError::PEM;
    } else if text.contains(&0) || str::from_utf8(text).is_err() {
        return FormatError::BINARY;
    } else {
        "text without a Petrel BEGIN line"
    })
}

/// The error for a compacted text without the wanted PEM block, which says what the text seems to
/// be.
#[cfg(feature = "std")]
pub(super) fn diagnose_pem(text: &[u8]) -> FormatError {
    let begins = |label: &[u8]| memmem::find(text, &[b"-----BEGIN", label].concat()).is_some();
    match diagnose(text) {
        _ if begins(b"PETREL") => FormatError::Foreign("a Petrel file already"),
        _ if begins(b"ENCRYPTED") => ENCRYPTED,
        _ if begins(b"PRIVATEKEY") => SECRET_KEY,
        _ if begins(b"PUBLICKEY") => PUBLIC_KEY,
        _ if begins(b"CERTIFICATE-") => CERTIFICATE,
        error @ FormatError::Foreign(UTF_16) => error,
        _ => FormatError::Foreign("not a PEM key, nor DER"),
    }
}

#[cfg(feature = "std")]
pub(crate) use standard::*;

/// The errors for a PEM or DER file of another kind than the one wanted.
#[cfg(feature = "std")]
mod standard {
    use super::FormatError::{self, Foreign};

    pub(crate) const SECRET_KEY: FormatError = Foreign("a secret key");
    pub(crate) const PUBLIC_KEY: FormatError = Foreign("a public key");
    pub(crate) const ENCRYPTED: FormatError = Foreign("encrypted; pipe it through openssl pkey");
    pub(crate) const CERTIFICATE: FormatError =
        Foreign("a certificate; take its key out with: openssl x509 -pubkey -noout");
}
