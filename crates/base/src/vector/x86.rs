//! Vectors as x86-64 registers.
//!
//! The methods of `U32x8` need AVX2, and those of `U32x16` and `U64x8` need AVX-512. That is sound
//! because these types are named only in the `avx2` and `avx512` entries of `kernels!`, which run
//! only with the token for those features.

use core::arch::asm;
use core::arch::x86_64::*;

use super::Vector;

#[derive(Clone, Copy)]
pub(crate) struct U32x8(__m256i);

#[derive(Clone, Copy)]
pub(crate) struct U32x16(__m512i);

#[derive(Clone, Copy)]
pub(crate) struct U64x8(__m512i);

/// Runs intrinsics that touch no memory.
macro_rules! vector {
    ($intrinsics:expr) => {
        // SAFETY: the CPU has the features of this type; see the top of this file.
        unsafe { $intrinsics }
    };
}

/// The items that differ only in the names of their intrinsics.
macro_rules! common_items {
    ($word:ty, $load:ident, $store:ident, $splat:ident, $shift:ident, $($name:ident: $binary:ident),*) => {
        type Word = $word;
        const LANES: usize = size_of::<Self>() / size_of::<$word>();

        #[inline(always)]
        fn splat(word: $word) -> Self {
            Self(vector!($splat(word.cast_signed())))
        }

        #[inline(always)]
        fn load(words: &[$word]) -> Self {
            // SAFETY: the slice is as long as a register, and the load needs no alignment.
            Self(unsafe { $load(words[..Self::LANES].as_ptr().cast()) })
        }

        #[inline(always)]
        fn store(self, words: &mut [$word]) {
            // SAFETY: the slice is as long as a register, and the store needs no alignment.
            unsafe { $store(words[..Self::LANES].as_mut_ptr().cast(), self.0) }
        }

        #[inline(always)]
        fn store_bytes(self, bytes: &mut [u8]) {
            // SAFETY: the slice is as long as a register, and the store needs no alignment.
            unsafe { $store(bytes[..size_of::<Self>()].as_mut_ptr().cast(), self.0) }
        }

        #[inline(always)]
        fn shift_right(self, distance: u32) -> Self {
            Self(vector!($shift(self.0, Self::splat(distance.into()).0)))
        }

        $(
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(vector!($binary(self.0, other.0)))
            }
        )*
    };
}

impl Vector for U32x8 {
    common_items! {
        u32, _mm256_loadu_si256, _mm256_storeu_si256, _mm256_set1_epi32, _mm256_srlv_epi32,
        add: _mm256_add_epi32, xor: _mm256_xor_si256, and: _mm256_and_si256
    }

    #[inline(always)]
    fn rotate_left(self, distance: u32) -> Self {
        if !distance.is_multiple_of(8) {
            let high = vector!(_mm256_sllv_epi32(self.0, Self::splat(distance).0));
            return Self(vector!(_mm256_or_si256(high, self.shift_right(32 - distance).0)));
        }
        // Whole bytes move by one shuffle. If the compiler saw its indices, it would make two.
        let first_word = Self::splat(0x0302_0100u32.rotate_left(distance));
        let starts = Self::load(&[
            0,
            0x0404_0404,
            0x0808_0808,
            0x0c0c_0c0c,
            0,
            0x0404_0404,
            0x0808_0808,
            0x0c0c_0c0c,
        ]);
        Self(vector!(_mm256_shuffle_epi8(self.0, opaque(first_word.add(starts).0))))
    }

    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let mut halves = [[rows[0].0; 4]; 2];
        for (columns, rows) in halves.iter_mut().zip(rows[..8].as_chunks().0) {
            // This transposes the 4 × 4 words in each half of four registers.
            let [Self(a), Self(b), Self(c), Self(d)] = *rows;
            *columns = vector!({
                let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
                [
                    _mm256_unpacklo_epi64(ab_low, cd_low),
                    _mm256_unpackhi_epi64(ab_low, cd_low),
                    _mm256_unpacklo_epi64(ab_high, cd_high),
                    _mm256_unpackhi_epi64(ab_high, cd_high),
                ]
            });
        }
        for column in 0..4 {
            let (top, bottom) = (halves[0][column], halves[1][column]);
            rows[column] = Self(vector!(_mm256_permute2x128_si256::<0x20>(top, bottom)));
            rows[column + 4] = Self(vector!(_mm256_permute2x128_si256::<0x31>(top, bottom)));
        }
    }
}

/// The same value, hidden from the optimiser.
#[inline]
#[target_feature(enable = "avx")]
fn opaque(mut value: __m256i) -> __m256i {
    // SAFETY: the assembly is only a comment.
    unsafe {
        asm!("/* {} */", inout(ymm_reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

/// The items of a 512-bit register that are not [`common_items`].
macro_rules! avx512_items {
    ($lanes:literal, $rotate:ident, $permute:ident, $logic:ident) => {
        #[inline(always)]
        fn rotate_left(self, distance: u32) -> Self {
            Self(vector!($rotate(self.0, Self::splat(distance.into()).0)))
        }

        /// Each round interleaves the first half of the rows with the second. That rotates the bits
        /// of (row, lane) by one place, so after log₂ rounds row and lane have changed places.
        #[inline(always)]
        fn transpose(rows: &mut [Self]) {
            const HALF: usize = $lanes / 2;
            let mut sources = [[0; 2 * HALF]; 2];
            for (lane, source) in sources.as_flattened_mut().iter_mut().enumerate() {
                *source = (lane / 2 + lane % 2 * Self::LANES) as Self::Word;
            }
            let (front, back) = (Self::load(&sources[0]).0, Self::load(&sources[1]).0);
            for _ in 0..Self::LANES.ilog2() {
                let mut pairs = [[rows[0]; 2]; HALF];
                for (index, pair) in pairs.iter_mut().enumerate() {
                    let (a, b) = (rows[index].0, rows[index + HALF].0);
                    *pair = vector!([Self($permute(a, front, b)), Self($permute(a, back, b))]);
                }
                rows[..Self::LANES].copy_from_slice(pairs.as_flattened());
            }
        }

        avx512_items!(@logic $logic, xor3 0x96, choose 0xca, majority 0xe8, xor_and_not 0xd2);
    };

    (@logic $logic:ident, $($name:ident $truth_table:literal),*) => {$(
        #[inline(always)]
        fn $name(self, b: Self, c: Self) -> Self {
            Self(vector!($logic::<$truth_table>(self.0, b.0, c.0)))
        }
    )*};
}

impl Vector for U32x16 {
    common_items! {
        u32, _mm512_loadu_si512, _mm512_storeu_si512, _mm512_set1_epi32, _mm512_srlv_epi32,
        add: _mm512_add_epi32, xor: _mm512_xor_si512, and: _mm512_and_si512
    }
    avx512_items!(16, _mm512_rolv_epi32, _mm512_permutex2var_epi32, _mm512_ternarylogic_epi32);
}

impl Vector for U64x8 {
    common_items! {
        u64, _mm512_loadu_si512, _mm512_storeu_si512, _mm512_set1_epi64, _mm512_srlv_epi64,
        add: _mm512_add_epi64, xor: _mm512_xor_si512, and: _mm512_and_si512
    }
    avx512_items!(8, _mm512_rolv_epi64, _mm512_permutex2var_epi64, _mm512_ternarylogic_epi64);
}
