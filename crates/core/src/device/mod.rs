//! Verification on a device: keys in their flash form, read in place and without a heap.
//!
//! Each parameter set is a constant of its own, so a program links only those that it names. A
//! scheme's constants need the Cargo feature of its name.

mod boot;
mod chunk;
mod counter;
mod digests;
mod header;
mod pin;
mod set;
mod stored_key;
mod table;
#[doc(hidden)]
pub mod tree;

pub use crate::policy::KeyList;
pub use boot::{ImageRefusal, check, check_image, check_one};
pub use counter::{Counter, CounterFault, CounterFlash};
pub use digests::{blake3, sha256, sha512};
#[doc(hidden)]
pub use header::{BodyLayout, KeyHeader};
pub use pin::KeyPin;
#[doc(hidden)]
pub use set::Classical;
pub use set::Set;
pub use stored_key::StoredKey;
pub use table::*;

/// The result of checking one signature.
type Verdict = Result<(), petrel_base::Error>;
