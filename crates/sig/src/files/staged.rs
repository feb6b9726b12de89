//! Writes a file whole or not at all.

use std::ffi::OsString;
use std::format;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

#[cfg(unix)]
use rustix::io::Errno;
use tempfile::{Builder, NamedTempFile};

use super::{Locked, uninterrupted};

pub(super) const TEMPORARY_PREFIX: &str = ".petrel-";
/// The longest file name that is repeated in a temporary name. A longer one is hashed, so that the
/// result fits every common file system.
const MAX_REPEATED_NAME: usize = 128;

/// Whether `name` is one that a [`StagedFile`] has until it is committed.
pub(crate) fn is_staged_name(name: &[u8]) -> bool {
    let random = name.strip_prefix(TEMPORARY_PREFIX.as_bytes());
    random.is_some_and(|random| random.len() == 6 && random.iter().all(u8::is_ascii_alphanumeric))
}

/// Who may read a new file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Whoever the umask allows.
    Public,
    /// Its owner alone, on Unix. Elsewhere it inherits its folder's rules.
    Owner,
}

/// Whether a change is known to survive a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// The file system has no way to sync it.
    Unsynced,
}

/// Bytes that are on the disk beside their destination, and not yet under its name. Dropping this
/// removes them.
#[derive(Debug)]
pub(crate) struct StagedFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    /// Writes and syncs `bytes`. If `destination` is a link to a file, that file is the
    /// destination.
    pub(crate) fn new(destination: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        let destination =
            fs::canonicalize(destination).or_else(|_| std::path::absolute(destination))?;
        let mut staged = Self::empty(destination, access)?;
        staged.fill(bytes)?;
        Ok(staged)
    }

    pub(super) fn empty(destination: PathBuf, access: Access) -> io::Result<Self> {
        Self::named(Builder::new().prefix(TEMPORARY_PREFIX).rand_bytes(6), destination, access)
    }

    /// Checks that a file can be staged beside the real path `destination` and then replace it.
    pub(crate) fn probe(destination: &Path) -> io::Result<()> {
        let staged = || Self::empty(destination.to_path_buf(), Access::Owner)?.may_replace();
        uninterrupted(staged)?;
        open_to_sync(folder_of(destination)).map(drop)
    }

    /// Fails if the rename would be refused. In a sticky folder, such as /tmp, only root and the
    /// owners of the file and of the folder may replace a file.
    fn may_replace(&self) -> io::Result<()> {
        #[cfg(unix)]
        if let Ok(old) = self.destination.symlink_metadata() {
            use std::os::unix::fs::MetadataExt;
            let folder = folder_of(&self.destination).metadata()?;
            let user = self.temporary.as_file().metadata()?.uid();
            if folder.mode() & 0o1000 != 0 && ![0, old.uid(), folder.uid()].contains(&user) {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is another user's"));
            }
        }
        Ok(())
    }

    /// Replaces a secret file whose lock the caller holds. The temporary name is fixed, so a crash
    /// leaves at most one stray copy, and the next rewrite removes it.
    ///
    /// `make` gets the new file, and gives its bytes. With `must_sync`, it fails before the rename
    /// if the file system cannot sync them.
    pub(crate) fn rewrite<B: AsRef<[u8]>>(
        destination: &Path,
        make: impl FnOnce(&File) -> io::Result<B>,
        must_sync: bool,
    ) -> io::Result<Durability> {
        uninterrupted(|| {
            let mut staged = Self::under_lock(destination)?;
            if let Ok(old) = destination.metadata() {
                staged.keep_owner(&old);
            }
            let bytes = make(staged.temporary.as_file())?;
            if staged.fill(bytes.as_ref())? == Durability::Unsynced && must_sync {
                let cause = "its file system cannot sync a file, which a key's index needs";
                return Err(io::Error::new(ErrorKind::Unsupported, cause));
            }
            staged.commit(true)
        })
    }

    /// Checks that [`rewrite`](Self::rewrite) could stage its file.
    pub(crate) fn probe_rewrite(destination: &Path) -> io::Result<()> {
        uninterrupted(|| Self::under_lock(destination).map(drop))
    }

    fn under_lock(destination: &Path) -> io::Result<Self> {
        let mut name = OsString::from(TEMPORARY_PREFIX);
        match destination.file_name().unwrap_or_default() {
            own if own.len() <= MAX_REPEATED_NAME => name.push(own),
            own => name.push(&*blake3::hash(own.as_encoded_bytes()).to_hex()),
        }
        _ = fs::remove_file(destination.with_file_name(&name));
        let mut builder = Builder::new();
        Self::named(builder.prefix(&name).rand_bytes(0), destination.to_path_buf(), Access::Owner)
    }

    fn named(name: &Builder<'_, '_>, destination: PathBuf, access: Access) -> io::Result<Self> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if access == Access::Owner { 0o600 } else { 0o666 },
        );
        #[cfg(not(unix))]
        let _ = access;
        let temporary = name.make_in(folder_of(&destination), |path| options.open(path))?;
        Ok(Self { temporary, destination })
    }

    pub(super) fn fill(&mut self, bytes: &[u8]) -> io::Result<Durability> {
        self.temporary.as_file_mut().write_all(bytes)?;
        sync(self.temporary.as_file())
    }

    /// Writes `bytes` over the same number of bytes that [`fill`](Self::fill) wrote.
    pub(super) fn overwrite(&mut self, bytes: &[u8]) -> io::Result<Durability> {
        self.temporary.rewind()?;
        self.fill(bytes)
    }

    /// Copies the `old` file's owner and group, as far as the system allows. Root can keep both,
    /// and another user can keep a group that they belong to.
    fn keep_owner(&self, old: &Metadata) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(self.temporary.as_file(), None, Some(old.gid()));
            _ = fchown(self.temporary.as_file(), Some(old.uid()), None);
        }
        #[cfg(not(unix))]
        let _ = old;
    }

    /// Copies the `old` file's owner, group, and read and write permissions, where the file system
    /// has those.
    pub(super) fn keep_access(&self, old: &Metadata) {
        self.keep_owner(old);
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = old.permissions().mode() & 0o666;
            _ = self.temporary.as_file().set_permissions(fs::Permissions::from_mode(mode));
        }
    }

    /// Locks the staged file, so that it is already locked when it gets its name. Only Unix locks
    /// the file itself, so elsewhere this gives `None`.
    pub(super) fn lock(&self) -> Option<Locked> {
        let file = self.temporary.as_file().try_clone().ok().filter(|_| cfg!(unix))?;
        file.try_lock().ok().map(|()| Locked(file))
    }

    /// Gives the file its name, durably. Unless it `may_replace`, a name that is taken gives
    /// [`ErrorKind::AlreadyExists`].
    pub(crate) fn commit(self, may_replace: bool) -> io::Result<Durability> {
        let folder = folder_of(&self.destination).to_path_buf();
        then_sync(&folder, || self.rename(may_replace))
    }

    /// As [`commit`](Self::commit), but the name is durable only once its folder has been synced.
    pub(super) fn rename(self, may_replace: bool) -> io::Result<()> {
        let Self { temporary, destination } = self;
        let file = match may_replace {
            true => persist_over(temporary, &destination)?,
            false => persist_new(temporary, &destination)?,
        };
        // Windows cannot sync a folder. There, flushing the renamed file makes its name durable.
        if cfg!(unix) { Ok(()) } else { sync(&file).map(drop) }
    }
}

