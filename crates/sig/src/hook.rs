//! What MCUboot's hook takes under a key of each scheme. An exported key tells the hook, and the
//! signer and the verifier of images keep to the same rules.

use alloc::vec;
use alloc::vec::Vec;

use petrel_core::{Claims, Content, Digest, Fingerprint, Statement};

use crate::error::{Cause, Error};
use crate::schemes::Scheme;
use crate::signatures::Signatures;

/// The purpose of every image's statement.
pub(crate) const FIRMWARE: &str = "firmware";
/// The least room that the hook's buffer leaves for a name, a comment and a project.
const TEXT_BYTES: usize = 127;
/// No buffer is shorter than this, which is the default of release 0.1.0.
const LEAST_BUFFER_BYTES: usize = 1024;

/// Whether an image may be hashed with `digest`. Every hook has SHA-256, and it links SHA-512 only
/// for a key whose strength calls for that.
pub(crate) fn takes_digest(scheme: Scheme, digest: Digest) -> bool {
    digest == Digest::Sha256 || (digest == Digest::Sha512 && scheme.digest() == digest)
}

/// The longest signature file that the hook reads, unless its build says otherwise.
pub(crate) fn buffer_bytes(scheme: Scheme) -> Result<usize, Error> {
    let longest =
        if takes_digest(scheme, Digest::Sha512) { Digest::Sha512 } else { Digest::Sha256 };
    let bare = signature_file_bytes(scheme, longest, &Claims::new().purpose(FIRMWARE))?;
    Ok(LEAST_BUFFER_BYTES.max(bare + TEXT_BYTES))
}

/// The length that a signature file will have. It is needed before signing, because an image's
/// signed bytes include it.
pub(crate) fn signature_file_bytes(
    scheme: Scheme,
    digest: Digest,
    claims: &Claims<'_>,
) -> Result<usize, Error> {
    if scheme.operations().has_varying_length {
        let why = "has signatures of varying length, as only Wave and Wavelet do, and an image must state it in advance";
        return Err(Cause::Unsupported(scheme, why).into());
    }
    let (content, mut message) = (Content::of(b"", &[digest]), Vec::new());
    let signer = (scheme.name(), Fingerprint::from_bytes([0; 32]));
    Statement::write(&mut message, signer, (digest, &content), claims)?;
    let blank = vec![0; scheme.signature_bytes()];
    Ok(Signatures::of_entries([(&message[..], &blank[..])])?.as_binary().len())
}
