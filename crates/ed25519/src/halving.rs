//! Writes a scalar as a fraction of two integers of half its length, which halves the doublings of
//! a verification (Antipa and others, "Accelerated verification of ECDSA signatures", 2005).
//!
//! The fraction is taken modulo 8ℓ, the order of the whole curve, and its denominator is odd and
//! below ℓ. So multiplying by the denominator is a bijection on all points, those with a torsion
//! part too, and the verdict stays exact.

use super::signed::{Row, Signed, columns, leading_bits};

/// 8ℓ.
const CURVE_ORDER: Signed =
    Signed::from_words([0xc093_18d2_e7ae_9f68, 0xa6f7_cef5_17bc_e6b2, 0, 1 << 63]);

/// Euclid's algorithm stops at the first remainder with this many bits, or fewer.
const HALF_BITS: u32 = 127;

/// A round stops at a divisor below this, whose quotient the leading bits no longer give. So its
/// factors are at most 2^62 / 2^32, and it lengthens a cofactor by at most 31 bits.
const LEAST_DIVISOR: i64 = 1 << 32;

/// A random scalar takes five rounds. The cap keeps a cofactor at most 2^248, and so below ℓ.
const MAX_ROUNDS: usize = 8;

/// k = ±`numerator` / `denominator` (mod 8ℓ), as 64-bit words.
pub(super) struct Fraction {
    pub(super) is_negative: bool,
    pub(super) numerator: [u64; 4],
    /// It is odd, and below ℓ.
    pub(super) denominator: [u64; 4],
}

impl Fraction {
    /// Runs Euclid's algorithm on 8ℓ and `k`, by Lehmer's method.
    ///
    /// For a random k both parts have about 128 bits. Some k have no such fraction, and the search
    /// also gives up at a quotient of about 2^30 or more. The numerator then has up to 256 bits.
    pub(super) fn of(k: [u64; 4]) -> Self {
        // Throughout, each remainder is its cofactor times k (mod 8ℓ), and is at most 8ℓ. A round's
        // matrix has determinant ±1, so the two cofactors stay coprime.
        let mut remainders = [CURVE_ORDER, Signed::from_words(k)];
        let mut cofactors = [Signed::ZERO, Signed::ONE];
        for _ in 0..MAX_ROUNDS {
            let Some(rows) = round(&remainders) else { break };
            let ([r0, r1], [t0, t1]) = (remainders, cofactors);
            for (index, row) in rows.into_iter().enumerate() {
                let remainder = Signed::carried(columns(row, &r0, &r1));
                let cofactor = Signed::carried(columns(row, &t0, &t1));
                // A quotient that was too large leaves a negative remainder.
                (remainders[index], cofactors[index]) = if remainder.is_negative() {
                    (remainder.negated(), cofactor.negated())
                } else {
                    (remainder, cofactor)
                };
            }
        }
        // If the last cofactor is even, the one before it is odd.
        let index = usize::from(cofactors[1].is_odd());
        let (cofactor, is_negative) = (cofactors[index], cofactors[index].is_negative());
        let denominator = if is_negative { cofactor.negated() } else { cofactor }.to_words();
        Self { is_negative, numerator: remainders[index].to_words(), denominator }
    }
}

/// The matrix of the steps that the remainders' leading bits decide, or `None` if there is no step.
fn round([first, second]: &[Signed; 2]) -> Option<[Row; 2]> {
    let ([mut dividend, mut divisor], shift) = leading_bits(first, second);
    let least = LEAST_DIVISOR.max(1 << HALF_BITS.saturating_sub(shift).min(62));
    if divisor < least {
        return None;
    }
    let mut rows = [[1, 0], [0, 1]];
    while divisor >= least {
        let quotient = (dividend.cast_unsigned() / divisor.cast_unsigned()).cast_signed();
        (dividend, divisor) = (divisor, dividend - quotient * divisor);
        let [older, newer] = rows;
        rows = [newer, [older[0] - quotient * newer[0], older[1] - quotient * newer[1]]];
    }
    Some(rows)
}
