//! Ed25519's curve arithmetic for a device: little flash, no precomputed table, and 1 KiB of tables
//! on the stack.

use super::curve::{AffinePoint, Point};
use super::field::FieldElement;
use super::projective_addend::ProjectiveAddend;
use super::{Arithmetic, Equation, ORDER_BYTES, is_reduced};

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

    /// Reduces modulo ℓ by long division, a byte at a time.
    fn reduce(integer: &[u8; 64]) -> [u8; 32] {
        let mut rest = [0; 65];
        rest[..64].copy_from_slice(integer);
        for start in (0..=32).rev() {
            // These 33 bytes are below 2^261. With q as their bits from 252 up, subtracting q − 1
            // times ℓ = 2^252 + δ leaves their low 252 bits, plus 2^252 − (q − 1)·δ. That is
            // positive and below 2^253, since δ < 2^125. If q is 0, they are small enough already.
            let window = &mut rest[start..][..33];
            let quotient = u16::from_le_bytes([window[31], window[32]]) >> 4;
            subtract_orders(window, quotient.saturating_sub(1));
        }
        let mut remainder = *rest.first_chunk().expect("it is longer");
        let is_too_large = !is_reduced(&remainder);
        subtract_orders(&mut remainder, is_too_large.into());
        remainder
    }

    fn holds(&self, _key: &[u8; 32], equation: &Equation<'_>) -> bool {
        self.evaluate(equation.s, &equation.k).encode() == *equation.r
    }
}

impl Compact {
    /// `s`·B − `k`·A, for scalars below ℓ.
    pub(super) fn evaluate(&self, s: &[u8; 32], k: &[u8; 32]) -> AffinePoint {
        let zero = FieldElement::ZERO;
        // The identity, built here since its constant would take 128 bytes of flash.
        let mut sum = Point { x: zero, y: FieldElement::ONE, z: FieldElement::ONE, t: zero };
        add_products(&mut sum, [(s, &AffinePoint::BASE), (k, &self.0)]);
        sum.to_affine_compactly()
    }
}

/// Subtracts `count` · ℓ from an integer that is no smaller.
#[inline(never)]
fn subtract_orders(little_endian: &mut [u8], count: u16) {
    let mut carry = 0;
    for (index, byte) in little_endian.iter_mut().enumerate() {
        let order = ORDER_BYTES.as_flattened().get(index).copied().unwrap_or(0);
        carry += i32::from(*byte) - i32::from(count) * i32::from(order);
        (*byte, carry) = (carry as u8, carry >> 8);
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
