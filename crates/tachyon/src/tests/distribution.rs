//! What signatures must not show, and proof that the tests would see it.

use std::vec;

use petrel_base::cpu::Backend;

use super::{ALL_SETS, Fault};
use crate::hash::Challenge;
use crate::insecure::TachyonPaper256;
use crate::keygen::Secrets;
use crate::sets::toy::Toy1024;
use crate::sign::Signer;
use crate::{ParameterSet, Parameters, SigningKey, TachyonL1, kernels};

/// Ranges of a coefficient: beyond ±B, two narrow zones inside each edge, and four in the middle.
const ZONES: usize = 10;
/// Chi-squared with up to 9 degrees of freedom exceeds this with probability below 10^-5.
const CRITICAL: f64 = 40.0;

/// Coefficients of signatures, counted by zone, and by whether the secrets added more than k/2.
struct Census {
    counts: [[f64; ZONES]; 2],
    /// The number of values within ±B in each zone.
    sizes: [f64; ZONES],
}

impl Census {
    fn take(params: &'static Parameters, signatures: u32) -> Self {
        let (bound, k) = (params.response_bound(), params.weight as i32);
        let inner = bound - k;
        let starts = [
            -bound,
            k / 2 - bound,
            -inner,
            -inner / 2,
            0,
            inner / 2,
            inner,
            bound - k / 2,
            bound + 1,
        ];
        let zone = |value| starts.partition_point(|&start| start <= value);
        let mut census = Self { counts: [[0.0; ZONES]; 2], sizes: [0.0; ZONES] };
        (-bound..=bound).for_each(|value| census.sizes[zone(value)] += 1.0);

        let mut secrets = Secrets::new(params, &[5; 32]);
        secrets.fill_cache();
        for number in 0..signatures {
            let mut signer = Signer::new(&secrets, &[6; 32], &number.to_le_bytes());
            signer.run().unwrap();
            let challenge =
                Challenge::new(params, &signer.digest, &signer.hash[..params.hash_bytes]);
            let (vectors, mut added) = (secrets.cache.as_ref(), vec![0; params.coefficients()]);
            kernels::add_bits(Backend::detect(), vectors.unwrap(), challenge.indices(), &mut added);
            for (&value, added) in signer.response.iter().zip(added) {
                census.counts[usize::from(2 * added > k)][zone(value)] += 1.0;
            }
        }
        census
    }

    fn in_zone(&self, zone: usize) -> f64 {
        self.counts[0][zone] + self.counts[1][zone]
    }

    fn total(&self) -> f64 {
        self.counts.as_flattened().iter().sum()
    }

    /// Chi-squared against the uniform distribution on −B..=B.
    fn bias(&self) -> f64 {
        let each = self.total() / self.sizes.iter().sum::<f64>();
        (0..ZONES).map(|zone| chi_squared(self.in_zone(zone), each * self.sizes[zone])).sum()
    }

    /// Chi-squared against independence of a coefficient and the secrets in it.
    fn dependence(&self) -> f64 {
        let of_row = |row: &[f64; ZONES]| {
            let share = row.iter().sum::<f64>() / self.total();
            (0..ZONES).map(|zone| chi_squared(row[zone], share * self.in_zone(zone))).sum::<f64>()
        };
        self.counts.iter().map(of_row).sum()
    }
}

fn chi_squared(seen: f64, expected: f64) -> f64 {
    if seen == expected { 0.0 } else { (seen - expected).powi(2) / expected }
}

const SIGNATURES: u32 = 8000;

#[test]
fn accepted_coefficients_are_uniform_and_independent_of_the_key() {
    let census = Census::take(TachyonL1::PARAMETERS, SIGNATURES);
    assert!(census.bias() < CRITICAL, "{}", census.bias());
    assert!(census.dependence() < CRITICAL, "{}", census.dependence());
}

#[test]
fn a_signer_that_skips_the_rejection_fails_both_tests() {
    let census = Fault::NoRejection.during(|| Census::take(TachyonL1::PARAMETERS, SIGNATURES));
    assert!(census.bias() > CRITICAL, "{}", census.bias());
    assert!(census.dependence() > CRITICAL, "{}", census.dependence());
}

#[test]
fn a_signer_with_a_narrow_mask_verifies_yet_fails_both_tests() {
    Fault::NarrowMask.during(|| {
        let key = SigningKey::<TachyonL1>::from_seed(&[5; 32]);
        let signature = key.sign_deterministic(b"leaky").unwrap();
        assert_eq!(key.verifying_key().verify(b"leaky", signature.as_ref()), Ok(()));
        let census = Census::take(TachyonL1::PARAMETERS, SIGNATURES);
        assert!(census.bias() > CRITICAL, "{}", census.bias());
        assert!(census.dependence() > CRITICAL, "{}", census.dependence());
    });
}

#[test]
#[ignore = "takes a minute"]
fn long_run_every_set_is_uniform_and_independent_of_the_key() {
    for params in ALL_SETS {
        let census = Census::take(params, 50_000);
        assert!(census.bias() < CRITICAL, "{params:?}: {}", census.bias());
        assert!(census.dependence() < CRITICAL, "{params:?}: {}", census.dependence());
        assert!(attempts_deviation(params, 20_000) < 4.0, "{params:?}");
    }
}

/// How many standard errors the mean number of attempts lies from the formula's.
fn attempts_deviation(params: &'static Parameters, signatures: u32) -> f64 {
    let secrets = Secrets::new(params, &[7; 32]);
    let attempts = |n: u32| Signer::new(&secrets, &[8; 32], &n.to_le_bytes()).run().unwrap();
    let mean = f64::from((0..signatures).map(attempts).sum::<u32>()) / f64::from(signatures);
    let expected = params.mean_attempts();
    // The count is geometric.
    (mean - expected).abs() / (expected * (expected - 1.0) / f64::from(signatures)).sqrt()
}

#[test]
fn mean_attempts_match_the_formula() {
    // The last three are from the paper's Table 1.
    for (params, stated) in ALL_SETS.iter().zip([3.28, 4.08, 3.96, 3.08, 2.18, 2.72]) {
        assert!((params.mean_attempts() - stated).abs() < 0.006, "{params:?}");
    }
    for params in ALL_SETS {
        let deviation = attempts_deviation(params, 1000);
        assert!(deviation < 4.0, "{params:?}: {deviation}");
    }
    for fault in [Fault::NoRejection, Fault::NarrowMask] {
        assert!(fault.during(|| attempts_deviation(TachyonL1::PARAMETERS, 1000)) > 4.0);
    }
}

#[test]
fn indices_are_uniform_when_t_is_no_power_of_two() {
    let params = TachyonPaper256::PARAMETERS;
    // Reducing 12 bits modulo 3072 would double the first third, and 16 bits add 1/21 to it.
    let mut thirds = [0.0; 3];
    for number in 0..10_000u32 {
        for &index in Challenge::new(params, &[0; 64], &number.to_le_bytes()).indices() {
            thirds[index as usize / 1024] += 1.0;
        }
    }
    let expected = thirds.iter().sum::<f64>() / 3.0;
    assert!(thirds.iter().map(|&seen| chi_squared(seen, expected)).sum::<f64>() < CRITICAL);
}

#[test]
fn coefficients_are_uniform_when_a_third_of_the_mask_fields_are_skipped() {
    assert!(Census::take(Toy1024::PARAMETERS, 300).bias() < CRITICAL);
}
