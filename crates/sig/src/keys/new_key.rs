//! Makes a key of any scheme, and stores it.

use core::fmt;
use std::boxed::Box;

use petrel_base::Error as SchemeError;
use petrel_base::random::{SysRng, fresh_seed};
use zeroize::Zeroizing;

use super::{LockedKey, PublicKeyFile, SigningKey};
use crate::error::{Cause, Error, at};
use crate::files::{Output, uninterrupted};
use crate::observer::Observer;
use crate::schemes::{Insecure, Scheme};
use crate::signing::{Signer, Store};
use crate::stateful::{FileStore, Records, StatefulSecret, cache_tree, tree_progress};

/// Where a new key comes from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// The system's random source.
    Random,
    /// A seed, from which every release of Petrel makes the same key. SOLMAE's keys cannot be made
    /// this way.
    Seed(&'a [u8; 32]),
    /// The scheme's bare secret key.
    Raw(&'a [u8]),
    /// PKCS#8, as [`SigningKey::from_pem`] takes it.
    Pem(&'a [u8]),
}

/// A key that has passed every quick check, and has no file yet. This is the moment to ask for its
/// passphrase: a stateful key's tree, which may take minutes, is built by [`store`](Self::store).
pub struct NewKey(Material);

enum Material {
    Stateless(Box<SigningKey>),
    /// A stateful key whose tree is yet to be built. Without a seed, a random one is drawn then.
    Stateful(Scheme, Option<Zeroizing<[u8; 32]>>),
}

impl NewKey {
    /// Makes a stateless key, or checks that a stateful one can be made.
    ///
    /// # Errors
    /// If `origin` holds no such key, the scheme is insecure and that is refused, or a fresh
    /// stateful key could get no record on this machine.
    pub fn new(scheme: Scheme, origin: Origin<'_>, insecure: Insecure) -> Result<Self, Error> {
        let stateful =
            |seed: Option<[u8; 32]>| Ok(Self(Material::Stateful(scheme, seed.map(Zeroizing::new))));
        let key = match (origin, scheme.permit(insecure)?.is_stateful()) {
            (Origin::Random, false) => SigningKey::generate(scheme, insecure),
            (Origin::Seed(seed), false) => SigningKey::from_seed(scheme, seed, insecure),
            (Origin::Raw(raw), false) => SigningKey::from_raw(scheme, raw, insecure),
            (Origin::Pem(text), _) => SigningKey::from_pem(scheme, text, insecure),
            (Origin::Random, true) => return Records::of_user()?.probe().and(stateful(None)),
            (Origin::Seed(seed), true) => return stateful(Some(*seed)),
            (Origin::Raw(raw), true) => {
                let wrong_length = |_| SchemeError::InvalidSecretKey("wrong length");
                return stateful(Some(raw.try_into().map_err(wrong_length)?));
            }
        };
        Ok(Self(Material::Stateless(Box::new(key?))))
    }

    /// Writes the `secret` key, encrypted unless `passphrase` is `None`, and with it the `public`
    /// one.
    ///
    /// A fresh stateful key is adopted on this machine. One from a seed may have signed before, so
    /// it signs only once it has been advanced and adopted.
    ///
    /// # Errors
    /// Those of writing, and if the passphrase is empty, or memory or the random source fails.
    pub fn store(
        self,
        secret: &Output,
        public: Option<&Output>,
        passphrase: Option<&[u8]>,
        observer: &dyn Observer,
    ) -> Result<Signer, Error> {
        let path = secret.path();
        if passphrase.is_some_and(<[u8]>::is_empty) {
            return Err(Cause::PassphraseRequired.at(path));
        }
        let write = |file: &LockedKey, key: &PublicKeyFile| match (file.to_text(), public) {
            (text, None) => secret.write(text.as_bytes(), observer),
            (text, Some(public)) => {
                secret.write_pair(text.as_bytes(), (public, key.to_text().as_bytes()), observer)
            }
        };
        let (scheme, seed) = match self.0 {
            Material::Stateful(scheme, seed) => (scheme, seed),
            Material::Stateless(key) => {
                write(&key.to_file(passphrase).map_err(at(path))?, key.public_key())?;
                return Ok(Signer::from(*key).stored_at(path));
            }
        };
        let records = (!secret.is_stream()).then(Records::of_user).transpose().map_err(at(path))?;
        let is_fresh = seed.is_none();
        let seed = seed.map_or_else(|| fresh_seed(&mut SysRng), Ok)?;
        let key =
            StatefulSecret::build(scheme, &seed, tree_progress(observer)).map_err(at(path))?;
        let file = key.to_file(passphrase).map_err(at(path))?;
        let Some(records) = records else {
            write(&file, key.public_key())?;
            return Ok(Signer::stateful(key, Store::Memory(None)).stored_at(path));
        };
        let store = uninterrupted(|| {
            // The record is written before the key. If the key's write then fails, a record without
            // a key is harmless, and the user can try again.
            if is_fresh {
                records.adopt_fresh(key.public_key())?;
            }
            write(&file, key.public_key())?;
            cache_tree(path, &key, observer);
            FileStore::new(path, scheme, file.fingerprint(), key.seed(), records)
        })?;
        Ok(Signer::stateful(key, Store::File(store)).stored_at(path))
    }
}

impl fmt::Debug for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Origin").finish_non_exhaustive()
    }
}

impl fmt::Debug for NewKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewKey").finish_non_exhaustive()
    }
}
