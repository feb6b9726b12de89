//! Verification under a key whose matrix is kept transformed, singly and in batches.

use alloc::vec;
use alloc::vec::Vec;

use petrel_base::cpu::Backend;
use petrel_base::shake_lanes::{LANES, Shake128Lanes, Shake256Lanes, SideHash};
use petrel_base::stream::Update;

use crate::codec::{EncodedKey, EncodedSignature};
use crate::context::Context;
use crate::equation::{commitment_matches, commitment_row, representative};
use crate::params::{HASH_BYTES, MAX_COMMITMENT_BYTES, N, Params};
use crate::ring::{NttPoly, Product};
use crate::sample::{self, UniformSampler, entry_suffix};

/// All that Algorithm 8 computes from the key alone. It is the same on every back end.
#[derive(Clone)]
pub(crate) struct PreparedKey {
    params: &'static Params,
    /// The hash tr of the encoded key.
    key_hash: [u8; HASH_BYTES],
    /// The transform of the matrix (A | −t1·2^d), in k rows of ℓ + 1 entries.
    entries: Vec<NttPoly>,
}

/// A well-formed item of a batch.
struct BatchItem<'a> {
    /// The item's place in the batch.
    index: usize,
    message: &'a [u8],
    signature: EncodedSignature<'a>,
}

impl PreparedKey {
    pub(crate) fn new(params: &'static Params, key: EncodedKey<'_>) -> Self {
        let backend = Backend::detect();
        let mut entries = vec![NttPoly::ZERO; params.rows * (params.columns + 1)];
        let mut entries_of_a = Vec::with_capacity(params.rows * params.columns);
        for (row, entries) in entries.chunks_mut(params.columns + 1).enumerate() {
            let (a, t1) = entries.split_at_mut(params.columns);
            t1[0].set_to_transform(backend, |t1| key.scaled_t1(row, t1));
            entries_of_a.extend((0..).map(|column| entry_suffix(row, column)).zip(a));
        }
        // The hash of the key takes one lane for as long as it lasts.
        let (mut hash, mut waiting) = (SideHash::new(key.bytes), &mut entries_of_a[..]);
        while !waiting.is_empty() {
            let group;
            let free_lanes = LANES - usize::from(!hash.is_done());
            (group, waiting) = waiting.split_at_mut(free_lanes.min(waiting.len()));
            expand_entries(backend, key.seed, group, &mut hash);
        }
        let digest = hash.finish();
        Self { params, key_hash: core::array::from_fn(|index| digest[index]), entries }
    }

    /// Algorithm 3, ML-DSA.Verify. `vector` is room for ℓ + 1 polynomials.
    pub(crate) fn verify(
        &self,
        message: &[u8],
        context: Context<'_>,
        signature: &[u8],
        vector: &mut [NttPoly],
    ) -> bool {
        let Some(signature) = EncodedSignature::parse(self.params, signature) else { return false };
        let (backend, mu) = (Backend::detect(), representative(&self.key_hash, context, message));
        self.load(backend, &signature, &[], vector)
            && commitment_matches(&signature, &mu, |shake| {
                self.commitment(backend, &signature, vector, |row| shake.update(row));
            })
    }

    /// Gives `accept` the index of each valid (message, signature), all in one `context`.
    ///
    /// Signatures share only the permutations of their hashes, so each verdict is exact.
    pub(crate) fn verify_batch(
        &self,
        items: &[(&[u8], &[u8])],
        context: Context<'_>,
        vector: &mut [NttPoly],
        mut accept: impl FnMut(usize),
    ) {
        let mut parsed = items.iter().enumerate().filter_map(|(index, &(message, signature))| {
            Some(BatchItem {
                index,
                message,
                signature: EncodedSignature::parse(self.params, signature)?,
            })
        });
        let mut group = Vec::with_capacity(LANES);
        loop {
            group.extend(parsed.by_ref().take(LANES));
            if group.is_empty() {
                return;
            }
            let verdicts = self.verify_group(&group, context, vector);
            let valid = group.drain(..).zip(verdicts).filter(|&(_, valid)| valid);
            valid.for_each(|(item, _)| accept(item.index));
        }
    }

