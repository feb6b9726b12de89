//! Keys that use up an index with each signature: XMSS and K2SN-MSS.
//!
//! Two signatures with one index can let anyone forge. So a [`StatefulSecret`] cannot sign by
//! itself: a [`StatefulKey`] joins it to a [`StateStore`], and signs only at indices that the store
//! has durably marked as spent. docs/stateful.md says what can and cannot be noticed.
//!
//! ```
//! use petrel_sig::Insecure;
//! use petrel_sig::files::{Access, StagedFile};
//! use petrel_sig::stateful::{FileStore, Records, StatefulKey, StatefulSecret};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (path, records) = (folder.path().join("release.key"), Records::at(folder.path()));
//! // Once: make the key, store it, and take it onto this machine.
//! let secret = StatefulSecret::generate("xmss-sha2-10-256".parse()?, Insecure::Refuse, |_, _| ())?;
//! StagedFile::new(&path, secret.to_file(None)?.to_text().as_bytes(), Access::Owner)?.create()?;
//! FileStore::new(&path, &secret, records.clone())?.adopt()?;
//!
//! // Later, in any number of processes.
//! let store = FileStore::unlock(&path, None, Insecure::Refuse, records)?;
//! let mut key = StatefulKey::new(store.load_secret().or_else(|_| store.rebuild_secret(|_, _| ()))?, store);
//! let signature = key.sign_raw(b"release")?;
//! secret.verifying_key()?.verify_raw(b"release", &signature)?;
//! assert_eq!(key.store().unused()?, 1..1024);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file_store;
mod key;
mod records;
mod secret;
pub(crate) mod state;

use core::fmt;

pub use file_store::FileStore;
pub use key::{StateStore, StatefulKey};
pub use records::Records;
pub use secret::StatefulSecret;

/// Why a stateful key may not be used, or moved as asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateError {
    /// The key has no index left. This is final.
    Exhausted,
    /// More indices were asked for than can be given.
    TooMany {
        /// The most that can.
        most: u64,
    },
    /// This machine has no record of the key, so cannot tell whether the file is current.
    NoRecord,
    /// The file is older than this machine's record: a restored backup or a copy.
    BehindRecord {
        /// How many indices the file lists as unused that are spent.
        by: u64,
    },

    /// Neither `XDG_STATE_HOME` nor a home directory says where records belong.
    NoPlaceForRecords,
    /// The file has a second name.
    HardLinked,
    /// The file's indices were changed without the key, or it now holds another key.
    Unauthentic,
    /// The cached tree is missing, damaged or another key's. It can be rebuilt.
    InvalidTree,
    /// The store gave no index, one outside the tree, or one not above the last.
    BadStore,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "the key is exhausted: it has no signature left",
            Self::TooMany { most } => {
                return write!(f, "at most {most} of its indices can be given up");
            }
            Self::NoRecord => {
                "this machine has no record of the key, so its index may be out of date"
            }
            Self::BehindRecord { by } => {
                return write!(
                    f,
                    "its index is {by} behind this machine's record, so it was restored, copied or made again"
                );
            }

            Self::NoPlaceForRecords => "there is no directory for the records of stateful keys",
            Self::HardLinked => "it has a hard link, which would keep an old index",
            Self::Unauthentic => "its state was changed, or another key took its place",
            Self::InvalidTree => "its cached tree is missing, damaged or another key's",
            Self::BadStore => "the state store gave an index that may not be used",
        })
    }
}

impl std::error::Error for StateError {}
