//! The hybrid construction: Ed25519 and a post-quantum scheme sign one message, and both signatures
//! must be valid. See "Hybrids" in docs/spec/formats.md.

use petrel_base::Error as SchemeError;
use petrel_base::sha::sha512;
use petrel_ed25519 as ed25519;

use crate::format::{Fingerprint, Identity, MessageKind, RESERVED_PREFIX};

pub(crate) const SUFFIX: &str = "+ed25519";
/// The length of a [`bound_message`]: the prefix, the kind and a SHA-512 digest.
const BOUND_BYTES: usize = RESERVED_PREFIX.len() + 1 + 64;

/// The message that both halves sign: reserved prefix ‖ 02 ‖ SHA-512(scheme ‖ fingerprint ‖
/// message). It binds the hybrid's name and both keys, so that neither half is valid alone or with
/// another partner.
pub fn bound_message(scheme: &str, signer: &Fingerprint, message: &[u8]) -> [u8; BOUND_BYTES] {
    bound_to(&sha512(&hashed_parts(&[scheme.len() as u8], scheme, signer, message)))
}

/// What [`bound_message`] hashes. `length` is that of the `scheme`'s name.
#[inline(always)]
pub fn hashed_parts<'a>(
    length: &'a [u8; 1],
    scheme: &'a str,
    signer: &'a Fingerprint,
    message: &'a [u8],
) -> [&'a [u8]; 4] {
    [length, scheme.as_bytes(), signer.as_bytes(), message]
}

/// The bound message for this SHA-512 of the [`hashed_parts`].
#[inline(always)]
pub fn bound_to(digest: &[u8; 64]) -> [u8; BOUND_BYTES] {
    let mut bound = [MessageKind::HybridHalf as u8; BOUND_BYTES];
    bound[..16].copy_from_slice(&RESERVED_PREFIX);
    bound[17..].copy_from_slice(digest);
    bound
}

/// A hybrid signature, taken apart.
#[derive(Debug)]
pub struct Halves<'a> {
    /// The message that both halves sign.
    pub bound: [u8; BOUND_BYTES],
    /// The classical half.
    pub ed25519: &'a [u8; ed25519::SIGNATURE_BYTES],
    /// The other half.
    pub post_quantum: &'a [u8],
}

impl<'a> Halves<'a> {
    /// Takes apart the `signature` of `signer` on `message`.
    ///
    /// # Errors
    /// If it is too short to have an Ed25519 half.
    pub fn split(
        signer: &Identity,
        message: &[u8],
        signature: &'a [u8],
    ) -> Result<Self, SchemeError> {
        Self::on(|| bound_message(signer.scheme, &signer.fingerprint, message), signature)
    }

    /// As [`split`](Self::split), where `bound` gives the bound message.
    ///
    /// # Errors
    /// If the signature is shorter than its Ed25519 half.
    #[inline(always)]
    pub fn on(
        bound: impl FnOnce() -> [u8; BOUND_BYTES],
        signature: &'a [u8],
    ) -> Result<Self, SchemeError> {
        let (ed25519, post_quantum) =
            signature.split_first_chunk().ok_or(SchemeError::InvalidSignature)?;
        Ok(Self { bound: bound(), ed25519, post_quantum })
    }

    /// Verifies both halves. Ed25519 goes first, so that only the holder of the Ed25519 key can
    /// submit forgeries to a secret BFP key and learn from the verdicts.
    ///
    /// # Errors
    /// That of the first half to fail.
    pub fn verify(
        &self,
        ed25519: impl FnOnce(&[u8], &[u8; ed25519::SIGNATURE_BYTES]) -> Result<(), SchemeError>,
        post_quantum: impl FnOnce(&[u8], &[u8]) -> Result<(), SchemeError>,
    ) -> Result<(), SchemeError> {
        ed25519(&self.bound, self.ed25519)?;
        post_quantum(&self.bound, self.post_quantum)
    }
}
