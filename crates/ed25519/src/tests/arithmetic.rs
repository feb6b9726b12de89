//! The field against big integers, and the curve against dalek.

use std::vec::Vec;

use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use num_bigint::BigUint;
use petrel_testkit::{SeededRng, on_each_backend, same_on_each_backend};

use super::super::compact::Compact;
use super::super::curve::AffinePoint;
use super::super::field::FieldElement;
use super::super::kernels::split_sum;
use super::super::kernels::twin::Twin;
use super::super::table::{Table, Term};
use super::super::{Arithmetic, gcd, kernels, narrow, scalar};
use super::KnownPoint;

pub(super) fn order() -> BigUint {
    BigUint::from_bytes_le((-Scalar::ONE).as_bytes()) + 1u8
}

pub(crate) fn p() -> BigUint {
    (BigUint::from(1u8) << 255) - 19u8
}

pub(crate) fn bytes_of(integer: &BigUint) -> [u8; 32] {
    let mut bytes = integer.to_bytes_le();
    assert!(bytes.len() <= 32);
    bytes.resize(32, 0);
    bytes.try_into().unwrap()
}

/// Values at which a carry, a borrow or a reduction changes, and random ones.
fn operands() -> Vec<BigUint> {
    let mut values = Vec::new();
    for offset in [0u8, 1, 18, 19, 20, 37, 38, 39] {
        let top = (BigUint::from(1u8) << 256) - 1u8;
        values.extend([offset.into(), p() - offset, p() + offset, top - offset]);
    }
    // Every pattern of full and empty words.
    values.extend((0..16).map(|mask| {
        let bytes: [u8; 32] = core::array::from_fn(|index| 255 * (mask >> (index / 8) & 1));
        BigUint::from_bytes_le(&bytes)
    }));
    let mut rng = SeededRng::new(1);
    values.extend((0..32).map(|_| BigUint::from_bytes_le(&rng.array::<32>())));
    values
}

fn element(integer: &BigUint) -> FieldElement {
    FieldElement::from_bytes(&bytes_of(integer))
}

#[test]
fn the_field_agrees_with_big_integers_over_the_whole_range() {
    let (operands, p) = (operands(), p());
    for (a, b) in operands.iter().flat_map(|a| operands.iter().map(move |b| (a, b))) {
        let (x, y) = (element(a), element(b));
        assert_eq!((&x + &y).to_bytes(), bytes_of(&((a + b) % &p)), "{a:x} + {b:x}");
        assert_eq!((&x - &y).to_bytes(), bytes_of(&((a + &p * 3u8 - b) % &p)), "{a:x} - {b:x}");
        assert_eq!((&x * &y).to_bytes(), bytes_of(&(a * b % &p)), "{a:x} * {b:x}");
        assert_eq!(x == y, a % &p == b % &p);
    }
}

#[test]
fn limbs_of_32_bits_agree_with_big_integers_over_the_whole_range() {
    let (mut operands, p) = (operands(), p());
    // Limbs at which a carry or the top limb's reduction changes, in random patterns.
    let (mut rng, edges) = (SeededRng::new(4), [0, 1, 2, 3, (1 << 31) - 1, 1 << 31, !1, !0]);
    operands.extend((0..100).map(|_| BigUint::new((0..8).map(|_| edges[rng.below(8)]).collect())));
    let limbs = |a| core::array::from_fn(|i| u32::from_le_bytes(bytes_of(a).as_chunks().0[i]));
    let residue = |x: narrow::Limbs| BigUint::from_slice(&narrow::residue(&x));
    let operands: Vec<_> = operands.iter().map(|a| (a, limbs(a))).collect();
    for (a, x) in &operands {
        assert_eq!(residue(*x), *a % &p, "{a:x}");
        for (b, y) in &operands {
            assert_eq!(residue(narrow::sum(x, y)), (*a + *b) % &p, "{a:x} + {b:x}");
            assert_eq!(
                residue(narrow::difference(x, y)),
                (*a + &p * 3u8 - *b) % &p,
                "{a:x} - {b:x}"
            );
            assert_eq!(residue(narrow::product(x, y)), *a * *b % &p, "{a:x} * {b:x}");
        }
    }
}

#[test]
fn both_reductions_agree_with_dalek_around_multiples_of_the_order() {
    let multiples = (0..260).map(|shift| order() << shift);
    let edges =
        multiples.flat_map(|multiple: BigUint| [&multiple - 1u8, &multiple + 1u8, multiple]);
    let mut rng = SeededRng::new(5);
    let random = (0..500).map(|_| rng.array::<64>().to_vec());
    for mut bytes in edges.map(|edge| edge.to_bytes_le()).chain(random).chain([[255; 64].into()]) {
        bytes.resize(64, 0);
        let integer = bytes.try_into().unwrap();
        let expected = Scalar::from_bytes_mod_order_wide(&integer).to_bytes();
        assert_eq!([Compact::reduce(&integer), scalar::reduce(&integer)], [expected; 2]);
    }
}

