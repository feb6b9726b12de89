//! Polynomials mod X^n + 1 with large coefficients; at n = 1, integers.
//!
//! Digits are signed and balanced, so a sign needs no care, dropping low digits rounds, and
//! dropping high ones centres. Unlike a general bignum crate, this wipes all that it allocates.

use core::ops::Range;
use std::vec;
use std::vec::Vec;

use zeroize::Zeroizing;

/// A product of digits is under 2^111, so 2^16 of them fit a 128-bit sum.
pub(super) const DIGIT_BITS: usize = 56;
const BASE: f64 = (1u64 << DIGIT_BITS) as f64;

type Sums = Zeroizing<Vec<i128>>;

#[derive(Clone)]
pub(super) struct Wide {
    degree: usize,
    /// The lowest digit of every coefficient, then the next, and so on. The last such plane is not
    /// all zero, unless it is the only one.
    digits: Zeroizing<Vec<i64>>,
}

impl Wide {
    pub(super) fn from_i16(poly: &[i16]) -> Self {
        Self::new(poly.len(), poly.iter().map(|&x| i64::from(x)).collect())
    }

    fn new(degree: usize, mut digits: Vec<i64>) -> Self {
        let used = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0);
        digits.truncate((used / degree + 1) * degree);
        Self { degree, digits: Zeroizing::new(digits) }
    }

    /// Room for `planes` planes of sums, and for their carries.
    fn sums(degree: usize, planes: usize) -> Sums {
        Zeroizing::new(vec![0; degree * (planes + 2)])
    }

    fn carry(degree: usize, mut sums: Sums) -> Self {
        let mut digits = vec![0; sums.len()];
        for place in 0..sums.len() - degree {
            digits[place] = (sums[place] as i64) << (64 - DIGIT_BITS) >> (64 - DIGIT_BITS);
            sums[place + degree] += (sums[place] - i128::from(digits[place])) >> DIGIT_BITS;
        }
        let top = sums.len() - degree..;
        digits[top.clone()]
            .iter_mut()
            .zip(&sums[top])
            .for_each(|(digit, &sum)| *digit = sum as i64);
        Self::new(degree, digits)
    }

    pub(super) fn degree(&self) -> usize {
        self.degree
    }

    fn planes(&self) -> usize {
        self.digits.len() / self.degree
    }

    /// Every coefficient is under 2^bits in size.
    pub(super) fn bits(&self) -> usize {
        let top = &self.digits[self.digits.len() - self.degree..];
        let largest = top.iter().fold(0, |all, digit| all | digit.unsigned_abs());
        (self.planes() - 1) * DIGIT_BITS + (64 - largest.leading_zeros()) as usize
    }

    /// The number made of the digits in `range`.
    pub(super) fn digit_range(&self, range: Range<usize>) -> Self {
        let places = range.start * self.degree..range.end * self.degree;
        Self::new(self.degree, places.map(|i| self.digits.get(i).copied().unwrap_or(0)).collect())
    }

    pub(super) fn shifted_up(&self, planes: usize) -> Self {
        Self::new(self.degree, [&vec![0; planes * self.degree][..], &self.digits].concat())
    }

    /// One-digit coefficients, read as fractions of the base.
    pub(super) fn into_fractions(self) -> Zeroizing<Vec<f64>> {
        Zeroizing::new(self.digits.iter().map(|&digit| digit as f64 / BASE).collect())
    }

    /// Adds X^`shift` · self · other to `sums`, or subtracts it. `shift` is 0 or 1.
    fn accumulate(&self, other: &Self, shift: usize, sign: i64, sums: &mut [i128]) {
        let n = self.degree;
        // Place n + j - i of this holds the factor of self[j] in coefficient i of the product.
        let mut factors = Zeroizing::new(vec![0; 2 * n]);
        for (other_plane, digits) in other.digits.chunks(n).enumerate() {
            for (k, digit) in digits.iter().enumerate() {
                factors[n - k - shift] = sign * digit;
                if k + shift > 0 {
                    factors[2 * n - k - shift] = -sign * digit;
                }
            }
            let planes =
                self.digits.chunks_exact(n).zip(sums[other_plane * n..].chunks_exact_mut(n));
            for (digits, sums) in planes {
                for (i, sum) in sums.iter_mut().enumerate() {
                    let terms = digits.iter().zip(&factors[n - i..]);
                    *sum += terms.map(|(&a, &b)| i128::from(a) * i128::from(b)).sum::<i128>();
                }
            }
        }
    }

    pub(super) fn mul(&self, other: &Self) -> Self {
        self.signed_product(other, 1)
    }

    fn signed_product(&self, other: &Self, sign: i64) -> Self {
        let mut sums = Self::sums(self.degree, self.planes() + other.planes());
        self.accumulate(other, 0, sign, &mut sums);
        Self::carry(self.degree, sums)
    }

    /// The e and o with self = e(X²) + X·o(X²).
    fn even_and_odd(&self) -> [Self; 2] {
        let half = |parity| self.digits.iter().skip(parity).step_by(2).copied().collect();
        [0, 1].map(|parity| Self::new(self.degree / 2, half(parity)))
    }

    /// The polynomial p of half the degree with p(X²) = self(X)·self(-X).
    pub(super) fn field_norm(&self) -> Self {
        let [even, odd] = self.even_and_odd();
        let mut sums = Self::sums(even.degree, 2 * self.planes());
        even.accumulate(&even, 0, 1, &mut sums);
        odd.accumulate(&odd, 1, -1, &mut sums);
        Self::carry(even.degree, sums)
    }

    /// The resultant with X^n + 1.
    pub(super) fn resultant(mut self) -> Self {
        while self.degree > 1 {
            self = self.field_norm();
        }
        self
    }

    /// self(X²)·factor(-X), where `factor` has twice the degree.
    pub(super) fn lift(&self, factor: &Self) -> Self {
        let [even, odd] = factor.even_and_odd();
        let halves = [self.signed_product(&even, 1), self.signed_product(&odd, -1)];
        let places = 0..2 * halves[0].digits.len().max(halves[1].digits.len());
        let digit = |place: usize| halves[place % 2].digits.get(place / 2).copied().unwrap_or(0);
        Self::new(factor.degree, places.map(digit).collect())
    }
}

