//! Verification on a device: keys in their flash form, read in place and without a heap.
//!
//! Each parameter set is a constant of its own, so a program links only those that it names. A
//! scheme's constants need the Cargo feature of its name.
//!
//! ```
//! # use petrel_sig::*;
//! # let signer = SigningKey::generate("solmae-512+ed25519".parse()?, Insecure::Refuse)?;
//! # let exported = FlashKey::from_public(signer.public_key()?, Insecure::Refuse)?;
//! # let (key_slot, image) = (exported.as_bytes(), b"an image");
//! # let claims = Claims::new().purpose("firmware").counter(3);
//! # let signed = signer.sign(&Content::of(image, &[Digest::Sha256]), &claims)?;
//! # let signature_slot = SignatureFile::encode([signed.as_statement()])?;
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

mod boot;
mod chunk;
mod counter;
mod digests;
pub(crate) mod header;
pub(crate) mod pin;
mod set;
mod stored_key;
mod table;
pub(crate) mod tree;

pub use crate::verify::KeyList;
pub use boot::{ImageRefusal, check, check_image};
pub use counter::{Counter, CounterFault, CounterFlash};
pub use digests::{blake3, sha256, sha512};
pub(crate) use header::{BodyLayout, KeyHeader};
pub(crate) use pin::KeyPin;
pub use set::Set;
pub use stored_key::StoredKey;
pub use table::*;

/// The result of checking one signature.
type Verdict = Result<(), petrel_base::Error>;
