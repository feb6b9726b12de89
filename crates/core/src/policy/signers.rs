//! Counts distinct signers when keys share halves: step 4 of docs/spec/verifying.md. The count does
//! not depend on the order of the statements.
//!
//! A key is an edge between its Ed25519 half and its post-quantum half. A largest set of keys with
//! no half in common is a maximum matching of that bipartite graph, which augmenting paths find
//! (Berge's theorem).

use crate::format::SignatureFile;

const MAX_STATEMENTS: usize = SignatureFile::MAX_STATEMENTS;

/// One bit for each statement of a file.
pub type Positions = u64;
const _: () = assert!(MAX_STATEMENTS <= Positions::BITS as usize);

/// A statement's key as an edge of the graph. A half's number is the position of the first
/// statement that has it. A key that is not a hybrid gets an Ed25519 number that no other key
/// shares.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub(super) ed25519: u8,
    pub(super) post_quantum: u8,
}

type Keys = [Edge; MAX_STATEMENTS];

fn each(positions: Positions) -> impl Iterator<Item = usize> {
    (0..MAX_STATEMENTS).filter(move |position| positions >> position & 1 == 1)
}

/// A largest subset of `passed` in which no two keys share a half.
pub(super) fn maximum_matching(keys: &Keys, passed: Positions) -> Positions {
    if passed.is_power_of_two() {
        return passed;
    }
    each(passed).fold(0, |counted, position| {
        let half = keys[position].ed25519;
        let is_taken = each(counted).any(|other| keys[other].ed25519 == half);
        if is_taken { counted } else { augmented(keys, passed, counted, half) }
    })
}

/// Searches for an augmenting path from the unmatched Ed25519 half `start` to an unmatched
/// post-quantum half. Returns the matching `counted`, enlarged by one key if there is such a path.
fn augmented(keys: &Keys, passed: Positions, counted: Positions, start: u8) -> Positions {
    let (mut reached_ed25519, mut reached_post_quantum) = (1u64 << start, 0u64);
    // The uncounted key by which each post-quantum half was reached.
    let mut reached_by = [0u8; MAX_STATEMENTS];
    let mut key = loop {
        let leads_further = |&key: &usize| {
            reached_ed25519 >> keys[key].ed25519 & 1 == 1
                && reached_post_quantum >> keys[key].post_quantum & 1 == 0
        };
        let Some(key) = each(passed & !counted).find(leads_further) else { return counted };
        let half = keys[key].post_quantum;
        reached_post_quantum |= 1 << half;
        reached_by[usize::from(half)] = key as u8;
        match each(counted).find(|&holder| keys[holder].post_quantum == half) {
            Some(holder) => reached_ed25519 |= 1 << keys[holder].ed25519,
            None => break key,
        }
    };
    // Walks back to `start`, counting each uncounted key on the path in place of a counted one.
    let mut path = 1 << key;
    while let Some(holder) = each(counted).find(|&it| keys[it].ed25519 == keys[key].ed25519) {
        key = usize::from(reached_by[usize::from(keys[holder].post_quantum)]);
        path |= 1 << holder | 1 << key;
    }
    counted ^ path
}

#[cfg(test)]
mod tests {
    use petrel_testkit::SeededRng;

    use super::*;

    fn is_disjoint(keys: &Keys, subset: Positions) -> bool {
        let shares = |a: usize, b: usize| {
            keys[a].ed25519 == keys[b].ed25519 || keys[a].post_quantum == keys[b].post_quantum
        };
        each(subset).all(|a| each(subset).all(|b| a == b || !shares(a, b)))
    }

    #[test]
    fn the_count_is_that_of_the_best_subset() {
        let mut rng = SeededRng::new(1);
        for _ in 0..300 {
            let mut half = || rng.below(5) as u8;
            let keys = [(); _].map(|()| Edge { ed25519: half(), post_quantum: half() });
            let passed = rng.below(1 << 9) as Positions;
            let subsets = (0..=passed).filter(|subset| subset & !passed == 0);
            let best = subsets.filter(|&subset| is_disjoint(&keys, subset)).map(u64::count_ones);
            let counted = maximum_matching(&keys, passed);
            assert!(counted & !passed == 0 && is_disjoint(&keys, counted));
            assert_eq!(Some(counted.count_ones()), best.max());
        }
    }

    #[test]
    fn the_longest_path_is_followed_to_its_end() {
        // The first 31 keys each block two of the next 32.
        let keys: Keys = core::array::from_fn(|position| match position as u8 {
            early @ ..31 => Edge { ed25519: early, post_quantum: early + 1 },
            late => Edge { ed25519: late - 31, post_quantum: late - 31 },
        });
        assert_eq!(maximum_matching(&keys, u64::MAX), u64::MAX << 31);
    }
}
