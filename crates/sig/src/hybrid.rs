//! Ed25519 beside a post-quantum scheme: valid only if both halves are.

use ed25519_dalek::{Signature, VerifyingKey};
use sha2::{Digest, Sha512};

use crate::format::MessageKind;
use crate::identity::Identity;
use crate::{Fingerprint, RESERVED_PREFIX, SchemeError};

pub(crate) const SUFFIX: &str = "+ed25519";
pub(crate) const KEY_BYTES: usize = 32;
pub(crate) const SIGNATURE_BYTES: usize = 64;

/// What both halves sign. It names the hybrid and both keys, so that neither half is of use alone
/// or beside another partner.
pub(crate) fn bound_message(scheme: &str, signer: &Fingerprint, message: &[u8]) -> [u8; 81] {
    let digest = Sha512::new_with_prefix([scheme.len() as u8])
        .chain_update(scheme)
        .chain_update(signer.0)
        .chain_update(message)
        .finalize();
    let mut bound = [MessageKind::HybridHalf as u8; 81];
    bound[..16].copy_from_slice(&RESERVED_PREFIX);
    bound[17..].copy_from_slice(&digest);
    bound
}

/// Takes a point's one encoding, unless the point has small order.
pub(crate) fn parse_key(bytes: &[u8; KEY_BYTES]) -> Result<VerifyingKey, SchemeError> {
    let sound = |key: &VerifyingKey| !key.is_weak() && key.to_edwards().compress().0 == *bytes;
    let key = VerifyingKey::from_bytes(bytes).ok().filter(sound);
    key.ok_or(SchemeError::InvalidPublicKey("its Ed25519 half is not a sound point"))
}

/// Verifies under a key that is a hybrid if it has an `ed25519` half.
pub(crate) fn verify(
    identity: &Identity,
    ed25519: Option<&VerifyingKey>,
    post_quantum: impl FnOnce(&[u8], &[u8]) -> Result<(), SchemeError>,
    message: &[u8],
    signature: &[u8],
) -> Result<(), SchemeError> {
    let Some(ed25519) = ed25519 else { return post_quantum(message, signature) };
    let (first, second) =
        signature.split_first_chunk::<SIGNATURE_BYTES>().ok_or(SchemeError::InvalidSignature)?;
    let bound = bound_message(identity.scheme, &identity.fingerprint, message);
    // Ed25519 goes first, so that only the holder of that half can probe a secret verification key.
    ed25519
        .verify_strict(&bound, &Signature::from_bytes(first))
        .map_err(|_| SchemeError::InvalidSignature)?;
    post_quantum(&bound, second)
}
