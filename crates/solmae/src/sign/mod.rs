//! Signing (Algorithm 3) with the hybrid sampler (Algorithms 4 and 5).
//!
//! An attempt hashes the message to a point c, and draws a lattice vector z1·(f, g) + z2·(F, G)
//! near (0, c). The difference is (s1, s2), and the signature carries s1. [`ExpandedKey`] gives the
//! formulas for the centres of z1 and z2.
//!
//! Three things that derive from secrets decide a branch or an index, and all are public: whether a
//! proposal of the integer sampler is accepted, whether an attempt is, and the signature.

mod coins;
mod expanded_key;
pub(crate) mod hedge;
mod integer;
#[cfg(test)]
mod leak_tests;
#[cfg(feature = "measure")]
pub mod measure;
#[cfg(test)]
mod tests;

use std::vec::Vec;

use petrel_base::Error;
use petrel_base::cpu::Backend;
use petrel_base::random::Coins;
use petrel_base::secret::{publish, published, wipe};

use self::coins::CoinBuffer;
pub(crate) use self::expanded_key::ExpandedKey;
use self::hedge::{Attempt, Hedge};
#[cfg(not(test))]
use self::integer::IntegerSampler;
// Tests wrap the sampler, to plant a fault in it.
#[cfg(test)]
use self::leak_tests::FaultySampler as IntegerSampler;
use crate::hash::hash_to_point;
use crate::params::Aligned;
use crate::verify::is_short;
use crate::{codec, kernels};

/// An attempt fails with probability 1.5% at degree 512, and less at 1024. That is under 2^-6, so a
/// sound signer fails this many times in a row with probability under 2^-192.
const MAX_ATTEMPTS: u32 = 32;

const INDEPENDENT: &str = "the distribution of (s1, s2) does not depend on the basis";

pub(crate) fn sign(key: &ExpandedKey, hedge: Hedge, message: &[u8]) -> Result<Vec<u8>, Error> {
    match key.params.degree {
        512 => sign_at::<512>(key, hedge, message),
        _ => sign_at::<1024>(key, hedge, message),
    }
}

#[inline(never)]
fn sign_at<const D: usize>(
    key: &ExpandedKey,
    hedge: Hedge,
    message: &[u8],
) -> Result<Vec<u8>, Error> {
    let mut signer = Signer::<D>::new(key);
    (0..MAX_ATTEMPTS)
        .find_map(|number| signer.attempt(&hedge.attempt(number), message).ok())
        .ok_or(Error::SigningFault)
}

/// Why an attempt was discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Retry {
    /// The squared norm of (s1, s2) is over the bound.
    OverBound,
    /// The code of s1 does not fit a signature.
    TooLong,
}

/// The working memory of one signature, wiped on drop.
struct Signer<'a, const D: usize> {
    key: &'a ExpandedKey,
    backend: Backend,
    sampler: IntegerSampler<D>,
    /// The hashed point c.
    point: Aligned<[i16; D]>,
    /// z1 and z2. Once both are drawn, the same room serves for s1 and s2.
    z: Aligned<[[i16; D]; 2]>,
    /// The spectrum of c, then of z2.
    input: Aligned<[f64; D]>,
    /// The centres of z1 and of z2. Each is summed as a spectrum, and then transformed in place
    /// into coefficients.
    centres: Aligned<[[f64; D]; 2]>,
}

impl<'a, const D: usize> Signer<'a, D> {
    #[inline(always)]
    fn new(key: &'a ExpandedKey) -> Self {
        Self {
            key,
            backend: Backend::detect(),
            sampler: IntegerSampler::new(),
            point: Aligned([0; D]),
            z: Aligned([[0; D]; 2]),
            input: Aligned([0.0; D]),
            centres: Aligned([[0.0; D]; 2]),
        }
    }

