//! All that a boot loader links above the signature schemes. It has no heap, and is unaudited.
//!
//! Read it in this order: [`SignatureFile`] and [`Statement`] are the stored bytes, a [`Policy`]
//! judges them, and [`device::check`] joins that to an image and to keys in flash.
//!
//! Programs should depend on `petrel-sig`, which is this crate when its default features are off.
//! Only what that re-exports is stable.
#![no_std]

#[cfg(test)]
extern crate std;

mod composite;
pub mod device;
mod error_kind;
mod format;
pub mod hybrid;
mod policy;

pub use error_kind::ErrorKind;
pub use format::{
    Claims, Content, Digest, FileKind, Fingerprint, FormatError, Hasher, Identity, RESERVED_PREFIX,
    SignatureFile, Statement, Subject, container, fields,
};
pub use petrel_base::{Error as SchemeError, KeySource};
pub use policy::{
    Age, KeyLimits, KeyStatus, Pending, Policy, Positions, Rejection, Rule, Sealed, Tally,
    TrustedKey, Verified,
};
