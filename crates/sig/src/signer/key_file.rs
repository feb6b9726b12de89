//! Opens a secret key's file, to sign with the key, export it, split it or change its passphrase.

use core::fmt;
use core::num::NonZeroU64;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use zeroize::Zeroizing;

use super::{Signer, Store, tree_progress};
use crate::catalogue::Insecure;
use crate::error::{Error, Refusal, StateError, at};
use crate::keys::{PrecomputedKey, PublicKeyFile, SecretKeyFile, SigningKey};
use crate::observer::{Notice, Observer};
use crate::stateful::{FileStore, Records, StatefulSecret};
use crate::store::{Input, Output, RewriteLock, uninterrupted, write_error};
use crate::wire::{FileKind, FormatError};

/// A `.key` or `.vk` file that has been read. Its passphrase has not been asked for.
#[derive(Debug)]
pub struct LockedKey {
    input: Input,
    file: SecretKeyFile,
}

impl LockedKey {
    /// Reads the file, and warns the observer if other users can write it, or can read it and it is
    /// not encrypted.
    ///
    /// # Errors
    /// If it cannot be read, or as [`SecretKeyFile::parse`].
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        let input = input.into();
        let file = input.parse(FileKind::SecretKey, observer, SecretKeyFile::parse)?;
        Ok(Self::new(input, file, observer))
    }

    pub(crate) fn new(input: Input, file: SecretKeyFile, observer: &dyn Observer) -> Self {
        #[cfg(unix)]
        if let Some(data) = input.metadata().filter(|_| input.is_named_file()) {
            let mode = std::os::unix::fs::MetadataExt::mode(&data);
            // 0o044 are the read bits of the group and of others, and 0o022 their write bits.
            if (mode & 0o044 != 0 && !file.is_encrypted()) || mode & 0o022 != 0 {
                observer.notice(Notice::KeyExposed(input.path()));
            }
        }
        #[cfg(not(unix))]
        let _ = observer;
        Self { input, file }
    }

    /// What can be known of the key without its passphrase.
    pub fn file(&self) -> &SecretKeyFile {
        &self.file
    }

    fn regular_path(&self) -> Result<&Path, Error> {
        let path = self.input.path();
        self.input
            .is_named_file()
            .then_some(path)
            .ok_or_else(|| Error::from(Refusal::KeyNotAFile).at(path))
    }

    /// Decrypts the key. The observer is asked for a passphrase only if the key is encrypted and
    /// its scheme is permitted.
    ///
    /// # Errors
    /// If the passphrase is missing or wrong, or the scheme is insecure and that is refused.
    pub fn unlock(self, insecure: Insecure, observer: &dyn Observer) -> Result<UnlockedKey, Error> {
        let (file, with_path) = (&self.file, |error: Error| error.at(self.input.path()));
        file.scheme().permit(insecure).map_err(with_path)?;
        let (mut passphrase, mut failures) = (None::<Zeroizing<Vec<u8>>>, 0);
        loop {
            let error = match file.open(file.kind(), passphrase.as_ref().map(|it| &it[..])) {
                Ok(secret) => return Ok(UnlockedKey { locked: self, secret, passphrase }),
                Err(error @ (Error::PassphraseRequired | Error::WrongPassphrase)) => error,
                Err(error) => return Err(with_path(error)),
            };
            let answer =
                observer.passphrase(self.input.path(), failures).map_err(Error::Observer)?;
            passphrase = Some(answer.ok_or_else(|| with_path(error))?);
            failures += 1;
        }
    }
}

/// A secret key's file, decrypted. It is wiped on drop.
pub struct UnlockedKey {
    locked: LockedKey,
    secret: Zeroizing<Vec<u8>>,
    passphrase: Option<Zeroizing<Vec<u8>>>,
}

impl UnlockedKey {
    /// The key as it is stored.
    pub fn file(&self) -> &SecretKeyFile {
        &self.locked.file
    }

    /// The passphrase that opened it, if it needed one.
    pub fn passphrase(&self) -> Option<&[u8]> {
        self.passphrase.as_ref().map(|bytes| &bytes[..])
    }

    fn path(&self) -> &Path {
        self.locked.input.path()
    }

    /// Prepares the key to sign. A stateful key's tree is rebuilt if its cache is missing or
    /// invalid.
    ///
    /// # Errors
    /// If it is not a valid signing key, or is a stateful key whose index cannot be trusted.
    pub fn signer(self, observer: &dyn Observer) -> Result<Signer, Error> {
        if !self.file().scheme().is_stateful() {
            return Ok(Signer { path: Some(self.path().into()), ..self.stateless()?.into() });
        }
        let store = self.store(observer)?;
        // A key that may not sign is refused before any tree is built.
        store.unused().map_err(at(self.path()))?;
        Ok(Signer::stateful(
            self.with_tree(&store, observer)?,
            Store::File(store),
            Some(self.path()),
        ))
    }

    /// The public key. This works even for a stateful key that may not sign.
    ///
    /// # Errors
    /// If it is not a valid signing key.
    pub fn public_key(&self, observer: &dyn Observer) -> Result<PublicKeyFile, Error> {
        if self.file().scheme().is_stateful() {
            return Ok(self.with_tree(&self.store(observer)?, observer)?.public_key().clone());
        }
        self.stateless()?.public_key().cloned().map_err(at(self.path()))
    }

