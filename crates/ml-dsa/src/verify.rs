//! Public keys and verification.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec, vec::Vec};
use core::fmt;

use crate::codec::EncodedKey;
use crate::context::Context;
use crate::equation::{hash, representative};
#[cfg(feature = "alloc")]
use crate::prepared::PreparedKey;
use crate::{Error, ParameterSet, Signature, streaming};

const WRONG_LENGTH: Error = Error::InvalidPublicKey("wrong length");

/// FIPS 204's message representative µ under the encoded public `key`, for a signer elsewhere that
/// takes it in place of the message and the context.
///
/// # Errors
/// If `context` is over 255 bytes.
pub fn external_mu(key: &[u8], message: &[u8], context: &[u8]) -> Result<[u8; 64], Error> {
    Ok(representative(&hash(&[key]), Context::new(context)?, message))
}

/// A checked public key.
///
/// With the `alloc` feature, its first verification expands it into 20, 36 or 64 KiB of heap, by
/// parameter set, which makes later ones several times faster. Without it, the key holds only its
/// bytes, and verifies as [`verify_in_place`] does.
#[derive(Clone)]
pub struct VerifyingKey<P: ParameterSet> {
    bytes: P::PublicKey,
    /// Threads that race to fill this each do the work, so none ever waits for another.
    #[cfg(feature = "alloc")]
    prepared: once_cell::race::OnceBox<PreparedKey>,
}

impl<P: ParameterSet> VerifyingKey<P> {
    /// Takes the encoding of FIPS 204.
    ///
    /// # Errors
    /// [`Error::InvalidPublicKey`] for a wrong length, or for a degenerate key that no key
    /// generation gives, such as blank flash.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        check_key::<P>(bytes)?;
        bytes.try_into().map(Self::new).map_err(|_| WRONG_LENGTH)
    }

    /// Takes a key that has been checked or generated.
    pub(crate) fn new(bytes: P::PublicKey) -> Self {
        Self {
            bytes,
            #[cfg(feature = "alloc")]
            prepared: Default::default(),
        }
    }

    /// The encoded key.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    /// A copy of the encoded key.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.as_bytes().to_vec()
    }

    /// Checks that `signature` is this key's signature on `message`, with an empty context.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`] if it is not, whatever the reason.
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        self.verify_with_context(message, b"", signature)
    }

    /// Checks that `signature` is this key's signature on `message`, made with the context string
    /// `context`.
    ///
    /// # Errors
    /// [`Error::InvalidParameters`] if `context` has more than 255 bytes. Otherwise as
    /// [`verify`](Self::verify).
    pub fn verify_with_context(
        &self,
        message: &[u8],
        context: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        let context = Context::new(context)?;
        #[cfg(feature = "alloc")]
        let valid = self.prepared().verify(message, context, signature, P::zero_vector().as_mut());
        #[cfg(not(feature = "alloc"))]
        let valid =
            streaming::verify::<P>(EncodedKey::new(self.as_bytes()), message, context, signature);
        valid.then_some(()).ok_or(Error::InvalidSignature)
    }

    /// The verdict of [`verify`](Self::verify) on each (message, signature), in less time.
    #[cfg(feature = "alloc")]
    #[must_use]
    pub fn verify_batch(&self, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        self.verify_batch_with_context(items, b"")
    }

    /// The verdict of [`verify_with_context`](Self::verify_with_context) on each (message,
    /// signature), all in one `context`.
    #[cfg(feature = "alloc")]
    #[must_use]
    pub fn verify_batch_with_context(
        &self,
        items: &[(&[u8], &[u8])],
        context: &[u8],
    ) -> Vec<Result<(), Error>> {
        let context = match Context::new(context) {
            Ok(context) => context,
            Err(error) => return vec![Err(error); items.len()],
        };
        let mut verdicts = vec![Err(Error::InvalidSignature); items.len()];
        let accept = |valid: usize| verdicts[valid] = Ok(());
        self.prepared().verify_batch(items, context, P::zero_vector().as_mut(), accept);
        verdicts
    }

    #[cfg(feature = "alloc")]
    fn prepared(&self) -> &PreparedKey {
        let prepare = || Box::new(PreparedKey::new(P::PARAMS, EncodedKey::new(self.as_bytes())));
        self.prepared.get_or_init(prepare)
    }
}

/// Checks that `signature` is the signature on `message`, with an empty context, of the encoded
/// public key `key`. It copies neither, and uses no heap, whatever the crate's features.
///
/// # Errors
/// As [`VerifyingKey::from_bytes`], and then as [`VerifyingKey::verify`].
pub fn verify_in_place<P: ParameterSet>(
    key: &[u8],
    message: &[u8],
    signature: &[u8],
) -> Result<(), Error> {
    let valid = streaming::verify::<P>(check_key::<P>(key)?, message, Context::EMPTY, signature);
    valid.then_some(()).ok_or(Error::InvalidSignature)
}

/// As [`verify_in_place`], for a signature that was made with the context string `context`.
///
/// # Errors
/// As [`VerifyingKey::from_bytes`], and then as [`VerifyingKey::verify_with_context`].
pub fn verify_in_place_with_context<P: ParameterSet>(
    key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Result<(), Error> {
    let valid =
        streaming::verify::<P>(check_key::<P>(key)?, message, Context::new(context)?, signature);
    valid.then_some(()).ok_or(Error::InvalidSignature)
}

fn check_key<P: ParameterSet>(bytes: &[u8]) -> Result<EncodedKey<'_>, Error> {
    if bytes.len() != P::PUBLIC_KEY_BYTES {
        return Err(WRONG_LENGTH);
    }
    let key = EncodedKey::new(bytes);
    key.refuse_degenerate().map(|()| key)
}

impl<P: ParameterSet> PartialEq for VerifyingKey<P> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<P: ParameterSet> Eq for VerifyingKey<P> {}

impl<P: ParameterSet> fmt::Debug for VerifyingKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VerifyingKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

impl<P: ParameterSet> ::signature::Verifier<Signature<P>> for VerifyingKey<P> {
    fn verify(&self, message: &[u8], signature: &Signature<P>) -> ::signature::Result<()> {
        Ok(Self::verify(self, message, signature.as_ref())?)
    }
}
