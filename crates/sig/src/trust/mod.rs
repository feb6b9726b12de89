//! Verifying: the trusted keys, the check of a signature file under them, and the trust file and
//! counter file that a verifier keeps.

mod check;
#[cfg(feature = "std")]
mod counter_file;
mod file;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod key_files;
mod store;

pub use check::{Accepted, Check};
#[cfg(feature = "std")]
pub use counter_file::CounterFile;
pub use file::{ListedKey, TrustDraft, TrustError, TrustFile};
pub use store::{KeyRing, TrustStore};
#[cfg(feature = "std")]
pub(crate) use {counter_file::parse_counter, file::PURPOSE as TRUST_PURPOSE, files::for_input};
