//! Writes an operation's result, under a lock that it shares with the file's other writers.

use core::cell::OnceCell;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use zeroize::Zeroizing;

use super::existing::ExistingFile;
use super::lock::with_wait_notice;
#[cfg(windows)]
use super::windows::NameLock;
use super::{
    Input, OutputKind, Overwrite, Plan, RewriteLock, StagedFile, read_error, uninterrupted,
    write_error,
};
use crate::error::{Cause, Error, at};
use crate::observer::Observer;

/// A write is retried only if another writer creates the file first, so two tries are enough unless
/// the file keeps being removed.
const MAX_TRIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    File,
    Stdout,
    /// A pipe or a device.
    Stream,
}

/// What a signer does with the statements that its output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joining {
    /// It keeps those that are about the same bytes.
    Keep,
    /// It keeps them all, and refuses if one is about other bytes.
    Append,
    /// It keeps none.
    Replace,
}

/// A place to write that has passed the checks of a [`Plan`](super::Plan).
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    place: Place,
    kind: OutputKind,
    overwrite: Overwrite,
    joining: Joining,
    /// The real path of its folder, if a plan has probed that and will sync it.
    shared_folder: Option<PathBuf>,
}

/// What an output's path led to when it was last checked and found replaceable.
struct Target {
    /// The path to rename the new file to. No component is a link, except that the last may be a
    /// dangling one.
    real: PathBuf,
    /// Whether a file or a link has that name.
    is_taken: bool,
    old: Option<(Metadata, ExistingFile)>,
    _lock: Option<RewriteLock>,
}

impl Output {
    /// A file that does not exist yet.
    ///
    /// # Errors
    /// If anything has that name, or its folder cannot be written.
    pub fn new_file(path: impl AsRef<Path>, kind: OutputKind) -> Result<Self, Error> {
        Plan::reading([])?.file(path.as_ref(), kind, Overwrite::Never)
    }

    /// The signature of `file`, at the `chosen` path or else at `FILE.pqsig`. It replaces nothing
    /// but an undamaged signature file.
    ///
    /// # Errors
    /// If something else is there, or its folder cannot be written.
    pub fn signature_of(file: impl AsRef<Path>, chosen: Option<&Path>) -> Result<Self, Error> {
        let beside = super::signature_path(file.as_ref());
        let mut plan = Plan::reading([&Input::from(file)])?;
        plan.file(chosen.unwrap_or(&beside), OutputKind::Signature, Overwrite::Intact)
    }

    /// The pipe or device at `path`, or else standard output.
    pub(super) fn stream(path: Option<&Path>, kind: OutputKind) -> Self {
        let place = path.map_or(Place::Stdout, |_| Place::Stream);
        let path = path.unwrap_or(Path::new("-")).to_path_buf();
        let (overwrite, joining) = (Overwrite::Never, Joining::Keep);
        Self { path, place, kind, overwrite, joining, shared_folder: None }
    }

    /// Checks that a regular file could be written at `path` now, and returns the output and its
    /// real path.
    pub(super) fn checked(
        path: &Path,
        kind: OutputKind,
        overwrite: Overwrite,
        shared_folder: Option<PathBuf>,
    ) -> Result<(Self, PathBuf), Error> {
        let stream = Self::stream(Some(path), kind);
        let output = Self { place: Place::File, overwrite, shared_folder, ..stream };
        let Target { real, is_taken, .. } = output.target(None)?;
        if is_taken || output.shared_folder.is_none() {
            StagedFile::probe(&real).map_err(write_error(path))?;
        }
        Ok((output, real))
    }

    /// This output for a co-signer: signing fails if it holds statements about other bytes. Any
    /// output keeps those about the same bytes.
    ///
    /// # Errors
    /// If it is a stream, or a link that leads nowhere.
    pub fn appending(self) -> Result<Self, Error> {
        if self.is_stream() {
            return Err(self.refuse(Cause::OutputIsStream));
        }
        let output = Self { joining: Joining::Append, ..self };
        output.target(None)?;
        Ok(output)
    }

    /// This output, started afresh: signing drops all that it holds.
    #[must_use]
    pub fn replacing(self) -> Self {
        Self { joining: Joining::Replace, ..self }
    }

