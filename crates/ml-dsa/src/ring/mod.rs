//! Polynomials modulo q and X^256 + 1, with one type for each form that they take.
//!
//! The forms share their storage, so that a transform works in place. This file states the bound on
//! each form, and debug builds check it on every back end.

use petrel_base::cpu::Backend;

use crate::field::{Q, montgomery_reduce, reduce_partly};
use crate::kernels;
use crate::params::N;

/// The bound on the magnitude of a transform's slots. They start below q, and each of the eight
/// layers adds a product below 33q/32.
pub(crate) const NTT_BOUND: i32 = 10 * Q;

/// A polynomial, as its coefficients.
#[derive(Clone)]
#[cfg_attr(target_pointer_width = "64", repr(align(32)))]
pub(crate) struct Poly(pub(crate) [i32; N]);

/// A transformed polynomial, as 256 slots in the standard's order, below [`NTT_BOUND`] in
/// magnitude.
#[derive(Clone)]
#[allow(unreachable_pub, missing_debug_implementations, reason = "a sealed trait names it")]
pub struct NttPoly(Poly);

/// A sum of products of transformed polynomials. Montgomery reduction has divided it by 2^32, which
/// the inverse transform makes good.
#[allow(unreachable_pub, missing_debug_implementations, reason = "a sealed trait names it")]
pub struct Product(Poly);

impl NttPoly {
    pub(crate) const ZERO: Self = Self(Poly([0; N]));

    /// Algorithm 41, NTT, of the coefficients that `fill` writes: all 256, below q in magnitude.
    #[inline]
    pub(crate) fn set_to_transform<T>(
        &mut self,
        backend: Backend,
        fill: impl FnOnce(&mut Poly) -> T,
    ) -> T {
        let result = fill(&mut self.0);
        transform(backend, &mut self.0);
        result
    }

    /// Sets the slots from `start` on to `values`, which are in [0, q).
    #[cfg(feature = "alloc")]
    pub(crate) fn set_slots(&mut self, start: usize, values: &[i32]) {
        debug_assert!(all_below(Q, values));
        self.0.0[start..][..values.len()].copy_from_slice(values);
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[i32; N] {
        &self.0.0
    }
}

impl Product {
    pub(crate) const ZERO: Self = Self(Poly([0; N]));

    /// Becomes the inner product of `row` and `vector`, which have at most eight entries. The slots
    /// of all but the last entry of `row` are below q in magnitude.
    ///
    /// A slot's sum is then below (7·10 + 10·10)q² < 2^32·q/3, and its reduction below 5q/6.
    #[cfg(feature = "alloc")]
    pub(crate) fn set_to_inner_product(
        &mut self,
        backend: Backend,
        row: &[NttPoly],
        vector: &[NttPoly],
    ) {
        debug_assert!(row.len() == vector.len() && row.len() <= 8);
        debug_assert!(row.iter().rev().skip(1).all(|entry| all_below(Q, entry.slots())));
        kernels::inner_product(backend, row, vector, &mut self.0.0);
        debug_assert!(all_below(Q, &self.0.0));
    }

    /// Starts a sum, term by term: becomes the product of `factor` and the transform of what `fill`
    /// writes. Each term, here and in [`add_terms`](Self::add_terms), is below q in magnitude.
    pub(crate) fn start_sum(
        &mut self,
        backend: Backend,
        fill: impl FnOnce(&mut Poly),
        factor: &NttPoly,
    ) {
        fill(&mut self.0);
        transform(backend, &mut self.0);
        for (slot, &factor) in self.0.0.iter_mut().zip(factor.slots()) {
            *slot = montgomery_reduce(i64::from(*slot) * i64::from(factor));
        }
        debug_assert!(all_below(Q, &self.0.0));
    }

    /// Adds, to the slots from `start` on, the products of `values` and the same slots of `factor`.
    /// The values are in [0, q). A sum has at most eight terms.
    pub(crate) fn add_terms(&mut self, start: usize, values: &[i32], factor: &NttPoly) {
        debug_assert!(all_below(Q, values));
        let factors = &factor.slots()[start..];
        for ((slot, &value), &factor) in self.0.0[start..].iter_mut().zip(values).zip(factors) {
            *slot += montgomery_reduce(i64::from(value) * i64::from(factor));
        }
    }

    /// Ends a sum, by bringing it below q in magnitude.
    pub(crate) fn finish_sum(&mut self) {
        debug_assert!(all_below(8 * Q, &self.0.0));
        self.0.0.iter_mut().for_each(|slot| *slot = reduce_partly(*slot));
    }

    /// Algorithm 42, NTT⁻¹, which uses the product up. The coefficients are in [0, q).
    ///
    /// The slots must be below q in magnitude. Eight layers of unreduced sums take them to less
    /// than 256q, which is just below 2^31.
    pub(crate) fn invert(&mut self, backend: Backend) -> &Poly {
        debug_assert!(all_below(Q, &self.0.0));
        kernels::inverse_ntt(backend, &mut self.0.0);
        debug_assert!(self.0.0.iter().all(|coefficient| (0..Q).contains(coefficient)));
        &self.0
    }
}

fn transform(backend: Backend, poly: &mut Poly) {
    debug_assert!(all_below(Q, &poly.0));
    kernels::ntt(backend, &mut poly.0);
    debug_assert!(all_below(NTT_BOUND, &poly.0));
}

fn all_below(bound: i32, values: &[i32]) -> bool {
    values.iter().map(|value| value.unsigned_abs()).max() < Some(bound.unsigned_abs())
}

#[cfg(all(test, feature = "std"))]
mod tests;
