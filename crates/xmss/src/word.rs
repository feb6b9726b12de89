//! SHA-256 and SHA-512, each named by its word type.
//!
//! With either, a node is eight words, which is the whole state and half a block. Nodes stay in
//! words from one hash to the next.

use core::array;
use core::ops::BitXor;

use petrel_base::cpu::Backend;
use petrel_base::sha2_lanes;
use sha2::{Digest, Sha256, Sha512};
use zeroize::DefaultIsZeroes;

use crate::kernels::{Absent, Compress, InterleavedSha256, LANES, interleaved_sha256};
use crate::verify::Opening;
use crate::wide;

/// An n-byte string as big-endian words, or a SHA-2 state.
pub(crate) type Node<W> = [W; 8];
/// One input of the compression function.
pub(crate) type Block<W> = [Node<W>; 2];

/// The word of a SHA-2 function.
pub(crate) trait Word:
    DefaultIsZeroes + Eq + From<u32> + BitXor<Output = Self> + Send + Sync
{
    /// The RFC's n: the bytes of a node.
    const N: usize = 8 * size_of::<Self>();
    /// The initial state.
    const IV: Node<Self>;
    /// The word with which SHA-2's padding starts: a 1 bit, and then zeros.
    const END_MARK: Self;
    /// The whole hash function.
    type Digest: Digest;
    /// A node for each of the 2n + 3 chains of a one-time key.
    type Chains: AsRef<[Node<Self>]> + AsMut<[Node<Self>]>;
    /// All zero.
    const BLANK_CHAINS: Self::Chains;
    /// The kernel that compresses several blocks at once.
    type Interleaved: Compress<Self, LANES>;

    /// The interleaved kernel, if `backend` and the CPU allow it.
    fn interleaved(backend: Backend) -> Option<Self::Interleaved>;

    /// [`Opening::root`], by the fastest code for this hash.
    #[inline]
    fn fastest_root(backend: Backend, opening: &Opening<'_, Self>) -> Node<Self> {
        opening.root(backend)
    }

    /// Reads n bytes.
    fn decode(bytes: &[u8]) -> Node<Self>;

    /// Writes n bytes.
    fn encode(node: &Node<Self>, bytes: &mut [u8]);

    /// An address as the half block that ends a message. With SHA-512 it fills only half of that,
    /// and [`Self::END_MARK`] follows it.
    fn last_address(address: [u32; 8]) -> Node<Self>;

    /// The compression function of the `sha2` crate.
    fn compress(state: &mut Node<Self>, block: &Block<Self>);
}

/// The items that differ only in the width of the word.
macro_rules! word_items {
    ($digest:ty, $compress:ident, $n:literal) => {
        const END_MARK: Self = 1 << (Self::BITS - 1);
        type Digest = $digest;
        type Chains = [Node<Self>; 2 * $n + 3];
        const BLANK_CHAINS: Self::Chains = [[0; 8]; 2 * $n + 3];

        #[inline]
        fn decode(bytes: &[u8]) -> Node<Self> {
            let (words, _) = bytes[..$n].as_chunks();
            array::from_fn(|i| Self::from_be_bytes(words[i]))
        }

        #[inline]
        fn encode(node: &Node<Self>, bytes: &mut [u8]) {
            bytes.copy_from_slice(node.map(Self::to_be_bytes).as_flattened());
        }

        #[inline]
        fn compress(state: &mut Node<Self>, block: &Block<Self>) {
            let mut bytes = [0; 2 * $n];
            Self::encode(&block[0], &mut bytes[..$n]);
            Self::encode(&block[1], &mut bytes[$n..]);
            sha2::block_api::$compress(state, array::from_ref(&bytes));
        }
    };
}

impl Word for u32 {
    word_items!(Sha256, compress256, 32);

    /// The initial state of SHA-256 (FIPS 180-4, section 5.3.3), which is the upper halves of
    /// SHA-512's.
    const IV: Node<u32> = {
        let (mut iv, mut i) = ([0; 8], 0);
        while i < 8 {
            iv[i] = (u64::IV[i] >> 32) as u32;
            i += 1;
        }
        iv
    };

    type Interleaved = InterleavedSha256;

    #[inline]
    fn interleaved(backend: Backend) -> Option<InterleavedSha256> {
        interleaved_sha256(backend)
    }

    #[inline]
    fn fastest_root(backend: Backend, opening: &Opening<'_, u32>) -> Node<u32> {
        if sha2_lanes::are_fast(backend) {
            wide::root(backend, opening)
        } else {
            opening.root(backend)
        }
    }

    #[inline]
    fn last_address(address: [u32; 8]) -> Node<u32> {
        address
    }
}

impl Word for u64 {
    word_items!(Sha512, compress512, 64);

    /// The initial state of SHA-512 (FIPS 180-4, section 5.3.5).
    const IV: Node<u64> = [
        0x6a09_e667_f3bc_c908,
        0xbb67_ae85_84ca_a73b,
        0x3c6e_f372_fe94_f82b,
        0xa54f_f53a_5f1d_36f1,
        0x510e_527f_ade6_82d1,
        0x9b05_688c_2b3e_6c1f,
        0x1f83_d9ab_fb41_bd6b,
        0x5be0_cd19_137e_2179,
    ];

    type Interleaved = Absent;

    #[inline]
    fn interleaved(_: Backend) -> Option<Absent> {
        None
    }

    #[inline]
    fn last_address(address: [u32; 8]) -> Node<u64> {
        let pair = |i: usize| u64::from(address[i]) << 32 | u64::from(address[i + 1]);
        [pair(0), pair(2), pair(4), pair(6), Self::END_MARK, 0, 0, 0]
    }
}
