//! The hashes under one public seed: keys of one-time signatures, the L-tree and the main tree. See
//! "Trees" in docs/schemes/k2sn.md.

use chacha20::cipher::StreamCipherSeek;
use petrel_base::cpu::Backend;
use petrel_base::stream::{StreamCipher, chacha20};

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

#[derive(Clone, Copy)]
pub(crate) struct Hasher<'a> {
    pub(crate) backend: Backend,
    pub(crate) public_seed: &'a [u8; 32],
}

impl Hasher<'_> {
    /// The SWIFFT key of one-time key `index`.
    pub(crate) fn one_time_key(self, index: u32) -> [u8; 1024] {
        let mut key = [0; 1024];
        let nonce = [Stream::OneTimeHashKey as u32, index, 0];
        chacha20(self.public_seed, nonce).write_keystream(&mut key);
        key
    }

    /// Node `index` of `level` in the main tree.
    pub(crate) fn parent(self, level: u32, index: u32, left: &Node, right: &Node) -> Node {
        self.join([Stream::Tree as u32, index, level], 0, left, right)
    }

    /// The L-tree over the public components of one-time key `index`.
    ///
    /// The format numbers the hashes level by level. They run depth first here, so that only one
    /// node for each level is held.
    pub(crate) fn leaf(self, index: u32, components: &[Node; COMPONENTS]) -> Node {
        let nonce = [Stream::LTree as u32, index, 0];
        let width = 1 << L_TREE_HEIGHT;
        let mut waiting = [[0; NODE_BYTES]; L_TREE_HEIGHT + 1];
        for position in 0..width {
            let mut node = if position < EARLY_PAIRS {
                self.join(nonce, position, &components[2 * position], &components[2 * position + 1])
            } else {
                components[EARLY_PAIRS + position]
            };
            let completed = position.trailing_ones() as usize;
            for (height, left) in waiting[..completed].iter().enumerate() {
                let hashes_below = EARLY_PAIRS + width - (width >> height);
                node = self.join(nonce, hashes_below + (position >> (height + 1)), left, &node);
            }
            waiting[completed] = node;
        }
        waiting[L_TREE_HEIGHT]
    }

    /// Hashes two nodes into one: SWIFFT of the masked pair. The key and the mask are piece
    /// `number` of the stream of `nonce`.
    fn join(self, nonce: [u32; 3], number: usize, left: &Node, right: &Node) -> Node {
        let mut material = [0; MATERIAL_BYTES];
        let mut stream = chacha20(self.public_seed, nonce);
        stream.seek((number * MATERIAL_BYTES) as u32);
        stream.write_keystream(&mut material);
        let (key, mask) = material.split_at_mut(NODE_KEY_BYTES);
        let input = &mut mask[..2 * NODE_BYTES];
        for (half, node) in input.chunks_exact_mut(NODE_BYTES).zip([left, right]) {
            half.iter_mut().zip(node).for_each(|(masked, byte)| *masked ^= byte);
        }
        kernels::hash_bits(self.backend, key, input)
    }
}
