//! Checks the equation under a key that has no table, in one chain of about 128 doublings.
//!
//! With k = ±n/d from `halving`, S·B − k·A − R is the identity exactly if (d·S mod ℓ)·B ∓ n·A − d·R
//! is. The scalar of B is cut in two, so all four scalars have half the usual length, and they
//! share their doublings (Straus's method).

use super::affine_addend::Addend;
use super::curve::{AffinePoint, Point, Unrooted};
use super::field::FieldElement;
use super::halving::Fraction;
use super::projective_addend::ProjectiveAddend;
use super::scalar;

/// The widths w of the non-adjacent forms (wNAF), for A and R and for B. Each digit is zero, or odd
/// and below 2^(w − 1) in magnitude.
pub(super) const WINDOW: u32 = 5;
/// The multiples of B take 6 KiB, and a sixteenth of that where size counts for more.
pub(super) const BASE_WINDOW: u32 = petrel_base::by_cpu_size! { small { 3 } other { 7 } };
/// The wNAF of a scalar has at most one digit more than the scalar has bits.
const DIGITS: usize = 257;

/// 1, 3, 5 and so on times B, and the same times 2^128·B. The file holds 32 of each, as three
/// little-endian values, and a test computes them again.
pub(super) static BASE_MULTIPLES: [[Addend; 1 << (BASE_WINDOW - 2)]; 2] = {
    let stored = include_bytes!("base_multiples.bin").as_chunks().0;
    let (mut multiples, mut index) = ([[Addend::IDENTITY; _]; 2], 0);
    while index < multiples[0].len() {
        multiples[0][index] = Addend::from_bytes(&stored[index]);
        multiples[1][index] = Addend::from_bytes(&stored[stored.len() / 2 + index]);
        index += 1;
    }
    multiples
};

/// A point in extended coordinates, with complete formulas: in scalar code, or in vector lanes.
pub(super) trait ChainPoint: Copy {
    /// A point in the form in which it is added.
    type Addend: Copy;

    /// Raises both elements to the power (p − 5)/8.
    fn powers_for_roots(radicands: &[FieldElement; 2]) -> [FieldElement; 2];

    fn from_point(point: &Point) -> Self;
    fn to_point(self) -> Point;
    fn to_addend(self) -> Self::Addend;

    /// Doubles. Unless `needs_t`, only another doubling may follow.
    fn double(&mut self, needs_t: bool);
    /// Adds `addend`, or its negative.
    fn add(&mut self, addend: &Self::Addend, negated: bool);
    /// Adds `addend`, or its negative.
    fn add_affine(&mut self, addend: &Addend, negated: bool);
}

/// The four scalars, which multiply −A, −R, B and 2^128·B in that order.
pub(crate) struct Scalars {
    pub(super) magnitudes: [[u64; 4]; 4],
    /// The other three are never negative.
    first_is_negative: bool,
}

impl Scalars {
    /// The scalars for the equation S·B − k·A = R.
    pub(super) fn new(s: &[u8; 32], k: &[u8; 32]) -> Self {
        let Fraction { is_negative, numerator, denominator } = Fraction::of(scalar::words_of(k));
        let [s0, s1, s2, s3] = scalar::product(&denominator, &scalar::words_of(s));
        let magnitudes = [numerator, denominator, [s0, s1, 0, 0], [s2, s3, 0, 0]];
        Self { magnitudes, first_is_negative: is_negative }
    }
}

/// The wNAF of the four magnitudes.
struct Digits {
    by_position: [[i8; 4]; DIGITS],
    /// All digits from this position on are zero.
    length: usize,
}

impl Digits {
    fn new(scalars: &Scalars) -> Self {
        let mut digits = Self { by_position: [[0; 4]; DIGITS], length: 0 };
        for (term, width) in [WINDOW, WINDOW, BASE_WINDOW, BASE_WINDOW].into_iter().enumerate() {
            digits.recode(term, &scalars.magnitudes[term], width);
        }
        digits
    }

