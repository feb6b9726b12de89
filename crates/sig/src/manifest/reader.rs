//! Reads the files and links that a walk found.

use std::fs::Metadata;
use std::io::{self, Read, Seek};
use std::vec::Vec;

use petrel_core::{Content, Digest, Hasher};

use super::Role;
use super::folder::Folder;
use super::scan::{Found, Tree};
use crate::error::{Cause, Error};
use crate::files::{hash_file, read_error};
use crate::keys::starts_as_secret_key;
use crate::observer::Unattended;

/// A smaller file is read with one call.
const SMALL_FILE_BYTES: usize = 16 << 10;

/// What a list with modes says of a file's permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Plain,
    /// Its owner may execute it.
    Executable,
    /// It has the set-user-ID or the set-group-ID bit, which no list records.
    SetId,
}

impl Mode {
    /// `None` on a system that has no such bits.
    fn of(data: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let bits = Some(std::os::unix::fs::MetadataExt::mode(data));
        // Without this use of `data`, it would be an unused variable.
        #[cfg(not(unix))]
        let bits = (data, None::<u32>).1;
        // 0o6000 are the set-id bits, and 0o100 is the owner's execute bit.
        bits.map(|bits| match (bits & 0o6000, bits & 0o100) {
            (0, 0) => Self::Plain,
            (0, _) => Self::Executable,
            _ => Self::SetId,
        })
    }
}

/// Reads the files of a [`Tree`]. Each thread has its own.
pub(super) struct Reader<'a> {
    tree: &'a Tree,
    /// The folder of the last entry, and its path.
    folder: Option<(Folder, &'a [u8])>,
    buffer: [u8; SMALL_FILE_BYTES],
}

impl<'a> Reader<'a> {
    pub(super) fn new(tree: &'a Tree) -> Self {
        Self { tree, folder: None, buffer: [0; _] }
    }

    /// The content and the mode of a file, or of the file that a link leads to. If its length is
    /// not the `expected` one, it is not read, and only the length of the result is real. A signer
    /// is refused a secret key.
    pub(super) fn hash(
        &mut self,
        found: &Found,
        algorithm: Digest,
        expected: Option<u64>,
        role: Role,
    ) -> Result<(Content, Option<Mode>), Error> {
        let mut is_secret = false;
        let mut hash = || {
            let (folder, name) = self.folder_of(found)?;
            let mut file = folder.open_file(name, found.kind)?;
            let data = file.metadata()?;
            if !data.is_file() {
                return Err(io::Error::other("it stopped being a regular file"));
            }
            let (hasher, mode) = (|| Hasher::new(&[algorithm]), Mode::of(&data));
            if expected.is_some_and(|length| length != data.len()) {
                return Ok((hasher().finish_unread(data.len()), mode));
            }
            let is_small = data.len() < SMALL_FILE_BYTES as u64;
            if is_small || role == Role::Signer {
                let length = file.read(&mut self.buffer)?;
                is_secret = role == Role::Signer && starts_as_secret_key(&self.buffer[..length]);
                // The buffer is larger than a small file, so a read that returns exactly the file's
                // length has reached its end.
                if is_small && length as u64 == data.len() {
                    return Ok((Content::of(&self.buffer[..length], &[algorithm]), mode));
                }
                file.rewind()?;
            }
            Ok((hash_file(hasher(), &file, &Unattended(None))?, mode))
        };
        let hashed = hash().map_err(|error| read_error(&self.tree.location(found))(error))?;
        match is_secret {
            true => Err(Cause::SecretKey.at(&self.tree.location(found))),
            false => Ok(hashed),
        }
    }

    /// What a link points to.
    pub(super) fn link_target(&mut self, found: &Found) -> Result<Vec<u8>, Error> {
        let target = self.folder_of(found).and_then(|(folder, name)| folder.link_target(name));
        target.map_err(|error| read_error(&self.tree.location(found))(error))
    }

    /// The open folder of an entry, and the entry's name in it.
    fn folder_of(&mut self, found: &Found) -> io::Result<(&Folder, &'a [u8])> {
        let (parent, name) = super::split_path(self.tree.path(found));
        let folder = match self.folder.take_if(|(_, held)| *held == parent) {
            Some((folder, _)) => folder,
            None => {
                let (location, identity) = self.tree.folder(parent);
                Folder::open(&location, identity)?
            }
        };
        Ok((&self.folder.insert((folder, parent)).0, name))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;
    use crate::manifest::Selection;

    fn walk(root: &std::path::Path) -> Tree {
        Tree::walk(root, None.into(), &Selection::new(), &|_| false).unwrap()
    }

    #[test]
    fn a_link_that_took_a_folders_place_is_not_followed_at_any_depth() {
        for replaced in ["a", "a/b"] {
            let folder = tempfile::tempdir().unwrap();
            let [signed, other] = ["signed", "other"].map(|name| folder.path().join(name));
            for root in [&signed, &other] {
                fs::create_dir_all(root.join("a/b")).unwrap();
                fs::write(root.join("a/b/file"), "").unwrap();
            }
            let tree = walk(&signed);
            let hash =
                || Reader::new(&tree).hash(&tree.found[2], Digest::Sha256, None, Role::Signer);
            assert!(hash().is_ok());
            fs::remove_dir_all(signed.join(replaced)).unwrap();
            std::os::unix::fs::symlink(other.join(replaced), signed.join(replaced)).unwrap();
            assert!(hash().is_err(), "{replaced}");
        }
    }

    #[test]
    fn what_took_a_files_place_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, directory] = ["1", "2", "3"].map(|name| folder.path().join(name));
        for path in [&file, &link, &directory] {
            fs::write(path, "").unwrap();
        }
        let tree = walk(folder.path());
        fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        fs::remove_file(&directory).unwrap();
        fs::create_dir(&directory).unwrap();

        let mut reader = Reader::new(&tree);
        let is_read = |found| reader.hash(found, Digest::Sha256, None, Role::Signer).is_ok();
        assert_eq!(tree.found.iter().map(is_read).collect::<Vec<_>>(), [true, false, false]);
    }

    #[test]
    fn a_file_is_not_taken_from_the_directory_that_was_open_before() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b"] {
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("same"), name).unwrap();
        }
        let tree = walk(folder.path());
        let mut reader = Reader::new(&tree);
        for (found, text) in [(&tree.found[1], b"a"), (&tree.found[3], b"b")] {
            let (content, _) = reader.hash(found, Digest::Sha256, None, Role::Signer).unwrap();
            assert_eq!(content, Content::of(text, &[Digest::Sha256]));
        }
    }
}
