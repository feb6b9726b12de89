//! ML-DSA (FIPS 204), in its pure form.
//!
//! Verification is this crate's own. Key generation and signing are those of `libcrux-ml-dsa`, and
//! a secret key is the 32-byte seed. Algorithms, sections and tables are cited from FIPS 204.
//!
//! ```
//! use petrel_ml_dsa::{MlDsa44, SigningKey, SysRng, VerifyingKey};
//!
//! let key = SigningKey::<MlDsa44>::generate(&mut SysRng)?;
//! let signature = key.sign(b"release 1.0")?;
//!
//! let public = VerifyingKey::<MlDsa44>::from_bytes(&key.verifying_key().to_bytes())?;
//! public.verify(b"release 1.0", signature.as_ref())?;
//! assert!(public.verify(b"release 1.1", signature.as_ref()).is_err());
//! # Ok::<(), petrel_ml_dsa::Error>(())
//! ```
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod codec;
mod context;
mod equation;
mod field;
mod kernels;
#[cfg(feature = "std")]
mod libcrux;
mod params;
#[cfg(feature = "alloc")]
mod prepared;
mod ring;
mod rounding;
mod sample;
#[cfg(feature = "std")]
mod sign;
mod signature;
mod streaming;
#[cfg(all(test, feature = "std"))]
mod tests;
mod verify;

pub use params::{MlDsa44, MlDsa65, MlDsa87, ParameterSet};
pub use petrel_base::Error;
pub use verify::{VerifyingKey, external_mu, verify_in_place, verify_in_place_with_context};
#[cfg(feature = "std")]
pub use {petrel_base::random::SysRng, sign::SigningKey};

pub use self::signature::Signature;