fn persist_over(temporary: NamedTempFile, destination: &Path) -> io::Result<File> {
    #[cfg(not(windows))]
    return Ok(temporary.persist(destination)?);
    #[cfg(windows)]
    {
        let (file, mut name) = temporary.into_parts();
        super::windows::when_not_in_use(|| fs::rename(&name, destination))?;
        name.disable_cleanup(true);
        Ok(file)
    }
}

/// Renames without replacing. A file system with neither hard links nor `RENAME_NOREPLACE` cannot
/// do that atomically, so there Petrel's writers check and rename under a lock on the folder.
fn persist_new(temporary: NamedTempFile, destination: &Path) -> io::Result<File> {
    let temporary = match temporary.persist_noclobber(destination) {
        Err(failed) if cfg!(unix) && failed.error.kind() != ErrorKind::AlreadyExists => failed.file,
        result => return Ok(result?),
    };
    let folder = File::open(folder_of(destination))?;
    let _lock = folder.lock().map(|()| Locked(folder));
    match destination.symlink_metadata() {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(temporary.persist(destination)?),
        Err(error) => Err(error),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn open_to_sync(folder: &Path) -> io::Result<Option<File>> {
    cfg!(unix).then(|| File::open(folder)).transpose()
}

/// Makes a `change` to a folder's names durable. The folder is opened first, so that a failure to
/// do so changes nothing.
pub(crate) fn then_sync(
    folder: &Path,
    change: impl FnOnce() -> io::Result<()>,
) -> io::Result<Durability> {
    let folder = open_to_sync(folder)?;
    change()?;
    folder.as_ref().map_or(Ok(Durability::Synced), sync).map_err(|error| {
        let cause = format!("it was written, but may not survive a crash: {error}");
        io::Error::new(error.kind(), cause)
    })
}

fn sync(file: &File) -> io::Result<Durability> {
    let durability = file.sync_all().map(|()| Durability::Synced).or_else(judge_failed_sync)?;
    // On macOS `sync_all` asks only for a full flush, which SMB refuses. A plain sync then serves
    // for a signature, but may leave the bytes in the drive's cache, and so not for an index.
    #[cfg(unix)]
    if durability == Durability::Unsynced
        && let Err(error) = rustix::fs::fsync(file)
    {
        judge_failed_sync(error.into())?;
    }
    Ok(durability)
}

fn judge_failed_sync(error: io::Error) -> io::Result<Durability> {
    // On macOS, `ENOTSUP` has no `ErrorKind`, and some file systems answer `ENOTTY`.
    #[cfg(unix)]
    if let Some(Errno::NOTSUP | Errno::NOTTY) = Errno::from_io_error(&error) {
        return Ok(Durability::Unsynced);
    }
    match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(Durability::Unsynced),
        _ => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_synced_at_all_is_excused() {
        for kind in [ErrorKind::InvalidInput, ErrorKind::Unsupported] {
            assert_eq!(judge_failed_sync(kind.into()).unwrap(), Durability::Unsynced);
        }
        let full = judge_failed_sync(ErrorKind::StorageFull.into()).unwrap_err();
        assert_eq!(full.kind(), ErrorKind::StorageFull);
    }

    #[test]
    fn a_staged_name_has_the_prefix_and_six_letters_or_digits() {
        let names = [".petrel-a1B2c3", ".petrel-a1B2c", ".petrel-a1.key", "a1B2c3"];
        assert_eq!(names.map(|name| is_staged_name(name.as_ref())), [true, false, false, false]);
    }

    #[test]
    fn a_probe_finds_a_missing_folder_and_accepts_the_longest_name() {
        let folder = tempfile::tempdir().unwrap();
        for probe in [StagedFile::probe, StagedFile::probe_rewrite] {
            assert!(probe(&folder.path().join("missing/file")).is_err());
            probe(&folder.path().join("k".repeat(255))).unwrap();
        }
        let staged = StagedFile::under_lock(&folder.path().join("a.key")).unwrap();
        assert!(staged.temporary.path().ends_with(".petrel-a.key"));
    }

    #[test]
    #[cfg(unix)]
    fn nothing_changes_in_a_folder_that_cannot_be_opened_to_sync_it() {
        let folder = tempfile::tempdir().unwrap();
        assert!(then_sync(&folder.path().join("missing"), || unreachable!()).is_err());
    }

    #[test]
    #[cfg(unix)]
    fn a_locked_file_is_still_locked_under_its_name() {
        let old = NamedTempFile::new().unwrap();
        let staged = StagedFile::new(old.path(), b"", Access::Owner).unwrap();
        let _lock = staged.lock();
        staged.commit(true).unwrap();
        assert!(File::open(old.path()).unwrap().try_lock().is_err());
    }

    #[test]
    #[cfg(unix)]
    fn a_replacement_keeps_the_owner_and_the_right_to_read_and_write() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

        let old = NamedTempFile::new().unwrap();
        // Only root can give the file away. Anyone else stays its owner.
        _ = chown(old.path(), Some(1001), Some(1002));
        old.as_file().set_permissions(fs::Permissions::from_mode(0o750)).unwrap();
        let old_data = old.as_file().metadata().unwrap();
        let staged = StagedFile::new(old.path(), b"", Access::Owner).unwrap();
        staged.keep_access(&old_data);
        let new = staged.temporary.as_file().metadata().unwrap();
        assert_eq!(
            (new.uid(), new.gid(), new.mode() & 0o777),
            (old_data.uid(), old_data.gid(), 0o640)
        );
    }

    #[test]
    #[cfg(unix)]
    fn only_a_sticky_folder_protects_a_file_and_only_from_other_users() {
        use std::os::unix::fs::{PermissionsExt, chown};

        let folder = tempfile::tempdir().unwrap();
        let old = NamedTempFile::new_in(&folder).unwrap();
        let staged = StagedFile::new(old.path(), b"", Access::Owner).unwrap();
        // The writer is whoever owns the staged file. Only root can make that another user.
        let is_other_user = chown(staged.temporary.path(), Some(1001), None).is_ok();
        for (mode, is_refused) in [(0o777, false), (0o1777, is_other_user)] {
            fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
            assert_eq!(staged.may_replace().is_err(), is_refused, "{mode:o}");
        }
        _ = chown(old.path(), Some(1001), None);
        staged.may_replace().unwrap();
    }
}
