//! Making and opening keys, stateless and stateful alike.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use petrel_sig::stateful::{
    FileStore, Records, StateError, StateStore, StatefulKey, StatefulSecret,
};
use petrel_sig::{
    Claims, Content, Error, FileKind, FormatError, PrecomputedKey, PublicKeyFile, Scheme,
    SchemeError, SecretKeyFile, SignedStatement, SigningKey, VerifyingKey,
};

use crate::arguments::Global;
use crate::console::{self, shown};
use crate::failure::{Failure, Outcome};
use crate::input;
use crate::passphrase::{Existing, Passphrase};

/// Signing warns once a key has no more than this share of its tree left.
const FEW_LEFT_ONE_IN: u64 = 10;

pub(crate) fn public_file(path: &Path) -> Outcome<PublicKeyFile> {
    PublicKeyFile::parse(&input::read(path)?)
        .map_err(|error| Failure::parsing(path, FileKind::PublicKey, error))
}

pub(crate) fn secret_file(path: &Path) -> Outcome<SecretKeyFile> {
    parse_secret(path, &input::read(path)?)
}

fn parse_secret(path: &Path, bytes: &[u8]) -> Outcome<SecretKeyFile> {
    let file = SecretKeyFile::parse(bytes)
        .map_err(|error| Failure::parsing(path, FileKind::SecretKey, error))?;
    if !file.is_encrypted() && others_can_read(path) {
        console::warn(format_args!(
            "other users can read the secret key {}; run chmod 600 on it",
            shown(path)
        ));
    }
    Ok(file)
}

fn others_can_read(path: &Path) -> bool {
    #[cfg(unix)]
    let is_open = |data: std::fs::Metadata| {
        data.is_file() && std::os::unix::fs::MetadataExt::mode(&data) & 0o044 != 0
    };
    #[cfg(not(unix))]
    let is_open = |_| false;
    path.metadata().is_ok_and(is_open)
}

/// Asks for the passphrase only of a key that may be used.
pub(crate) fn passphrase_of(
    global: &Global,
    path: &Path,
    file: &SecretKeyFile,
    source: &Existing,
) -> Outcome<Passphrase> {
    file.scheme().permit(global.insecure()).map_err(|error| Failure::of(path, error))?;
    source.read(path, file)
}

/// A public key, or a secret verification key.
pub(crate) fn trusted(global: &Global, path: &Path, source: &Existing) -> Outcome<VerifyingKey> {
    let mut bytes = input::read(path)?;
    let key = match PublicKeyFile::parse(&bytes) {
        Ok(file) => {
            // Megabytes of a public key need no wiping.
            drop(std::mem::take(&mut *bytes));
            VerifyingKey::new(&file, global.insecure())
        }
        Err(Error::Format(FormatError::WrongKind { found: FileKind::VerificationKey, .. })) => {
            let file = parse_secret(path, &bytes)?;
            let passphrase = passphrase_of(global, path, &file, source)?;
            PrecomputedKey::unlock(&file, passphrase.bytes(), global.insecure())
                .map(|key| key.verifying_key().clone())
        }
        Err(error) => return Err(Failure::parsing(path, FileKind::PublicKey, error)),
    };
    key.map_err(|error| Failure::of(path, error))
}

pub(crate) fn store(global: &Global, path: &Path, passphrase: &Passphrase) -> Outcome<FileStore> {
    if input::is_dash(path) || !path.is_file() {
        return Err(Failure::usage(
            "a stateful key is rewritten as it signs, so it must be a regular file",
            "name the key's file",
        ));
    }
    let store = Records::of_user().and_then(|records| {
        FileStore::unlock(path, passphrase.bytes(), global.insecure(), records)
    });
    store.map_err(|error| Failure::of(path, error))
}

/// Loads the key's tree, or says that it cannot and rebuilds it.
pub(crate) fn stateful_secret(
    global: &Global,
    path: &Path,
    store: &FileStore,
) -> Outcome<StatefulSecret> {
    let secret = match store.load_secret() {
        Err(Error::State(cause @ StateError::InvalidTree)) => {
            console::warn(format_args!("{}: {cause}; rebuilding it", shown(path)));
            store.rebuild_secret(tree_progress(global)).inspect(|_| warn_unless_cached(path, store))
        }
        result => result,
    };
    secret.map_err(|error| Failure::of(path, error))
}

fn warn_unless_cached(path: &Path, store: &FileStore) {
    if store.load_secret().is_err() {
        let key = shown(path);
        console::warn(format_args!(
            "cannot write {key}.tree, so each use of the key rebuilds its tree"
        ));
    }
}

fn tree_progress(global: &Global) -> impl FnMut(u64, u64) + Send + use<> {
    let template = "building the tree {wide_bar} {percent}%, {eta} left";
    let (is_watched, mut bar) = (!global.quiet, None);
    move |done, all| {
        // A bar panics without a random source, so it waits until the key has drawn its seed.
        if is_watched {
            bar.get_or_insert_with(|| console::progress(Some(all), template)).set_position(done);
        }
    }
}

/// A key that has no file yet.
pub(crate) enum NewKey {
    Stateless(SigningKey),
    Stateful(StatefulSecret),
}

