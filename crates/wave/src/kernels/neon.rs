//! Pairs of NEON registers.
//!
//! The portable loops already compile to NEON. What this adds is the bitwise select, with which a
//! loose sum takes fewer instructions.
//!
//! Every `unsafe` block here rests on one rule: this file is compiled only for targets that always
//! have NEON.
#![allow(unsafe_code)]

use core::arch::aarch64::*;
use core::mem::transmute;
use core::ops::{BitAnd, BitOr, BitXor};

use super::Register;
use crate::trits::{Block, Trits};

#[derive(Clone, Copy)]
pub(super) struct Pair([uint64x2_t; 2]);

macro_rules! by_instruction {
    ($($operator:ident $method:ident $instruction:ident),*) => {$(
        impl $operator for Pair {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the target has NEON.
                Self([0, 1].map(|half| unsafe { $instruction(self.0[half], other.0[half]) }))
            }
        }
    )*};
}

by_instruction!(BitAnd bitand vandq_u64, BitOr bitor vorrq_u64, BitXor bitxor veorq_u64);

impl Pair {
    /// The bits of `ones` where `self` is set, and those of `zeros` elsewhere.
    #[inline(always)]
    fn select(self, ones: Self, zeros: Self) -> Self {
        // SAFETY: the target has NEON.
        Self([0, 1].map(|half| unsafe { vbslq_u64(self.0[half], ones.0[half], zeros.0[half]) }))
    }
}

impl Register for Pair {
    #[inline(always)]
    fn load(lanes: &[u64; 4]) -> Self {
        // SAFETY: both types are 32 bytes, of which any value is valid.
        Self(unsafe { transmute::<[u64; 4], [uint64x2_t; 2]>(*lanes) })
    }

    #[inline(always)]
    fn lanes(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes, of which any value is valid.
        unsafe { transmute::<[uint64x2_t; 2], [u64; 4]>(self.0) }
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn shift_left(self, count: usize) -> Self {
        Self::load(&self.lanes().map(|lane| lane << count))
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn shift_right(self, count: usize) -> Self {
        Self::load(&self.lanes().map(|lane| lane >> count))
    }

    #[inline(always)]
    fn total(Trits { nonzero, sign }: Trits<Self>) -> u32 {
        // SAFETY: the target has NEON.
        unsafe {
            let count = |bits: uint64x2_t| vcntq_u8(vreinterpretq_u8_u64(bits));
            let both = |Self([low, high])| vaddq_u8(count(low), count(high));
            vaddlvq_u8(vaddq_u8(both(nonzero), both(sign))).into()
        }
    }

    #[inline(always)]
    fn prefetch(_: *const Block) {}

    /// Where `sum` is zero, the result is `term`. Elsewhere a non-zero `term` either has the same
    /// sign, and flips it, or has the other sign, and leaves zero.
    #[inline(always)]
    fn add_loose(sum: Trits<Self>, term: Trits<Self>) -> Trits<Self> {
        let flipped = sum.sign ^ term.nonzero;
        let survives = (flipped ^ term.sign) | (term.nonzero ^ Self::load(&[u64::MAX; 4]));
        Trits {
            nonzero: sum.nonzero.select(survives, term.nonzero),
            sign: sum.nonzero.select(flipped, term.sign),
        }
    }
}
