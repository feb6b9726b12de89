//! Division modulo a secret odd integer, with no division instruction and no branch on a digit.
//!
//! Two tools do it all: Montgomery's reduction, and the division steps of Bernstein and Yang, "Fast
//! constant-time gcd computation and modular inversion". B is the base of the digits, 2^56.

use core::hint::black_box;
use core::mem::swap;
use std::vec;

use petrel_base::secret::published;
use zeroize::Zeroizing;

use super::wide::{DIGIT_BITS, Digits, digits_for, low_digit, split};

/// [`fraction`] errs by under 2^15 units of its last digit.
pub(super) const ERROR_BITS: usize = 15;

/// The first `count` digits after the point of a/m, where a·r = `numerator` mod m. There are none
/// unless m is odd and prime to r, and that verdict becomes public.
///
/// Both m and r are from 1 to 2^`bits`, and `bits` is at most 2^14. `numerator` is within ±2^14.
///
/// Let t be small and congruent to a·B^count. The k for which B^count divides t + km then has
/// k/B^count = a/m - t/(m·B^count) mod 1, and Montgomery's reduction of t finds that k.
pub(super) fn fraction(
    numerator: i64,
    [m, r]: [&[i64]; 2],
    bits: usize,
    count: usize,
) -> Option<Digits> {
    let modulus = Modulus::new(m, bits);
    let mut divisor = modulus.widened(r);
    modulus.reduce(&mut divisor, count);
    let mut t = modulus.divide(numerator, divisor)?;
    Some(modulus.reduce(&mut t, count))
}

struct Modulus {
    /// m, with a spare digit. Every number here has this length.
    digits: Digits,
    bits: usize,
    /// -1/m mod B, for an odd m.
    minus_inverse: i64,
}

impl Modulus {
    fn new(m: &[i64], bits: usize) -> Self {
        let mut digits = Zeroizing::new(vec![0; digits_for(bits) + 1]);
        digits[..m.len()].copy_from_slice(m);
        // An odd number is its own inverse mod 8, and each Newton step doubles the correct bits.
        let newton = |x: i64, _| x.wrapping_mul(2i64.wrapping_sub(x.wrapping_mul(m[0])));
        Self { digits, bits, minus_inverse: (0..5).fold(m[0], newton).wrapping_neg() }
    }

    fn widened(&self, x: &[i64]) -> Digits {
        let mut digits = Zeroizing::new(vec![0; self.digits.len()]);
        digits[..x.len()].copy_from_slice(x);
        digits
    }

    /// The digit k for which B divides x + km, given x mod B.
    fn multiplier(&self, x: i64) -> i64 {
        low_digit(x.wrapping_mul(self.minus_inverse))
    }

    /// Montgomery's reduction: replaces x by (x + km)/B^count, and returns the digits of the k that
    /// makes it whole. The new x is at most |x|/B^count + 0.51m in size.
    fn reduce(&self, x: &mut Digits, count: usize) -> Digits {
        let mut next = self.widened(&[]);
        let step = |_| {
            let k = self.multiplier(x[0]);
            sum_over_base([(1, x), (k, &self.digits)], &mut next);
            swap(x, &mut next);
            k
        };
        Zeroizing::new((0..count).map(step).collect())
    }

    /// A t with t·`divisor` = `numerator` mod m, where `divisor` is at most 2^bits in size.
    ///
    /// Each batch adds at most m/2 to the sizes of d and e, and there are under 2^10 batches. So
    /// |t| ≤ |`numerator`| + 2^9·m, and nothing needs a conditional subtraction.
    fn divide(&self, numerator: i64, divisor: Digits) -> Option<Digits> {
        // Throughout, d·divisor = f·numerator and e·divisor = g·numerator mod m.
        let mut fg = [self.digits.clone(), divisor];
        let mut de = [self.widened(&[]), self.widened(&[numerator])];
        let (mut next, mut delta) = (de.clone(), 1);
        // By the paper's Theorem 11.2, this many steps leave g = 0 and f = ±gcd.
        for _ in 0..((49 * self.bits + 80) / 17).div_ceil(DIGIT_BITS) {
            let matrix = division_steps(&mut delta, fg[0][0], fg[1][0]);
            for ([u, v], next) in matrix.into_iter().zip(&mut next) {
                sum_over_base([(u, &fg[0]), (v, &fg[1])], next);
            }
            swap(&mut fg, &mut next);
            for ([u, v], next) in matrix.into_iter().zip(&mut next) {
                let low = u.wrapping_mul(de[0][0]).wrapping_add(v.wrapping_mul(de[1][0]));
                let k = self.multiplier(low);
                sum_over_base([(u, &de[0]), (v, &de[1]), (k, &self.digits)], next);
            }
            swap(&mut de, &mut next);
        }

        let ([f, _], [mut d, _]) = (fg, de);
        // Adding 1 takes ±1, and nothing else, to 0 or 2.
        let stray_bits = f[1..].iter().fold((f[0] + 1) & !2, |stray, digit| stray | digit);
        let is_coprime = stray_bits | !self.digits[0] & 1 == 0;
        published("a pair whose resultants share a factor is discarded", is_coprime).then(|| {
            d.iter_mut().for_each(|digit| *digit *= f[0]);
            d
        })
    }
}

