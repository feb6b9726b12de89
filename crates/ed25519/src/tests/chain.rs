//! The half-size scalars against big integers, and the chain over them against dalek.

use std::vec::Vec;

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::{EdwardsPoint, Scalar};
use num_bigint::BigUint;
use petrel_testkit::{SeededRng, same_on_each_backend};

use super::super::affine_addend::Addend;
use super::super::chain::{self, BASE_MULTIPLES, Scalars};
use super::super::curve::AffinePoint;
use super::super::halving::Fraction;
use super::super::kernels::paired_chain;
use super::super::kernels::quad::QuadPoint;
use super::super::kernels::twin::Twin;
use super::super::{kernels, scalar};
use super::KnownPoint;
use super::arithmetic::{bytes_of, order};

/// The numerator and the denominator of `k`, after checking all that `Fraction` promises.
#[track_caller]
fn checked_fraction(k: &BigUint) -> [BigUint; 2] {
    let Fraction { is_negative, numerator, denominator } =
        Fraction::of(scalar::words_of(&bytes_of(k)));
    let integer =
        |words: [u64; 4]| BigUint::from_bytes_le(words.map(u64::to_le_bytes).as_flattened());
    let (numerator, denominator, modulus) =
        (integer(numerator), integer(denominator), order() * 8u8);
    assert!(denominator.bit(0) && denominator < order(), "{k:x}");
    let signed = if is_negative { &modulus - &numerator } else { numerator.clone() };
    assert_eq!(&denominator * k % &modulus, signed % &modulus, "{k:x}");
    [numerator, denominator]
}

/// Scalars that are short or sparse, or so near a fraction of 8ℓ that Euclid's algorithm meets a
/// huge quotient, early or late. Many of them do not halve.
fn awkward_scalars() -> Vec<BigUint> {
    let one = || BigUint::from(1u8);
    let mut scalars = std::vec![BigUint::ZERO, order() - 1u8, order() - 2u8];
    scalars.extend((0..253).step_by(7).flat_map(|bits| [one() << bits, (one() << bits) - 1u8]));
    let mut rng = SeededRng::new(1);
    for bits in (4..140).step_by(3) {
        let denominator =
            BigUint::from_bytes_le(&rng.array::<32>()) >> (256 - bits) | one() << bits;
        let numerator = (BigUint::from_bytes_le(&rng.array::<32>()) % (&denominator / 8u8)) | one();
        let near = order() * 8u8 * numerator / denominator;
        scalars.extend([&near + 1u8, &near + (one() << (230 - bits)), near]);
    }
    scalars.retain(|scalar| *scalar < order());
    scalars
}

#[test]
fn random_scalars_halve() {
    let mut rng = SeededRng::new(2);
    let random = (0..5000).map(|_| BigUint::from_bytes_le(&rng.array::<64>()) % order());
    let bits: Vec<_> = random.map(|k| checked_fraction(&k).map(|it| it.bits())).collect();
    let longer = bits.iter().map(|[numerator, denominator]| *numerator.max(denominator));
    assert!(longer.clone().all(|bits| bits <= 145));
    assert!(longer.sum::<u64>() < 129 * 5000);
}

#[test]
fn the_chain_accepts_the_right_point_and_no_other_whether_or_not_the_scalar_halves() {
    let (mut rng, mut longest) = (SeededRng::new(3), 0);
    let mut scalars = awkward_scalars();
    scalars.extend((0..32).map(|_| BigUint::from_bytes_le(&rng.array::<64>()) % order()));
    for (index, k) in scalars.iter().enumerate() {
        longest = longest.max(checked_fraction(k)[0].bits());
        let key = KnownPoint::random(&mut rng, index % 8);
        let random = Scalar::from_bytes_mod_order_wide(&rng.array());
        let s = [random, random, random, Scalar::ZERO, -Scalar::ONE][index % 5];
        let k = Scalar::from_canonical_bytes(bytes_of(k)).unwrap();
        let (right, scalars) = (
            EdwardsPoint::mul_base(&s) - key.point() * k,
            Scalars::new(s.as_bytes(), k.as_bytes()),
        );
        let accepts = |r: EdwardsPoint| {
            let points = [&key.encoding(), &r.compress().0];
            let by_twin = chain::sums_to_identity::<QuadPoint<Twin<4>>>(points, &scalars);
            assert_eq!(paired_chain::sums_to_identity::<Twin<8>>(points, &scalars), by_twin);
            let verdict =
                same_on_each_backend(|it| kernels::sums_to_identity(it, points, &scalars));
            assert_eq!(by_twin, verdict);
            verdict
        };
        assert!(accepts(right), "{k:?}");
        assert!(!accepts(right + ED25519_BASEPOINT_POINT), "{k:?}");
        // With S = 0 this makes the paired chain's two sums equal, where they must be opposite.
        assert!(right == -right || !accepts(-right), "{k:?}");
        // An even denominator would let the point of order 2 pass.
        for torsion in [4, 1 + index % 7] {
            assert!(!accepts(right + EIGHT_TORSION[torsion]), "{k:?}");
        }
    }
    assert!(longest >= 252);
}

#[test]
fn the_stored_multiples_of_the_base_point_are_those_of_dalek() {
    let values = |Addend { halves: [a, b], dxy }| [a, b, dxy].map(|value| value.to_bytes());
    let shifts = [Scalar::ONE, Scalar::from(u128::MAX) + Scalar::ONE];
    for (multiples, shift) in BASE_MULTIPLES.iter().zip(shifts) {
        for (stored, odd) in multiples.iter().zip((1u8..).step_by(2)) {
            let negative = -EdwardsPoint::mul_base(&(shift * Scalar::from(odd)));
            let point = AffinePoint::decode_negative(&negative.compress().0).unwrap();
            assert_eq!(values(*stored), values(point.to_addend()));
        }
    }
}
