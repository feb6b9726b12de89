//! Checks an operation's outputs against its inputs and against each other, before any work is
//! done.

use core::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::string::String;
use std::time::SystemTime;
use std::vec::Vec;

use super::{
    Input, Output, OutputKind, Overwrite, StagedFile, read_error, real_name, then_sync, write_error,
};
use crate::error::{Cause, Error};
use crate::keys::LockedKey;
use crate::manifest::Selection;
use crate::observer::Unattended;

/// An identifier of a file. Two paths that have one in common are the same file, however they are
/// spelled.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FileId {
    /// The device and the inode, or on Windows the volume and the file's index.
    #[cfg(any(unix, windows))]
    Inode(u64, u64),
    /// The real path in lower case, the length and the modification time. Some case-insensitive
    /// file systems give each spelling of a name its own inode number.
    Folded(String, u64, Option<SystemTime>),
}

fn file_ids(path: &Path, data: &Metadata) -> impl Iterator<Item = FileId> + use<> {
    let folded = fs::canonicalize(path).ok().map(|real| real.to_string_lossy().to_lowercase());
    let folded = folded.map(|real| FileId::Folded(real, data.len(), data.modified().ok()));
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        Some(FileId::Inode(data.dev(), data.ino()))
    };
    // Some file systems without hard links give all their files one index.
    #[cfg(windows)]
    let inode = winapi_util::Handle::from_path_any(path)
        .and_then(winapi_util::file::information)
        .ok()
        .filter(|file| file.number_of_links() > 1)
        .map(|file| FileId::Inode(file.volume_serial_number(), file.file_index()));
    #[cfg(not(any(unix, windows)))]
    let inode = None;
    folded.into_iter().chain(inode)
}

/// Whether `path` is a system's name for a standard stream.
fn names_descriptor(path: &Path, name: &str, number: u8) -> bool {
    [format!("/dev/{name}"), format!("/dev/fd/{number}"), format!("/proc/self/fd/{number}")]
        .iter()
        .any(|known| path == Path::new(known))
}

/// The files that one command reads and writes.
#[derive(Debug)]
pub struct Plan {
    inputs: Vec<Input>,
    /// The identifiers of the inputs. They are looked up only once some output turns out to exist.
    file_ids: OnceCell<BTreeSet<FileId>>,
    outputs: BTreeSet<PathBuf>,
    /// The identifiers of the keys to be replaced. The halves of a key pair are locked together, so
    /// they may not even be hard links to one file.
    keys: BTreeSet<FileId>,
    /// In a batch, the real path of each folder that has been probed, by its given path.
    folders: Option<BTreeMap<PathBuf, PathBuf>>,
}

impl Plan {
    /// Starts from all that the command reads, keys and passphrase files included.
    ///
    /// # Errors
    /// If standard input is among them more than once.
    pub fn reading<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Result<Self, Error> {
        let mut plan = Self {
            inputs: Vec::new(),
            file_ids: OnceCell::new(),
            outputs: BTreeSet::new(),
            keys: BTreeSet::new(),
            folders: None,
        };
        let mut has_stdin = false;
        for input in inputs {
            let is_stdin = input.is_stdin() || names_descriptor(input.path(), "stdin", 0);
            if is_stdin && core::mem::replace(&mut has_stdin, true) {
                return Err(Cause::StdinTwice.into());
            }
            plan.inputs.push(input.clone());
        }
        Ok(plan)
    }

    /// Has the outputs share the probe and the sync of their folder. They are then durable only
    /// after [`sync`](Self::sync).
    #[doc(hidden)]
    #[must_use]
    pub fn in_batch(self) -> Self {
        Self { folders: Some(BTreeMap::new()), ..self }
    }

    /// Makes the names that a batch has written durable.
    ///
    /// # Errors
    /// If a folder cannot be synced.
    #[doc(hidden)]
    pub fn sync(self) -> Result<(), Error> {
        let sync = |real: &PathBuf| then_sync(real, || Ok(())).map(drop).map_err(write_error(real));
        self.folders.iter().flat_map(BTreeMap::values).try_for_each(sync)
    }

    /// In a batch, the real folder of `path`, if a file can be written there.
    fn shared_folder(&mut self, path: &Path) -> Option<PathBuf> {
        let (folders, given) = (self.folders.as_mut()?, path.parent()?);
        if !folders.contains_key(given) {
            let real = real_name(path).ok().filter(|real| StagedFile::probe(real).is_ok())?;
            folders.insert(given.into(), real.parent()?.into());
        }
        folders.get(given).cloned()
    }

