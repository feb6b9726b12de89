//! A folder with a stateful key and its records.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Mutex;

use petrel_sig::stateful::{FileStore, Records, StateError, StatefulKey, StatefulSecret};
use petrel_sig::{Error, Insecure, VerifyingKey};
use tempfile::TempDir;

pub(crate) const XMSS: &str = "xmss-sha2-10-256";

pub(crate) struct Machine {
    folder: TempDir,
    pub(crate) public: VerifyingKey,
}

impl Machine {
    pub(crate) fn with_key(scheme: &str) -> Self {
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
        FileStore::new(&machine.path("key"), &secret, machine.records()).unwrap().adopt().unwrap();
        machine
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn records(&self) -> Records {
        Records::at(self.path("records"))
    }

    pub(crate) fn store(&self, name: &str) -> FileStore {
        FileStore::unlock(&self.path(name), None, Insecure::Allow, self.records()).unwrap()
    }

    pub(crate) fn load(&self, name: &str) -> StatefulKey {
        StatefulKey::new(self.store("key").load_secret().unwrap(), self.store(name))
    }
}

pub(crate) fn count(count: u64) -> NonZeroU64 {
    NonZeroU64::new(count).unwrap()
}

pub(crate) fn xmss_index(signature: Vec<u8>) -> u32 {
    u32::from_be_bytes(*signature.first_chunk().unwrap())
}

#[track_caller]
pub(crate) fn state_error<T>(result: Result<T, Error>) -> StateError {
    match result {
        Err(Error::State(error)) => error,
        other => panic!("{:?}", other.err()),
    }
}
