use std::vec;
use std::vec::Vec;

use petrel_testkit::{Rng, SeededRng, on_each_backend, same_on_each_backend};

use super::*;
use crate::fixtures::{centred, error, reference, schoolbook};
use crate::params::Sealed;
use crate::spectrum::Spectrum;
use crate::{Solmae512, Solmae1024};

/// Reaches the functions inside the kernels.
mod probe {
    use super::super::lanes::Reals;
    use super::super::{elementary, gaussian, normal};

    #[derive(Clone, Copy)]
    pub(crate) enum Function<'a> {
        MinusLn(f64),
        Sqrt(f64),
        Direction(u64),
        Acceptance(u64, f64),
        HalfGaussian(u128),
        Uniform(&'a normal::Record),
    }

    #[inline(always)]
    pub(super) fn bits_of<V: Reals>(function: Function) -> [u64; 2] {
        let (first, second) = match function {
            Function::Direction(word) => elementary::direction(V::splat_bits(word)),
            Function::MinusLn(u) => (elementary::minus_ln(V::splat(u)), V::splat(0.0)),
            Function::Sqrt(x) => (elementary::sqrt(V::splat(x)), V::splat(0.0)),
            Function::Uniform(coins) => (normal::uniform(coins), V::splat(0.0)),
            Function::Acceptance(y, gap) => {
                (gaussian::acceptance(V::splat_bits(y), V::splat(gap)), V::splat(0.0))
            }
            Function::HalfGaussian(coins) => {
                let [high, low] = [(coins >> 64) as u64, coins as u64 ^ 1 << 63].map(V::splat_bits);
                (gaussian::half_gaussian(high, low), V::splat(0.0))
            }
        };
        [first.to_bits()[0], second.to_bits()[0]]
    }
}
use probe::Function;

petrel_base::kernels! {
    fn bits_of(function: Function) -> [u64; 2] {
        portable: probe::bits_of::<portable::F64x4>,
        avx2: probe::bits_of::<avx2::F64x4>,
    }
}

fn bits(function: Function) -> [u64; 2] {
    same_on_each_backend(|backend| bits_of(backend, function))
}

fn value(function: Function) -> f64 {
    f64::from_bits(bits(function)[0])
}

#[test]
fn the_table_matches_multiprecision_and_is_read_to_its_last_bit() {
    let tails: Vec<u128> = reference("tails").iter().map(|row| row[0].parse().unwrap()).collect();
    assert_eq!(tails, gaussian::TAILS);
    let near = |&tail: &u128| [tail - 1, tail, tail + 1, tail ^ 1 << 63, tail ^ 1 << 64];
    for coins in tails.iter().flat_map(near).chain([0, (1 << 80) - 1]) {
        let y = tails.iter().filter(|&&tail| coins < tail).count();
        assert_eq!(bits(Function::HalfGaussian(coins))[0], y as u64, "at {coins}");
    }
}

#[test]
fn acceptance_matches_multiprecision() {
    for row in reference("acceptance") {
        let function = Function::Acceptance(row[0].parse().unwrap(), row[1].parse().unwrap());
        let chance = bits(function)[0] as f64 / 2f64.powi(62);
        assert!((error(chance, &row[2..]) / chance).abs() < 2f64.powi(-46), "{row:?}");
    }
}

#[test]
fn ln_and_sqrt_match_multiprecision() {
    for row in reference("minus_ln") {
        let result = value(Function::MinusLn(row[0].parse().unwrap()));
        assert!((error(result, &row[1..]) / result).abs() < 2f64.powi(-50), "{row:?}");
    }
    for row in reference("sqrt") {
        let result = value(Function::Sqrt(row[0].parse().unwrap()));
        assert!((error(result, &row[1..]) / result).abs() < 2f64.powi(-52), "{row:?}");
    }
}

#[test]
fn reciprocals_are_within_their_bound() {
    let mut rng = SeededRng::new(4);
    let mut inputs = std::vec![1.0, 2f64.next_down(), 2f64.powi(-1000), 2f64.powi(1000)];
    let exponents = (23..2023).flat_map(|exponent| [exponent << 52; 50]);
    inputs.extend(exponents.map(|bits| f64::from_bits(bits | rng.next_u64() >> 12)));
    let results = same_on_each_backend(|backend| {
        let mut values = inputs.clone();
        reciprocals(backend, &mut values);
        values
    });
    for (x, result) in inputs.iter().zip(results) {
        // A fused product is rounded only after the subtraction, so it shows the true error.
        assert!(x.mul_add(result, -1.0).abs() <= 2f64.powi(-52), "{x}");
    }
}

#[test]
fn sine_and_cosine_match_multiprecision() {
    for row in reference("direction") {
        let [x, y] = bits(Function::Direction(row[0].parse().unwrap())).map(f64::from_bits);
        let worst = error(x, &row[1..]).abs().max(error(y, &row[3..]).abs());
        assert!(worst < 2f64.powi(-51), "{row:?}");
    }
}

#[test]
fn each_of_85_bits_sets_its_own_exponent_and_serves_nothing_else() {
    let mut exponents = Vec::new();
    for (word, bit) in (0..3).flat_map(|word| (0..64).map(move |bit| (word, bit))) {
        let mut coins = [0; 96];
        coins[32 * word + bit / 8] = 1 << (bit % 8);
        let u = value(Function::Uniform(&coins));
        let turns =
            word == 1 && bits(Function::Direction(1 << bit)) != bits(Function::Direction(0));
        let (sets_mantissa, exponent) = (u.to_bits() << 12 != 0, 1023 - (u.to_bits() >> 52));
        assert_eq!(u8::from(turns) + u8::from(sets_mantissa) + u8::from(exponent < 86), 1);
        exponents.extend((exponent < 86).then_some(exponent));
    }
    exponents.sort();
    assert_eq!(exponents, (1..=85).collect::<Vec<_>>());
    assert_eq!(value(Function::Uniform(&[0; 96])), 2f64.powi(-86));
    assert_eq!(value(Function::Uniform(&[0xff; 96])), 1.0 - 2f64.powi(-53));
}