/// Writes (Σ factor·number)/B. The division is exact, and the result fits `out`.
#[inline(always)]
fn sum_over_base<const N: usize>(terms: [(i64, &[i64]); N], out: &mut [i64]) {
    let terms = terms.map(|(factor, digits)| (i128::from(factor), &digits[..out.len()]));
    let column = |place: usize| {
        terms.iter().map(|(factor, digits)| factor * i128::from(digits[place])).sum::<i128>()
    };
    let mut carry = column(0) >> DIGIT_BITS;
    for place in 1..out.len() {
        (out[place - 1], carry) = split(column(place) + carry);
    }
    out[out.len() - 1] = carry as i64;
}

/// Takes 56 division steps, which the lowest digits of f and g decide. The matrix takes (f, g) to B
/// times their new values, and the sizes in each of its rows sum to at most B.
///
/// A step gives (1 - δ, g, (g - f)/2) if δ > 0 and g is odd, and else (1 + δ, f, (g + (g mod
/// 2)f)/2).
fn division_steps(delta: &mut i64, f: i64, g: i64) -> [[i64; 2]; 2] {
    // The barrier hides that the shifts make masks, which the compiler could turn into branches.
    let spread = black_box(63);
    // Each number is followed by its row of the matrix. Doubling f's row stands for halving g's.
    let (mut f, mut g) = ([f, 1, 0], [g, 0, 1]);
    for _ in 0..DIGIT_BITS {
        let (is_positive, is_odd) = (-*delta >> spread, g[0] << 63 >> spread);
        let swaps = is_positive & is_odd;
        for (f, g) in f.iter_mut().zip(&mut g) {
            *g += ((*f ^ is_positive) - is_positive) & is_odd;
            *f += *g & swaps;
        }
        *delta = 1 + ((*delta ^ swaps) - swaps);
        (g[0], f[1], f[2]) = (g[0] >> 1, f[1] << 1, f[2] << 1);
    }
    [[f[1], f[2]], [g[1], g[2]]]
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use num_bigint::{BigInt, Sign};
    use petrel_testkit::{Rng, SeededRng};

    use super::super::wide::tests::value;
    use super::*;

    fn digits(x: &BigInt, bits: usize) -> Vec<i64> {
        let mut rest = x.clone();
        let next = |_| {
            let digit = low_digit(rest.iter_u64_digits().next().unwrap_or(0) as i64);
            rest = (&rest - digit) >> DIGIT_BITS;
            digit
        };
        (0..digits_for(bits)).map(next).collect()
    }

    /// Compares with another crate's inverse, and says whether there is a fraction.
    fn check(m: &BigInt, r: &BigInt, bits: usize, count: usize) -> bool {
        let found = fraction(-12289, [&digits(m, bits), &digits(r, bits)], bits, count);
        let inverse = r.modinv(m).filter(|_| m.bit(0));
        assert_eq!(found.is_some(), inverse.is_some(), "{m}, {r}");
        let (Some(found), Some(inverse)) = (found, inverse) else { return false };
        // Everything is scaled by m·B^count.
        let one = m << (count * DIGIT_BITS);
        let error = value(found.iter()) * m + ((inverse * 12289) << (count * DIGIT_BITS));
        let (error, bound): (BigInt, _) = ((error % &one + &one) % &one, m << ERROR_BITS);
        assert!(error < bound || one - error < bound, "{m}, {r}");
        true
    }

    fn random(rng: &mut SeededRng, bits: usize) -> BigInt {
        let mut bytes = vec![0; bits.div_ceil(8)];
        rng.fill_bytes(&mut bytes);
        (BigInt::from_bytes_le(Sign::Plus, &bytes) >> (8 * bytes.len() - bits)) + 1
    }

    #[test]
    fn fractions_match_a_bignum_crate() {
        let mut rng = SeededRng::new(2);
        let mut outcomes = [0, 0];
        for _ in 0..1000 {
            let bits = 1 + rng.below(400);
            let sizes = [bits, 1 + rng.below(bits)];
            let [a, b] = sizes.map(|size| random(&mut rng, size));
            for (m, r) in [(&a, &b), (&b, &a)] {
                outcomes[usize::from(check(m, r, bits, 1 + rng.below(9)))] += 1;
            }
        }
        assert!(outcomes[0] > 500 && outcomes[1] > 500, "{outcomes:?}");
    }

    #[test]
    fn numbers_at_the_ends_of_the_range_have_their_fractions() {
        for bits in [54, 55, 56, 110, 111, 7687] {
            let (one, top) = (BigInt::from(1), BigInt::from(1) << bits);
            for (m, r) in [(&top - 1, &top), (&top - 1, &one), (one.clone(), &top)] {
                assert!(check(&m, r, bits, 3));
            }
            assert!(!check(&(&top - 1), &(&top - 1), bits, 3));
        }
    }

    #[test]
    fn a_common_factor_whose_lowest_digit_is_one_is_found() {
        let factor = (BigInt::from(1) << DIGIT_BITS) + 1;
        assert!(!check(&(&factor * 7), &(&factor * 11), 60, 2));
    }
}
