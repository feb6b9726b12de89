//! What an operation reads: a file, or standard input.

use std::format;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::vec::Vec;

use petrel_core::{Content, Hasher};
use zeroize::Zeroizing;

use super::lock::with_wait_notice;
use super::stamp::{Stamp, regular_length};
use super::{hash_file, read_error};
use crate::error::{Cause, Error, at};
use crate::formats::{Heading, MAX_FILE_BYTES, MAX_MANIFEST_BYTES};
use crate::hook::FIRMWARE;
use crate::image::toolchain_format;
use crate::keys::{SECRET_START_BYTES, starts_as_secret_key};
use crate::observer::{Notice, Observer};

const MAX_RAW_MESSAGE_BYTES: u64 = 1 << 30;
/// Raw messages of this size and more are held in memory one at a time.
const LARGE_RAW_MESSAGE_BYTES: u64 = 64 << 20;

/// Reads all of `file`, unless that is over `limit` bytes or it changes meanwhile.
pub(crate) fn read_limited(file: &File, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let limit = if limit >= 1 << 20 {
            format!("{} MiB", limit >> 20)
        } else {
            format!("{limit} bytes")
        };
        io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than the limit of {limit}"))
    };
    let stamp = Stamp::of(file)?;
    let expected = stamp.length.unwrap_or(0);
    if expected > limit {
        return Err(too_large());
    }
    // The buffer has room to spare, since one that grows leaves copies of a secret behind.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected as usize + 8192)?;
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    stamp.require_unchanged(file).map(|()| bytes)
}

/// A file to read, or standard input. Any path converts to one.
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    is_stdin: bool,
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().to_path_buf(), is_stdin: false }
    }
}

impl From<&Input> for Input {
    fn from(input: &Input) -> Self {
        input.clone()
    }
}

impl Input {
    /// A path from a command line, on which `-` is standard input.
    #[doc(hidden)]
    pub fn from_argument(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { is_stdin: path.as_os_str() == "-", path }
    }

    /// Stands for bytes that came from no file.
    pub(crate) fn nameless() -> Self {
        Self::from("")
    }

    /// The name that it was given by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it was given as `-`.
    pub fn is_stdin(&self) -> bool {
        self.is_stdin
    }

    /// Its name without the folders. A pipe or a device has none: its path does not say what it
    /// holds.
    pub(crate) fn own_name(&self) -> Option<&[u8]> {
        let is_stream = self.path.metadata().is_ok_and(|data| !data.is_file() && !data.is_dir());
        self.name_without("").filter(|_| !is_stream)
    }

    /// The name that this signature file gives to content that has none: its own, less `suffix`.
    pub(crate) fn name_without(&self, suffix: &str) -> Option<&[u8]> {
        name_without(&self.path, suffix).filter(|_| !self.is_stdin)
    }

    pub(crate) fn metadata(&self) -> Option<Metadata> {
        if self.is_stdin { stdin().and_then(|file| file.metadata()) } else { self.path.metadata() }
            .ok()
    }

    /// Whether it can be opened again, and be rewritten.
    pub(crate) fn is_named_file(&self) -> bool {
        !self.is_stdin && self.path.is_file()
    }

    /// Whether it is a named file whose mode has any of these `bits`. Only Unix has modes.
    pub(crate) fn has_any_permission(&self, bits: u32) -> bool {
        #[cfg(unix)]
        let mode = self.path.metadata().map_or(0, |it| std::os::unix::fs::MetadataExt::mode(&it));
        #[cfg(not(unix))]
        let mode = 0;
        mode & bits != 0 && self.is_named_file()
    }

    pub(crate) fn open(&self, observer: &dyn Observer) -> Result<File, Error> {
        let open = || File::open(&self.path);
        let file = match self.path.metadata().ok() {
            _ if self.is_stdin => stdin(),
            // Windows would only say that access is denied.
            Some(data) if cfg!(windows) && data.is_dir() => Err(ErrorKind::IsADirectory.into()),
            // A directory can be opened, and only a read gives the system's error.
            Some(data) if data.is_dir() => {
                open().and_then(|mut file| file.read(&mut [0]).map(|_| file))
            }
            // Opening a pipe waits for its writer.
            Some(data) if !data.is_file() => with_wait_notice(&self.path, observer, open),
            _ => open(),
        };
        file.map_err(read_error(&self.path))
    }

