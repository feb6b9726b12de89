//! Secret keys, and the public key that follows from one (Algorithm 3, Kg).

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;
use std::boxed::Box;
use std::sync::Arc;
use std::vec;
use std::vec::Vec;

use petrel_base::chacha_lanes::{BLOCK_BYTES, Streams, secret_streams};
use petrel_base::cpu::Backend;
use petrel_base::secret::{publish, published};
use petrel_base::stream::XofReader;
use petrel_base::{parallel, random};
use rand_core::TryCryptoRng;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::hash::{self, Purpose, Seed, Tag};
use crate::kernels;
use crate::knapsack::{Knapsack, Workspace};
use crate::params::{Parameters, SEED_BYTES};
use crate::scratch::Buffer;
use crate::{Error, ParameterSet, VerifyingKey};

/// Public entries that a thread computes before it asks for more.
const ENTRIES_PER_TASK: usize = 32;

/// A secret key: a 32-byte seed. It is wiped on drop.
///
/// Signing needs neither the public key nor any state. Beside the seed, the key keeps only the
/// public matrix A (8 to 16 KiB), unless it is asked to [cache](Self::with_cached_secrets) more.
#[derive(Clone)]
pub struct SigningKey<P: ParameterSet> {
    /// Boxed, so that moving the key leaves no copy of its seeds.
    pub(crate) secrets: Box<Secrets>,
    set: PhantomData<P>,
}

impl<P: ParameterSet> SigningKey<P> {
    /// Draws a new key. The real work is in [`verifying_key`](Self::verifying_key).
    ///
    /// # Errors
    /// [`Error::RandomSource`] if `rng` fails.
    pub fn generate<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        random::fresh_seed(rng).map(|seed| Self::from_seed(&seed))
    }

    /// The key of `seed`. This map is part of the format, and will not change.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self { secrets: Secrets::new(P::PARAMETERS, seed), set: PhantomData }
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] unless there are 32 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let seed = bytes.try_into().map_err(|_| Error::InvalidSecretKey("wrong length"))?;
        Ok(Self::from_seed(seed))
    }

    /// The seed.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.secrets.seed.to_vec())
    }

    /// Computes the public key, on all cores. That takes milliseconds, so keep the result.
    pub fn verifying_key(&self) -> VerifyingKey<P> {
        VerifyingKey::new(Arc::clone(&self.secrets.knapsack), self.secrets.public_key().into())
    }

    /// Expands all t secret vectors once (tμN bits: 256 KiB for `tachyon-l1`), to sign faster.
    ///
    /// The signatures are the same. Which vectors an attempt reads then shows in memory addresses;
    /// that is its challenge, which is independent of the vectors.
    #[must_use]
    pub fn with_cached_secrets(mut self) -> Self {
        self.secrets.fill_cache();
        self
    }
}

impl<P: ParameterSet> ZeroizeOnDrop for SigningKey<P> {}

impl<P: ParameterSet> fmt::Debug for SigningKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

/// A secret key of any set.
#[derive(Clone)]
pub(crate) struct Secrets {
    seed: Zeroizing<Seed>,
    /// The key of the PRF that gives the binary vectors x_i.
    vector_key: Zeroizing<Seed>,
    /// The secret from which, with entropy and the message, each signature's mask key is derived.
    pub(crate) hedge_key: Zeroizing<Seed>,
    pub(crate) knapsack: Arc<Knapsack>,
    /// Every x_i, in order.
    pub(crate) cache: Option<Buffer<u8>>,
}

impl Secrets {
    pub(crate) fn new(params: &'static Parameters, seed: &Seed) -> Box<Self> {
        let mut seeds = Zeroizing::new([Seed::default(); 3]);
        hash::stream(params, Tag::Keys, [seed, &[], &[]]).read(seeds.as_flattened_mut());
        let mut secrets = Box::new(Self {
            seed: Zeroizing::default(),
            vector_key: Zeroizing::default(),
            hedge_key: Zeroizing::default(),
            knapsack: Arc::new(Knapsack::new(
                params,
                published("it starts the public key", seeds[2]),
            )),
            cache: None,
        });
        secrets.seed.copy_from_slice(seed);
        secrets.vector_key.copy_from_slice(&seeds[0]);
        secrets.hedge_key.copy_from_slice(&seeds[1]);
        secrets
    }

    /// Fills `bits` with the vectors x_i = PRF(sk, i) at `indices`. The PRF is ChaCha20, with i in
    /// its nonce.
    pub(crate) fn expand_vectors(&self, backend: Backend, indices: &[u32], bits: &mut [u8]) {
        let blocks = 0..self.knapsack.params.secret_bytes() / BLOCK_BYTES;
        let streams = Streams {
            key: &self.vector_key,
            purpose: Purpose::SecretVectors as u32,
            numbers: indices,
            suffix: 0,
            blocks,
        };
        secret_streams(backend, streams, bits);
    }

    fn expand_range(&self, backend: Backend, indices: Range<usize>) -> Buffer<u8> {
        let indices: Vec<_> = indices.map(|index| index as u32).collect();
        let mut bits = Buffer::new(indices.len() * self.knapsack.params.secret_bytes());
        self.expand_vectors(backend, &indices, &mut bits);
        bits
    }

    pub(crate) fn fill_cache(&mut self) {
        self.cache = Some(self.expand_range(Backend::detect(), 0..self.knapsack.params.entries));
    }

    /// The encoded public key: the seed of A, then y_i = F_A(x_i) for every i (Kg, steps 2 and 3).
    fn public_key(&self) -> Vec<u8> {
        let (params, backend) = (self.knapsack.params, Backend::detect());
        let mut encoded = vec![0; params.public_key_bytes()];
        let (seed, entries) = encoded.split_at_mut(SEED_BYTES);
        seed.copy_from_slice(&self.knapsack.seed);
        let tasks = entries.chunks_mut(ENTRIES_PER_TASK * params.entry_bytes()).enumerate();
        parallel::for_each(tasks, |(task, entries)| {
            let Workspace { mut vector, mut image } = Workspace::new(params);
            let entries = entries.chunks_exact_mut(params.entry_bytes());
            let first = task * ENTRIES_PER_TASK;
            let bits = self.expand_range(backend, first..first + entries.len());
            for (row, entry) in (0..).zip(entries) {
                vector.fill(0);
                kernels::add_bits(backend, &bits, &[row], &mut vector);
                self.knapsack.evaluate(backend, &mut vector, image.view_mut());
                image.pack(backend, params, entry);
            }
        });
        publish("it is the public key", &mut encoded[..]);
        encoded
    }
}
