//! Verifies Ed25519, the classical half of a hybrid. docs/spec/verifying.md says exactly what is
//! accepted.
//!
//! A signature (R, S) on M is valid under A if R is the encoding of S·B − k·A, where k is
//! SHA-512(R ‖ A ‖ M) mod ℓ. That is RFC 8032, section 5.1.7, without the cofactor, and with A and
//! R of small order refused: the verdicts of `ed25519-dalek`'s `verify_strict`.
//!
//! This file holds those rules, for every build. With a heap, the equation is checked by `chain`,
//! or with the tables of `prepared` once a key has been used often. Without a heap it is checked
//! by `compact`. All inputs are public, so the code may take variable time.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(test)]
extern crate std;

#[cfg(feature = "alloc")]
mod affine_addend;
#[cfg(feature = "alloc")]
mod chain;
#[cfg(any(test, not(feature = "alloc")))]
mod compact;
mod curve;
mod field;
#[cfg(feature = "alloc")]
mod gcd;
#[cfg(feature = "alloc")]
mod halving;
#[cfg(feature = "alloc")]
mod hosted;
#[cfg(feature = "alloc")]
mod jacobi;
#[cfg(feature = "alloc")]
mod kernels;
#[cfg(any(test, not(target_pointer_width = "64")))]
mod narrow;
#[cfg(feature = "alloc")]
mod prepared;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod probes;
mod projective_addend;
#[cfg(feature = "alloc")]
mod scalar;
#[cfg(feature = "alloc")]
mod signed;
#[cfg(feature = "alloc")]
mod table;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(target_pointer_width = "64")]
mod wide;

use core::fmt;

use petrel_base::Error as SchemeError;
use petrel_base::sha::sha512;

#[cfg(feature = "alloc")]
pub use prepared::PreparedKey;

#[cfg(not(feature = "alloc"))]
use compact::Compact as Chosen;
#[cfg(feature = "alloc")]
use hosted::Hosted as Chosen;
#[cfg(not(target_pointer_width = "64"))]
use narrow as limbs;
#[cfg(target_pointer_width = "64")]
use wide as limbs;

/// The length of a public key.
pub const KEY_BYTES: usize = 32;
/// The length of a signature.
pub const SIGNATURE_BYTES: usize = 64;

/// An integer below 2^256, as its high and its low 128 bits.
type Integer = (u128, u128);

/// The order of the base point B: ℓ = 2^252 + 27742317777372353535851937790883648493, which RFC
/// 8032, section 5.1, calls L.
const ORDER: Integer = (1 << 124, 0x14def9de_a2f79cd6_5812631a_5cf5d3ed);
const ORDER_BYTES: [[u8; 16]; 2] = [ORDER.1.to_le_bytes(), ORDER.0.to_le_bytes()];

/// The curve and scalar arithmetic of one build, with what it keeps of a public key A.
trait Arithmetic: Sized {
    /// Returns `None` if the point is not on the curve. It does not check that the encoding is
    /// canonical.
    fn decode(encoding: &[u8; 32]) -> Option<Self>;

    /// Reduces a 512-bit little-endian integer modulo ℓ.
    fn reduce(integer: &[u8; 64]) -> [u8; 32];

    /// Whether `equation` holds under `key`, which is the encoding that was decoded.
    fn holds(&self, key: &[u8; 32], equation: &Equation<'_>) -> bool;
}

/// A public key that verifies without a heap.
#[derive(Clone)]
pub struct PublicKey(Key<Chosen>);

impl PublicKey {
    /// Decodes a key. It refuses an encoding that is not canonical, and a point of small order.
    #[inline]
    pub fn parse(bytes: &[u8; KEY_BYTES]) -> Result<Self, SchemeError> {
        Key::parse(bytes).map(Self)
    }

    /// Verifies `signature` on `message`.
    #[inline]
    pub fn verify(
        &self,
        message: &[u8],
        signature: &[u8; SIGNATURE_BYTES],
    ) -> Result<(), SchemeError> {
        self.0.verify(message, signature)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PublicKey").field(&self.0.encoding).finish()
    }
}

/// A public key, for the arithmetic `M`.
#[derive(Clone)]
struct Key<M> {
    encoding: [u8; KEY_BYTES],
    decoded: M,
}

impl<M: Arithmetic> Key<M> {
    /// Decodes A (RFC 8032, section 5.1.7, step 1). It refuses an encoding that is not canonical,
    /// and a point of small order.
    fn parse(bytes: &[u8; KEY_BYTES]) -> Result<Self, SchemeError> {
        match M::decode(bytes) {
            Some(decoded) if is_admissible(bytes) => Ok(Self { encoding: *bytes, decoded }),
            _ => Err(SchemeError::InvalidPublicKey("its Ed25519 half is not a sound point")),
        }
    }

