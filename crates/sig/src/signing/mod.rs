//! Signing: a [`Signer`] adds its statement to a file, a manifest or a trust file, through the one
//! loop in `joining`. Requests and merges serve signers on other machines.

mod cosign;
mod directory;
mod file;
mod intent;
mod joining;
mod merge;
mod options;
mod request;
mod trust_file;

use core::fmt;
use core::num::NonZeroU64;
use core::ops::Range;
use std::boxed::Box;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

use petrel_core::{Claims, Content, Fingerprint, Hasher};

pub use cosign::Cosigning;
pub use merge::{merge_files, merge_into_manifest, merge_manifests};
pub use options::SignOptions;
pub use request::Request;

use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, OutputKind, hash_reader, interruptible};
use crate::keys::{LockedKey, NewKey, Origin, PublicKeyFile, SigningKey, VerifyingKey, unreserved};
use crate::linked::LinkedKey;
use crate::observer::{Notice, Observer, Unattended};
use crate::schemes::{Insecure, Scheme};
use crate::signatures::Signatures;
use crate::stateful::error::StateError;
use crate::stateful::{FileStore, StateStore, StatefulKey, StatefulSecret, tree_progress};

/// A stateful key warns once it has at most 1/`FEW_LEFT_ONE_IN` of its signatures left.
const FEW_LEFT_ONE_IN: u64 = 10;

/// A key of any scheme, stateless, stateful or linked, that is ready to sign. Threads may share it.
pub struct Signer {
    key: Key,
    /// Kept apart from the key, so that reading it never waits for a stateful key's disk.
    public: PublicKeyFile,
    /// The key's file, which errors name. It is empty if there is none.
    path: PathBuf,
}

enum Key {
    Stateless(Box<SigningKey>),
    Stateful(Box<Mutex<StatefulKey<Store>>>),
    Linked(Box<LinkedKey>),
}

