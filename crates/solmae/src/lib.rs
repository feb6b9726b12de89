//! SOLMAE, a post-quantum hash-and-sign scheme over NTRU lattices.
//!
//! It is a research scheme, not a standard, and this code is unaudited. Key generation, key
//! loading and signing are constant-time, and signing is always randomised. With default features
//! off the crate only verifies, and needs no heap, floats or random source.
//!
//! Algorithm, section and table numbers in the source are those of version 2 of the SOLMAE
//! specification (April 2024).
//!
//! ```
//! use petrel_solmae::{SigningKey, Solmae512, SysRng, VerifyingKey};
//!
//! let key = SigningKey::<Solmae512>::generate(&mut SysRng)?;
//! let signature = key.sign(b"release 1.0")?;
//!
//! let public = VerifyingKey::<Solmae512>::from_bytes(&key.verifying_key().to_bytes())?;
//! public.verify(b"release 1.0", signature.as_ref())?;
//! assert!(public.verify(b"release 1.1", signature.as_ref()).is_err());
//! # Ok::<(), petrel_solmae::Error>(())
//! ```
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "alloc")]
mod batch;
mod codec;
#[cfg(all(test, feature = "std"))]
mod fixtures;
mod hash;
mod kernels;
#[cfg(feature = "std")]
mod keygen;
mod ntt_poly;
mod params;
#[cfg(feature = "std")]
mod sign;
mod signature;
#[cfg(feature = "std")]
mod signing_key;
#[cfg(feature = "std")]
mod spectrum;
mod verify;

pub use params::{MODULUS, ParameterSet, Solmae512, Solmae1024};
pub use petrel_base::Error;
#[cfg(feature = "std")]
pub use petrel_base::random::SysRng;
#[cfg(feature = "measure")]
#[doc(hidden)]
pub use sign::measure;
pub use signature::Signature;
#[cfg(feature = "std")]
pub use signing_key::SigningKey;
pub use verify::{VerifyingKey, verify_in_place};
