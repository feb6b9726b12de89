//! Signing: Fiat-Shamir with aborts (Algorithm 3, Sig).
//!
//! Three things steer branches or addresses, each independent of the secret vectors: whether an
//! attempt is accepted or given up early, which fields of the mask's stream are skipped, and each
//! attempt's challenge.
//!
//! A sum of k secret bits is at most k, so every value within ±B stays equally likely. The mean
//! number of attempts is ((2ξ − 1) / (2B + 1))^(μN). A mask with a value above B fails under any
//! challenge, and is dropped before it is hashed.

use petrel_base::chacha_lanes::{BLOCK_BYTES, Streams, secret_streams};
use petrel_base::cpu::Backend;
use petrel_base::random::{SysRng, fresh_seed};
use petrel_base::secret::{publish, published};
use petrel_base::stream::XofReader;
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

use crate::hash::{self, Challenge, CommitmentHash, Digest, Purpose, Seed, Tag};
use crate::kernels::{self, portable::WINDOW};
use crate::keygen::Secrets;
use crate::knapsack::Workspace;
use crate::params::{Field, MAX_WEIGHT};
#[cfg(not(test))]
use crate::rejection::{any_above, is_accepted, mask_range};
use crate::scratch::Buffer;
// Tests wrap the rejection sampling, to plant faults in it.
#[cfg(test)]
use crate::tests::faults::{any_above, is_accepted, mask_range};
use crate::{Error, ParameterSet, Signature, SigningKey};

/// No set takes over 1200 attempts on average, so this many fail with probability below 2^-256.
const MAX_ATTEMPTS: u32 = 1 << 18;

const SKIPPED: &str = "a field that is out of range is thrown away";

impl<P: ParameterSet> SigningKey<P> {
    /// Signs with masks drawn from the key, the message and the system's random source.
    ///
    /// # Errors
    /// As [`sign_with_rng`](Self::sign_with_rng).
    pub fn sign(&self, message: &[u8]) -> Result<Signature<P>, Error> {
        self.sign_with_rng(&mut SysRng, message)
    }

    /// Signs with masks drawn from the key, the message and 32 bytes of `rng`.
    ///
    /// # Errors
    /// [`Error::RandomSource`] if `rng` fails, and [`Error::SigningFault`] if every attempt does,
    /// which takes a fault in the machine.
    pub fn sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> Result<Signature<P>, Error> {
        self.sign_with_entropy(&*fresh_seed(rng)?, message)
    }

    /// Signs with masks drawn from the key and the message alone.
    ///
    /// Prefer [`sign`](Self::sign): if a hardware fault changes the challenge when a message is
    /// signed again, the two signatures share a mask, and their difference shows secret vectors.
    ///
    /// # Errors
    /// [`Error::SigningFault`] if 2^18 attempts fail, which takes broken hardware.
    pub fn sign_deterministic(&self, message: &[u8]) -> Result<Signature<P>, Error> {
        self.sign_with_entropy(&Seed::default(), message)
    }

    pub(crate) fn sign_with_entropy(
        &self,
        entropy: &Seed,
        message: &[u8],
    ) -> Result<Signature<P>, Error> {
        let mut signer = Signer::new(&self.secrets, entropy, message);
        signer.run()?;
        publish("it is the signature", &mut signer.response[..]);
        Ok(Signature::encode(signer.backend, &signer.hash, &signer.response))
    }
}

/// The working memory of one signature.
pub(crate) struct Signer<'a> {
    backend: Backend,
    secrets: &'a Secrets,
    pub(crate) digest: Digest,
    mask_key: Zeroizing<Seed>,
    /// The latest attempt's h, the hash of its commitment.
    pub(crate) hash: CommitmentHash,
    /// The latest attempt's mask r′, which becomes its response s.
    pub(crate) response: Buffer<i32>,
    workspace: Workspace,
    /// Room that holds the mask's stream, then the packed commitment, then the secret vectors in
    /// use.
    bytes: Buffer<u8>,
}