    /// All of it, unless that is over `limit` bytes.
    ///
    /// # Errors
    /// If it cannot be read, is longer, or changes meanwhile.
    pub fn read(&self, limit: u64, observer: &dyn Observer) -> Result<Zeroizing<Vec<u8>>, Error> {
        let bytes = read_limited(&self.open(observer)?, limit);
        bytes.map(Zeroizing::new).map_err(read_error(&self.path))
    }

    /// Reads a file that may be a manifest. That has a higher limit than other files, but only in a
    /// regular file, whose start can be examined first.
    pub(crate) fn read_any_kind(
        &self,
        observer: &dyn Observer,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        match self.read(MAX_FILE_BYTES, observer) {
            Err(_) if self.is_manifest() => self.read(MAX_MANIFEST_BYTES, observer),
            read => read,
        }
    }

    /// What a regular file says that it is.
    fn heading(&self) -> Option<Heading> {
        let mut start = Zeroizing::new([0; Heading::BYTES]);
        let mut file = self.is_named_file().then(|| File::open(&self.path))?.ok()?;
        file.read(&mut start[..]).ok().and_then(|length| Heading::of(&start[..length]))
    }

    /// Whether it is a regular file that starts as a trust file does.
    #[doc(hidden)]
    pub fn is_trust_file(&self) -> bool {
        self.heading() == Some(Heading::TrustFile)
    }

    /// Whether it is a regular file that starts as a manifest does.
    #[doc(hidden)]
    pub fn is_manifest(&self) -> bool {
        self.heading() == Some(Heading::Manifest)
    }

    /// Reads a key, a signature file, a request or a trust file, and calls `parse` on it.
    pub(crate) fn parse<T>(
        &self,
        observer: &dyn Observer,
        parse: fn(&[u8]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        parse(&self.read(MAX_FILE_BYTES, observer)?).map_err(at(&self.path))
    }

    /// Reads the input into memory, as a raw message of up to 1 GiB, and calls `work` on it. Only
    /// one large message is held at a time, however many threads call this.
    pub(crate) fn with_message<T>(
        &self,
        observer: &dyn Observer,
        work: impl FnOnce(&[u8]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        static LARGE_MESSAGE_LOCK: Mutex<()> = Mutex::new(());
        let is_small = |data: Metadata| data.is_file() && data.len() < LARGE_RAW_MESSAGE_BYTES;
        let _lock = (!self.metadata().is_some_and(is_small)).then(|| LARGE_MESSAGE_LOCK.lock());
        let message = read_limited(&self.open(observer)?, MAX_RAW_MESSAGE_BYTES);
        work(&message.map_err(read_error(&self.path))?)
    }

    /// Hashes it in bounded memory.
    ///
    /// # Errors
    /// If it cannot be read, or changes meanwhile.
    pub fn hash(&self, hasher: Hasher, observer: &dyn Observer) -> Result<Content, Error> {
        hash_file(hasher, &self.open(observer)?, observer).map_err(read_error(&self.path))
    }

    /// As [`hash`](Self::hash), for a statement with this `purpose`. It refuses a secret key, and
    /// warns if firmware is given as Intel HEX or ELF.
    pub(crate) fn hash_to_sign(
        &self,
        purpose: &str,
        mut hasher: Hasher,
        observer: &dyn Observer,
    ) -> Result<Content, Error> {
        let (mut file, failed) = (self.open(observer)?, read_error(&self.path));
        let mut start = Zeroizing::new(Vec::with_capacity(SECRET_START_BYTES));
        (&file).take(SECRET_START_BYTES as u64).read_to_end(&mut start).map_err(&failed)?;
        self.refuse_secret_key(&start)?;
        if let Some(format) = toolchain_format(&start).filter(|_| purpose == FIRMWARE) {
            observer.notice(Notice::NotDeviceBytes(&self.path, format));
        }
        // A regular file is hashed faster from its start, and a pipe cannot go back.
        if regular_length(&file).map_err(&failed)?.is_some() {
            file.seek_relative(-(start.len() as i64)).map_err(&failed)?;
        } else {
            hasher.update(&start);
        }
        hash_file(hasher, &file, observer).map_err(failed)
    }

    /// Refuses to sign a file with this `start` if it is a secret key, since what is signed gets
    /// published.
    pub(crate) fn refuse_secret_key(&self, start: &[u8]) -> Result<(), Error> {
        match starts_as_secret_key(start) {
            true => Err(Cause::SecretKey.at(&self.path)),
            false => Ok(()),
        }
    }
}

/// The last name of `path`, less `suffix` if it has that. The path of an open descriptor, such as
/// `/dev/stdin` or a shell's `<(...)`, has none.
pub(super) fn name_without<'a>(path: &'a Path, suffix: &str) -> Option<&'a [u8]> {
    let descriptors = ["/dev/stdin", "/dev/stdout", "/dev/fd", "/proc/self/fd"];
    let name = path.file_name().filter(|_| !descriptors.iter().any(|it| path.starts_with(it)))?;
    let name = name.as_encoded_bytes();
    Some(name.strip_suffix(suffix.as_bytes()).unwrap_or(name))
}

