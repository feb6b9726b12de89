//! The default state store. The index lives in the key file, and is checked against this machine's
//! record of the key. See docs/stateful.md.
//!
//! An update locks the key file and then the record, rewrites the key file, and then the record.
//! A crash in between leaves the key ahead of its record, which is safe, and loses indices that no
//! signature ever had.

use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use std::fs;
use std::path::{Path, PathBuf};

use petrel_base::Error as SchemeError;
use zeroize::Zeroizing;

use super::records::Record;
use super::{Records, StateError, StateStore, StatefulSecret};
use crate::catalogue::{Insecure, Scheme};
use crate::error::Error;
use crate::keys::SecretKeyFile;
use crate::keys::state::State;
use crate::store::{Durability, RewriteLock, io_error, uninterrupted};
use crate::wire::{FileKind, Fingerprint};

/// A stateful key's file, unlocked. It holds no lock between calls, and reads the file anew in
/// each.
pub struct FileStore {
    pub(super) path: PathBuf,
    pub(super) scheme: Scheme,
    pub(super) fingerprint: Fingerprint,
    pub(super) seed: Zeroizing<[u8; 32]>,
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
    /// Fails if the record shows that an index from `next` on has been taken.
    fn require_free(&self, next: u64) -> Result<(), StateError> {
        match self.record.first_free(&self.unused) {
            free if free > next => Err(StateError::BehindRecord { by: free - self.unused.start }),
            _ => Ok(()),
        }
    }

