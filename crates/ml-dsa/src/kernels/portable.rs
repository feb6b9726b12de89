//! The kernels in plain Rust. They define what the other back ends must give.

use core::array::from_fn;

use super::zetas::{SCALE, SCALED_LAST_ZETA, zeta};
use super::{CANDIDATE_MASK, CANDIDATES, SHAKE128_RATE};
use crate::field::{Factor, normalise};
use crate::params::N;
use crate::rounding::Rounding;
#[cfg(feature = "alloc")]
use crate::{field::montgomery_reduce, ring::NttPoly};

/// Runs `$body` for each of the values. A small processor gets a loop, which takes less flash, and
/// the others get a copy for each value, which the compiler can vectorise.
macro_rules! for_each {
    ($name:ident in [$($value:literal),*] $body:block) => {
        petrel_base::by_word_size! {
            narrow { for $name in [$($value),*] $body }
            wide { $({ let $name = $value; $body })* }
        }
    };
}

pub(super) fn ntt(poly: &mut [i32; N]) {
    for_each!(log_quarter in [6, 4, 2] { two_layers(poly, log_quarter) });
    two_layers(poly, 0);
}

/// The four coefficients at each place of the quarters of `block`.
#[inline(always)]
fn across_quarters(block: &mut [i32], log_quarter: u32) -> impl Iterator<Item = [&mut i32; 4]> {
    let (low, high) = block.split_at_mut(2 << log_quarter);
    let ((a, b), (c, d)) =
        (low.split_at_mut(1 << log_quarter), high.split_at_mut(1 << log_quarter));
    a.iter_mut().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| [a, b, c, d])
}

/// The two layers that split blocks of 4 · 2^`log_quarter` coefficients into quarters. Taking them
/// together halves the loads and stores.
#[inline(always)]
fn two_layers(poly: &mut [i32; N], log_quarter: u32) {
    for (m, block) in ((N / 4) >> log_quarter..).zip(poly.chunks_exact_mut(4 << log_quarter)) {
        let (outer, left, right) = (zeta(m), zeta(2 * m), zeta(2 * m + 1));
        for [a, b, c, d] in across_quarters(block, log_quarter) {
            let ((w, y), (x, z)) = (butterfly(*a, *c, outer), butterfly(*b, *d, outer));
            (*a, *b) = butterfly(w, x, left);
            (*c, *d) = butterfly(y, z, right);
        }
    }
}

#[inline(always)]
fn butterfly(low: i32, high: i32, zeta: Factor) -> (i32, i32) {
    let product = zeta.times(high);
    (low + product, low - product)
}

pub(super) fn inverse_ntt(poly: &mut [i32; N]) {
    two_inverse_layers(poly, 0, inverse_butterfly);
    for_each!(log_quarter in [2, 4] { two_inverse_layers(poly, log_quarter, inverse_butterfly) });
    two_inverse_layers(poly, 6, |low, high, _| {
        (normalise(SCALE.times(low + high)), normalise(SCALED_LAST_ZETA.times(high - low)))
    });
}

/// Undoes [`two_layers`], but for a factor of 4. `second` is the butterfly of the second layer.
#[inline(always)]
fn two_inverse_layers(
    poly: &mut [i32; N],
    log_quarter: u32,
    second: impl Fn(i32, i32, Factor) -> (i32, i32),
) {
    for (m, block) in (0..(N / 2) >> log_quarter).rev().zip(poly.chunks_exact_mut(4 << log_quarter))
    {
        let (outer, left, right) = (zeta(m), zeta(2 * m + 1), zeta(2 * m));
        for [a, b, c, d] in across_quarters(block, log_quarter) {
            let (w, x) = inverse_butterfly(*a, *b, left);
            let (y, z) = inverse_butterfly(*c, *d, right);
            (*a, *c) = second(w, y, outer);
            (*b, *d) = second(x, z, outer);
        }
    }
}

/// The standard multiplies low − high by −ζ, which is the same.
#[inline(always)]
fn inverse_butterfly(low: i32, high: i32, zeta: Factor) -> (i32, i32) {
    (low + high, zeta.times(high - low))
}

#[cfg(feature = "alloc")]
pub(super) fn inner_product(row: &[NttPoly], vector: &[NttPoly], product: &mut [i32; N]) {
    const WIDTH: usize = 8;
    for (start, slots) in (0..N).step_by(WIDTH).zip(product.as_chunks_mut().0) {
        let mut sums = [0; WIDTH];
        for (a, b) in row.iter().zip(vector) {
            for (j, sum) in sums.iter_mut().enumerate() {
                *sum += i64::from(a.slots()[start + j]) * i64::from(b.slots()[start + j]);
            }
        }
        *slots = sums.map(montgomery_reduce);
    }
}

/// The four fields of 2·`BYTES` bits that make up `group`, lowest first, each passed through
/// `convert`.
#[inline(always)]
pub(crate) fn four_fields<const BYTES: usize>(
    group: &[u8; BYTES],
    mut convert: impl FnMut(i32) -> i32,
) -> [i32; 4] {
    let bits = 2 * BYTES;
    let mut field = |index: usize| {
        // Each field lies within one word of the group.
        let start = (index * bits / 8).min(BYTES - 4);
        let word = u32::from_le_bytes(from_fn(|byte| group[start + byte]));
        convert((word >> (index * bits - 8 * start) & ((1 << bits) - 1)) as i32)
    };
    [field(0), field(1), field(2), field(3)]
}

pub(super) fn unpack_z(bytes: &[u8], z: &mut [i32; N]) -> i32 {
    if bytes.len() == N * 18 / 8 {
        unpack::<9>(bytes, z, |field| (1 << 17) - field)
    } else {
        unpack::<10>(bytes, z, |field| (1 << 19) - field)
    }
}

pub(super) fn unpack_candidates(
    block: &[u8; SHAKE128_RATE],
    candidates: &mut [i32; CANDIDATES],
) -> i32 {
    unpack::<12>(block, candidates, |field| field & CANDIDATE_MASK)
}

/// Fills `values` from fields of 2·`BYTES` bits, and returns their largest magnitude.
#[inline(always)]
fn unpack<const BYTES: usize>(
    bytes: &[u8],
    values: &mut [i32],
    from_field: impl Fn(i32) -> i32,
) -> i32 {
    let mut largest = 0;
    for (four, group) in values.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks::<BYTES>().0) {
        *four = four_fields(group, |field| {
            let value = from_field(field);
            largest = largest.max(value.abs());
            value
        });
    }
    largest
}

pub(super) fn high_bits(rounding: Rounding, w: &[i32; N], w1: &mut [u8; N]) {
    for (high, &coefficient) in w1.iter_mut().zip(w) {
        *high = rounding.high_bits(coefficient);
    }
}

pub(super) fn w1_encode(bits: usize, w1: &mut [u8; N]) {
    // Neighbouring bytes are joined, and then neighbouring pairs. The word that is written reaches
    // no further than the one that was read.
    for group in 0..N / 4 {
        let word = u32::from_le_bytes(from_fn(|byte| w1[4 * group + byte]));
        let pairs = (word & 0x00ff_00ff) + ((word & 0xff00_ff00) >> (8 - bits));
        let packed = (pairs & 0xffff) + (pairs >> 16 << (2 * bits));
        w1[group * bits / 2..][..4].copy_from_slice(&packed.to_le_bytes());
    }
}
