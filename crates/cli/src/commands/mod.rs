//! The commands, with one module for each.

pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod cosign;
pub(crate) mod git;
pub(crate) mod image;
pub(crate) mod inspect;
pub(crate) mod key;
pub(crate) mod keygen;
pub(crate) mod man;
pub(crate) mod manifest;
pub(crate) mod merge;
pub(crate) mod request;
pub(crate) mod schemes;
pub(crate) mod sign;
pub(crate) mod trust;
pub(crate) mod verify;
