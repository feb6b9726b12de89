//! The refusals of a stateful key.

use petrel_core::ErrorKind;

/// Why a stateful key may not be used, or moved as asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum StateError {
    #[error("the key is exhausted: it has no signature left")]
    Exhausted,
    #[error("at most {most} of its indices can be given up")]
    TooMany { most: u64 },
    #[error(
        "this machine has no record of the key, which must be adopted, since its index may be out of date"
    )]
    NoRecord,
    #[error(
        "its index is {by} behind this machine's record, so it was restored, copied or made again"
    )]
    BehindRecord { by: u64 },
    #[error("there is no directory for the records of stateful keys")]
    NoPlaceForRecords,
    #[error("it has a hard link, which would keep an old index")]
    HardLinked,
    #[error("its state was changed, or another key took its place")]
    Unauthentic,
    #[error("its cached tree is missing, damaged or another key's")]
    InvalidTree,
    #[error("the state store gave an index that may not be used")]
    BadStore,
    #[error("it was released on this machine, and may have signed elsewhere since")]
    Released,
    #[error(
        "its index is {by} behind this machine's record, and more if the key has signed elsewhere since it was released"
    )]
    BehindRelease { by: u64 },
    #[error(
        "its record was copied or restored from elsewhere, so another copy of the key may have signed since"
    )]
    CopiedRecord,
    #[error(
        "the folder of the key or of its record cannot be synced, so a power cut could bring back an index that has signed"
    )]
    NotDurable,
}

impl StateError {
    pub(crate) const fn kind(self) -> ErrorKind {
        match self {
            Self::Exhausted => ErrorKind::Exhausted,
            Self::TooMany { .. } => ErrorKind::Argument,
            _ => ErrorKind::BadState,
        }
    }
}
