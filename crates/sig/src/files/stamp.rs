//! Notices that a file changed while it was read, so that no mixture of two versions is signed.

use std::fs::File;
use std::io;
use std::time::SystemTime;

/// What the system says of an open file that a write would change.
pub(super) struct Stamp {
    /// A pipe or a device has none.
    pub(super) length: Option<u64>,
    modified: Option<SystemTime>,
    /// The time of the inode's last change, which a writer cannot set back, and the number of the
    /// file's names. Only Unix has them.
    inode: Option<([i64; 2], u64)>,
}

impl Stamp {
    pub(super) fn of(file: &File) -> io::Result<Self> {
        // On Windows, metadata does not tell a pipe from a file.
        #[cfg(windows)]
        if !winapi_util::file::typ(file)?.is_disk() {
            return Ok(Self { length: None, modified: None, inode: None });
        }
        let data = file.metadata()?;
        #[cfg(unix)]
        let inode = {
            use std::os::unix::fs::MetadataExt;
            Some(([data.ctime(), data.ctime_nsec()], data.nlink()))
        };
        #[cfg(not(unix))]
        let inode = None;
        let length = data.is_file().then_some(data.len());
        Ok(Self { length, modified: data.modified().ok(), inode })
    }

    /// Fails if `file` is a regular one, and has been written since this stamp was taken.
    pub(super) fn require_unchanged(&self, file: &File) -> io::Result<()> {
        if self.length.is_none() {
            return Ok(());
        }
        let now = Self::of(file)?;
        // Gaining or losing a name changes the inode too, and leaves the bytes as they are. That
        // happens whenever another writer renames a new file over this one.
        let is_touched = self
            .inode
            .zip(now.inode)
            .is_some_and(|((before, had), (after, has))| before != after && had == has && has > 0);
        if is_touched || (self.length, self.modified) != (now.length, now.modified) {
            return Err(changed());
        }
        Ok(())
    }
}

/// The length of a regular file. A pipe or a device has none.
pub(super) fn regular_length(file: &File) -> io::Result<Option<u64>> {
    Ok(Stamp::of(file)?.length)
}

pub(super) fn changed() -> io::Error {
    io::Error::other("it changed while it was being read")
}