/// Where a stateful signer's indices come from.
pub(crate) enum Store {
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

impl From<SigningKey> for Signer {
    fn from(key: SigningKey) -> Self {
        Self {
            public: key.public_key().clone(),
            key: Key::Stateless(Box::new(key)),
            path: PathBuf::new(),
        }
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

    /// Makes a fresh key of any scheme in a new file, encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the file exists or cannot be written, the passphrase is empty, or the scheme is insecure
    /// and that is refused.
    pub fn create(
        scheme: Scheme,
        path: impl AsRef<Path>,
        passphrase: Option<&[u8]>,
        insecure: Insecure,
    ) -> Result<Self, Error> {
        let output = Output::new_file(path, OutputKind::SecretKey)?;
        let key = NewKey::new(scheme, Origin::Random, insecure)?;
        key.store(&output, None, passphrase, &Unattended(None))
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
        let signer = Self::stateful(secret, Store::Memory(Some(0..capacity)));
        signer.reserve(NonZeroU64::MAX).map(|()| signer)
    }

    pub(crate) fn stateful(secret: StatefulSecret, store: Store) -> Self {
        let public = secret.public_key().clone();
        let key = Key::Stateful(Box::new(Mutex::new(StatefulKey::new(secret, store))));
        Self { key, public, path: PathBuf::new() }
    }

    pub(crate) fn linked(key: LinkedKey, public: &PublicKeyFile) -> Self {
        Self { key: Key::Linked(Box::new(key)), public: public.clone(), path: PathBuf::new() }
    }

    pub(crate) fn stored_at(self, path: &Path) -> Self {
        Self { path: path.into(), ..self }
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.public.scheme()
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        self.public.fingerprint()
    }

    /// The public key, to store or send.
    pub fn public_key(&self) -> &PublicKeyFile {
        &self.public
    }

    /// The public key, prepared for use.
    ///
    /// # Errors
    /// If the scheme's verifier refuses it.
    pub fn verifying_key(&self) -> Result<VerifyingKey, Error> {
        VerifyingKey::of_permitted(&self.public)
    }

    /// Spends up to `count` indices of a stateful key with one write, so that as many signatures
    /// need no further write. [`StatefulKey::reserve`] gives the rules. A stateless key needs none.
    ///
    /// # Errors
    /// If the key may not sign, or its file cannot be written.
    pub fn reserve(&self, count: NonZeroU64) -> Result<(), Error> {
        let Key::Stateful(key) = &self.key else { return Ok(()) };
        lock(key).reserve(count).map(drop).map_err(at(&self.path))
    }

    /// Tells a stateful key that up to `count` signatures follow, so that they share its writes.
    #[doc(hidden)]
    pub fn expect(&self, count: usize) {
        if let Key::Stateful(key) = &self.key
            && let Store::File(store) = lock(key).store_mut()
        {
            store.expect(count as u64);
        }
    }

    /// The key itself, to copy or export.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for a stateful key, since a copy
    /// could sign at an index again.
    #[doc(hidden)]
    pub fn stateless(&self) -> Result<&SigningKey, Error> {
        match &self.key {
            Key::Stateless(key) => Ok(key),
            Key::Linked(_) => Err(Cause::NoSecret.at(&self.path)),
            Key::Stateful(_) => {
                Err(Cause::Unsupported(self.scheme(), "is stateful, so its keys are never copied")
                    .into())
            }
        }
    }

    /// How many signatures a stateful key's file has left. It is `None` for a stateless key, and
    /// for one without a file.
    ///
    /// # Errors
    /// If the key's index cannot be trusted.
    pub fn signatures_left(&self) -> Result<Option<u64>, Error> {
        let unused = self.with_file_store(FileStore::unused).transpose();
        Ok(unused.map_err(at(&self.path))?.map(|unused| unused.end - unused.start))
    }

    /// Fails if the key has no signature left. Call it before slow work, such as hashing a large
    /// file.
    ///
    /// # Errors
    /// If it is exhausted, or its index cannot be trusted.
    #[doc(hidden)]
    pub fn check_not_exhausted(&self) -> Result<(), Error> {
        match self.signatures_left()? {
            Some(0) => Err(Error::from(StateError::Exhausted).at(&self.path)),
            _ => Ok(()),
        }
    }

    /// Warns the observer if a stateful key is running out of signatures. Call it after signing.
    #[doc(hidden)]
    pub fn review(&self, observer: &dyn Observer) {
        let few = self.scheme().signatures_per_key().unwrap_or(0) / FEW_LEFT_ONE_IN;
        if let Ok(Some(left)) = self.signatures_left()
            && left <= few
        {
            observer.notice(Notice::FewSignaturesLeft(&self.path, left));
        }
    }

    /// A signature file of one statement about `bytes`.
    ///
    /// # Errors
    /// If a claim is outside its limits, or the key cannot sign.
    pub fn sign_bytes(&self, bytes: &[u8], options: &SignOptions<'_>) -> Result<Signatures, Error> {
        let claims = options.first_claims(Some(self.fingerprint()))?;
        let content = Content::of(bytes, &[options.digest_for(self.scheme())]);
        Ok(self.sign(&content, &claims)?.binary(options.is_binary))
    }

    /// A signature file of one statement about all that `reader` gives.
    ///
    /// # Errors
    /// If a claim is outside its limits, reading fails, or the key cannot sign.
    pub fn sign_reader(
        &self,
        reader: impl Read,
        options: &SignOptions<'_>,
    ) -> Result<Signatures, Error> {
        let claims = options.first_claims(Some(self.fingerprint()))?;
        let hasher = Hasher::new(&[options.digest_for(self.scheme())]);
        let content = hash_reader(hasher, reader).map_err(Cause::Read)?;
        Ok(self.sign(&content, &claims)?.binary(options.is_binary))
    }

    /// A signature file of one statement about `content`, with exactly these `claims`.
    ///
    /// # Errors
    /// If a claim is outside its limits, `content` has no digest, or the key cannot sign.
    pub fn sign(&self, content: &Content, claims: &Claims<'_>) -> Result<Signatures, Error> {
        self.sign_asking(content, claims, &Unattended(None))
    }

    /// As [`sign`](Self::sign), with an observer for the questions of a linked key's program.
    pub(crate) fn sign_asking(
        &self,
        content: &Content,
        claims: &Claims<'_>,
        observer: &dyn Observer,
    ) -> Result<Signatures, Error> {
        let signed = match &self.key {
            Key::Linked(key) => self.public.statement(content, claims).and_then(|message| {
                let signature = key.sign(&message, b"", observer)?;
                Ok(Signatures::of_entries([(&message[..], &signature[..])])?)
            }),
            Key::Stateless(key) => key.sign(content, claims),
            Key::Stateful(key) => lock(key).sign(content, claims),
        };
        signed.map_err(at(&self.path))
    }

    /// The scheme's bare signature on `message` itself. Pass an empty `context` for none.
    ///
    /// # Errors
    /// If `message` starts with the reserved prefix, the scheme does not take this `context`, or
    /// the key cannot sign.
    pub fn sign_raw(&self, message: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_raw_asking(message, context, &Unattended(None))
    }

    fn sign_raw_asking(
        &self,
        message: &[u8],
        context: &[u8],
        observer: &dyn Observer,
    ) -> Result<Vec<u8>, Error> {
        self.scheme().check_context(context)?;
        let message = unreserved(message, Cause::ReservedPrefix)?;
        let signed = match &self.key {
            Key::Stateless(key) => key.sign_raw_with_context(message, context),
            Key::Stateful(key) => lock(key).sign_raw(message),
            Key::Linked(key) => key.sign(message, context, observer),
        };
        signed.map_err(at(&self.path))
    }

    fn with_file_store<T>(&self, look: impl FnOnce(&FileStore) -> T) -> Option<T> {
        let Key::Stateful(key) = &self.key else { return None };
        match lock(key).store() {
            Store::File(store) => Some(look(store)),
            Store::Memory(_) => None,
        }
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "Signer", self.scheme(), self.fingerprint())
    }
}
