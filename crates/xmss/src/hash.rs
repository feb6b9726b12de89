//! The keyed hashes of RFC 8391, section 5.1, on `L` independent inputs at a time.
//!
//! Each hashes toByte(domain, n) ‖ key ‖ message, so domain and key fill the first block. Where
//! the key is a seed, the state after that block is computed once.

use core::array::from_fn;

use sha2::Digest;

use crate::address::Address;
use crate::kernels::Compress;
use crate::word::{Block, Node, Word};

const ADDRESS_BYTES: usize = 32;

/// The number that tells the keyed hashes apart.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    F = 0,
    H = 1,
    Message = 2,
    Prf = 3,
    /// PRF_keygen, from NIST SP 800-208, section 5.
    #[cfg(feature = "std")]
    PrfKeygen = 4,
}

/// toByte(value, n).
pub(crate) fn number<W: Word>(value: u32) -> Node<W> {
    from_fn(|i| W::from(if i == 7 { value } else { 0 }))
}

/// The last half block of SHA-2's padding (FIPS 180-4, section 5.1): the length in bits of a
/// message of `bytes` bytes.
pub(crate) fn length<W: Word>(bytes: usize) -> Node<W> {
    number(8 * bytes as u32)
}

/// Sets the 1 bit that starts SHA-2's padding in the half block `end`. If `end` is a [`length`],
/// the result is the whole padding.
pub(crate) fn marked<W: Word>(mut end: Node<W>) -> Node<W> {
    end[0] = W::END_MARK;
    end
}

fn xor<W: Word>(a: &Node<W>, b: &Node<W>) -> Node<W> {
    from_fn(|i| a[i] ^ b[i])
}

/// The SHA-2 state after the first block, toByte(domain, n) ‖ key.
pub(crate) fn midstate<W: Word>(domain: Domain, key: &Node<W>) -> Node<W> {
    let mut state = W::IV;
    W::compress(&mut state, &[number(domain as u32), *key]);
    state
}

/// Hashes toByte(domain, n) ‖ nodes ‖ tail. It serves the two hashes that run once for each
/// signature: the PRF that gives r, and H_msg.
pub(crate) fn hash_once<W: Word>(domain: Domain, nodes: &[&Node<W>], tail: &[u8]) -> Node<W> {
    let mut digest = W::Digest::new();
    let bytes = &mut [0; 64][..W::N];
    for &node in [&number(domain as u32)].iter().chain(nodes) {
        W::encode(node, bytes);
        digest.update(&*bytes);
    }
    W::decode(&digest.chain_update(tail).finalize())
}

/// All that RAND_HASH computes from its address alone, for `L` inputs.
pub(crate) struct JoinKeys<W, const L: usize> {
    /// The state of H after the block that holds its key.
    pub(crate) states: [Node<W>; L],
    pub(crate) masks: [[Node<W>; L]; 2],
}

/// The hashes F, H and PRF under one public seed, on `L` inputs at a time.
pub(crate) struct Hasher<W, C, const L: usize> {
    kernel: C,
    prf_midstate: Node<W>,
}

impl<W: Word, C: Compress<W, L>, const L: usize> Hasher<W, C, L> {
    pub(crate) fn new(kernel: C, public_seed: &Node<W>) -> Self {
        Self { kernel, prf_midstate: midstate(Domain::Prf, public_seed) }
    }

    /// Advances each of `L` chains by one step, to F(KEY, node XOR BM): the body of RFC 8391,
    /// algorithm 2.
    #[inline]
    pub(crate) fn step(&self, addresses: &[Address; L], nodes: &mut [Node<W>; L]) {
        let keys = self.prf(addresses, 0);
        let masks = self.prf(addresses, 1);
        let mut states = self.keyed(Domain::F, &keys);
        self.absorb(&mut states, |i| [xor(&nodes[i], &masks[i]), marked(length(3 * W::N))]);
        *nodes = states;
    }

    /// RAND_HASH (RFC 8391, algorithm 7): H(KEY, (left XOR BM_0) ‖ (right XOR BM_1)).
    pub(crate) fn join(&self, addresses: &[Address; L], pairs: &[Block<W>; L]) -> [Node<W>; L] {
        let keys = self.prf(addresses, 0);
        let masks = [self.prf(addresses, 1), self.prf(addresses, 2)];
        self.join_under(JoinKeys { states: self.keyed(Domain::H, &keys), masks }, pairs)
    }

    /// The part of [`join`](Self::join) that depends on the nodes.
    #[inline(always)]
    pub(crate) fn join_under(&self, keys: JoinKeys<W, L>, pairs: &[Block<W>; L]) -> [Node<W>; L] {
        let JoinKeys { mut states, masks } = keys;
        self.absorb(&mut states, |i| from_fn(|side| xor(&pairs[i][side], &masks[side][i])));
        self.absorb(&mut states, |_| [marked(number(0)), length(4 * W::N)]);
        states
    }

    /// Node `index` of `level` in the main tree.
    #[cfg(feature = "std")]
    pub(crate) fn parent(&self, level: u32, index: u32, children: Block<W>) -> Node<W> {
        self.join(&[Address::tree(level, index); L], &[children; L])[0]
    }

    /// PRF_keygen(secret seed, public seed ‖ address), given the secret seed's [`midstate`].
    #[cfg(feature = "std")]
    pub(crate) fn prf_keygen(
        &self,
        secret_midstate: &Node<W>,
        public_seed: &Node<W>,
        addresses: &[Address; L],
    ) -> [Node<W>; L] {
        let mut states = [*secret_midstate; L];
        let length = length(3 * W::N + ADDRESS_BYTES);
        let address = |i: usize| W::last_address(addresses[i].0);
        // With SHA-256 the seed and the address fill a block, and the padding takes another. With
        // SHA-512 the address leaves room for the padding.
        if W::N == ADDRESS_BYTES {
            self.absorb(&mut states, |i| [*public_seed, address(i)]);
            self.absorb(&mut states, |_| [marked(number(0)), length]);
        } else {
            self.absorb(&mut states, |i| [*public_seed, xor(&address(i), &length)]);
        }
        states
    }

    /// PRF(SEED, address), where `which` is the address's keyAndMask word.
    #[inline]
    fn prf(&self, addresses: &[Address; L], which: u32) -> [Node<W>; L] {
        let mut states = [self.prf_midstate; L];
        let length = length(2 * W::N + ADDRESS_BYTES);
        let end = if W::N == ADDRESS_BYTES { marked(length) } else { length };
        self.absorb(&mut states, |i| [W::last_address(addresses[i].key_or_mask(which).0), end]);
        states
    }

    /// The state after the first block of F or H, for each key.
    #[inline]
    fn keyed(&self, domain: Domain, keys: &[Node<W>; L]) -> [Node<W>; L] {
        let mut states = [W::IV; L];
        self.absorb(&mut states, |i| [number(domain as u32), keys[i]]);
        states
    }

    #[inline]
    fn absorb(&self, states: &mut [Node<W>; L], block: impl FnMut(usize) -> Block<W>) {
        self.kernel.compress(states, &from_fn(block));
    }
}
