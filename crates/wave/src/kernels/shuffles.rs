//! Constant-time four Russians for AVX2, with tables that are registers.
//!
//! Two rows of a basis have eight combinations that are not zero. Sixteen columns of those fill
//! half a register, and one byte shuffle looks up the right one, or zero, for eight rows at once.
//! That takes four operations for each coefficient and block, where masks take eight.

use core::arch::x86_64::*;

use super::avx2::Ymm;
use super::loops::{load, store};
use crate::trits::{Block, Trits, Word};

/// Eight blocks, or after [`transposed`] eight times 32 columns of all of them.
type Eight = [Trits<Ymm>; 8];

#[target_feature(enable = "avx2")]
pub(super) fn add_products(
    sums: &mut [Block],
    stride: usize,
    basis: &[[Block; 64]],
    coefficients: &[Word],
) {
    let zeros = [load::<Ymm>(&Block::ZERO); 8];
    let (mut tables, mut indices) = ([zeros; 32], [_mm256_setzero_si256(); 32]);
    for (strip, basis) in basis.iter().enumerate() {
        for (table, [x, y]) in tables.iter_mut().zip(basis.as_chunks().0) {
            // Entry a + 3b - 1 is ax + by.
            let (x, y) = (load::<Ymm>(x), load::<Ymm>(y));
            *table = transposed(&[x, -x, y, y + x, y - x, -y, x - y, -(y + x)]);
        }
        let groups = sums[strip * stride..].as_chunks_mut::<8>().0;
        for (blocks, coefficients) in groups.iter_mut().zip(coefficients.as_chunks().0) {
            set_indices(&mut indices, coefficients);
            let mut totals = zeros;
            for row in 0..8 {
                totals[row] = load(&blocks[row]);
            }
            totals = transposed(&totals);
            add_entries::<0>(&mut totals, &tables, &indices);
            add_entries::<4>(&mut totals, &tables, &indices);
            totals = transposed(&totals);
            for row in 0..8 {
                blocks[row] = store(totals[row]);
            }
        }
    }
}

/// Works on four of the totals, which is what the registers hold.
#[inline]
#[target_feature(enable = "avx2")]
fn add_entries<const FIRST: usize>(
    totals: &mut Eight,
    tables: &[Eight; 32],
    indices: &[__m256i; 32],
) {
    let [mut a, mut b, mut c, mut d] =
        [totals[FIRST], totals[FIRST + 1], totals[FIRST + 2], totals[FIRST + 3]];
    for (table, &index) in tables.iter().zip(indices) {
        a = a + look_up(table[FIRST], index);
        b = b + look_up(table[FIRST + 1], index);
        c = c + look_up(table[FIRST + 2], index);
        d = d + look_up(table[FIRST + 3], index);
    }
    totals[FIRST..][..4].copy_from_slice(&[a, b, c, d]);
}

#[inline]
#[target_feature(enable = "avx2")]
fn look_up(entries: Trits<Ymm>, index: __m256i) -> Trits<Ymm> {
    Trits {
        nonzero: Ymm(_mm256_shuffle_epi8(entries.nonzero.0, index)),
        sign: Ymm(_mm256_shuffle_epi8(entries.sign.0, index)),
    }
}

/// For each pair of coefficients, the shuffle that fetches its entry for each of eight rows.
#[inline]
#[target_feature(enable = "avx2")]
fn set_indices(indices: &mut [__m256i; 32], coefficients: &[Word; 8]) {
    // The first byte of an entry, by the pair's two `nonzero` bits and then its two `sign` bits.
    // A negative index gives zero.
    let first_bytes = _mm_setr_epi8(-2, 0, 4, 6, -2, 2, -2, 8, -2, -2, 10, 12, -2, -2, -2, 14);
    let first_bytes = _mm256_broadcastsi128_si256(first_bytes);
    let mut fields = [_mm256_setzero_si256(); 8];
    for row in 0..8 {
        let Word { nonzero, sign } = coefficients[row];
        fields[row] = _mm256_broadcastsi128_si256(_mm_set_epi64x(sign as i64, nonzero as i64));
    }
    let (fields, two_bits) = (transposed_fields(fields), _mm256_set1_epi16(3));
    for (quarter, indices) in indices.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let (mut nonzero, mut sign) = (fields[quarter], fields[quarter + 4]);
        for index in indices {
            let signs = _mm256_slli_epi16::<2>(_mm256_and_si256(sign, two_bits));
            let pair = _mm256_or_si256(_mm256_and_si256(nonzero, two_bits), signs);
            let twice = _mm256_or_si256(pair, _mm256_slli_epi16::<8>(pair));
            *index =
                _mm256_or_si256(_mm256_shuffle_epi8(first_bytes, twice), _mm256_set1_epi16(0x100));
            (nonzero, sign) = (_mm256_srli_epi16::<2>(nonzero), _mm256_srli_epi16::<2>(sign));
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn transposed(rows: &Eight) -> Eight {
    let (mut nonzero, mut sign) = ([_mm256_setzero_si256(); 8], [_mm256_setzero_si256(); 8]);
    for row in 0..8 {
        (nonzero[row], sign[row]) = (rows[row].nonzero.0, rows[row].sign.0);
    }
    let (nonzero, sign, mut columns) = (transposed_fields(nonzero), transposed_fields(sign), *rows);
    for column in 0..8 {
        columns[column] = Trits { nonzero: Ymm(nonzero[column]), sign: Ymm(sign[column]) };
    }
    columns
}

/// Transposes the 8 × 8 matrix of 16-bit fields in each half of the registers.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed_fields(rows: [__m256i; 8]) -> [__m256i; 8] {
    interleaved(interleaved(interleaved(rows)))
}

/// A perfect shuffle, which rotates the six bits of a field's address by one.
#[inline]
#[target_feature(enable = "avx2")]
fn interleaved([a, b, c, d, e, f, g, h]: [__m256i; 8]) -> [__m256i; 8] {
    [
        _mm256_unpacklo_epi16(a, e),
        _mm256_unpackhi_epi16(a, e),
        _mm256_unpacklo_epi16(b, f),
        _mm256_unpackhi_epi16(b, f),
        _mm256_unpacklo_epi16(c, g),
        _mm256_unpackhi_epi16(c, g),
        _mm256_unpacklo_epi16(d, h),
        _mm256_unpackhi_epi16(d, h),
    ]
}
