//! Keys, signing and files, for a machine with an operating system.

pub mod boundary;
pub mod project;
pub mod schemes;
pub mod signatures;
pub mod signing_key;
pub mod trust;
pub mod updater;
pub mod verifying_key;
