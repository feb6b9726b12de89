//! The signer's steps one at a time, for Petrel's benchmarks. Not a stable interface.

use core::fmt;

use petrel_base::random::Coins;

use super::Signer;
use super::coins::CoinBuffer;
use crate::hash::hash_to_point;
use crate::params::SALT_BYTES;
use crate::{ParameterSet, SigningKey, kernels};

/// A signer of degree `D` on fixed coins. No step gives anything out.
pub struct Steps<'a, const D: usize> {
    signer: Signer<'a, D>,
    coins: CoinBuffer,
}

impl<'a, const D: usize> Steps<'a, D> {
    /// Returns `None` if the key has another degree.
    pub fn new<P: ParameterSet>(key: &'a SigningKey<P>) -> Option<Self> {
        let mut signer = (key.expanded.params.degree == D).then(|| Signer::new(&key.expanded))?;
        hash_to_point(signer.backend, &[0; SALT_BYTES], b"", &mut signer.point.0);
        signer.centre_z2();
        Some(Self { signer, coins: CoinBuffer::new(Coins::new(&[0; 32])) })
    }

    /// The Fourier transform.
    pub fn fft(&mut self) {
        let Signer { backend, point, input, .. } = &mut self.signer;
        kernels::fft(*backend, &point.0, &mut input.0);
    }

    /// A pointwise product, added to a spectrum.
    pub fn add_product(&mut self) {
        let Signer { backend, key, input, centres, .. } = &mut self.signer;
        kernels::add_product(*backend, &mut centres.0[0], &key.minus_mu.0, &input.0);
    }

    /// The integer sampler, with its coins.
    pub fn draw_integers(&mut self) {
        let Signer { backend, sampler, centres, z, .. } = &mut self.signer;
        sampler.sample(*backend, &mut self.coins, &mut centres.0[1], &mut z.0[1]);
    }

    /// The continuous noise of two polynomials, with its coins.
    pub fn draw_noise_twice(&mut self) {
        self.signer.draw_noise(&mut self.coins);
    }
}

impl<const D: usize> fmt::Debug for Steps<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Steps").finish_non_exhaustive()
    }
}
