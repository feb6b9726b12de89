//! The scheme crates' secret keys behind one interface.

use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

use petrel_base::random::Coins;
use zeroize::Zeroizing;

use super::erased::{Outcome, Verifier};

type Secret = Zeroizing<Vec<u8>>;
/// A callback that gets the number of leaves done and the total.
type Progress<'a> = &'a mut (dyn FnMut(u32, u32) + Send);
type Tree = Box<dyn TreeSigner>;

pub(crate) trait StatelessSigner: Send + Sync {
    /// `context` is empty unless the scheme has context strings.
    fn sign(&self, entropy: &[u8; 32], message: &[u8], context: &[u8]) -> Outcome<Vec<u8>>;
    fn public_key(&self) -> Vec<u8>;
    fn secret_key(&self) -> Secret;
}

pub(crate) trait TreeSigner: Send + Sync {
    /// The signature at `index`, if that is in the tree and above every index that has signed.
    fn sign_at(&mut self, index: u32, message: &[u8]) -> Option<Vec<u8>>;
    fn public_key(&self) -> Vec<u8>;
    fn seed(&self) -> &[u8; 32];
    fn tree(&self) -> &[u8];
}

/// What can be done with a parameter set's secret keys.
pub(crate) struct Secrets {
    pub(crate) signing: Signing,
    /// The operations on BFP keys, or the reason that this scheme has none.
    pub(crate) precomputing: Result<Precomputing, &'static str>,
    pub(crate) pkcs8: Option<Pkcs8>,
    /// Whether bytes are encoded as a signer encodes its signatures.
    pub(crate) is_well_formed: fn(&[u8]) -> bool,
}

pub(crate) enum Signing {
    Stateless(Stateless),
    Stateful(Stateful),
}

pub(crate) struct Stateless {
    pub(crate) parse_secret: fn(&[u8]) -> Outcome<Box<dyn StatelessSigner>>,
    pub(crate) generate: fn(&[u8; 32]) -> Outcome<Box<dyn StatelessSigner>>,
    /// Whether every release makes the same key from a seed.
    pub(crate) seed_fixes_key: bool,
}