    /// Writes the wNAF of `scalar`, which is taken as an integer.
    fn recode(&mut self, term: usize, scalar: &[u64; 4], width: u32) {
        /// The most zero digits that one turn skips, so that a window still fits in the word.
        const MAX_SKIP: u32 = 56;
        let (mut position, mut carry) = (0, 0u64);
        while position < DIGITS {
            let bits = bits_at(scalar, position);
            // A digit is zero while the scalar's bit equals the carry.
            let skip = (bits ^ carry.wrapping_neg()).trailing_zeros().min(MAX_SKIP);
            position += skip as usize;
            if skip < MAX_SKIP {
                // A window of 2^(width − 1) or more becomes the negative digit window − 2^width,
                // and carries 1 into the next position.
                let window = (bits >> skip & ((1 << width) - 1)) + carry;
                carry = window >> (width - 1);
                self.by_position[position][term] = window.wrapping_sub(carry << width) as i8;
                self.length = self.length.max(position + 1);
                position += width as usize;
            }
        }
    }
}

/// The 64 bits of `scalar` from `position` up.
#[inline(always)]
pub(super) fn bits_at(scalar: &[u64; 4], position: usize) -> u64 {
    let word = |index| u128::from(scalar.get(index).copied().unwrap_or(0));
    ((word(position / 64 + 1) << 64 | word(position / 64)) >> (position % 64)) as u64
}

/// The points that the first two magnitudes multiply, which are ±A and −R, if both are on the
/// curve.
#[inline(always)]
pub(super) fn points<P: ChainPoint>(
    [a, r]: [&[u8; 32]; 2],
    scalars: &Scalars,
) -> Option<[Point; 2]> {
    // The top bit of an encoding is the sign of its point.
    let mut a = *a;
    a[31] ^= u8::from(scalars.first_is_negative) << 7;
    let [a, r] = [&a, r].map(Unrooted::new);
    let powers = P::powers_for_roots(&[&a, &r].map(Unrooted::radicand));
    Some([a.negative_point(&powers[0])?, r.negative_point(&powers[1])?].map(AffinePoint::to_point))
}

/// Whether A and R are on the curve, and the sum of the four products is the identity.
#[inline(always)]
pub(super) fn sums_to_identity<P: ChainPoint>(a_and_r: [&[u8; 32]; 2], scalars: &Scalars) -> bool {
    let Some(points) = points::<P>(a_and_r, scalars) else { return false };
    let (mut sum, digits) = (P::from_point(&Point::IDENTITY), Digits::new(scalars));
    let mut odd_multiples = [[sum.to_addend(); 1 << (WINDOW - 2)]; 2];
    for (multiples, point) in odd_multiples.iter_mut().zip(&points) {
        fill_odd_multiples(multiples, P::from_point(point));
    }
    for digits in digits.by_position[..digits.length].iter().rev() {
        sum.double(*digits != [0; 4]);
        for (multiples, digit) in odd_multiples.iter().zip(digits) {
            if *digit != 0 {
                sum.add(&multiples[usize::from(digit.unsigned_abs() / 2)], *digit < 0);
            }
        }
        for (multiples, digit) in BASE_MULTIPLES.iter().zip(&digits[2..]) {
            if *digit != 0 {
                sum.add_affine(&multiples[usize::from(digit.unsigned_abs() / 2)], *digit < 0);
            }
        }
    }
    let Point { x, y, z, .. } = sum.to_point();
    x == FieldElement::ZERO && y == z
}

#[inline(always)]
pub(super) fn fill_odd_multiples<P: ChainPoint>(multiples: &mut [P::Addend], point: P) {
    let (mut multiple, mut twice) = (point, point);
    twice.double(true);
    let twice = twice.to_addend();
    for (index, entry) in multiples.iter_mut().enumerate() {
        if index > 0 {
            multiple.add(&twice, false);
        }
        *entry = multiple.to_addend();
    }
}

impl ChainPoint for Point {
    type Addend = ProjectiveAddend;

    fn powers_for_roots(radicands: &[FieldElement; 2]) -> [FieldElement; 2] {
        radicands.each_ref().map(FieldElement::power_p_minus_5_over_8)
    }

    fn from_point(point: &Point) -> Self {
        *point
    }

    fn to_point(self) -> Point {
        self
    }

    fn to_addend(self) -> ProjectiveAddend {
        Point::to_addend(self)
    }

    fn double(&mut self, needs_t: bool) {
        Point::double(self, needs_t);
    }

    fn add(&mut self, addend: &ProjectiveAddend, negated: bool) {
        Point::add(self, addend, negated);
    }

    fn add_affine(&mut self, addend: &Addend, negated: bool) {
        *self = self.plus(addend, negated);
    }
}