impl<'a> Signer<'a> {
    pub(crate) fn new(secrets: &'a Secrets, entropy: &Seed, message: &[u8]) -> Self {
        let params = secrets.knapsack.params;
        let digest = hash::digest(params, &secrets.knapsack.seed, message);
        let mut mask_key = Zeroizing::new(Seed::default());
        hash::stream(params, Tag::MaskKey, [&*secrets.hedge_key, entropy, &digest])
            .read(&mut *mask_key);
        let vectors = params.mask_field().width.max(params.weight) * params.secret_bytes();
        Self {
            backend: Backend::detect(),
            secrets,
            digest,
            mask_key,
            hash: [0; _],
            response: Buffer::new(params.coefficients()),
            workspace: Workspace::new(params),
            bytes: Buffer::new(vectors.max(params.entry_bytes()) + WINDOW),
        }
    }

    /// Tries until an attempt is accepted, and returns how many it took.
    pub(crate) fn run(&mut self) -> Result<u32, Error> {
        let accepted = (0..MAX_ATTEMPTS).find(|&number| self.attempt(number));
        accepted.map(|number| number + 1).ok_or(Error::SigningFault)
    }

    /// Steps 1 to 6 of Sig. It leaves h in `hash` and s in `response`, if it accepts them.
    fn attempt(&mut self, number: u32) -> bool {
        let params = self.secrets.knapsack.params;
        self.draw_mask(mask_range(params), number);
        // Step 6 would reject this mask whatever the challenge.
        if any_above(&self.response, params.response_bound()) {
            return false;
        }
        self.commit();
        self.add_secrets(&Challenge::new(params, &self.digest, &self.hash[..params.hash_bytes]));
        is_accepted(&self.response, params.response_bound())
    }

    /// Step 1: draws the mask r′ into `response`, as the first values in range among the fields of
    /// the attempt's stream.
    fn draw_mask(&mut self, field: Field, attempt: u32) {
        let mut next_block = 0;
        let mut draw = |values: &mut [i32]| {
            let bytes = &mut self.bytes[..values.len() * field.width / 8];
            let blocks = next_block..next_block + bytes.len() / BLOCK_BYTES;
            next_block = blocks.end;
            let streams = Streams {
                key: &self.mask_key,
                purpose: Purpose::Masks as u32,
                numbers: &[attempt],
                suffix: 0,
                blocks,
            };
            secret_streams(self.backend, streams, bytes);
            let all_in_range = kernels::unpack(self.backend, field, &self.bytes, values);
            if published(SKIPPED, all_in_range) {
                values.len()
            } else {
                keep_up_to(field.offset, values)
            }
        };
        let mut filled = draw(&mut self.response);
        while let missing @ 1.. = self.response.len() - filled {
            // A multiple of 512 fields fills whole ChaCha20 blocks, whatever their width.
            let spare = &mut self.workspace.vector[..missing.next_multiple_of(8 * BLOCK_BYTES)];
            let kept = draw(spare).min(missing);
            self.response[filled..][..kept].copy_from_slice(&spare[..kept]);
            filled += kept;
        }
    }

    /// Steps 1 and 2: sets `hash` to h = H1(F_A(r′)).
    fn commit(&mut self) {
        let (knapsack, Workspace { vector, image }) = (&self.secrets.knapsack, &mut self.workspace);
        vector.copy_from_slice(&self.response);
        knapsack.evaluate(self.backend, vector, image.view_mut());
        let packed = &mut self.bytes[..knapsack.params.entry_bytes()];
        image.pack(self.backend, knapsack.params, packed);
        self.hash = published(
            "it is a hash of the mask, and so independent of the key",
            knapsack.hash_commitment(packed),
        );
    }

    /// Steps 4 and 5: adds the secret vectors x_i that step 3's `challenge` names to the mask.
    fn add_secrets(&mut self, challenge: &Challenge) {
        let indices = challenge.indices();
        if let Some(cache) = &self.secrets.cache {
            return kernels::add_bits(self.backend, cache, indices, &mut self.response);
        }
        let bits = &mut self.bytes[..indices.len() * self.response.len() / 8];
        self.secrets.expand_vectors(self.backend, indices, bits);
        let in_order: [u32; MAX_WEIGHT] = core::array::from_fn(|row| row as u32);
        kernels::add_bits(self.backend, bits, &in_order[..indices.len()], &mut self.response);
    }
}

/// Moves the values up to `largest` to the front, and counts them.
///
/// The timing shows where the others were, which says nothing of those that are kept.
fn keep_up_to(largest: i32, values: &mut [i32]) -> usize {
    let mut kept = 0;
    for position in 0..values.len() {
        let value = values[position];
        values[kept] = value;
        kept += usize::from(published(SKIPPED, value <= largest));
    }
    kept
}
