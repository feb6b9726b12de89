//! Walks a directory, without following a link.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::vec;
use std::vec::Vec;

use super::folder::{Folder, Identity, Kind};
use super::reader::Reader;
use super::{MAX_ENTRIES, Selection};
use crate::error::{Cause, Error};
use crate::files::{read_error, real_name};
use crate::formats::MAX_MANIFEST_BYTES;

/// Threads take at most this many entries at a time, and fewer where there are few.
const MAX_BATCH: usize = 256;

/// An entry of a [`Tree`]. Its path is the range `start..end` of the tree's `paths`.
#[derive(Clone, Copy)]
pub(super) struct Found {
    start: u32,
    end: u32,
    pub(super) kind: Kind,
    /// Whether a pattern matches it or a folder above it. Such an entry is found only if listed.
    is_excluded: bool,
}

/// All that lies below a directory. Only directories have been read, and no file has been looked
/// at.
#[derive(Default)]
pub(super) struct Tree {
    root: PathBuf,
    /// The real path of the manifest, which was left out.
    own_file: Option<PathBuf>,
    /// Each folder below the root as it was found, by its path.
    folders: BTreeMap<Vec<u8>, Identity>,
    /// The paths below the root, with `/` between names, one after another.
    paths: Vec<u8>,
    /// In the order of the paths' bytes.
    pub(super) found: Vec<Found>,
}

/// The manifest's own file, which a walk leaves out should it lie inside.
#[derive(Clone, Copy)]
pub(crate) struct OwnFile<'a> {
    pub(crate) path: Option<&'a Path>,
    /// Selects further names to leave out of the same folder.
    pub(crate) is_beside_it: fn(&[u8]) -> bool,
}

impl<'a> From<Option<&'a Path>> for OwnFile<'a> {
    fn from(path: Option<&'a Path>) -> Self {
        Self { path, is_beside_it: |_| false }
    }
}

impl Tree {
    /// Finds each entry that `selection` covers. An exclusion hides only what is not listed, so
    /// that it cannot hide a change to a signed file.
    pub(super) fn walk(
        root: &Path,
        OwnFile { path: own_file, is_beside_it }: OwnFile<'_>,
        selection: &Selection,
        is_listed: &(dyn Fn(&[u8]) -> bool + Sync),
    ) -> Result<Self, Error> {
        let root = fs::canonicalize(root).map_err(read_error(root))?;
        // Only the manifest's own name is left out. If a link of that name were followed, whoever
        // made the link could hide any file.
        let own_file = own_file.and_then(|path| real_name(path).ok());
        let tree = Mutex::new(Self { root, own_file: own_file.clone(), ..Self::default() });
        let lock = || tree.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |parent: Found| {
            let mut path = lock().path(&parent).to_vec();
            let (directory, identity) = lock().folder(&path);
            let failed = read_error(&directory);
            let folder = Folder::open(&directory, identity).map_err(&failed)?;
            path.extend((!path.is_empty()).then_some(b'/'));
            let prefix = path.len();
            let own_file = own_file.as_deref().filter(|own| own.parent() == Some(&directory));
            let own_name = own_file.and_then(Path::file_name).map(OsStr::as_encoded_bytes);
            for child in folder.entries().map_err(&failed)? {
                let (name, kind) = child.map_err(&failed)?;
                path.truncate(prefix);
                path.extend_from_slice(&name);
                if own_name.is_some_and(|own| own == name || is_beside_it(&name))
                    || !selection.covers(&path)
                {
                    continue;
                }
                let is_excluded =
                    parent.is_excluded || selection.excludes(&path, kind == Kind::Directory);
                if is_excluded && !is_listed(&path) {
                    continue;
                }
                if kind == Kind::Directory {
                    let identity = folder.identity_of(&name).map_err(&failed)?;
                    lock().folders.insert(path.clone(), identity);
                }
                lock().add(&path, kind, is_excluded)?;
            }
            Ok(())
        };
        // The directories of one depth are read on all cores.
        let mut unread =
            vec![Found { start: 0, end: 0, kind: Kind::Directory, is_excluded: false }];
        while !unread.is_empty() {
            let (known, mut failure) = (lock().found.len(), OnceLock::new());
            let open = unread.drain(..).take_while(|_| failure.get().is_none());
            petrel_base::parallel::for_each(open, |parent| {
                _ = read(parent).map_err(|error: Error| failure.set(error));
            });
            failure.take().map_or(Ok(()), Err)?;
            unread.extend(lock().found[known..].iter().filter(|it| it.kind == Kind::Directory));
        }
        let mut tree = tree.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut found = core::mem::take(&mut tree.found);
        found.sort_unstable_by(|a, b| tree.path(a).cmp(tree.path(b)));
        Ok(Self { found, ..tree })
    }

