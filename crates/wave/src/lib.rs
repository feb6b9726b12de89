//! Wave and Wavelet: code-based signatures over F3, under a kilobyte long, with keys of 3 MB.
//!
//! **These are research schemes.** Key generation, key loading and signing are constant-time: no
//! branch or address depends on a secret.
//!
//! ```
//! # #[cfg(feature = "std")] {
//! use petrel_wave::{BfpKey, SigningKey, SysRng, Wave128};
//!
//! let secret = SigningKey::<Wave128>::generate(&mut SysRng)?;
//! let public = secret.verifying_key();
//! let signature = secret.sign(b"firmware 1.2")?;
//! public.verify(b"firmware 1.2", signature.as_ref())?;
//!
//! // A verifier that can keep 173 kB secret needs the public key only once.
//! let bfp = BfpKey::precompute(&public, &mut SysRng)?;
//! bfp.verify(b"firmware 1.2", signature.as_ref())?;
//! # }
//! # Ok::<(), petrel_wave::Error>(())
//! ```
//!
//! Signing needs the default feature `std`, and prepared keys need `alloc`. With neither,
//! [`verify_from_source`] and [`BfpKeyRef`] remain, which need no heap. They size their buffers for
//! the set in use.
//!
//! | verifier | its key, at `-128` | use |
//! | --- | --- | --- |
//! | `VerifyingKey::verify` | the 3.2 MB encoding | one signature; after 16, it adds a bitsliced form of 4.3 MB; after 128, a 5.9 MB table of sums of three columns, and then reads 29% fewer rows |
//! | `VerifyingKey::verify_batch` | the same, bitsliced at once for a large batch | many, as one matrix product, with a verdict each |
//! | [`verify_from_source`] | in flash, a file or a one-pass stream | reads 2.3 MB of a bitsliced key, in ascending rows, since about 45% of the rows have a zero coefficient |
//! | `BfpKey::verify` | the BFP key, 176 kB once it is loaded | the fastest |
//! | [`BfpKeyRef::verify`] | the stored BFP key, in place | a microcontroller's internal flash |
//!
//! Algorithm numbers in the source are those of Banegas, Debris-Alazard, Nedeljković and Smith,
//! "Wavelet: Code-based postquantum signatures with fast verification on microcontrollers".
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bfp;
mod buffers;
mod claim;
mod codec;
mod hash;
mod params;
mod source;
mod trits;

pub use bfp::BfpKeyRef;
pub use params::{
    FullForm, ParameterSet, Wave128, WaveL1, WaveL3, WaveL5, Wavelet128, WaveletL1, WaveletL3,
    WaveletL5, insecure,
};
pub use petrel_base::{Error, KeySource};
pub use source::{KeyLayout, verify_from_source};

#[cfg(feature = "alloc")]
mod batch;
#[cfg(feature = "std")]
mod draws;
#[cfg(feature = "std")]
mod eliminate;
#[cfg(feature = "alloc")]
mod kernels;
#[cfg(feature = "std")]
mod keygen;
#[cfg(feature = "std")]
mod masks;
#[cfg(feature = "alloc")]
mod matrix;
#[cfg(feature = "std")]
mod oblivious;
#[cfg(feature = "measure")]
pub mod paper;
#[cfg(feature = "alloc")]
mod public_matrix;
#[cfg(feature = "std")]
mod sign;
#[cfg(all(test, feature = "std"))]
mod tests;
#[cfg(feature = "std")]
mod trapdoor;
#[cfg(feature = "alloc")]
mod triples;
#[cfg(feature = "alloc")]
mod verify;

#[cfg(feature = "alloc")]
pub use {bfp::BfpKey, codec::Signature, verify::VerifyingKey};
#[cfg(feature = "std")]
pub use {petrel_base::random::SysRng, sign::SigningKey};
