//! Vectors as pairs of NEON registers.
//!
//! Every method here needs NEON. That is sound because this file is compiled only for targets that
//! always have it.

use core::arch::aarch64::*;

use super::lanes::Integers;
use super::shuffles::PACK_KEPT;

/// Runs intrinsics that touch no memory.
macro_rules! neon {
    ($intrinsics:expr) => {
        // SAFETY: the CPU has NEON; see the top of this file.
        unsafe { $intrinsics }
    };
}

/// Implements methods that do the same to both halves of two vectors.
macro_rules! halfwise {
    ($($name:ident: |$a:ident, $b:ident| $half:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            let half = |$a: int16x8_t, $b: int16x8_t| neon!($half);
            Self(half(self.0, other.0), half(self.1, other.1))
        }
    )*};
}

#[derive(Clone, Copy)]
pub(super) struct I16x16(int16x8_t, int16x8_t);

impl I16x16 {
    halfwise! {
        doubled_high: |a, b| vqdmulhq_s16(a, b);
        halved_difference: |a, b| vhsubq_s16(a, b);
    }
}

/// [`Integers::transpose`] within one register of each vector, for a `STEP` of 1, 2 or 4.
#[inline(always)]
fn transpose<const STEP: usize>(a: int16x8_t, b: int16x8_t) -> [int16x8_t; 2] {
    neon!(match STEP {
        4 => {
            let (a, b) = (vreinterpretq_s64_s16(a), vreinterpretq_s64_s16(b));
            [vreinterpretq_s16_s64(vtrn1q_s64(a, b)), vreinterpretq_s16_s64(vtrn2q_s64(a, b))]
        }
        2 => {
            let (a, b) = (vreinterpretq_s32_s16(a), vreinterpretq_s32_s16(b));
            [vreinterpretq_s16_s32(vtrn1q_s32(a, b)), vreinterpretq_s16_s32(vtrn2q_s32(a, b))]
        }
        _ => [vtrn1q_s16(a, b), vtrn2q_s16(a, b)],
    })
}

impl Integers for I16x16 {
    halfwise! {
        add: |a, b| vaddq_s16(a, b);
        sub: |a, b| vsubq_s16(a, b);
        and: |a, b| vandq_s16(a, b);
        greater: |a, b| vreinterpretq_s16_u16(vcgtq_s16(a, b));
        mul_low: |a, b| vmulq_s16(a, b);
        mul_high: |a, b| vuzp2q_s16(
            vreinterpretq_s16_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b))),
            vreinterpretq_s16_s32(vmull_high_s16(a, b)),
        );
        mul_round: |a, b| vqrdmulhq_s16(a, b);
    }

    /// NEON gives the high half of a doubled product in one instruction. The two products have the
    /// same low 16 bits, so the doubled halves differ by exactly twice the result.
    #[inline(always)]
    fn high_difference([a, b]: [Self; 2], [c, d]: [Self; 2]) -> Self {
        a.doubled_high(b).halved_difference(c.doubled_high(d))
    }

    #[inline(always)]
    fn load(lanes: &[i16; 16]) -> Self {
        // SAFETY: each load covers one half of the array.
        unsafe { Self(vld1q_s16(lanes.as_ptr()), vld1q_s16(lanes[8..].as_ptr())) }
    }

    #[inline(always)]
    fn store(self, lanes: &mut [i16; 16]) {
        // SAFETY: each store covers one half of the array.
        unsafe {
            vst1q_s16(lanes.as_mut_ptr(), self.0);
            vst1q_s16(lanes[8..].as_mut_ptr(), self.1);
        }
    }

    #[inline(always)]
    fn splat(value: i16) -> Self {
        neon!(Self(vdupq_n_s16(value), vdupq_n_s16(value)))
    }

    #[inline(always)]
    fn transpose<const STEP: usize>(self, other: Self) -> (Self, Self) {
        if STEP == 8 {
            return (Self(self.0, other.0), Self(self.1, other.1));
        }
        let (low, high) = (transpose::<STEP>(self.0, other.0), transpose::<STEP>(self.1, other.1));
        (Self(low[0], high[0]), Self(low[1], high[1]))
    }

    #[inline(always)]
    fn sum_of_squares(vectors: &[[i16; 16]; 8]) -> u64 {
        // Each 32-bit lane gathers sixteen squares under 2^28, so it is exact as an unsigned
        // number.
        let (mut low, mut high) = neon!((vdupq_n_s32(0), vdupq_n_s32(0)));
        for lanes in vectors {
            let Self(first, second) = Self::load(lanes);
            for x in [first, second] {
                low = neon!(vmlal_s16(low, vget_low_s16(x), vget_low_s16(x)));
                high = neon!(vmlal_high_s16(high, x, x));
            }
        }
        neon!(vaddlvq_u32(vreinterpretq_u32_s32(low)) + vaddlvq_u32(vreinterpretq_u32_s32(high)))
    }

    #[inline(always)]
    fn keep_below(limit: u16, words: &[[u8; 2]; 8], kept: &mut [i16; 8]) -> usize {
        /// Summed over the kept words, these give their set in the low byte and count in the high.
        const WEIGHTS: [u16; 8] = [0x101, 0x102, 0x104, 0x108, 0x110, 0x120, 0x140, 0x180];
        // SAFETY: each load and store covers one array of 16 bytes.
        unsafe {
            let bytes = vld1q_u8(words.as_ptr().cast());
            let below = vcltq_u16(vreinterpretq_u16_u8(vrev16q_u8(bytes)), vdupq_n_u16(limit));
            let [set, count] =
                vaddvq_u16(vandq_u16(below, vld1q_u16(WEIGHTS.as_ptr()))).to_le_bytes();
            let packed = vqtbl1q_u8(bytes, vld1q_u8(PACK_KEPT[usize::from(set)].as_ptr()));
            vst1q_s16(kept.as_mut_ptr(), vreinterpretq_s16_u8(packed));
            count.into()
        }
    }
}
