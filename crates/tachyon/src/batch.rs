//! Batch verification. Hashing the commitment is the largest cost, so several share each
//! permutation; every signature still gets its own verdict.

use std::vec;
use std::vec::Vec;

use keccak::{BackendClosure, Keccak, ParState1600, State1600};
use petrel_base::cpu::Backend;

use crate::Error;
use crate::hash::{CommitmentHash, CommitmentHasher};
use crate::knapsack::Workspace;
use crate::source::compare_hashes;
use crate::verify::PublicKey;

/// The bytes that SHAKE256 absorbs for each permutation.
const RATE: usize = 136;

pub(crate) fn verify(key: &PublicKey, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
    let mut verdicts = Vec::with_capacity(items.len());
    Keccak::new().with_backend(Batch { key, items, verdicts: &mut verdicts });
    verdicts
}

struct Batch<'a> {
    key: &'a PublicKey,
    items: &'a [(&'a [u8], &'a [u8])],
    verdicts: &'a mut Vec<Result<(), Error>>,
}

impl BackendClosure for Batch<'_> {
    fn call_once<K: keccak::Backend>(self) {
        let (knapsack, backend) = (&self.key.knapsack, Backend::detect());
        let mut input = CommitmentHasher::prefix(knapsack.params, &knapsack.seed).concat();
        let commitment = input.len()..input.len() + knapsack.params.entry_bytes();
        input.resize(commitment.end, 0);
        pad(&mut input);

        let lanes = ParState1600::<K>::default().len();
        let mut inputs = vec![input; lanes];
        let mut workspace = Workspace::new(knapsack.params);
        let mut claims = Vec::with_capacity(lanes);
        for group in self.items.chunks(lanes) {
            claims.extend(group.iter().zip(&mut inputs).map(|(&(message, signature), input)| {
                let packed = &mut input[commitment.clone()];
                self.key.recover(backend, message, signature, &mut workspace, packed)
            }));
            // The lane of a malformed signature hashes stale bytes, and is not looked at.
            let states = absorb::<K>(&inputs);
            let verdicts = claims.drain(..).zip(states.iter());
            self.verdicts
                .extend(verdicts.map(|(claim, state)| compare_hashes(&squeeze(state), claim?)));
        }
    }
}

/// SHAKE's padding (FIPS 202, section 6.2).
fn pad(input: &mut Vec<u8>) {
    input.push(0x1f);
    let padded_len = input.len().next_multiple_of(RATE);
    input.resize(padded_len, 0);
    input[padded_len - 1] |= 0x80;
}

/// Absorbs padded inputs of one length, one in each lane.
fn absorb<K: keccak::Backend>(inputs: &[Vec<u8>]) -> ParState1600<K> {
    let permute = K::get_par_f1600();
    let mut states = ParState1600::<K>::default();
    for start in (0..inputs[0].len()).step_by(RATE) {
        for (state, input) in states.iter_mut().zip(inputs) {
            for (word, bytes) in state.iter_mut().zip(input[start..][..RATE].as_chunks().0) {
                *word ^= u64::from_le_bytes(*bytes);
            }
        }
        permute(&mut states);
    }
    states
}

fn squeeze(state: &State1600) -> CommitmentHash {
    let mut hash: CommitmentHash = [0; _];
    for (bytes, word) in hash.as_chunks_mut().0.iter_mut().zip(state) {
        *bytes = word.to_le_bytes();
    }
    hash
}