    /// Verifies as in RFC 8032, section 5.1.7: `equation` does steps 1 and 2, and the rest is step
    /// 3.
    fn verify(&self, message: &[u8], signature: &[u8; SIGNATURE_BYTES]) -> Result<(), SchemeError> {
        let equation = self.equation(message, signature)?;
        verdict(self.decoded.holds(&self.encoding, &equation))
    }

    /// Applies every rule that needs no curve arithmetic, and returns what is left to check.
    // Not inlined, so that the stack of SHA-512 is free again before the curve arithmetic runs.
    #[inline(never)]
    fn equation<'a>(
        &self,
        message: &[u8],
        signature: &'a [u8; SIGNATURE_BYTES],
    ) -> Result<Equation<'a>, SchemeError> {
        let (r, s) = admitted_halves(signature)?;
        // Step 2: k = SHA-512(R ‖ A ‖ M) mod ℓ.
        let digest = sha512(&self.hashed_parts(message, signature));
        Ok(Equation { r, s, k: M::reduce(&digest) })
    }

    /// R, A and M.
    #[inline(always)]
    fn hashed_parts<'a>(
        &'a self,
        message: &'a [u8],
        signature: &'a [u8; SIGNATURE_BYTES],
    ) -> [&'a [u8]; 3] {
        [&signature[..32], &self.encoding, message]
    }
}

/// Step 1 of verification: R and S. S must be below ℓ, and R canonical and not of small order.
#[inline(always)]
fn admitted_halves(
    signature: &[u8; SIGNATURE_BYTES],
) -> Result<(&[u8; 32], &[u8; 32]), SchemeError> {
    let halves = signature.as_chunks().0;
    let (r, s) = (&halves[0], &halves[1]);
    verdict(is_reduced(s) && is_admissible(r)).map(|()| (r, s))
}

/// Parses `key`, and verifies under it.
// Not inlined, so that its stack is free while the post-quantum half is verified.
#[inline(never)]
pub fn verify_once(
    key: &[u8; KEY_BYTES],
    message: &[u8],
    signature: &[u8; SIGNATURE_BYTES],
) -> Result<(), SchemeError> {
    Key::<Chosen>::parse(key)?.verify(message, signature)
}

/// The verification equation: `r` must be the encoding of `s`·B − `k`·A. An R that is not on
/// the curve is no point's encoding, so a comparison of encodings need not decode it.
struct Equation<'a> {
    r: &'a [u8; 32],
    s: &'a [u8; 32],
    k: [u8; 32],
}

fn verdict(holds: bool) -> Result<(), SchemeError> {
    if holds { Ok(()) } else { Err(SchemeError::InvalidSignature) }
}

fn integer_of(little_endian: &[u8; 32]) -> Integer {
    let halves = little_endian.as_chunks().0;
    (u128::from_le_bytes(halves[1]), u128::from_le_bytes(halves[0]))
}

/// Whether an integer is below ℓ.
fn is_reduced(little_endian: &[u8; 32]) -> bool {
    let order = ORDER_BYTES.as_flattened();
    let highest_difference = little_endian.iter().zip(order).rfind(|(ours, its)| ours != its);
    highest_difference.is_some_and(|(ours, its)| ours < its)
}

/// Whether an encoding is canonical and its point is not of small order. It does not check that the
/// point is on the curve.
///
/// The y-coordinate decides both. Apart from y ≥ p, the only non-canonical encodings set the sign
/// bit with x = 0, and those two points have small order.
#[cfg_attr(not(feature = "alloc"), inline(never))]
fn is_admissible(encoding: &[u8; 32]) -> bool {
    const P: Integer = (u128::MAX >> 1, u128::MAX - 18);
    /// The y-coordinates of the eight points of small order: 1 (order 1), −1 (order 2), 0 (order
    /// 4), and the two roots of d·y⁴ + 2y² − 1 (order 8).
    const SMALL_ORDER: [Integer; 5] = [
        (0, 1),
        (P.0, P.1 - 1),
        (0, 0),
        (0x05fc536d_880238b1_3933c6d3_05acdfd5, 0xf098eff2_89f4c345_b027b2c2_8f95e826),
        (0x7a03ac92_77fdc74e_c6cc392c_fa53202a, 0x0f67100d_760b3cba_4fd84d3d_706a17c7),
    ];
    let (high, low) = integer_of(encoding);
    let y = (high & P.0, low);
    y < P && !SMALL_ORDER.contains(&y)
}
