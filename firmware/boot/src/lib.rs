//! A boot check for any chip with `embedded-storage` drivers. It needs no heap.
//!
//! [`accept`] is the whole decision. [`FlashSource`] and [`OnePass`] supply keys that are too large
//! for the chip, and [`RollbackCounter`] remembers the newest image that has run well.
#![no_std]

mod check;
mod counter;
mod flash;
mod stream;

pub use check::{Accepted, Hash, Pieces, Refusal, accept};
pub use counter::{CounterFault, RollbackCounter};
pub use flash::FlashSource;
pub use stream::OnePass;
