//! The proposals and acceptance rules of a level, made once and from public numbers alone.
//!
//! Proposals are integer weights and are sampled exactly. Acceptance rules are computed from those
//! same integers. No table is shipped: the first signature of a process computes them.
//!
//! | set | attempts of the V-step | of the U-step, M | trials in each | unknowns of V, padded | of U |
//! | --- | --- | --- | --- | --- | --- |
//! | `-128` | 1.021 | 1.047 | 44 | 1320 | 752 |
//! | `-l1` | 1.016 | 1.082 | 60 | 1112 | 1136 |
//! | `-l3` | 1.016 | 1.063 | 72 | 1624 | 1648 |
//! | `-l5` | 1.016 | 1.053 | 82 | 2136 | 2160 |

use std::sync::OnceLock;
use std::vec::Vec;

use super::laws::{self, Law};
use super::samplers::{TOTAL_WEIGHT, chances};
use super::solver::Shape;
use crate::kernels::ROW_GROUP;
use crate::matrix::{Secret, zeroed};
use crate::oblivious::select_row;
use crate::params::{LEVELS, Level};

/// One rejection step: the weights of its proposal, and the rule that turns the outcome's law into
/// the one that it has in a uniform word.
pub(super) struct Step {
    pub(super) weights: Secret<u64>,
    /// The chance of accepting each outcome, which is t in the V-step and z in the U-step. Outcomes
    /// past its end are rejected.
    pub(super) acceptance: Secret<u64>,
}

pub(crate) struct Tables {
    /// The V-step's proposal pV for ℓ, and its acceptance rule rV.
    pub(super) v_step: Step,
    /// The least t that the V-step accepts.
    first_t: usize,
    /// The U-step's proposals pU for g. Each serves 2^`sharing` consecutive values of t.
    u_weights: Vec<Secret<u64>>,
    sharing: u32,
    /// The U-step's acceptance rule rU for each t. All rows are divided by the same number M, so
    /// that an attempt passes with the chance 1/M whatever t is.
    u_acceptance: Vec<Secret<u64>>,
    /// By g, the chance that a trial of weight w is kept: min p / p(g), where p(g) is the chance of
    /// that weight. It depends on nothing else, so it leaves the law of u as it is. Without it,
    /// the odds of a trial would vary with g by about a quarter at `-128`.
    pub(super) levelling: Secret<u64>,
    pub(super) v_shape: Shape,
    pub(super) u_shape: Shape,
}

impl Tables {
    /// The tables of one of the levels, computed on first use.
    pub(super) fn of(level: &Level) -> &'static Self {
        static TABLES: [OnceLock<Tables>; LEVELS.len()] = [const { OnceLock::new() }; _];
        let index = LEVELS.iter().position(|known| known.n == level.n).expect("a sealed set");
        TABLES[index].get_or_init(|| Self::tabulate(&LEVELS[index], [0.0; 2]))
    }

    /// Computes the tables. Tests shift the centres of pV and pU by the second argument: any shifts
    /// give the right law, but others than zero take more attempts.
    ///
    /// `.ci/constant-time` knows this function by name, since it divides and never sees a secret.
    #[inline(never)]
    pub(super) fn tabulate(level: &Level, [shift_v, shift_u]: [f64; 2]) -> Self {
        // Outcomes rarer than 2^-(λ + 8) are rejected outright.
        let floor = (0..level.security + 8).fold(1.0, |floor, _| floor / 2.0);
        let v_step = v_step(level, shift_v, floor);
        let kept_t = Vec::from_iter((0..=level.half()).filter(|&t| v_step.acceptance[t] != 0));
        let kept_z =
            laws::uniform_z(level).iter().rposition(|&mass| mass >= floor).map_or(0, |z| z + 1);

        // z is about g/3, so values of g up to 2.5 times the largest z that is kept reach it often
        // enough. Allowing a larger g would slow all trials, through the levelling.
        let all_g = 0..=level.free_u().min(5 * kept_z / 2);
        let kernel = Vec::from_iter(all_g.map(|g| laws::phi(level, level.free_u() - g, g)));
        let wanted =
            |t| laws::phi(level, t, level.half() - t).expect("a word of weight w has this t");
        // Sharing a proposal among eight values of t costs 6% more attempts, and saves most of this
        // function's time.
        let sharing = (level.half() / 512).clamp(1, 8).ilog2();
        let (mut u_weights, mut ratios) = (Vec::new(), Vec::new());
        for group in kept_t.chunks(1 << sharing) {
            let (centre, variance) = laws::u_family(level, &wanted(group[group.len() / 2]));
            let centre = centre + laws::drift_of_g(level, centre) + shift_u;
            let fits = |g: usize, t: usize| level.free_u() - g <= t && g <= level.half() - t;
            let possible = |g: usize| kernel[g].is_some() && group.iter().all(|&t| fits(g, t));
            let weights = bell(kernel.len(), centre, variance, possible);
            let reached = laws::reached_z(&kernel, &weights, kept_z);
            ratios.extend(group.iter().map(|&t| ratios_of(&wanted(t), &reached, 0.0)));
            u_weights.push(weights);
        }
        let max_ratio = ratios.iter().map(|row| largest(row)).fold(0.0, f64::max);
        let u_acceptance =
            ratios.into_iter().map(|row| chances(row.iter().map(|ratio| ratio / max_ratio)));

        Self {
            v_step,
            first_t: kept_t[0],
            u_weights,
            sharing,
            u_acceptance: u_acceptance.collect(),
            levelling: levelling(level, kernel.len()),
            v_shape: shape(level, level.k_v, floor),
            u_shape: shape(level, level.k_u, floor),
        }
    }

    /// pU(·|t) and rU(·|t), for a secret t that the V-step accepts.
    pub(super) fn u_step(&self, t: usize) -> Step {
        let row = t.wrapping_sub(self.first_t);
        Step {
            weights: select_row(&self.u_weights, row >> self.sharing),
            acceptance: select_row(&self.u_acceptance, row),
        }
    }

    /// The dimensions of `level`, and its tables as the decoder reads them, in JSON.
    #[cfg(feature = "measure")]
    pub(crate) fn json_of(level: &Level) -> std::string::String {
        use std::format;

        let (Level { security, n, w, k_u, k_v, gap, .. }, tables) = (level, Self::of(level));
        let json = |step: &Step| format!("[{:?}, {:?}]", &step.weights[..], &step.acceptance[..]);
        let kept_t = (0..=level.half()).filter(|&t| tables.v_step.acceptance[t] != 0);
        let u_steps = Vec::from_iter(kept_t.map(|t| format!("[{t}, {}]", json(&tables.u_step(t)))));
        format!(
            r#"{{"level": {:?}, "window": {}, "unknowns": {:?}, "v_step": {}, "u_steps": [{}], "levelling": {:?}}}"#,
            [security, n, w, k_u, k_v, gap],
            super::factors::PIVOT_WINDOW,
            [tables.u_shape.unknowns, tables.v_shape.unknowns],
            json(&tables.v_step),
            u_steps.join(", "),
            &tables.levelling[..],
        )
    }
}

