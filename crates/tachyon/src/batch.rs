//! Algorithm 3's Ver for many signatures under one key. Hashing the commitment is the largest cost,
//! so several signatures share each Keccak permutation. Every one still gets its own verdict.

use alloc::vec;
use alloc::vec::Vec;

use petrel_base::cpu::Backend;
use petrel_base::shake_lanes::{LANES, Shake256Lanes};

use crate::Error;
use crate::hash::CommitmentHasher;
use crate::knapsack::Workspace;
use crate::source::compare_hashes;
use crate::verify::PublicKey;

pub(crate) fn verify(key: &PublicKey, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
    let (params, backend) = (key.knapsack.params, Backend::detect());
    let prefix = CommitmentHasher::prefix(params, &key.knapsack.seed).concat();
    let mut commitments: [_; LANES] = core::array::from_fn(|_| vec![0; params.entry_bytes()]);
    let mut workspace = Workspace::new(params);
    let mut claimed_hashes = Vec::with_capacity(LANES);
    let mut verdicts = Vec::with_capacity(items.len());
    for group in items.chunks(LANES) {
        claimed_hashes.extend(group.iter().zip(&mut commitments).map(
            |(&(message, signature), packed)| {
                key.recover_commitment(backend, message, signature, &mut workspace, packed)
            },
        ));
        // The lane of a malformed signature hashes stale bytes, and is not looked at.
        let inputs = commitments.each_ref().map(|packed| [&prefix[..], packed]);
        let mut hashes = Shake256Lanes::absorb(backend, &inputs[..group.len()]);
        let pairs = claimed_hashes.drain(..).zip(hashes.squeeze());
        verdicts.extend(pairs.map(|(claimed, hash)| compare_hashes(hash, claimed?)));
    }
    verdicts
}
