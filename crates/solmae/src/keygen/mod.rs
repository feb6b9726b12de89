//! Key generation (Algorithms 1 and 2). It is variable-time.

mod ntru;
mod wide;

use std::vec;

use petrel_base::cpu::Backend;
use petrel_base::random::Coins;
use zeroize::Zeroizing;

use crate::codec::{self, Basis};
use crate::params::Params;
use crate::spectrum::{Poly, Spectrum, has_quality};
use crate::{MODULUS, kernels};

/// New keys keep this far inside the quality bounds, so that no platform refuses to load them.
const QUALITY_MARGIN: f64 = 1.0 / (1 << 20) as f64;

/// One try at a basis. The caller must still check that f is invertible and that G fits.
pub(crate) fn try_basis(backend: Backend, params: &Params, coins: &mut Coins) -> Option<Basis> {
    let [f, g] = draw_pair(backend, params, coins);
    // If both sums are even then so are both resultants, and q is out of reach.
    let is_odd = |poly: &Poly| poly.iter().fold(0, |parity, x| parity ^ x) & 1 == 1;
    let fits = |poly: &Poly| codec::fits(poly, params.secret.small_bits);
    if !((is_odd(&f) || is_odd(&g)) && fits(&f) && fits(&g)) {
        return None;
    }
    let spectra = [&f, &g].map(|poly| Spectrum::of(backend, poly));
    if !has_quality(&spectra[0], &spectra[1], params.secret.quality, -QUALITY_MARGIN) {
        return None;
    }
    let big_f = ntru::solve(backend, [&f, &g], &spectra)?;
    codec::fits_big(&big_f).then_some([f, g, big_f])
}

/// PairGen's draw in the Fourier domain, rounded.
fn draw_pair(backend: Backend, params: &Params, coins: &mut Coins) -> [Poly; 2] {
    let (alpha, margin) = (params.secret.quality, params.secret.margin);
    let squared_radii = [1.0 / alpha + margin, alpha - margin].map(|r| r * r * f64::from(MODULUS));
    let mut records = Zeroizing::new(vec![0u8; params.degree / 8 * 128]);
    coins.fill(&mut records);
    let (mut f, mut g) = (Spectrum::zero(params.degree), Spectrum::zero(params.degree));
    kernels::annulus_points(backend, records.as_chunks().0, squared_radii, &mut f.0, &mut g.0);
    [f.rounded(backend), g.rounded(backend)]
}

#[cfg(test)]
mod tests;
