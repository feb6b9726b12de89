//! W-OTS+ over SHA-512 on its own, for Petrel's benchmarks. Not a stable interface.

use std::vec;
use std::vec::Vec;

use petrel_base::cpu::Backend;

use crate::keygen::Secret;
use crate::verify::recover_chain_ends;
use crate::word::Word;
use crate::wots::{CHAIN_END, chain_count};

/// A one-time key with a fixed, public seed.
#[derive(Debug)]
pub struct OneTimeKey(Secret<u64>);

impl Default for OneTimeKey {
    fn default() -> Self {
        Self(Secret::expand("W-OTS+", &[0; 32]))
    }
}

impl OneTimeKey {
    /// The ends of the chains.
    pub fn public_key(&self) -> Vec<[u64; 8]> {
        let mut chains = u64::BLANK_CHAINS.to_vec();
        self.0.chains_at(Backend::detect(), 0, |_| CHAIN_END, &mut chains);
        chains
    }

    /// Signs a digest.
    pub fn sign(&self, digest: &[u8; 64]) -> Vec<u8> {
        let mut signature = vec![0; chain_count(64) * 64];
        self.0.sign_digest(Backend::detect(), 0, &u64::decode(digest), &mut signature);
        signature
    }

    /// Whether `signature`, which [`Self::sign`] made, signs `digest`.
    pub fn accepts(&self, public_key: &[[u64; 8]], digest: &[u8; 64], signature: &[u8]) -> bool {
        let (mut ends, digest) = (u64::BLANK_CHAINS, u64::decode(digest));
        let seed = &self.0.public_seed;
        recover_chain_ends(Backend::detect(), seed, 0, &digest, signature, &mut ends);
        ends == public_key
    }
}
