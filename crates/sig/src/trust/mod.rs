//! Verifying: the trusted keys, the check of a signature file under them, and the trust file and
//! counter file that a verifier keeps.

mod check;
#[cfg(feature = "std")]
mod counter_file;
mod download;
mod file;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod key_files;
#[cfg(feature = "std")]
mod quorum;
mod store;
#[cfg(feature = "std")]
mod updater;

pub use check::{Accepted, Check};
pub use download::SignatureOrManifest;
pub use file::{ListedKey, TrustDraft, TrustError, TrustFile};
pub use store::{KeyRing, TrustStore};
#[cfg(feature = "std")]
pub use {counter_file::CounterFile, files::FileCheck, quorum::Quorum, updater::Updater};
#[cfg(feature = "std")]
pub(crate) use {counter_file::parse_counter, file::PURPOSE as TRUST_PURPOSE, files::for_input};
