//! Lanes as x86-64 registers.
//!
//! The methods of `Fma4` need AVX2 and FMA, and those of `Ifma4` and `Ifma8` need AVX-512 with
//! IFMA. That is sound because these types are named only in the `avx2` and `avx512` entries of
//! `kernels!`, which run only with the token for those features.

use core::arch::asm;
use core::arch::x86_64::*;

use super::super::affine_addend::Addend;
use super::super::table::Term;
use super::lanes::{Lanes, Quad};

/// Four lanes, which multiply with IFMA or else with floating-point FMA.
#[derive(Clone, Copy)]
pub(super) struct Ymm<const IFMA: bool>(__m256i);

pub(super) type Fma4 = Ymm<false>;
pub(super) type Ifma4 = Ymm<true>;

/// Eight lanes, which multiply with IFMA.
#[derive(Clone, Copy)]
pub(super) struct Ifma8(__m512i);

/// Runs intrinsics that touch no memory.
macro_rules! vector {
    ($intrinsics:expr) => {
        // SAFETY: the CPU has the features of this type; see the top of this file.
        unsafe { $intrinsics }
    };
}

/// Implements methods that are one intrinsic of two vectors.
macro_rules! binary {
    ($($name:ident: $intrinsic:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self(vector!($intrinsic(self.0, other.0)))
        }
    )*};
}

/// From here up to 2^53 the doubles are the integers, and their bits count up with them.
const TWO_TO_52: f64 = (1u64 << 52) as f64;
/// From here up to 2^104 the doubles are the multiples of 2^51.
const HIGH_OFFSET: f64 = (1u128 << 103) as f64;
/// The middle between 2^52 and 2^53, to which a low part of either sign is added.
const LOW_OFFSET: f64 = (3u64 << 51) as f64;

impl<const IFMA: bool> Lanes for Ymm<IFMA> {
    const COUNT: usize = 4;
    const SPLIT: u64 = if IFMA { 52 } else { 51 };
    const BIASES: [u64; 2] =
        if IFMA { [0; 2] } else { [LOW_OFFSET.to_bits(), HIGH_OFFSET.to_bits()] };

    type Quad = Self;

