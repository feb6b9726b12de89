//! BFP keys for Wave: a small secret that verifies in place
//! of the large public key. See docs/schemes/wave.md.

use core::fmt;
use std::vec::Vec;

use petrel_base::Error as SchemeError;
use petrel_base::random::{SysRng, fresh_seed};
use petrel_core::device::BodyLayout;
use petrel_core::{FileKind, Identity, Sealed};
use zeroize::Zeroizing;

use super::{FlashKey, LockedKey, PublicKeyFile, VerifyingKey};
use crate::error::{Cause, Error};
use crate::schemes::signers::Precomputing;
use crate::schemes::{Insecure, Scheme};

/// A BFP key for a `wave-*` scheme or its hybrid.
///
/// **Whoever reads it can forge signatures for this verifier**, though for no other.
#[derive(Clone)]
pub struct PrecomputedKey {
    /// A hybrid's Ed25519 key, SHA-256 of the post-quantum public key, and the BFP key.
    raw: Zeroizing<Vec<u8>>,
    key: VerifyingKey,
}

fn operations(scheme: Scheme) -> Result<&'static Precomputing, Error> {
    let precomputing = scheme.operations().secrets.precomputing.as_ref();
    precomputing.map_err(|why| Cause::Unsupported(scheme, why).into())
}

impl PrecomputedKey {
    /// Draws a fresh key that accepts what `public` accepts.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for other schemes; as
    /// [`VerifyingKey::new`]; or if the random source fails.
    pub fn new(public: &PublicKeyFile, insecure: Insecure) -> Result<Self, Error> {
        let (scheme, Identity { ed25519, key_sha256, .. }) = (public.scheme(), &public.identity);
        let (_, post_quantum) = scheme.split_key(public.as_raw());
        let secret =
            (operations(scheme.permit(insecure)?)?.make)(post_quantum, &*fresh_seed(&mut SysRng)?)?;
        let raw = Zeroizing::new([ed25519.as_slice().as_flattened(), key_sha256, &secret].concat());
        Self::of_permitted(scheme, &raw)
    }

    /// Takes what [`as_raw`](Self::as_raw) gave.
    ///
    /// # Errors
    /// If the bytes are not such a key of `scheme`, or that is insecure and refused.
    pub fn from_raw(scheme: Scheme, raw: &[u8], insecure: Insecure) -> Result<Self, Error> {
        Self::of_permitted(scheme.permit(insecure)?, raw)
    }

    pub(super) fn of_permitted(scheme: Scheme, raw: &[u8]) -> Result<Self, Error> {
        let parse = operations(scheme)?.parse;
        let (ed25519, rest) = scheme.split_key(raw);
        let (key_sha256, secret) =
            rest.split_first_chunk().ok_or(SchemeError::InvalidSecretKey("wrong length"))?;
        let identity = Identity::new(scheme.name(), ed25519.copied(), *key_sha256);
        Ok(Self {
            key: VerifyingKey::join(scheme, identity, None, parse(secret)?)?,
            raw: Zeroizing::new(raw.to_vec()),
        })
    }

    /// The key's file, encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the passphrase is empty, or memory or the random source fails.
    pub fn to_file(&self, passphrase: Option<&[u8]>) -> Result<LockedKey, Error> {
        LockedKey::seal(
            FileKind::VerificationKey,
            self.key.scheme(),
            self.key.fingerprint(),
            &self.raw,
            passphrase,
        )
    }

    /// The raw key: a hybrid's Ed25519 key, SHA-256 of the Wave public key, and then the BFP key.
    pub fn as_raw(&self) -> &[u8] {
        &self.raw
    }

    /// The key for a [`Policy`](crate::Policy). Its fingerprint is that of the public key.
    pub fn verifying_key(&self) -> &VerifyingKey {
        &self.key
    }

    /// The key in its flash form. **That is as secret as this**: whoever reads it can forge for
    /// every device that holds it.
    pub fn to_flash(&self) -> FlashKey {
        let (scheme, identity) = (self.key.scheme(), *self.key.identity());
        let (_, rest) = scheme.split_key(&self.raw);
        FlashKey::new(scheme, identity, BodyLayout::Bfp, &rest[identity.key_sha256.len()..])
    }
}

impl fmt::Debug for PrecomputedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "PrecomputedKey", self.key.scheme(), self.key.fingerprint())
    }
}
