//! W-OTS+ with w = 16 (RFC 8391, section 3), and the L-tree over its public key.

use core::array::from_fn;
use core::ops::Range;

use crate::address::Address;
use crate::hash::Hasher;
use crate::kernels::Compress;
use crate::word::{Block, Node, Word};

/// The position of the public end of a chain: w - 1.
pub(crate) const CHAIN_END: u8 = 15;
const MAX_CHAINS: usize = chain_count(64);

/// The number of chains, len = len_1 + len_2 (RFC 8391, section 3.1.1): two base-16 digits for each
/// byte of the digest, and three for the checksum, which is at most 15 · 2n < 16^3.
pub(crate) const fn chain_count(n: usize) -> usize {
    2 * n + 3
}

/// The base-16 digits of `digest` and then of its checksum (algorithms 1 and 5), each the position
/// on one chain. Entries past the last chain are zero.
pub(crate) fn digits<W: Word>(digest: &Node<W>) -> [u8; MAX_CHAINS] {
    let bytes = &mut [0; 64][..W::N];
    W::encode(digest, bytes);
    let mut digits = [0; MAX_CHAINS];
    let (message, checksum) = digits.split_at_mut(2 * W::N);
    for (pair, byte) in message.as_chunks_mut().0.iter_mut().zip(bytes) {
        *pair = [*byte >> 4, *byte & 15];
    }
    let sum: u16 = message.iter().map(|&digit| u16::from(CHAIN_END - digit)).sum();
    checksum[..3].copy_from_slice(&[8, 4, 0].map(|shift| (sum >> shift) as u8 & 15));
    digits
}

impl<W: Word, C: Compress<W, L>, const L: usize> Hasher<W, C, L> {
    /// Advances each of `chains` through its range of `steps` (algorithm 2). The ranges are public,
    /// so it may branch on them.
    ///
    /// Chains differ in length, so a lane takes up the next chain as soon as its own has ended.
    pub(crate) fn walk(
        &self,
        leaf: u32,
        chains: &mut [Node<W>],
        steps: impl Fn(usize) -> Range<u8>,
    ) {
        let mut waiting = (0..chains.len()).filter(|&chain| !steps(chain).is_empty());
        let mut lanes: [(usize, Range<u8>); L] = from_fn(|_| (0, 0..0));
        let mut nodes = [[W::default(); 8]; L];
        loop {
            for (lane, node) in lanes.iter_mut().zip(&mut nodes) {
                if lane.1.is_empty()
                    && let Some(chain) = waiting.next()
                {
                    (*lane, *node) = ((chain, steps(chain)), chains[chain]);
                }
            }
            if lanes.iter().all(|(_, left)| left.is_empty()) {
                return;
            }
            self.step(&from_fn(|i| Address::chain(leaf, lanes[i].0, lanes[i].1.start)), &mut nodes);
            for ((chain, left), node) in lanes.iter_mut().zip(&nodes) {
                if left.next().is_some() {
                    chains[*chain] = *node;
                }
            }
        }
    }
}

/// Hashes a one-time public key down to its leaf, in place (algorithm 8). `join` is RAND_HASH.
pub(crate) fn l_tree<W: Word, const L: usize>(
    leaf: u32,
    nodes: &mut [Node<W>],
    join: impl Fn(&[Address; L], &[Block<W>; L]) -> [Node<W>; L],
) -> Node<W> {
    let (mut count, mut height) = (nodes.len(), 0);
    while count > 1 {
        let pairs = count / 2;
        for first in (0..pairs).step_by(L) {
            // Spare lanes repeat the last pair.
            let indices: [usize; L] = from_fn(|i| (first + i).min(pairs - 1));
            let parents = join(
                &indices.map(|index| Address::l_tree(leaf, height, index)),
                &indices.map(|index| [nodes[2 * index], nodes[2 * index + 1]]),
            );
            for (index, parent) in indices.into_iter().zip(parents) {
                nodes[index] = parent;
            }
        }
        if count % 2 == 1 {
            nodes[pairs] = nodes[count - 1];
        }
        (count, height) = (count.div_ceil(2), height + 1);
    }
    nodes[0]
}

#[cfg(test)]
mod tests {
    use petrel_base::cpu::Backend;
    use petrel_testkit::same_on_each_backend;

    use super::*;
    use crate::kernels::{Portable, with_hasher};

    #[test]
    fn the_checksum_spans_its_whole_range() {
        assert_eq!(digits(&[0u32; 8])[63..68], [0, 3, 12, 0, 0], "64 * 15 = 0x3c0");
        assert_eq!(digits(&[u32::MAX; 8])[63..67], [15, 0, 0, 0]);
        assert_eq!(digits(&[0u64; 8])[127..], [0, 7, 8, 0], "128 * 15 = 0x780");
        assert_eq!(digits(&[0x1234_5678u32; 8])[..3], [1, 2, 3]);
    }

    fn check_walk(backend: Backend, steps: fn(usize) -> Range<u8>) {
        let mut expected: [Node<u32>; 67] = from_fn(|chain| [chain as u32; 8]);
        let mut chains = expected;
        with_hasher!(u32, backend, &[9; 8], |hasher| hasher.walk(5, &mut chains, steps));
        let hasher = Hasher::<u32, _, 1>::new(Portable, &[9; 8]);
        for (chain, node) in expected.iter_mut().enumerate() {
            for step in steps(chain) {
                hasher.step(&[Address::chain(5, chain, step)], core::array::from_mut(node));
            }
        }
        assert_eq!(chains, expected);
    }

    #[test]
    fn lanes_walk_as_single_chains_do_however_uneven() {
        same_on_each_backend(|backend| {
            check_walk(backend, |_| 0..0);
            check_walk(backend, |_| 0..CHAIN_END);
            check_walk(backend, |chain| if chain == 0 { 0..CHAIN_END } else { 3..3 });
            check_walk(backend, |chain| if chain == 66 { 14..CHAIN_END } else { 0..0 });
            check_walk(backend, |chain| (chain * 7 % 16) as u8..CHAIN_END);
        });
    }
}
