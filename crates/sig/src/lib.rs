//! Post-quantum signatures for files, releases and firmware. This code is unaudited.
//!
//! A key signs a *statement*: a file's digest and length, and [`Claims`] about it. A verifier
//! holds statements to a [`Policy`].
//!
//! ```
//! use petrel_sig::{Claims, Content, Insecure, Policy, Scheme, SignatureFile, SigningKey};
//!
//! let key = SigningKey::generate(Scheme::default(), Insecure::Refuse)?;
//! let release = b"the bytes of a release";
//! let content = Content::of(release, &[key.scheme().digest()]);
//! let signed = key.sign(&content, &Claims::new().name(b"app.tar").counter(7))?;
//! let bytes = SignatureFile::encode([signed.as_statement()])?;
//!
//! let trusted = [key.verifying_key()?];
//! let policy = Policy::new().name(b"app.tar").min_counter(7);
//! let pending = policy.check(SignatureFile::parse(&bytes)?, &trusted)?;
//! let mut hasher = pending.hasher();
//! hasher.update(release);
//! let verified = pending.finish(&hasher.finish())?;
//! assert_eq!(verified.statements().count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With default features off, the second half of that runs without a heap, under a [`DeviceKey`].
#![no_std]

#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "std")]
mod catalogue;
mod content;
mod device_key;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
pub mod files;
mod format;
mod hybrid;
mod identity;
mod key_header;
mod key_pin;
#[cfg(feature = "std")]
mod keys;
#[cfg(feature = "std")]
pub mod manifest;
mod policy;
#[cfg(feature = "std")]
mod reading;
#[cfg(feature = "std")]
pub mod stateful;

pub use content::{Content, Digest, Hasher};
pub use device_key::DeviceKey;
pub use format::signature_file::SignatureFile;
pub use format::statement::{Claims, Statement, Subject};
pub use format::{FileKind, FormatError, RESERVED_PREFIX};
pub use identity::{Fingerprint, TrustedKey};
pub use key_header::{BodyLayout, KeyHeader};
pub use key_pin::KeyPin;
pub use petrel_base::{Error as SchemeError, KeySource};
pub use policy::{Pending, Policy, Rejection, Verified};
#[cfg(feature = "std")]
pub use {
    catalogue::{Insecure, Scheme, Status},
    error::Error,
    format::armour,
    format::request::Request,
    format::statement::SignedStatement,
    keys::FlashKey,
    keys::{PrecomputedKey, PublicKeyFile, RawSignature, SecretKeyFile, SigningKey, VerifyingKey},
    zeroize::Zeroizing,
};

/// The kernels in use: `"avx2"` or `"portable"`. Setting `PETREL_BACKEND=portable` forces the latter.
pub fn backend() -> &'static str {
    petrel_base::cpu::Backend::detect().name()
}
