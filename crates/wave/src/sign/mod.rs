//! The signing key, and signing (Algorithm 7). docs/schemes/wave.md lists the values that become
//! public.
//!
//! All else stays secret by these means:
//!
//! - Draws scan whole tables, and no floating-point instruction meets a secret: see `samplers`.
//! - π comes from swaps that each pass over the whole array, and is applied by replaying a sorting
//!   network under masks: see `oblivious`.
//! - A free set's system is gathered by masked moves, padded to a fixed size and eliminated on a
//!   fixed schedule: see `solver` and `factors`. AVX2 looks up combinations of two rows by byte
//!   shuffles inside registers.

mod decoder;
mod factors;
#[cfg(test)]
mod faults;
mod laws;
mod samplers;
mod solver;
mod tables;
#[cfg(test)]
mod tests;

use core::fmt;
use core::marker::PhantomData;
use std::sync::{Arc, OnceLock};
use std::vec::Vec;

use petrel_base::cpu::Backend;
use petrel_base::random::{SysRng, fresh_seed};
use petrel_base::secret::{publish, published};
use rand_core::TryCryptoRng;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

pub(crate) use self::tables::Tables;
use crate::draws::Draws;
use crate::hash::{self, Purpose, derive};
use crate::keygen::{SPARE_ROWS, public_matrix};
use crate::matrix::{Rows, Secret, zero_vector, zeroed};
use crate::params::Level;
use crate::public_matrix::PublicMatrix;
use crate::trapdoor::Trapdoor;
use crate::trits::Block;
use crate::{Error, ParameterSet, Signature, VerifyingKey};

/// A secret key, expanded for use. It is wiped on drop, and clones share it.
///
/// Making, loading and using it are constant-time: no branch or address depends on a secret.
#[derive(Clone)]
pub struct SigningKey<P: ParameterSet> {
    key: Arc<Key>,
    set: PhantomData<P>,
}

struct Key {
    /// The seed, a bit for each column that tells whether it is a pivot, and a checksum.
    stored: Secret<u8>,
    trapdoor: Trapdoor,
    public: OnceLock<Arc<Rows>>,
}

impl<P: ParameterSet> SigningKey<P> {
    fn new(key: Key) -> Self {
        Self { key: Arc::new(key), set: PhantomData }
    }

    /// Makes a key from 32 bytes of `rng`.
    ///
    /// # Errors
    /// [`Error::RandomSource`].
    pub fn generate<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        Ok(Self::from_seed(&*fresh_seed(rng)?))
    }

    /// The key of a uniform secret seed. It is the same on every platform and for both forms.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self::new(Key::generate(P::LEVEL, seed))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, without repeating the elimination.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if it is damaged or of another level.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() != P::SECRET_KEY_BYTES {
            return Err(Error::InvalidSecretKey("wrong length"));
        }
        Key::load(P::LEVEL, bytes).map(Self::new)
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.key.stored.to_vec())
    }

    /// The public key. For a loaded key, the first call costs as much as key generation.
    pub fn verifying_key(&self) -> VerifyingKey<P> {
        let (trapdoor, seed) = (&self.key.trapdoor, self.key.seed());
        let compute = || Arc::new(public_matrix(Backend::detect(), trapdoor, seed, SPARE_ROWS).0);
        let rows = Arc::clone(self.key.public.get_or_init(compute));
        VerifyingKey::new(Arc::new(PublicMatrix::from_rows(P::LEVEL, rows)))
    }

    /// Signs with entropy from the system.
    ///
    /// # Errors
    /// As [`sign_with_rng`](Self::sign_with_rng).
    pub fn sign(&self, message: &[u8]) -> Result<Signature<P>, Error> {
        self.sign_with_rng(&mut SysRng, message)
    }

    /// Signs with 32 bytes of `rng`, which are mixed with the key and the message.
    ///
    /// # Errors
    /// [`Error::RandomSource`], or [`Error::SigningFault`] if the result fails the signer's check.
    pub fn sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> Result<Signature<P>, Error> {
        let (salt, word) = self.key.sign(Tables::of(P::LEVEL), &*fresh_seed(rng)?, message)?;
        Ok(Signature::encode(&salt, &word))
    }
}

impl Key {
    fn generate(level: &'static Level, seed: &[u8; 32]) -> Self {
        let backend = Backend::detect();
        let mut trapdoor = Trapdoor::expand(backend, level, seed, None);
        let (public, pivots) = public_matrix(backend, &trapdoor, seed, SPARE_ROWS);
        trapdoor.apply_pivots(&pivots);
        let checksum = derive(level, Purpose::SecretKeyChecksum, &[seed, &pivots]);
        Self::new([seed, &pivots, &*checksum], trapdoor, Arc::new(public).into())
    }

    fn load(level: &'static Level, bytes: &[u8]) -> Result<Self, Error> {
        let damaged = Error::InvalidSecretKey("it is damaged");
        let (seed, rest) = bytes.split_first_chunk::<32>().ok_or(damaged)?;
        let (pivots, checksum) = rest.split_last_chunk::<32>().ok_or(damaged)?;
        let intact = derive(level, Purpose::SecretKeyChecksum, &[seed, pivots]).ct_eq(checksum);
        if published("whether a stored key is damaged", intact.unwrap_u8()) == 0 {
            return Err(damaged);
        }
        let mut pivots = Zeroizing::new(pivots.to_vec());
        publish("with M, the pivots are the echelon form of the permuted code", &mut pivots[..]);
        // There must be exactly r pivots, and none past column n.
        let count: u32 = pivots.iter().map(|byte| byte.count_ones()).sum();
        let padding = pivots[pivots.len() - 1] >> 1 >> ((level.n - 1) % 8);
        if count as usize != level.r() || padding != 0 {
            return Err(damaged);
        }
        let trapdoor = Trapdoor::expand(Backend::detect(), level, seed, Some(&pivots));
        Ok(Self::new([seed, &pivots, checksum], trapdoor, OnceLock::new()))
    }

    fn seed(&self) -> &[u8] {
        &self.stored[..32]
    }

    fn new(parts: [&[u8]; 3], trapdoor: Trapdoor, public: OnceLock<Arc<Rows>>) -> Self {
        let mut stored = zeroed(parts.iter().map(|part| part.len()).sum());
        stored.iter_mut().zip(parts.into_iter().flatten()).for_each(|(slot, &byte)| *slot = byte);
        Self { stored, trapdoor, public }
    }

    /// Lines 3 to 7 of Algorithm 7: returns the salt and the word e of a Wave signature.
    fn sign(
        &self,
        tables: &Tables,
        fresh: &[u8; 32],
        message: &[u8],
    ) -> Result<(Vec<u8>, Secret<Block>), Error> {
        // Two words for one hash would give a codeword away. So the salt and the decoder's coins
        // come from the same entropy: if it repeats for a message, the whole signature does.
        let (level, seed) = (self.trapdoor.level, self.seed());
        let mut salt = hash::salt(level, &[seed, fresh]);
        publish("the salt is part of the signature", &mut salt[..]);
        let digest = hash::digest(&salt, message);
        let mut draws = Draws::new(level, Purpose::Decoder, &[seed, fresh, &digest]);
        let mut target = zero_vector(level.r());
        hash::expand(&digest, level.r(), &mut target);
        let word = decoder::decode(Backend::detect(), &self.trapdoor, tables, &mut draws, &target)?;
        Ok((salt, word))
    }
}

impl<P: ParameterSet> fmt::Debug for SigningKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

impl<P: ParameterSet> zeroize::ZeroizeOnDrop for SigningKey<P> {}

petrel_base::impl_signer_traits!();
