//! Retries and locks for Windows, which can neither replace nor remove a file that is open.

use core::time::Duration;
use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{format, io, thread};

use super::Locked;
use super::staged::TEMPORARY_PREFIX;
use crate::observer::Observer;

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_SHARE_READ_AND_WRITE: u32 = 3;
const PAUSE: Duration = Duration::from_millis(10);
const MAX_PAUSES: usize = 300;

/// Repeats `attempt` for some seconds while its file seems to be in use, as it is for a moment by a
/// reader or a virus scanner. Windows reports that just as it does a lack of permission.
pub(super) fn when_not_in_use<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..MAX_PAUSES {
        let result = attempt();
        match result.as_ref().err().and_then(io::Error::raw_os_error) {
            Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION) => thread::sleep(PAUSE),
            _ => return result,
        }
    }
    attempt()
}

/// The lock on a name, which is held on an empty file beside it. The last holder removes that file.
#[derive(Debug)]
pub(super) struct NameLock {
    locked: Option<Locked>,
    path: PathBuf,
}

impl NameLock {
    /// Waits for the lock on the `real` path, which need not exist. The observer knows it as
    /// `name`.
    pub(super) fn wait_for(real: &Path, name: &Path, observer: &dyn Observer) -> io::Result<Self> {
        let folded = real.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let hash = blake3::hash(folded.as_bytes()).to_hex();
        let path = real.with_file_name(format!("{TEMPORARY_PREFIX}{}.lock", &hash[..16]));
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        // Deletion is not shared, so the file stays for as long as anyone holds it or waits for it.
        options.share_mode(FILE_SHARE_READ_AND_WRITE);
        let file = when_not_in_use(|| options.open(&path))?;
        Ok(Self { locked: Some(Locked::wait_for(file, name, observer)?), path })
    }
}

impl Drop for NameLock {
    fn drop(&mut self) {
        drop(self.locked.take());
        _ = fs::remove_file(&self.path);
    }
}
