//! Makes the first version of a trust file, and each next one.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::num::NonZeroUsize;

use petrel_core::{Age, Claims, KeyStatus};

use super::text::{MAX_KEYS, MAX_PURPOSES, MAX_THRESHOLD, is_name};
use super::{ListedKey, TrustFile};
use crate::error::{Cause, Error};
use crate::keys::PublicKeyFile;
use crate::schemes::Insecure;
use crate::trust::TrustError;

/// A trust file is read only up to 32 MiB, and this leaves 1 MiB of that for its signatures.
const MAX_UNSIGNED_BYTES: usize = 31 << 20;
/// The last second that RFC 3339 can spell, at the end of the year 9999.
const MAX_TIME: u64 = 253_402_300_799;

/// A version of a [`TrustFile`] that is being edited. A `key` argument of its methods is an owner's
/// name, or a fingerprint in hexadecimal.
#[derive(Clone, Debug)]
pub struct TrustDraft {
    file: TrustFile,
    previous: Option<TrustFile>,
}

impl TrustFile {
    /// Starts the next version.
    pub fn edit(&self) -> TrustDraft {
        TrustDraft { file: Self { signatures: None, ..self.clone() }, previous: Some(self.clone()) }
    }
}

fn checked_name(name: &str) -> Result<String, Error> {
    if is_name(name) {
        Ok(name.into())
    } else {
        Err(Cause::BadDraft(TrustError::BadName(name.into())).into())
    }
}

fn over_limit(limit: &'static str) -> Error {
    Cause::BadDraft(TrustError::OverLimit(limit)).into()
}

impl TrustDraft {
    /// Starts version 1, with no keys, a threshold of 1 and no expiry. It counts only statements
    /// that were signed under it, with `SignOptions::trust`.
    ///
    /// # Errors
    /// Unless `project` has 1 to 128 bytes of visible text, without `:` or `=`.
    pub fn new(project: &str) -> Result<Self, Error> {
        let file = TrustFile {
            project: checked_name(project)?,
            version: 1,
            threshold: NonZeroUsize::MIN,
            expires: None,
            max_age: None,
            min_counter: 0,
            requires_project: true,
            keys: Vec::new(),
            changes: Vec::new(),
            signatures: None,
        };
        Ok(Self { file, previous: None })
    }

    /// Adds an active key. It has the purposes of the owner's last key, and a new owner's may sign
    /// for any.
    ///
    /// # Errors
    /// If `owner` is outside the limits of a project's name, or there are 1000 keys already.
    pub fn add(&mut self, owner: &str, key: PublicKeyFile) -> Result<&mut Self, Error> {
        if self.file.keys.len() == MAX_KEYS {
            return Err(over_limit("a trust file lists at most 1000 keys"));
        }
        let last = self.file.keys.iter().rfind(|listed| listed.owner == owner);
        let purposes = last.map_or(String::new(), |last| last.purposes.clone());
        let owner = checked_name(owner)?;
        self.file.keys.push(ListedKey { owner, status: KeyStatus::Active, purposes, key });
        Ok(self)
    }

    /// Retires the owner's current key: its statements then count only for a verifier that allows
    /// retired keys, and only up to `counter`, which should be that of its last release.
    ///
    /// # Errors
    /// If there is no such key, or it is revoked.
    pub fn retire(&mut self, key: &str, counter: u64) -> Result<&mut Self, Error> {
        self.current(key)?.status = KeyStatus::Retired(counter);
        Ok(self)
    }

    /// Revokes every key of the owner, or the one key with the fingerprint, for good.
    ///
    /// # Errors
    /// If there is no such key.
    pub fn revoke(&mut self, key: &str) -> Result<&mut Self, Error> {
        self.named(key)?.into_iter().for_each(|listed| listed.status = KeyStatus::Revoked);
        Ok(self)
    }