    /// Adds an output from a command line, on which `-` is standard output. A pipe or a device is
    /// written to, and never replaced.
    ///
    /// # Errors
    /// If it is an input, another output, or a file that may not be replaced, or could not be
    /// written.
    #[doc(hidden)]
    pub fn output(
        &mut self,
        path: &Path,
        kind: OutputKind,
        overwrite: Overwrite,
    ) -> Result<Output, Error> {
        if path.as_os_str() == "-" || names_descriptor(path, "stdout", 1) {
            Ok(Output::stream(None, kind))
        } else if path.metadata().is_ok_and(|data| !data.is_file() && !data.is_dir()) {
            Ok(Output::stream(Some(path), kind))
        } else {
            self.file(path, kind, overwrite)
        }
    }

    /// Adds an output that must be a regular file.
    ///
    /// # Errors
    /// If it is an input, another output, or a file that may not be replaced, or could not be
    /// written.
    pub fn file(
        &mut self,
        path: impl AsRef<Path>,
        kind: OutputKind,
        overwrite: Overwrite,
    ) -> Result<Output, Error> {
        let path = path.as_ref();
        self.refuse_input(path)?;
        let (output, real) = Output::checked(path, kind, overwrite, self.shared_folder(path))?;
        let existing_key = kind.is_key().then(|| path.metadata().ok()).flatten();
        let mut key_ids = existing_key.iter().flat_map(|data| file_ids(path, data));
        if !self.outputs.insert(real) || !key_ids.all(|id| self.keys.insert(id)) {
            return Err(Cause::OutputTwice.at(path));
        }
        Ok(output)
    }

    /// Adds a secret `key` that is to be rewritten in place, and is not among the inputs.
    ///
    /// # Errors
    /// If it is not a regular file, or its folder cannot be written.
    #[doc(hidden)]
    pub fn rewrite(&mut self, key: &Input) -> Result<(), Error> {
        let path = key.path();
        if key.is_stdin() || !path.metadata().map_err(read_error(path))?.is_file() {
            return Err(Cause::KeyNotAFile.at(path));
        }
        self.refuse_input(path)?;
        fs::canonicalize(path).and_then(|real| StagedFile::probe(&real)).map_err(write_error(path))
    }

    /// Checks a directory whose `selection` is to be listed. None of this plan's inputs, which are a
    /// key and its passphrase, may be in the list.
    ///
    /// # Errors
    /// If it does not exist, is not a directory, or holds one of them.
    #[doc(hidden)]
    pub fn directory(&self, path: &Path, selection: &Selection) -> Result<(), Error> {
        let directory = super::real_directory(path)?;
        let is_listed = |input: &&Input| {
            let real = fs::canonicalize(input.path()).ok().filter(|_| input.is_named_file());
            real.is_some_and(|real| {
                real.strip_prefix(&directory).is_ok_and(|below| selection.lists_file(below))
            })
        };
        let Some(listed) = self.inputs.iter().find(is_listed) else { return Ok(()) };
        // Leaving it out is no way on for a stateful key.
        let key = LockedKey::open(listed, &Unattended(None));
        match key.is_ok_and(|key| key.scheme().is_stateful()) {
            true => Err(Cause::StateInsideDirectory.at(listed.path())),
            false => Err(Cause::SecretKey.at(listed.path())),
        }
    }

    /// Refuses to sign `files` if the file of a `passphrase` is among them.
    ///
    /// # Errors
    /// If it is.
    #[doc(hidden)]
    pub fn keep_secret(passphrase: &Input, files: &[&Input]) -> Result<(), Error> {
        match Self::reading(files.iter().copied())?.refuse_input(passphrase.path()) {
            Ok(()) => Ok(()),
            Err(_) => Err(Cause::SecretKey.at(passphrase.path())),
        }
    }

    fn refuse_input(&self, path: &Path) -> Result<(), Error> {
        let of_input = |input: &Input| Some(file_ids(input.path(), &input.metadata()?));
        let of_inputs = || self.inputs.iter().filter_map(of_input).flatten().collect();
        let is_input = |data| {
            file_ids(path, &data).any(|id| self.file_ids.get_or_init(of_inputs).contains(&id))
        };
        match path.metadata().ok().filter(Metadata::is_file).is_some_and(is_input) {
            true => Err(Cause::InputIsOutput.at(path)),
            false => Ok(()),
        }
    }
}
