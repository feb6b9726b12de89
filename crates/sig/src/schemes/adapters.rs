//! Each scheme crate's [`Operations`].

use alloc::sync::Arc;
use alloc::vec::Vec;

use petrel_base::SharedBytes;

use super::erased::{Operations, Outcome, Verifier};
#[cfg(feature = "std")]
use super::signers;

macro_rules! impl_verifier {
    ($key:ty, $bound:path) => {
        impl<P: $bound> Verifier for $key {
            fn verify(&self, message: &[u8], _: &[u8], signature: &[u8]) -> Outcome<()> {
                Self::verify(self, message, signature)
            }

            // A trait object keeps every method, and each visitor of a page would download these.
            #[cfg(not(target_family = "wasm"))]
            fn verify_batch(&self, items: &[(&[u8], &[u8])], _: &[u8]) -> Vec<Outcome<()>> {
                Self::verify_batch(self, items)
            }
        }
    };
}

impl_verifier!(petrel_solmae::VerifyingKey<P>, petrel_solmae::ParameterSet);
impl_verifier!(petrel_tachyon::VerifyingKey<P>, petrel_tachyon::ParameterSet);
impl_verifier!(petrel_wave::VerifyingKey<P>, petrel_wave::ParameterSet);
impl_verifier!(petrel_wave::BfpKey<P>, petrel_wave::FullForm);
impl_verifier!(petrel_merkle::VerifyingKey<P>, petrel_merkle::ParameterSet);

impl<P: petrel_ml_dsa::ParameterSet> Verifier for petrel_ml_dsa::VerifyingKey<P> {
    fn verify(&self, message: &[u8], context: &[u8], signature: &[u8]) -> Outcome<()> {
        self.verify_with_context(message, context, signature)
    }

    #[cfg(not(target_family = "wasm"))]
    fn verify_batch(&self, items: &[(&[u8], &[u8])], context: &[u8]) -> Vec<Outcome<()>> {
        self.verify_batch_with_context(items, context)
    }
}

/// The operations that all crates have, for the set `P`.
macro_rules! common {
    ($secrets:ident, $parse:expr) => {
        Operations {
            public_key_bytes: P::PUBLIC_KEY_BYTES,
            signature_bytes: P::SIGNATURE_BYTES,
            has_varying_length: false,
            capacity: None,
            parse_public: |bytes| {
                let parse: fn(SharedBytes) -> _ = $parse;
                Ok(Arc::new(parse(bytes)?))
            },
            bitslice: None,
            has_context: false,
            #[cfg(feature = "std")]
            secrets: signers::$secrets::<P>(),
        }
    };
}

pub(super) const fn solmae<P: petrel_solmae::ParameterSet>() -> Operations {
    common!(solmae, |bytes| petrel_solmae::VerifyingKey::<P>::from_bytes(&bytes))
}

pub(super) const fn tachyon<P: petrel_tachyon::ParameterSet>() -> Operations {
    common!(tachyon, petrel_tachyon::VerifyingKey::<P>::from_shared)
}

pub(super) const fn ml_dsa<P: petrel_ml_dsa::ParameterSet>() -> Operations {
    Operations {
        has_context: true,
        ..common!(ml_dsa, |bytes| petrel_ml_dsa::VerifyingKey::<P>::from_bytes(&bytes))
    }
}

fn bitslice<P: petrel_wave::ParameterSet>(raw: &[u8]) -> Outcome<Vec<u8>> {
    Ok(petrel_wave::VerifyingKey::<P>::from_bytes(raw)?.to_bitsliced_bytes())
}

pub(super) const fn wavelet<P: petrel_wave::ParameterSet>() -> Operations {
    Operations {
        has_varying_length: true,
        bitslice: Some(bitslice::<P>),
        ..common!(wavelet, petrel_wave::VerifyingKey::<P>::from_shared)
    }
}

pub(super) const fn wave<P: petrel_wave::FullForm>() -> Operations {
    Operations {
        has_varying_length: true,
        bitslice: Some(bitslice::<P>),
        ..common!(wave, petrel_wave::VerifyingKey::<P>::from_shared)
    }
}

#[cfg(not(feature = "std"))]
use petrel_merkle::ParameterSet as MerkleSet;
#[cfg(feature = "std")]
use petrel_merkle::SigningSet as MerkleSet;

pub(super) const fn merkle<P: MerkleSet>() -> Operations {
    Operations {
        capacity: Some(P::CAPACITY),
        ..common!(merkle, |bytes| petrel_merkle::VerifyingKey::<P>::from_bytes(&bytes))
    }
}
