//! The transforms and the inner product.

use core::arch::aarch64::*;

use super::{Lanes, load, store};
use crate::field::{Factor, Q};
use crate::kernels::vector_tables::{FORWARD, INVERSE, LaneFactors};
use crate::kernels::zetas::{SCALE, SCALED_LAST_ZETA, ZETAS};
use crate::params::N;
#[cfg(feature = "alloc")]
use crate::{field::Q_INVERSE, ring::NttPoly};

/// The low and the high operands of four butterflies.
type Pair = [int32x4_t; 2];

/// A [`Factor`] for each lane.
#[derive(Clone, Copy)]
struct Factors {
    values: int32x4_t,
    /// Half of each ratio, since the multiplication doubles.
    half_ratios: int32x4_t,
}

impl Factors {
    #[inline]
    #[target_feature(enable = "neon")]
    fn splat(factor: Factor) -> Self {
        Self { values: vdupq_n_s32(factor.value), half_ratios: vdupq_n_s32(factor.ratio >> 1) }
    }

    /// The factors of a layer's butterflies from 4·`index` on.
    #[inline]
    #[target_feature(enable = "neon")]
    fn of_lanes(layer: &LaneFactors, index: usize) -> Self {
        Self {
            values: load(&layer.values.as_chunks().0[index]),
            half_ratios: vshrq_n_s32::<1>(load(&layer.ratios.as_chunks().0[index])),
        }
    }

