//! The field in lanes against big integers, on the twin and on each register that the CPU has.

use core::array::from_fn;
use std::vec::Vec;

use num_bigint::{BigInt, BigUint};
use petrel_testkit::{Rng, SeededRng, on_each_backend};

use super::super::tests::arithmetic::{bytes_of, p};
use super::field::{LOOSE_BOUND, Loose, TIGHT_BOUND, Tight};
use super::lanes::{Lanes, MAX_LANES, Quad};
use super::twin::Twin;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::x86::{Fma4, Ifma4, Ifma8};

/// The limbs of an element for each lane: `[limb][lane]`.
type Limbs = [[u64; MAX_LANES]; 5];

petrel_base::kernels! {
    fn check_four_lanes() {
        portable: check_quad::<Twin<4>>,
        avx2: check_quad::<Fma4>,
        avx512: check_quad::<Ifma4>,
    }

    fn check_eight_lanes() {
        portable: check_quad::<Twin<8>>,
        avx512: check_quad::<Ifma8>,
    }
}

#[test]
fn the_field_agrees_with_big_integers_in_every_lane_at_the_extreme_limbs() {
    on_each_backend(check_four_lanes);
    on_each_backend(check_eight_lanes);
}

/// Each edge in all limbs, then random patterns of the edges, then random limbs below `bound`.
fn patterns(seed: u64, edges: &[u64], bound: u64) -> Vec<Limbs> {
    let mut rng = SeededRng::new(seed);
    let mut all: Vec<Limbs> = edges.iter().map(|&edge| [[edge; _]; _]).collect();
    all.extend((0..200).map(|_| from_fn(|_| from_fn(|_| edges[rng.below(edges.len())]))));
    all.extend((0..50).map(|_| from_fn(|_| from_fn(|_| rng.next_u64() % bound))));
    all
}

fn residues<V: Lanes>(limbs: &Limbs) -> Vec<BigUint> {
    let p = BigInt::from(p());
    let residue = |lane: usize| {
        let sum = limbs.iter().rfold(BigInt::ZERO, |sum, it| (sum << 51) + it[lane].cast_signed());
        ((sum % &p + &p) % &p).to_biguint().unwrap()
    };
    (0..V::COUNT).map(residue).collect()
}

fn stored<V: Lanes>(Loose(limbs): Loose<V>) -> Limbs {
    let mut words = [[0; _]; _];
    limbs.iter().zip(&mut words).for_each(|(limb, words)| limb.store(words));
    words
}

fn loose<V: Lanes>(limbs: &Limbs) -> Loose<V> {
    Loose(limbs.map(|words| V::load(&words)))
}

fn check_field<V: Lanes>() {
    let value = |loose: Loose<V>| residues::<V>(&stored(loose));
    let tight = |limbs: &Limbs| Tight(loose::<V>(limbs).0.map(V::to_factor));
    let products = |a: &Limbs, b: &Limbs| -> Vec<_> {
        residues::<V>(a).iter().zip(residues::<V>(b)).map(|(a, b)| a * b % p()).collect()
    };

    // The product of 2^26 ± 1 is 2^52 − 1, the largest low part. Those near 2^50 round either way.
    let edges =
        [TIGHT_BOUND - 1, 0, 1, (1 << 26) - 1, (1 << 26) + 1, 1 << 50, (1 << 51) - 1, 1 << 51];
    for (a, b) in patterns(1, &edges, TIGHT_BOUND).iter().zip(&patterns(2, &edges, TIGHT_BOUND)) {
        assert_eq!(value(tight(a).times(&tight(b))), products(a, b), "{a:x?} * {b:x?}");
        assert_eq!(value(tight(a).squared()), products(a, a), "{a:x?} squared");
    }

    let edges = [LOOSE_BOUND - 1, 1, (1 << 51) - 1, 1 << 51];
    let edges = [edges, edges.map(u64::wrapping_neg), [0; 4]].concat();
    for limbs in &patterns(3, &edges, LOOSE_BOUND) {
        assert_eq!(
            value(loose::<V>(limbs).tight().squared()),
            products(limbs, limbs),
            "{limbs:x?}"
        );
        for (element, expected) in
            loose::<V>(limbs).to_elements::<4>().iter().zip(residues::<V>(limbs))
        {
            assert_eq!(element.to_bytes(), bytes_of(&expected), "{limbs:x?}");
        }
    }

    let mut rng = SeededRng::new(4);
    for _ in 0..100 {
        let rows: [[u64; 4]; MAX_LANES] =
            from_fn(|_| from_fn(|_| [0, u64::MAX, u64::MAX, rng.next_u64()][rng.below(4)]));
        let integer = |row: &[u64; 4]| row.iter().rfold(BigUint::ZERO, |sum, it| (sum << 64) + it);
        let expected: Vec<_> = rows[..V::COUNT].iter().map(|row| integer(row) % p()).collect();
        let limbs = stored(Loose::<V>::from_rows(&rows));
        assert_eq!(residues::<V>(&limbs), expected, "{rows:x?}");
        assert!(limbs.as_flattened().iter().all(|&limb| limb < TIGHT_BOUND));
    }
}

fn check_quad<V: Quad>() {
    check_field::<V>();
    let words = [0x0102_0304_0506_0708, 0x1112_1314_1516_1718, u64::MAX, 3, 4, 5, 6, !7];
    for order in 0..=255u8 {
        let (sources, mut permuted) = (from_fn(|lane| order >> (2 * lane) & 3), [0; MAX_LANES]);
        V::load(&words).permuted(sources).store(&mut permuted);
        for (lane, word) in permuted[..V::COUNT].iter().enumerate() {
            assert_eq!(*word, words[lane / 4 * 4 + usize::from(sources[lane % 4])]);
        }
    }
}