/// Integers only.
impl Wide {
    fn digit(&self, place: usize) -> i64 {
        self.digits.get(place).copied().unwrap_or(0)
    }

    /// About self / base^(`planes` - 1), from the three digits below `planes`.
    fn leading(&self, planes: usize) -> f64 {
        (planes.saturating_sub(3)..planes).fold(0.0, |low, i| low / BASE + self.digit(i) as f64)
    }

    /// a·x + b·y·base^`shift`.
    fn combine(a: i64, x: &Self, b: i64, y: &Self, shift: usize) -> Self {
        let mut sums = Self::sums(1, x.planes().max(y.planes() + shift));
        for (factor, term, start) in [(a, x, 0), (b, y, shift)] {
            for (sum, &digit) in sums[start..].iter_mut().zip(term.digits.iter()) {
                *sum += i128::from(factor) * i128::from(digit);
            }
        }
        Self::carry(1, sums)
    }

    /// A quotient, and a remainder of at most 0.76 times the size of `divisor`, which is not zero.
    pub(super) fn div_rem(mut self, divisor: &Self) -> (Self, Self) {
        let mut quotient = Self::sums(1, self.planes());
        let divisor_leading = divisor.leading(divisor.planes());
        loop {
            // The true ratio is `ratio` times base^`shift`, to about 50 bits.
            let mut ratio = self.leading(self.planes()) / divisor_leading;
            let mut shift = self.planes() as isize - divisor.planes() as isize;
            while shift < 0 || ratio.abs() >= BASE {
                (ratio, shift) = (ratio / BASE, shift + 1);
            }
            while shift > 0 && ratio.abs() < 1.0 {
                (ratio, shift) = (ratio * BASE, shift - 1);
            }
            if ratio.abs() <= 0.75 {
                return (Self::carry(1, quotient), self);
            }
            let digit = ratio.round() as i64;
            quotient[shift as usize] += i128::from(digit);
            self = Self::combine(1, &self, -digit, divisor, shift as usize);
        }
    }

    /// An inverse of self mod `modulus`, by Lehmer's form of Euclid's algorithm.
    pub(super) fn inverse_mod(self, modulus: &Self) -> Option<Self> {
        // Throughout, x = u·self and y = v·self mod the modulus.
        let (mut x, mut u) = (modulus.clone(), Self::from_i16(&[0]));
        let (mut y, mut v) = (self, Self::from_i16(&[1]));
        while *y.digits != [0] {
            if let Some([[a, b], [c, d]]) = Self::euclid_steps(&x, &y) {
                (x, y) = (Self::combine(a, &x, b, &y, 0), Self::combine(c, &x, d, &y, 0));
                (u, v) = (Self::combine(a, &u, b, &v, 0), Self::combine(c, &u, d, &v, 0));
            } else {
                let (quotient, remainder) = x.div_rem(&y);
                let next = Self::combine(1, &u, -1, &quotient.mul(&v), 0);
                (x, y, u, v) = (y, remainder, v, next);
            }
        }
        matches!(x.digits[..], [1 | -1]).then(|| u.mul(&x))
    }