    /// [`Factor::times`] in each lane.
    #[inline]
    #[target_feature(enable = "neon")]
    fn times(self, x: int32x4_t) -> int32x4_t {
        vmlsq_s32(vmulq_s32(x, self.values), vqdmulhq_s32(x, self.half_ratios), vdupq_n_s32(Q))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    fn butterfly(self, [low, high]: Pair) -> Pair {
        let product = self.times(high);
        [vaddq_s32(low, product), vsubq_s32(low, product)]
    }

    #[inline]
    #[target_feature(enable = "neon")]
    fn inverse_butterfly(self, [low, high]: Pair) -> Pair {
        [vaddq_s32(low, high), self.times(vsubq_s32(high, low))]
    }
}

#[target_feature(enable = "neon")]
pub(in crate::kernels) fn ntt(poly: &mut [i32; N]) {
    let two_layers = |blocks: usize, block: usize, [a, b, c, d]: [int32x4_t; 4]| {
        let m = blocks + block;
        let outer = Factors::splat(ZETAS[m]);
        let ([a, c], [b, d]) = (outer.butterfly([a, c]), outer.butterfly([b, d]));
        let [a, b] = Factors::splat(ZETAS[2 * m]).butterfly([a, b]);
        let [c, d] = Factors::splat(ZETAS[2 * m + 1]).butterfly([c, d]);
        [a, b, c, d]
    };
    pass::<16>(poly, two_layers);
    pass::<4>(poly, two_layers);
    pass::<1>(poly, |blocks, block, [a, b, c, d]| {
        let outer = Factors::splat(ZETAS[blocks + block]);
        let ([a, c], [b, d]) = (outer.butterfly([a, c]), outer.butterfly([b, d]));
        let (mut left, mut right) = ([a, b], [c, d]);
        for layer in &FORWARD {
            left = zip(Factors::of_lanes(layer, 2 * block).butterfly(left));
            right = zip(Factors::of_lanes(layer, 2 * block + 1).butterfly(right));
        }
        [left[0], left[1], right[0], right[1]]
    });
}

#[target_feature(enable = "neon")]
pub(in crate::kernels) fn inverse_ntt(poly: &mut [i32; N]) {
    pass::<1>(poly, |blocks, block, [a, b, c, d]| {
        let (mut left, mut right) = ([a, b], [c, d]);
        for layer in &INVERSE {
            left = Factors::of_lanes(layer, 2 * block).inverse_butterfly(unzip(left));
            right = Factors::of_lanes(layer, 2 * block + 1).inverse_butterfly(unzip(right));
        }
        let outer = Factors::splat(ZETAS[2 * blocks - 1 - block]);
        let [a, c] = outer.inverse_butterfly([left[0], right[0]]);
        let [b, d] = outer.inverse_butterfly([left[1], right[1]]);
        [a, b, c, d]
    });
    let two_layers = |m: usize, outer: Factor, [a, b, c, d]: [int32x4_t; 4]| {
        let [a, b] = Factors::splat(ZETAS[2 * m + 1]).inverse_butterfly([a, b]);
        let [c, d] = Factors::splat(ZETAS[2 * m]).inverse_butterfly([c, d]);
        let outer = Factors::splat(outer);
        let ([a, c], [b, d]) = (outer.inverse_butterfly([a, c]), outer.inverse_butterfly([b, d]));
        [a, b, c, d]
    };
    pass::<4>(poly, |blocks, block, quarters| {
        let m = 2 * blocks - 1 - block;
        two_layers(m, ZETAS[m], quarters)
    });
    pass::<16>(poly, |_, _, quarters| {
        let ([a, b, c, d], scale) =
            (two_layers(1, SCALED_LAST_ZETA, quarters), Factors::splat(SCALE));
        [normalise(scale.times(a)), normalise(scale.times(b)), normalise(c), normalise(d)]
    });
}

/// Splits the polynomial into blocks of 4·`QUARTER` registers, and applies `step` to each four
/// registers a quarter of a block apart. `step` is also given the number of blocks, and the block's
/// index.
#[inline]
#[target_feature(enable = "neon")]
fn pass<const QUARTER: usize>(
    poly: &mut [i32; N],
    step: impl Fn(usize, usize, [int32x4_t; 4]) -> [int32x4_t; 4],
) {
    let blocks: &mut [[[Lanes; QUARTER]; 4]] =
        poly.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0;
    let count = blocks.len();
    for (block, quarters) in blocks.iter_mut().enumerate() {
        for j in 0..QUARTER {
            let [a, b, c, d] = &*quarters;
            let results = step(count, block, [load(&a[j]), load(&b[j]), load(&c[j]), load(&d[j])]);
            for (quarter, result) in quarters.iter_mut().zip(results) {
                store(&mut quarter[j], result);
            }
        }
    }
}

#[cfg(feature = "alloc")]
#[target_feature(enable = "neon")]
pub(in crate::kernels) fn inner_product(
    row: &[NttPoly],
    vector: &[NttPoly],
    product: &mut [i32; N],
) {
    const WIDTH: usize = 8;
    let registers: &mut [[Lanes; WIDTH]] = product.as_chunks_mut().0.as_chunks_mut().0;
    for (index, results) in registers.iter_mut().enumerate() {
        // The sums of the two low lanes and of the two high lanes take 64 bits each.
        let mut sums = [[vdupq_n_s64(0); 2]; WIDTH];
        for (a, b) in row.iter().zip(vector) {
            for (j, [low, high]) in sums.iter_mut().enumerate() {
                let a = load(&a.slots().as_chunks().0[WIDTH * index + j]);
                let b = load(&b.slots().as_chunks().0[WIDTH * index + j]);
                *low = vmlal_s32(*low, vget_low_s32(a), vget_low_s32(b));
                *high = vmlal_high_s32(*high, a, b);
            }
        }
        for (result, sums) in results.iter_mut().zip(sums) {
            store(result, montgomery_reduce(sums));
        }
    }
}

/// [`crate::field::montgomery_reduce`] in each lane.
#[cfg(feature = "alloc")]
#[inline]
#[target_feature(enable = "neon")]
fn montgomery_reduce([low, high]: [int64x2_t; 2]) -> int32x4_t {
    let low_words = vuzp1q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high));
    let multiples = vmulq_n_s32(low_words, Q_INVERSE);
    let low = vmlsl_n_s32(low, vget_low_s32(multiples), Q);
    let high = vmlsl_high_n_s32(high, multiples, Q);
    vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high))
}

/// [`crate::field::normalise`] in each lane. Read as unsigned, a negative number is never the
/// lesser.
#[inline]
#[target_feature(enable = "neon")]
fn normalise(x: int32x4_t) -> int32x4_t {
    let (x, q) = (vreinterpretq_u32_s32(x), vdupq_n_u32(Q.cast_unsigned()));
    let x = vminq_u32(x, vaddq_u32(x, q));
    vreinterpretq_s32_u32(vminq_u32(x, vsubq_u32(x, q)))
}

/// Interleaves the lanes of two registers, as [`LaneFactors`] describes.
#[inline]
#[target_feature(enable = "neon")]
fn zip([a, b]: Pair) -> Pair {
    [vzip1q_s32(a, b), vzip2q_s32(a, b)]
}

/// Undoes [`zip`].
#[inline]
#[target_feature(enable = "neon")]
fn unzip([a, b]: Pair) -> Pair {
    [vuzp1q_s32(a, b), vuzp2q_s32(a, b)]
}