    /// One round of Algorithm 3's loop. Unlike there, each attempt has a salt of its own.
    fn attempt(&mut self, attempt: &Attempt, message: &[u8]) -> Result<Vec<u8>, Retry> {
        let (backend, key, params) = (self.backend, self.key, self.key.params);
        let coins = &mut CoinBuffer::new(self.start(attempt, message));

        // Algorithm 4 draws z2 and then z1, whose centre depends on z2. Each draw is Algorithm 5:
        // continuous noise moves the centre, and the integer sampler rounds it.
        self.draw_noise(coins);
        self.centre_z2();
        self.sampler.sample(backend, coins, &mut self.centres.0[1], &mut self.z.0[1]);
        self.centre_z1();
        self.sampler.sample(backend, coins, &mut self.centres.0[0], &mut self.z.0[0]);

        // s1 = -(z1·f + z2·F). Computing it mod q loses nothing, since q/2 is at least 25 standard
        // deviations of a coefficient.
        let [s1, scratch] = &mut self.z.0;
        key.minus_f.view().multiply(backend, &params.ntt, s1);
        key.minus_big_f.view().multiply(backend, &params.ntt, scratch);
        kernels::add_centred(backend, s1, scratch);

        // Algorithm 3's norm test is done by the verifier's own code, so no invalid signature is
        // released. A fault that only changes the distribution passes it.
        *scratch = *s1;
        let is_short = is_short(backend, params, key.h.view(), &self.point.0, scratch);
        if !published(INDEPENDENT, is_short) {
            return Err(Retry::OverBound);
        }
        if !published(INDEPENDENT, codec::s1_fits(params, s1)) {
            return Err(Retry::TooLong);
        }
        publish("it is the signature", s1);
        Ok(codec::encode_signature(params, &attempt.salt, s1))
    }

    /// Hashes the message to the point c, and derives the coins for it.
    fn start(&mut self, attempt: &Attempt, message: &[u8]) -> Coins {
        attempt.coins(&mut hash_to_point(self.backend, &attempt.salt, message, &mut self.point.0))
    }

    /// Sets the centres to Algorithm 5's continuous noise, Σ1·n1 and Σ2·n2, as spectra. That
    /// algorithm subtracts the noise, which comes to the same since it is symmetric.
    fn draw_noise(&mut self, coins: &mut CoinBuffer) {
        for (centres, widths) in self.centres.0.iter_mut().zip(&self.key.noise_widths) {
            let (re, im) = centres.split_at_mut(D / 2);
            let mut done = 0;
            while done < D / 2 {
                let records = coins.take((D / 2 - done) / 4);
                let scales = [&widths.0[done..], &widths.0[D / 2 + done..]];
                let pairs = [&mut re[done..], &mut im[done..]];
                kernels::scaled_normals(self.backend, records, scales, pairs);
                done += 4 * records.len();
            }
        }
    }

    /// Adds each centre's multiple of c to its noise. That completes the centre of z2, which is
    /// left as coefficients.
    fn centre_z2(&mut self) {
        kernels::fft(self.backend, &self.point.0, &mut self.input.0);
        for (centres, factor) in self.centres.0.iter_mut().zip(&self.key.target_factors) {
            kernels::add_product(self.backend, centres, &factor.0, &self.input.0);
        }
        kernels::inverse_fft(self.backend, &mut self.centres.0[1]);
    }

    /// Subtracts μ·z2, which completes the centre of z1, and leaves it as coefficients.
    fn centre_z1(&mut self) {
        let centres = &mut self.centres.0[0];
        kernels::fft(self.backend, &self.z.0[1], &mut self.input.0);
        kernels::add_product(self.backend, centres, &self.key.minus_mu.0, &self.input.0);
        kernels::inverse_fft(self.backend, centres);
    }
}

impl<const D: usize> Drop for Signer<'_, D> {
    fn drop(&mut self) {
        wipe(self.z.0.as_flattened_mut());
        wipe(&mut self.input.0);
        wipe(self.centres.0.as_flattened_mut());
    }
}
