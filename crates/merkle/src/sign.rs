//! The stateful signer.

use core::fmt;
use core::ops::Range;
use std::boxed::Box;
use std::vec;

use petrel_base::cpu::Backend;
use petrel_base::secret::publish;
use petrel_base::{Error, random};
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

use crate::internal::then_wipe_stack;
use crate::levels::Nodes;
use crate::{Signature, SigningSet, StateError, Tree, VerifyingKey};

/// A secret key, with its tree and the range of indices that it has not used yet.
///
/// **Two signatures with one index can let anyone forge.** This type keeps its index in memory
/// only. Before calling [`sign`](Self::sign), store durably that the next index is spent, and let
/// no other signer hold an overlapping range. `petrel-sig` does both, with locks and a check for
/// restored backups: use it unless you keep the state yourself.
///
/// The key implements no trait of stateless signers, and cannot be cloned:
///
/// ```compile_fail,E0277
/// fn copy<P: petrel_merkle::SigningSet>(key: &petrel_merkle::SigningKey<P>) {
///     let _ = <petrel_merkle::SigningKey<P> as Clone>::clone(key);
/// }
/// ```
pub struct SigningKey<P: SigningSet> {
    /// Boxed, so that moving the key leaves no copy behind.
    secrets: Box<Secrets<P>>,
    tree: Tree<P>,
    unused: Range<u32>,
}

struct Secrets<P: SigningSet> {
    seed: Zeroizing<[u8; 32]>,
    expanded: P::Secret,
}

impl<P: SigningSet> Secrets<P> {
    fn new(seed: &[u8; 32]) -> Box<Self> {
        then_wipe_stack(|| {
            Box::new(Self { seed: Zeroizing::new(*seed), expanded: P::expand(seed) })
        })
    }
}

impl<P: SigningSet> SigningKey<P> {
    /// Makes a new key on all cores.
    ///
    /// # Errors
    /// [`Error::RandomSource`] if `rng` fails.
    pub fn generate<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        Ok(Self::from_seed(&*random::fresh_seed(rng)?))
    }

    /// Makes the key of a seed **that has never signed**, on all cores. All indices are unused.
    ///
    /// For any other seed, call [`restore`](Self::restore).
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self::from_seed_with_progress(seed, |_, _| ())
    }

    /// Does what [`from_seed`](Self::from_seed) does, and reports as [`Tree::build`] does.
    pub fn from_seed_with_progress(seed: &[u8; 32], progress: impl FnMut(u32, u32) + Send) -> Self {
        let tree = Tree::build(seed, progress);
        Self { secrets: Secrets::new(seed), tree, unused: 0..P::CAPACITY }
    }

    /// Takes up a stored key. The caller vouches that no index in `unused` has signed, or will
    /// sign elsewhere. An empty range gives an exhausted key.
    ///
    /// # Errors
    /// [`StateError::IndexOutOfRange`] unless `unused.start <= unused.end <= P::CAPACITY`, and
    /// [`StateError::InvalidTree`] if `tree` is that of another seed.
    pub fn restore(seed: &[u8; 32], tree: Tree<P>, unused: Range<u32>) -> Result<Self, StateError> {
        if unused.start > unused.end || unused.end > P::CAPACITY {
            return Err(StateError::IndexOutOfRange);
        }
        let secrets = Secrets::new(seed);
        if !tree.belongs_to(&secrets.expanded) {
            return Err(StateError::InvalidTree);
        }
        Ok(Self { secrets, tree, unused })
    }

    /// The seed, which is the whole secret. Store it together with [`unused`](Self::unused).
    pub fn seed(&self) -> &[u8; 32] {
        &self.secrets.seed
    }

    /// The tree, to be cached.
    pub fn tree(&self) -> &Tree<P> {
        &self.tree
    }

    /// The public key.
    pub fn verifying_key(&self) -> VerifyingKey<P> {
        self.tree.verifying_key()
    }

    /// The indices that the key may still use. The next signature takes the first.
    pub fn unused(&self) -> Range<u32> {
        self.unused.clone()
    }

    /// How many signatures are left.
    pub fn remaining(&self) -> u32 {
        self.unused.end - self.unused.start
    }

    /// Gives up every index below `next`. Moving to the end of the range exhausts the key.
    ///
    /// # Errors
    /// [`StateError::IndexOutOfRange`] if that would move back, or past the end. The key then
    /// stays as it was.
    pub fn advance_to(&mut self, next: u32) -> Result<(), StateError> {
        if !(self.unused.start..=self.unused.end).contains(&next) {
            return Err(StateError::IndexOutOfRange);
        }
        self.unused.start = next;
        Ok(())
    }

    /// Signs `message` with the next index, which the caller has **already stored as spent**.
    ///
    /// # Errors
    /// [`StateError::Exhausted`] once the last index has signed, and ever after.
    pub fn sign(&mut self, message: &[u8]) -> Result<Signature<P>, StateError> {
        let index = self.unused.next().ok_or(StateError::Exhausted)?;
        let (backend, secret) = (Backend::detect(), &self.secrets.expanded);
        let mut bytes = vec![0; P::SIGNATURE_BYTES];
        let path_bytes = P::HEIGHT as usize * P::NODE_BYTES;
        let (one_time, path) = bytes.split_at_mut(P::SIGNATURE_BYTES - path_bytes);
        then_wipe_stack(|| {
            P::sign_once(backend, secret, &self.verifying_key().0, index, message, one_time);
            Nodes::<P> { backend, secret }.write_path(self.tree.levels(), index, path);
        });
        publish("it is the signature", &mut bytes[..]);
        Ok(Signature::new(bytes, index))
    }
}

