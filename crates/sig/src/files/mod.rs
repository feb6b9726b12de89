//! Reads and writes keys and signatures so that nothing is lost or half written.
//!
//! An [`Output`] is checked before any work is done, and again under its lock. Its bytes are
//! written to a temporary file beside it and synced, and that file is then renamed into place.

mod existing;
mod hashing;
mod input;
mod interrupt;
mod lock;
mod output;
mod plan;
mod staged;
mod stamp;
#[cfg(test)]
mod tests;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::{Path, PathBuf};

pub use crate::trust::CounterFile;
pub(crate) use existing::has_extension;
pub use existing::{OutputKind, Overwrite};
pub(crate) use hashing::{hash_at_most, hash_file, hash_reader, spool_at_most};
pub use input::Input;
pub(crate) use input::{directory_name, read_limited, real_directory};
pub use interrupt::between_writes;
pub(crate) use interrupt::{interruptible, uninterrupted};
pub(crate) use lock::{Locked, RewriteLock, lock_beside};
pub use output::Output;
pub(crate) use output::{Joining, real_name};
pub use plan::Plan;
pub(crate) use staged::{Access, Durability, StagedFile, is_staged_name, then_sync};

use crate::error::{Cause, Error};

/// `path` with a dot and `suffix` added to its name.
#[doc(hidden)]
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_os_string();
    name.push(".");
    name.push(suffix);
    name.into()
}

/// Where the signature of `file` is unless another path is given: `FILE.pqsig`.
#[doc(hidden)]
pub fn signature_path(file: &Path) -> PathBuf {
    with_suffix(file, "pqsig")
}

pub(crate) fn read_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Cause::Read(error).at(path)
}

pub(crate) fn write_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Cause::Write(error).at(path)
}
