//! This machine's memory of how far each key has signed, kept apart from the key files.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, format};

use super::StateError;
use crate::files::{self, StagedFile, io_error};
use crate::{Error, Fingerprint};

/// The directory of records. Leave it out of backups: restoring it with a key hides the rollback.
#[derive(Clone, Debug)]
pub struct Records(PathBuf);

impl Records {
    /// `petrel` under `XDG_STATE_HOME`, or else under `~/.local/state` or, on Windows, `LOCALAPPDATA`.
    ///
    /// # Errors
    /// [`StateError::NoPlaceForRecords`] if none of those is an absolute path.
    pub fn of_user() -> Result<Self, Error> {
        let variable =
            |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = || match cfg!(windows) {
            true => variable("LOCALAPPDATA"),
            false => variable("HOME").map(|home| home.join(".local/state")),
        };
        let base =
            variable("XDG_STATE_HOME").or_else(usual).ok_or(StateError::NoPlaceForRecords)?;
        Ok(Self(base.join("petrel")))
    }

    /// Another directory. All signers of a key on a machine must use the same one.
    pub fn at(directory: impl Into<PathBuf>) -> Self {
        Self(directory.into())
    }

    /// Waits for the record of the range that ends at `end`. Copies of a key file share it.
    pub(super) fn lock(&self, key: Fingerprint, end: u64) -> Result<Record, Error> {
        let directory = std::path::absolute(&self.0).map_err(io_error(&self.0))?;
        create_durably(&directory).map_err(io_error(&directory))?;
        let path = directory.join(format!("{key}-{end}"));
        Ok(Record { _lock: files::lock_beside(&path).map_err(io_error(&path))?, path })
    }
}

fn create_durably(directory: &Path) -> std::io::Result<()> {
    let Some(parent) = directory.parent().filter(|_| !directory.is_dir()) else { return Ok(()) };
    create_durably(parent)?;
    files::then_sync(parent, || fs::create_dir_all(directory))
}

/// One line: a format version, the next index, and a checksum that includes the file's name.
pub(super) struct Record {
    path: PathBuf,
    _lock: File,
}

impl Record {
    fn line(&self, next: u64) -> std::string::String {
        let text = format!("petrel-record 1 {next}");
        let name = self.path.file_name().unwrap_or_default().display();
        format!("{text} {}\n", &blake3::hash(format!("{name} {text}").as_bytes()).to_hex()[..16])
    }

    /// The first index that has not been handed out.
    pub(super) fn read(&self) -> Result<u64, Error> {
        let bytes = File::open(&self.path).and_then(|file| files::read_limited(&file, 256));
        let bytes = bytes.map_err(|error| match error.kind() {
            ErrorKind::NotFound => StateError::NoRecord.into(),
            ErrorKind::FileTooLarge => StateError::DamagedRecord.into(),
            _ => io_error(&self.path)(error),
        })?;
        let next =
            str::from_utf8(&bytes).ok().and_then(|line| line.split(' ').nth(2)?.parse().ok());
        Ok(next
            .filter(|&next| self.line(next).as_bytes() == bytes)
            .ok_or(StateError::DamagedRecord)?)
    }

    pub(super) fn write(&self, next: u64) -> Result<(), Error> {
        let staged = StagedFile::under_lock(&self.path, self.line(next).as_bytes());
        staged.and_then(StagedFile::replace).map_err(io_error(&self.path))
    }
}
