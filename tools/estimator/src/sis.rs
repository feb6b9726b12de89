//! Forgery, as a short integer solution in the infinity norm.
//!
//! A sieve is repeated until one of its vectors fits the bound. A short vector is spread only over
//! the coordinates where it can be non-zero, as under the default basis of the Dilithium team's
//! scripts.

use std::f64::consts::SQRT_2;

use crate::reduction::{Cost, Profile, Shape, block_sizes};

/// Find x with Ax = u modulo q, every coordinate within ±`bound`.
#[derive(Clone, Copy, Debug)]
pub struct Sis {
    /// q.
    pub modulus: u32,
    /// The rows of A.
    pub equations: usize,
    /// The columns of A.
    pub unknowns: usize,
    /// The largest magnitude allowed.
    pub bound: u32,
}

impl Sis {
    /// The cheapest attack, over all block sizes and both shapes of basis.
    pub fn cost(&self) -> Cost {
        let shapes = [Shape::WithQVectors, Shape::Randomised];
        block_sizes(self.unknowns)
            .flat_map(|block| shapes.map(|shape| self.attack(shape, block)))
            .min_by(|a, b| a.classical_bits().total_cmp(&b.classical_bits()))
            .expect("at least one block size is tried")
    }

    /// A sieve on the first block of the slope gives (4/3)^(b/2) vectors as long as its first. Each
    /// is taken as uniform modulo q along the q-vectors, and Gaussian along the slope.
    fn attack(&self, shape: Shape, block_size: usize) -> Cost {
        let profile = Profile::new(shape, self.modulus, self.equations, self.unknowns, block_size);
        let (slope, bound) = (profile.slope(), f64::from(self.bound));
        let spread = slope.len().max(1) as f64;
        let deviation = profile.log_length(slope.start).exp() / spread.sqrt();
        let gaussian_fits = libm::erf(bound / (deviation * SQRT_2));
        let uniform_fits = ((2.0 * bound + 1.0) / f64::from(self.modulus)).min(1.0);
        let log2_success = spread * gaussian_fits.log2() + slope.start as f64 * uniform_fits.log2();
        let log2_vectors = block_size as f64 / 2.0 * (4f64 / 3.0).log2();
        Cost { block_size, log2_repeats: (-log2_success - log2_vectors).max(0.0) }
    }
}
