//! Runs benchmarks in turn, so that drift of the clock meets them all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// The benchmark whose time is Y, the unit of every target.
pub const YARDSTICK: &str = "peer/fn-dsa-512/verify";
/// How many distinct signatures a benchmark cycles through.
pub const CYCLE: usize = 256;

const ROUNDS: usize = 40;
/// How long a benchmark runs in one round.
const TURN: Duration = Duration::from_millis(10);
/// A slow benchmark sits out the remaining rounds once it has run this long.
const BUDGET: Duration = Duration::from_secs(2);
/// Short calls are timed in groups this long, which hides the cost of reading the clock.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(5);

/// The 32-byte message for call number `call`; there are [`CYCLE`] of them.
pub fn message(call: usize) -> [u8; 32] {
    [(call % CYCLE) as u8; 32]
}

/// The benchmarks that the command line selects.
pub struct Suite {
    prefixes: Vec<String>,
    benchmarks: Vec<Benchmark>,
}

/// Microseconds by name, in the order of registration.
pub struct Timings(pub Vec<(String, f64)>);

enum Statistic {
    Median,
    Mean,
}

struct Benchmark {
    name: String,
    statistic: Statistic,
    items_per_call: usize,
    call: Box<dyn FnMut(usize)>,
    calls: usize,
    spent: Duration,
    /// Microseconds a call.
    samples: Vec<f64>,
}

impl Suite {
    /// Selects the names that start with one of `prefixes`, or all if there is none.
    pub fn new(prefixes: Vec<String>) -> Self {
        Self { prefixes, benchmarks: Vec::new() }
    }

    /// Whether some selected name could start with `group`. Ask before making keys.
    pub fn wants(&self, group: &str) -> bool {
        self.prefixes.is_empty()
            || YARDSTICK.starts_with(group)
            || self.prefixes.iter().any(|p| p.starts_with(group) || group.starts_with(p.as_str()))
    }

    /// Whether a benchmark was added whose name starts with `group`.
    pub fn has(&self, group: &str) -> bool {
        self.benchmarks.iter().any(|benchmark| benchmark.name.starts_with(group))
    }

    /// Whether a prefix spells out all of `scheme`, as the slowest schemes require.
    pub fn names(&self, scheme: &str) -> bool {
        self.prefixes.iter().any(|prefix| prefix.starts_with(scheme))
    }

    /// Adds a benchmark that reports its median. `call` is given the number of the call.
    pub fn median<T>(&mut self, name: &str, call: impl FnMut(usize) -> T + 'static) {
        self.add(name, Statistic::Median, 1, call);
    }

    /// Adds a benchmark that retries inside, and so reports its mean.
    pub fn mean<T>(&mut self, name: &str, call: impl FnMut(usize) -> T + 'static) {
        self.add(name, Statistic::Mean, 1, call);
    }

    /// Adds a benchmark whose calls each handle `items`, and that reports the median per item.
    pub fn batch<T>(&mut self, name: &str, items: usize, call: impl FnMut(usize) -> T + 'static) {
        self.add(name, Statistic::Median, items, call);
    }

    /// Adds a benchmark if it is selected.
    fn add<T>(
        &mut self,
        name: &str,
        statistic: Statistic,
        items_per_call: usize,
        mut call: impl FnMut(usize) -> T + 'static,
    ) {
        let selected = name == YARDSTICK
            || self.prefixes.is_empty()
            || self.prefixes.iter().any(|prefix| name.starts_with(prefix.as_str()));
        if selected {
            self.benchmarks.push(Benchmark {
                name: name.to_owned(),
                statistic,
                items_per_call,
                call: Box::new(move |number| drop(black_box(call(black_box(number))))),
                calls: 0,
                spent: Duration::ZERO,
                samples: Vec::new(),
            });
        }
    }

    /// Runs everything that was added.
    pub fn run(mut self) -> Timings {
        for _ in 0..ROUNDS {
            let active = self.benchmarks.iter_mut().filter(|benchmark| benchmark.spent < BUDGET);
            active.for_each(Benchmark::take_turn);
        }
        Timings(self.benchmarks.into_iter().map(Benchmark::summarise).collect())
    }
}

impl Benchmark {
    fn take_turn(&mut self) {
        let group = self.samples.last().map_or(1, |micros| {
            (SHORTEST_SAMPLE.as_secs_f64() * 1e6 / micros.max(0.01)).ceil() as usize
        });
        let end = self.spent + TURN;
        while self.spent < end {
            let start = Instant::now();
            (self.calls..self.calls + group).for_each(&mut self.call);
            let elapsed = start.elapsed();
            self.calls += group;
            self.spent += elapsed;
            self.samples.push(elapsed.as_secs_f64() * 1e6 / group as f64);
        }
    }

    fn summarise(mut self) -> (String, f64) {
        self.samples.sort_by(f64::total_cmp);
        let micros = match self.statistic {
            Statistic::Median => self.samples[self.samples.len() / 2],
            Statistic::Mean => self.spent.as_secs_f64() * 1e6 / self.calls as f64,
        };
        (self.name, micros / self.items_per_call as f64)
    }
}

impl Timings {
    /// The microseconds of the benchmark `name`, if it ran.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(known, _)| known == name).map(|&(_, micros)| micros)
    }
}
