//! Locks, by which the writers of one file take turns.

use core::time::Duration;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use super::interrupt::interruptible;
#[cfg(windows)]
use super::windows::NameLock;
use super::with_suffix;
use crate::observer::{Notice, Observer};

/// How long a wait lasts before the observer is told of it.
const NOTICE_DELAY: Duration = Duration::from_secs(1);

/// Runs `wait`, and tells the observer if that takes long.
pub(super) fn with_wait_notice<T>(
    path: &Path,
    observer: &dyn Observer,
    wait: impl FnOnce() -> T,
) -> T {
    thread::scope(|scope| {
        let (_waiting, ended) = mpsc::channel::<()>();
        // If no thread can be started, the wait goes on without a notice.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            if ended.recv_timeout(NOTICE_DELAY) == Err(RecvTimeoutError::Timeout) {
                observer.notice(Notice::Waiting(path));
            }
        });
        interruptible(wait)
    })
}

/// An open file with an exclusive lock.
#[derive(Debug)]
pub(crate) struct Locked(pub(super) File);

impl Locked {
    pub(super) fn wait_for(file: File, path: &Path, observer: &dyn Observer) -> io::Result<Self> {
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Interrupted => {
                return Err(error);
            }
            Err(_) => with_wait_notice(path, observer, || {
                loop {
                    match file.lock() {
                        // A signal's handler has run, which is no reason to give up.
                        Err(error) if error.kind() == ErrorKind::Interrupted => {}
                        result => return result,
                    }
                }
            })?,
        }
        Ok(Self(file))
    }
}

impl Drop for Locked {
    /// Unlocks explicitly. Closing the file is not enough: a child that was forked meanwhile shares
    /// the lock, and would keep it.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// Waits for the lock on the empty file `path.lock`, which is made if need be.
pub(crate) fn lock_beside(path: &Path, observer: &dyn Observer) -> io::Result<Locked> {
    // Windows locks no file that is open only for appending.
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    Locked::wait_for(options.open(with_suffix(path, "lock"))?, path, observer)
}

/// The right to rewrite a file, across threads and processes, and through any symbolic link to
/// it. It ends when this is dropped, or when the file is replaced.
#[derive(Debug)]
pub(crate) struct RewriteLock {
    path: PathBuf,
    #[cfg(not(windows))]
    locked: Locked,
    #[cfg(windows)]
    _locked: NameLock,
}

impl RewriteLock {
    /// Waits for the lock. It fails on a file system that has none.
    pub(crate) fn wait_for(name: &Path, observer: &dyn Observer) -> io::Result<Self> {
        let path = fs::canonicalize(name)?;
        // Windows cannot replace an open file, so there the lock is on a separate file.
        #[cfg(windows)]
        return Ok(Self { _locked: NameLock::wait_for(&path, name, observer)?, path });
        #[cfg(not(any(unix, windows)))]
        return Ok(Self { locked: lock_beside(&path, observer)?, path });
        #[cfg(unix)]
        loop {
            use std::os::unix::fs::MetadataExt;
            // NFS locks only files that are open for writing.
            let writable = File::options().read(true).write(true).open(&path);
            let locked =
                Locked::wait_for(writable.or_else(|_| File::open(&path))?, name, observer)?;
            // The previous holder may have replaced the file, and then this lock is on the old one.
            let (held, named) = (locked.0.metadata()?, path.metadata()?);
            if (held.dev(), held.ino()) == (named.dev(), named.ino()) {
                return Ok(Self { path, locked });
            }
        }
    }

    /// The file's real path.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The file, from its start. On SMB only the descriptor that holds the lock may read it.
    pub(crate) fn open(&self) -> io::Result<File> {
        #[cfg(unix)]
        let mut file = self.locked.0.try_clone()?;
        #[cfg(not(unix))]
        let mut file = File::open(&self.path)?;
        io::Seek::rewind(&mut file)?;
        Ok(file)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_lock_ends_although_a_forked_child_has_its_descriptor() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lock = RewriteLock::wait_for(file.path(), &crate::Unattended(None)).unwrap();
        // A duplicate shares the lock just as a child's copy does.
        let _inherited = lock.locked.0.try_clone().unwrap();
        assert!(file.as_file().try_lock().is_err());
        drop(lock);
        assert!(file.as_file().try_lock().is_ok());
    }
}
