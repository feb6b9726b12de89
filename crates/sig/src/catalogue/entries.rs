//! One line for each parameter set. Its hybrid follows from it.

use super::Status;
use super::erased::{self, Operations, Sizes};
use crate::Digest;

pub(super) struct Entry {
    /// Alone, and as a hybrid.
    pub(super) names: [&'static str; 2],
    pub(super) status: Status,
    pub(super) digest: Digest,
    pub(super) note: &'static str,
    pub(super) sizes: Sizes,
    pub(super) operations: Operations,
}

macro_rules! entries {
    ($($name:literal, $status:ident, $digest:ident, $note:expr, $adapter:ident<$set:ty>;)*) => {
        &[$(Entry {
            names: [$name, concat!($name, "+ed25519")],
            status: Status::$status,
            digest: Digest::$digest,
            note: $note,
            sizes: erased::$adapter::sizes::<$set>(),
            operations: erased::$adapter::operations::<$set>(),
        }),*]
    };
}

const SOLMAE: &str = "NTRU lattices; key generation is variable-time";

/// The first entry's hybrid is the default scheme.
pub(super) static ENTRIES: &[Entry] = entries! {
    "solmae-512", Research, Blake3, SOLMAE, solmae<petrel_solmae::Solmae512>;
    "solmae-1024", Research, Sha512, SOLMAE, solmae<petrel_solmae::Solmae1024>;
};
