//! A folder with a stateful key and its records, which the tests of the store share.

mod signing;
mod store;

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::string::String;
use std::sync::Mutex;
use std::vec::Vec;

use petrel_core::container::{CHECKSUM_BYTES, checksum};
use tempfile::TempDir;

use super::error::StateError;
use super::{FileStore, Records, StatefulKey, StatefulSecret, cache_tree};
use crate::error::{Cause, Error};
use crate::{Insecure, LockedKey, Unattended, VerifyingKey};

const XMSS: &str = "xmss-sha2-10-256";
const SILENT: &Unattended<'_> = &Unattended(None);

struct Machine {
    folder: TempDir,
    public: VerifyingKey,
}

impl Machine {
    fn with_key(scheme: &str) -> Self {
        // A tree takes longer to build than most tests take to run.
        static TREES: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
        let (name, scheme, seed) = (scheme.into(), scheme.parse().unwrap(), &[7; 32]);
        let build = || StatefulSecret::from_seed(scheme, seed, Insecure::Allow, |_, _| ()).unwrap();
        let tree =
            TREES.lock().unwrap().entry(name).or_insert_with(|| build().tree().into()).clone();
        let secret = StatefulSecret::with_tree(scheme, seed, tree, Insecure::Allow).unwrap();
        let machine =
            Self { folder: TempDir::new().unwrap(), public: secret.verifying_key().unwrap() };
        fs::write(machine.path("key"), secret.to_file(None).unwrap().to_text().as_bytes()).unwrap();
        cache_tree(&machine.path("key"), &secret, SILENT);
        machine.store("key").adopt().unwrap();
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn records(&self) -> Records {
        Records::at(self.path("records"))
    }

    fn store(&self, name: &str) -> FileStore {
        self.try_store(name).unwrap()
    }

    fn try_store(&self, name: &str) -> Result<FileStore, Error> {
        let path = self.path(name);
        let key = LockedKey::open(&path, SILENT)?.unlock(Insecure::Allow, SILENT)?;
        let (file, seed) = (key.file(), key.to_raw(SILENT)?);
        FileStore::new(&path, file.scheme(), file.fingerprint(), &seed, self.records())
    }

    fn load(&self, name: &str) -> StatefulKey<FileStore> {
        StatefulKey::new(self.store("key").cached_secret().unwrap(), self.store(name))
    }
}

fn count(count: u64) -> NonZeroU64 {
    NonZeroU64::new(count).unwrap()
}

fn xmss_index(signature: Vec<u8>) -> u32 {
    u32::from_be_bytes(*signature.first_chunk().unwrap())
}

#[track_caller]
fn state_error<T>(result: Result<T, Error>) -> StateError {
    match result.as_ref().err().map(Error::cause) {
        Some(&Cause::State(error)) => error,
        other => panic!("{other:?}"),
    }
}

/// A new part of the key, with its next `indices`.
fn part_of(store: &FileStore, indices: u64) -> Result<LockedKey, Error> {
    store.split_into(store.empty_part(None)?, count(indices))
}

fn frozen(name: &str) -> Vec<u8> {
    fs::read(PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "tests/frozen/v1", name])).unwrap()
}

/// Mends the checksum of a changed file, as a forger would.
fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    file.truncate(file.len() - CHECKSUM_BYTES);
    file.extend(checksum(&file));
    file
}
