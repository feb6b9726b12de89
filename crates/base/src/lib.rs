//! What Petrel's scheme crates share.
//!
//! Programs name `petrel-sig` or a scheme crate. The items that those re-export are stable; the
//! modules here serve Petrel's own crates.
//!
//! ```
//! use petrel_base::cpu::Backend;
//!
//! assert!(["avx2", "avx512", "neon", "portable"].contains(&Backend::detect().name()));
//! ```
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(all(feature = "std", target_arch = "x86_64", target_feature = "sse2"))]
mod aes_kernel;
#[doc(hidden)]
pub mod chacha_lanes;
pub mod cpu;
mod dispatch;
mod error;
#[doc(hidden)]
pub mod keccak32;
#[cfg(any(test, all(target_arch = "x86_64", target_feature = "sse2")))]
mod keccak_lanes;
#[cfg(feature = "std")]
pub mod parallel;
#[cfg(feature = "std")]
pub mod random;
pub mod secret;
#[doc(hidden)]
pub mod sha;
#[doc(hidden)]
pub mod sha2_compact;
#[doc(hidden)]
pub mod sha2_lanes;
#[doc(hidden)]
pub mod shake_lanes;
#[cfg(feature = "alloc")]
mod shared_bytes;
mod source;
pub mod stream;
mod traits;
mod vector;
#[doc(hidden)]
pub mod words;

pub use error::Error;
#[cfg(feature = "alloc")]
#[doc(hidden)]
pub use shared_bytes::SharedBytes;
pub use source::KeySource;
