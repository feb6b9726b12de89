//! The generalised compact knapsack F_A(x) = Σ a_r · x_r, whose value stays in slots.

use petrel_base::cpu::Backend;

use crate::hash::{self, CommitmentHash, CommitmentHasher, Seed};
use crate::kernels;
use crate::params::Parameters;
use crate::scratch::Buffer;

/// One key's function F_A, with A expanded from its seed. All of it is public.
pub(crate) struct Knapsack {
    pub(crate) params: &'static Parameters,
    pub(crate) seed: Seed,
    matrix: Buffer<i32>,
}

impl Knapsack {
    pub(crate) fn new(params: &'static Parameters, seed: Seed) -> Self {
        let mut matrix = Buffer::new(params.coefficients());
        matrix.iter_mut().zip(hash::matrix(params, &seed)).for_each(|(to, slot)| *to = slot);
        Self { params, seed, matrix }
    }

    /// Sets `image` to F_A(`vector`), in 0..q, and leaves `vector` transformed.
    pub(crate) fn evaluate(&self, backend: Backend, vector: &mut [i32], image: &mut [i32]) {
        let ring = &self.params.ring;
        image.fill(0);
        for start in (0..self.params.rank).map(|number| number * ring.degree()) {
            let polynomial = &mut vector[start..][..ring.degree()];
            kernels::transform(backend, ring, polynomial);
            kernels::multiply_add(backend, ring, &self.matrix[start..], polynomial, image);
        }
    }

    /// H1 of a packed image.
    pub(crate) fn hash_commitment(&self, packed: &[u8]) -> CommitmentHash {
        let mut hasher = CommitmentHasher::new(self.params, &self.seed);
        hasher.update(packed);
        hasher.finish()
    }
}

/// Room for one evaluation of a knapsack.
pub(crate) struct Workspace {
    pub(crate) vector: Buffer<i32>,
    pub(crate) image: Buffer<i32>,
}

impl Workspace {
    pub(crate) fn new(params: &Parameters) -> Self {
        Self { vector: Buffer::new(params.coefficients()), image: Buffer::new(params.degree()) }
    }
}