/// The name of `directory`, whose canonical path is `real`. A link has a name of its own, as it has
/// for a file, and only `.` and `..` take that of their target.
pub(crate) fn directory_name<'a>(directory: &'a Path, real: &'a Path) -> &'a [u8] {
    directory.file_name().or(real.file_name()).unwrap_or_default().as_encoded_bytes()
}

/// The canonical path of `directory`.
pub(crate) fn real_directory(directory: &Path) -> Result<PathBuf, Error> {
    let real = std::fs::canonicalize(directory).map_err(read_error(directory))?;
    if real.is_dir() { Ok(real) } else { Err(Cause::NotADirectory.at(directory)) }
}

/// Standard input without its buffer, so that a redirected file is hashed as fast as a named one.
fn stdin() -> io::Result<File> {
    #[cfg(not(any(unix, windows)))]
    let handle: io::Result<File> = Err(ErrorKind::Unsupported.into());
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}

#[cfg(test)]
mod tests {
    use std::string::{String, ToString};

    use super::*;
    use crate::{Digest, Task, Unattended};

    const ELF: &[u8] = b"\x7fELF and the rest";

    /// Keeps each notice, and each report of progress.
    #[derive(Default)]
    struct Listener(Mutex<Vec<String>>, Mutex<Vec<(u64, u64)>>);

    impl Observer for Listener {
        fn notice(&self, notice: Notice<'_>) {
            self.0.lock().unwrap().push(notice.to_string());
        }

        fn progress(&self, _: Task, done: u64, total: u64) {
            self.1.lock().unwrap().push((done, total));
        }
    }

    fn folder_and_file() -> (tempfile::TempDir, Input) {
        let folder = tempfile::tempdir().unwrap();
        let file = Input::from_argument(folder.path().join("app"));
        std::fs::write(file.path(), ELF).unwrap();
        (folder, file)
    }

    #[test]
    fn only_an_argument_of_one_dash_is_standard_input_which_has_no_name() {
        let (_folder, file) = folder_and_file();
        let inputs = [file, Input::from("-"), Input::from_argument("-")];
        assert_eq!(
            inputs.each_ref().map(|input| (
                input.is_stdin(),
                input.is_named_file(),
                input.own_name()
            )),
            [(false, true, Some(&b"app"[..])), (false, false, Some(b"-")), (true, false, None)]
        );
    }

    #[test]
    fn a_directory_is_no_file_and_a_file_no_directory() {
        let (folder, file) = folder_and_file();
        let refusal = Input::from(folder.path()).open(&Unattended(None)).unwrap_err();
        let cause = refusal.io().unwrap();
        assert_eq!(cause.kind(), ErrorKind::IsADirectory);
        assert_eq!(cause.raw_os_error().is_some(), cfg!(unix));
        assert!(real_directory(file.path()).is_err());
    }

    #[test]
    fn a_small_message_does_not_wait_for_another() {
        let ((_folder, file), observer) = (folder_and_file(), &Unattended(None));
        let both = file.with_message(observer, |first| {
            file.with_message(observer, |second| Ok([first, second].concat()))
        });
        assert_eq!(both.unwrap(), ELF.repeat(2));
    }

    #[test]
    fn hashing_reports_its_progress_and_warns_only_of_firmware_in_an_elf_file() {
        let (_folder, file) = folder_and_file();
        for (purpose, warnings) in [("file", 0), (FIRMWARE, 1)] {
            let listener = Listener::default();
            let content = file.hash_to_sign(purpose, Hasher::new(Digest::ALL), &listener);
            assert_eq!(content.unwrap(), Content::of(ELF, Digest::ALL));
            assert_eq!(listener.0.lock().unwrap().len(), warnings);
            assert_eq!(*listener.1.lock().unwrap(), [(ELF.len() as u64, ELF.len() as u64)]);
        }
    }
}
