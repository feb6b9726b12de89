//! A verifier's high-level operations: load the trusted keys, and check files and directories
//! against them.

mod git;
mod image;
mod key_file;
mod verifying;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

pub use key_file::VerifierFile;
pub use verifying::Accepted;

use crate::catalogue::{Insecure, Scheme};
use crate::error::{Error, Refusal, at};
use crate::key_ring::{KeyRing, MAX_KEYS_IN_ONE_PLACE};
use crate::keys::VerifyingKey;
use crate::observer::{Observer, Unattended};
use crate::store::{Input, LARGEST_FILE, read_error};
use crate::trust_file::{ListedKey, TrustFile};
use crate::wire::{Fingerprint, FormatError, SignatureFile};

/// A store keeps prepared keys in memory up to this total of raw key bytes. Each further key is
/// checked, dropped, and read again if a statement names it.
const MAX_EAGER_KEY_BYTES: usize = 16 << 20;

/// The keys that a verifier trusts. Threads may share it. Collect one from prepared keys, or
/// [`open`](Self::open) their files.
#[derive(Debug, Default)]
pub struct TrustStore {
    entries: Vec<Entry>,
    /// The trust file that the keys came from, if any, and its path. The path is empty if it was
    /// not read from a file.
    file: Option<(TrustFile, PathBuf)>,
}

#[derive(Debug)]
struct Entry {
    /// Empty for a key that has no file.
    path: PathBuf,
    scheme: Scheme,
    fingerprint: Fingerprint,
    /// `None` if the key was dropped to save memory.
    prepared: Mutex<Option<VerifyingKey>>,
}

impl Entry {
    fn new(path: &Path, key: &VerifyingKey, is_kept: bool) -> Self {
        let prepared = Mutex::new(is_kept.then(|| key.clone()));
        Self {
            path: path.to_path_buf(),
            scheme: key.scheme(),
            fingerprint: key.fingerprint(),
            prepared,
        }
    }

    /// The prepared key. One that was dropped is read from its file again, and is then kept if
    /// `is_wanted_again`.
    fn key(&self, is_wanted_again: bool) -> Result<VerifyingKey, Error> {
        let mut prepared = self.prepared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(key) = &*prepared {
            return Ok(key.clone());
        }
        // The key must have the same fingerprint, which binds the scheme, and that passed
        // `Scheme::permit` in `open`.
        let (input, observer) = (Input::from(&self.path), &Unattended(None));
        let stored = input.read(LARGEST_FILE, observer)?;
        let keys = VerifierFile::parse_all(
            &input,
            stored,
            MAX_KEYS_IN_ONE_PLACE,
            Insecure::Allow,
            observer,
        )?;
        let mut keys = keys.iter().map(VerifierFile::key);
        let key = keys.find(|key| key.fingerprint() == self.fingerprint).cloned();
        let changed = FormatError::Damaged("it has changed since it was first read");
        let key = key.ok_or_else(|| Error::from(changed).at(&self.path))?;
        *prepared = is_wanted_again.then(|| key.clone());
        Ok(key)
    }
}

impl From<KeyRing> for TrustStore {
    fn from(keys: KeyRing) -> Self {
        Self::of_ring(keys, Path::new(""))
    }
}

impl FromIterator<VerifyingKey> for TrustStore {
    fn from_iter<I: IntoIterator<Item = VerifyingKey>>(keys: I) -> Self {
        KeyRing::from_iter(keys).into()
    }
}

impl TrustStore {
    /// Reads and checks every key. Each input is a file of public keys, a `.vk` file, or a
    /// directory, which stands for the `.pub` files directly in it that are not hidden. A trust
    /// file may be given instead, as the only input.
    ///
    /// # Errors
    /// As [`VerifierFile::open`] for any of them, for a directory with no key or over 1000, and for
    /// a trust file that is not alone.
    pub fn open(
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (mut entries, mut eager_bytes) = (Vec::new(), 0);
        let inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        for given in &inputs {
            for input in key_files(given.clone())? {
                let (path, stored) = (input.path(), input.read(LARGEST_FILE, observer)?);
                if TrustFile::is_one(&stored) {
                    if inputs.len() > 1 || path != given.path() {
                        return Err(Error::from(Refusal::TrustFileBesideKeys).at(path));
                    }
                    return Ok(Self::of_ring(
                        KeyRing::parse(&stored, insecure).map_err(at(path))?,
                        path,
                    ));
                }
                let files = VerifierFile::parse_all(
                    &input,
                    stored,
                    MAX_KEYS_IN_ONE_PLACE,
                    insecure,
                    observer,
                )?;
                // A BFP key is always kept, since reading it again could need its
                // passphrase.
                let can_be_read_again =
                    input.is_named_file() && files.iter().all(|file| file.public_key().is_ok());
                for file in files {
                    eager_bytes += file.key().scheme().public_key_bytes();
                    let is_kept = eager_bytes <= MAX_EAGER_KEY_BYTES || !can_be_read_again;
                    entries.push(Entry::new(input.path(), file.key(), is_kept));
                }
            }
        }
        Ok(Self { entries, ..Self::default() })
    }

    fn of_ring(KeyRing { keys, trust_file }: KeyRing, path: &Path) -> Self {
        let entries = keys.iter().map(|key| Entry::new(path, key, true)).collect();
        Self { entries, file: trust_file.map(|file| (file, path.into())) }
    }

    /// The trust file that the keys came from, if any.
    pub fn trust_file(&self) -> Option<&TrustFile> {
        self.file.as_ref().map(|(file, _)| file)
    }

    /// What the trust file says of the key with this fingerprint, which may be revoked.
    pub fn listed(&self, key: Fingerprint) -> Option<&ListedKey> {
        self.trust_file()?.listed(key)
    }

    /// The file of the first trusted key with this fingerprint.
    pub fn path_of(&self, key: Fingerprint) -> Option<&Path> {
        self.entry(key).map(|entry| &*entry.path).filter(|path| !path.as_os_str().is_empty())
    }

    fn entry(&self, key: Fingerprint) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.fingerprint == key)
    }

    /// The trusted keys that the statements of `file` name.
    fn named_by(&self, file: SignatureFile<'_>) -> Result<Vec<VerifyingKey>, Error> {
        let named = file.statements().filter_map(|statement| self.entry(statement.signer()));
        named.map(|entry| entry.key(true)).collect()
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
            return Err(Error::from(Refusal::NotARegularFile).at(&path));
        }
        if paths.len() == MAX_KEYS_IN_ONE_PLACE {
            return Err(Error::from(Refusal::TooManyKeys).at(directory));
        }
        paths.push(path);
    }
    if paths.is_empty() {
        return Err(Error::from(Refusal::NoKeys).at(directory));
    }
    paths.sort();
    Ok(paths.into_iter().map(Input::from).collect())
}
