//! The default store: the index in the key file, checked against a record.
//!
//! An update locks the key file and then the record, rewrites the key file, and then the record.
//! A crash in between leaves the key ahead of its record, which is safe, and loses indices that no
//! signature ever had.

use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::records::Record;
use super::state::State;
use super::{Records, StateError, StateStore, StatefulSecret};
use crate::files::{self, Access, RewriteLock, StagedFile, io_error};
use crate::{
    Error, FileKind, Fingerprint, FormatError, Insecure, Scheme, SchemeError, SecretKeyFile,
};

/// A stateful key's file, unlocked. It holds no lock between calls, and reads the file anew in each.
pub struct FileStore {
    path: PathBuf,
    scheme: Scheme,
    fingerprint: Fingerprint,
    seed: Zeroizing<[u8; 32]>,
    records: Records,
}

/// The key file and its record, both locked, and the file's authentic state.
struct Update {
    lock: RewriteLock,
    record: Record,
    file: SecretKeyFile,
    unused: Range<u64>,
}

impl Update {
    /// Requires a record that has handed out nothing from `next` on.
    fn require_current(&self, next: u64) -> Result<(), Error> {
        match self.record.read()? {
            recorded if recorded > next => {
                Err(StateError::BehindRecord { by: recorded - self.unused.start }.into())
            }
            _ => Ok(()),
        }
    }

    fn left(&self) -> u64 {
        self.unused.end - self.unused.start
    }
}

impl FileStore {
    /// Opens the key at `path`. A passphrase is ignored if the file needs none.
    ///
    /// # Errors
    /// As [`SigningKey::unlock`](crate::SigningKey::unlock), and if the scheme is stateless.
    pub fn unlock(
        path: &Path,
        passphrase: Option<&[u8]>,
        insecure: Insecure,
        records: Records,
    ) -> Result<Self, Error> {
        let path = fs::canonicalize(path).map_err(io_error(path))?;
        let file = RewriteLock::acquire(&path).map_err(io_error(&path))?.read()?;
        let scheme = file.scheme().permit(insecure)?;
        scheme.stateful()?;
        let seed = file.open(FileKind::SecretKey, passphrase)?[..].try_into();
        let seed = Zeroizing::new(seed.map_err(|_| SchemeError::InvalidSecretKey("wrong length"))?);
        Ok(Self { path, scheme, fingerprint: file.fingerprint(), seed, records })
    }

    /// The store of a `secret` whose file was just written to `path`. This caches its tree.
    ///
    /// # Errors
    /// If there is no such file, or the tree cannot be written.
    pub fn new(path: &Path, secret: &StatefulSecret, records: Records) -> Result<Self, Error> {
        let (path, public) = (fs::canonicalize(path).map_err(io_error(path))?, secret.public_key());
        let seed = Zeroizing::new(*secret.seed());
        let store = Self {
            path,
            scheme: public.scheme(),
            fingerprint: public.fingerprint(),
            seed,
            records,
        };
        store.cache_tree(secret)?;
        Ok(store)
    }

    /// The seed, which is the whole secret, without the state.
    pub fn seed(&self) -> &[u8; 32] {
        &self.seed
    }

