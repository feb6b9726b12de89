//! The constants of the transforms.
//!
//! A layer splits the polynomial into n blocks, for n = 1, 2, 4, …, 128. Forwards, block b takes
//! the factor `ZETAS[n + b]`; backwards, it takes `ZETAS[2n − 1 − b]`.

use crate::field::{Factor, Q};
use crate::params::N;

/// The standard's 512th root of unity modulo q.
const ZETA: i64 = 1753;

/// The table of Appendix B: entry m is ζ to the power of m with its eight bits reversed.
pub(super) static ZETAS: [Factor; N] = {
    let mut zetas = [Factor::new(0); N];
    let (mut power, mut exponent) = (1, 0);
    while exponent < N {
        zetas[(exponent as u8).reverse_bits() as usize] = Factor::new(power);
        (power, exponent) = (power * ZETA % Q as i64, exponent + 1);
    }
    zetas
};

/// Entry `m` of [`ZETAS`]. A small processor stores only the ratios, which halves the table.
#[inline(always)]
pub(super) fn zeta(m: usize) -> Factor {
    petrel_base::by_word_size! {
        narrow { Factor::from_ratio(RATIOS[m]) }
        wide { ZETAS[m] }
    }
}

#[allow(dead_code, reason = "only a small processor reads it")]
static RATIOS: [i32; N] = {
    let (mut ratios, mut m) = ([0; N], 0);
    while m < N {
        ratios[m] = ZETAS[m].ratio;
        assert!(Factor::from_ratio(ratios[m]).value == ZETAS[m].value);
        m += 1;
    }
    ratios
};

/// The last factor of the inverse transform: the standard's 1/256, times the 2^32 that Montgomery
/// reduction took from the product.
pub(super) const SCALE: Factor = Factor::new((1 << 32) / N as i64);

/// That factor, joined with the one of the inverse transform's last layer.
pub(super) const SCALED_LAST_ZETA: Factor = Factor::new(SCALE.value as i64 * ZETAS[1].value as i64);
