//! The tree of a stateful key, cached beside its file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::StatefulSecret;
use crate::files::{Access, StagedFile, read_limited, uninterrupted, with_suffix};
use crate::observer::{Notice, Observer};

// The lengths of the first and the last field of a tree: see "The cached tree" in
// docs/schemes/xmss.md.
const MAGIC_BYTES: u64 = 16;
const TAG_BYTES: usize = 32;

/// Where the tree of the key at the real path `key` is cached.
fn tree_path(key: &Path) -> PathBuf {
    with_suffix(key, "tree")
}

/// The cached tree of the key at the real path `key`, if it has at most `length` bytes.
pub(super) fn read_tree(key: &Path, length: usize) -> io::Result<Vec<u8>> {
    read_limited(&open_regular(&tree_path(key))?, length as u64)
}

/// Caches the tree of `secret` beside its file `key`. A key can sign without its cache, so a
/// failure is only a warning.
pub(crate) fn cache_tree(key: &Path, secret: &StatefulSecret, observer: &dyn Observer) {
    if fs::canonicalize(key).and_then(|real| write_tree(&tree_path(&real), secret.tree())).is_err()
    {
        observer.notice(Notice::TreeNotCached(key));
    }
}

/// Writes `tree` to `path`, where it replaces only what looks like a cached tree.
fn write_tree(path: &Path, tree: &[u8]) -> io::Result<()> {
    let is_a_tree = !path.is_symlink() && resembles(path, tree).unwrap_or(false);
    if !is_a_tree && path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    uninterrupted(|| StagedFile::new(path, tree, Access::Public)?.commit(is_a_tree).map(drop))
}

/// Whether the file looks like a cached tree, even a damaged one: it starts with the magic or a
/// prefix of that, or it ends in the tag of this `tree`.
fn resembles(path: &Path, tree: &[u8]) -> io::Result<bool> {
    let (mut file, mut start, mut end) = (open_regular(path)?, Vec::new(), [0; TAG_BYTES]);
    (&file).take(MAGIC_BYTES).read_to_end(&mut start)?;
    if tree.starts_with(&start) {
        return Ok(true);
    }
    file.seek(SeekFrom::End(-(TAG_BYTES as i64)))?;
    file.read_exact(&mut end).map(|()| tree.ends_with(&end))
}

/// Opens `path` only if it is a regular file, since opening a pipe could block for ever.
fn open_regular(path: &Path) -> io::Result<File> {
    if path.is_file() { File::open(path) } else { Err(io::ErrorKind::NotFound.into()) }
}
