//! ChaCha20 (RFC 8439), one block in each lane.
//!
//! The `chacha20` crate works on four blocks of one stream. Eight blocks, which may come from
//! several short streams, are much faster, and the streams are a large share of signing.

use core::arch::x86_64::*;

use zeroize::Zeroize;

use super::{load, store_half};
use crate::kernels::{BLOCK_BYTES, Streams};

#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn key_streams(streams: Streams<'_>, output: &mut [u8]) {
    let mut input = [_mm256_setzero_si256(); 16];
    let words = b"expand 32-byte k".as_chunks().0.iter().chain(streams.key.as_chunks().0);
    for (row, word) in input.iter_mut().zip(words) {
        *row = _mm256_set1_epi32(i32::from_le_bytes(*word));
    }
    input[13] = _mm256_set1_epi32(streams.purpose as i32);
    let (mut stream, mut counter) = (0, streams.blocks.start);
    for blocks in output.as_chunks_mut().0.chunks_mut(8) {
        let (mut counters, mut numbers) = ([0; 8], [0; 8]);
        for lane in 0..blocks.len() {
            (counters[lane], numbers[lane]) = (counter as i32, streams.numbers[stream] as i32);
            counter += 1;
            if counter == streams.blocks.end {
                (stream, counter) = (stream + 1, streams.blocks.start);
            }
        }
        (input[12], input[14]) = (load(&counters), load(&numbers));
        eight_blocks(&input, blocks);
    }
    input.zeroize();
}

#[inline]
#[target_feature(enable = "avx2")]
fn eight_blocks(input: &[__m256i; 16], blocks: &mut [[u8; BLOCK_BYTES]]) {
    // Opaque, or the compiler turns each byte shuffle into two slower ones.
    let (by_16, by_8) = core::hint::black_box((
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0d0c_0f0e_0908_0b0a, 0x0504_0706_0100_0302)),
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0e0d_0c0f_0a09_080b, 0x0605_0407_0201_0003)),
    ));
    let mut x = *input;
    // Four quarter rounds advance together, a step at a time.
    macro_rules! round {
        ($(($a:literal, $b:literal, $c:literal, $d:literal)),*) => {
            $(x[$a] = _mm256_add_epi32(x[$a], x[$b]);
              x[$d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[$d], x[$a]), by_16);)*
            $(x[$c] = _mm256_add_epi32(x[$c], x[$d]);
              x[$b] = rotate::<12, 20>(_mm256_xor_si256(x[$b], x[$c]));)*
            $(x[$a] = _mm256_add_epi32(x[$a], x[$b]);
              x[$d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[$d], x[$a]), by_8);)*
            $(x[$c] = _mm256_add_epi32(x[$c], x[$d]);
              x[$b] = rotate::<7, 25>(_mm256_xor_si256(x[$b], x[$c]));)*
        };
    }
    for _ in 0..10 {
        round!((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15));
        round!((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14));
    }
    for quarter in 0..4 {
        let word = |i: usize| _mm256_add_epi32(x[4 * quarter + i], input[4 * quarter + i]);
        for (lane, &words) in transpose(word(0), word(1), word(2), word(3)).iter().enumerate() {
            if let Some(block) = blocks.get_mut(lane) {
                store_half(&mut block[16 * quarter..], _mm256_castsi256_si128(words));
            }
            if let Some(block) = blocks.get_mut(lane + 4) {
                store_half(&mut block[16 * quarter..], _mm256_extracti128_si256::<1>(words));
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn rotate<const LEFT: i32, const RIGHT: i32>(x: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_slli_epi32::<LEFT>(x), _mm256_srli_epi32::<RIGHT>(x))
}

/// Transposes the 4 × 4 words in each half.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(a: __m256i, b: __m256i, c: __m256i, d: __m256i) -> [__m256i; 4] {
    let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(ab_low, cd_low),
        _mm256_unpackhi_epi64(ab_low, cd_low),
        _mm256_unpacklo_epi64(ab_high, cd_high),
        _mm256_unpackhi_epi64(ab_high, cd_high),
    ]
}
