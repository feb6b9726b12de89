//! A decrypted key file: the step from which a key signs, is exported, or has its file changed.

use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use petrel_core::{FileKind, Fingerprint, FormatError};
use zeroize::Zeroizing;

use super::{KeyRewrite, LockedKey, PrecomputedKey, PublicKeyFile, SigningKey};
use crate::error::{Cause, Error, at};
use crate::files::{Output, RewriteLock, uninterrupted, write_error};
use crate::formats::Malformed;
use crate::linked::LinkedKey;
use crate::observer::{Notice, Observer};
use crate::signing::{Signer, Store};
use crate::stateful::{FileStore, Records, cache_tree};

/// A secret key's file, decrypted. It is wiped on drop.
pub struct UnlockedKey {
    locked: LockedKey,
    secret: Zeroizing<Vec<u8>>,
    passphrase: Option<Zeroizing<Vec<u8>>>,
    records: Option<Records>,
}

impl UnlockedKey {
    pub(super) fn new(
        locked: LockedKey,
        secret: Zeroizing<Vec<u8>>,
        passphrase: Option<Zeroizing<Vec<u8>>>,
    ) -> Self {
        Self { locked, secret, passphrase, records: None }
    }

    /// The key as it is stored.
    pub fn file(&self) -> &LockedKey {
        &self.locked
    }

    /// The passphrase that opened it, if it needed one.
    pub fn passphrase(&self) -> Option<&[u8]> {
        self.passphrase.as_ref().map(|bytes| &bytes[..])
    }

    /// Keeps a stateful key's record in `directory`, and not in the user's. All signers of a key on
    /// a machine must use the same one.
    #[must_use]
    pub fn with_records(self, directory: impl Into<PathBuf>) -> Self {
        Self { records: Some(Records::at(directory)), ..self }
    }

    /// Prepares the key to sign. A stateful key's tree is rebuilt if its cache is missing or
    /// invalid. A linked key's programs are started, and run until the signer is dropped.
    ///
    /// # Errors
    /// If it is not a valid signing key, or is a stateful key whose index cannot be trusted.
    pub fn signer(self, observer: &dyn Observer) -> Result<Signer, Error> {
        if let Some(file) = self.locked.linked() {
            let key = LinkedKey::open(file, self.path(), observer)?;
            return Ok(Signer::linked(key, file.public_key()).stored_at(self.path()));
        }
        if !self.locked.scheme().is_stateful() {
            return Ok(Signer::from(self.signing_key()?).stored_at(self.path()));
        }
        let store = self.store(observer)?;
        // A key that may not sign is refused before any tree is built.
        store.unused().map_err(at(self.path()))?;
        let secret = store.secret(self.path(), observer)?;
        Ok(Signer::stateful(secret, Store::File(store)).stored_at(self.path()))
    }

    /// The public key. This works even for a stateful key that may not sign.
    ///
    /// # Errors
    /// If it is not a valid signing key.
    pub fn public_key(&self, observer: &dyn Observer) -> Result<PublicKeyFile, Error> {
        if let Some(file) = self.locked.linked() {
            return Ok(file.public_key().clone());
        }
        Ok(match self.locked.scheme().is_stateful() {
            true => self.store(observer)?.secret(self.path(), observer)?.public_key().clone(),
            false => self.signing_key()?.public_key().clone(),
        })
    }

    /// The secret in the scheme's raw encoding.
    ///
    /// # Errors
    /// If the secret is not a valid key.
    pub fn to_raw(&self, observer: &dyn Observer) -> Result<Zeroizing<Vec<u8>>, Error> {
        if self.locked.kind() == FileKind::VerificationKey {
            self.precomputed()?;
        } else if self.locked.scheme().is_stateful() {
            observer.notice(Notice::SeedHasNoIndex);
        } else {
            self.signing_key()?;
        }
        Ok(self.secret.clone())
    }

