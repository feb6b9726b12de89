//! Fills a trust store from files and directories of keys.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::vec::Vec;

use petrel_core::{Fingerprint, KeyStatus, Policy};

use super::store::{MAX_KEYS_IN_ONE_PLACE, split_keys};
use super::{TrustFile, TrustStore};
use crate::clock::now;
use crate::error::{Cause, Error, at};
use crate::files::{Input, read_error};
use crate::formats::{Heading, MAX_FILE_BYTES, Malformed};
use crate::keys::{PublicKeyFile, VerifyingKey};
use crate::observer::{Observer, Unattended};
use crate::schemes::{Insecure, Scheme};

/// A store keeps prepared keys in memory up to this total of raw key bytes. Each further key is
/// checked, dropped, and read again if a statement names it.
const MAX_EAGER_KEY_BYTES: usize = 16 << 20;

/// The files that a store's keys came from.
#[derive(Clone, Debug, Default)]
pub(super) struct KeyFiles {
    /// The file of each key that was read from one.
    paths: Vec<(Fingerprint, PathBuf)>,
    /// The path of the trust file, which is empty if none was read.
    trust_file: PathBuf,
    pub(super) deferred: Vec<DeferredKey>,
}

/// A key that was checked, and then dropped to save memory.
#[derive(Clone, Debug)]
pub(super) struct DeferredKey {
    path: PathBuf,
    pub(super) scheme: Scheme,
    fingerprint: Fingerprint,
    named: OnceLock<VerifyingKey>,
}

impl DeferredKey {
    /// Reads the key again. It must have the same fingerprint, which binds the permitted scheme.
    pub(super) fn read(&self) -> Result<VerifyingKey, Error> {
        let stored = Input::from(&self.path).read(MAX_FILE_BYTES, &Unattended(None))?;
        let keys = split_keys(stored).map_err(at(&self.path))?.into_iter();
        let mut keys = keys.filter_map(|binary| PublicKeyFile::from_binary(binary).ok());
        let changed = Malformed::Damaged("it has changed since it was first read");
        let key = keys.find(|key| key.fingerprint() == self.fingerprint).ok_or(changed);
        VerifyingKey::of_permitted(&key.map_err(at(&self.path))?)
    }
}

impl KeyFiles {
    pub(super) fn trust_file(&self) -> &Path {
        &self.trust_file
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.paths.extend_from_slice(&other.paths);
        self.deferred.extend_from_slice(&other.deferred);
        self.trust_file.clone_from(&other.trust_file);
    }

    /// The deferred key with this fingerprint, which is kept from now on.
    pub(super) fn deferred_key(&self, key: Fingerprint) -> Result<Option<VerifyingKey>, Error> {
        let Some(deferred) = self.deferred.iter().find(|it| it.fingerprint == key) else {
            return Ok(None);
        };
        if deferred.named.get().is_none() {
            _ = deferred.named.set(deferred.read()?);
        }
        Ok(deferred.named.get().cloned())
    }
}

impl TrustStore {
    /// Reads and checks every key. Each input is a file of public keys, a `.vk` file, or a
    /// directory, which stands for the `.pub` files directly in it that are not hidden. A trust
    /// file may be given instead, as the only input.
    ///
    /// # Errors
    /// If a file cannot be read or unlocked, or a key is invalid, or insecure and that is refused.
    /// Also for a directory with no key or over 1000, and for a trust file that is not alone.
    pub fn open(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (mut store, mut eager_bytes) = (Self::default(), 0);
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        for given in &inputs {
            for input in key_files(given.clone())? {
                let (path, stored) = (input.path(), input.read(MAX_FILE_BYTES, observer)?);
                if Heading::of(&stored) == Some(Heading::TrustFile) {
                    if inputs.len() > 1 || path != given.path() {
                        return Err(Cause::TrustFileBesideKeys.at(path));
                    }
                    let file = TrustFile::parse_owned(stored).map_err(at(path))?;
                    return Self::of_trust_file_at(path, file, insecure).map_err(at(path));
                }
                for binary in split_keys(stored).map_err(at(path))? {
                    let key = VerifyingKey::from_binary_at(&input, binary, insecure, observer)?;
                    eager_bytes += key.scheme().public_key_bytes();
                    store.add(&input, key, eager_bytes <= MAX_EAGER_KEY_BYTES);
                }
            }
        }
        Ok(store)
    }

    pub(super) fn of_trust_file_at(
        path: &Path,
        file: TrustFile,
        insecure: Insecure,
    ) -> Result<Self, Error> {
        let mut store = Self::from_trust_file(file, insecure)?;
        store.files.trust_file = path.into();
        Ok(store)
    }

    /// Warns the observer if the trust file is about to expire, as of the time of `policy`.
    #[doc(hidden)]
    pub fn review(&self, policy: &Policy<'_>, observer: &dyn Observer) {
        if let Some(file) = self.trust_file() {
            file.warn_of_expiry(&self.files.trust_file, policy.now.unwrap_or_else(now), observer);
        }
    }

    fn add(&mut self, input: &Input, key: VerifyingKey, has_room: bool) {
        let (path, scheme, fingerprint) = (input.path(), key.scheme(), key.fingerprint());
        self.files.paths.push((fingerprint, path.into()));
        // A pipe cannot be read again, and a BFP key could need its passphrase.
        if has_room || !input.is_named_file() || key.public_key().is_err() {
            self.keys.push(key);
        } else {
            let named = OnceLock::new();
            self.files.deferred.push(DeferredKey { path: path.into(), scheme, fingerprint, named });
        }
    }

    /// The first file that holds the trusted key with this fingerprint.
    pub fn path_of(&self, key: Fingerprint) -> Option<&Path> {
        let path = match self.listed(key) {
            Some(listed) => {
                (listed.status() != KeyStatus::Revoked).then_some(&self.files.trust_file)
            }
            None => self.files.paths.iter().find(|(own, _)| *own == key).map(|(_, path)| path),
        };
        path.map(PathBuf::as_path).filter(|path| !path.as_os_str().is_empty())
    }
}

/// `input` itself, or the visible `.pub` files of a directory, in the order of their names.
fn key_files(input: Input) -> Result<Vec<Input>, Error> {
    let directory = input.path();
    if input.is_stdin() || !directory.is_dir() {
        return Ok([input].into());
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory).map_err(read_error(directory))? {
        let entry = entry.map_err(read_error(directory))?;
        let (name, path) = (entry.file_name(), entry.path());
        if name.as_encoded_bytes().starts_with(b".") || path.extension() != Some("pub".as_ref()) {
            continue;
        }
        if !path.is_file() {
            return Err(Cause::NotARegularFile.at(&path));
        }
        if paths.len() == MAX_KEYS_IN_ONE_PLACE {
            return Err(Cause::TooManyKeys.at(directory));
        }
        paths.push(path);
    }
    if paths.is_empty() {
        return Err(Cause::NoKeys.at(directory));
    }
    paths.sort();
    Ok(paths.into_iter().map(Input::from).collect())
}