    /// Where the tree is cached: the key file's real path, and `.tree`.
    fn tree_path(&self) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(".tree");
        name.into()
    }

    /// The secret, from the cached tree.
    ///
    /// # Errors
    /// [`StateError::BadTree`], after which [`rebuild_secret`](Self::rebuild_secret) will serve.
    pub fn load_secret(&self) -> Result<StatefulSecret, Error> {
        let limit = self.scheme.stateful()?.tree_bytes as u64;
        let tree = File::open(self.tree_path()).and_then(|file| files::read_limited(&file, limit));
        // This key passed the gate when it was unlocked.
        self.own(StatefulSecret::with_tree(
            self.scheme,
            &self.seed,
            tree.map_err(|_| StateError::BadTree)?,
            Insecure::Allow,
        )?)
    }

    /// The secret, at the cost of key generation. Its tree is cached again.
    ///
    /// # Errors
    /// If the tree cannot be written.
    pub fn rebuild_secret(
        &self,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<StatefulSecret, Error> {
        let secret = self.own(StatefulSecret::from_seed(
            self.scheme,
            &self.seed,
            Insecure::Allow,
            progress,
        )?)?;
        self.cache_tree(&secret)?;
        Ok(secret)
    }

    fn own(&self, secret: StatefulSecret) -> Result<StatefulSecret, Error> {
        let is_own = secret.public_key().fingerprint() == self.fingerprint;
        is_own
            .then_some(secret)
            .ok_or(FormatError::Damaged("its fingerprint is another key's").into())
    }

    fn cache_tree(&self, secret: &StatefulSecret) -> Result<(), Error> {
        let path = self.tree_path();
        // A link in the cache's place is replaced, not followed.
        if path.is_symlink() {
            fs::remove_file(&path).map_err(io_error(&path))?;
        }
        StagedFile::new(&path, secret.tree(), Access::Public)
            .and_then(StagedFile::replace)
            .map_err(io_error(&path))
    }

    fn begin(&self) -> Result<Update, Error> {
        let lock = RewriteLock::acquire(&self.path).map_err(io_error(&self.path))?;
        let file = lock.read()?;
        let state =
            file.state.as_ref().filter(|state| state.is_authentic(&self.seed, file.fingerprint()));
        let unused = state
            .filter(|_| file.fingerprint() == self.fingerprint)
            .ok_or(StateError::Unauthentic)?
            .unused();
        Ok(Update { record: self.records.lock(self.fingerprint, unused.end)?, lock, file, unused })
    }

    /// Spends the next `count` indices in the key file, and returns them with the record's lock.
    fn spend(
        &self,
        Update { lock, record, mut file, unused }: Update,
        count: u64,
    ) -> Result<(Range<u64>, Record), Error> {
        let next = unused.start + count;
        file.state = Some(State::new(&self.seed, self.fingerprint, next..unused.end));
        lock.replace(&file)?;
        Ok((unused.start..next, record))
    }

    /// Spends indices that will sign, which takes a current key, and records them.
    fn hand_out(&self, update: Update, count: u64) -> Result<Range<u64>, Error> {
        update.require_current(update.unused.start)?;
        let (spent, record) = self.spend(update, count)?;
        record.write(spent.end)?;
        Ok(spent)
    }

    /// The indices left, after every check that signing makes.
    ///
    /// # Errors
    /// A [`StateError`] if the key may not sign, for any reason but exhaustion.
    pub fn unused(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        update.require_current(update.unused.start)?;
        Ok(update.unused)
    }

    /// Takes the key onto this machine, and returns the indices left. The caller vouches that this
    /// file is the latest, and that no other copy of it will sign.
    ///
    /// # Errors
    /// [`StateError::BehindRecord`] if this machine knows better.
    pub fn adopt(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        match update.require_current(update.unused.start) {
            Ok(()) | Err(Error::State(StateError::NoRecord | StateError::DamagedRecord)) => {}
            Err(error) => return Err(error),
        }
        update.record.write(update.unused.start)?;
        Ok(update.unused)
    }

    /// Skips `count` indices for good, and returns those left. It does not adopt the key.
    ///
    /// # Errors
    /// If fewer are left, or the key would still be behind its record. Nothing is changed then.
    pub fn advance(&self, count: u64) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        if count > update.left() {
            return Err(StateError::TooMany { most: update.left() }.into());
        }
        let left = update.unused.start + count..update.unused.end;
        let is_adopted = match update.require_current(left.start) {
            Err(Error::State(StateError::NoRecord | StateError::DamagedRecord)) => false,
            result => result.map(|()| true)?,
        };
        let (_, record) = self.spend(update, count)?;
        if is_adopted {
            record.write(left.start)?;
        }
        Ok(left)
    }

    /// Gives up the next `count` indices, and returns a key file that has only those, for a second
    /// signer to adopt. It is encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the key may not sign, or would keep no index: a whole range moves with its file.
    pub fn split(
        &self,
        count: NonZeroU64,
        passphrase: Option<&[u8]>,
    ) -> Result<SecretKeyFile, Error> {
        let mut part = SecretKeyFile::seal(
            FileKind::SecretKey,
            self.scheme,
            self.fingerprint,
            &*self.seed,
            passphrase,
        )?;
        let update = self.begin()?;
        match update.left() {
            0 => return Err(StateError::Exhausted.into()),
            left if count.get() >= left => {
                return Err(StateError::TooMany { most: left - 1 }.into());
            }
            _ => {}
        }
        part.state =
            Some(State::new(&self.seed, self.fingerprint, self.hand_out(update, count.get())?));
        Ok(part)
    }
}

impl StateStore for FileStore {
    fn reserve(&mut self, key: Fingerprint, most: NonZeroU64) -> Result<Range<u64>, Error> {
        if key != self.fingerprint {
            return Err(StateError::BadStore.into());
        }
        let update = self.begin()?;
        match update.left().min(most.get()) {
            0 => Err(StateError::Exhausted.into()),
            count => self.hand_out(update, count),
        }
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "FileStore", self.scheme, self.fingerprint)
    }
}
