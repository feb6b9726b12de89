//! The hashes under one public seed: keys of one-time signatures, the L-tree and the main tree. See
//! "Trees" in docs/schemes/k2sn.md.
//!
//! Most of verification and key generation goes to ChaCha20: an L-tree consumes 351 kB of it.

use petrel_base::chacha_lanes::{BLOCK_BYTES, Streams, public_streams};
use petrel_base::cpu::Backend;

use crate::codec::{NODE_BYTES, Node};
use crate::kernels;
use crate::params::{COMPONENTS, Stream};

/// The key stream that one node hash takes: 21 ChaCha20 blocks, which hold a key of 1,152 bytes, a
/// mask of 144, and 48 unused bytes.
const MATERIAL_BYTES: usize = 1344;
const NODE_KEY_BYTES: usize = 1152;
/// The L-tree first joins this many pairs, which leaves 2^[`L_TREE_HEIGHT`] nodes.
const EARLY_PAIRS: usize = COMPONENTS - (1 << L_TREE_HEIGHT);
const L_TREE_HEIGHT: usize = 8;
/// How many neighbouring hashes of the L-tree get their key stream together. Sixteen fill all lanes
/// of ChaCha20, and take 21 KiB of stack.
const BATCH: usize = petrel_base::by_cpu_size! { small { 1 } other { 16 } };

type Material = [u8; MATERIAL_BYTES];

#[derive(Clone, Copy)]
pub(crate) struct Hasher<'a> {
    pub(crate) backend: Backend,
    pub(crate) public_seed: &'a [u8; 32],
}

impl Hasher<'_> {
    /// The SWIFFT key of one-time key `index`.
    pub(crate) fn one_time_key(self, index: u32) -> [u8; 1024] {
        let mut key = [0; 1024];
        self.write_stream([Stream::OneTimeHashKey as u32, index, 0], 0, &mut key);
        key
    }

    /// Node `index` of `level` in the main tree.
    // Not inlined, so that its stack is free while the L-tree is hashed.
    #[inline(never)]
    pub(crate) fn parent(self, level: u32, index: u32, left: &Node, right: &Node) -> Node {
        let mut material = [0; MATERIAL_BYTES];
        self.write_stream([Stream::Tree as u32, index, level], 0, &mut material);
        self.join(&mut material, left, right)
    }

    /// The L-tree over the public components of one-time key `index`.
    pub(crate) fn leaf(self, index: u32, components: &[Node; COMPONENTS]) -> Node {
        self.leaf_in_batches::<BATCH, { L_TREE_HEIGHT - BATCH.ilog2() as usize }>(index, components)
    }

    /// The format numbers the hashes level by level, and hash n takes piece n of one stream. Here
    /// the lowest `LEVELS` levels run depth first, on batches of `N` nodes, so that only one batch
    /// for each level is held. That leaves one batch, whose own levels come last.
    // Not inlined, so that its stack does not push a signer's secrets below the part that is wiped.
    #[inline(never)]
    fn leaf_in_batches<const N: usize, const LEVELS: usize>(
        self,
        index: u32,
        components: &[Node; COMPONENTS],
    ) -> Node {
        let mut materials = [[0; MATERIAL_BYTES]; N];
        let mut join_pairs = |first: usize, children: &[Node], parents: &mut [Node; N]| {
            let (pairs, nonce) = (children.as_chunks().0, [Stream::LTree as u32, index, 0]);
            let materials = &mut materials[..pairs.len()];
            self.write_stream(nonce, first * MATERIAL_BYTES, materials.as_flattened_mut());
            for ((parent, material), [left, right]) in parents.iter_mut().zip(materials).zip(pairs)
            {
                *parent = self.join(material, left, right);
            }
        };
        let width = 1 << L_TREE_HEIGHT;
        let hashes_below = |height: usize| EARLY_PAIRS + width - (width >> height);

        let (mut nodes, mut waiting) = ([[0; NODE_BYTES]; N], [[[0; NODE_BYTES]; N]; LEVELS]);
        for batch in 0..width / N {
            let first = batch * N;
            nodes.copy_from_slice(&components[EARLY_PAIRS + first..][..N]);
            if first < EARLY_PAIRS {
                let end = EARLY_PAIRS.min(first + N);
                join_pairs(first, &components[2 * first..2 * end], &mut nodes);
            }
            let completed = batch.trailing_ones() as usize;
            for (height, left) in waiting[..completed].iter().enumerate() {
                let first = hashes_below(height) + (batch >> (height + 1)) * N;
                join_pairs(first, [*left, nodes].as_flattened(), &mut nodes);
            }
            if completed < LEVELS {
                waiting[completed] = nodes;
            }
        }
        for height in LEVELS..L_TREE_HEIGHT {
            let children = nodes;
            join_pairs(hashes_below(height), &children[..width >> height], &mut nodes);
        }
        nodes[0]
    }

    /// Fills `output` from the stream of a nonce. Its length and `offset` are whole blocks.
    fn write_stream(self, [purpose, number, suffix]: [u32; 3], offset: usize, output: &mut [u8]) {
        let blocks = offset / BLOCK_BYTES..(offset + output.len()) / BLOCK_BYTES;
        let streams =
            Streams { key: self.public_seed, purpose, numbers: &[number], suffix, blocks };
        public_streams(self.backend, streams, output);
    }

    /// Hashes two nodes into one: SWIFFT of the masked pair.
    fn join(self, material: &mut Material, left: &Node, right: &Node) -> Node {
        let (key, mask) = material.split_at_mut(NODE_KEY_BYTES);
        let input = &mut mask[..2 * NODE_BYTES];
        for (half, node) in input.chunks_exact_mut(NODE_BYTES).zip([left, right]) {
            half.iter_mut().zip(node).for_each(|(masked, byte)| *masked ^= byte);
        }
        kernels::hash_bits(self.backend, key, input)
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use petrel_testkit::{SeededRng, same_on_each_backend};

    use super::*;

    #[test]
    fn a_small_processor_gets_the_same_leaf() {
        let mut rng = SeededRng::new(1);
        let (public_seed, components) = (&rng.array(), core::array::from_fn(|_| rng.array()));
        same_on_each_backend(|backend| {
            let hasher = Hasher { backend, public_seed };
            let leaf = hasher.leaf(5, &components);
            assert_eq!(hasher.leaf_in_batches::<1, L_TREE_HEIGHT>(5, &components), leaf);
            leaf
        });
    }
}