    /// The matrix of Euclid's steps on the leading 50 bits of x and y, unless y is too small for
    /// one. It is unimodular whatever the rounding, which can cost only progress.
    fn euclid_steps(x: &Self, y: &Self) -> Option<[[i64; 2]; 2]> {
        let planes = x.planes().max(y.planes());
        let (x, y) = (x.leading(planes), y.leading(planes));
        let scale = (1u64 << 50) as f64 / x.abs().max(y.abs());
        let (mut x, mut y) = ((x * scale) as i64, (y * scale) as i64);
        let (mut matrix, mut stepped) = ([[1, 0], [0, 1]], false);
        // Past half the bits, the entries times the rounding would outweigh the remainders.
        while y.abs() >= 1 << 27 {
            let (quotient, [upper, lower]) = (x / y, matrix);
            (x, y) = (y, x - quotient * y);
            matrix = [lower, [0, 1].map(|i| upper[i] - quotient * lower[i])];
            stepped = true;
        }
        stepped.then_some(matrix)
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;
    use petrel_testkit::{Rng, SeededRng};

    use super::*;

    fn random(rng: &mut SeededRng, degree: usize, planes: usize) -> Wide {
        let top_shift = 8 + rng.below(55);
        let shift = |place| if place / degree + 1 == planes { top_shift } else { 8 };
        let digits = (0..degree * planes).map(|place| rng.next_u64() as i64 >> shift(place));
        Wide::new(degree, digits.collect())
    }

    fn exact(wide: &Wide) -> Vec<BigInt> {
        let digits = |i| wide.digits.iter().skip(i).step_by(wide.degree).rev();
        let value = |i| digits(i).fold(BigInt::ZERO, |high, &low| (high << DIGIT_BITS) + low);
        (0..wide.degree).map(value).collect()
    }

    /// a(X)·b(-X).
    fn twisted_product(a: &[BigInt], b: &[BigInt]) -> Vec<BigInt> {
        let mut product = vec![BigInt::ZERO; a.len()];
        for (i, j) in (0..a.len()).flat_map(|i| (0..a.len()).map(move |j| (i, j))) {
            let sign = if (i + j >= a.len()) == (j % 2 == 1) { 1 } else { -1 };
            product[(i + j) % a.len()] += &a[i] * &b[j] * sign;
        }
        product
    }

    fn in_x_squared(poly: Vec<BigInt>) -> Vec<BigInt> {
        poly.into_iter().flat_map(|x| [x, BigInt::ZERO]).collect()
    }

    #[test]
    fn norms_and_lifts_match_a_bignum_crate() {
        let mut rng = SeededRng::new(1);
        for (degree, planes) in [(2, 1), (2, 9), (4, 3), (16, 2), (64, 1)] {
            let (a, b) = (random(&mut rng, degree, planes), random(&mut rng, degree / 2, 3));
            let norm = in_x_squared(exact(&a.field_norm()));
            assert_eq!(norm, twisted_product(&exact(&a), &exact(&a)));
            assert_eq!(exact(&b.lift(&a)), twisted_product(&in_x_squared(exact(&b)), &exact(&a)));
            assert!(exact(&a).iter().all(|x| x.bits() as usize <= a.bits()));
        }
    }

    #[test]
    fn division_and_inversion_match_a_bignum_crate() {
        let mut rng = SeededRng::new(2);
        let mut inverses = [0, 0];
        for _ in 0..2000 {
            let planes = [1 + rng.below(6), 1 + rng.below(6)];
            let [a, b] = planes.map(|planes| random(&mut rng, 1, planes));
            let (x, y) = (exact(&a).remove(0), exact(&b).remove(0));
            if y.bits() < 2 {
                continue;
            }
            let (quotient, remainder) = a.clone().div_rem(&b);
            assert_eq!(&exact(&quotient)[0] * &y + &exact(&remainder)[0], x);
            assert!(exact(&remainder)[0].magnitude() * 100u8 <= y.magnitude() * 76u8);

            let inverse = a.inverse_mod(&b);
            assert_eq!(inverse.is_some(), x.modinv(&y).is_some());
            inverses[usize::from(inverse.is_some())] += 1;
            if let Some(inverse) = inverse {
                assert_eq!((&exact(&inverse)[0] * &x - 1) % &y, BigInt::ZERO);
            }
        }
        assert!(inverses[0] > 500 && inverses[1] > 500);
    }
}
