//! Arithmetic modulo q, with lazy reduction: a result is right modulo q, and within a stated range.

/// The modulus, 2^23 − 2^13 + 1.
pub(crate) const Q: i32 = 8_380_417;

/// The inverse of q modulo 2^32.
pub(crate) const Q_INVERSE: i32 = 58_728_449;

const _: () = assert!(Q.wrapping_mul(Q_INVERSE) == 1);

/// A constant factor, prepared for Barrett multiplication.
#[derive(Clone, Copy)]
pub(crate) struct Factor {
    /// The factor, between −q/2 and q/2.
    pub(crate) value: i32,
    /// The even number nearest to value · 2^32 / q. NEON has only a doubling multiplication, which
    /// gives the same result from half of it.
    pub(crate) ratio: i32,
}

impl Factor {
    pub(crate) const fn new(factor: i64) -> Self {
        let q = Q as i64;
        let value = (factor + q / 2).rem_euclid(q) - q / 2;
        let half_ratio = ((value << 31) + q / 2).div_euclid(q);
        Self { value: value as i32, ratio: 2 * half_ratio as i32 }
    }

    /// The factor with this ratio: ratio · q / 2^32 rounded, for q = 2^23 − 2^13 + 1. The ratio and
    /// the two inner shifts are each off by less than 1 in 2^9, which the rounding removes.
    #[inline(always)]
    pub(crate) const fn from_ratio(ratio: i32) -> Self {
        Self { value: (ratio - (ratio >> 10) + (ratio >> 23) + 256) >> 9, ratio }
    }

    /// The product with `x`, strictly between −εq and (1 + ε)q for ε = |x| / 2^32, unless x = 0.
    ///
    /// The ratio is off by less than 1, so the quotient is off by less than ε before it is rounded
    /// down. The remainder fits in 32 bits, so the low halves of the two products determine it.
    #[inline(always)]
    pub(crate) fn times(self, x: i32) -> i32 {
        let quotient = high_word(x, self.ratio);
        x.wrapping_mul(self.value).wrapping_sub(quotient.wrapping_mul(Q))
    }
}

/// Algorithm 49, MontgomeryReduce: x / 2^32 modulo q, of magnitude at most |x| / 2^32 + q/2.
#[inline(always)]
pub(crate) fn montgomery_reduce(x: i64) -> i32 {
    let multiple = (x as i32).wrapping_mul(Q_INVERSE);
    // This multiple of q has the low word of x, so the high words alone give the difference.
    (x >> 32) as i32 - high_word(multiple, Q)
}

#[inline(always)]
fn high_word(a: i32, b: i32) -> i32 {
    ((i64::from(a) * i64::from(b)) >> 32) as i32
}

/// Brings `x`, of magnitude below 256q, to a magnitude below q.
///
/// It rounds x to a multiple of 2^23, which leaves at most 2^22, and adds back at most 256 times
/// the difference between 2^23 and q, which is below 2^21.
#[inline(always)]
pub(crate) fn reduce_partly(x: i32) -> i32 {
    x - (((x >> 22) + 1) >> 1) * Q
}

/// Brings `x` from [−q, 2q) to [0, q).
#[inline(always)]
pub(crate) fn normalise(x: i32) -> i32 {
    debug_assert!((-Q..2 * Q).contains(&x));
    let x = if x < 0 { x + Q } else { x };
    if x < Q { x } else { x - Q }
}

#[cfg(test)]
mod tests {
    use petrel_testkit::{Rng, SeededRng};

    use super::*;

    const WIDE_Q: i64 = Q as i64;

    #[test]
    fn barrett_products_are_right_and_in_range_for_any_word() {
        let mut rng = SeededRng::new(1);
        let extremes = [0, 1, -1, WIDE_Q / 2, WIDE_Q / 2 + 1, WIDE_Q - 1];
        let random: [i64; 2000] = core::array::from_fn(|_| rng.next_u32().into());
        for factor in extremes.into_iter().chain(random) {
            for x in [i32::MIN, -10 * Q, -Q, -1, 1, Q, 10 * Q, i32::MAX, rng.next_u32() as i32] {
                let (product, x) = (i64::from(Factor::new(factor).times(x)), i64::from(x));
                assert_eq!((product - factor % WIDE_Q * x) % WIDE_Q, 0);
                let slack = (x.abs() * WIDE_Q) >> 32;
                assert!((-slack..=WIDE_Q + slack).contains(&product), "{factor} times {x}");
            }
        }
    }

    #[test]
    fn montgomery_reduction_is_right_and_in_range_at_the_extremes() {
        // A low word of 2^31 gives the multiple of q that is largest in magnitude.
        for high in [0, 1, -1, WIDE_Q / 2, -WIDE_Q / 2] {
            for low in [0, 1, (1 << 31) - WIDE_Q, 1 << 31, (1 << 32) - 1] {
                let x = (high << 32) + low;
                let reduced = i64::from(montgomery_reduce(x));
                assert_eq!(((reduced << 32) - x) % WIDE_Q, 0);
                assert!(reduced.abs() << 32 <= x.abs() + (WIDE_Q << 31));
            }
        }
    }

    #[test]
    fn partial_reduction_is_right_and_in_range_around_every_rounding_edge() {
        let edges = (-511..=511).flat_map(|step| [(step << 22) - 1, step << 22]);
        for x in edges.chain([1 - 256 * Q, 256 * Q - 1]) {
            let reduced = reduce_partly(x);
            assert!(reduced.abs() < Q && (x - reduced) % Q == 0, "{x}");
        }
    }

    #[test]
    fn normalising_is_right_at_each_edge() {
        for x in [-Q, 1 - Q, -1, 0, 1, Q - 1, Q, Q + 1, 2 * Q - 1] {
            assert_eq!(normalise(x), x.rem_euclid(Q));
        }
    }
}
