//! The transforms and the inner product.

use core::arch::x86_64::*;

use super::{Lanes, load, store};
use crate::field::{Factor, Q};
use crate::kernels::vector_tables::{FORWARD, INVERSE, LaneFactors};
use crate::kernels::zetas::{SCALE, SCALED_LAST_ZETA, ZETAS};
use crate::params::N;
#[cfg(feature = "alloc")]
use crate::{field::Q_INVERSE, ring::NttPoly};

/// The low and the high operands of eight butterflies.
type Pair = [__m256i; 2];

/// A [`Factor`] for each lane.
#[derive(Clone, Copy)]
struct Factors {
    values: __m256i,
    /// The ratios of the even lanes, and of the odd lanes, each in the even lanes.
    ratios: [__m256i; 2],
}

impl Factors {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn splat(factor: Factor) -> Self {
        Self {
            values: _mm256_set1_epi32(factor.value),
            ratios: [_mm256_set1_epi32(factor.ratio); 2],
        }
    }

    /// The factors of a layer's butterflies from 8·`index` on.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn of_lanes(layer: &LaneFactors, index: usize) -> Self {
        let ratios = load(&layer.ratios.as_chunks().0[index]);
        Self {
            values: load(&layer.values.as_chunks().0[index]),
            ratios: [ratios, odd_lanes(ratios)],
        }
    }

    /// [`Factor::times`] in each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn times(self, x: __m256i) -> __m256i {
        let even = _mm256_mul_epi32(x, self.ratios[0]);
        let odd = _mm256_mul_epi32(odd_lanes(x), self.ratios[1]);
        let multiple = _mm256_mullo_epi32(high_words(even, odd), _mm256_set1_epi32(Q));
        _mm256_sub_epi32(_mm256_mullo_epi32(x, self.values), multiple)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn butterfly(self, [low, high]: Pair) -> Pair {
        let product = self.times(high);
        [_mm256_add_epi32(low, product), _mm256_sub_epi32(low, product)]
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn inverse_butterfly(self, [low, high]: Pair) -> Pair {
        [_mm256_add_epi32(low, high), self.times(_mm256_sub_epi32(high, low))]
    }
}

/// Each layer is a pass of its own. Its sixteen steps are independent, so they overlap in the CPU
/// and hide the latency of the multiplications. Two layers to a pass are no faster.
#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn ntt(poly: &mut [i32; N]) {
    let wide = |blocks, block, pair| Factors::splat(ZETAS[blocks + block]).butterfly(pair);
    layer::<16>(poly, wide);
    layer::<8>(poly, wide);
    layer::<4>(poly, wide);
    layer::<2>(poly, wide);
    layer::<1>(poly, |blocks, block, pair| swap_halves(wide(blocks, block, pair)));

    let narrow =
        |table, index, pair| zip(Factors::of_lanes(&FORWARD[table], index).butterfly(pair));
    layer::<1>(poly, |_, index, pair| narrow(0, index, pair));
    layer::<1>(poly, |_, index, pair| narrow(1, index, pair));
    layer::<1>(poly, |_, index, pair| swap_halves(narrow(2, index, pair)));
}

#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn inverse_ntt(poly: &mut [i32; N]) {
    let narrow = |table, index, pair| {
        Factors::of_lanes(&INVERSE[table], index).inverse_butterfly(unzip(pair))
    };
    layer::<1>(poly, |_, index, pair| narrow(0, index, swap_halves(pair)));
    layer::<1>(poly, |_, index, pair| narrow(1, index, pair));
    layer::<1>(poly, |_, index, pair| swap_halves(narrow(2, index, pair)));

    let wide =
        |blocks, block, pair| Factors::splat(ZETAS[2 * blocks - 1 - block]).inverse_butterfly(pair);
    layer::<1>(poly, wide);
    layer::<2>(poly, wide);
    layer::<4>(poly, wide);
    layer::<8>(poly, wide);
    layer::<16>(poly, |_, _, pair| {
        let [sum, product] = Factors::splat(SCALED_LAST_ZETA).inverse_butterfly(pair);
        [normalise(Factors::splat(SCALE).times(sum)), normalise(product)]
    });
}

