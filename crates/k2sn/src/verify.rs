//! Verification. See "Verification" in docs/schemes/k2sn.md.

use petrel_base::Error;
use petrel_base::cpu::Backend;
use petrel_base::stream::{XofReader, tagged_shake256};
use petrel_merkle::internal::root_from_path;

use crate::codec::{self, INDEX_BYTES, NODE_BYTES, Node, PublicKey, RANDOMISER_BYTES, SUM_BYTES};
use crate::nodes::Hasher;
use crate::params::{CHOSEN, COMPONENTS, Tag};
use crate::{kernels, subset};

/// The first check that a signature fails. Only tests tell these apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    Length,
    Bound,
    Encoding,
    Equation,
    Root,
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    holds.then_some(()).ok_or(flaw)
}

pub(crate) fn check_public_key(key: &PublicKey) -> Result<(), Error> {
    let root: Option<&Node> = key.first_chunk();
    // SWIFFT is linear, so everybody knows a preimage of zero. Blank flash can read as zeros, and
    // an honest root is zero with a chance of only 257^-64.
    if root == Some(&[0; NODE_BYTES]) {
        return Err(Error::InvalidPublicKey("the root is zero"));
    }
    let canonical = root.is_some_and(codec::is_canonical);
    canonical.then_some(()).ok_or(Error::InvalidPublicKey("a value of the root exceeds 256"))
}

/// The rank of the subset that signs `message`.
pub(crate) fn message_digest(
    name: &str,
    key: &PublicKey,
    index: u32,
    randomiser: &[u8],
    message: &[u8],
) -> [u8; 32] {
    let mut digest = [0; 32];
    let parts = [key, &index.to_le_bytes()[..], randomiser, message];
    tagged_shake256(name, Tag::Message as u8, &parts).read(&mut digest);
    digest
}

/// Checks a signature whose length and index fit the set of `name`.
pub(crate) fn check(
    name: &str,
    key: &PublicKey,
    index: u32,
    message: &[u8],
    signature: &[u8],
) -> Result<(), Flaw> {
    let (root, public_seed) = key.split_last_chunk().ok_or(Flaw::Length)?;
    let (randomiser, rest) = signature[INDEX_BYTES..].split_at(RANDOMISER_BYTES);
    let (sum, rest) = rest.split_first_chunk().ok_or(Flaw::Length)?;
    let (nodes, _) = rest.as_chunks::<NODE_BYTES>();
    let (components, path) = nodes.split_first_chunk().ok_or(Flaw::Length)?;
    require(nodes.iter().all(codec::is_canonical), Flaw::Encoding)?;

    let hasher = Hasher { backend: Backend::detect(), public_seed };
    let digest = message_digest(name, key, index, randomiser, message);
    check_one_time(hasher, index, &digest, sum, components)?;

    let leaf = hasher.leaf(index, components);
    let top = root_from_path(leaf, index, path.iter().copied(), |level, index, left, right| {
        hasher.parent(level, index, left, right)
    });
    require(top == root, Flaw::Root)
}

/// KSN verification: `sum` is short, and hashes to the sum of the chosen public components.
// Not inlined, so that its stack is free while the L-tree is hashed.
#[inline(never)]
pub(crate) fn check_one_time(
    hasher: Hasher,
    index: u32,
    digest: &[u8; 32],
    sum: &[u8; SUM_BYTES],
    components: &[Node; COMPONENTS],
) -> Result<(), Flaw> {
    require(usize::from(sum.iter().copied().fold(0, u8::max)) <= CHOSEN, Flaw::Bound)?;
    let chosen = components.iter().zip(subset::choose(digest)).filter(|&(_, is_chosen)| is_chosen);
    let total = codec::sum(chosen.map(|(component, _)| component));
    let hash = kernels::hash_bytes(hasher.backend, &hasher.one_time_key(index), sum);
    require(hash == total, Flaw::Equation)
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::SigningKey;
    use crate::codec::{ONE_TIME_BYTES, Q, SLOTS};
    use crate::params::K2snH4;

    const SUM_AT: usize = INDEX_BYTES + RANDOMISER_BYTES;
    const COMPONENTS_AT: usize = SUM_AT + SUM_BYTES;

    type Change<'a> = &'a dyn Fn(&mut [u8]);

    /// Signs, and returns a judge of that signature after a change.
    fn judge() -> impl Fn(Change) -> Result<(), Flaw> {
        let mut key = SigningKey::<K2snH4>::from_seed(&[1; 32]);
        let good = Vec::from(key.sign(b"m").unwrap());
        let public = key.verifying_key().as_bytes().try_into().unwrap();
        move |change| {
            let mut signature = good.clone();
            change(&mut signature);
            check("K2SN-MSS-H4", &public, 0, b"m", &signature)
        }
    }

    fn change_slot(signature: &mut [u8], at: usize, slot: usize, change: impl Fn(u16) -> u16) {
        let node = signature[at..].first_chunk_mut().unwrap();
        let mut values = codec::unpack(node);
        values[slot] = change(values[slot]);
        *node = codec::pack(&values);
    }

    #[test]
    fn a_root_must_be_canonical() {
        let mut key = [0; size_of::<PublicKey>()];
        change_slot(&mut key, 0, 63, |_| 256);
        assert_eq!(check_public_key(&key), Ok(()));
        change_slot(&mut key, 0, 63, |_| 257);
        assert!(matches!(check_public_key(&key), Err(Error::InvalidPublicKey(_))));
    }

    #[test]
    fn the_bound_lies_between_131_and_132() {
        let judge = judge();
        assert_eq!(judge(&|_| ()), Ok(()));
        for at in [SUM_AT, COMPONENTS_AT - 1] {
            assert_eq!(judge(&|signature| signature[at] = 131), Err(Flaw::Equation));
            assert_eq!(judge(&|signature| signature[at] = 132), Err(Flaw::Bound));
        }
    }

    #[test]
    fn every_slot_of_the_equation_counts() {
        let judge = judge();
        // Component 0 is in every subset.
        for slot in 0..SLOTS {
            let bump = |bytes: &mut [u8]| change_slot(bytes, COMPONENTS_AT, slot, |v| (v + 1) % Q);
            assert_eq!(judge(&bump), Err(Flaw::Equation));
        }
    }

    #[test]
    fn every_node_is_bound_and_must_be_canonical() {
        let judge = judge();
        for at in (COMPONENTS_AT..ONE_TIME_BYTES + 4 * NODE_BYTES).step_by(NODE_BYTES) {
            let bumped = judge(&|bytes| change_slot(bytes, at, 63, |v| (v + 1) % Q));
            assert!(matches!(bumped, Err(Flaw::Equation | Flaw::Root)));
            assert_eq!(judge(&|bytes| change_slot(bytes, at, 63, |_| Q)), Err(Flaw::Encoding));
        }
    }
}
