//! Keys that use up an index with each signature, XMSS and K2SN-MSS, with a store of your own.
//!
//! A [`Signer`](crate::Signer) keeps such a key's index in its file, and needs nothing from here.
//!
//! Two signatures with one index can let anyone forge. So a [`StatefulSecret`] cannot sign by
//! itself: a [`StatefulKey`] joins it to a [`StateStore`], and signs only at indices that the store
//! has durably marked as spent. docs/stateful.md says what can and cannot be noticed.
//!
//! ```
//! use std::{num::NonZeroU64, ops::Range};
//!
//! use petrel_sig::stateful::{StateStore, StatefulKey, StatefulSecret};
//! use petrel_sig::{Error, Fingerprint, Insecure};
//!
//! /// A real store commits the new index, to a database perhaps, before it returns.
//! struct NextIndex(u64);
//!
//! impl StateStore for NextIndex {
//!     fn reserve(&mut self, _: Fingerprint, _: NonZeroU64) -> Result<Range<u64>, Error> {
//!         self.0 += 1;
//!         Ok(self.0 - 1..self.0)
//!     }
//! }
//!
//! let secret = StatefulSecret::generate("xmss-sha2-10-256".parse()?, Insecure::Refuse, |_, _| ())?;
//! let public = secret.verifying_key()?;
//! let mut key = StatefulKey::new(secret, NextIndex(0));
//! public.verify_raw(b"release", &key.sign_raw(b"release")?)?;
//! # Ok::<(), Error>(())
//! ```

pub(crate) mod error;
mod file_store;
mod fork_guard;
mod key;
mod records;
mod secret;
#[cfg(test)]
mod tests;
mod tree_cache;

pub(crate) use file_store::FileStore;
pub use key::{StateStore, StatefulKey};
pub(crate) use records::Records;
pub use secret::StatefulSecret;
pub(crate) use secret::tree_progress;
pub(crate) use tree_cache::cache_tree;
