//! What the programs in `src/bin` share, on QEMU's mps2-an386.
//!
//! A port to a real chip replaces `board` and `layout`, and drops `meter`.
#![no_std]

pub mod board;
pub mod keys;
pub mod layout;
pub mod loader;
pub mod meter;
pub mod trial;
