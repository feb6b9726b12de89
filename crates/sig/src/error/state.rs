//! The refusals of a stateful key.

use core::fmt;

/// Why a stateful key may not be used, or moved as asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateError {
    /// The key has no index left. This is final.
    Exhausted,
    /// An operation asked for more indices than the key can give up.
    TooMany {
        /// The most that it can give up.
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
    /// The key file has a hard link, which a rewrite would leave with the old index.
    HardLinked,
    /// The tag on the file's indices is wrong, or the file now holds another key.
    Unauthentic,
    /// The cached tree is missing, damaged or another key's. It can be rebuilt.
    InvalidTree,
    /// The store gave no index, one outside the tree, or one not above the last.
    BadStore,
    /// The key was released on this machine, and may have signed on another since.
    Released,
    /// The record was copied or restored from another folder, so the key may have signed since.
    CopiedRecord,
    /// The folder of the key or of its record cannot be synced.
    NotDurable,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "the key is exhausted: it has no signature left",
            Self::TooMany { most } => {
                return write!(f, "at most {most} of its indices can be given up");
            }
            Self::NoRecord => {
                "this machine has no record of the key, which must be adopted, since its index may be out of date"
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
            Self::Released => "it was released on this machine, and may have signed elsewhere since",
            Self::CopiedRecord => {
                "its record was copied or restored from elsewhere, so another copy of the key may have signed since"
            }
            Self::NotDurable => {
                "the folder of the key or of its record cannot be synced, so a power cut could bring back an index that has signed"
            }
            Self::BadStore => "the state store gave an index that may not be used",
        })
    }
}

impl core::error::Error for StateError {}
