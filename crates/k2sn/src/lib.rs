//! SWIFFT, and K2SN-MSS: one-time keys over SWIFFT under a Merkle tree (Karati and Safavi-Naini,
//! IACR ePrint 2019/442).
//!
//! **K2SN-MSS is insecure: one signature lets anyone sign any message.** It is here for study and
//! benchmarks, and all its sets are in [`insecure`]. For a stateful signature, use `petrel-xmss`.
//!
//! As with XMSS, the advanced index must be stored durably before a signature is made.
//! `petrel-sig` keeps that state for you.
//!
//! ```
//! use petrel_k2sn::SigningKey;
//! use petrel_k2sn::insecure::K2snH10;
//!
//! let mut key = SigningKey::<K2snH10>::from_seed(&[7; 32]);
//! let signature = key.sign(b"an experiment")?;
//! key.verifying_key().verify(b"an experiment", signature.as_ref())?;
//! assert_eq!(key.unused(), 1..1024);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without the default feature `std` the crate only hashes and verifies, and needs no heap.
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod codec;
#[cfg(all(test, feature = "std"))]
mod external_vectors;
mod kernels;
#[cfg(feature = "std")]
mod keygen;
#[cfg(feature = "measure")]
#[doc(hidden)]
pub mod measure;
mod nodes;
mod params;
#[cfg(feature = "std")]
mod sign;
mod subset;
pub mod swifft;
mod verify;

pub use petrel_base::Error;
#[cfg(feature = "alloc")]
pub use petrel_merkle::Signature;
pub use petrel_merkle::{ParameterSet, VerifyingKey};
#[cfg(feature = "std")]
pub use petrel_merkle::{SigningKey, SigningSet, StateError, Tree};

/// The parameter sets. Signatures of every one can be forged.
pub mod insecure {
    pub use crate::params::{K2snH10, K2snH16, K2snH20};
}
