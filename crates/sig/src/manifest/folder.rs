//! An open folder of the directory that is walked.
//!
//! Anyone who can write to the directory can put a link in the place of a folder that the walk has
//! found. So on Unix a folder is opened, compared with the one that was found, and then read only
//! through its descriptor.

pub(super) use system::{Folder, Identity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Link,
    Directory,
    /// A pipe, socket or device, which no manifest lists.
    Special,
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::vec::Vec;

    use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat};

    use super::Kind;

    /// The numbers of a folder's device and inode.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Identity([i128; 2]);

    impl Identity {
        fn of(stat: &Stat) -> Self {
            Self([stat.st_dev.into(), stat.st_ino.into()])
        }
    }

    pub(crate) struct Folder(OwnedFd);

    impl Folder {
        /// Opens the folder at `path`, if that is still the one that was `found`.
        pub(crate) fn open(path: &Path, found: Option<Identity>) -> io::Result<Self> {
            let folder = fs::open(path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
            match found {
                Some(found) if found != Identity::of(&fs::fstat(&folder)?) => {
                    Err(io::Error::other("its folder was replaced while it was being read"))
                }
                _ => Ok(Self(folder)),
            }
        }

        /// The name and the kind of each entry.
        pub(crate) fn entries(
            &self,
        ) -> io::Result<impl Iterator<Item = io::Result<(Vec<u8>, Kind)>>> {
            let entries = Dir::read_from(&self.0)?.map(|entry| {
                let entry = entry?;
                let kind = match entry.file_type() {
                    FileType::Unknown => {
                        let stat =
                            fs::statat(&self.0, entry.file_name(), AtFlags::SYMLINK_NOFOLLOW);
                        FileType::from_raw_mode(stat?.st_mode)
                    }
                    kind => kind,
                };
                let kind = match kind {
                    FileType::RegularFile => Kind::File,
                    FileType::Symlink => Kind::Link,
                    FileType::Directory => Kind::Directory,
                    _ => Kind::Special,
                };
                Ok((entry.file_name().to_bytes().to_vec(), kind))
            });
            Ok(entries.filter(
                |entry| !matches!(entry, Ok((name, _)) if matches!(&name[..], b"." | b"..")),
            ))
        }

        pub(crate) fn identity_of(&self, name: &[u8]) -> io::Result<Identity> {
            Ok(Identity::of(&fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
        }

        /// Opens a file. It follows a link only if `kind` says that the walk found one, and does
        /// not block on a pipe that has taken the file's place.
        pub(crate) fn open_file(&self, name: &[u8], kind: Kind) -> io::Result<File> {
            let mut flags = OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
            flags.set(OFlags::NOFOLLOW, kind != Kind::Link);
            Ok(fs::openat(&self.0, name, flags, Mode::empty())?.into())
        }

        pub(crate) fn link_target(&self, name: &[u8]) -> io::Result<Vec<u8>> {
            Ok(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes())
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{self, File};
    use std::io;
    use std::path::{Path, PathBuf};
    use std::string::String;
    use std::vec::Vec;

    use super::Kind;

    #[derive(Clone, Copy)]
    pub(crate) struct Identity;

    pub(crate) struct Folder(PathBuf);

    impl Folder {
        pub(crate) fn open(path: &Path, found: Option<Identity>) -> io::Result<Self> {
            match found.is_some() && path.is_symlink() {
                true => Err(io::Error::other("its folder was replaced while it was being read")),
                false => Ok(Self(path.into())),
            }
        }

        pub(crate) fn entries(
            &self,
        ) -> io::Result<impl Iterator<Item = io::Result<(Vec<u8>, Kind)>>> {
            Ok(fs::read_dir(&self.0)?.map(|entry| {
                let entry = entry?;
                let kind = match entry.file_type()? {
                    kind if kind.is_file() => Kind::File,
                    kind if kind.is_symlink() => Kind::Link,
                    kind if kind.is_dir() => Kind::Directory,
                    _ => Kind::Special,
                };
                Ok((entry.file_name().into_encoded_bytes(), kind))
            }))
        }

        pub(crate) fn identity_of(&self, _: &[u8]) -> io::Result<Identity> {
            Ok(Identity)
        }

        pub(crate) fn open_file(&self, name: &[u8], _: Kind) -> io::Result<File> {
            File::open(self.0.join(&*String::from_utf8_lossy(name)))
        }

        pub(crate) fn link_target(&self, name: &[u8]) -> io::Result<Vec<u8>> {
            let target = fs::read_link(self.0.join(&*String::from_utf8_lossy(name)))?;
            Ok(target.into_os_string().into_encoded_bytes())
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::{Folder, Kind};

    #[test]
    fn a_pipe_that_has_taken_a_name_is_never_waited_for() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        assert!(Folder::open(&pipe, None).is_err());
        let file =
            Folder::open(folder.path(), None).unwrap().open_file(b"pipe", Kind::File).unwrap();
        assert!(rustix::io::fcntl_getfd(&file).unwrap().contains(rustix::io::FdFlags::CLOEXEC));
    }
}
