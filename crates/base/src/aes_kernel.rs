//! AES-256 in counter mode on AES-NI, two blocks an instruction where there is VAES.
//!
//! The `ctr` crate builds its counter blocks in memory, which took a fifth of a SOLMAE signature.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::array::from_fn;

use zeroize::Zeroize;

use crate::cpu::Avx2;

cpufeatures::new!(aes_ni, "aes");
cpufeatures::new!(vaes, "vaes");

type Block = [u8; 16];
type RoundKeys = [__m128i; 15];
/// The next input block. Its first 8 bytes are a little-endian counter, which wraps.
type Counter = __m128i;

/// The state of a key stream. A value exists only on a CPU with AES-NI and AVX2.
pub(crate) struct Stream {
    keys: RoundKeys,
    counter: Counter,
    /// The last block generated. Its bytes from `spare_used` on have not been handed out yet.
    spare: Block,
    spare_used: usize,
    /// Whether the CPU has VAES.
    is_wide: bool,
}

impl Stream {
    pub(crate) fn new(_: Avx2, key: &[u8; 32], nonce: &Block) -> Option<Self> {
        aes_ni::get().then(|| Self {
            // SAFETY: the CPU has AES-NI, and the token proves AVX2.
            keys: unsafe { expand(key) },
            // SAFETY: `nonce` has 16 bytes.
            counter: unsafe { _mm_loadu_si128(nonce.as_ptr().cast()) },
            spare: [0; 16],
            spare_used: 16,
            is_wide: vaes::get(),
        })
    }

    pub(crate) fn fill(&mut self, bytes: &mut [u8]) {
        let (head, rest) = bytes.split_at_mut(bytes.len().min(16 - self.spare_used));
        head.copy_from_slice(&self.spare[self.spare_used..][..head.len()]);
        self.spare_used += head.len();

        let (blocks, tail) = rest.as_chunks_mut();
        let (batches, singles) = blocks.as_chunks_mut::<16>();
        // SAFETY: `new` had the token for AVX2, and found AES-NI, and VAES if `is_wide`.
        unsafe {
            if self.is_wide {
                wide(&self.keys, &mut self.counter, batches);
            } else {
                narrow::<8>(&self.keys, &mut self.counter, batches.as_flattened_mut());
            }
            narrow::<1>(&self.keys, &mut self.counter, singles);
            if !tail.is_empty() {
                narrow::<1>(&self.keys, &mut self.counter, core::slice::from_mut(&mut self.spare));
                tail.copy_from_slice(&self.spare[..tail.len()]);
                self.spare_used = tail.len();
            }
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.keys.zeroize();
        self.counter.zeroize();
        self.spare.zeroize();
    }
}

/// The key expansion of FIPS 197, section 5.2, four words at a time.
#[target_feature(enable = "aes,avx2")]
fn expand(key: &[u8; 32]) -> RoundKeys {
    let mut keys = [_mm_setzero_si128(); 15];
    for (round_key, half) in keys.iter_mut().zip(key.as_chunks::<16>().0) {
        // SAFETY: `half` has 16 bytes.
        *round_key = unsafe { _mm_loadu_si128(half.as_ptr().cast()) };
    }
    for round in 2..15 {
        // With four equal columns ShiftRows does nothing, so `aesenclast` is SubWord and an XOR.
        // The shuffle copies the last word to every column: in even rounds with RotWord, to go with
        // the round constant, and in odd rounds as it is.
        let (last_word, constant) = match round % 2 {
            0 => (0x0c0f_0e0d, 1 << (round / 2 - 1)),
            _ => (0x0f0e_0d0c, 0),
        };
        let columns = _mm_shuffle_epi8(keys[round - 1], _mm_set1_epi32(last_word));
        let word = _mm_aesenclast_si128(columns, _mm_set1_epi32(constant));
        // Each new word is the XOR of `word` and a prefix of the words of the round key two back.
        let pairs = _mm_xor_si128(keys[round - 2], _mm_slli_si128::<4>(keys[round - 2]));
        keys[round] = _mm_xor_si128(_mm_xor_si128(pairs, _mm_slli_si128::<8>(pairs)), word);
    }
    keys
}

#[inline]
#[target_feature(enable = "avx2")]
fn advanced(counter: Counter, blocks: usize) -> Counter {
    _mm_add_epi64(counter, _mm_set_epi64x(0, blocks as i64))
}

/// Fills a multiple of `N` blocks.
#[target_feature(enable = "aes,avx2")]
fn narrow<const N: usize>(keys: &RoundKeys, counter: &mut Counter, blocks: &mut [Block]) {
    for batch in blocks.as_chunks_mut::<N>().0 {
        let mut states: [_; N] = from_fn(|i| _mm_xor_si128(advanced(*counter, i), keys[0]));
        *counter = advanced(*counter, N);
        for key in &keys[1..14] {
            for state in &mut states {
                *state = _mm_aesenc_si128(*state, *key);
            }
        }
        for (block, state) in batch.iter_mut().zip(states) {
            // SAFETY: `block` has 16 bytes.
            unsafe {
                _mm_storeu_si128(block.as_mut_ptr().cast(), _mm_aesenclast_si128(state, keys[14]))
            };
        }
    }
}

/// As [`narrow`], with two blocks in each register.
#[target_feature(enable = "vaes,avx2")]
fn wide(keys: &RoundKeys, counter: &mut Counter, batches: &mut [[Block; 16]]) {
    let key = |round: usize| _mm256_broadcastsi128_si256(keys[round]);
    let mut pair = _mm256_set_m128i(advanced(*counter, 1), *counter);
    *counter = advanced(*counter, 16 * batches.len());
    for batch in batches {
        let mut states = [key(0); 8];
        for state in &mut states {
            *state = _mm256_xor_si256(*state, pair);
            pair = _mm256_add_epi64(pair, _mm256_set_epi64x(0, 2, 0, 2));
        }
        for round in 1..14 {
            for state in &mut states {
                *state = _mm256_aesenc_epi128(*state, key(round));
            }
        }
        for (blocks, state) in batch.as_chunks_mut::<2>().0.iter_mut().zip(states) {
            // SAFETY: `blocks` has 32 bytes.
            unsafe {
                _mm256_storeu_si256(
                    blocks.as_mut_ptr().cast(),
                    _mm256_aesenclast_epi128(state, key(14)),
                )
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use ctr::cipher::{KeyIvInit, StreamCipher};

    use super::*;
    use crate::cpu::Backend;

    #[test]
    fn both_widths_give_the_stream_of_the_ctr_crate() {
        let key = from_fn(|i| (37 * i + 1) as u8);
        // The counter wraps after 100 blocks.
        let nonce = (7 << 64 | u128::from(u64::MAX - 99)).to_le_bytes();
        let mut expected = [0; 9000];
        ctr::Ctr64LE::<aes::Aes256Enc>::new(&key.into(), &nonce.into())
            .write_keystream(&mut expected);
        for (may_be_wide, piece) in [1, 15, 16, 255, 256, 273, 9000]
            .into_iter()
            .flat_map(|piece| [(false, piece), (true, piece)])
        {
            let Some(avx2) = Backend::detect().avx2() else { return };
            let Some(mut stream) = Stream::new(avx2, &key, &nonce) else { return };
            stream.is_wide &= may_be_wide;
            let mut bytes = [0xaa; 9000];
            bytes.chunks_mut(piece).for_each(|chunk| stream.fill(chunk));
            assert!(bytes == expected, "pieces of {piece}");
        }
    }
}
