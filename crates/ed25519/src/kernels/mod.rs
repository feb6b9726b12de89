//! The hot loops, and their choice of back end. All take only public data.
//!
//! The vector forms are written once, over the registers of `lanes`: `field` multiplies in every
//! lane, `split_sum` gives each lane a point, and `quad` spreads one point over four lanes, of
//! which `paired_chain` runs two side by side.

#[cfg(any(test, feature = "testing", all(target_arch = "x86_64", target_feature = "sse2")))]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "`products` uses a part"))]
mod field;
#[cfg(any(test, feature = "testing", all(target_arch = "x86_64", target_feature = "sse2")))]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "`products` uses a part"))]
mod lanes;
#[cfg(any(test, all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) mod paired_chain;
#[cfg(any(test, all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) mod quad;
#[cfg(any(test, all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) mod split_sum;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(any(test, feature = "testing"))]
pub(super) mod twin;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod x86;

use super::chain::{self, Scalars};
use super::curve::Point;
use super::field::FieldElement;
use super::table::Term;
use super::{gcd, jacobi};

petrel_base::kernels! {
    /// Starts to bring the entries into the L1 cache, so that their misses overlap.
    pub(super) fn prefetch(terms: &[Term<'_>]) {
        portable: read_both_ends,
        avx2: x86::prefetch,
    }

    /// The sum of `terms`, whose number is a multiple of eight and not zero.
    pub(super) fn sum(terms: &[Term<'_>]) -> Point {
        portable: sum_in_turn,
        avx2: split_sum::sum::<x86::Fma4>,
        avx512: split_sum::sum::<x86::Ifma8>,
    }

    /// Whether A and R are on the curve, and the sum of the four products is the identity.
    pub(super) fn sums_to_identity(a_and_r: [&[u8; 32]; 2], scalars: &Scalars) -> bool {
        portable: chain::sums_to_identity::<Point>,
        avx2: chain::sums_to_identity::<quad::QuadPoint<x86::Fma4>>,
        avx512: paired_chain::sums_to_identity::<x86::Ifma8>,
    }

    // These two are scalar code, which gains from the shifts and the bit counts of BMI.

    /// 1/`x`, or zero if `x` is zero.
    pub(super) fn invert(x: FieldElement) -> FieldElement {
        portable: gcd::invert,
        avx2: gcd::invert,
    }

    /// Whether `x` has a square root.
    pub(super) fn is_square(x: FieldElement) -> bool {
        portable: jacobi::is_square,
        avx2: jacobi::is_square,
    }
}

fn read_both_ends(terms: &[Term<'_>]) {
    for Term { addend, .. } in terms {
        core::hint::black_box(addend.halves[0].to_words()[0] ^ addend.dxy.to_words()[3]);
    }
}

fn sum_in_turn(terms: &[Term<'_>]) -> Point {
    let mut sum = Point::IDENTITY;
    for term in terms {
        sum = sum.plus(term.addend, term.negated);
    }
    sum
}

#[cfg(feature = "testing")]
petrel_base::kernels! {
    /// a·b and a², from loose limbs.
    pub(super) fn products(a: &[i64; 5], b: &[i64; 5]) -> [FieldElement; 2] {
        portable: products_in::<twin::Twin<8>>,
        avx2: products_in::<x86::Fma4>,
        avx512: products_in::<x86::Ifma8>,
    }
}

#[cfg(feature = "testing")]
#[inline(always)]
fn products_in<V: lanes::Lanes>(a: &[i64; 5], b: &[i64; 5]) -> [FieldElement; 2] {
    let mut factors = [field::Loose([V::splat(0); 5]); 2];
    for (factor, limbs) in factors.iter_mut().zip([a, b]) {
        for (register, limb) in factor.0.iter_mut().zip(limbs) {
            *register = V::splat(limb.cast_unsigned());
        }
    }
    let (a, b) = (factors[0].tight(), factors[1].tight());
    [a.times(&b).to_elements::<1>()[0], a.squared().to_elements::<1>()[0]]
}

#[cfg(all(feature = "testing", target_arch = "x86_64", target_feature = "sse2"))]
petrel_base::kernels! {
    /// One step on the point with these loose limbs, for the proof of their bounds.
    pub(super) fn step(step: usize, limbs: &mut [[u64; 8]; 5], rows: &[[u64; 4]; 8]) {
        portable: step_in::<twin::Twin<8>>,
        avx2: step_in::<x86::Fma4>,
        avx512: step_in::<x86::Ifma8>,
    }
}

/// Steps 0 to 3 add the point's own addend, with each pair of signs. Step 4 adds `rows`, step 5
/// doubles, step 6 loads `rows`, and step 7 is that of an exponentiation.
#[cfg(all(feature = "testing", target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn step_in<V: lanes::Quad>(step: usize, limbs: &mut [[u64; 8]; 5], rows: &[[u64; 4]; 8]) {
    use chain::ChainPoint;
    let mut point = quad::QuadPoint(field::Loose([V::splat(0); 5]));
    for (limb, words) in point.0.0.iter_mut().zip(&*limbs) {
        *limb = V::load(words);
    }
    match step {
        ..4 => point.add_signed(&point.to_addend().0, [step & 1 == 1, step & 2 == 2]),
        4 => point.add_signed(&field::Tight::from_rows(rows), [false, true]),
        5 => point.double(true),
        6 => point.0 = field::Loose::from_rows(rows),
        _ => point.0 = point.0.tight_sum().squared().tight_sum().times(&point.0.tight_sum()),
    }
    for (limb, words) in point.0.0.into_iter().zip(limbs) {
        limb.store(words);
    }
}