    /// The secret as an unencrypted `PRIVATE KEY` block.
    ///
    /// # Errors
    /// If it is not a valid ML-DSA signing key.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.signing_key()?.to_pem().map_err(at(self.path()))
    }

    /// The BFP key.
    ///
    /// # Errors
    /// If it is not a valid BFP key.
    #[doc(hidden)]
    pub fn precomputed(&self) -> Result<PrecomputedKey, Error> {
        self.require(FileKind::VerificationKey)?;
        let key = PrecomputedKey::of_permitted(self.locked.scheme(), &self.secret);
        let key = key.map_err(at(self.path()))?;
        self.require_fingerprint(key.verifying_key().fingerprint()).map(|()| key)
    }

    /// The key of a stateless scheme, to take each step yourself.
    ///
    /// # Errors
    /// If it is stateful, or is not a valid signing key.
    pub fn signing_key(&self) -> Result<SigningKey, Error> {
        self.require(FileKind::SecretKey)?;
        let key = SigningKey::of_permitted(self.locked.scheme(), &self.secret);
        let key = key.map_err(at(self.path()))?;
        self.require_fingerprint(key.fingerprint()).map(|()| key)
    }

    /// Rewrites the key's file under a `new` passphrase, or under none.
    ///
    /// # Errors
    /// If `new` is empty, memory or the random source fails, or the file cannot be rewritten.
    pub fn set_passphrase(self, new: Option<&[u8]>, observer: &dyn Observer) -> Result<(), Error> {
        let path = self.regular_path()?;
        // A stateful key may have signed since it was read, so it is read again under its lock.
        let (rewrite, current) = KeyRewrite::begin(path, observer).map_err(at(path))?;
        let changed = current.with_passphrase(self.passphrase(), new).map_err(at(path))?;
        rewrite.commit(&changed).map(drop)
    }

    /// Adopts a stateful key, so that it may sign on this machine, and returns the indices left.
    /// The caller vouches that this file is the latest, and that no other copy of it will sign.
    ///
    /// # Errors
    /// If this machine's record shows that the file is out of date.
    pub fn adopt(&self, observer: &dyn Observer) -> Result<Range<u64>, Error> {
        self.store(observer)?.adopt().map_err(at(self.path()))
    }

    /// Stops this machine from signing with a stateful key, or with any copy of it, until it is
    /// adopted again. Do this before the key moves to another machine. It returns the indices left.
    ///
    /// # Errors
    /// If this file is not the latest, and so must not be moved, or was never adopted here.
    pub fn release(&self, observer: &dyn Observer) -> Result<Range<u64>, Error> {
        self.store(observer)?.release().map_err(at(self.path()))
    }

    /// Skips `count` indices of a stateful key for good, and returns those left. It does not adopt
    /// the key.
    ///
    /// # Errors
    /// If fewer are left, or the key would still be behind its record. Nothing is changed then.
    pub fn advance(&self, count: u64, observer: &dyn Observer) -> Result<Range<u64>, Error> {
        self.store(observer)?.advance(count).map_err(at(self.path()))
    }

    /// The indices that a stateful key has left, after every check that signing makes.
    ///
    /// # Errors
    /// If the key may not sign, for any reason but exhaustion.
    pub fn unused(&self, observer: &dyn Observer) -> Result<Range<u64>, Error> {
        self.store(observer)?.unused().map_err(at(self.path()))
    }

    /// Moves the next `count` indices of a stateful key into a new key file for a second signer to
    /// adopt, encrypted unless `passphrase` is `None`. Its tree is cached beside it.
    ///
    /// # Errors
    /// If the key may not sign, `count` would leave it no index, or writing fails. To hand over all
    /// the indices, move the file itself.
    pub fn split(
        &self,
        count: NonZeroU64,
        output: &Output,
        passphrase: Option<&[u8]>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let (store, mut is_spent) = (self.store(observer)?, false);
        let part = store.empty_part(passphrase).map_err(at(self.path()))?;
        let write = || {
            output.write_reserved(part.to_text().len(), observer, || {
                let part = store.split_into(part, count).map_err(at(self.path()))?;
                is_spent = true;
                Ok(part.to_text())
            })?;
            match store.cached_secret() {
                _ if output.is_stream() => {}
                Ok(secret) => cache_tree(output.path(), &secret, observer),
                Err(_) => observer.notice(Notice::TreeNotCached(output.path())),
            }
            Ok(())
        };
        let written = if output.is_stream() { write() } else { uninterrupted(write) };
        written.map_err(|error| {
            if is_spent { Cause::IndicesLost(count.get(), error).into() } else { error }
        })
    }

    fn path(&self) -> &Path {
        self.locked.input.path()
    }

    fn regular_path(&self) -> Result<&Path, Error> {
        let is_regular = self.locked.input.is_named_file();
        if is_regular { Ok(self.path()) } else { Err(Cause::KeyNotAFile.at(self.path())) }
    }

    fn store(&self, observer: &dyn Observer) -> Result<FileStore, Error> {
        let (key, path) = (&self.locked, self.regular_path()?);
        key.scheme().stateful().map_err(at(path))?;
        self.require(FileKind::SecretKey)?;
        // The store has no observer to report a long wait to, so wait for the key's lock here
        // first.
        RewriteLock::wait_for(path, observer).map_err(write_error(path))?;
        let records = self.records.clone().map_or_else(Records::of_user, Ok).map_err(at(path))?;
        FileStore::new(path, key.scheme(), key.fingerprint(), &self.secret, records)
            .map_err(at(path))
    }

    fn require(&self, expected: FileKind) -> Result<(), Error> {
        self.locked.check_has_secret()?;
        let found = self.locked.kind();
        let wrong = Malformed::from(FormatError::WrongKind { expected, found });
        if found == expected {
            Ok(())
        } else {
            Err(wrong.expecting(expected.name()).at(self.path()))
        }
    }

    /// The file's fingerprint goes into each statement, and no public key would accept another one.
    fn require_fingerprint(&self, of_secret: Fingerprint) -> Result<(), Error> {
        match of_secret == self.locked.fingerprint() {
            true => Ok(()),
            false => Err(Error::from(Malformed::OTHER_FINGERPRINT).at(self.path())),
        }
    }
}

impl fmt::Debug for UnlockedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "UnlockedKey", self.locked.scheme(), self.locked.fingerprint())
    }
}
