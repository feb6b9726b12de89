//! Arithmetic modulo ℓ, in variable time. Integers are little-endian.

use core::array::from_fn;

use super::{Integer, ORDER};

/// ⌊2^512 / ℓ⌋.
const RECIPROCAL: [u64; 5] = [
    0xed9c_e5a3_0a2c_131b,
    0x2106_215d_0863_29a7,
    0xffff_ffff_ffff_ffeb,
    0xffff_ffff_ffff_ffff,
    0x0000_0000_0000_000f,
];

/// Reduces a 512-bit integer modulo ℓ.
pub(super) fn reduce(integer: &[u8; 64]) -> [u8; 32] {
    let (high, low) = residue(&words_of(integer));
    let mut bytes = [0; 32];
    bytes.copy_from_slice([low.to_le_bytes(), high.to_le_bytes()].as_flattened());
    bytes
}

/// `a`·`b` modulo ℓ.
pub(super) fn product(a: &[u64; 4], b: &[u64; 4]) -> [u64; 4] {
    words_of_integer(residue(&whole_product(a, b)))
}

pub(super) fn words_of<const N: usize>(bytes: &[u8]) -> [u64; N] {
    from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
}

/// Barrett's reduction. The estimate of the quotient is at most 2 too small, so the first remainder
/// is below 3ℓ, and can be computed modulo 2^256.
fn residue(integer: &[u64; 8]) -> Integer {
    let scaled: [u64; 10] = whole_product(&integer[3..], &RECIPROCAL);
    let multiple: [u64; 8] = whole_product(&scaled[5..9], &words_of_integer(ORDER));
    let half = |words: &[u64], at: usize| u128::from(words[at + 1]) << 64 | u128::from(words[at]);
    let (low, borrow) = half(integer, 0).overflowing_sub(half(&multiple, 0));
    let mut remainder = (half(integer, 2).borrowing_sub(half(&multiple, 2), borrow).0, low);
    while let Some(less) = checked_sub_order(remainder) {
        remainder = less;
    }
    remainder
}

/// The integer minus ℓ, or `None` if that would be negative.
fn checked_sub_order((high, low): Integer) -> Option<Integer> {
    let (low, borrow) = low.overflowing_sub(ORDER.1);
    Some((high.checked_sub(ORDER.0 + u128::from(borrow))?, low))
}

/// `N` must be the sum of the factors' lengths.
#[inline]
fn whole_product<const N: usize>(a: &[u64], b: &[u64]) -> [u64; N] {
    let mut product = [0; N];
    for (i, a) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, b) in b.iter().enumerate() {
            (product[i + j], carry) = a.carrying_mul_add(*b, product[i + j], carry);
        }
        product[i + b.len()] = carry;
    }
    product
}

fn words_of_integer((high, low): Integer) -> [u64; 4] {
    [low as u64, (low >> 64) as u64, high as u64, (high >> 64) as u64]
}