    fn add(&mut self, path: &[u8], kind: Kind, is_excluded: bool) -> Result<(), Error> {
        if self.found.len() == MAX_ENTRIES {
            return Err(Cause::Unlistable("it holds more than the limit of 4,000,000 entries")
                .at(&self.root));
        }
        if self.paths.len() as u64 > MAX_MANIFEST_BYTES {
            return Err(
                Cause::Unlistable("its paths are over the limit of 1 GiB in all").at(&self.root)
            );
        }
        let start = self.paths.len() as u32;
        self.paths.extend_from_slice(path);
        self.found.push(Found { start, end: self.paths.len() as u32, kind, is_excluded });
        Ok(())
    }

    pub(super) fn path(&self, found: &Found) -> &[u8] {
        &self.paths[found.start as usize..found.end as usize]
    }

    /// The path to open.
    pub(super) fn location(&self, found: &Found) -> PathBuf {
        self.below_root(self.path(found))
    }

    /// The path to open for the folder at `path`, and what must be there. The root has no identity.
    pub(super) fn folder(&self, path: &[u8]) -> (PathBuf, Option<Identity>) {
        (self.below_root(path), self.folders.get(path).copied())
    }

    /// Whether something lies at `path`, or will once the manifest is written.
    pub(super) fn is_taken(&self, path: &[u8]) -> bool {
        let location = self.below_root(path);
        let is_absent = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        !location.symlink_metadata().is_err_and(is_absent) || self.own_file == Some(location)
    }

    /// Whether the walk found a link there that leads to a regular file.
    pub(super) fn leads_to_file(&self, found: &Found) -> bool {
        found.kind == Kind::Link && self.location(found).is_file()
    }

    pub(super) fn below_root(&self, path: &[u8]) -> PathBuf {
        #[cfg(unix)]
        return self.root.join(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path));
        // A name that is not Unicode is then reported as unreadable.
        #[cfg(not(unix))]
        return std::string::String::from_utf8_lossy(path)
            .split_terminator('/')
            .fold(self.root.clone(), |path, name| path.join(name));
    }

    /// Runs `work` on the `items`, on all cores. Each batch of items has a result of its own, and
    /// those come in the order of the items. After a failure no further batch is begun.
    pub(super) fn in_parallel<T: Sync, R: Default + Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, &mut Reader<'_>, &mut R) -> Result<(), Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let batches = items.chunks((items.len() / MAX_BATCH).clamp(1, MAX_BATCH));
        let mut results: Vec<_> = batches.clone().map(|_| Ok(R::default())).collect();
        let has_failed = AtomicBool::new(false);
        let open = batches.zip(&mut results).take_while(|_| !has_failed.load(Relaxed));
        petrel_base::parallel::for_each(open, |(batch, result)| {
            let (mut reader, mut own) = (Reader::new(self), R::default());
            let done = batch.iter().try_for_each(|item| work(item, &mut reader, &mut own));
            has_failed.fetch_or(done.is_err(), Relaxed);
            *result = done.map(|()| own);
        });
        results.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_the_bytes_of_paths_holds_on_both_sides() {
        for (length, fits) in [(MAX_MANIFEST_BYTES, true), (MAX_MANIFEST_BYTES + 1, false)] {
            // These zeros are never touched, so they take no memory.
            let paths = vec![0; length as usize];
            let mut tree = Tree { paths, ..Tree::default() };
            assert_eq!(tree.add(b"", Kind::File, false).is_ok(), fits);
        }
    }
}
