//! A prepared public key of any scheme.

use core::fmt;
use std::borrow::Cow;
use std::sync::Arc;
use std::vec::Vec;

use crate::catalogue::erased::Verifier;
use crate::identity::{Identity, Sealed};
use crate::{Error, Fingerprint, Insecure, PublicKeyFile, Scheme, SchemeError, hybrid};

/// A key that has been checked and prepared, once, for any number of verifications. Clones share it.
#[derive(Clone)]
pub struct VerifyingKey {
    scheme: Scheme,
    identity: Identity,
    ed25519: Option<ed25519_dalek::VerifyingKey>,
    post_quantum: Arc<dyn Verifier>,
}

impl VerifyingKey {
    /// Checks and prepares a public key.
    ///
    /// # Errors
    /// If the scheme refuses the key, or is insecure and that is refused.
    pub fn new(file: &PublicKeyFile, insecure: Insecure) -> Result<Self, Error> {
        let scheme = file.scheme().permit(insecure)?;
        let (_, post_quantum) = scheme.split_key(file.as_raw());
        Self::join(scheme, file.identity, (scheme.operations().parse_public)(post_quantum)?)
    }

    pub(super) fn join(
        scheme: Scheme,
        identity: Identity,
        post_quantum: Arc<dyn Verifier>,
    ) -> Result<Self, Error> {
        let ed25519 = identity.ed25519.as_ref().map(hybrid::parse_key).transpose()?;
        Ok(Self { scheme, identity, ed25519, post_quantum })
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The key's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.identity.fingerprint
    }

    /// Checks the scheme's bare signature on `message` itself. Statements go through a
    /// [`Policy`](crate::Policy).
    ///
    /// # Errors
    /// [`SchemeError::InvalidSignature`], or [`Error::ReservedPrefix`].
    pub fn verify_raw(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        Ok(self.verify_message(super::raw::admit(message)?, signature)?)
    }

    /// The verdict of [`verify_raw`](Self::verify_raw) on each message and signature, in their
    /// order, on the caller's thread. SOLMAE, Wave and TACHYON share work among the items.
    pub fn verify_raw_batch(&self, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        let halves: Vec<_> = items.iter().map(|&item| self.post_quantum_half(item)).collect();
        let open: Vec<_> = halves.iter().flatten().map(|half| (&*half.0, half.1)).collect();
        let mut verdicts = self.post_quantum.verify_batch(&open).into_iter();
        let mut next = || verdicts.next().unwrap_or(Err(SchemeError::InvalidSignature));
        halves.into_iter().map(|half| half.and_then(|_| Ok(next()?))).collect()
    }

    /// Makes every check that precedes the post-quantum one, and gives what that one is about.
    fn post_quantum_half<'a>(
        &self,
        (message, signature): (&'a [u8], &'a [u8]),
    ) -> Result<(Cow<'a, [u8]>, &'a [u8]), Error> {
        let mut half = (Cow::Borrowed(super::raw::admit(message)?), signature);
        if let Some(ed25519) = &self.ed25519 {
            let defer = |bound: &[u8], _: &[u8]| {
                half = (bound.to_vec().into(), &signature[hybrid::SIGNATURE_BYTES..]);
                Ok(())
            };
            hybrid::verify(&self.identity, Some(ed25519), defer, message, signature)?;
        }
        Ok(half)
    }
}

impl Sealed for VerifyingKey {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn verify_message(&self, message: &[u8], signature: &[u8]) -> Result<(), SchemeError> {
        let post_quantum =
            |message: &[u8], signature: &[u8]| self.post_quantum.verify(message, signature);
        hybrid::verify(&self.identity, self.ed25519.as_ref(), post_quantum, message, signature)
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "VerifyingKey", self.scheme, self.fingerprint())
    }
}
