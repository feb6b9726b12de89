//! A signer's high-level operations: make or open a key, sign, co-sign, request and merge.

mod directory;
mod file;
mod git;
mod image;
mod joining;
mod key_file;
mod merge;
mod new_key;
mod options;
mod trust_file;

use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use std::boxed::Box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

pub use image::ImageToSign;
pub use key_file::{LockedKey, UnlockedKey};
pub use merge::{merge_files, merge_into_manifest};
pub use new_key::{NewKey, Origin};
pub use options::SignOptions;

use crate::catalogue::{Insecure, Scheme};
use crate::error::{Error, StateError};
use crate::keys::{PublicKeyFile, SigningKey, VerifyingKey};
use crate::observer::{Notice, Observer, Task};
use crate::stateful::{FileStore, StateStore, StatefulKey, StatefulSecret};
use crate::store::{Input, interruptible};
use crate::wire::{Claims, Content, Digest, Fingerprint, Hasher, Signatures, SignedStatement};

/// A stateful key warns once it has at most 1/`FEW_LEFT_ONE_IN` of its signatures left.
const FEW_LEFT_ONE_IN: u64 = 10;

/// A key of any scheme, stateless or stateful, that is ready to sign. Threads may share it.
pub struct Signer {
    key: Key,
    /// The key's file, which errors name.
    path: Option<PathBuf>,
}

enum Key {
    Stateless(Box<SigningKey>),
    /// The public key is kept outside the mutex, so that reading it never waits for a write to the
    /// disk.
    Stateful(Box<Mutex<StatefulKey<Store>>>, PublicKeyFile),
}

enum Store {
    File(FileStore),
    /// The unused indices of a key that has no file. The first reservation takes them all.
    Memory(Option<Range<u64>>),
}

impl StateStore for Store {
    fn reserve(&mut self, key: Fingerprint, most: NonZeroU64) -> Result<Range<u64>, Error> {
        match self {
            Self::File(store) => store.reserve(key, most),
            Self::Memory(unused) => Ok(unused.take().ok_or(StateError::Exhausted)?),
        }
    }
}

/// Locks a stateful key. A poisoned mutex is safe to use: the store marks an index as spent before
/// it signs, so a panic cannot lead to its reuse.
fn lock(key: &Mutex<StatefulKey<Store>>) -> MutexGuard<'_, StatefulKey<Store>> {
    // The thread that holds the mutex may itself be waiting for the key file's lock, so a signal
    // must be able to end this wait.
    interruptible(|| key.lock().unwrap_or_else(PoisonError::into_inner))
}

fn tree_progress(observer: &dyn Observer) -> impl FnMut(u64, u64) + Send {
    |done, total| observer.progress(Task::BuildingTree, done, total)
}

impl From<SigningKey> for Signer {
    fn from(key: SigningKey) -> Self {
        Self { key: Key::Stateless(Box::new(key)), path: None }
    }
}

impl Signer {
    /// Opens a `.key` file of any scheme. [`LockedKey`] does the same in steps.
    ///
    /// # Errors
    /// If it cannot be read or unlocked, or is a stateful key whose index cannot be trusted.
    pub fn open(
        key: impl Into<Input>,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        LockedKey::open(key, observer)?.unlock(insecure, observer)?.signer(observer)
    }

    /// Makes a key of any scheme that is never stored, for tests and measurements. [`NewKey`] makes
    /// one that is stored.
    ///
    /// # Errors
    /// If the random source fails, or the scheme is insecure and that is refused.
    pub fn ephemeral(
        scheme: Scheme,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let Some(capacity) = scheme.signatures_per_key() else {
            return SigningKey::generate(scheme, insecure).map(Self::from);
        };
        let secret = StatefulSecret::generate(scheme, insecure, tree_progress(observer))?;
        let signer = Self::stateful(secret, Store::Memory(Some(0..capacity)), None);
        if let Key::Stateful(key, _) = &signer.key {
            lock(key).reserve(NonZeroU64::MAX)?;
        }
        Ok(signer)
    }

    fn stateful(secret: StatefulSecret, store: Store, path: Option<&Path>) -> Self {
        let public = secret.public_key().clone();
        let key = Key::Stateful(Box::new(Mutex::new(StatefulKey::new(secret, store))), public);
        Self { key, path: path.map(Path::to_path_buf) }
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        match &self.key {
            Key::Stateless(key) => key.scheme(),
            Key::Stateful(_, public) => public.scheme(),
        }
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        match &self.key {
            Key::Stateless(key) => key.fingerprint(),
            Key::Stateful(_, public) => public.fingerprint(),
        }
    }

    /// The public key, to store or send.
    ///
    /// # Errors
    /// As [`SigningKey::public_key`].
    pub fn public_key(&self) -> Result<&PublicKeyFile, Error> {
        match &self.key {
            Key::Stateless(key) => key.public_key().map_err(|error| self.with_path(error)),
            Key::Stateful(_, public) => Ok(public),
        }
    }

