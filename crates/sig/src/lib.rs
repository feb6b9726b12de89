//! Post-quantum signatures for files, releases and firmware. This code is unaudited.
//!
//! A key signs a *statement*: a file's digest and length, and [`Claims`] about it. A verifier
//! holds statements to a [`Policy`].
//!
//! ```
//! use petrel_sig::files::Output;
//! use petrel_sig::{Insecure, Policy, Scheme, SignOptions, Signer, TrustStore, Unattended};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(folder.path())?;
//! # std::fs::write("app.tar", "a release")?;
//! let key = Signer::create(Scheme::default(), "release.key", Some(b"sesame"), Insecure::Refuse)?;
//! key.public_key()?.save("release.pub")?;
//!
//! let observer = &Unattended(Some(b"sesame"));
//! let signer = Signer::open("release.key", Insecure::Refuse, observer)?;
//! let output = Output::signature_of("app.tar", None)?;
//! signer.sign_file("app.tar", &output, &SignOptions::new().counter(7), observer)?;
//!
//! let trust = TrustStore::open(["release.pub"], Insecure::Refuse, observer)?;
//! let accepted = trust.verify_file("app.tar", None, Policy::new().min_counter(7), observer)?;
//! assert_eq!(accepted.verified().counter(), 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The same in memory, step by step:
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
//! | features | what is there |
//! | --- | --- |
//! | `std`, the default | everything |
//! | `alloc` | public keys, trust files, armour, schemes by name and verification, with no files, threads or random source |
//! | `solmae`, `ml-dsa`, `wave`, `tachyon`, `xmss`, `k2sn` | that scheme's sets in [`device`], with no heap |
//! | none | binary signature files, the [`Policy`] and the [`device::Counter`], with no heap and no scheme |
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../../../docs/libraries.md")]
struct TheManualsExamples;

// The layers, lowest first. Each imports only from those listed before it: .ci/layers.py checks
// that.
mod kind;

mod wire;

mod verify;

pub mod device;

#[cfg(feature = "alloc")]
mod catalogue;

#[cfg(feature = "alloc")]
mod error;

#[cfg(feature = "alloc")]
mod keys;

#[cfg(feature = "alloc")]
mod cosign;

#[cfg(feature = "alloc")]
mod trust_file;

#[cfg(feature = "alloc")]
mod key_ring;

#[cfg(feature = "std")]
mod observer;

#[cfg(feature = "std")]
mod store;

#[cfg(feature = "std")]
pub mod stateful;

#[cfg(feature = "std")]
pub mod manifest;

#[cfg(feature = "std")]
mod signer;

#[cfg(feature = "std")]
mod trust;

pub use device::header::{BodyLayout, KeyHeader};
pub use device::pin::KeyPin;
pub use kind::ErrorKind;
pub use petrel_base::{Error as SchemeError, KeySource};
pub use verify::{KeyLimits, KeyStatus, Pending, Policy, Rejection, TrustedKey, Verified};
pub use wire::{
    Claims, Content, Digest, FileKind, Fingerprint, FormatError, Hasher, RESERVED_PREFIX,
    SignatureFile, Statement, Subject,
};
#[cfg(feature = "alloc")]
pub use {
    catalogue::{Insecure, Scheme, Status},
    error::{Error, Refusal, TrustError},
    key_ring::KeyRing,
    keys::{FlashKey, PublicKeyFile, RawSignature, VerifyingKey},
    trust_file::{ListedKey, TrustDraft, TrustFile},
    wire::{Request, Signatures, armour, text},
    zeroize::Zeroizing,
};
#[cfg(feature = "std")]
pub use {
    keys::{PrecomputedKey, SecretKeyFile, SigningKey},
    observer::{Notice, Observer, PassphraseAnswer, Task, Unattended},
    signer::{ImageToSign, LockedKey, NewKey, Origin, SignOptions, Signer, UnlockedKey},
    signer::{merge_files, merge_into_manifest},
    trust::{Accepted, TrustStore, VerifierFile},
    wire::{SignedStatement, image::ImageError},
};

/// Reads and writes keys and signatures so that nothing is lost or half written.
#[cfg(feature = "std")]
pub mod files {
    pub use crate::store::{
        Access, CounterFile, Input, LARGEST_FILE, Output, OutputKind, Overwrite, Plan, RewriteLock,
        StagedFile, between_writes, read_limited, signature_path, with_suffix,
    };
}

/// The back end in use: `"avx2"`, `"neon"` or `"portable"`. Setting `PETREL_BACKEND=portable` makes
/// Petrel's own kernels use the portable one. Third-party hash and signature crates choose their
/// own code regardless.
pub fn backend() -> &'static str {
    petrel_base::cpu::Backend::detect().name()
}
