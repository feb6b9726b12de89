//! All access to the disk: bounded reads, and atomic writes.
//!
//! An [`Output`] is checked before any work is done, and again under its lock. Its bytes are
//! written to a temporary file beside it and synced, and that file is then renamed into place.

mod by_name;
mod clock;
mod counter_file;
mod existing;
mod hashing;
mod input;
mod interrupt;
mod key_file;
mod lock;
mod output;
mod pending;
mod plan;
mod staged;
mod stamp;
mod trust_file;
#[cfg(windows)]
mod windows;

pub(crate) use clock::now;
pub use counter_file::CounterFile;
pub(crate) use existing::has_extension;
pub use existing::{OutputKind, Overwrite};
pub(crate) use input::real_directory;
pub use input::{Input, read_limited};
pub use interrupt::between_writes;
pub(crate) use interrupt::{interruptible, uninterrupted};
pub use lock::RewriteLock;
pub(crate) use lock::{Locked, lock_beside};
pub use output::Output;
pub(crate) use output::{Joining, real_name};
pub use plan::Plan;
pub use staged::{Access, StagedFile};
pub(crate) use staged::{Durability, is_staged_name, then_sync};

use std::io;
use std::path::{Path, PathBuf};

use crate::error::Error;

pub use crate::wire::container::LARGEST_FILE;

/// `path` with a dot and `suffix` added to its name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_os_string();
    name.push(".");
    name.push(suffix);
    name.into()
}

/// Where the signature of `file` is unless another path is given: `FILE.pqsig`.
pub fn signature_path(file: &Path) -> PathBuf {
    with_suffix(file, "pqsig")
}

pub(crate) fn io_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Io { path: path.to_path_buf(), error }
}

pub(crate) fn read_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Read(error).at(path)
}

pub(crate) fn write_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Write(error).at(path)
}
