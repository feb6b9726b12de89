//! Post-quantum signatures for files, releases and firmware. This code is unaudited.
//!
//! A [`Signer`] signs a *statement*: a file's digest and length, with its name, purpose and
//! counter. A [`TrustStore`] holds statements to a [`Policy`].
//!
//! ```
//! use petrel_sig::files::Output;
//! use petrel_sig::{Insecure, Policy, Scheme, SignOptions, Signer, TrustStore, Unattended};
//!
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(folder.path())?;
//! # std::fs::write("app.tar", "a release")?;
//! let key = Signer::create(Scheme::default(), "release.key", Some(b"sesame"), Insecure::Refuse)?;
//! key.public_key().save("release.pub")?;
//!
//! let observer = &Unattended(Some(b"sesame"));
//! let signer = Signer::open("release.key", Insecure::Refuse, observer)?;
//! let output = Output::signature_of("app.tar", None)?;
//! signer.sign_file("app.tar", &output, &SignOptions::new().counter(7), observer)?;
//!
//! let trust = TrustStore::open(["release.pub"], Insecure::Refuse, observer)?;
//! let accepted = trust.verify_file("app.tar", None, Policy::new().min_counter(7), observer)?;
//! assert_eq!(accepted.verified().agreed_counter(), 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Twelve types serve most programs:
//!
//! | to | use |
//! | --- | --- |
//! | choose a scheme | [`Scheme`], [`Insecure`] |
//! | sign | [`Signer`], [`SignOptions`], [`Signatures`] |
//! | verify | [`TrustStore`], [`Policy`], [`Accepted`] |
//! | give passphrases, and hear of progress | [`Observer`], [`Unattended`] |
//! | act on a failure | [`Error`], [`ErrorKind`] |
//!
//! The rest, by task:
//!
//! | task | types |
//! | --- | --- |
//! | reading a result | [`Verified`], [`Statement`], [`Rejection`], [`Fingerprint`], [`Digest`], [`Status`], [`Notice`], [`Task`] |
//! | managing keys | [`NewKey`], [`Origin`], [`LockedKey`], [`UnlockedKey`], [`PublicKeyFile`], [`VerifyingKey`] |
//! | running releases | [`TrustFile`], [`TrustDraft`], [`KeyLimits`], [`KeyStatus`], [`Cosigning`], [`Quorum`], [`Request`], [`merge_files`], [`manifest`] |
//! | following releases | [`Updater`] |
//! | reading and writing safely | [`files`] |
//! | verifying a stream | [`Check`] |
//! | taking each step | [`SigningKey`], [`Claims`], [`Content`], [`Hasher`], [`SignatureFile`], [`Pending`], [`TrustedKey`], [`FormatError`] |
//! | keeping a key's index elsewhere | [`stateful`] |
//! | verifying without a heap | [`device`] |
//!
//! | features | what is there |
//! | --- | --- |
//! | `std`, the default | everything |
//! | `alloc` | public keys, trust files, schemes by name, a download against a manifest, merging and verifying, with no files, threads or random source |
//! | `solmae`, `ml-dsa`, `wave`, `tachyon`, `xmss`, `k2sn` | that scheme's sets in [`device`], with no heap |
//! | none | binary signature files, the [`Policy`] and the [`device::Counter`], with no heap and no scheme |
//!
//! # On a device
//!
//! ```
//! # use petrel_sig::*;
//! # let signer = SigningKey::generate("solmae-512+ed25519".parse()?, Insecure::Refuse)?;
//! # let exported = frontend::FlashKey::from_public(signer.public_key(), Insecure::Refuse)?;
//! # let (key_slot, image) = (exported.as_bytes(), b"an image");
//! # let claims = Claims::new().purpose("firmware").counter(3);
//! # let signed = signer.sign(&Content::of(image, &[Digest::Sha256]), &claims)?;
//! # let signature_slot = signed.binary(true).to_bytes();
//! use petrel_sig::device::{self, ImageRefusal, Set, StoredKey};
//!
//! const SET: Set = device::SOLMAE_512.or_hybrid();
//! let keys = [StoredKey::new(&SET, key_slot)?];
//! let policy = Policy::new().purpose("firmware").min_counter(3);
//! let file = SignatureFile::parse_prefix(&signature_slot)?;
//! let verified = device::check(&keys, &policy, file, |length| {
//!     let signed = image.get(..length as usize).ok_or(ImageRefusal::Length);
//!     device::sha256(|take| signed.map(take))
//! })?;
//! assert_eq!(verified.agreed_counter(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(all(doctest, feature = "std"))]
#[doc = include_str!("../../../docs/libraries.md")]
struct TheManualsExamples;

#[cfg(feature = "std")]
mod clock;
#[cfg(feature = "alloc")]
mod error;
#[cfg(feature = "std")]
pub mod files;
#[cfg(feature = "alloc")]
mod formats;
#[doc(hidden)]
pub mod frontend;
#[cfg(feature = "std")]
mod git;
#[cfg(feature = "alloc")]
mod hook;
#[cfg(feature = "std")]
mod image;
#[cfg(feature = "std")]
mod inspect;
#[cfg(feature = "alloc")]
mod keys;
#[cfg(feature = "std")]
mod linked;
#[cfg(feature = "alloc")]
pub mod manifest;
#[cfg(feature = "std")]
mod observer;
#[cfg(feature = "alloc")]
mod schemes;
#[cfg(feature = "alloc")]
mod signatures;
#[cfg(feature = "std")]
mod signing;
#[cfg(feature = "std")]
pub mod stateful;
#[cfg(feature = "alloc")]
mod trust;

pub use petrel_base::{Error as SchemeError, KeySource};
pub use petrel_core::{
    Age, Claims, Content, Digest, ErrorKind, Fingerprint, FormatError, Hasher, KeyLimits,
    KeyStatus, Pending, Policy, RESERVED_PREFIX, Rejection, SignatureFile, Statement, TrustedKey,
    Verified, device,
};
#[cfg(feature = "alloc")]
pub use {
    error::Error,
    keys::{PublicKeyFile, VerifyingKey},
    schemes::{Insecure, Scheme, Status},
    signatures::Signatures,
    trust::{Accepted, Check, KeyRing, TrustDraft, TrustFile, TrustStore},
    zeroize::Zeroizing,
};
#[cfg(feature = "std")]
pub use {
    keys::{LockedKey, NewKey, Origin, SigningKey, UnlockedKey},
    observer::{Notice, Observer, PassphraseAnswer, Task, Unattended},
    signing::{
        Cosigning, Request, SignOptions, Signer, merge_files, merge_into_manifest, merge_manifests,
    },
    trust::{Quorum, Updater},
};

/// The back end in use: `"avx512"`, `"avx2"`, `"neon"` or `"portable"`. `PETREL_BACKEND` can name
/// another that the processor has, for Petrel's own kernels. Third-party hash and signature crates
/// choose their own code regardless.
pub fn backend() -> &'static str {
    petrel_base::cpu::Backend::detect().name()
}