#[test]
fn the_compact_products_agree_with_dalek_on_every_digit_and_carry() {
    let key = KnownPoint::random(&mut SeededRng::new(6), 5);
    let compact = Compact::decode(&key.encoding()).unwrap();
    let mut scalars: Vec<_> = (0..=255).map(|byte| [byte; 32]).collect();
    scalars.iter_mut().for_each(|scalar| scalar[31] &= 0x0f);
    scalars.extend([(-Scalar::ONE).to_bytes(), Scalar::ONE.to_bytes(), [0; 32]]);
    for (s, k) in scalars.iter().zip(scalars.iter().rev()) {
        let [s_b, k_a] = [s, k].map(|scalar| Scalar::from_canonical_bytes(*scalar).unwrap());
        let expected = EdwardsPoint::mul_base(&s_b) - key.point() * k_a;
        assert_eq!(compact.evaluate(s, k).encode(), expected.compress().0, "{s:02x?}");
    }
}

/// Elements for the gcd, each with its negative.
fn gcd_operands() -> impl Iterator<Item = FieldElement> {
    // Powers of two and their neighbours give the longest runs of halvings and of swaps.
    let powers = (0..256).map(|exponent| BigUint::from(1u8) << exponent);
    let neighbours = powers.flat_map(|power: BigUint| [&power - 1u8, &power + 1u8, power]);
    // Near a simple fraction of p, a step soon meets equal leading bits, and may compare wrongly.
    let mut rng = SeededRng::new(2);
    let mut near_fraction = |bits: usize| {
        let noise = BigUint::from_bytes_le(&rng.array::<32>()) >> (256 - bits);
        p() * (1 + rng.below(64)) / (65 + rng.below(64)) + noise
    };
    let mut integers: Vec<_> = (0..3000).map(|index| near_fraction(index % 200)).collect();
    integers.extend((0..3000).map(|_| BigUint::from_bytes_le(&rng.array::<32>())));
    integers.extend(operands().into_iter().chain(neighbours));
    integers.into_iter().flat_map(|integer| [element(&integer), -&element(&integer)])
}

#[test]
fn every_element_but_zero_has_its_inverse() {
    for (index, x) in gcd_operands().enumerate() {
        let inverse = same_on_each_backend(|backend| kernels::invert(backend, x));
        if x == FieldElement::ZERO {
            assert_eq!(inverse, FieldElement::ZERO);
        } else {
            assert_eq!(&inverse * &x, FieldElement::ONE, "{x:x?}");
        }
        assert_eq!(gcd::invert_within(index % 16, x), inverse, "with a lower cap");
    }
}

#[test]
fn squares_are_told_as_by_eulers_criterion() {
    for (index, x) in gcd_operands().enumerate() {
        // The power (p − 1)/2 = 4 · (p − 5)/8 + 2.
        let expected =
            x.power_p_minus_5_over_8().squared_then_times(2, &(&x * &x)) != -&FieldElement::ONE;
        on_each_backend(|backend| assert_eq!(kernels::is_square(backend, x), expected, "{x:x?}"));
        if index % 16 == 0 {
            let power = BigUint::from_bytes_le(&x.to_bytes()).modpow(&(p() >> 1), &p());
            assert_eq!(expected, power != p() - 1u8, "{x:x?}");
        }
    }
}

#[test]
fn points_decode_as_in_dalek() {
    let mut points = 0;
    for bytes in operands().iter().map(bytes_of) {
        let expected = CompressedEdwardsY(bytes).decompress().map(|point| (-point).compress().0);
        assert_eq!(AffinePoint::decode_negative(&bytes).map(|point| point.encode()), expected);
        points += usize::from(expected.is_some());
    }
    assert!((20..60).contains(&points));
}

#[test]
fn every_entry_of_a_table_serves_with_either_sign() {
    let mut rng = SeededRng::new(3);
    let known = KnownPoint::random(&mut rng, 3);
    let table = Table::new(AffinePoint::decode_negative(&known.encoding()).unwrap()).unwrap();
    // One byte repeated takes every row through every digit. Random scalars vary the carries.
    let mut scalars: Vec<_> = (0..=255).map(|byte| [byte; 32]).collect();
    scalars.extend((0..64).map(|_| rng.array()));
    scalars.iter_mut().for_each(|scalar| scalar[31] &= 0x0f);
    scalars.push((-Scalar::ONE).to_bytes());
    for scalar in scalars {
        let expected = (-known.point() * Scalar::from_canonical_bytes(scalar).unwrap()).compress();
        let mut terms = [Term::IDENTITY; _];
        table.list_terms(&scalar, &mut terms);
        let mut sums = on_each_backend(|backend| kernels::sum(backend, &terms));
        sums.extend([split_sum::sum::<Twin<4>>(&terms), split_sum::sum::<Twin<8>>(&terms)]);
        for sum in sums {
            assert_eq!(sum.to_affine().encode(), expected.0, "{scalar:02x?}");
        }
    }
}
