//! Vectors as plain arrays, in loops that compilers vectorise.

use core::array::from_fn;

use super::lanes::Integers;

#[derive(Clone, Copy)]
pub(super) struct I16x16([i16; 16]);

/// Implements methods that combine two vectors lane by lane.
macro_rules! lanewise {
    ($($name:ident: |$a:ident, $b:ident| $lane:expr;)*) => {$(
        #[inline(always)]
        fn $name(mut self, other: Self) -> Self {
            for lane in 0..self.0.len() {
                let ($a, $b) = (self.0[lane], other.0[lane]);
                self.0[lane] = $lane;
            }
            self
        }
    )*};
}

#[inline(always)]
fn transpose<T: Copy, const N: usize, const STEP: usize>(a: [T; N], b: [T; N]) -> [[T; N]; 2] {
    [
        from_fn(|i| if i & STEP == 0 { a[i] } else { b[i ^ STEP] }),
        from_fn(|i| if i & STEP == 0 { a[i ^ STEP] } else { b[i] }),
    ]
}

impl Integers for I16x16 {
    lanewise! {
        add: |a, b| a.wrapping_add(b);
        sub: |a, b| a.wrapping_sub(b);
        and: |a, b| a & b;
        greater: |a, b| ((i32::from(b) - i32::from(a)) >> 31) as i16;
        mul_low: |a, b| a.wrapping_mul(b);
        mul_high: |a, b| ((i32::from(a) * i32::from(b)) >> 16) as i16;
        mul_round: |a, b| ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16;
    }

    #[inline(always)]
    fn load(lanes: &[i16; 16]) -> Self {
        Self(*lanes)
    }

    #[inline(always)]
    fn store(self, lanes: &mut [i16; 16]) {
        *lanes = self.0;
    }

    #[inline(always)]
    fn splat(value: i16) -> Self {
        Self([value; 16])
    }

    #[inline(always)]
    fn transpose<const STEP: usize>(self, other: Self) -> (Self, Self) {
        let [low, high] = transpose::<_, 16, STEP>(self.0, other.0);
        (Self(low), Self(high))
    }

    #[inline(always)]
    fn sum_of_squares(vectors: &[[i16; 16]; 8]) -> u64 {
        // Sixteen squares under 2^28 fit 32 bits.
        let sum =
            |lanes: &[i16; 16]| lanes.iter().map(|&x| i32::from(x).pow(2) as u32).sum::<u32>();
        vectors.iter().map(|lanes| u64::from(sum(lanes))).sum()
    }

    #[inline(always)]
    fn keep_below(limit: u16, words: &[[u8; 2]; 8], kept: &mut [i16; 8]) -> usize {
        let mut count = 0;
        for word in words.map(u16::from_be_bytes) {
            kept[count & 7] = word as i16;
            count += usize::from(word < limit);
        }
        count
    }
}

#[cfg(feature = "std")]
pub(super) use reals::F64x4;

#[cfg(feature = "std")]
mod reals {
    use core::ops::{Add, Mul, Sub};

    use super::super::lanes::Reals;
    use super::{from_fn, transpose};

    #[derive(Clone, Copy)]
    pub(in super::super) struct F64x4([u64; 4]);

    impl Add for F64x4 {
        type Output = Self;
        lanewise! { add: |a, b| (f64::from_bits(a) + f64::from_bits(b)).to_bits(); }
    }

    impl Sub for F64x4 {
        type Output = Self;
        lanewise! { sub: |a, b| (f64::from_bits(a) - f64::from_bits(b)).to_bits(); }
    }

    impl Mul for F64x4 {
        type Output = Self;
        lanewise! { mul: |a, b| (f64::from_bits(a) * f64::from_bits(b)).to_bits(); }
    }

    /// Spreads each top bit over its lane. The barrier hides that the result is a mask, which
    /// keeps the compiler from turning its uses into branches.
    #[inline(always)]
    fn spread_top_bits(lanes: [u64; 4]) -> F64x4 {
        let shift = core::hint::black_box(63);
        F64x4(lanes.map(|lane| (lane as i64).wrapping_shr(shift) as u64))
    }

    impl Reals for F64x4 {
        lanewise! {
        and: |a, b| a & b;
        or: |a, b| a | b;
        xor: |a, b| a ^ b;
        int_add: |a, b| a.wrapping_add(b);
        int_sub: |a, b| a.wrapping_sub(b);
        }

        /// In fixed steps, since a 32-bit CPU may branch to shift 64 bits by a variable count.
        #[inline(always)]
        fn shr_each(self, counts: Self) -> Self {
            let x = self.blend(self.shr::<1>(), counts.shl::<63>());
            let x = x.blend(x.shr::<2>(), counts.shl::<62>());
            let x = x.blend(x.shr::<4>(), counts.shl::<61>());
            x.blend(x.shr::<8>(), counts.shl::<60>())
        }

        #[inline(always)]
        fn from_bits(lanes: [u64; 4]) -> Self {
            Self(lanes)
        }

        #[inline(always)]
        fn to_bits(self) -> [u64; 4] {
            self.0
        }

        #[inline(always)]
        fn top_bits(self) -> u64 {
            self.0.iter().rev().fold(0, |bits, lane| bits << 1 | lane >> 63)
        }

        #[inline(always)]
        fn to_i16(self) -> [i16; 4] {
            self.0.map(|lane| lane as i16)
        }

        #[inline(always)]
        fn from_i16(lanes: &[i16; 4]) -> Self {
            Self(lanes.map(|lane| f64::from(lane).to_bits()))
        }

        #[inline(always)]
        fn from_u16_bytes(bytes: &[u8; 8]) -> Self {
            Self(from_fn(|i| u16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]]).into()))
        }

        #[inline(always)]
        fn int_greater(self, other: Self) -> Self {
            // The sign of other - self, corrected where the subtraction overflows.
            let difference = other.int_sub(self);
            spread_top_bits(difference.xor(other.xor(self).and(difference.xor(other))).0)
        }

        #[inline(always)]
        fn shl<const BITS: i32>(self) -> Self {
            Self(self.0.map(|lane| lane << BITS))
        }

        #[inline(always)]
        fn shr<const BITS: i32>(self) -> Self {
            Self(self.0.map(|lane| lane >> BITS))
        }

        #[inline(always)]
        fn blend(self, other: Self, choice: Self) -> Self {
            self.xor(self.xor(other).and(spread_top_bits(choice.0)))
        }

        #[inline(always)]
        fn transpose<const STEP: usize>(self, other: Self) -> (Self, Self) {
            let [low, high] = transpose::<_, 4, STEP>(self.0, other.0);
            (Self(low), Self(high))
        }
    }
}
