//! Entry points through which the fuzzer and the proofs choose the arithmetic's operands, which
//! through a signature they could not. Each runs on the current back end. Not a stable interface.

use petrel_base::cpu::Backend;

use super::chain::Scalars;
use super::curve::AffinePoint;
use super::field::FieldElement;
use super::kernels;
use super::table::{Table, Term};

/// a + b, a − b, a·b and 1/a, and whether a is a square.
pub fn field_results(a: &[u8; 32], b: &[u8; 32]) -> ([[u8; 32]; 4], bool) {
    let (backend, [a, b]) = (Backend::detect(), &[a, b].map(FieldElement::from_bytes));
    let results = [a + b, a - b, a * b, kernels::invert(backend, *a)];
    (results.map(FieldElement::to_bytes), kernels::is_square(backend, *a))
}

/// a·b and a², computed in lanes from signed limbs of 51 bits' weight, each below 2^62 in
/// magnitude.
pub fn lane_products(a: &[i64; 5], b: &[i64; 5]) -> [[u8; 32]; 2] {
    kernels::products(Backend::detect(), a, b).map(FieldElement::to_bytes)
}

/// The multiple of the point's negative, from its table. The scalar must be below ℓ.
pub fn multiple(point: &[u8; 32], scalar: &[u8; 32]) -> Option<[u8; 32]> {
    let table = Table::new(AffinePoint::decode_negative(point)?)?;
    let mut terms = [Term::IDENTITY; _];
    table.list_terms(scalar, &mut terms);
    Some(kernels::sum(Backend::detect(), &terms).to_affine().encode())
}

/// Whether `a` and `r` are points with `s`·B − `k`·A = R, by the chain. The scalars must be below
/// ℓ.
pub fn equation_holds(a: &[u8; 32], r: &[u8; 32], s: &[u8; 32], k: &[u8; 32]) -> bool {
    kernels::sums_to_identity(Backend::detect(), [a, r], &Scalars::new(s, k))
}

/// a + b, as the scalar field holds it.
#[inline(never)]
pub fn sum(a: &[u64; 4], b: &[u64; 4], result: &mut [u64; 4]) {
    *result = (&FieldElement::from_words(*a) + &FieldElement::from_words(*b)).to_words();
}

/// a − b, as the scalar field holds it.
#[inline(never)]
pub fn difference(a: &[u64; 4], b: &[u64; 4], result: &mut [u64; 4]) {
    *result = (&FieldElement::from_words(*a) - &FieldElement::from_words(*b)).to_words();
}

/// a·b, as the scalar field holds it.
#[inline(never)]
pub fn product(a: &[u64; 4], b: &[u64; 4], result: &mut [u64; 4]) {
    *result = (&FieldElement::from_words(*a) * &FieldElement::from_words(*b)).to_words();
}

/// The residue of a below p.
#[inline(never)]
pub fn residue(a: &[u64; 4], result: &mut [u64; 4]) {
    *result = FieldElement::from_words(*a).reduced().to_words();
}

/// Takes one of the chain's steps on a point in lanes, whose limb i is in `limbs[i]`.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(never)]
pub fn lane_step(step: usize, limbs: &mut [[u64; 8]; 5], rows: &[[u64; 4]; 8]) {
    kernels::step(Backend::detect(), step, limbs, rows);
}
