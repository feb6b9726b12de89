//! The rejection sampling that keeps signatures independent of the key (section 3.2).
//!
//! A sum of k secret bits is from 0 to k, and k ≤ ρ. So whatever it is, adding a uniform mask
//! within ±(ξ − 1) reaches each value within ±B in exactly one way, and an accepted s is uniform.

use petrel_base::secret::published;

use crate::params::{Field, Parameters};

/// The range of a mask's coefficients, ±(ξ − 1).
#[inline(always)]
pub(crate) fn mask_range(params: &Parameters) -> Field {
    params.mask_field()
}

/// Whether some mask value is above `bound`, without showing which.
///
/// Adding bits only raises it, so the attempt fails whatever the challenge. This spares nearly half
/// of the transforms and hashes. For any sum v of k bits, the masks that pass, -B - v to B - v, all
/// lie at or below B, so both this test and the later one are independent of the key.
pub(crate) fn any_above(values: &[i32], bound: i32) -> bool {
    let signs = values.iter().fold(0, |signs, value| signs | (bound - value));
    published(
        "it depends only on a mask, and every accepted one passes",
        core::hint::black_box(signs) < 0,
    )
}

/// Step 6 of Sig: whether all values lie within ±`bound`, without showing which do not, or on which
/// side.
pub(crate) fn is_accepted(values: &[i32], bound: i32) -> bool {
    let signs = values.iter().fold(0, |signs, value| signs | (bound - value) | (bound + value));
    // Keeps the compiler from turning the sign test into an early exit.
    published("every sum of secret vectors is as likely to pass", core::hint::black_box(signs) >= 0)
}
