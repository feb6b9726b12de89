//! Reads and writes keys and signatures so that nothing is lost or half written.

use std::format;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use tempfile::NamedTempFile;

/// The largest key or signature file that is read: four times the largest that Petrel writes.
pub const LARGEST_FILE: u64 = 32 << 20;

/// Reads all of `file`, unless that is over `limit` bytes.
///
/// # Errors
/// Those of reading, [`ErrorKind::FileTooLarge`] and [`ErrorKind::OutOfMemory`].
pub fn read_limited(file: &File, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let limit = if limit >= 1 << 20 {
            format!("{} MiB", limit >> 20)
        } else {
            format!("{limit} bytes")
        };
        io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit}"))
    };
    let expected = file.metadata().map_or(0, |data| if data.is_file() { data.len() } else { 0 });
    if expected > limit {
        return Err(too_large());
    }
    // Room to spare: a buffer that grows leaves copies of a secret behind.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize + 8192)?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Who may read a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Whoever the umask allows.
    Public,
    /// Its owner alone, on Unix. Elsewhere it inherits its folder's rules.
    Owner,
}

/// Bytes that are on the disk beside their destination, and not yet under its name. Dropping this
/// removes them.
#[derive(Debug)]
pub struct StagedFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    /// Writes and syncs `bytes`. If `destination` is a link to a file, that file is the destination.
    ///
    /// # Errors
    /// Those of writing.
    pub fn new(destination: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        let destination =
            fs::canonicalize(destination).or_else(|_| std::path::absolute(destination))?;
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if access == Access::Owner { 0o600 } else { 0o666 },
        );
        #[cfg(not(unix))]
        let _ = access;
        let mut temporary = tempfile::Builder::new()
            .prefix(".petrel-")
            .make_in(folder_of(&destination), |path| options.open(path))?;
        temporary.as_file_mut().write_all(bytes)?;
        temporary.as_file().sync_all()?;
        Ok(Self { temporary, destination })
    }

    /// Gives the file its name, durably, unless that name is taken.
    ///
    /// # Errors
    /// [`ErrorKind::AlreadyExists`], and those of renaming.
    pub fn create(self) -> io::Result<()> {
        self.temporary.persist_noclobber(&self.destination)?;
        sync_folder(folder_of(&self.destination))
    }

    /// Gives the file its name, durably, in place of any file of that name.
    ///
    /// # Errors
    /// Those of renaming.
    pub fn replace(self) -> io::Result<()> {
        self.temporary.persist(&self.destination)?;
        sync_folder(folder_of(&self.destination))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Makes a rename durable. Windows has no such call, and some file systems refuse it.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(folder)?.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        result => result,
    }
}
