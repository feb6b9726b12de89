//! The named parameter sets.

use crate::params::{Parameters, SEED_BYTES};

/// A TACHYON parameter set. The trait is sealed; [`Tuned`](crate::Tuned) makes variants.
pub trait ParameterSet: Sealed + Copy + core::fmt::Debug + Eq + Send + Sync + 'static {
    /// The numbers of the set.
    const PARAMETERS: &'static Parameters;
    /// The name of the set, such as `tachyon-l1`.
    const NAME: &'static str = Self::PARAMETERS.name();
    /// The length of an encoded public key.
    const PUBLIC_KEY_BYTES: usize = Self::PARAMETERS.public_key_bytes();
    /// The length of an encoded secret key, which is a seed.
    const SECRET_KEY_BYTES: usize = SEED_BYTES;
    /// The length of every signature.
    const SIGNATURE_BYTES: usize = Self::PARAMETERS.signature_bytes();
}

pub(crate) use sealed::Sealed;

mod sealed {
    pub trait Sealed {
        /// Calls `work` with N zeros on the stack. Only this depends on the set's type, so the rest
        /// of the heap-free verifier is compiled once.
        fn with_slots<T>(work: impl FnOnce(&mut [i32]) -> T) -> T;
    }
}

macro_rules! parameter_set {
    (
        $(#[$doc:meta])* $visibility:vis $set:ident, $name:literal, $domain:literal,
        n: $n:literal, mu: $mu:literal, q: $q:literal, psi: $psi:literal,
        t: $t:literal, k: $k:literal, xi: $xi:expr, rho: $rho:literal, l1: $l1:literal
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility struct $set;

        impl $crate::sets::Sealed for $set {
            fn with_slots<T>(work: impl FnOnce(&mut [i32]) -> T) -> T {
                work(&mut [0; $n])
            }
        }

        impl $crate::ParameterSet for $set {
            const PARAMETERS: &'static $crate::Parameters = {
                static ROOTS: [i32; $n] = $crate::ring::roots($q, $psi);
                &$crate::Parameters {
                    name: $crate::params::Name::new($name),
                    domain: $crate::params::Name::new($domain),
                    ring: $crate::ring::Ring::new($q, &ROOTS),
                    rank: $mu,
                    entries: $t,
                    weight: $k,
                    mask_bound: $xi,
                    margin: $rho,
                    hash_bytes: $l1 / 8,
                    is_tuned: false,
                }
                .checked()
            };
        }
    };
}

parameter_set! {
    /// Our set aimed at NIST level 1: a 2.5 MB public key and 4128-byte signatures.
    pub TachyonL1, "tachyon-l1", "TACHYON-L1",
    n: 1024, mu: 2, q: 331_777, psi: 92,
    t: 1024, k: 19, xi: 1 << 15, rho: 19, l1: 256
}

parameter_set! {
    /// Our set aimed at NIST level 3: a 3.7 MB public key and 6576-byte signatures.
    pub TachyonL3, "tachyon-l3", "TACHYON-L3",
    n: 1024, mu: 3, q: 268_369_921, psi: 326_097,
    t: 1024, k: 30, xi: 1 << 16, rho: 30, l1: 384
}

parameter_set! {
    /// Our set aimed at NIST level 5: a 5.5 MB public key and 9280-byte signatures.
    pub TachyonL5, "tachyon-l5", "TACHYON-L5",
    n: 2048, mu: 2, q: 2_056_193, psi: 55,
    t: 1024, k: 44, xi: 1 << 17, rho: 44, l1: 512
}

/// The paper's sets, for study and benchmarks. **We estimate that a forgery costs about 2^33.**
pub mod insecure {
    parameter_set! {
        /// The paper's TACHYON-128. Insecure.
        pub TachyonPaper128, "tachyon-paper-128", "TACHYON-128",
        n: 256, mu: 8, q: 134_215_681, psi: 765_483,
        t: 1024, k: 18, xi: 1 << 15, rho: 18, l1: 256
    }

    parameter_set! {
        /// The paper's TACHYON-192. Insecure.
        pub TachyonPaper192, "tachyon-paper-192", "TACHYON-192",
        n: 256, mu: 8, q: 1_073_479_681, psi: 7_739_825,
        t: 2048, k: 25, xi: 1 << 16, rho: 25, l1: 384
    }

    parameter_set! {
        /// The paper's TACHYON-256. Insecure.
        pub TachyonPaper256, "tachyon-paper-256", "TACHYON-256",
        n: 256, mu: 8, q: 2_147_483_137, psi: 906_224,
        t: 3072, k: 32, xi: 1 << 16, rho: 32, l1: 512
    }
}

#[cfg(feature = "testing")]
#[used]
static RINGS: [crate::ring::Ring; 6] = [
    TachyonL1::PARAMETERS.ring,
    TachyonL3::PARAMETERS.ring,
    TachyonL5::PARAMETERS.ring,
    insecure::TachyonPaper128::PARAMETERS.ring,
    insecure::TachyonPaper192::PARAMETERS.ring,
    insecure::TachyonPaper256::PARAMETERS.ring,
];

/// Sets with no security, which show that the code is generic: t and ξ that are no powers of two,
/// ρ above k, and large rings that cannot be lazy.
#[cfg(all(test, feature = "std"))]
pub(crate) mod toy {
    parameter_set! {
        pub(crate) Toy1024, "tachyon-toy-1024", "TACHYON-TOY-1024",
        n: 1024, mu: 3, q: 1_073_479_681, psi: 746_927,
        t: 12, k: 5, xi: 20_000, rho: 5, l1: 256
    }

    parameter_set! {
        pub(crate) Toy2048, "tachyon-toy-2048", "TACHYON-TOY-2048",
        n: 2048, mu: 2, q: 1_073_479_681, psi: 205_148,
        t: 20, k: 6, xi: 1 << 14, rho: 7, l1: 384
    }
}
