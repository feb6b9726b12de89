//! The arithmetic of `curve25519-dalek`, which is the fastest for a key without tables.

use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};

use super::MinusKey;

#[derive(Clone)]
pub(crate) struct Dalek(EdwardsPoint);

impl MinusKey for Dalek {
    fn decode(encoding: &[u8; 32]) -> Option<Self> {
        CompressedEdwardsY(*encoding).decompress().map(|point| Self(-point))
    }

    fn reduce(integer: &[u8; 64]) -> [u8; 32] {
        Scalar::from_bytes_mod_order_wide(integer).to_bytes()
    }

    fn evaluate(&self, s: &[u8; 32], k: &[u8; 32]) -> [u8; 32] {
        let (s, k) = (Scalar::from_bytes_mod_order(*s), Scalar::from_bytes_mod_order(*k));
        EdwardsPoint::vartime_double_scalar_mul_basepoint(&k, &self.0, &s).compress().0
    }
}
