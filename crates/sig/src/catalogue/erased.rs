//! The scheme crates' keys behind one interface.

use std::boxed::Box;
use std::vec::Vec;

use zeroize::Zeroizing;

use crate::SchemeError;

pub(crate) type Outcome<T> = Result<T, SchemeError>;

pub(crate) trait Verifier: Send + Sync {
    fn verify(&self, message: &[u8], signature: &[u8]) -> Outcome<()>;
}

pub(crate) trait Signer: Send + Sync {
    fn sign(&self, entropy: &[u8; 32], message: &[u8]) -> Outcome<Vec<u8>>;
    fn public_key(&self) -> Vec<u8>;
    fn secret_key(&self) -> Zeroizing<Vec<u8>>;
}

pub(crate) struct Sizes {
    pub(crate) public_key: usize,
    pub(crate) signature: usize,
}

/// How to get a scheme's keys.
pub(crate) struct Operations {
    pub(crate) parse_public: fn(&[u8]) -> Outcome<Box<dyn Verifier>>,
    pub(crate) parse_secret: fn(&[u8]) -> Outcome<Box<dyn Signer>>,
    pub(crate) generate: fn(&[u8; 32]) -> Outcome<Box<dyn Signer>>,
    /// Whether every release makes the same key from a seed.
    pub(crate) seed_fixes_key: bool,
}

/// Defines `$module::sizes` and `$module::operations` for the sets of a stateless scheme crate.
macro_rules! adapt {
    ($module:ident, $library:ident, $seed_fixes_key:literal, |$seed:ident| $generate:expr) => {
        pub(super) mod $module {
            use petrel_base::random::Coins;
            use $library::{ParameterSet, SigningKey, VerifyingKey};

            use super::*;

            impl<P: ParameterSet> Verifier for VerifyingKey<P> {
                fn verify(&self, message: &[u8], signature: &[u8]) -> Outcome<()> {
                    Self::verify(self, message, signature)
                }
            }

            impl<P: ParameterSet> Signer for SigningKey<P> {
                fn sign(&self, entropy: &[u8; 32], message: &[u8]) -> Outcome<Vec<u8>> {
                    self.sign_with_rng(&mut Coins::new(entropy), message).map(Vec::from)
                }

                fn public_key(&self) -> Vec<u8> {
                    self.verifying_key().to_bytes()
                }

                fn secret_key(&self) -> Zeroizing<Vec<u8>> {
                    self.to_bytes()
                }
            }

            pub(in super::super) const fn sizes<P: ParameterSet>() -> Sizes {
                Sizes { public_key: P::PUBLIC_KEY_BYTES, signature: P::SIGNATURE_BYTES }
            }

            pub(in super::super) const fn operations<P: ParameterSet>() -> Operations {
                Operations {
                    parse_public: |bytes| Ok(Box::new(VerifyingKey::<P>::from_bytes(bytes)?)),
                    parse_secret: |bytes| Ok(Box::new(SigningKey::<P>::from_bytes(bytes)?)),
                    generate: |$seed| {
                        let key: SigningKey<P> = $generate;
                        Ok(Box::new(key))
                    },
                    seed_fixes_key: $seed_fixes_key,
                }
            }
        }
    };
}

adapt!(solmae, petrel_solmae, false, |seed| SigningKey::generate(&mut Coins::new(seed))?);