impl NewKey {
    pub(crate) fn make(
        global: &Global,
        scheme: Scheme,
        seed: Option<&[u8; 32]>,
    ) -> Result<Self, Error> {
        let insecure = global.insecure();
        Ok(match (scheme.is_stateful(), seed) {
            (false, None) => Self::Stateless(SigningKey::generate(scheme, insecure)?),
            (false, Some(seed)) => Self::Stateless(SigningKey::from_seed(scheme, seed, insecure)?),
            (true, None) => {
                Self::Stateful(StatefulSecret::generate(scheme, insecure, tree_progress(global))?)
            }
            (true, Some(seed)) => {
                console::warn(
                    "the key starts at index 0, but its seed may have signed before. Skip all that it has used or split off with `petrel key advance KEY N`, and then run `petrel key adopt KEY`",
                );
                Self::Stateful(StatefulSecret::from_seed(
                    scheme,
                    seed,
                    insecure,
                    tree_progress(global),
                )?)
            }
        })
    }

    pub(crate) fn from_raw(global: &Global, scheme: Scheme, raw: &[u8]) -> Result<Self, Error> {
        if !scheme.is_stateful() {
            return SigningKey::from_raw(scheme, raw, global.insecure()).map(Self::Stateless);
        }
        let seed = raw.try_into().map_err(|_| SchemeError::InvalidSecretKey("wrong length"))?;
        Self::make(global, scheme, Some(seed))
    }

    pub(crate) fn public_key(&self) -> Result<&PublicKeyFile, Error> {
        match self {
            Self::Stateless(key) => key.public_key(),
            Self::Stateful(secret) => Ok(secret.public_key()),
        }
    }

    pub(crate) fn to_file(&self, passphrase: Option<&[u8]>) -> Result<SecretKeyFile, Error> {
        match self {
            Self::Stateless(key) => key.to_file(passphrase),
            Self::Stateful(secret) => secret.to_file(passphrase),
        }
    }

    /// Caches the tree of a stateful key that is now at `path`. Only a key that `is_fresh` is
    /// adopted: one from a seed or an import may have signed before.
    pub(crate) fn settle(&self, path: &Path, records: Records, is_fresh: bool) -> Outcome {
        let Self::Stateful(secret) = self else { return Ok(()) };
        let store =
            FileStore::new(path, secret, records).map_err(|error| Failure::of(path, error))?;
        warn_unless_cached(path, &store);
        if is_fresh {
            store.adopt().map_err(|error| Failure::of(path, error))?;
        }
        Ok(())
    }
}

/// A key that is ready to sign.
pub(crate) enum Signer<S = FileStore> {
    Stateless(SigningKey),
    Stateful(Mutex<StatefulKey<S>>),
}

impl Signer {
    pub(crate) fn open(
        global: &Global,
        path: &Path,
        file: &SecretKeyFile,
        source: &Existing,
    ) -> Outcome<Self> {
        let failure = |error| Failure::parsing(path, FileKind::SecretKey, error);
        let passphrase = passphrase_of(global, path, file, source)?;
        if !file.scheme().is_stateful() {
            return SigningKey::unlock(file, passphrase.bytes(), global.insecure())
                .map(Self::Stateless)
                .map_err(failure);
        }
        let store = store(global, path, &passphrase)?;
        // A key that may not sign is refused before any tree is built or file is hashed.
        if store.unused().map_err(failure)?.is_empty() {
            return Err(failure(StateError::Exhausted.into()));
        }
        Ok(Self::stateful(stateful_secret(global, path, &store)?, store))
    }

    pub(crate) fn warn_if_few_left(&self, path: &Path) {
        let Self::Stateful(key) = self else { return };
        let key = locked(key);
        let few =
            key.secret().public_key().scheme().signatures_per_key().unwrap_or(0) / FEW_LEFT_ONE_IN;
        if let Ok(left) = key.store().unused().map(|unused| unused.end - unused.start)
            && left <= few
        {
            console::warn(format_args!(
                "{}: signatures left: {left}; publish a new key before it runs out",
                shown(path)
            ));
        }
    }
}

impl<S: StateStore> Signer<S> {
    pub(crate) fn stateful(secret: StatefulSecret, store: S) -> Self {
        Self::Stateful(Mutex::new(StatefulKey::new(secret, store)))
    }

    pub(crate) fn sign(
        &self,
        content: &Content,
        claims: &Claims<'_>,
    ) -> Result<SignedStatement, Error> {
        match self {
            Self::Stateless(key) => key.sign(content, claims),
            Self::Stateful(key) => locked(key).sign(content, claims),
        }
    }

    pub(crate) fn sign_raw(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        match self {
            Self::Stateless(key) => key.sign_raw(message),
            Self::Stateful(key) => locked(key).sign_raw(message),
        }
    }
}

/// An index is spent before it is used, so a thread's panic cannot leave the key unsafe.
fn locked<S>(key: &Mutex<StatefulKey<S>>) -> MutexGuard<'_, StatefulKey<S>> {
    key.lock().unwrap_or_else(PoisonError::into_inner)
}