fn v_step(level: &Level, shift: f64, floor: f64) -> Step {
    let wanted = laws::uniform_t(level);
    let (centre, variance) = laws::v_family(level, &wanted);
    let weights = bell(level.half() - level.free_v() + 1, centre + shift, variance, |_| true);
    let ratios = ratios_of(&wanted, &laws::reached_t(level, &weights), floor);
    let max_ratio = largest(&ratios);
    Step { weights, acceptance: chances(ratios.iter().map(|ratio| ratio / max_ratio)) }
}

/// `wanted` / `reached` where `wanted` is at least `floor`, and zero elsewhere.
fn ratios_of(wanted: &[f64], reached: &[f64], floor: f64) -> Law {
    let ratio = |(&wanted, &reached): (&f64, &f64)| {
        let is_kept = wanted > 0.0 && wanted >= floor;
        debug_assert!(reached > 0.0 || !is_kept, "the proposal must cover the kept range");
        if is_kept { wanted / reached } else { 0.0 }
    };
    wanted.iter().zip(reached).map(ratio).collect()
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

fn levelling(level: &Level, len: usize) -> Secret<u64> {
    let odds = Vec::from_iter((0..len).map(|g| laws::chance_of_weight_w(level, g)));
    let least = odds.iter().copied().filter(|&odds| odds > 0.0).fold(1.0, f64::min);
    chances(odds.iter().map(|&odds| if odds > 0.0 { least / odds } else { 0.0 }))
}

/// The size that the system of a code outgrows with a chance below `floor`.
fn shape(level: &Level, dimension: usize, floor: f64) -> Shape {
    let mut tail = 0.0;
    let last_needed = laws::unknowns(level, dimension).iter().rposition(|mass| {
        tail += mass;
        tail >= floor
    });
    let unknowns = last_needed.unwrap_or(dimension).max(level.gap + 1);
    Shape { unknowns: unknowns.next_multiple_of(ROW_GROUP), gap: level.gap }
}

/// Weights in proportion to (1 + (x - μ)² / 15σ²)^-8, whose tails are heavier than any target's.
/// They are rounded down, and the largest makes their sum [`TOTAL_WEIGHT`].
fn bell(len: usize, centre: f64, variance: f64, possible: impl Fn(usize) -> bool) -> Secret<u64> {
    let height = |x: usize| {
        let distance = x as f64 - centre;
        let base = 1.0 + distance * distance / (15.0 * variance.max(1.0));
        if possible(x) { 1.0 / (0..3).fold(base, |power, _| power * power) } else { 0.0 }
    };
    let heights = Vec::from_iter((0..len).map(height));
    let scale = TOTAL_WEIGHT as f64 / heights.iter().sum::<f64>();
    let mut weights = zeroed::<u64>(len);
    weights.iter_mut().zip(heights).for_each(|(weight, height)| *weight = (scale * height) as u64);
    let sum: u64 = weights.iter().sum();
    if let Some(peak) = weights.iter_mut().max() {
        *peak = *peak + TOTAL_WEIGHT - sum;
    }
    weights
}
