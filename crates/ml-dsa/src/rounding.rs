//! The high bits of a coefficient, and the hints that correct them (section 7.4).

use core::hint::select_unpredictable;

use crate::field::Q;

/// The division of [0, q) into intervals of width 2γ2, each centred on a multiple of 2γ2.
#[derive(Clone, Copy)]
pub(crate) struct Rounding {
    pub(crate) gamma2: i32,
    /// The number of values that the high bits take: (q − 1) / 2γ2.
    pub(crate) levels: u8,
    /// 2^33 / 2γ2, rounded up. As 2γ2 is a multiple of 2^9, a division by it is a shift by 9 bits,
    /// then a product of 16-bit numbers and a shift by 24. A test tries every coefficient.
    pub(crate) reciprocal: u16,
}

impl Rounding {
    pub(crate) const fn new(levels: u8) -> Self {
        let width = (Q - 1) / levels as i32;
        Self { gamma2: width / 2, levels, reciprocal: (1u64 << 33).div_ceil(width as u64) as u16 }
    }

    /// The bits that one value of the high bits takes in Algorithm 28, w1Encode, for 44 or 16 levels.
    pub(crate) const fn bits(self) -> usize {
        if self.levels > 16 { 6 } else { 4 }
    }

    /// Algorithm 37, HighBits, of `r` in [0, q).
    #[inline(always)]
    pub(crate) fn high_bits(self, r: i32) -> u8 {
        self.wrap(self.nearest_multiple(r) as u8)
    }

    /// Algorithm 40, UseHint, of `r` in [0, q), for a hint of 1: the neighbour of its high bits on
    /// the side where `r` lies, or the lower one if `r` is at the centre.
    #[inline(always)]
    pub(crate) fn use_hint(self, r: i32) -> u8 {
        let multiple = self.nearest_multiple(r);
        let above_centre = r > multiple * 2 * self.gamma2;
        let step = select_unpredictable(above_centre, 1, i32::from(self.levels) - 1);
        self.wrap((multiple + step) as u8)
    }

    /// The m in [0, levels] for which r − m·2γ2 is in (−γ2, γ2], as in Algorithm 36, Decompose.
    #[inline(always)]
    fn nearest_multiple(self, r: i32) -> i32 {
        debug_assert!((0..Q).contains(&r));
        (((r + self.gamma2 - 1) >> 9) * i32::from(self.reciprocal)) >> 24
    }

    /// Reduces a number below twice the number of levels. The top interval is one with the lowest.
    #[inline(always)]
    fn wrap(self, level: u8) -> u8 {
        level.min(level.wrapping_sub(self.levels))
    }
}
