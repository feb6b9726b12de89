//! The three parameter sets (section 4).

use core::fmt::Debug;

#[cfg(feature = "alloc")]
use crate::ring::NttPoly;
use crate::ring::Product;
use crate::rounding::Rounding;

/// The number of coefficients in a polynomial.
pub(crate) const N: usize = 256;
/// The number d of low bits of t that a public key leaves out.
pub(crate) const DROPPED_BITS: usize = 13;
/// The bits in a coefficient of t1, the rest of t.
pub(crate) const T1_BITS: usize = 23 - DROPPED_BITS;
/// The length of the matrix's seed ρ.
pub(crate) const SEED_BYTES: usize = 32;
/// The length of the hashes tr and µ, and of the longest commitment hash.
pub(crate) const HASH_BYTES: usize = 64;
/// The length of the longest encoded commitment, which is that of ML-DSA-87.
#[cfg(feature = "alloc")]
pub(crate) const MAX_COMMITMENT_BYTES: usize = MlDsa87::PARAMS.rows * MlDsa87::PARAMS.w1_bytes();

/// A column of Table 1. The verifier takes it as a value, so that all three sets share its code.
#[allow(unreachable_pub, missing_debug_implementations, reason = "a sealed trait names it")]
pub struct Params {
    /// k, the rows of the matrix A.
    pub(crate) rows: usize,
    /// ℓ, its columns.
    pub(crate) columns: usize,
    /// τ, the number of coefficients of the challenge that are not zero.
    pub(crate) challenge_weight: usize,
    /// η, the bound on the secret's coefficients.
    pub(crate) secret_bound: usize,
    /// The bits in an encoded coefficient of z, which is 1 + log2 γ1.
    pub(crate) z_bits: usize,
    /// γ2, and what follows from it.
    pub(crate) rounding: Rounding,
    /// ω, the most hints that may be 1.
    pub(crate) max_hints: usize,
    /// λ/4, the length of c̃.
    pub(crate) commitment_hash_bytes: usize,
}

impl Params {
    /// γ1 − β, which every coefficient of z must stay below in magnitude.
    pub(crate) const fn z_bound(&self) -> i32 {
        (1 << (self.z_bits - 1)) - (self.challenge_weight * self.secret_bound) as i32
    }

    /// The length of one encoded polynomial of z.
    pub(crate) const fn z_bytes(&self) -> usize {
        N / 8 * self.z_bits
    }

    /// The length of one encoded polynomial of w1.
    pub(crate) const fn w1_bytes(&self) -> usize {
        N / 8 * self.rounding.bits()
    }
}

/// A parameter set: [`MlDsa44`], [`MlDsa65`] or [`MlDsa87`].
pub trait ParameterSet: Sealed + Copy + Debug + Eq + Send + Sync + 'static {
    /// The set's name in Petrel's catalogue.
    const NAME: &'static str;
    /// The set's object identifier, in dotted form.
    const OID: &'static str;
    /// The length of a public key.
    const PUBLIC_KEY_BYTES: usize = size_of::<Self::PublicKey>();
    /// The length of a seed.
    const SECRET_KEY_BYTES: usize = 32;
    /// The length of a signature.
    const SIGNATURE_BYTES: usize = size_of::<Self::Signature>();
}

/// A byte array.
#[allow(unreachable_pub, reason = "it bounds public types, which Rust 1.94 overlooks")]
pub trait Bytes: AsRef<[u8]> + for<'a> TryFrom<&'a [u8]> + Copy + Debug + Eq + Send + Sync {}

impl<const N: usize> Bytes for [u8; N] {}

/// The part of a parameter set that callers can neither name nor implement.
#[allow(missing_docs)]
pub trait Sealed {
    #[doc(hidden)]
    type PublicKey: Bytes;
    #[doc(hidden)]
    type Signature: Bytes;
    /// Room for ℓ + 1 polynomials.
    #[doc(hidden)]
    #[cfg(feature = "alloc")]
    type Vector: AsMut<[NttPoly]>;
    /// Room for k polynomials.
    #[doc(hidden)]
    type Sums: AsMut<[Product]>;
    #[doc(hidden)]
    const PARAMS: &'static Params;
    #[doc(hidden)]
    #[cfg(feature = "alloc")]
    fn zero_vector() -> Self::Vector;
    #[doc(hidden)]
    fn zero_sums() -> Self::Sums;
    #[doc(hidden)]
    #[cfg(feature = "std")]
    type Libcrux: crate::libcrux::Set<Self::PublicKey, Self::Signature>;
}

macro_rules! parameter_set {
    ($set:ident, $name:literal, arc $arc:literal, level $level:literal, $public:literal, $signature:literal, $params:expr) => {
        #[doc = concat!("`", $name, "`, at NIST's level ", $level, ".")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $set;

        impl ParameterSet for $set {
            const NAME: &'static str = $name;
            const OID: &'static str = concat!("2.16.840.1.101.3.4.3.", $arc);
        }

        impl Sealed for $set {
            type PublicKey = [u8; $public];
            type Signature = [u8; $signature];
            #[cfg(feature = "alloc")]
            type Vector = [NttPoly; Self::PARAMS.columns + 1];
            type Sums = [Product; Self::PARAMS.rows];
            const PARAMS: &'static Params = &$params;

            #[cfg(feature = "alloc")]
            #[inline(always)]
            fn zero_vector() -> Self::Vector {
                [NttPoly::ZERO; _]
            }

            #[inline(always)]
            fn zero_sums() -> Self::Sums {
                [Product::ZERO; _]
            }

            #[cfg(feature = "std")]
            type Libcrux = Self;
        }
    };
}

parameter_set!(MlDsa44, "ml-dsa-44", arc 17, level 2, 1312, 2420, Params {
    rows: 4,
    columns: 4,
    challenge_weight: 39,
    secret_bound: 2,
    z_bits: 18,
    rounding: Rounding::new(44),
    max_hints: 80,
    commitment_hash_bytes: 32,
});

parameter_set!(MlDsa65, "ml-dsa-65", arc 18, level 3, 1952, 3309, Params {
    rows: 6,
    columns: 5,
    challenge_weight: 49,
    secret_bound: 4,
    z_bits: 20,
    rounding: Rounding::new(16),
    max_hints: 55,
    commitment_hash_bytes: 48,
});

parameter_set!(MlDsa87, "ml-dsa-87", arc 19, level 5, 2592, 4627, Params {
    rows: 8,
    columns: 7,
    challenge_weight: 60,
    secret_bound: 2,
    z_bits: 20,
    rounding: Rounding::new(16),
    max_hints: 75,
    commitment_hash_bytes: 64,
});
