//! The laws against values computed separately.

use crate::params::LEVELS;
use crate::sign::laws::{self, Laws, moments};

/// `expected` is rounded to the digits that it shows.
#[track_caller]
fn assert_rounds_to(value: f64, expected: &str) {
    let decimals = expected.split_once('.').unwrap().1.len();
    assert_eq!(std::format!("{value:.decimals$}"), expected);
}

/// The expected number of attempts of a step.
fn attempts(reached: &[f64], acceptance: &[f64]) -> f64 {
    1.0 / reached.iter().zip(acceptance).map(|(mass, accepted)| mass * accepted).sum::<f64>()
}

#[test]
fn the_laws_of_the_128_bit_set_at_their_centre() {
    let (level, t, z) = (&LEVELS[3], 2356, 15);
    let (laws, wanted) = (Laws::of(level), laws::uniform_t(level));
    let (centre, variance) = laws::v_family(level, &wanted);
    assert_rounds_to(centre, "835.890");
    assert_rounds_to(variance, "461.306");
    assert_rounds_to(wanted[t], "0.01282193495");
    assert_rounds_to(laws::reached_t(level, &laws.v_step.weights)[t], "0.01255969380");
    assert_rounds_to(laws.v_step.acceptance[t], "0.99987601");

    let (step, wanted) = (laws.u_step(t), laws::phi(level, t, level.half() - t).unwrap());
    let (centre, variance) = laws::u_family(level, &wanted);
    assert_rounds_to(centre, "46.17204");
    assert_rounds_to(variance, "44.98552");
    assert_rounds_to(wanted[z], "0.10989864529");
    assert_rounds_to(laws.reached_z(&step.weights)[z], "0.10793179106");
    assert_rounds_to(step.acceptance[z], "0.99363408");
}

#[test]
fn ranges_moments_and_attempts_of_every_level() {
    // MV, mean MU, largest MU rounded up, then the mean and deviation of t and of z.
    let table = [
        (968..=1387, 41, "1.0211 1.0222 1.027 1177.97 22.00 7.689 2.607"),
        (1211..=1733, 51, "1.0211 1.0216 1.026 1472.57 24.60 9.617 2.915"),
        (1453..=2078, 61, "1.0210 1.0284 1.041 1766.68 26.94 11.550 3.194"),
        (1939..=2770, 81, "1.0210 1.0247 1.035 2355.89 31.11 15.406 3.689"),
    ];
    for (level, (kept_t, last_z, expected)) in LEVELS.iter().zip(table) {
        let (laws, law_of_t) = (Laws::of(level), laws::uniform_t(level));
        let accepted = &laws.v_step.acceptance;
        assert!((0..accepted.len()).filter(|&t| accepted[t] > 0.0).eq(kept_t.clone()));
        assert_eq!(laws.kept_z, last_z + 1);

        let (mut mean_u, mut largest_u) = (0.0, 0.0f64);
        for t in kept_t {
            let step = laws.u_step(t);
            assert!(step.acceptance.iter().all(|&chance| chance > 0.0 && chance <= 1.0));
            let attempts = attempts(&laws.reached_z(&step.weights), &step.acceptance);
            (mean_u, largest_u) = (mean_u + law_of_t[t] * attempts, largest_u.max(attempts));
        }
        let attempts_v = attempts(&laws::reached_t(level, &laws.v_step.weights), accepted);
        let (t, z) = (moments(&law_of_t), moments(&laws::uniform_z(level)));
        let largest_u = (largest_u * 1e3).ceil() / 1e3;
        let values = [attempts_v, mean_u, largest_u, t.0, t.1.sqrt(), z.0, z.1.sqrt()];
        values.into_iter().zip(expected.split(' ')).for_each(|(v, e)| assert_rounds_to(v, e));
    }
}
