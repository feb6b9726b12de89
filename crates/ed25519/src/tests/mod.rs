//! `verdicts` pins what is accepted, `arithmetic` and `chain` hold our own to independent code, and
//! `budget` covers when a key gets a table.

pub(super) mod arithmetic;
mod budget;
mod chain;
mod verdicts;

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};
use petrel_testkit::SeededRng;
use sha2::{Digest, Sha512};

use super::PublicKey;

/// The point `log` · B + `torsion` · T, where T has order 8.
#[derive(Clone, Copy)]
struct KnownPoint {
    log: Scalar,
    torsion: usize,
}

impl KnownPoint {
    fn random(rng: &mut SeededRng, torsion: usize) -> Self {
        Self { log: Scalar::from_bytes_mod_order_wide(&rng.array()), torsion }
    }

    fn point(&self) -> EdwardsPoint {
        EdwardsPoint::mul_base(&self.log) + EIGHT_TORSION[self.torsion]
    }

    fn encoding(&self) -> [u8; 32] {
        self.point().compress().0
    }

    fn public_key(&self) -> PublicKey {
        PublicKey::parse(&self.encoding()).unwrap()
    }

    /// Signs with `nonce` as R, written as `r`. Also tells whether S·B − k·A is that point, which
    /// it is if the torsion parts cancel.
    fn sign_with(&self, nonce: Self, r: [u8; 32], message: &[u8]) -> ([u8; 64], bool) {
        let hash = Sha512::digest([&r, &self.encoding(), message].concat());
        let k = Scalar::from_bytes_mod_order_wide(&hash.into());
        let s = nonce.log + k * self.log;
        let torsion = nonce.torsion + usize::from(k.as_bytes()[0]) * self.torsion;
        ([r, s.to_bytes()].concat().try_into().unwrap(), torsion.is_multiple_of(8))
    }

    fn sign(&self, rng: &mut SeededRng, message: &[u8]) -> [u8; 64] {
        let nonce = Self::random(rng, 0);
        self.sign_with(nonce, nonce.encoding(), message).0
    }
}