    /// As [`appending`](Self::appending), but a stream is simply written to.
    pub(crate) fn appending_unless_stream(&self) -> Result<Self, Error> {
        if self.is_stream() { Ok(self.clone()) } else { self.clone().appending() }
    }

    /// Checks that bytes which are not text may be written here.
    ///
    /// # Errors
    /// If it is a terminal, which would display a secret, or take a signature's bytes as control
    /// sequences.
    #[doc(hidden)]
    pub fn check_binary(&self) -> Result<(), Error> {
        let is_terminal = match self.place {
            Place::File => false,
            Place::Stdout => io::stdout().is_terminal(),
            Place::Stream => {
                is_device(&self.path) && self.open_stream().is_ok_and(|it| it.is_terminal())
            }
        };
        if is_terminal { Err(self.refuse(Cause::BinaryToTerminal)) } else { Ok(()) }
    }

    /// The name that it was given by, or `-` for standard output.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is standard output, a pipe or a device.
    pub fn is_stream(&self) -> bool {
        self.place != Place::File
    }

    pub(crate) fn joining(&self) -> Joining {
        self.joining
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.overwrite == Overwrite::Force
    }

    fn is_appending(&self) -> bool {
        self.joining == Joining::Append
    }

    /// The name that this file gives to content that has none: its own, less `suffix`.
    pub(crate) fn name_without(&self, suffix: &str) -> Option<&[u8]> {
        super::input::name_without(&self.path, suffix).filter(|_| !self.is_stream())
    }

    /// The real path of the regular file that gets the bytes, if the system can name one.
    pub(crate) fn real_path(&self) -> Option<PathBuf> {
        let name = if self.place == Place::Stdout { Path::new("/dev/fd/1") } else { &self.path };
        fs::canonicalize(name).ok().filter(|real| real.is_file())
    }