/// Splits the polynomial into blocks of 2·`HALF` registers, and applies `step` to each pair of
/// registers half a block apart. `step` is also given the number of blocks, and the block's index.
#[inline]
#[target_feature(enable = "avx2")]
fn layer<const HALF: usize>(poly: &mut [i32; N], step: impl Fn(usize, usize, Pair) -> Pair) {
    let blocks: &mut [[[Lanes; HALF]; 2]] =
        poly.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0;
    let count = blocks.len();
    for (block, [lows, highs]) in blocks.iter_mut().enumerate() {
        for (low, high) in lows.iter_mut().zip(highs) {
            let results = step(count, block, [load(low), load(high)]);
            store(low, results[0]);
            store(high, results[1]);
        }
    }
}

#[cfg(feature = "alloc")]
#[target_feature(enable = "avx2")]
pub(in crate::kernels) fn inner_product(
    row: &[NttPoly],
    vector: &[NttPoly],
    product: &mut [i32; N],
) {
    const WIDTH: usize = 4;
    let registers: &mut [[Lanes; WIDTH]] = product.as_chunks_mut().0.as_chunks_mut().0;
    for (index, results) in registers.iter_mut().enumerate() {
        // The sums of the even lanes and of the odd lanes take 64 bits each.
        let mut sums = [[_mm256_setzero_si256(); 2]; WIDTH];
        for (a, b) in row.iter().zip(vector) {
            for (j, [even, odd]) in sums.iter_mut().enumerate() {
                let a = load(&a.slots().as_chunks().0[WIDTH * index + j]);
                let b = load(&b.slots().as_chunks().0[WIDTH * index + j]);
                *even = _mm256_add_epi64(*even, _mm256_mul_epi32(a, b));
                *odd = _mm256_add_epi64(*odd, _mm256_mul_epi32(odd_lanes(a), odd_lanes(b)));
            }
        }
        let reduce = |sum| {
            let multiple = _mm256_mul_epi32(sum, _mm256_set1_epi32(Q_INVERSE));
            _mm256_sub_epi64(sum, _mm256_mul_epi32(multiple, _mm256_set1_epi32(Q)))
        };
        for (result, [even, odd]) in results.iter_mut().zip(sums) {
            store(result, high_words(reduce(even), reduce(odd)));
        }
    }
}

/// [`crate::field::normalise`] in each lane. Read as unsigned, a negative number is never the
/// lesser.
#[inline]
#[target_feature(enable = "avx2")]
fn normalise(x: __m256i) -> __m256i {
    let x = _mm256_min_epu32(x, _mm256_add_epi32(x, _mm256_set1_epi32(Q)));
    _mm256_min_epu32(x, _mm256_sub_epi32(x, _mm256_set1_epi32(Q)))
}

/// Copies each odd lane to the even lane below it, where the widening multiplication reads.
#[inline]
#[target_feature(enable = "avx2")]
fn odd_lanes(x: __m256i) -> __m256i {
    _mm256_shuffle_epi32::<0b11_11_01_01>(x)
}

/// The high words of the 64-bit results of the even and the odd lanes, back in their own lanes.
#[inline]
#[target_feature(enable = "avx2")]
fn high_words(even: __m256i, odd: __m256i) -> __m256i {
    _mm256_blend_epi32::<0b1010_1010>(odd_lanes(even), odd)
}

/// Exchanges the high half of the first register with the low half of the second.
#[inline]
#[target_feature(enable = "avx2")]
fn swap_halves([a, b]: Pair) -> Pair {
    [_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b)]
}

/// Interleaves the lanes of two registers within each half, as [`LaneFactors`] describes.
#[inline]
#[target_feature(enable = "avx2")]
fn zip([a, b]: Pair) -> Pair {
    [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)]
}

/// Undoes [`zip`].
#[inline]
#[target_feature(enable = "avx2")]
fn unzip([a, b]: Pair) -> Pair {
    let (a, b) = (_mm256_castsi256_ps(a), _mm256_castsi256_ps(b));
    [
        _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(a, b)),
        _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(a, b)),
    ]
}
