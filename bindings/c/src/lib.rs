//! Petrel for C. cbindgen writes include/petrel.h from this crate, comments included.
//!
//! Every function has one safety contract, which heads the header: a pointer is null, or valid
//! for what its type and length say until the call returns.
#![cfg_attr(not(feature = "std"), no_std)]
#![allow(non_camel_case_types, non_upper_case_globals, reason = "these are the names in C")]
#![allow(clippy::missing_safety_doc, reason = "the contract is stated once, above")]

pub mod counter;
pub mod device;
pub mod digests;
#[cfg(feature = "std")]
pub mod host;
pub mod loader;
mod pointers;
pub mod policy;
pub mod status;
pub mod verifiers;

#[cfg(not(feature = "std"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// Defined by the firmware, and must not return. Only a bug in Petrel leads here.
        fn petrel_panic() -> !;
    }
    // SAFETY: the header requires the firmware to define `petrel_panic`, with no argument and no
    // return.
    unsafe { petrel_panic() }
}