    /// The public key, prepared for use.
    ///
    /// # Errors
    /// As [`SigningKey::public_key`].
    pub fn verifying_key(&self) -> Result<VerifyingKey, Error> {
        // The scheme passed `Scheme::permit` when this key was made or opened.
        VerifyingKey::new(self.public_key()?, Insecure::Allow)
    }

    /// The key itself, to copy or export.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for a stateful key, since a copy could sign at an index again.
    pub fn stateless(&self) -> Result<&SigningKey, Error> {
        match &self.key {
            Key::Stateless(key) => Ok(key),
            Key::Stateful(_, public) => Err(Error::Unsupported(
                public.scheme(),
                "is stateful, so its keys are never copied",
            )),
        }
    }

    /// How many signatures a stateful key's file has left. It is `None` for a stateless key, and
    /// for one without a file.
    ///
    /// # Errors
    /// If the key's index cannot be trusted.
    pub fn signatures_left(&self) -> Result<Option<u64>, Error> {
        let unused = self.with_file_store(FileStore::unused).transpose();
        Ok(unused.map_err(|error| self.with_path(error))?.map(|unused| unused.end - unused.start))
    }

    /// Fails if the key has no signature left. Call it before slow work, such as hashing a large
    /// file.
    ///
    /// # Errors
    /// [`StateError::Exhausted`], or as [`signatures_left`](Self::signatures_left).
    pub fn check_not_exhausted(&self) -> Result<(), Error> {
        match self.signatures_left()? {
            Some(0) => Err(self.with_path(StateError::Exhausted.into())),
            _ => Ok(()),
        }
    }

    /// Warns the observer if a stateful key is running out of signatures. Call it after signing.
    pub fn review(&self, observer: &dyn Observer) {
        let Some(path) = &self.path else { return };
        let few = self.scheme().signatures_per_key().unwrap_or(0) / FEW_LEFT_ONE_IN;
        if let Ok(Some(left)) = self.signatures_left()
            && left <= few
        {
            observer.notice(Notice::FewSignaturesLeft(path, left));
        }
    }

    /// A signature file of one statement about `bytes`.
    ///
    /// # Errors
    /// If a claim is outside its limits, or the key cannot sign.
    pub fn sign_bytes(&self, bytes: &[u8], options: &SignOptions<'_>) -> Result<Signatures, Error> {
        self.sign_nameless(options, |digest| Ok(Content::of(bytes, &[digest])))
    }

    /// As [`sign_bytes`](Self::sign_bytes), for all that `reader` gives.
    ///
    /// # Errors
    /// As [`sign_bytes`](Self::sign_bytes), and [`Error::Read`].
    pub fn sign_reader(
        &self,
        reader: impl Read,
        options: &SignOptions<'_>,
    ) -> Result<Signatures, Error> {
        self.sign_nameless(options, |digest| {
            Hasher::new(&[digest]).read(reader, |_| ()).map_err(Error::Read)
        })
    }

    fn sign_nameless(
        &self,
        options: &SignOptions<'_>,
        hash: impl FnOnce(Digest) -> Result<Content, Error>,
    ) -> Result<Signatures, Error> {
        let claims = options.claims(b"")?;
        let content = hash(options.digest_for(self.scheme()))?;
        Ok(Signatures::of(self.sign(&content, &claims)?.as_statement()).binary(options.is_binary))
    }

    /// As [`SigningKey::sign`].
    ///
    /// # Errors
    /// As [`SigningKey::sign`], and the errors of a stateful key's store.
    pub fn sign(&self, content: &Content, claims: &Claims<'_>) -> Result<SignedStatement, Error> {
        let signed = match &self.key {
            Key::Stateless(key) => key.sign(content, claims),
            Key::Stateful(key, _) => lock(key).sign(content, claims),
        };
        signed.map_err(|error| self.with_path(error))
    }

    /// As [`SigningKey::sign_raw_with_context`]. Pass an empty `context` for none.
    ///
    /// # Errors
    /// As [`SigningKey::sign_raw_with_context`], and the errors of a stateful key's store.
    pub fn sign_raw(&self, message: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
        self.scheme().check_context(context)?;
        let signed = match &self.key {
            Key::Stateless(key) => key.sign_raw_with_context(message, context),
            Key::Stateful(key, _) => lock(key).sign_raw(message),
        };
        signed.map_err(|error| {
            if matches!(error, Error::ReservedPrefix) { error } else { self.with_path(error) }
        })
    }

    fn with_file_store<T>(&self, look: impl FnOnce(&FileStore) -> T) -> Option<T> {
        let Key::Stateful(key, _) = &self.key else { return None };
        match lock(key).store() {
            Store::File(store) => Some(look(store)),
            Store::Memory(_) => None,
        }
    }

    /// Names the key's file in `error`, if it has one.
    fn with_path(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.at(path),
            None => error,
        }
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "Signer", self.scheme(), self.fingerprint())
    }
}
