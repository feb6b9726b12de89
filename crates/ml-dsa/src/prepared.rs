//! Verification under a key whose matrix is kept transformed, singly and in batches.

use alloc::vec;
use alloc::vec::Vec;

use petrel_base::cpu::Backend;
use petrel_base::shake_lanes::{LANES, Shake128Lanes, Shake256Lanes, SideHash};

use crate::codec::{EncodedKey, EncodedSignature};
use crate::context::Context;
use crate::equation::{Equation, Matrix, representative};
use crate::params::{HASH_BYTES, MAX_COMMITMENT_BYTES, Params};
use crate::ring::{NttPoly, Product};
use crate::sample::{UniformSampler, entry_suffix};

/// All that Algorithm 8 computes from the key alone. It is the same on every back end.
#[derive(Clone)]
pub(crate) struct PreparedKey {
    params: &'static Params,
    /// The hash tr of the encoded key.
    key_hash: [u8; HASH_BYTES],
    /// The entries of the [`Matrix`], row after row.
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
        EncodedSignature::parse(self.params, signature).is_some_and(|signature| {
            self.equation(vector)
                .holds(&representative(&self.key_hash, context, message), &signature)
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
        let mut equation = self.equation(vector);
        let (backend, count) = (equation.backend, parsed.len());
        let header = context.header();
        let mus = hash_in_lanes(backend, count, |lane| {
            [&self.key_hash, &header, context.as_bytes(), parsed[lane].message]
        });
        let challenge_streams =
            hash_in_lanes(backend, count, |lane| [parsed[lane].signature.commitment_hash]);

        let mut verdicts = [false; LANES];
        let mut commitments = [[0; MAX_COMMITMENT_BYTES]; LANES];
        for (lane, BatchItem { signature, .. }) in parsed.iter().enumerate() {
            verdicts[lane] = equation.load(signature, &challenge_streams[lane]);
            if verdicts[lane] {
                let mut rows = commitments[lane].chunks_exact_mut(self.params.w1_bytes());
                equation.commitment(signature, |row| {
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

    fn equation<'a>(&'a self, vector: &'a mut [NttPoly]) -> Equation<'a, Self> {
        Equation { backend: Backend::detect(), params: self.params, matrix: self, vector }
    }
}

impl Matrix for PreparedKey {
    fn multiply_row(
        &self,
        backend: Backend,
        row: usize,
        vector: &[NttPoly],
        product: &mut Product,
    ) {
        let row = &self.entries[row * vector.len()..][..vector.len()];
        product.set_to_inner_product(backend, row, vector);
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
