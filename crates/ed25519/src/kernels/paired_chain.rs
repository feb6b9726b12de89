//! The chain with two points in eight lanes. The first point takes the multiples of −A and of B,
//! and the second those of −R and of 2^128·B.
//!
//! The two add at the same positions, so the windows are fixed, and each digit is odd (Joye and
//! Tunstall, "Exponent recoding and regular exponentiation algorithms", 2009). Such digits give
//! only odd scalars, so an even one is taken as 1 more, and its point is subtracted at the end.

use super::super::affine_addend::Addend;
use super::super::chain::{self, BASE_MULTIPLES, BASE_WINDOW, ChainPoint, Scalars, WINDOW};
use super::super::curve::Point;
use super::super::table::Term;
use super::field::Tight;
use super::lanes::Quad;
use super::quad::{QuadAddend, QuadPoint};

/// The bits between two digits. The tables hold the odd multiples below 2^width.
const WIDTH: usize = WINDOW as usize - 1;
const BASE_WIDTH: usize = BASE_WINDOW as usize - 1;
/// The position of the last digit of a scalar of B.
const BASE_TOP: usize = 127 / BASE_WIDTH * BASE_WIDTH;

/// The index of the identity in a table of A and R, after the odd multiples.
const IDENTITY: usize = 1 << (WIDTH - 1);

/// Gives the verdict of [`chain::sums_to_identity`]. `V` must have eight lanes.
#[inline(always)]
pub(crate) fn sums_to_identity<V: Quad>(a_and_r: [&[u8; 32]; 2], scalars: &Scalars) -> bool {
    let Some([a, r]) = chain::points::<QuadPoint<V>>(a_and_r, scalars) else { return false };
    let mut sum = QuadPoint::<V>::from_point(&Point::IDENTITY);
    let mut multiples = [sum.to_addend(); IDENTITY + 1];
    chain::fill_odd_multiples(&mut multiples[..IDENTITY], QuadPoint::from_points([&a, &r]));
    let mut table = [[multiples[0].0; 2]; IDENTITY + 1];
    for (entry, QuadAddend(multiple)) in table.iter_mut().zip(multiples) {
        *entry = [multiple, multiple.permuted([1, 0, 2, 3])];
    }

    let [of_a, of_r, low, high] = &scalars.magnitudes;
    let top = highest_bit(of_a).max(highest_bit(of_r)) / WIDTH * WIDTH;
    // A last turn, with no position, doubles nothing and makes up for the even scalars.
    for position in (0..=top.max(BASE_TOP)).rev().map(Some).chain([None]) {
        if position.is_some() {
            sum.double(true);
        }
        if let Some(digits) = digits_at(position, [of_a, of_r], WIDTH, top) {
            sum.add_signed(&entries(&table, digits), [digits[0] < 0, digits[1] < 0]);
        }
        if let Some(digits) = digits_at(position, [low, high], BASE_WIDTH, BASE_TOP) {
            sum.add_terms([base_term(0, digits[0]), base_term(1, digits[1])]);
        }
    }
    // The sum is the identity if one point is the negative of the other.
    let [x1, y1, z1, _, x2, y2, z2, _] = &sum.0.to_elements();
    x1 * z2 == -&(x2 * z1) && y1 * z2 == y2 * z1
}

/// The digits of two scalars at `position`, if a window starts there. With no position, the digit
/// is −1 for an even scalar, and 0 for an odd one.
#[inline(always)]
fn digits_at(
    position: Option<usize>,
    scalars: [&[u64; 4]; 2],
    width: usize,
    top: usize,
) -> Option<[i8; 2]> {
    let Some(position) = position else { return Some(scalars.map(|it| (it[0] & 1) as i8 - 1)) };
    // A digit lends 2^width to the one above if that would otherwise be even. The top digit has no
    // bit above its window, and lends nothing.
    let loan = if position == top { 0 } else { 1 << width };
    let digit = |scalar| (chain::bits_at(scalar, position) & ((2 << width) - 1) | 1) as i8 - loan;
    (position.is_multiple_of(width) && position <= top).then(|| scalars.map(digit))
}

/// The first point's entry for the first digit, beside the second point's for the second.
#[cfg_attr(not(unoptimised), inline(always))]
fn entries<V: Quad>(table: &[[Tight<V>; 2]], digits: [i8; 2]) -> Tight<V> {
    let [first, second] = digits.map(|digit| {
        let index = if digit == 0 { IDENTITY } else { usize::from(digit.unsigned_abs() / 2) };
        &table[index][usize::from(digit < 0)]
    });
    first.or_where(V::load(&[0, 0, 0, 0, !0, !0, !0, !0]), second)
}

#[inline(always)]
fn base_term(half: usize, digit: i8) -> Term<'static> {
    let multiple = &BASE_MULTIPLES[half][usize::from(digit.unsigned_abs() / 2)];
    Term { addend: if digit == 0 { &Addend::IDENTITY } else { multiple }, negated: digit < 0 }
}

/// The position of the highest bit that is set, or zero if none is.
fn highest_bit(scalar: &[u64; 4]) -> usize {
    let top = scalar.iter().rposition(|&word| word != 0).unwrap_or(0);
    64 * top + (scalar[top] | 1).ilog2() as usize
}