    /// [`Equation::holds`] for up to [`LANES`] items, with each of its hashes made in lanes.
    fn verify_group(
        &self,
        parsed: &[BatchItem<'_>],
        context: Context<'_>,
        vector: &mut [NttPoly],
    ) -> [bool; LANES] {
        let (backend, count) = (Backend::detect(), parsed.len());
        let header = context.header();
        let mus = hash_in_lanes(backend, count, |lane| {
            [&self.key_hash, &header, context.as_bytes(), parsed[lane].message]
        });
        let challenge_streams =
            hash_in_lanes(backend, count, |lane| [parsed[lane].signature.commitment_hash]);

        let mut verdicts = [false; LANES];
        let mut commitments = [[0; MAX_COMMITMENT_BYTES]; LANES];
        for (lane, BatchItem { signature, .. }) in parsed.iter().enumerate() {
            verdicts[lane] = self.load(backend, signature, &challenge_streams[lane], vector);
            if verdicts[lane] {
                let mut rows = commitments[lane].chunks_exact_mut(self.params.w1_bytes());
                self.commitment(backend, signature, vector, |row| {
                    rows.next().expect("there is room for every row").copy_from_slice(row);
                });
            }
        }

        let length = self.params.rows * self.params.w1_bytes();
        let digests = hash_in_lanes(backend, count, |lane| {
            [&mus[lane][..HASH_BYTES], &commitments[lane][..length]]
        });
        for ((verdict, digest), item) in verdicts.iter_mut().zip(&digests).zip(parsed) {
            *verdict &= digest.starts_with(item.signature.commitment_hash);
        }
        verdicts
    }

    /// Sets `vector` to the transform of the signature's (z, c), and tells whether z is within its
    /// bound. `challenge_stream` is any start of SHAKE256(c̃) which the caller has computed already.
    #[must_use]
    fn load(
        &self,
        backend: Backend,
        signature: &EncodedSignature<'_>,
        challenge_stream: &[u8],
        vector: &mut [NttPoly],
    ) -> bool {
        let (z, c) = vector.split_at_mut(self.params.columns);
        c[0].set_to_transform(backend, |c| {
            sample::challenge(self.params, signature.commitment_hash, challenge_stream, c);
        });
        z.iter_mut().enumerate().all(|(column, z)| {
            z.set_to_transform(backend, |z| signature.unpack_z(backend, self.params, column, z))
        })
    }

    /// Gives `emit` the encoded commitment of the signature that is loaded in `vector`, a row at a
    /// time.
    fn commitment(
        &self,
        backend: Backend,
        signature: &EncodedSignature<'_>,
        vector: &[NttPoly],
        mut emit: impl FnMut(&[u8]),
    ) {
        let (mut product, mut w1) = (Product::ZERO, [0; N]);
        for (row, hints) in self.entries.chunks(vector.len()).zip(signature.hints()) {
            product.set_to_inner_product(backend, row, vector);
            emit(commitment_row(backend, self.params, &mut product, hints, &mut w1));
        }
    }
}

/// Algorithm 32, ExpandA, for up to [`LANES`] entries, each given with its suffix.
fn expand_entries(
    backend: Backend,
    seed: &[u8],
    entries: &mut [([u8; 2], &mut NttPoly)],
    hash: &mut SideHash<'_>,
) {
    let inputs: Vec<_> = entries.iter().map(|(suffix, _)| [seed, suffix]).collect();
    let mut streams = Shake128Lanes::absorb(backend, &inputs);
    let mut samplers = [UniformSampler::NEW; LANES];
    let samplers = &mut samplers[..entries.len()];
    while !samplers.iter().all(UniformSampler::is_done) {
        for ((block, sampler), (_, entry)) in
            streams.squeeze_beside(hash).iter().zip(&mut *samplers).zip(&mut *entries)
        {
            sampler.feed(backend, block, |start, values| entry.set_slots(start, values));
        }
    }
}

/// The first 136-byte block of SHAKE256 for each of `count` lanes, of the parts that `input` gives
/// for it.
fn hash_in_lanes<'a, const PARTS: usize>(
    backend: Backend,
    count: usize,
    input: impl Fn(usize) -> [&'a [u8]; PARTS],
) -> Vec<[u8; 136]> {
    let inputs: Vec<_> = (0..count).map(input).collect();
    Shake256Lanes::absorb(backend, &inputs).squeeze().to_vec()
}
