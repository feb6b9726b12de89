//! The probability laws behind the two rejection steps: the paper's Appendix B.
//!
//! They are computed in `f64` with + - × ÷ alone, so every platform gets the same bits. They depend
//! on no secret. `decoder` defines t, z, ℓ and g; N is n/2, and F is the number of free positions
//! in the U-step.

use std::vec;
use std::vec::Vec;

use crate::params::Level;

/// Masses this far below a law's largest count as zero. That avoids subnormal numbers.
const NEGLIGIBLE: f64 = 1e-120;

/// Probabilities of the numbers from 0 on.
pub(super) type Law = Vec<f64>;

/// P, the law of z in a uniform word: ∝ 4^-z / (z! m! (N - m - z)!), where m = n - w - 2z pairs
/// have just one zero.
pub(super) fn uniform_z(level: &Level) -> Law {
    let zeros = level.n - level.w;
    log_concave(zeros / 2 + 1, zeros.saturating_sub(level.half()), zeros / 2, |z| {
        let (single, full) = ((zeros - 2 * z) as f64, (level.half() + z - zeros) as f64);
        single * (single - 1.0) / (4.0 * (z + 1) as f64 * (full + 1.0))
    })
}

/// q1_unif, the law of t in a uniform word. A pair with one zero has v ≠ 0, and so has half of the
/// pairs with none.
pub(super) fn uniform_t(level: &Level) -> Law {
    let mut law = vec![0.0; level.half() + 1];
    for (z, &share) in uniform_z(level).iter().enumerate().filter(|&(_, &share)| share > 0.0) {
        let single = level.n - level.w - 2 * z;
        add_scaled(&mut law[single..], share, &binomial(level.half() - single - z, 1.0));
    }
    law
}

/// q1, the law of t before rejection: ℓ, plus the weight of the uniform free positions.
pub(super) fn reached_t(level: &Level, weights: &[u64]) -> Law {
    let (mut law, free) = (vec![0.0; level.half() + 1], binomial(level.free_v(), 2.0));
    for (fixed_weight, share) in shares(weights).enumerate() {
        add_scaled(&mut law[fixed_weight..], share, &free);
    }
    law
}

/// Φ, the law of z given weight w, when u is uniform on `support` positions where v ≠ 0 and on
/// `zeros` where v = 0: ∝ C(support, n - w - 2z) C(zeros, z) 8^-z.
pub(super) fn phi(level: &Level, support: usize, zeros: usize) -> Option<Law> {
    let missing = level.n - level.w;
    let (first, last) = (missing.saturating_sub(support).div_ceil(2), zeros.min(missing / 2));
    let ratio = |z: usize| {
        let (single, full) = ((missing - 2 * z) as f64, (support + 2 * z - missing) as f64);
        single * (single - 1.0) * (zeros - z) as f64
            / ((full + 1.0) * (full + 2.0) * 8.0 * (z + 1) as f64)
    };
    (first <= last).then(|| log_concave(missing / 2 + 1, first, last, ratio))
}

/// q2(·|t), the law of z before rejection, cut to `len` values. `kernel` has Φ(F - g, g) for each
/// g.
pub(super) fn reached_z(kernel: &[Option<Law>], weights: &[u64], len: usize) -> Law {
    let mut law = vec![0.0; len];
    for (share, given_g) in shares(weights).zip(kernel) {
        add_scaled(&mut law, share, given_g.as_ref().map_or(&[], |law| law));
    }
    law
}

/// p(g), the chance that a trial has weight w when g free positions are zeros of v. Each of those
/// gives two zeros with the chance 1/3, and each other free position gives one with the chance 2/3.
pub(super) fn chance_of_weight_w(level: &Level, g: usize) -> f64 {
    let (pairs, singles) = (binomial(g, 0.5), binomial(level.free_u() - g, 2.0));
    let fitting = (0..=level.n - level.w).rev().step_by(2).map(|count| singles.get(count));
    pairs.iter().zip(fitting).map(|(pairs, singles)| pairs * singles.unwrap_or(&0.0)).sum()
}

/// The hypergeometric law of how many of a code's information positions a uniform free set has.
pub(super) fn unknowns(level: &Level, dimension: usize) -> Law {
    let free = level.half() - dimension + level.gap;
    log_concave(dimension + 1, level.gap, dimension.min(free), |x| {
        ((dimension - x) * (free - x)) as f64 / ((x + 1) * (x + 1 - level.gap)) as f64
    })
}

/// The centre and variance of ℓ for which t has the mean and variance of `wanted`. Each free
/// position adds 2/3 to the mean of t, and 2/9 to its variance.
pub(super) fn v_family(level: &Level, wanted: &[f64]) -> (f64, f64) {
    let ((mean, variance), free) = (moments(wanted), level.free_v() as f64);
    (mean - 2.0 * free / 3.0, variance - 2.0 * free / 9.0)
}

/// The centre and variance of g for which z, about a third of g, has the mean and variance of
/// `wanted`.
pub(super) fn u_family(level: &Level, wanted: &[f64]) -> (f64, f64) {
    let ((mean, variance), free) = (moments(wanted), level.free_u() as f64);
    let centre = 3.0 * mean;
    (centre, 9.0 * variance - 2.0 * centre * (free - centre) / (free + 3.0 * centre))
}

/// How much larger g must be to give z the mean g/3, since a trial has 2F/3 zeros on average and
/// only those with n - w count.
pub(super) fn drift_of_g(level: &Level, g: f64) -> f64 {
    let (free, zeros) = (level.free_u() as f64, (level.n - level.w) as f64);
    2.0 * g * (2.0 * free - 3.0 * zeros) / (free + 3.0 * g)
}

fn binomial(trials: usize, odds: f64) -> Law {
    log_concave(trials + 1, 0, trials, |x| odds * (trials - x) as f64 / (x + 1) as f64)
}

/// The law on `first..=last` in which mass(x + 1) / mass(x) is the falling function `ratio`.
///
/// It is built outwards from its mode, so nothing overflows and errors grow only linearly.
fn log_concave(len: usize, first: usize, last: usize, ratio: impl Fn(usize) -> f64) -> Law {
    let mut law = vec![0.0; len];
    let mode = (first..last).find(|&x| ratio(x) < 1.0).unwrap_or(last);
    law[mode] = 1.0;
    for x in mode..last {
        if law[x] < NEGLIGIBLE {
            break;
        }
        law[x + 1] = law[x] * ratio(x);
    }
    for x in (first..mode).rev() {
        if law[x + 1] < NEGLIGIBLE {
            break;
        }
        law[x] = law[x + 1] / ratio(x);
    }
    let total: f64 = law.iter().sum();
    law.iter_mut().for_each(|mass| *mass /= total);
    law
}

pub(super) fn shares(weights: &[u64]) -> impl Iterator<Item = f64> {
    let total = weights.iter().sum::<u64>() as f64;
    weights.iter().map(move |&weight| weight as f64 / total)
}

fn add_scaled(law: &mut [f64], share: f64, part: &[f64]) {
    law.iter_mut().zip(part).for_each(|(mass, part)| *mass += share * part);
}

/// The mean and the variance.
pub(super) fn moments(law: &[f64]) -> (f64, f64) {
    let points = || law.iter().enumerate().map(|(x, &mass)| (x as f64, mass));
    let mean: f64 = points().map(|(x, mass)| x * mass).sum();
    (mean, points().map(|(x, mass)| (x - mean) * (x - mean) * mass).sum())
}
