//! Solves fG - gF = q by field norms.
//!
//! Let f' be the norm of f, so that f'(X²) = f(X)f(-X). If F' solves the equation for f' and g',
//! then F = F'(X²)g(-X) solves it for f and g. Dividing by f,
//!
//! ```text
//! F/f = (F'/f')(X²) · (fg)(-X)
//! ```
//!
//! F matters only up to multiples of f, so the ratio F/f matters only mod 1. We therefore lift that
//! ratio, in fixed point, and drop its integer part at each level. That replaces Babai's reduction
//! by a truncation: no level divides or uses floats, the error has a simple bound, and the solver
//! never gives up on a pair whose resultants are coprime.

use std::vec::Vec;

use petrel_base::cpu::Backend;
use zeroize::Zeroizing;

use super::wide::{DIGIT_BITS, Wide};
use crate::spectrum::{Poly, Spectrum, energy, nearest};
use crate::{MODULUS, kernels};

/// The last ratio is within 2^-32. Multiplying by f, whose sizes sum to under 2^15, leaves F clear.
const FINAL_BITS: usize = 32;

/// The F for which μ = (f*F + g*G)/(f*f + g*g) has coefficients within ±½, or nothing if the
/// resultants of f and g share a factor.
pub(super) fn solve(backend: Backend, pair: [&Poly; 2], spectra: &[Spectrum; 2]) -> Option<Poly> {
    let [f, g] = spectra;
    let degree = pair[0].len();
    let product = Spectrum::from_slots(degree, |i| f.slot(i) * g.slot(i)).rounded(backend);
    let mut ratio = ratio_mod_one(pair.map(|poly| Wide::from_i16(poly)), Wide::from_i16(&product))?;

    // μ = F/f + q·g*/(f·D). Taking its nearest integers from F/f is the one Babai step.
    let correction = Spectrum::from_slots(degree, |i| {
        let scale = f64::from(MODULUS) / (f.slot(i).energy() * energy(f, g, i));
        (f.slot(i) * g.slot(i)).conjugate().scale(scale)
    });
    for (ratio, correction) in ratio.iter_mut().zip(correction.coefficients(backend).iter()) {
        *ratio -= f64::from(nearest(*ratio + correction));
    }
    kernels::fft_in_place(backend, &mut ratio);
    let ratio = Spectrum(ratio);
    Some(Spectrum::from_slots(degree, |i| ratio.slot(i) * f.slot(i)).rounded(backend))
}

/// The coefficients of F/f mod 1, for any solution F. `product` is fg.
fn ratio_mod_one(pair: [Wide; 2], mut product: Wide) -> Option<Zeroizing<Vec<f64>>> {
    let [f_resultant, g_resultant] = pair.map(Wide::resultant);
    let g_inverse = g_resultant.inverse_mod(&f_resultant)?;

    // A level multiplies the error from below by the sum of its product's sizes, and adds as much
    // again at most by truncating.
    let digits_for = |bits: usize| (bits + 1).div_ceil(DIGIT_BITS);
    let (mut levels, mut bits) = (Vec::new(), FINAL_BITS);
    while product.degree() > 1 {
        let norm = product.field_norm();
        let loss = product.bits() + product.degree().ilog2() as usize + 1;
        levels.push((core::mem::replace(&mut product, norm), digits_for(bits)));
        bits += loss;
    }

    // At degree one, F = -q/g mod f. The ratio is scaled by `digits` digits throughout.
    let mut digits = digits_for(bits);
    let numerator = g_inverse.mul(&Wide::from_i16(&[-(MODULUS as i16)])).shifted_up(digits);
    let mut ratio = numerator.div_rem(&f_resultant).0.digit_range(0..digits);
    for (product, kept) in levels.into_iter().rev() {
        ratio = ratio.lift(&product).digit_range(digits - kept..digits);
        digits = kept;
    }
    Some(ratio.into_fractions())
}
