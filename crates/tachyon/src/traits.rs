//! The RustCrypto `signature` traits.

use std::vec::Vec;

use rand_core::TryCryptoRng;
use signature::{Error, Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};

use crate::{ParameterSet, Signature, SigningKey, VerifyingKey};

impl<P: ParameterSet> SignatureEncoding for Signature<P> {
    type Repr = Vec<u8>;
}

impl<P: ParameterSet> Verifier<Signature<P>> for VerifyingKey<P> {
    fn verify(&self, message: &[u8], signature: &Signature<P>) -> Result<(), Error> {
        Ok(Self::verify(self, message, signature.as_ref())?)
    }
}

impl<P: ParameterSet> Signer<Signature<P>> for SigningKey<P> {
    fn try_sign(&self, message: &[u8]) -> Result<Signature<P>, Error> {
        Ok(Self::sign(self, message)?)
    }
}

impl<P: ParameterSet> RandomizedSigner<Signature<P>> for SigningKey<P> {
    fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> Result<Signature<P>, Error> {
        Ok(Self::sign_with_rng(self, rng, message)?)
    }
}

impl<P: ParameterSet> Keypair for SigningKey<P> {
    type VerifyingKey = VerifyingKey<P>;

    fn verifying_key(&self) -> VerifyingKey<P> {
        Self::verifying_key(self)
    }
}
