//! Reading files, keys and standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use petrel_sig::manifest::SignedManifest;
use petrel_sig::{Content, Hasher, Zeroizing, files};

use crate::console;
use crate::failure::{Code, Failure, Outcome};

const LARGEST_RAW_MESSAGE: u64 = 1 << 30;
/// Smaller files are hashed before a bar could be read.
const LARGE_FILE: u64 = 64 << 20;

/// Whether `path` stands for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether `path` is a system's name for a standard stream.
pub(crate) fn names_descriptor(path: &Path, name: &str, number: u8) -> bool {
    [format!("/dev/{name}"), format!("/dev/fd/{number}"), format!("/proc/self/fd/{number}")]
        .iter()
        .any(|known| path == Path::new(known))
}

/// Refuses to read standard input for more than one purpose.
pub(crate) fn stdin_at_most_once(paths: &[&Path]) -> Outcome {
    match paths.iter().filter(|path| is_dash(path) || names_descriptor(path, "stdin", 0)).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::usage(
            "standard input is given more than once",
            "it can stand for only one file",
        )),
    }
}

/// `path` with `.suffix` added to its name.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{suffix}"));
    name.into()
}

/// Where the signature of `file` is unless another path is given.
pub(crate) fn signature_path(file: &Path, raw: bool) -> PathBuf {
    with_suffix(file, if raw { "sig" } else { "pqsig" })
}

pub(crate) fn open(path: &Path) -> Outcome<File> {
    let file = if is_dash(path) { stdin() } else { File::open(path) };
    file.map_err(|error| Failure::reading(path, &error))
}

/// Standard input without its buffer, so that a redirected file is hashed as fast as a named one.
fn stdin() -> io::Result<File> {
    #[cfg(not(windows))]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}

pub(crate) fn read_limited(path: &Path, limit: u64) -> Outcome<Vec<u8>> {
    files::read_limited(&open(path)?, limit).map_err(|error| Failure::reading(path, &error))
}

/// A key or signature file.
pub(crate) fn read(path: &Path) -> Outcome<Zeroizing<Vec<u8>>> {
    read_limited(path, files::LARGEST_FILE).map(Zeroizing::new)
}

/// Holds a raw message in memory for `work`. Large ones take turns, however many cores there are.
pub(crate) fn with_raw_message<T>(
    path: &Path,
    work: impl FnOnce(&[u8]) -> Outcome<T>,
) -> Outcome<T> {
    static TURN: Mutex<()> = Mutex::new(());
    let is_small = path.metadata().is_ok_and(|data| data.is_file() && data.len() < LARGE_FILE);
    let _turn = (!is_small).then(|| TURN.lock());
    work(&read_limited(path, LARGEST_RAW_MESSAGE)?)
}

/// Looks only at the start of a regular file, since a manifest may be large.
pub(crate) fn starts_as_manifest(path: &Path) -> bool {
    let mut start = Zeroizing::new([0; 64]);
    !is_dash(path)
        && path.is_file()
        && File::open(path).and_then(|mut file| file.read(&mut start[..])).is_ok()
        && SignedManifest::is_one(&start[..])
}

/// A manifest holds a signature, and would otherwise pass for a damaged one.
pub(crate) fn refuse_manifest(path: &Path, bytes: &[u8]) -> Outcome {
    let cause = "expected a signature, but it is a manifest";
    match SignedManifest::is_one(bytes) {
        true => Err(Failure::at(Code::File, path, cause, "use `petrel manifest`")),
        false => Ok(()),
    }
}

/// Draws a bar for a large file that `is_watched`.
pub(crate) fn hash(path: &Path, file: &File, hasher: Hasher, is_watched: bool) -> Outcome<Content> {
    let length = file.metadata().map_or(0, |data| data.len());
    let bar = (is_watched && length >= LARGE_FILE)
        .then(|| console::progress(Some(length), "hashing {wide_bar} {bytes}/{total_bytes}"));
    let content = hasher.read_file(file, |bytes| bar.iter().for_each(|bar| bar.inc(bytes)));
    content.map_err(|error| Failure::reading(path, &error))
}