    /// The secret in the scheme's raw encoding.
    ///
    /// # Errors
    /// If the secret is not a valid key.
    pub fn to_raw(&self, observer: &dyn Observer) -> Result<Zeroizing<Vec<u8>>, Error> {
        if self.file().kind() == FileKind::VerificationKey {
            self.precomputed()?;
        } else if self.file().scheme().is_stateful() {
            observer.notice(Notice::SeedHasNoIndex);
        } else {
            self.stateless()?;
        }
        Ok(self.secret.clone())
    }

    /// See [`SigningKey::to_pem`].
    ///
    /// # Errors
    /// If it is not a valid ML-DSA signing key.
    pub fn to_pem(&self) -> Result<Zeroizing<String>, Error> {
        self.stateless()?.to_pem().map_err(at(self.path()))
    }

    /// The BFP key.
    ///
    /// # Errors
    /// If it is not a valid BFP key.
    pub fn precomputed(&self) -> Result<PrecomputedKey, Error> {
        self.require(FileKind::VerificationKey)?;
        // The scheme passed `Scheme::permit` in `unlock`.
        PrecomputedKey::from_opened(self.file(), &self.secret, Insecure::Allow)
            .map_err(at(self.path()))
    }

    /// The store of a stateful key, by which it is advanced, adopted and released.
    ///
    /// # Errors
    /// If the key is stateless, is not a regular file, or has no place for its record.
    pub fn store(&self, observer: &dyn Observer) -> Result<FileStore, Error> {
        let (file, path) = (self.file(), self.locked.regular_path()?);
        file.scheme().stateful().map_err(at(path))?;
        self.require(FileKind::SecretKey)?;
        // The store has no observer to report a long wait to, so wait for the key's lock here
        // first.
        RewriteLock::wait_for(path, observer).map_err(write_error(path))?;
        let records = Records::of_user().map_err(at(path))?;
        FileStore::of_seed(path, file.scheme(), file.fingerprint(), &self.secret, records)
            .map_err(at(path))
    }

    /// Moves the next `count` indices of a stateful key into a new key file for a second signer,
    /// encrypted unless `passphrase` is `None`. Its tree is cached beside it.
    ///
    /// # Errors
    /// As [`FileStore::split`], and those of writing.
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
            if !output.is_stream() {
                if let Ok(secret) = store.load_secret() {
                    let part = FileStore::new(output.path(), &secret, Records::of_user()?)?;
                    warn_unless_cached(&part, output.path(), observer);
                } else {
                    observer.notice(Notice::TreeNotCached(output.path()));
                }
            }
            Ok(())
        };
        let written = if output.is_stream() { write() } else { uninterrupted(write) };
        written.map_err(|error: Error| match is_spent {
            true => Error::IndicesLost(count.get(), error.into()),
            false => error,
        })
    }

    /// Rewrites the key's file under a `new` passphrase, or under none.
    ///
    /// # Errors
    /// As [`SecretKeyFile::with_passphrase`], and those of writing.
    pub fn set_passphrase(self, new: Option<&[u8]>, observer: &dyn Observer) -> Result<(), Error> {
        let path = self.locked.regular_path()?;
        // A stateful key may have signed since it was read, so it is read again under its lock.
        let lock = RewriteLock::wait_for(path, observer).map_err(write_error(path))?;
        let changed = lock.read().and_then(|file| file.with_passphrase(self.passphrase(), new));
        lock.replace(&changed.map_err(at(path))?)
    }

    fn require(&self, expected: FileKind) -> Result<(), Error> {
        let found = self.file().kind();
        let wrong = Error::Expected(expected.name(), FormatError::WrongKind { expected, found });
        if found == expected { Ok(()) } else { Err(wrong.at(self.path())) }
    }

    fn stateless(&self) -> Result<SigningKey, Error> {
        self.require(FileKind::SecretKey)?;
        SigningKey::from_opened(self.file(), &self.secret).map_err(at(self.path()))
    }

    /// Loads the key's cached tree. If that is invalid, it warns the observer and rebuilds the
    /// tree.
    fn with_tree(
        &self,
        store: &FileStore,
        observer: &dyn Observer,
    ) -> Result<StatefulSecret, Error> {
        let secret = match store.load_secret() {
            Err(Error::State(StateError::InvalidTree)) => {
                observer.notice(Notice::RebuildingTree(self.path()));
                let secret = store.rebuild_secret(tree_progress(observer));
                secret.inspect(|_| warn_unless_cached(store, self.path(), observer))
            }
            loaded => loaded,
        };
        secret.map_err(at(self.path()))
    }
}

pub(super) fn warn_unless_cached(store: &FileStore, path: &Path, observer: &dyn Observer) {
    if store.load_secret().is_err() {
        observer.notice(Notice::TreeNotCached(path));
    }
}

impl fmt::Debug for UnlockedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "UnlockedKey", self.file().scheme(), self.file().fingerprint())
    }
}
