//! This machine's records of how far each stateful key has signed, kept apart from the key files.
//! See "Record" in docs/spec/formats.md.

use core::ops::Range;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::string::String;
use std::time::UNIX_EPOCH;
use std::vec::Vec;
use std::{env, format};

use petrel_core::Fingerprint;

use super::error::StateError;
use crate::error::{Cause, Error};
use crate::files::{
    Durability, Locked, StagedFile, lock_beside, read_error, read_limited, then_sync, write_error,
};
use crate::formats::MAX_FILE_BYTES;
use crate::keys::PublicKeyFile;
use crate::observer::Unattended;

/// The directory of records. Each record is bound to the directory and the file that it was written
/// in, so that a copy or a restored backup of both a key and its record does not sign.
#[derive(Clone, Debug)]
pub(crate) struct Records(PathBuf);

impl Records {
    /// `petrel` under `XDG_STATE_HOME`, or else under `~/.local/state` or, on Windows,
    /// `LOCALAPPDATA`.
    pub(crate) fn of_user() -> Result<Self, Error> {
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
    pub(crate) fn at(directory: impl Into<PathBuf>) -> Self {
        Self(directory.into())
    }

    /// Waits for the record of `key`, and reads it.
    pub(super) fn lock(&self, key: Fingerprint) -> Result<Record, Error> {
        let directory = self.create()?;
        #[cfg(windows)]
        let folder = winapi_util::Handle::from_path_any(&directory);
        #[cfg(windows)]
        let folder = folder.and_then(|handle| identity_of(handle.as_file()));
        #[cfg(not(windows))]
        let folder = File::open(&directory).and_then(|folder| identity_of(&folder));
        let folder = folder.map_err(write_error(&directory))?;
        Record::open(directory.join(format!("{key}")), folder)
    }

    /// Checks that a record could be written, before a key is made that will need one.
    pub(crate) fn probe(&self) -> Result<(), Error> {
        let directory = self.create()?;
        StagedFile::probe(&directory.join("record")).map_err(write_error(&directory))
    }

    /// Adopts a key that was just generated, before its file exists.
    pub(crate) fn adopt_fresh(&self, key: &PublicKeyFile) -> Result<(), Error> {
        let all = 0..key.scheme().signatures_per_key().unwrap_or(0);
        self.lock(key.fingerprint())?.write(&all).map(drop)
    }

    pub(super) fn directory(&self) -> &Path {
        &self.0
    }

    fn create(&self) -> Result<PathBuf, Error> {
        let directory = std::path::absolute(&self.0).map_err(write_error(&self.0))?;
        create_durably(&directory).map_err(write_error(&directory))?;
        Ok(directory)
    }
}

fn create_durably(directory: &Path) -> std::io::Result<()> {
    let Some(parent) = directory.parent().filter(|_| !directory.is_dir()) else { return Ok(()) };
    create_durably(parent)?;
    let mut builder = fs::DirBuilder::new();
    // The XDG Base Directory Specification asks for this mode.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    then_sync(parent, || builder.recursive(true).create(directory)).map(drop)
}

/// What tells a file or a directory from a copy of it, and outlasts a reboot: its number on its
/// disk, and the time of its creation where the system keeps one. The disk's own number may change
/// at each boot.
fn identity_of(file: &File) -> std::io::Result<String> {
    let data = file.metadata()?;
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&data);
    #[cfg(windows)]
    let number = winapi_util::file::information(file)?.file_index();
    #[cfg(not(any(unix, windows)))]
    let number = 0;
    // Windows gives a file the creation time of the one that it replaces, and under Wine a folder's
    // changes with its content. NTFS does not give the next file the same number.
    let created = data.created().ok().filter(|_| cfg!(unix));
    let created = created.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(format!("{number} {}", created.unwrap_or_default().as_nanos()))
}

/// All that this machine knows of one key, locked. Copies and parts of the key share it.
pub(super) struct Record {
    path: PathBuf,
    _lock: Locked,
    /// The identity of the directory that it lies in.
    folder: String,
    /// Whether it was written in another directory, or as another file.
    is_copy: bool,
    /// The next index of each adopted range, by the range's end.
    ranges: BTreeMap<u64, u64>,
    /// The indices that were handed to a signer here. They catch ranges that overlap by mistake.
    signed: Vec<Range<u64>>,
}

impl Record {
    fn open(path: PathBuf, folder: String) -> Result<Self, Error> {
        let _lock = lock_beside(&path, &Unattended(None)).map_err(write_error(&path))?;
        let mut record = Self {
            path,
            _lock,
            folder,
            is_copy: false,
            ranges: BTreeMap::new(),
            signed: Vec::new(),
        };
        let read = |file| Ok((read_limited(&file, MAX_FILE_BYTES)?, record.place_of(&file)?));
        let (bytes, place) = match File::open(&record.path).and_then(read) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(record),
            result => result.map_err(read_error(&record.path))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let written_in = text.lines().find_map(|line| line.strip_prefix("folder "));
        for line in text.lines() {
            let words: Vec<_> = line.split(' ').take(3).collect();
            let [kind, start, end] = words[..] else { continue };
            match (kind, start.parse(), end.parse()) {
                ("unused", Ok(start), Ok(end)) => _ = record.ranges.insert(end, start),
                ("signed", Ok(start), Ok(end)) => record.signed.push(start..end),
                _ => {}
            }
        }
        // Encoding the record again checks its checksum, and catches any line that was skipped
        // above.
        if record.text(written_in).as_bytes() != bytes {
            return Err(Cause::DamagedRecord(record.path).into());
        }
        // A copy still knows which indices are spent, but every range must be adopted again.
        if written_in.is_some_and(|written_in| written_in != place) {
            record.is_copy = true;
            for (end, next) in record.ranges.clone() {
                record.unadopt(&(next..end));
            }
        }
        Ok(record)
    }

