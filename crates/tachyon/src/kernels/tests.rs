//! Each kernel against its definition, on each back end, at the extremes of its inputs.
//!
//! Test builds check for overflow, so the portable runs also show that no lazy sum leaves 32 bits.

use std::vec;
use std::vec::Vec;

use petrel_testkit::{SeededRng, on_each_backend, same_on_each_backend};

use super::*;
use crate::ring::MAX_INPUT;
use crate::tests::ALL_SETS;
use crate::tests::model::{evaluate, pack_bits, slot_points};

#[test]
fn transforms_evaluate_extreme_polynomials() {
    let mut rng = SeededRng::new(1);
    for params in ALL_SETS {
        let (ring, n, q) = (&params.ring, params.degree(), i64::from(params.modulus()));
        let points = slot_points(ring);
        let mut inputs = vec![vec![MAX_INPUT; n], vec![-MAX_INPUT; n]];
        inputs.push((0..n).map(|_| [MAX_INPUT, -MAX_INPUT][rng.below(2)]).collect());
        inputs.extend([1, -1].map(|sign| greatest_growth(ring, MAX_INPUT, sign)));
        for input in inputs {
            let slots = same_on_each_backend(|backend| {
                let mut slots = input.clone();
                transform(backend, ring, &mut slots);
                slots
            });
            for (&slot, &point) in slots.iter().zip(&points) {
                assert_eq!(i64::from(slot).rem_euclid(q), evaluate(&input, point, q), "{params:?}");
            }
        }
    }
}

/// A polynomial within ±`bound` whose slot 0 gains the most that it can in every layer.
///
/// That slot is coefficient 0 plus one product a layer. With only the powers of two set, each of
/// them reaches its product untouched, so each can be chosen alone.
fn greatest_growth(ring: &Ring, bound: i32, sign: i32) -> Vec<i32> {
    let mut polynomial = vec![0; ring.degree()];
    polynomial[0] = sign * bound;
    for layer in 0..ring.degree().ilog2() {
        let gain = |&value: &i32| sign * ring.multiply(value, ring.roots[1 << layer]);
        polynomial[ring.degree() >> (layer + 1)] = (-bound..=bound).max_by_key(gain).unwrap();
    }
    polynomial
}

#[test]
fn hostile_signatures_drive_lazy_sums_high_but_within_the_proved_bound() {
    let lazy_sets: Vec<_> = ALL_SETS.into_iter().filter(|params| params.ring.lazy).collect();
    let names: Vec<_> = lazy_sets.iter().map(|params| params.name()).collect();
    assert_eq!(names, ["tachyon-l1", "tachyon-l3", "tachyon-l5", "tachyon-paper-128"]);
    for params in lazy_sets {
        let (q, layers) = (i64::from(params.modulus()), i64::from(params.degree().ilog2()));
        for sign in [1, -1] {
            let mut slots = greatest_growth(&params.ring, params.response_bound(), sign);
            portable::transform(&params.ring, &mut slots);
            let largest = slots.iter().map(|&slot| i64::from(slot).abs()).max().unwrap();
            assert!(largest > layers * q * 49 / 100, "{params:?} reached only {largest}");
            assert!(largest <= i64::from(MAX_INPUT) + layers * (3 * q / 4));
        }
    }
}

#[test]
fn products_with_roots_stay_within_three_quarters_of_q() {
    for params in ALL_SETS {
        let limit = 3 * i64::from(params.modulus()) / 4;
        for &root in params.ring.roots {
            for value in [i32::MIN, i32::MIN + 1, -1, 1, i32::MAX] {
                assert!(i64::from(params.ring.multiply(value, root)).abs() <= limit);
            }
        }
    }
}

#[test]
fn multiply_add_is_exact_at_every_corner() {
    for params in ALL_SETS {
        let (ring, q) = (&params.ring, params.ring.q);
        let slots = [i32::MIN, -q, 1 - q, -1, 0, 1, q, i32::MAX];
        for factor in [1 - q, -q / 2, -1, 0, 1, q / 2, q - 1] {
            for start in [0, 1, q / 2, q - 1] {
                let sums = same_on_each_backend(|backend| {
                    let mut sums = [start; 8];
                    multiply_add(backend, ring, &[factor; 8], &slots, &mut sums);
                    sums
                });
                for (sum, slot) in sums.into_iter().zip(slots) {
                    assert!((0..q).contains(&sum));
                    let gain = (i128::from(sum) - i128::from(start)) << 32;
                    assert_eq!((gain - i128::from(factor) * i128::from(slot)) % i128::from(q), 0);
                }
            }
        }
    }
}

#[test]
fn fields_of_every_width_pack_unpack_and_subtract() {
    let mut rng = SeededRng::new(2);
    for width in 2..=31 {
        let field = Field::below(u32::MAX >> (32 - width));
        let q = field.count;
        for len in [8, 16, 264] {
            let mut draw = || [0, q - 1, rng.below(q as usize) as i32][rng.below(3)];
            let (values, others): (Vec<_>, Vec<_>) = (0..len).map(|_| (draw(), draw())).unzip();
            let expected = pack_bits(&values, width);
            on_each_backend(|backend| {
                let mut packed = vec![0xa5; expected.len()];
                pack(backend, field, &values, &mut packed);
                assert_eq!(packed, expected, "width {width}");
                let mut unpacked = vec![-1; len];
                assert!(unpack(backend, field, &packed, &mut unpacked));
                assert_eq!(unpacked, values, "width {width}");
                let mut differences = others.clone();
                subtract_packed(backend, field, &packed, &mut differences);
                for ((difference, other), value) in differences.iter().zip(&others).zip(&values) {
                    assert_eq!(*difference, (other - value).rem_euclid(q), "width {width}");
                }
            });
        }
    }
}

#[test]
fn one_field_out_of_range_is_seen_wherever_it_is() {
    let fields = ALL_SETS.map(|params| [params.slot_field(), params.response_field()]);
    for &field in fields.as_flattened() {
        let all_ones = i32::MAX >> (31 - field.width);
        for position in 0..48 {
            for (stored, valid) in
                [(field.count - 1, true), (field.count, false), (all_ones, false)]
            {
                let mut values = [field.count - 1; 48];
                values[position] = stored;
                let packed = pack_bits(&values, field.width);
                on_each_backend(|backend| {
                    assert_eq!(unpack(backend, field, &packed, &mut [0; 48]), valid);
                });
            }
        }
    }
}

#[test]
fn bits_are_counted_up_to_the_largest_weight() {
    let mut table = SeededRng::new(3).array::<{ 5 * 96 }>();
    table[..96].fill(0xff);
    for rows in [&[3][..], &[4, 1, 1, 2, 0], &[0; 255]] {
        let bit = |row: u32, i: usize| i32::from(table[96 * row as usize + i / 8] >> (i % 8) & 1);
        let count = |i| rows.iter().map(|&row| bit(row, i)).sum::<i32>();
        let expected: Vec<_> = (0..768).map(|i| count(i) - i as i32).collect();
        on_each_backend(|backend| {
            let mut sums: Vec<_> = (0..768).map(|i| -i).collect();
            add_bits(backend, &table, rows, &mut sums);
            assert_eq!(sums, expected);
        });
    }
}