    binary! {
        add: _mm256_add_epi64;
        sub: _mm256_sub_epi64;
        and: _mm256_and_si256;
        xor: _mm256_xor_si256;
        shl: _mm256_sllv_epi64;
        shr: _mm256_srlv_epi64;
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the slice has 32 bytes, and the load needs no alignment.
        Self(unsafe { _mm256_loadu_si256(words[..4].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the slice has 32 bytes, and the store needs no alignment.
        unsafe { _mm256_storeu_si256(words[..4].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(vector!(_mm256_set1_epi64x(word.cast_signed())))
    }

    #[inline(always)]
    fn columns_of(rows: &[[u64; 4]]) -> [Self; 4] {
        let (a, b) = (Self::load(&rows[0]).0, Self::load(&rows[1]).0);
        let (c, d) = (Self::load(&rows[2]).0, Self::load(&rows[3]).0);
        vector!({
            let (even_ab, odd_ab) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
            let (even_cd, odd_cd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
            [
                Self(_mm256_permute2x128_si256::<0x20>(even_ab, even_cd)),
                Self(_mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd)),
                Self(_mm256_permute2x128_si256::<0x31>(even_ab, even_cd)),
                Self(_mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd)),
            ]
        })
    }

    #[inline(always)]
    fn plus_19_times(self, small: Self) -> Self {
        if IFMA {
            Self(vector!(_mm256_madd52lo_epu64(self.0, small.0, Self::splat(19).0)))
        } else {
            self.add(Self(vector!(_mm256_mul_epu32(small.0, Self::splat(19).0))))
        }
    }

    #[inline(always)]
    fn to_factor(self) -> Self {
        if IFMA {
            return self;
        }
        // Under the exponent of 2^52, the limb's bits are the double 2^52 + limb.
        let offset_limb = self.xor(Self::splat(TWO_TO_52.to_bits())).0;
        vector!({
            let limb = _mm256_sub_pd(_mm256_castsi256_pd(offset_limb), _mm256_set1_pd(TWO_TO_52));
            Self(_mm256_castpd_si256(limb))
        })
    }

    #[inline(always)]
    fn multiply_add([low, high]: [Self; 2], a: Self, b: Self) -> [Self; 2] {
        if IFMA {
            return [
                Self(vector!(_mm256_madd52lo_epu64(low.0, a.0, b.0))),
                Self(vector!(_mm256_madd52hi_epu64(high.0, a.0, b.0))),
            ];
        }
        // The product is below 2^103, so the first FMA rounds it to a multiple of 2^51. The second
        // gives exactly what the first lost, in any rounding mode.
        let (low_part, high_part) = vector!({
            let (a, b) = (_mm256_castsi256_pd(a.0), _mm256_castsi256_pd(b.0));
            let rounded = _mm256_fmadd_pd(a, b, _mm256_set1_pd(HIGH_OFFSET));
            let minus_rounded = _mm256_sub_pd(_mm256_set1_pd(HIGH_OFFSET + LOW_OFFSET), rounded);
            let lost = _mm256_fmadd_pd(a, b, minus_rounded);
            (Self(_mm256_castpd_si256(lost)), Self(_mm256_castpd_si256(rounded)))
        });
        [low.add(low_part), high.add(high_part)]
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        Self(vector!(opaque_256(self.0)))
    }
}

impl<const IFMA: bool> Quad for Ymm<IFMA> {
    #[inline(always)]
    fn permuted(self, sources: [u8; 4]) -> Self {
        // The instruction moves halves of lanes, so lane s is the pair of indices 2s and 2s + 1.
        let mut indices = [0; 4];
        for (pair, source) in indices.iter_mut().zip(sources) {
            *pair = u64::from(source) * 0x2_0000_0002 + 0x1_0000_0000;
        }
        Self(vector!(_mm256_permutevar8x32_epi32(self.0, Self::load(&indices).0)))
    }
}

impl Lanes for Ifma8 {
    const COUNT: usize = 8;
    const SPLIT: u64 = 52;
    const BIASES: [u64; 2] = [0; 2];

    type Quad = Ifma4;

    binary! {
        add: _mm512_add_epi64;
        sub: _mm512_sub_epi64;
        and: _mm512_and_si512;
        xor: _mm512_xor_si512;
        shl: _mm512_sllv_epi64;
        shr: _mm512_srlv_epi64;
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the slice has 64 bytes, and the load needs no alignment.
        Self(unsafe { _mm512_loadu_si512(words[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the slice has 64 bytes, and the store needs no alignment.
        unsafe { _mm512_storeu_si512(words[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(vector!(_mm512_set1_epi64(word.cast_signed())))
    }

    #[inline(always)]
    fn columns_of(rows: &[[u64; 4]]) -> [Self; 4] {
        // Each register takes the rows j and j + 2 of four.
        let mut pairs = [Self::splat(0).0; 4];
        for (pair, row) in pairs.iter_mut().zip([0, 1, 4, 5]) {
            let (low, high) = (Ifma4::load(&rows[row]).0, Ifma4::load(&rows[row + 2]).0);
            *pair = vector!(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high));
        }
        let [a, b, c, d] = pairs;
        vector!({
            let (even_ab, odd_ab) = (_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b));
            let (even_cd, odd_cd) = (_mm512_unpacklo_epi64(c, d), _mm512_unpackhi_epi64(c, d));
            [
                Self(_mm512_shuffle_i64x2::<0x88>(even_ab, even_cd)),
                Self(_mm512_shuffle_i64x2::<0x88>(odd_ab, odd_cd)),
                Self(_mm512_shuffle_i64x2::<0xdd>(even_ab, even_cd)),
                Self(_mm512_shuffle_i64x2::<0xdd>(odd_ab, odd_cd)),
            ]
        })
    }

    #[inline(always)]
    fn plus_19_times(self, small: Self) -> Self {
        Self(vector!(_mm512_madd52lo_epu64(self.0, small.0, Self::splat(19).0)))
    }

    #[inline(always)]
    fn to_factor(self) -> Self {
        self
    }

    #[inline(always)]
    fn multiply_add([low, high]: [Self; 2], a: Self, b: Self) -> [Self; 2] {
        [
            Self(vector!(_mm512_madd52lo_epu64(low.0, a.0, b.0))),
            Self(vector!(_mm512_madd52hi_epu64(high.0, a.0, b.0))),
        ]
    }

    #[inline(always)]
    fn opaque(self) -> Self {
        Self(vector!(opaque_512(self.0)))
    }
}

impl Quad for Ifma8 {
    #[inline(always)]
    fn permuted(self, sources: [u8; 4]) -> Self {
        let mut indices = [0; 8];
        for (lane, index) in indices.iter_mut().enumerate() {
            *index = lane as u64 / 4 * 4 + u64::from(sources[lane % 4]);
        }
        Self(vector!(_mm512_permutexvar_epi64(Self::load(&indices).0, self.0)))
    }
}

#[inline]
#[target_feature(enable = "avx")]
fn opaque_256(mut value: __m256i) -> __m256i {
    // SAFETY: the assembly is only a comment.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

#[inline]
#[target_feature(enable = "avx512f")]
fn opaque_512(mut value: __m512i) -> __m512i {
    // SAFETY: the assembly is only a comment.
    unsafe {
        asm!("/* {} */", inout(zmm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

#[inline(always)]
pub(super) fn prefetch(terms: &[Term<'_>]) {
    for term in terms {
        // An addend has 96 bytes and starts at a multiple of 32, so it lies in two cache lines.
        let start = core::ptr::from_ref(term.addend).cast::<i8>();
        for offset in [0, size_of::<Addend>() - 1] {
            // SAFETY: every x86-64 CPU has this instruction, and it never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) }
        }
    }
}
