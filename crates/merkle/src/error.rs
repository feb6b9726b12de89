//! What can go wrong with the state of a key.

use core::fmt;

/// Why a stateful key could not be restored, moved or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateError {
    /// The key has no unused index left. This is final.
    Exhausted,
    /// The tree is damaged, or is another key's. It can be rebuilt from the seed.
    InvalidTree,
    /// An index lies before the next unused one, or past the end of the key's range.
    IndexOutOfRange,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "the key has no signature left",
            Self::InvalidTree => "the cached tree is damaged or belongs to another key",
            Self::IndexOutOfRange => "the index is outside the key's unused range",
        })
    }
}

impl core::error::Error for StateError {}