    /// What binds a record in `file` to its place. A backup that is unpacked over the record leaves
    /// the folder as it is, but each version of the record is a new file.
    fn place_of(&self, file: &File) -> std::io::Result<String> {
        Ok(format!("{} file {}", self.folder, identity_of(file)?))
    }

    /// Whether it was copied or restored, and not written since.
    pub(super) fn is_copy(&self) -> bool {
        self.is_copy
    }

    /// The stored form, which is version 1 if it names no `folder`. Its checksum also covers the
    /// file's name, which is the key's fingerprint.
    fn text(&self, folder: Option<&str>) -> String {
        let heading = folder.map_or("petrel-record 1\n".into(), |folder| {
            format!("petrel-record 2\nfolder {folder}\n")
        });
        let unused = self.ranges.iter().map(|(end, next)| format!("unused {next} {end}\n"));
        let signed =
            self.signed.iter().map(|Range { start, end }| format!("signed {start} {end}\n"));
        let text: String = [heading].into_iter().chain(unused).chain(signed).collect();
        let name = self.path.file_name().unwrap_or_default().display();
        format!(
            "{text}check {}\n",
            &blake3::hash(format!("{name}\n{text}").as_bytes()).to_hex()[..16]
        )
    }

    /// Whether the range that ends at `end` was adopted here.
    pub(super) fn has(&self, end: u64) -> bool {
        self.ranges.contains_key(&end)
    }

    /// The first index of a key file's `unused` range that lies past every index known to be taken:
    /// by this range's own entry, by a part that was split from it, or by any signer on this
    /// machine.
    pub(super) fn first_free(&self, unused: &Range<u64>) -> u64 {
        let own = self.ranges.get(&unused.end).copied();
        let parts = self.ranges.range(..unused.end).map(|(&end, _)| end);
        let signed =
            self.signed.iter().filter(|signed| signed.start < unused.end).map(|signed| signed.end);
        own.into_iter().chain(parts).chain(signed).fold(unused.start, u64::max).min(unused.end)
    }

    pub(super) fn note_signed(&mut self, indices: Range<u64>) {
        match self
            .signed
            .iter_mut()
            .find(|earlier| !earlier.is_empty() && earlier.end == indices.start)
        {
            Some(earlier) => earlier.end = indices.end,
            None => self.signed.push(indices),
        }
    }

    /// Checks that the record could be stored, before the key file is changed.
    pub(super) fn probe(&self) -> Result<(), Error> {
        StagedFile::probe_rewrite(&self.path).map_err(write_error(&self.path))
    }

    /// Sets the `unused` indices of one range, and stores the record.
    pub(super) fn write(mut self, unused: &Range<u64>) -> Result<Durability, Error> {
        self.ranges.insert(unused.end, unused.start);
        self.store()
    }

    /// Removes a range, so that it must be adopted again, and stores the record.
    pub(super) fn release(mut self, unused: &Range<u64>) -> Result<(), Error> {
        self.unadopt(unused);
        self.store().map(drop)
    }

    /// Removes the range that ends where `unused` does.
    ///
    /// Two empty `signed` ranges preserve what the entry said. One marks the next index, so that an
    /// older key file is still refused. The other marks the end, below which a wider range may not
    /// start.
    fn unadopt(&mut self, unused: &Range<u64>) {
        let next = self.first_free(unused);
        // An exhausted range keeps its entry: it cannot sign anyway, and only the entry records
        // that it is exhausted.
        if next == unused.end {
            self.ranges.insert(next, next);
            return;
        }
        self.ranges.remove(&unused.end);
        for mark in [next..next, unused.end..unused.end] {
            if !self.signed.contains(&mark) {
                self.signed.push(mark);
            }
        }
    }

    /// Whether the range that ends at `end` has ever been released here.
    pub(super) fn was_released(&self, end: u64) -> bool {
        self.signed.contains(&(end..end))
    }

    fn store(self) -> Result<Durability, Error> {
        let text = |file: &File| Ok(self.text(Some(&self.place_of(file)?)));
        StagedFile::rewrite(&self.path, text, true).map_err(write_error(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_makes_the_directory_or_fails() {
        let (folder, file) =
            (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
        let records = Records::at(folder.path().join("state/petrel"));
        records.probe().unwrap();
        assert!(records.directory().is_dir());
        assert!(Records::at(file.path()).probe().is_err());
    }
}