    /// Restricts the owner's current key to `purposes`. An empty list allows any purpose. A
    /// restricted key signs updates only if `trust` is listed.
    ///
    /// # Errors
    /// As [`retire`](Self::retire), and if a purpose is malformed or there are over 32.
    pub fn purposes(&mut self, key: &str, purposes: &[&str]) -> Result<&mut Self, Error> {
        let check = |purpose: &&str| Claims::new().purpose(purpose).check();
        purposes.iter().try_for_each(check).map_err(Cause::BadClaim)?;
        if purposes.len() > MAX_PURPOSES {
            return Err(over_limit("a key has at most 32 purposes"));
        }
        self.current(key)?.purposes = purposes.join(" ");
        Ok(self)
    }

    /// Sets how many keys must sign a release or an update.
    ///
    /// # Errors
    /// If it is over 32.
    pub fn threshold(&mut self, threshold: NonZeroUsize) -> Result<&mut Self, Error> {
        if threshold.get() > MAX_THRESHOLD {
            return Err(over_limit("a trust file's threshold is at most 32"));
        }
        self.file.threshold = threshold;
        Ok(self)
    }

    /// Sets the time from which the file verifies nothing, in seconds since 1970 UTC.
    ///
    /// # Errors
    /// If it is after the year 9999.
    pub fn expires(&mut self, time: Option<u64>) -> Result<&mut Self, Error> {
        if time.is_some_and(|time| time > MAX_TIME) {
            return Err(over_limit("a trust file expires in the year 9999 at the latest"));
        }
        self.file.expires = time;
        Ok(self)
    }

    /// Sets how long a release's statements count for, or with `None` lifts that limit.
    pub fn max_age(&mut self, age: Option<impl Age>) -> &mut Self {
        self.file.max_age = age.map(Age::seconds);
        self
    }

    /// Withdraws the releases whose counter is below this one.
    pub fn min_counter(&mut self, counter: u64) -> &mut Self {
        self.file.min_counter = counter;
        self
    }

    /// Refuses statements that name no project, from this version on and for good.
    pub fn require_project(&mut self) -> &mut Self {
        self.file.requires_project = true;
        self
    }

    /// Checks the draft, and returns it as an unsigned trust file.
    ///
    /// # Errors
    /// If its threshold cannot be met, an owner has two active keys, or two keys share a half.
    /// Also if it is too large, or a key that is not revoked cannot be used.
    pub fn finish(&self, insecure: Insecure) -> Result<TrustFile, Error> {
        let mut file = self.file.clone();
        if let Some(previous) = &self.previous {
            let version = previous.version.checked_add(1);
            file.version = version.ok_or_else(|| over_limit("it has the last version there is"))?;
            file.changes = file.changes_since(previous);
        }
        if file.max_age == Some(0) {
            return Err(over_limit("a maximum age of 0 would verify nothing"));
        }
        file.check_soundness().map_err(Cause::BadDraft)?;
        if file.to_text().len() > MAX_UNSIGNED_BYTES {
            return Err(Cause::BadDraft(TrustError::TooLarge).into());
        }
        file.check_new_keys(None, insecure)?;
        Ok(file)
    }

    /// The keys that `key` names. A fingerprint takes precedence, so that an owner whose name is
    /// another key's fingerprint cannot stand in for that key.
    fn named(&mut self, key: &str) -> Result<Vec<&mut ListedKey>, Error> {
        let has_fingerprint = |listed: &ListedKey| listed.key.fingerprint().to_string() == key;
        let is_fingerprint = self.file.keys.iter().any(has_fingerprint);
        let is_named = |it: &&mut ListedKey| {
            if is_fingerprint { has_fingerprint(it) } else { it.owner == key }
        };
        let named: Vec<_> = self.file.keys.iter_mut().filter(is_named).collect();
        if named.is_empty() {
            Err(Cause::BadDraft(TrustError::NoSuchKey(key.into())).into())
        } else {
            Ok(named)
        }
    }

    /// The active key that `key` names, or else the last retired one.
    fn current(&mut self, key: &str) -> Result<&mut ListedKey, Error> {
        let unrevoked = self.named(key)?.into_iter().filter(|it| it.status != KeyStatus::Revoked);
        let unrevoked = unrevoked.max_by_key(|it| it.status == KeyStatus::Active);
        unrevoked.ok_or_else(|| Cause::BadDraft(TrustError::AlreadyRevoked(key.into())).into())
    }
}
