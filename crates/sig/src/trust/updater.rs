//! All that a program which updates itself must check and remember.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use petrel_core::Policy;

use super::{Accepted, CounterFile, TrustFile, TrustStore};
use crate::error::{Error, at};
use crate::files::Input;
use crate::observer::Unattended;
use crate::schemes::Insecure;

const UNATTENDED: &Unattended<'_> = &Unattended(None);

/// Follows a project's trust file, verifies downloads, and never goes back to an older release. It
/// fetches nothing itself.
#[derive(Clone, Debug)]
pub struct Updater {
    trust: TrustStore,
    version: u64,
    trust_file: PathBuf,
    counter_file: PathBuf,
}

impl Updater {
    /// Reads the pinned `trust_file`. The `counter_file` need not exist yet.
    ///
    /// # Errors
    /// If the trust file cannot be read, or lists an insecure key.
    pub fn open(
        trust_file: impl AsRef<Path>,
        counter_file: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        let (path, counter_file) = (trust_file.as_ref(), counter_file.as_ref().into());
        let file = TrustFile::open(path, UNATTENDED)?;
        let version = file.version();
        let trust = TrustStore::of_trust_file_at(path, file, Insecure::Refuse).map_err(at(path))?;
        Ok(Self { trust, version, trust_file: path.into(), counter_file })
    }

    /// The version of the trust file. The next one to fetch is one higher.
    pub fn trust_version(&self) -> u64 {
        self.version
    }

    /// The keys and rules of that version.
    pub fn trust(&self) -> &TrustStore {
        &self.trust
    }

    /// Applies the downloaded trust files `updates`, in any order, and stores the newest that
    /// passes.
    ///
    /// # Errors
    /// As [`TrustFile::update`]. The versions that passed before the fault are kept, and are in use.
    pub fn follow(
        &mut self,
        updates: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        let updates: Vec<_> = updates.into_iter().map(Input::from).collect();
        let verdict = TrustFile::update(&self.trust_file, &updates, Insecure::Refuse, UNATTENDED);
        *self = Self::open(&self.trust_file, &self.counter_file)?;
        verdict.map(drop)
    }

    /// Checks `file` against its signature file or a manifest that lists it, and then raises the
    /// counter file. `policy` can only tighten the trust file's rules.
    ///
    /// # Errors
    /// As [`TrustStore::verify_file`] and [`CounterFile::guard`].
    pub fn verify(
        &self,
        file: impl AsRef<Path>,
        signature: impl AsRef<Path>,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        let [file, signature] = [file.as_ref(), signature.as_ref()].map(Input::from);
        CounterFile::guard(&self.counter_file, policy, |policy| {
            self.trust.verify_file(&file, Some(&signature), policy, UNATTENDED)
        })
    }
}
