//! Inverses modulo p, by a binary gcd in variable time.
//!
//! A step replaces two odd numbers by the smaller one and their difference, and halves that until
//! it is odd. A round takes its steps on single words, and so compares only the numbers' leading
//! bits, as in Pornin, "Optimized binary GCD for modular inversion" (2020). A wrong comparison
//! makes a number negative, which costs time but keeps every invariant. No bound on the rounds is
//! proved for this form, so after [`MAX_ROUNDS`] an exponentiation gives the answer.

use core::hint::select_unpredictable;

use super::field::FieldElement;
use super::signed::{DIGIT_BITS, DIGIT_MASK, Row, Signed, columns, leading_bits};

/// A random element takes six or seven rounds.
const MAX_ROUNDS: usize = 15;

/// p = 2^255 − 19.
const P: Signed = Signed::from_words([u64::MAX - 18, u64::MAX, u64::MAX, u64::MAX >> 1]);

/// 1/19 = −1/p (mod 2^60).
const INVERSE_OF_19: i64 = 0x06bc_a1af_286b_ca1b;

/// 1/`x`, or zero if `x` is zero.
#[inline(always)]
pub(super) fn invert(x: FieldElement) -> FieldElement {
    invert_within(MAX_ROUNDS, x)
}

#[inline(always)]
pub(super) fn invert_within(rounds: usize, x: FieldElement) -> FieldElement {
    // Throughout, a = d·x and b = e·x (mod p).
    let (mut pair, mut d, mut e) = (Pair::new(x), Signed::ONE, Signed::ZERO);
    for _ in 0..rounds {
        if pair.a == Signed::ZERO {
            // Now b is the gcd, which is 1 unless x is zero.
            return element_of(e);
        }
        let [a_row, b_row] = pair.round();
        (d, e) = (combine_modulo_p(a_row, &d, &e), combine_modulo_p(b_row, &d, &e));
    }
    x.invert_by_fermat()
}

/// Two integers with the gcd of x and p. Between rounds neither is negative, and b is odd.
struct Pair {
    a: Signed,
    b: Signed,
}

impl Pair {
    fn new(x: FieldElement) -> Self {
        Self { a: Signed::from_words(x.reduced().to_words()), b: P }
    }

    /// Takes steps until they have halved 60 times. Returns the rows that take the old (a, b) to
    /// 2^60 times the new a, and the new b.
    #[inline(always)]
    fn round(&mut self) -> [Row; 2] {
        let ([mut a_top, mut b_top], _) = leading_bits(&self.a, &self.b);
        let (mut a_low, mut b_low) = (self.a.low_word(), self.b.low_word());
        let (mut a_row, mut b_row): (Row, Row) = ([1, 0], [0, 1]);
        // This has one bit set, whose position is the number of halvings that are left.
        let mut left = 1 << DIGIT_BITS;
        let mut halvings = (a_low | left).trailing_zeros();
        loop {
            // Doubling b's row, in place of halving a's, keeps the factors integers.
            (a_top, a_low, left) = (a_top >> halvings, a_low >> halvings, left >> halvings);
            b_row = [b_row[0] << halvings, b_row[1] << halvings];
            if left == 1 {
                break;
            }
            // A difference and its negative end in as many zeros, so this need not wait for `swap`.
            halvings = (a_low.wrapping_sub(b_low) | left).trailing_zeros();
            let swap = a_top < b_top;
            let step = |a: i64, b: i64| {
                let difference = select_unpredictable(swap, b.wrapping_sub(a), a.wrapping_sub(b));
                (difference, select_unpredictable(swap, a, b))
            };
            (a_top, b_top) = step(a_top, b_top);
            let lows = step(a_low.cast_signed(), b_low.cast_signed());
            (a_low, b_low) = (lows.0.cast_unsigned(), lows.1.cast_unsigned());
            (a_row[0], b_row[0]) = step(a_row[0], b_row[0]);
            (a_row[1], b_row[1]) = step(a_row[1], b_row[1]);
        }
        let mut a = Signed::carried_down(columns(a_row, &self.a, &self.b));
        let mut b = Signed::carried_down(columns(b_row, &self.a, &self.b));
        if b.is_negative() {
            (b, b_row) = (b.negated(), b_row.map(|factor| -factor));
        }
        if a.is_negative() {
            (a, a_row) = (a.negated(), a_row.map(|factor| -factor));
        }
        (self.a, self.b) = (a, b);
        [a_row, b_row]
    }
}

/// (u·d + v·e + m·p) / 2^60, with the least m ≥ 0 that makes the division exact. Since |u| + |v| ≤
/// 2^60, the magnitudes grow by less than p a round.
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn combine_modulo_p(row: Row, d: &Signed, e: &Signed) -> Signed {
    let mut columns = columns(row, d, e);
    let m = i128::from((columns[0] as i64).wrapping_mul(INVERSE_OF_19) & DIGIT_MASK);
    columns[0] -= 19 * m;
    columns[4] += m << (255 - 4 * DIGIT_BITS);
    Signed::carried_down(columns)
}

fn element_of(integer: Signed) -> FieldElement {
    // The bits from 256 up are a small signed multiple of 2^256 = 38 (mod p).
    let (low, high) = (FieldElement::from_words(integer.to_words()), 38 * (integer.0[4] >> 16));
    let magnitude = FieldElement::from_words([high.unsigned_abs(), 0, 0, 0]);
    if high < 0 { &low - &magnitude } else { &low + &magnitude }
}

#[cfg(test)]
mod tests {
    use petrel_testkit::SeededRng;

    use super::*;

    /// The exponentiation would hide a round that makes no progress.
    #[test]
    fn a_random_element_takes_at_most_seven_rounds() {
        let mut rng = SeededRng::new(1);
        for _ in 0..200 {
            let words = [(); 4].map(|()| u64::from_le_bytes(rng.array()));
            let mut pair = Pair::new(FieldElement::from_words(words));
            (0..7).for_each(|_| _ = pair.round());
            assert!(pair.a == Signed::ZERO && pair.b == Signed::ONE, "{words:x?}");
        }
    }

    #[test]
    fn the_bits_from_256_up_count_38_times_with_their_sign() {
        let (integer, expected) = (Signed([5, 0, 0, 0, 3 << 16]), [5 + 3 * 38, 0, 0, 0]);
        assert_eq!(element_of(integer), FieldElement::from_words(expected));
        assert_eq!(element_of(integer.negated()), -&FieldElement::from_words(expected));
    }
}
