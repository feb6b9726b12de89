//! XMSS (RFC 8391), a stateful signature that rests on SHA-2 alone.
//!
//! A key signs a fixed number of times, each time with a new index. **Two signatures with one
//! index can let anyone forge**, so the advanced index must be stored durably before a signature
//! is made. This crate touches no file; `petrel-sig` keeps that state for you.
//!
//! ```
//! use petrel_xmss::{SigningKey, Tree, XmssSha2_10_256};
//!
//! let seed = [7; 32]; // A real seed is random, and secret.
//! let mut key = SigningKey::<XmssSha2_10_256>::from_seed(&seed);
//! let cache = key.tree().to_bytes();
//!
//! let stored = 1..1024; // Written and synced before index 0 signs.
//! let signature = key.sign(b"firmware 1")?;
//! key.verifying_key().verify(b"firmware 1", signature.as_ref())?;
//! drop(key);
//!
//! let tree = Tree::<XmssSha2_10_256>::from_bytes(&seed, cache)?;
//! let key = SigningKey::restore(&seed, tree, stored)?;
//! assert_eq!(key.remaining(), 1023);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without the default feature `std` the crate only verifies, and needs no heap. It then
//! holds the 2n + 3 chain values on the stack: 2,144 bytes for the SHA-256 sets.
#![no_std]

#[cfg(feature = "std")]
extern crate std;

mod address;
mod hash;
mod kernels;
#[cfg(feature = "std")]
mod keygen;
#[cfg(feature = "measure")]
#[doc(hidden)]
pub mod measure;
mod params;
#[cfg(feature = "std")]
mod sign;
mod verify;
mod wide;
mod word;
mod wots;

pub use params::{XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256, XmssSha2_20_256};
pub use petrel_base::Error;
#[cfg(feature = "alloc")]
pub use petrel_merkle::Signature;
pub use petrel_merkle::{ParameterSet, VerifyingKey};
#[cfg(feature = "std")]
pub use petrel_merkle::{SigningKey, SigningSet, StateError, Tree};