pub(crate) struct Stateful {
    pub(crate) tree_bytes: usize,
    pub(crate) build: fn(&[u8; 32], Progress<'_>) -> Tree,
    /// Restores the key of a seed from its cached tree. Returns `None` if the bytes are not that
    /// seed's tree.
    pub(crate) restore: fn(&[u8; 32], Vec<u8>) -> Option<Tree>,
}

/// Makes and reads BFP keys.
pub(crate) struct Precomputing {
    /// Makes a random BFP key from a raw public key and a seed.
    pub(crate) make: fn(&[u8], &[u8; 32]) -> Outcome<Secret>,
    pub(crate) parse: fn(&[u8]) -> Outcome<Arc<dyn Verifier>>,
}

/// What is needed to read and write a scheme's secret keys in PKCS#8.
pub(crate) struct Pkcs8 {
    pub(crate) oid: &'static str,
    /// Whether a seed gives this expanded key.
    pub(crate) expands_to: fn(&[u8], &[u8]) -> bool,
}

/// The operations of a scheme that has neither BFP keys nor PKCS#8.
const fn signing_only(is_well_formed: fn(&[u8]) -> bool, signing: Signing) -> Secrets {
    let precomputing = Err("has no BFP keys: only the wave-* schemes do");
    Secrets { signing, precomputing, pkcs8: None, is_well_formed }
}

/// Defines `$name::<P>()` for a crate with the usual interface of a stateless scheme.
macro_rules! stateless {
    ($name:ident, $library:ident, seed_fixes_key: $fixed:literal, $generate:expr, $sign:expr,
        $is_well_formed:expr) => {
        impl<P: $library::ParameterSet> StatelessSigner for $library::SigningKey<P> {
            fn sign(&self, entropy: &[u8; 32], message: &[u8], context: &[u8]) -> Outcome<Vec<u8>> {
                let sign: fn(&Self, &mut Coins, &[u8], &[u8]) -> Outcome<_> = $sign;
                sign(self, &mut Coins::new(entropy), message, context).map(Vec::from)
            }

            fn public_key(&self) -> Vec<u8> {
                self.verifying_key().to_bytes()
            }

            fn secret_key(&self) -> Secret {
                self.to_bytes()
            }
        }

        pub(super) const fn $name<P: $library::ParameterSet>() -> Secrets {
            use $library::SigningKey;
            let is_well_formed =
                |bytes: &[u8]| $library::Signature::<P>::try_from(bytes).is_ok_and($is_well_formed);
            signing_only(
                is_well_formed,
                Signing::Stateless(Stateless {
                    parse_secret: |bytes| Ok(Box::new(SigningKey::<P>::from_bytes(bytes)?)),
                    generate: |seed| {
                        let generate: fn(&[u8; 32]) -> Outcome<SigningKey<P>> = $generate;
                        Ok(Box::new(generate(seed)?))
                    },
                    seed_fixes_key: $fixed,
                }),
            )
        }
    };
}

stateless!(solmae, petrel_solmae, seed_fixes_key: false,
    |seed| SigningKey::generate(&mut Coins::new(seed)),
    |key, coins, message, _| key.sign_with_rng(coins, message),
    |signature| signature.is_well_formed());
stateless!(tachyon, petrel_tachyon, seed_fixes_key: true,
    |seed| Ok(SigningKey::from_seed(seed)),
    |key, coins, message, _| key.sign_with_rng(coins, message),
    |signature| signature.is_well_formed());
stateless!(bare_wave, petrel_wave, seed_fixes_key: true,
    |seed| Ok(SigningKey::from_seed(seed)),
    |key, coins, message, _| key.sign_with_rng(coins, message),
    |_checked_by_conversion| true);
stateless!(bare_ml_dsa, petrel_ml_dsa, seed_fixes_key: true,
    |seed| Ok(SigningKey::from_seed(seed)),
    |key, coins, message, context| key.sign_with_context(coins, message, context),
    |signature| signature.is_well_formed());

pub(super) const fn ml_dsa<P: petrel_ml_dsa::ParameterSet>() -> Secrets {
    let pkcs8 = Pkcs8 {
        oid: P::OID,
        expands_to: |seed, expanded| {
            petrel_ml_dsa::SigningKey::<P>::from_bytes(seed)
                .is_ok_and(|key| key.expands_to(expanded))
        },
    };
    Secrets { pkcs8: Some(pkcs8), ..bare_ml_dsa::<P>() }
}

pub(super) const fn wavelet<P: petrel_wave::ParameterSet>() -> Secrets {
    let why = "truncates its signatures, and BFP verification needs their full form: use the wave-* scheme of the same level, whose raw keys are the same";
    Secrets { precomputing: Err(why), ..bare_wave::<P>() }
}

pub(super) const fn wave<P: petrel_wave::FullForm>() -> Secrets {
    use petrel_wave::{BfpKey, VerifyingKey};
    let precomputing = Precomputing {
        make: |public, entropy| {
            let public = VerifyingKey::<P>::from_bytes(public)?;
            Ok(BfpKey::precompute(&public, &mut Coins::new(entropy))?.to_bytes())
        },
        parse: |bytes| Ok(Arc::new(BfpKey::<P>::from_bytes(bytes)?.require_full_strength()?)),
    };
    Secrets { precomputing: Ok(precomputing), ..bare_wave::<P>() }
}

impl<P: petrel_merkle::SigningSet> TreeSigner for petrel_merkle::SigningKey<P> {
    fn sign_at(&mut self, index: u32, message: &[u8]) -> Option<Vec<u8>> {
        self.advance_to(index).and_then(|()| self.sign(message)).ok().map(Vec::from)
    }

    fn public_key(&self) -> Vec<u8> {
        self.verifying_key().to_bytes()
    }

    fn seed(&self) -> &[u8; 32] {
        Self::seed(self)
    }

    fn tree(&self) -> &[u8] {
        Self::tree(self).as_bytes()
    }
}

/// The keys start at index 0, and sign only at the indices that a state store hands out.
pub(super) const fn merkle<P: petrel_merkle::SigningSet>() -> Secrets {
    use petrel_merkle::{SigningKey, Tree};
    let is_well_formed = |bytes: &[u8]| petrel_merkle::Signature::<P>::try_from(bytes).is_ok();
    signing_only(
        is_well_formed,
        Signing::Stateful(Stateful {
            tree_bytes: Tree::<P>::BYTES,
            build: |seed, progress| {
                Box::new(SigningKey::<P>::from_seed_with_progress(seed, progress))
            },
            restore: |seed, bytes| {
                let tree = Tree::<P>::from_bytes(seed, bytes).ok()?;
                Some(Box::new(SigningKey::restore(seed, tree, 0..P::CAPACITY).ok()?))
            },
        }),
    )
}
