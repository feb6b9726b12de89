//! Key generation (Algorithms 1 and 2), in constant time.
//!
//! A candidate pair meets a series of tests, and each test's verdict on the whole pair is public.
//! The pair that is kept passed them all, so its verdicts say nothing. A pair that fails is never
//! repaired, and the next has fresh coins, so the failures say nothing about the key either.
//!
//! The tests come in this order:
//!
//! 1. f(1) or g(1) is odd, and all coefficients fit their fields.
//! 2. The pair has the quality α.
//! 3. f is invertible mod q.
//! 4. The resultants of f and g are coprime.
//! 5. F fits, and the basis passes the checks of loading.

mod modular;
mod ntru;
mod wide;

use std::vec;

use petrel_base::cpu::Backend;
use petrel_base::random::Coins;
use petrel_base::secret::published;
use zeroize::Zeroizing;

use crate::codec::{self, Basis};
use crate::ntt_poly::NttPoly;
use crate::params::Params;
use crate::spectrum::{Poly, Spectrum, has_quality};
use crate::{MODULUS, kernels};

/// New keys keep this far inside the quality bounds, so that no platform refuses to load them.
const QUALITY_MARGIN: f64 = 1.0 / (1 << 20) as f64;

/// One round of Algorithm 1: f, g and F, or nothing if the pair fails a test. The caller must still
/// check that G is within ±127.
pub(crate) fn try_basis(backend: Backend, params: &Params, coins: &mut Coins) -> Option<Basis> {
    let require = |holds: bool| published("a pair that fails is discarded", holds).then_some(());
    let [f, g] = draw_pair(backend, params, coins);
    // If f(1) and g(1) are both even then so are both resultants, and fG - gF = q has no solution.
    let fits = |poly: &Poly| codec::fits(poly, params.secret.small_bits);
    require((ntru::parity(&f) | ntru::parity(&g) == 1) & fits(&f) & fits(&g))?;

    let (spectra, quality) =
        ([&f, &g].map(|poly| Spectrum::of(backend, poly)), params.secret.quality);
    require(has_quality(&spectra[0], &spectra[1], quality, -QUALITY_MARGIN))?;

    // f must be invertible mod q. Loading tests that too, but a failure here saves the solver's
    // time.
    require(NttPoly::new(backend, &params.ntt, f.clone()).invert(backend))?;

    let big_f = ntru::solve(backend, quality, [&f, &g], &spectra)?;
    require(codec::fits_big(&big_f)).map(|()| [f, g, big_f])
}

/// The draw of Algorithm 2, PairGen: f and g are chosen in the Fourier domain, and their
/// coefficients are rounded.
fn draw_pair(backend: Backend, params: &Params, coins: &mut Coins) -> [Poly; 2] {
    let squared_radii = params.secret.radii.map(|r| r * r * f64::from(MODULUS));
    // A record of 128 bytes serves four of the d/2 slots.
    let mut records = Zeroizing::new(vec![0u8; params.degree / 8 * 128]);
    coins.fill(&mut records);
    let (mut f, mut g) = (Spectrum::zero(params.degree), Spectrum::zero(params.degree));
    kernels::annulus_points(backend, records.as_chunks().0, squared_radii, &mut f.0, &mut g.0);
    [f.rounded(backend), g.rounded(backend)]
}

#[cfg(test)]
mod tests;