    /// Fails unless the key may sign: it must be adopted on this machine, and not be behind its
    /// record.
    fn require_current(&self) -> Result<(), StateError> {
        self.require_free(self.unused.start)?;
        match self.unused.end {
            end if self.record.has(end) => Ok(()),
            _ if self.record.is_copy() => Err(StateError::CopiedRecord),
            end if self.record.was_released(end) => Err(StateError::Released),
            _ => Err(StateError::NoRecord),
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
        file.scheme().permit(insecure)?.stateful()?;
        let seed = file.open(FileKind::SecretKey, passphrase)?;
        Self::of_seed(&path, file.scheme(), file.fingerprint(), &seed, records)
    }

    /// The store of the key at `path`, whose `seed` has been decrypted.
    pub(crate) fn of_seed(
        path: &Path,
        scheme: Scheme,
        fingerprint: Fingerprint,
        seed: &[u8],
        records: Records,
    ) -> Result<Self, Error> {
        let path = fs::canonicalize(path).map_err(io_error(path))?;
        let seed = seed.try_into().map_err(|_| SchemeError::InvalidSecretKey("wrong length"))?;
        Ok(Self { path, scheme, fingerprint, seed: Zeroizing::new(seed), records })
    }

    /// The store of a `secret` whose file was just written to `path`. This caches its tree if it
    /// can.
    ///
    /// # Errors
    /// If there is no such file.
    pub fn new(path: &Path, secret: &StatefulSecret, records: Records) -> Result<Self, Error> {
        let public = secret.public_key();
        let store =
            Self::of_seed(path, public.scheme(), public.fingerprint(), secret.seed(), records)?;
        store.cache_tree(secret);
        Ok(store)
    }

    /// The seed, which is the whole secret, without the state.
    pub fn seed(&self) -> &[u8; 32] {
        &self.seed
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
        Ok(Update { record: self.records.lock(self.fingerprint)?, lock, file, unused })
    }

    /// Spends the next `count` indices, in the key file and then in the record if it is adopted.
    fn spend(
        &self,
        Update { lock, record, mut file, unused }: Update,
        count: u64,
    ) -> Result<Range<u64>, Error> {
        let left = unused.start + count..unused.end;
        file.state = Some(State::new(&self.seed, self.fingerprint, left.clone()));
        let record = record.has(left.end).then_some(record);
        record.iter().try_for_each(Record::probe)?;
        uninterrupted(|| {
            require_synced(lock.rewrite(&file)?)?;
            record.into_iter().try_for_each(|record| require_synced(record.write(&left)?))
        })?;
        Ok(unused.start..left.start)
    }

    /// The key file and the directory of records, both of which signing changes.
    pub(crate) fn places(&self) -> [&Path; 2] {
        [&self.path, self.records.directory()]
    }

    /// The indices left, after every check that signing makes.
    ///
    /// # Errors
    /// A [`StateError`] if the key may not sign, for any reason but exhaustion.
    pub fn unused(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        update.require_current()?;
        Ok(update.unused)
    }

    /// Adopts the key, so that it may sign on this machine, and returns the indices left. The
    /// caller vouches that this file is the latest, and that no other copy of it will sign.
    ///
    /// # Errors
    /// [`StateError::BehindRecord`] if this machine's record shows that the file is out of date.
    pub fn adopt(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        update.require_free(update.unused.start)?;
        update.record.write(&update.unused)?;
        Ok(update.unused)
    }

    /// Stops this machine from signing with the key, or with any copy of it, until it is adopted
    /// again. Do this before the key moves to another machine. It returns the indices left.
    ///
    /// # Errors
    /// [`StateError::BehindRecord`] if this file is not the latest, and so must not be moved.
    /// [`StateError::NoRecord`] if the key was never adopted in this directory of records.
    pub fn release(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        match update.require_current() {
            Ok(()) | Err(StateError::Released | StateError::CopiedRecord) => {}
            Err(error) => return Err(error.into()),
        }
        update.record.release(&update.unused)?;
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
        update.require_free(left.start)?;
        self.spend(update, count).map(|_| left)
    }

    /// Gives up the next `count` indices, and returns a key file that has only those, for a second
    /// signer to adopt. It is encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the key may not sign, or `count` would leave it no index. To hand over all of them, move
    /// the file itself.
    pub fn split(
        &self,
        count: NonZeroU64,
        passphrase: Option<&[u8]>,
    ) -> Result<SecretKeyFile, Error> {
        self.split_into(self.empty_part(passphrase)?, count)
    }

    /// A file of this key with no index, which is as long as any part of it.
    pub(crate) fn empty_part(&self, passphrase: Option<&[u8]>) -> Result<SecretKeyFile, Error> {
        let (scheme, key) = (self.scheme, self.fingerprint);
        let mut part =
            SecretKeyFile::seal(FileKind::SecretKey, scheme, key, &*self.seed, passphrase)?;
        part.state = Some(State::new(&self.seed, key, 0..0));
        Ok(part)
    }

    /// Gives up the next `count` indices to an [empty part](Self::empty_part).
    pub(crate) fn split_into(
        &self,
        mut part: SecretKeyFile,
        count: NonZeroU64,
    ) -> Result<SecretKeyFile, Error> {
        let update = self.begin()?;
        update.require_current()?;
        match update.left() {
            0 => return Err(StateError::Exhausted.into()),
            left if count.get() >= left => {
                return Err(StateError::TooMany { most: left - 1 }.into());
            }
            _ => {}
        }
        part.state =
            Some(State::new(&self.seed, self.fingerprint, self.spend(update, count.get())?));
        Ok(part)
    }
}

/// An index is used only once its spending is known to survive a power cut.
fn require_synced(durability: Durability) -> Result<(), Error> {
    (durability == Durability::Synced).then_some(()).ok_or(StateError::NotDurable.into())
}

impl StateStore for FileStore {
    fn reserve(&mut self, key: Fingerprint, most: NonZeroU64) -> Result<Range<u64>, Error> {
        if key != self.fingerprint {
            return Err(StateError::BadStore.into());
        }
        let mut update = self.begin()?;
        update.require_current()?;
        let count = NonZeroU64::new(update.left()).ok_or(StateError::Exhausted)?.min(most).get();
        update.record.note_signed(update.unused.start..update.unused.start + count);
        self.spend(update, count)
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "FileStore", self.scheme, self.fingerprint)
    }
}
