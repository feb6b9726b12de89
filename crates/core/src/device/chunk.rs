//! The two kinds of node in BLAKE3's tree: a chunk, and a parent of two nodes. Section numbers are
//! those of the BLAKE3 paper (2020).
//!
//! The `blake3` crate hashes incrementally only through a `Hasher` of 1.9 kB, which does not fit on
//! the stack beside TACHYON's verifier. Key export and the tests use the crate.

/// The length of every chunk but the last.
pub(super) const CHUNK_BYTES: usize = 1024;
const BLOCK_BYTES: usize = 64;

/// A node's chaining value, or the hash if it is the root. It is kept as words, which are copied
/// faster than bytes.
pub(super) type Node = [u32; 8];
type Block = [u8; BLOCK_BYTES];

/// The initial value, which is that of SHA-256 (section 2.2).
const IV: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];
// The domain flags (section 2.2).
const CHUNK_START: u32 = 1;
const CHUNK_END: u32 = 2;
const PARENT: u32 = 4;
const ROOT: u32 = 8;

/// The message permutation (section 2.2): where each word of a round's message was in the round
/// before.
const PERMUTATION: [usize; 16] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8];

/// Hashes one chunk after another (section 2.4).
pub(super) struct Chunk {
    value: Node,
    /// The bytes received so far of an incomplete block.
    block: Block,
}

impl Chunk {
    pub(super) const fn new() -> Self {
        Self { value: IV, block: [0; BLOCK_BYTES] }
    }

    /// Absorbs the `piece` at `offset` in an input of `length` bytes, and returns the chunk's
    /// chaining value if the piece completes the chunk. The piece must lie within one chunk, and
    /// either start it or follow the previous piece.
    pub(super) fn update(&mut self, offset: usize, piece: &[u8], length: usize) -> Option<Node> {
        let (mut start, mut held, mut rest) =
            (offset - offset % BLOCK_BYTES, offset % BLOCK_BYTES, piece);
        while !rest.is_empty() {
            let block_bytes = BLOCK_BYTES.min(length - start);
            let taken;
            (taken, rest) = rest.split_at(rest.len().min(block_bytes - held));
            let block = if let Ok(whole) = taken.try_into() {
                whole
            } else {
                self.block[held..][..taken.len()].copy_from_slice(taken);
                if held + taken.len() < block_bytes {
                    break;
                }
                self.block[block_bytes..].fill(0);
                &self.block
            };
            let end = start + block_bytes;
            let is_last = end == length || end.is_multiple_of(CHUNK_BYTES);
            let flags = (CHUNK_START * u32::from(start.is_multiple_of(CHUNK_BYTES)))
                | (CHUNK_END * u32::from(is_last))
                | (ROOT * u32::from(is_last && length <= CHUNK_BYTES));
            let number = (start / CHUNK_BYTES) as u32;
            compress(&mut self.value, block, [number, 0, block_bytes as u32, flags]);
            if is_last {
                return Some(core::mem::replace(&mut self.value, IV));
            }
            (start, held) = (end, 0);
        }
        None
    }
}

/// Replaces `node` with the parent of `left` and `node` (section 2.5).
// Not inlined, so that its block is on the stack once, and not once for each call site.
#[inline(never)]
pub(super) fn merge_with_left(left: &Node, node: &mut Node, is_root: bool) {
    let mut block = [0; BLOCK_BYTES];
    for (index, bytes) in block.as_chunks_mut().0.iter_mut().enumerate() {
        *bytes = if index < 8 { left[index] } else { node[index - 8] }.to_le_bytes();
    }
    *node = IV;
    compress(node, &block, [0, 0, BLOCK_BYTES as u32, PARENT | (ROOT * u32::from(is_root))]);
}

/// The node that is stored as `bytes`.
pub(super) fn node_of(bytes: &[u8; size_of::<Node>()]) -> Node {
    core::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

/// Which word of the block is word `index` of the message in `round`.
const fn scheduled(round: usize, index: usize) -> usize {
    if round == 0 { index } else { scheduled(round - 1, PERMUTATION[index]) }
}

/// BLAKE3's compression function (section 2.2). `last_row` is the counter's two words, the block's
/// length and the flags. The rounds are unrolled, so that every index is a constant.
#[inline(never)]
fn compress(value: &mut Node, block: &Block, last_row: [u32; 4]) {
    let mut v = [0; 16];
    v[..8].copy_from_slice(value);
    v[8..12].copy_from_slice(&IV[..4]);
    v[12..].copy_from_slice(&last_row);
    let words = block.as_chunks::<4>().0;
    // The quarter-round G, on the state words a, b, c and d.
    macro_rules! mix {
        ($round:literal; $($step:literal: $a:literal $b:literal $c:literal $d:literal,)*) => {$(
            let first = u32::from_le_bytes(words[const { scheduled($round, 2 * $step) }]);
            v[$a] = v[$a].wrapping_add(v[$b]).wrapping_add(first);
            v[$d] = (v[$d] ^ v[$a]).rotate_right(16);
            v[$c] = v[$c].wrapping_add(v[$d]);
            v[$b] = (v[$b] ^ v[$c]).rotate_right(12);
            let second = u32::from_le_bytes(words[const { scheduled($round, 2 * $step + 1) }]);
            v[$a] = v[$a].wrapping_add(v[$b]).wrapping_add(second);
            v[$d] = (v[$d] ^ v[$a]).rotate_right(8);
            v[$c] = v[$c].wrapping_add(v[$d]);
            v[$b] = (v[$b] ^ v[$c]).rotate_right(7);
        )*};
    }
    // Each of the seven rounds applies G to the four columns, and then to the four diagonals.
    macro_rules! rounds {
        ($($round:literal)*) => {$(
            mix!($round; 0: 0 4 8 12, 1: 1 5 9 13, 2: 2 6 10 14, 3: 3 7 11 15,);
            mix!($round; 4: 0 5 10 15, 5: 1 6 11 12, 6: 2 7 8 13, 7: 3 4 9 14,);
        )*};
    }
    rounds!(0 1 2 3 4 5 6);
    *value = core::array::from_fn(|index| v[index] ^ v[index + 8]);
}
