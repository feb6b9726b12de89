//! What BKZ costs, and the basis that it leaves.
//!
//! The measure is core-SVP, as in the Dilithium specification. Bits use the unrounded exponents
//! and are rounded down, so they can differ by one from figures that are made with 0.292.

use std::f64::consts::{E, PI};

/// The formula for δ does not hold for smaller blocks, so no search goes below this.
const SMALLEST_BLOCK: usize = 50;

/// The cost of an attack: one sieve in the dimension of BKZ's block, perhaps repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// The block size b.
    pub block_size: usize,
    pub(crate) log2_repeats: f64,
}

impl Cost {
    pub(crate) fn once(block_size: usize) -> Self {
        Self { block_size, log2_repeats: 0.0 }
    }

    /// log2 of the work, at (3/2)^(b/2) = 2^(0.292 b) a sieve.
    pub fn classical_bits(self) -> f64 {
        self.bits(3.0 / 2.0)
    }

    /// log2 of the work on a quantum computer, at (13/9)^(b/2) = 2^(0.265 b) a sieve.
    pub fn quantum_bits(self) -> f64 {
        self.bits(13.0 / 9.0)
    }

    /// Whether the smallest block that is tried is already enough, so the true cost may be lower.
    pub fn is_ceiling(self) -> bool {
        self.block_size == SMALLEST_BLOCK
    }

    fn bits(self, base: f64) -> f64 {
        self.block_size as f64 / 2.0 * base.log2() + self.log2_repeats
    }
}

/// The block sizes to try in a lattice of `dimension`.
pub(crate) fn block_sizes(dimension: usize) -> impl Iterator<Item = usize> {
    SMALLEST_BLOCK..=dimension.max(SMALLEST_BLOCK)
}

/// The smallest block that `succeeds`, or else one sieve on the whole lattice.
pub(crate) fn smallest_block(dimension: usize, succeeds: impl Fn(usize) -> bool) -> Cost {
    Cost::once(block_sizes(dimension).find(|&block| succeeds(block)).unwrap_or(dimension))
}

/// ln δ, where δ is the root Hermite factor that BKZ reaches.
pub(crate) fn log_delta(block_size: usize) -> f64 {
    let b = block_size as f64;
    ((PI * b).ln() / b + (b / (2.0 * PI * E)).ln()) / (2.0 * (b - 1.0))
}

/// Whether the attacker keeps the vectors q·e_i at the front of the basis, or mixes them in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    WithQVectors,
    Randomised,
}

/// The logarithms of the Gram-Schmidt lengths of a reduced q-ary basis.
///
/// They fall on a line of slope −2 ln δ (the geometric series assumption), cut off below at 0 and,
/// if there are q-vectors, above at ln q. The lattice's volume fixes the line's height.
pub(crate) struct Profile {
    dimension: usize,
    ceiling: f64,
    height: f64,
    drop: f64,
}

impl Profile {
    /// The profile of a lattice of volume q^`equations` after BKZ with `block_size`.
    pub(crate) fn new(
        shape: Shape,
        modulus: u32,
        equations: usize,
        dimension: usize,
        block_size: usize,
    ) -> Self {
        let (log_q, drop) = (f64::from(modulus).ln(), 2.0 * log_delta(block_size));
        let (mut low, mut high) = (0.0, log_q + drop * dimension as f64);
        let ceiling = if shape == Shape::WithQVectors { log_q } else { high };
        let at = |height| Self { dimension, ceiling, height, drop };
        for _ in 0..40 {
            let middle = f64::midpoint(low, high);
            if at(middle).log_volume() < equations as f64 * log_q {
                low = middle;
            } else {
                high = middle;
            }
        }
        at(high)
    }

    pub(crate) fn log_length(&self, index: usize) -> f64 {
        (self.height - self.drop * index as f64).clamp(0.0, self.ceiling)
    }

    /// The indices on the slope. Before them are q-vectors, and after them vectors of length 1.
    pub(crate) fn slope(&self) -> std::ops::Range<usize> {
        let count_above =
            |level: f64| (((self.height - level) / self.drop).ceil() as usize).min(self.dimension);
        count_above(self.ceiling)..count_above(0.0)
    }

    fn log_volume(&self) -> f64 {
        let slope = self.slope();
        let middle = (slope.start as f64 + slope.end as f64 - 1.0) / 2.0;
        slope.start as f64 * self.ceiling + slope.len() as f64 * (self.height - self.drop * middle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_keeps_the_volume_of_its_lattice() {
        for shape in [Shape::WithQVectors, Shape::Randomised] {
            for (equations, dimension, block) in [(64, 1024, 50), (900, 1024, 60), (512, 1024, 400)]
            {
                let profile = Profile::new(shape, 12_289, equations, dimension, block);
                let sum: f64 = (0..dimension).map(|index| profile.log_length(index)).sum();
                assert!((sum - equations as f64 * 12_289f64.ln()).abs() < 1e-6);
            }
        }
    }
}