#[test]
fn a_proposal_is_accepted_for_exactly_its_threshold_of_coins() {
    // All ones in the table's coins give y = 0.
    for (b, fraction, z) in [(0, 0.25, 0), (1, 0.75, 1)] {
        let threshold = bits(Function::Acceptance(0, 0.25))[0];
        for (coins, rejected) in [((1 << 62) - threshold, 0), ((1 << 62) - threshold - 1, 1)] {
            let mut record = [0xff; 72];
            record[32..40].copy_from_slice(&(b << 63 | coins).to_le_bytes());
            let proposal = same_on_each_backend(|backend| {
                let mut proposals = [0; 4];
                let rejected = propose(backend, &[record], &[fraction; 4], &mut proposals);
                (rejected & 1, proposals[0])
            });
            assert_eq!(proposal, (rejected, z));
        }
    }
}

#[test]
fn centres_split_at_the_floor() {
    on_each_backend(|backend| {
        let mut centres = [0.0, 2.5, 3.5, -0.25, -7.0, -300.75, 1.0 - 2f64.powi(-40), 1000.125];
        let mut floors = [0; 8];
        split_centres(backend, &mut centres, &mut floors);
        assert_eq!(floors, [0, 2, 3, -1, -7, -301, 0, 1000]);
        assert_eq!(centres, [0.0, 0.5, 0.5, 0.75, 0.0, 0.25, 1.0 - 2f64.powi(-40), 0.125]);
    });
}

#[test]
fn centring_is_right_for_every_lane_value() {
    let all: Vec<i16> = (i16::MIN..=i16::MAX).collect();
    on_each_backend(|backend| {
        let (mut signed, mut unsigned) = (all.clone(), all.clone());
        add_centred(backend, &mut signed, &vec![0; all.len()]);
        centre_words(backend, &mut unsigned);
        for (i, &x) in all.iter().enumerate() {
            assert_eq!(signed[i], centred(x.into()));
            assert_eq!(unsigned[i], centred((x as u16).into()));
        }
    });
}

#[test]
fn words_are_kept_below_five_q_only() {
    let words = [61444u16, 61445, 0, 65535, 32768, 61445, 1, 61444, 61445, 61444];
    on_each_backend(|backend| {
        let mut kept = [0; 10];
        let bytes = words.map(u16::to_be_bytes);
        let count = keep_uniform_words(backend, bytes.as_flattened(), &mut kept);
        assert_eq!(kept[..count], [61444u16, 0, 32768, 1, 61444, 61444].map(|word| word as i16));
    });
}

#[test]
fn the_largest_norms_do_not_overflow() {
    let norm = same_on_each_backend(|backend| squared_norm(backend, &[-16383; 1024]));
    assert_eq!(norm, 1024 * 16383 * 16383);
}

#[test]
fn products_match_the_schoolbook_at_extreme_inputs() {
    let mut rng = SeededRng::new(1);
    for params in [Solmae512::params(), Solmae1024::params()] {
        for case in 0..60 {
            // The largest inputs that the transform admits, with constant, periodic or random
            // signs.
            let mut draw = |size: i16| -> Vec<i16> {
                let coefficient = |i: usize| match case {
                    0..12 => size * (1 - 2 * (i >> case & 1) as i16),
                    12..40 => size * (1 - 2 * rng.below(2) as i16),
                    _ => rng.next_u32() as i16 % size,
                };
                (0..params.degree).map(coefficient).collect()
            };
            let (a, b) = (draw(18433), draw(12288));
            let product = same_on_each_backend(|backend| {
                let (mut a, mut b) = (a.clone(), b.clone());
                prepare(backend, &params.ntt, &mut b);
                multiply(backend, &params.ntt, &mut a, &b);
                a
            });
            assert!(product.iter().all(|x| x.abs() <= 9585));
            let product = product.iter().map(|&x| centred(x.into()));
            assert!(product.eq(schoolbook(&a, &b).into_iter().map(centred)), "case {case}");
        }
    }
}

#[test]
fn a_factor_of_the_modulus_has_no_inverse() {
    on_each_backend(|backend| {
        // 49 is a root of X^512 + 1, and 50 is not.
        for (root, invertible) in [(49, false), (50, true)] {
            let mut poly = [0; 512];
            poly[..2].copy_from_slice(&[-root, 1]);
            prepare(backend, &Solmae512::params().ntt, &mut poly);
            assert_eq!(invert(backend, &mut poly), invertible);
        }
    });
}

#[test]
fn float_products_match_the_schoolbook() {
    let mut rng = SeededRng::new(2);
    for degree in [512, 1024] {
        let mut draw =
            || -> Vec<i16> { (0..degree).map(|_| rng.next_u32() as i16 % 128).collect() };
        let (a, b) = (draw(), draw());
        let product = same_on_each_backend(|backend| {
            let mut product = Spectrum::zero(degree);
            add_product(
                backend,
                &mut product.0,
                &Spectrum::of(backend, &a).0,
                &Spectrum::of(backend, &b).0,
            );
            product.coefficients(backend).to_vec()
        });
        for (float, exact) in product.iter().zip(schoolbook(&a, &b)) {
            assert!((float - exact as f64).abs() < 2f64.powi(-30));
        }
    }
}
