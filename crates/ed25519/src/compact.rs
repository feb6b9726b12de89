//! Ed25519's curve arithmetic for a device: little flash, no precomputed table, and 1 KiB of tables
//! on the stack.

use super::curve::{AffinePoint, Point};
use super::projective_addend::ProjectiveAddend;
use super::{Arithmetic, Equation, checked_sub_order, integer_of};

/// The width w of the non-adjacent form (wNAF). Each digit is zero, or odd and below 2^(w − 1) in
/// magnitude.
const WINDOW: usize = 4;
/// The wNAF of a scalar below 2^253 has at most one digit more than the scalar has bits.
const DIGITS: usize = 254;

/// P, 3P, 5P and 7P.
type OddMultiples = [ProjectiveAddend; 1 << (WINDOW - 2)];

/// The point −A of a key.
#[derive(Clone)]
pub(crate) struct Compact(AffinePoint);

impl Arithmetic for Compact {
    fn decode(encoding: &[u8; 32]) -> Option<Self> {
        AffinePoint::decode_negative(encoding).map(Self)
    }

    /// Reduces modulo ℓ by binary long division.
    fn reduce(integer: &[u8; 64]) -> [u8; 32] {
        // The top 31 bytes are below 2^248 < ℓ, so they are the first remainder.
        let mut bytes = [0; 32];
        bytes[..31].copy_from_slice(&integer[33..]);
        let (mut high, mut low) = integer_of(&bytes);
        for position in (0..33 * 8).rev() {
            let doubled = (high << 1 | low >> 127, low << 1 | u128::from(bit(integer, position)));
            (high, low) = checked_sub_order(doubled).unwrap_or(doubled);
        }
        bytes[..16].copy_from_slice(&low.to_le_bytes());
        bytes[16..].copy_from_slice(&high.to_le_bytes());
        bytes
    }

    fn holds(&self, _key: &[u8; 32], equation: &Equation<'_>) -> bool {
        self.evaluate(equation.s, &equation.k).encode() == *equation.r
    }
}

impl Compact {
    /// `s`·B − `k`·A, for scalars below ℓ.
    pub(super) fn evaluate(&self, s: &[u8; 32], k: &[u8; 32]) -> AffinePoint {
        let mut sum = Point::IDENTITY;
        add_products(&mut sum, [(s, &AffinePoint::BASE), (k, &self.0)]);
        sum.to_affine_compactly()
    }
}

/// Bit `position` of an integer. Bits past its last byte are zero.
fn bit(little_endian: &[u8], position: usize) -> u8 {
    little_endian.get(position / 8).map_or(0, |byte| byte >> (position % 8) & 1)
}

/// Computes the sum of two scalar multiplications in `sum`, which must start as the identity. The
/// two share their doublings (Straus's method).
#[inline(never)]
fn add_products(sum: &mut Point, terms: [(&[u8; 32], &AffinePoint); 2]) {
    let mut digits = [[0; DIGITS]; 2];
    let mut multiples = const { [[ProjectiveAddend::UNSET; _]; 2] };
    for (index, (scalar, point)) in terms.into_iter().enumerate() {
        recode_wnaf(scalar, &mut digits[index]);
        fill_odd_multiples(&mut multiples[index], point);
    }
    for position in (0..DIGITS).rev() {
        sum.double(digits[0][position] | digits[1][position] != 0);
        for (digits, multiples) in digits.iter().zip(&multiples) {
            let digit = digits[position];
            if digit != 0 {
                let index = usize::from(digit.unsigned_abs()) / 2 % multiples.len();
                sum.add(&multiples[index], digit < 0);
            }
        }
    }
}

/// Writes the scalar's non-adjacent form of width [`WINDOW`] into `digits`, which must be zeroed.
/// The scalar is taken as an integer, not modulo ℓ, so the product is exact even for a point with a
/// torsion part.
fn recode_wnaf(scalar: &[u8; 32], digits: &mut [i8; DIGITS]) {
    let (mut position, mut carry) = (0, 0);
    while position < DIGITS {
        if bit(scalar, position) == carry {
            position += 1;
            continue;
        }
        let window = (0..WINDOW).fold(carry, |sum, at| sum + (bit(scalar, position + at) << at));
        // A window of 2^(WINDOW − 1) or more becomes the negative digit window − 2^WINDOW, and
        // carries 1 into the next position.
        carry = window >> (WINDOW - 1);
        digits[position] = window.cast_signed() - (carry << WINDOW).cast_signed();
        position += WINDOW;
    }
}

/// Computes the odd multiples of `point`.
#[inline(never)]
fn fill_odd_multiples(multiples: &mut OddMultiples, point: &AffinePoint) {
    let mut multiple = point.to_point();
    multiples[0] = multiple.to_addend();
    for index in 1..multiples.len() {
        multiple.add(&multiples[0], false);
        multiple.add(&multiples[0], false);
        multiples[index] = multiple.to_addend();
    }
}
