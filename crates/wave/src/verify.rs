//! The prepared public key.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use petrel_base::SharedBytes;
use petrel_base::cpu::Backend;

use crate::claim::{self, Claim};
use crate::codec::bitsliced;
use crate::public_matrix::{self, PublicMatrix};
use crate::{Error, ParameterSet, Signature, batch};

/// A checked public key. Clones share the matrix.
///
/// A signature binds its message only under an honestly made key.
#[derive(Clone)]
pub struct VerifyingKey<P: ParameterSet> {
    pub(crate) matrix: Arc<PublicMatrix>,
    set: PhantomData<P>,
}

impl<P: ParameterSet> VerifyingKey<P> {
    pub(crate) fn new(matrix: Arc<PublicMatrix>) -> Self {
        Self { matrix, set: PhantomData }
    }

    /// Reads the compact form.
    ///
    /// # Errors
    /// [`Error::InvalidPublicKey`] for a wrong length, a byte above 242 or non-zero padding.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let matrix = PublicMatrix::from_compact(P::LEVEL, bytes, || bytes.to_vec().into())?;
        Ok(Self::new(Arc::new(matrix)))
    }

    /// As [`from_bytes`](Self::from_bytes), but keeps `bytes` instead of a copy. It serves
    /// `petrel-sig`, and is not a stable interface.
    #[doc(hidden)]
    pub fn from_shared(bytes: SharedBytes) -> Result<Self, Error> {
        Ok(Self::new(Arc::new(PublicMatrix::from_compact(P::LEVEL, &bytes, || bytes.clone())?)))
    }

    /// The compact form, for transport.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.matrix.compact().into_owned()
    }

    /// The form for a device's flash, [`KeyLayout::Bitsliced`](crate::KeyLayout::Bitsliced).
    pub fn to_bitsliced_bytes(&self) -> Vec<u8> {
        public_matrix::pack(
            self.matrix.rows(),
            P::BITSLICED_KEY_BYTES / P::LEVEL.k(),
            |row, bytes| {
                bitsliced::pack(row, bytes.as_chunks_mut().0);
            },
        )
    }

    /// Verifies one signature.
    ///
    /// After 16 calls, and again after 128, the key spends a few milliseconds on a form of its
    /// matrix that makes later calls faster. They take 1.3 and 1.8 times the compact form's size.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`].
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let mut blocks = claim::blocks(P::LEVEL);
        let mut claim = Claim::read::<P>(&mut blocks, message, signature)?;
        self.matrix.check(Backend::detect(), &mut claim)
    }

    /// Gives each (message, signature) the verdict of [`verify`](Self::verify), on one thread.
    ///
    /// It is faster from about forty signatures on, or 120 without AVX2.
    #[must_use]
    pub fn verify_batch(&self, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        let read: batch::Reader =
            |blocks, message, signature| Claim::read::<P>(blocks, message, signature);
        batch::verify(Backend::detect(), P::LEVEL, read, &self.matrix, items)
    }
}

impl<P: ParameterSet> PartialEq for VerifyingKey<P> {
    fn eq(&self, other: &Self) -> bool {
        self.matrix.compact() == other.matrix.compact()
    }
}

impl<P: ParameterSet> Eq for VerifyingKey<P> {}

impl<P: ParameterSet> fmt::Debug for VerifyingKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VerifyingKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

impl<P: ParameterSet> signature::Verifier<Signature<P>> for VerifyingKey<P> {
    fn verify(&self, message: &[u8], signature: &Signature<P>) -> Result<(), signature::Error> {
        Ok(Self::verify(self, message, signature.as_ref())?)
    }
}