impl<P: SigningSet> fmt::Debug for SigningKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey")
            .field("scheme", &P::NAME)
            .field("unused", &self.unused)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use petrel_testkit::{FailingRng, SeededRng};

    use super::*;
    use crate::toy::Toy;

    type Set = Toy<4, 0>;
    const SEED: [u8; 32] = [6; 32];

    fn restore(start: u32, end: u32) -> Result<SigningKey<Set>, StateError> {
        SigningKey::restore(&SEED, Tree::build(&SEED, |_, _| ()), start..end)
    }

    #[test]
    fn a_key_uses_exactly_its_range_and_stays_exhausted() {
        for (start, end) in [(0, 16), (5, 9), (15, 16), (7, 7), (16, 16)] {
            let mut key = restore(start, end).unwrap();
            for index in start..end {
                assert_eq!(key.remaining(), end - index);
                assert_eq!(key.sign(b"").unwrap().index(), index);
            }
            for _ in 0..3 {
                assert_eq!(key.sign(b""), Err(StateError::Exhausted));
                assert_eq!(key.advance_to(end - 1), Err(StateError::IndexOutOfRange));
                assert_eq!(key.unused(), end..end);
            }
        }
    }

    #[test]
    fn a_reversed_or_overlong_range_is_refused() {
        for (start, end) in [(1, 0), (0, 17), (17, 17), (0, u32::MAX)] {
            assert_eq!(restore(start, end).err(), Some(StateError::IndexOutOfRange));
        }
    }

    #[test]
    fn a_key_moves_forward_only() {
        let mut key = restore(3, 9).unwrap();
        for outside in [2, 10, u32::MAX] {
            assert_eq!(key.advance_to(outside), Err(StateError::IndexOutOfRange));
        }
        assert_eq!(key.advance_to(3), Ok(()));
        assert_eq!(key.advance_to(6), Ok(()));
        assert_eq!(key.sign(b"").unwrap().index(), 6);
        assert_eq!(key.advance_to(6), Err(StateError::IndexOutOfRange));
        assert_eq!(key.advance_to(9), Ok(()));
        assert_eq!(key.sign(b""), Err(StateError::Exhausted));
    }

    #[test]
    fn generation_takes_its_seed_from_the_source() {
        let key = SigningKey::<Set>::generate(&mut SeededRng::new(1)).unwrap();
        assert_eq!(key.seed(), &SeededRng::new(1).array());
        assert_eq!(SigningKey::<Set>::generate(&mut FailingRng).err(), Some(Error::RandomSource));
    }

    #[test]
    fn debug_shows_no_secret() {
        let text = std::format!("{:?}", restore(1, 2).unwrap());
        assert_eq!(text, r#"SigningKey { scheme: "toy", unused: 1..2, .. }"#);
    }

    #[test]
    fn a_signature_parses_only_with_the_right_length_and_index() {
        let signature = restore(15, 16).unwrap().sign(b"").unwrap();
        let parse = |bytes: &[u8]| Signature::<Set>::try_from(bytes);
        assert_eq!(parse(signature.as_ref()), Ok(signature.clone()));
        let mut bytes = vec::Vec::from(signature);
        assert_eq!(parse(&bytes[..bytes.len() - 1]), Err(Error::InvalidSignature));
        assert_eq!(parse(&[&bytes[..], &[0]].concat()), Err(Error::InvalidSignature));
        bytes[0] = 16;
        assert_eq!(parse(&bytes), Err(Error::InvalidSignature));
    }
}
