//! Verification of statements: the policy, the count of signers and the hybrid. docs/verifying.md
//! gives the procedure. None of this needs a heap.

pub(crate) mod hybrid;
mod limits;
mod policy;
mod rejection;
mod signers;
mod tally;
mod trusted_key;

pub use limits::{KeyLimits, KeyStatus};
pub(crate) use petrel_ed25519 as ed25519;
pub use policy::{Pending, Policy};
pub use rejection::Rejection;
pub(crate) use tally::Tally;
pub use tally::Verified;
pub(crate) use trusted_key::Sealed;
pub use trusted_key::{KeyList, TrustedKey};
