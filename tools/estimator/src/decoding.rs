//! Information-set decoding against Wave, by its exponents alone.
//!
//! Every cost, count and probability here is a base-2 logarithm, and every variable is real. An
//! attack enlarges an information set of k positions by l more, to K, and solves l checks on them.
//! Binomials come from the entropy function, and an iteration's polynomial cost is left out.

use libm::{exp2, log2};

const LOG_3: f64 = 1.584_962_500_721_156;

/// A permuted generalised (U, U + V) code of length n, whose signatures have the weight w.
#[derive(Clone, Copy)]
pub(crate) struct WaveCode {
    pub(crate) n: f64,
    pub(crate) w: f64,
    pub(crate) k_u: f64,
    pub(crate) k_v: f64,
}

/// How an iteration finds the words of weight p on its K positions.
#[derive(Clone, Copy)]
pub(crate) enum Search {
    /// By meeting in the middle.
    Dumer,
    /// By the representations of May, Meurer and Thomae.
    Mmt,
    /// Dumer's, with a quantum search for collisions and Grover's search over the iterations.
    QuantumDumer,
}

/// How to count the successes of key recovery.
#[derive(Clone, Copy)]
pub(crate) enum Counting {
    /// By the chance that an iteration holds enough matched pairs of positions to find a word.
    Pairs,
    /// By the mean number of words that an iteration finds. That credits rare iterations that find
    /// very many at once, so it gives a lower bound on the cost.
    Expectation,
}

impl WaveCode {
    /// Wagner's tree on l checks, with one list made of hashes: decoding one out of many. A quantum
    /// computer needs the square root of the candidates.
    pub(crate) fn forgery(&self, is_quantum: bool) -> f64 {
        let k = self.k_u + self.k_v;
        let cost = |l: f64| {
            let (size, rest) = (k + l, self.n - k - l);
            let fits = |&depth: &f64| l * LOG_3 / depth <= size / (exp2(depth) - 1.0);
            let depth = (2..32).map(f64::from).take_while(fits).last()?;
            let list = (l * LOG_3 - size / (exp2(depth) - 0.5)) / (depth - 1.0);
            let candidates = rest * LOG_3 - words(rest, self.w - size);
            Some(list.max(if is_quantum { candidates / 2.0 } else { candidates }))
        };
        // The depth is whole, so the cost has steps, and we scan l in tenths.
        let scan =
            (1..10 * (self.w - k) as u32).filter_map(|tenths| cost(f64::from(tenths) / 10.0));
        scan.fold(f64::INFINITY, f64::min)
    }

    /// Finding a word (a·u, c·u) in the code, or its like from V in the dual, whichever is cheaper.
    pub(crate) fn key_recovery(&self, search: Search, counting: Counting) -> f64 {
        let (n, k) = (self.n, self.k_u + self.k_v);
        let in_code = Hiding { n, k, hidden: self.k_u };
        let in_dual = Hiding { n, k: n - k, hidden: n / 2.0 - self.k_v };
        in_code.cost(search, counting).min(in_dual.cost(search, counting))
    }
}

/// A code of dimension k with a subcode of dimension `hidden`, whose words fill matched pairs of
/// positions or leave both zero.
struct Hiding {
    n: f64,
    k: f64,
    hidden: f64,
}

impl Hiding {
    fn cost(&self, search: Search, counting: Counting) -> f64 {
        least(0.0, (self.n - self.k) / 8.0, |l| {
            let (size, checks) = (self.k + l, l * LOG_3);
            let iterations = |p| match counting {
                Counting::Pairs => self.iterations_by_pairs(size, p),
                Counting::Expectation => self.iterations_by_expectation(size, p),
            };
            match search {
                Search::Dumer => checks + iterations(weight_of(size, 2.0 * checks)),
                Search::QuantumDumer => checks + iterations(weight_of(size, 3.0 * checks)) / 2.0,
                Search::Mmt => least(0.0, size / 16.0, |p| {
                    let halves = words(size, p / 2.0);
                    (halves / 2.0).max(halves - p).max(2.0 * halves - p - checks) + iterations(p)
                }),
            }
        })
    }

    /// The attacker waits for positions that hold j matched pairs, and among them a hidden word.
    fn iterations_by_pairs(&self, size: f64, p: f64) -> f64 {
        let half = self.n / 2.0;
        least((size - half).max(0.0), (size - p) / 2.0, |j| {
            let singles = size - 2.0 * j;
            let chance = choose(half, j) + words(half - j, singles) - choose(self.n, size);
            let shapes =
                -least(0.0, j.min(p / 2.0), |i| -words(j, i) - words(singles, p - 2.0 * i));
            let found = shapes - (size - j - self.hidden) * LOG_3;
            -chance - found.min(0.0)
        })
    }

    /// The attacker looks for the hidden words of weight t.
    fn iterations_by_expectation(&self, size: f64, p: f64) -> f64 {
        let (n, half) = (self.n, self.n / 2.0);
        least(p, n - size + p, |t| {
            let hidden_words = words(half, t / 2.0) - (half - self.hidden) * LOG_3;
            let chance = choose(size, p) + choose(n - size, t - p) - choose(n, t);
            -(hidden_words + chance)
        })
        .max(0.0)
    }
}

/// The binomial coefficient's exponent, by the binary entropy.
fn choose(all: f64, some: f64) -> f64 {
    let term = |part: f64| if part > 0.0 { part * log2(all / part) } else { 0.0 };
    term(some) + term(all - some)
}

/// The ternary words of a length and a weight.
fn words(length: f64, weight: f64) -> f64 {
    choose(length, weight) + weight
}

/// The weight at which there are `count` words.
fn weight_of(length: f64, count: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if words(length, middle) < count => (middle, high),
        middle => (low, middle),
    };
    (0..40).fold((0.0, 2.0 * length / 3.0), halve).0
}

/// The least value of a function that falls and then rises, by golden-section search.
fn least(mut near: f64, mut far: f64, function: impl Fn(f64) -> f64) -> f64 {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let mut best = near + GOLDEN * (far - near);
    let mut value = function(best);
    // The best point so far stays in the part of the interval that is nearer to `near`.
    while (far - near).abs() > 0.005 {
        let trial = far - GOLDEN * (far - near);
        match function(trial) {
            lower if lower < value => (near, best, value) = (best, trial, lower),
            _ => (near, far) = (trial, near),
        }
    }
    value
}
