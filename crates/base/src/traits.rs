//! The `signature` traits, which every stateless scheme implements in the same way.

/// Implements `Keypair`, `Signer` and `RandomizedSigner` for the `SigningKey<P>` in scope, by its
/// methods `verifying_key`, `sign` and `sign_with_rng`.
#[macro_export]
#[doc(hidden)]
macro_rules! impl_signer_traits {
    () => {
        impl<P: ParameterSet> ::signature::Keypair for SigningKey<P> {
            type VerifyingKey = VerifyingKey<P>;

            fn verifying_key(&self) -> VerifyingKey<P> {
                Self::verifying_key(self)
            }
        }

        impl<P: ParameterSet> ::signature::Signer<Signature<P>> for SigningKey<P> {
            fn try_sign(&self, message: &[u8]) -> ::signature::Result<Signature<P>> {
                Ok(Self::sign(self, message)?)
            }
        }

        impl<P: ParameterSet> ::signature::RandomizedSigner<Signature<P>> for SigningKey<P> {
            fn try_sign_with_rng<R: ::signature::rand_core::TryCryptoRng + ?Sized>(
                &self,
                rng: &mut R,
                message: &[u8],
            ) -> ::signature::Result<Signature<P>> {
                Ok(Self::sign_with_rng(self, rng, message)?)
            }
        }
    };
}
