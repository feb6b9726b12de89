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
use petrel_core::{FileKind, Fingerprint};
use zeroize::Zeroizing;

use super::error::StateError;
use super::records::Record;
use super::tree_cache::{cache_tree, read_tree};
use super::{Records, StateStore, StatefulSecret, tree_progress};
use crate::error::{Cause, Error, at};
use crate::files::{Durability, uninterrupted, write_error};
use crate::formats::Malformed;
use crate::keys::{KeyRewrite, LockedKey, State};
use crate::observer::{Notice, Observer, Unattended};
use crate::schemes::Scheme;

/// A stateful key's file, unlocked. It holds no lock between calls, and reads the file anew in
/// each.
pub(crate) struct FileStore {
    path: PathBuf,
    scheme: Scheme,
    fingerprint: Fingerprint,
    seed: Zeroizing<[u8; 32]>,
    records: Records,
    /// How many more signatures the signer expects to make.
    expected: u64,
    /// How many indices this store has given out.
    given: u64,
}

/// The key file and its record, both locked, and the file's authentic state.
struct Update {
    rewrite: KeyRewrite,
    record: Record,
    file: LockedKey,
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

    /// Fails if this file is out of date. If the key has left this machine, the record cannot tell
    /// by how much.
    fn require_latest(&self) -> Result<(), StateError> {
        let has_left =
            self.record.was_released(self.unused.end) && !self.record.has(self.unused.end);
        match self.require_free(self.unused.start) {
            Err(StateError::BehindRecord { by }) if has_left => {
                Err(StateError::BehindRelease { by })
            }
            verdict => verdict,
        }
    }

    /// Fails unless the key may sign: it must be adopted on this machine, and not be behind its
    /// record.
    fn require_current(&self) -> Result<(), StateError> {
        self.require_latest()?;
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
    /// The store of the key at `path`, whose `seed` has been decrypted.
    pub(crate) fn new(
        path: &Path,
        scheme: Scheme,
        fingerprint: Fingerprint,
        seed: &[u8],
        records: Records,
    ) -> Result<Self, Error> {
        let path = fs::canonicalize(path).map_err(write_error(path))?;
        let seed = seed.try_into().map_err(|_| SchemeError::InvalidSecretKey("wrong length"))?;
        let seed = Zeroizing::new(seed);
        Ok(Self { path, scheme, fingerprint, seed, records, expected: 0, given: 0 })
    }

    /// Lets each reservation double what has been given out, up to `count` more indices. A job that
    /// fails then wastes no more indices than have signed.
    pub(crate) fn expect(&mut self, count: u64) {
        self.expected = count;
    }

    /// The secret with its cached tree, or [`StateError::InvalidTree`].
    pub(crate) fn cached_secret(&self) -> Result<StatefulSecret, Error> {
        let tree = read_tree(&self.path, self.scheme.stateful()?.tree_bytes);
        let tree = tree.map_err(|_| StateError::InvalidTree)?;
        self.require_own(StatefulSecret::restore(self.scheme, &self.seed, tree)?)
    }

    /// The secret with its tree. If the cache is invalid, it warns the observer, who knows the key
    /// as `name`, and builds the tree again.
    pub(crate) fn secret(
        &self,
        name: &Path,
        observer: &dyn Observer,
    ) -> Result<StatefulSecret, Error> {
        match self.cached_secret() {
            Err(error) if matches!(error.cause(), Cause::State(StateError::InvalidTree)) => {}
            cached => return cached.map_err(at(name)),
        }
        observer.notice(Notice::RebuildingTree(name));
        let built = StatefulSecret::build(self.scheme, &self.seed, tree_progress(observer));
        let secret = built.and_then(|secret| self.require_own(secret)).map_err(at(name))?;
        cache_tree(name, &secret, observer);
        Ok(secret)
    }

    fn require_own(&self, secret: StatefulSecret) -> Result<StatefulSecret, Error> {
        let is_own = secret.public_key().fingerprint() == self.fingerprint;
        Ok(is_own.then_some(secret).ok_or(Malformed::OTHER_FINGERPRINT)?)
    }

    fn begin(&self) -> Result<Update, Error> {
        let (rewrite, file) = KeyRewrite::begin(&self.path, &Unattended(None))?;
        let state =
            file.state.as_ref().filter(|state| state.is_authentic(&self.seed, file.fingerprint()));
        let unused = state
            .filter(|_| file.fingerprint() == self.fingerprint)
            .ok_or(StateError::Unauthentic)?
            .unused();
        Ok(Update { record: self.records.lock(self.fingerprint)?, rewrite, file, unused })
    }

    /// Spends the next `count` indices, in the key file and then in the record if it is adopted.
    fn spend(
        &self,
        Update { rewrite, record, mut file, unused }: Update,
        count: u64,
    ) -> Result<Range<u64>, Error> {
        let left = unused.start + count..unused.end;
        file.state = Some(State::new(&self.seed, self.fingerprint, left.clone()));
        let record = record.has(left.end).then_some(record);
        record.iter().try_for_each(Record::probe)?;
        uninterrupted(|| {
            require_synced(rewrite.commit(&file)?)?;
            record.into_iter().try_for_each(|record| require_synced(record.write(&left)?))
        })?;
        Ok(unused.start..left.start)
    }

    /// The key file and the directory of records, both of which signing changes.
    pub(crate) fn places(&self) -> [&Path; 2] {
        [&self.path, self.records.directory()]
    }

    /// The indices left, after every check that signing makes.
    pub(crate) fn unused(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        update.require_current()?;
        Ok(update.unused)
    }

    /// Lets the key sign on this machine, unless the record shows that the file is out of date.
    pub(crate) fn adopt(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        update.require_latest()?;
        update.record.write(&update.unused)?;
        Ok(update.unused)
    }

    /// Stops this machine from signing with the key. Only the latest file may do that.
    pub(crate) fn release(&self) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        match update.require_current() {
            Ok(()) | Err(StateError::Released | StateError::CopiedRecord) => {}
            Err(error) => return Err(error.into()),
        }
        update.record.release(&update.unused)?;
        Ok(update.unused)
    }

    /// Skips `count` indices for good, and returns those left. It does not adopt the key.
    pub(crate) fn advance(&self, count: u64) -> Result<Range<u64>, Error> {
        let update = self.begin()?;
        if count > update.left() {
            return Err(StateError::TooMany { most: update.left() }.into());
        }
        let left = update.unused.start + count..update.unused.end;
        update.require_free(left.start)?;
        self.spend(update, count).map(|_| left)
    }

    /// A file of this key with no index, which is as long as any part of it.
    pub(crate) fn empty_part(&self, passphrase: Option<&[u8]>) -> Result<LockedKey, Error> {
        let (scheme, key) = (self.scheme, self.fingerprint);
        let mut part = LockedKey::seal(FileKind::SecretKey, scheme, key, &*self.seed, passphrase)?;
        part.state = Some(State::new(&self.seed, key, 0..0));
        Ok(part)
    }

    /// Gives up the next `count` indices to an [empty part](Self::empty_part).
    pub(crate) fn split_into(
        &self,
        mut part: LockedKey,
        count: NonZeroU64,
    ) -> Result<LockedKey, Error> {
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
        let left = NonZeroU64::new(update.left()).ok_or(StateError::Exhausted)?;
        let count = left.get().min(most.get().max(self.given.min(self.expected)));
        (self.given, self.expected) = (self.given + count, self.expected.saturating_sub(count));
        update.record.note_signed(update.unused.start..update.unused.start + count);
        self.spend(update, count)
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "FileStore", self.scheme, self.fingerprint)
    }
}
