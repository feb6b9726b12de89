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
//!
//! Every length is fixed by the set's quality α alone. A slot has |f̂|² + |ĝ|² ≤ qα², so |f̂| and
//! |ĝ| are at most α√q, and |f̂ĝ| is at most qα²/2. A slot of a norm is the product of two slots,
//! so each level squares those bounds, and no coefficient is larger than the largest slot. So no
//! pair of that quality can overflow.

use core::hint::black_box;
use std::vec::Vec;

use petrel_base::cpu::Backend;
use zeroize::Zeroizing;

use super::modular::{self, ERROR_BITS};
use super::wide::{DIGIT_BITS, Wide, digits_for};
use crate::spectrum::{Poly, Spectrum, energy, nearest, reciprocals};
use crate::{MODULUS, kernels};

/// The last ratio is known to within 2^-32. The magnitudes of f's coefficients sum to under 2^15,
/// so the error in F is under 2^-17, and rounding removes it.
const FINAL_BITS: usize = 32;
/// Extra precision for rounding errors. Rounding up to 2^10 coefficients errs by under 2^5 units in
/// the Euclidean norm, and fewer than 2^4 levels round.
const GUARD_BITS: usize = 5 + 4;

/// The F for which μ = (f*F + g*G)/(f*f + g*g) has coefficients within ±½, or nothing if the
/// resultants of f and g share a factor. No slot's energy may be above q·`quality`².
pub(super) fn solve(
    backend: Backend,
    quality: f64,
    [f, g]: [&Poly; 2],
    [f_hat, g_hat]: &[Spectrum; 2],
) -> Option<Poly> {
    let (degree, q) = (f.len(), f64::from(MODULUS));
    // The first resultant must be odd, as it is when its polynomial's sum is. So we solve for a
    // pair (a, b) that is either (f, g) or (g, f). The exchange only negates μ.
    let exchange = black_box(parity(f) - 1);
    let [a, b] = [(f, g), (g, f)].map(|(own, other)| -> Poly {
        let select = |(own, other): (&i16, &i16)| own ^ (own ^ other) & exchange;
        Zeroizing::new(own.iter().zip(other.iter()).map(select).collect())
    });
    let product = Spectrum::from_slots(degree, |i| f_hat.slot(i) * g_hat.slot(i));
    let mut mu = ratio_mod_one(&Sizes::new(quality), [&a, &b], &product.clone().rounded(backend))?;

    // For (a, b), μ is that ratio plus q·b*/(a·D). Dropping its nearest integers is the one Babai
    // step.
    let a_hat = Spectrum::of(backend, &a);
    let over_a = reciprocals(backend, degree, |i| a_hat.slot(i).energy());
    let over_energy = reciprocals(backend, degree, |i| energy(f_hat, g_hat, i));
    let correction = Spectrum::from_slots(degree, |i| {
        product.slot(i).conjugate().scale(q * over_a[i] * over_energy[i])
    });
    let sign = f64::from(exchange | 1);
    for (mu, correction) in mu.iter_mut().zip(correction.coefficients(backend).iter()) {
        let unreduced = sign * (*mu + correction);
        *mu = unreduced - f64::from(nearest(unreduced));
    }

    // F = μf - q·g*/D.
    kernels::fft_in_place(backend, &mut mu);
    let mu = Spectrum(mu);
    let big_f = Spectrum::from_slots(degree, |i| {
        mu.slot(i) * f_hat.slot(i) - g_hat.slot(i).conjugate().scale(q * over_energy[i])
    });
    Some(big_f.rounded(backend))
}

/// The sum of the coefficients mod 2, which is also the resultant mod 2.
pub(super) fn parity(poly: &[i16]) -> i16 {
    poly.iter().fold(0, |parity, x| parity ^ x) & 1
}

/// Public bounds, in bits, at each depth of the descent.
pub(super) struct Sizes {
    /// log2 of the largest energy in a slot.
    energy_bits: f64,
}

impl Sizes {
    pub(super) fn new(quality: f64) -> Self {
        Self { energy_bits: (f64::from(MODULUS) * quality * quality).log2() }
    }

    /// Bounds the slots of the norm of f, or of g.
    pub(super) fn factor(&self, depth: u32) -> usize {
        (0.5 * self.energy_bits * f64::from(1 << depth)) as usize + 1
    }

    /// Bounds the slots of the norm of fg.
    pub(super) fn product(&self, depth: u32) -> usize {
        ((self.energy_bits - 1.0) * f64::from(1 << depth)) as usize + 1
    }

    /// The precision of the ratio. In the Euclidean norm, each lift that is still to come
    /// multiplies an error by at most its product's largest slot.
    fn ratio(&self, depth: u32) -> usize {
        let loss = (self.energy_bits - 1.0) * f64::from((1 << depth) - 1);
        FINAL_BITS + GUARD_BITS + loss as usize + 1
    }
}

/// The coefficients of F/f mod 1, for any solution F. `product` is fg, and the sum of f is odd.
fn ratio_mod_one(sizes: &Sizes, pair: [&Poly; 2], product: &Poly) -> Option<Zeroizing<Vec<f64>>> {
    let deepest = product.len().ilog2();
    let [f_resultant, g_resultant] = pair.map(|poly| {
        let descend = |norm: Wide, depth| norm.field_norm(digits_for(sizes.factor(depth)));
        (1..=deepest).fold(Wide::from_i16(poly), descend).into_integer()
    });

    // At degree one, F = -q/g mod f.
    let mut ratio = Wide::from_integer(modular::fraction(
        -i64::from(MODULUS),
        [&f_resultant, &g_resultant],
        sizes.factor(deepest),
        (sizes.ratio(deepest) + ERROR_BITS).div_ceil(DIGIT_BITS),
    )?);

    let mut products = std::vec![Wide::from_i16(product)];
    for depth in 1..deepest {
        products.push(products[depth as usize - 1].field_norm(digits_for(sizes.product(depth))));
    }
    for (depth, product) in (0..deepest).zip(&products).rev() {
        ratio = ratio.lift(product, sizes.ratio(depth).div_ceil(DIGIT_BITS));
    }
    Some(ratio.into_fractions())
}