    /// What a signer would join at this moment, so that a conflict is seen before slow work.
    pub(crate) fn earlier(&self) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
        if self.is_stream() || self.joining == Joining::Replace {
            return Ok(None);
        }
        Ok(self.target(None)?.old.and_then(|(_, old)| old.bytes.ok()))
    }

    /// Writes `bytes`. A file is then the old one or the new one, whole, whatever happens.
    ///
    /// # Errors
    /// Those of writing, and if a file that may not be replaced has appeared since the plan.
    pub fn write(&self, bytes: &[u8], observer: &dyn Observer) -> Result<(), Error> {
        self.update(observer, |_| Ok(bytes))
    }

    /// Writes what `make` returns. Making is part of the write, so no signal ends the process
    /// between a spent index and its file.
    pub(crate) fn write_made(
        &self,
        observer: &dyn Observer,
        make: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<(), Error> {
        let (mut make, made) = (Some(make), OnceCell::new());
        self.update(observer, |_| {
            let fresh = make.take().map(|make| make()).transpose()?;
            Ok(made.get_or_init(|| fresh.unwrap_or_default()))
        })
    }

    /// Writes what `make` returns. `make` gets the file's current bytes, which no other writer can
    /// change meanwhile. If there is no file and another writer creates it first, `make` is called
    /// again.
    pub(crate) fn update<B: AsRef<[u8]>>(
        &self,
        observer: &dyn Observer,
        mut make: impl FnMut(Option<&[u8]>) -> Result<B, Error>,
    ) -> Result<(), Error> {
        let mut make = |old: Option<&[u8]>| match make(old)? {
            bytes if bytes.as_ref().len() as u64 <= self.kind.limit() => Ok(bytes),
            _ => Err(self.refuse(Cause::TooLarge)),
        };
        match self.place {
            Place::Stdout => {
                let (bytes, mut stdout) = (make(None)?, io::stdout().lock());
                let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
                written.map_err(write_error(Path::new("standard output")))
            }
            Place::Stream => {
                let stream = with_wait_notice(&self.path, observer, || self.open_stream());
                let mut stream = stream.map_err(write_error(&self.path))?;
                stream.write_all(make(None)?.as_ref()).map_err(write_error(&self.path))
            }
            Place::File => uninterrupted(|| {
                for _ in 0..MAX_TRIES {
                    let target = self.target(Some(observer))?;
                    let staged = self.stage(&target, make(target.bytes())?.as_ref())?;
                    if self.commit(&target, staged)? {
                        return Ok(());
                    }
                }
                Err(self.refuse(Cause::Exists))
            }),
        }
    }

    /// Writes what `make` returns, which must be `length` bytes. In a file, the room for them is
    /// taken first, so that `make` does nothing irreversible for a disk that is full.
    pub(crate) fn write_reserved<B: AsRef<[u8]>>(
        &self,
        length: usize,
        observer: &dyn Observer,
        make: impl FnOnce() -> Result<B, Error>,
    ) -> Result<(), Error> {
        if self.is_stream() {
            return self.write(make()?.as_ref(), observer);
        }
        uninterrupted(|| {
            let target = self.target(Some(observer))?;
            let mut staged = self.stage(&target, &std::vec![b' '; length])?;
            let bytes = make()?;
            staged.overwrite(bytes.as_ref()).map_err(write_error(&self.path))?;
            // If another writer has created the file meanwhile, that one is judged afresh.
            if self.commit(&target, staged)? {
                Ok(())
            } else {
                self.write(bytes.as_ref(), observer)
            }
        })
    }

    /// Writes a secret key here and its `public` half there. At no moment, even after a crash, do
    /// the two names hold halves of different keys.
    pub(crate) fn write_pair(
        &self,
        secret_bytes: &[u8],
        (public, public_bytes): (&Self, &[u8]),
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        if let Some(stream) = [self, public].into_iter().find(|output| output.is_stream()) {
            return Err(stream.refuse(Cause::OutputIsStream));
        }
        uninterrupted(|| {
            for _ in 0..MAX_TRIES {
                let secret_target = self.target(Some(observer))?;
                // A name that is taken is locked already.
                #[cfg(windows)]
                let _name = (!secret_target.is_taken)
                    .then(|| NameLock::wait_for(&secret_target.real, &self.path, observer))
                    .transpose()
                    .map_err(write_error(&self.path))?;
                let public_target = public.target(Some(observer))?;
                let staged_secret = self.stage(&secret_target, secret_bytes)?;
                let staged_public = public.stage(&public_target, public_bytes)?;
                // The new secret key is locked before it gets its name, so that the pair's next
                // writer waits until both halves are in place.
                let _lock = staged_secret.lock();
                // The old public key is removed first, since it can be made again from its secret
                // key.
                if public_target.is_taken {
                    public.remove(&public_target)?;
                }
                if !self.commit(&secret_target, staged_secret)? {
                    continue;
                }
                let committed = staged_public.commit(public.overwrite != Overwrite::Never);
                if committed.is_err() && !secret_target.is_taken {
                    _ = fs::remove_file(&secret_target.real);
                }
                return committed.map(drop).map_err(write_error(&public.path));
            }
            Err(self.refuse(Cause::Exists))
        })
    }

    fn open_stream(&self) -> io::Result<File> {
        File::options().write(true).open(&self.path)
    }

    fn refuse(&self, refusal: Cause) -> Error {
        refusal.at(&self.path)
    }

    /// Finds the file that would be replaced, and checks that it may be. If an observer is given,
    /// it first waits for that file's lock.
    fn target(&self, lock_observer: Option<&dyn Observer>) -> Result<Target, Error> {
        let failed = write_error(&self.path);
        if !ends_in_a_name(&self.path) {
            return Err(self.refuse(Cause::OutputIsDirectory));
        }
        let name = match self.path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            result => Some(result.map_err(&failed)?),
        };
        let Some(name) = name else { return self.vacant_target(false) };
        match self.path.metadata() {
            Ok(data) if data.is_dir() => return Err(self.refuse(Cause::OutputIsDirectory)),
            _ if self.overwrite == Overwrite::Never => return Err(self.refuse(Cause::Exists)),
            Ok(data) if data.is_file() => {}
            // Another writer of a key pair has just removed it.
            Err(_) if !name.is_symlink() => return self.vacant_target(false),
            Err(_) if self.is_appending() => return Err(self.refuse(Cause::DanglingLink)),
            Err(_) if self.overwrite != Overwrite::Intact => return self.vacant_target(true),
            _ => return Err(self.refuse(Cause::Exists)),
        }
        // The file has just been removed, or a link leads to one that has no name.
        let vanished = || match name.is_symlink() {
            true => Err(self.refuse(Cause::DanglingLink)),
            false => self.vacant_target(false),
        };
        // On a file system without locks, only appending and writing keys fail. Any other writer
        // goes on, and keeps the statements that it has read.
        let lock = match lock_observer.map(|observer| RewriteLock::wait_for(&self.path, observer)) {
            Some(Err(error)) if error.kind() == ErrorKind::NotFound => return vanished(),
            Some(Err(error)) if self.is_appending() || self.kind.is_key() => {
                return Err(failed(error));
            }
            lock => lock.and_then(Result::ok),
        };
        let found = fs::canonicalize(&self.path).and_then(|real| Ok((real.metadata()?, real)));
        let (data, real) = match found {
            Err(error) if error.kind() == ErrorKind::NotFound => return vanished(),
            found => found.map_err(&failed)?,
        };
        let file = lock.as_ref().map_or_else(|| File::open(&real), RewriteLock::open);
        let mut old = ExistingFile::read(file, &real, self.kind);
        old.judge(&real, name.is_symlink(), self.kind, self.overwrite).map_err(at(&self.path))?;
        if self.is_appending() {
            old.bytes = Ok(old.bytes.map_err(read_error(&self.path))?);
        }
        Ok(Target { real, is_taken: true, old: Some((data, old)), _lock: lock })
    }

    /// The target if there is no file. `is_taken` says that a dangling link has the name.
    fn vacant_target(&self, is_taken: bool) -> Result<Target, Error> {
        let real = match self.shared_folder.as_ref().zip(self.path.file_name()) {
            Some((folder, name)) => folder.join(name),
            None => real_name(&self.path).map_err(write_error(&self.path))?,
        };
        // On Windows, looking a name up may not reveal that it is too long to create.
        #[cfg(windows)]
        if std::os::windows::ffi::OsStrExt::encode_wide(real.file_name().unwrap_or_default())
            .count()
            > 255
        {
            return Err(write_error(&self.path)(ErrorKind::InvalidFilename.into()));
        }
        Ok(Target { real, is_taken, old: None, _lock: None })
    }

    fn stage(&self, target: &Target, bytes: &[u8]) -> Result<StagedFile, Error> {
        let failed = write_error(&self.path);
        let mut staged =
            StagedFile::empty(target.real.clone(), self.kind.access()).map_err(&failed)?;
        // Co-signers may share a file through its group.
        let is_shared = matches!(self.kind, OutputKind::Signature | OutputKind::Manifest);
        let keeps_access = self.is_appending() || (is_shared && self.joining == Joining::Keep);
        if let (Some((old, _)), true) = (&target.old, keeps_access) {
            staged.keep_access(old);
        }
        staged.fill(bytes).map_err(&failed)?;
        Ok(staged)
    }

    fn remove(&self, target: &Target) -> Result<(), Error> {
        match fs::remove_file(&target.real) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(write_error(&self.path)(error))
            }
            _ => Ok(()),
        }
    }

    /// Renames the staged file into place. Returns false if another writer has taken the name since
    /// `target` was found.
    fn commit(&self, target: &Target, staged: StagedFile) -> Result<bool, Error> {
        let committed = match self.shared_folder.as_deref() == target.real.parent() {
            true => staged.rename(target.is_taken),
            false => staged.commit(target.is_taken).map(drop),
        };
        match committed {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && !target.is_taken => Ok(false),
            result => result.map(|()| true).map_err(write_error(&self.path)),
        }
    }
}

impl Target {
    fn bytes(&self) -> Option<&[u8]> {
        self.old.as_ref().and_then(|(_, old)| Some(&old.bytes.as_ref().ok()?[..]))
    }
}

/// Whether `path` can name a file, as `parts/` and `parts/.` cannot.
fn ends_in_a_name(path: &Path) -> bool {
    let spelling = path.as_os_str().as_encoded_bytes();
    path.file_name().is_some_and(|name| spelling.ends_with(name.as_encoded_bytes()))
}

/// `path` with its folder made canonical. Its last component is not followed, and need not exist.
pub(crate) fn real_name(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
    Ok(fs::canonicalize(folder)?.join(name))
}

/// Whether `path` is a character device. Unlike a pipe, one can be opened just to look at it.
fn is_device(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|data| std::os::unix::fs::FileTypeExt::is_char_device(&data.file_type()));
    #[cfg(not(unix))]
    return path.exists();
}
