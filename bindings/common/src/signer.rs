//! One signing key for stateless and stateful schemes.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use petrel_sig::stateful::{FileStore, Records, StateError, StatefulKey, StatefulSecret};
use petrel_sig::{
    Claims, Error, Fingerprint, Hasher, Insecure, PublicKeyFile, Scheme, SecretKeyFile,
    SignatureFile, SigningKey, VerifyingKey, Zeroizing,
};

use crate::{Cause, Failure, Outcome, Subject, storage};

/// A key that signs. Threads may share it.
pub struct Signer(Key);

enum Key {
    Stateless(SigningKey),
    /// The public key is outside the lock, which is held across writes to the disk.
    Stateful(Box<Mutex<StatefulKey>>, PublicKeyFile),
}

/// An index is spent in the store before it is used, so a panic leaves none to be used twice.
fn lock(key: &Mutex<StatefulKey>) -> MutexGuard<'_, StatefulKey> {
    key.lock().unwrap_or_else(PoisonError::into_inner)
}

fn needs_its_file(scheme: Scheme) -> Failure {
    let why = "is stateful, so its keys live only in the files that `create` makes";
    Error::Unsupported(scheme, why).into()
}

impl Signer {
    /// Makes a stateless key in memory.
    pub fn generate(scheme: Scheme, insecure: Insecure) -> Outcome<Self> {
        if scheme.is_stateful() {
            return Err(needs_its_file(scheme));
        }
        Ok(Self(Key::Stateless(SigningKey::generate(scheme, insecure)?)))
    }

    /// Takes a stateless key's bare bytes.
    pub fn from_raw(scheme: Scheme, raw: &[u8], insecure: Insecure) -> Outcome<Self> {
        Ok(Self(Key::Stateless(SigningKey::from_raw(scheme, raw, insecure)?)))
    }

    /// Makes a key of any scheme in a new file. A stateful one is adopted on this machine.
    pub fn create(
        scheme: Scheme,
        path: &Path,
        passphrase: Option<&[u8]>,
        insecure: Insecure,
    ) -> Outcome<Self> {
        storage::require_free(path)?;
        if !scheme.is_stateful() {
            let key = Self::generate(scheme, insecure)?;
            return key.save(path, passphrase).map(|()| key);
        }
        storage::require_writable(path)?;
        let records = Records::of_user()?;
        let secret = StatefulSecret::generate(scheme, insecure, |_, _| ())?;
        storage::save_secret(&secret.to_file(passphrase)?, path)?;
        let store = FileStore::new(path, &secret, records)?;
        store.adopt()?;
        Ok(Self::stateful(secret, store))
    }

    /// Opens a `.key` file of any scheme.
    pub fn load(path: &Path, passphrase: Option<&[u8]>, insecure: Insecure) -> Outcome<Self> {
        let bytes = storage::read(path)?;
        let unlock = || -> Result<Self, Error> {
            let file = SecretKeyFile::parse(&bytes)?;
            if !file.scheme().is_stateful() {
                return Ok(Self(Key::Stateless(SigningKey::unlock(&file, passphrase, insecure)?)));
            }
            let store = FileStore::unlock(path, passphrase, insecure, Records::of_user()?)?;
            // A key that may not sign is refused before any tree is built.
            store.unused()?;
            let secret = match store.load_secret() {
                Err(Error::State(StateError::InvalidTree)) => store.rebuild_secret(|_, _| ()),
                loaded => loaded,
            };
            Ok(Self::stateful(secret?, store))
        };
        unlock().map_err(|error| Failure::from(error).at(path))
    }

    fn stateful(secret: StatefulSecret, store: FileStore) -> Self {
        let public = secret.public_key().clone();
        Self(Key::Stateful(Box::new(Mutex::new(StatefulKey::new(secret, store))), public))
    }

    /// A copy of a stateful key could sign at an index again, so none is given out.
    fn stateless(&self) -> Outcome<&SigningKey> {
        match &self.0 {
            Key::Stateless(key) => Ok(key),
            Key::Stateful(_, public) => Err(needs_its_file(public.scheme())),
        }
    }

    /// Writes a stateless key to a new `.key` file.
    pub fn save(&self, path: &Path, passphrase: Option<&[u8]>) -> Outcome {
        storage::save_secret(&self.stateless()?.to_file(passphrase)?, path)
    }

    /// A stateless key's bare bytes.
    pub fn to_raw(&self) -> Outcome<Zeroizing<Vec<u8>>> {
        Ok(self.stateless()?.to_raw())
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        match &self.0 {
            Key::Stateless(key) => key.scheme(),
            Key::Stateful(_, public) => public.scheme(),
        }
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        match &self.0 {
            Key::Stateless(key) => key.fingerprint(),
            Key::Stateful(_, public) => public.fingerprint(),
        }
    }

    /// The public key, as it is stored and as it is used.
    pub fn public_key(&self) -> Outcome<(PublicKeyFile, VerifyingKey)> {
        let public = match &self.0 {
            Key::Stateless(key) => key.public_key()?,
            Key::Stateful(_, public) => public,
        };
        // This key has passed the gate already.
        Ok((public.clone(), VerifyingKey::new(public, Insecure::Allow)?))
    }

    /// How many signatures a stateful key's file has left.
    pub fn signatures_left(&self) -> Outcome<Option<u64>> {
        let Key::Stateful(key, _) = &self.0 else { return Ok(None) };
        let unused = lock(key).store().unused()?;
        Ok(Some(unused.end - unused.start))
    }

    /// The scheme's bare signature on `message` itself.
    pub fn sign_raw(&self, message: &[u8]) -> Outcome<Vec<u8>> {
        Ok(match &self.0 {
            Key::Stateless(key) => key.sign_raw(message),
            Key::Stateful(key, _) => lock(key).sign_raw(message),
        }?)
    }

    /// A binary signature file of one statement, dated now.
    pub fn sign(&self, subject: Subject<'_>, claims: Claims<'_>) -> Outcome<Vec<u8>> {
        claims.check().map_err(|rule| Failure::new(Cause::Argument, rule))?;
        let content = subject.hash(Hasher::new(&[self.scheme().digest()]))?;
        let claims = claims.time(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.as_secs()));
        let signed = match &self.0 {
            Key::Stateless(key) => key.sign(&content, &claims),
            Key::Stateful(key, _) => lock(key).sign(&content, &claims),
        }?;
        Ok(SignatureFile::encode([signed.as_statement()])?)
    }

    /// Signs `file` under `name`, or else under its own, and writes the text form to `output`.
    pub fn sign_file(
        &self,
        file: &Path,
        output: &Path,
        name: Option<&[u8]>,
        claims: Claims<'_>,
    ) -> Outcome {
        if file.canonicalize().is_ok_and(|file| output.canonicalize().is_ok_and(|it| it == file)) {
            return Err(Failure::new(Cause::Argument, "its signature would replace it").at(file));
        }
        if self.scheme().is_stateful() {
            storage::require_writable(output)?;
        }
        let name = name.unwrap_or(file.file_name().unwrap_or_default().as_encoded_bytes());
        storage::save_signature(output, || self.sign(Subject::File(file), claims.name(name)))
    }
}
