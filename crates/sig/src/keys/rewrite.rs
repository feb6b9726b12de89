//! Reads and replaces a secret key under its lock.

use std::fs::File;
use std::io;
use std::path::Path;

use zeroize::Zeroizing;

use super::LockedKey;
use crate::error::Error;
use crate::files::{Durability, RewriteLock, StagedFile, read_error, read_limited, write_error};
use crate::formats::MAX_FILE_BYTES;
use crate::observer::Observer;
use crate::stateful::error::StateError;

/// The lock on a secret key's file, under which that is read and then replaced.
pub(crate) struct KeyRewrite(RewriteLock);

impl KeyRewrite {
    /// Waits for the lock on the key at `path`, and returns it with the key as it is now.
    ///
    /// It refuses a stateful key with a second name, which a rewrite would leave with the old
    /// index.
    pub(crate) fn begin(path: &Path, observer: &dyn Observer) -> Result<(Self, LockedKey), Error> {
        let lock = RewriteLock::wait_for(path, observer).map_err(write_error(path))?;
        let failed = read_error(path);
        let file = lock.open().map_err(&failed)?;
        let bytes = Zeroizing::new(read_limited(&file, MAX_FILE_BYTES).map_err(&failed)?);
        let key = LockedKey::parse(&bytes)?;
        if key.scheme().is_stateful() && count_names(&file).map_err(&failed)? > 1 {
            return Err(StateError::HardLinked.into());
        }
        Ok((Self(lock), key))
    }

    /// Replaces the key, and gives up the lock. After an error the file is the old one or the new
    /// one, whole.
    pub(crate) fn commit(self, key: &LockedKey) -> Result<Durability, Error> {
        let (text, holds_an_index) = (key.to_text(), key.scheme().is_stateful());
        StagedFile::rewrite(self.0.path(), |_| Ok(text.as_bytes()), holds_an_index)
            .map_err(write_error(self.0.path()))
    }
}

fn count_names(file: &File) -> io::Result<u64> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?));
    #[cfg(windows)]
    return Ok(winapi_util::file::information(file)?.number_of_links());
    #[cfg(not(any(unix, windows)))]
    file.metadata().map(|_| 1)
}
