//! Trust files: the one file that a project's users pin, with its keys, their limits and the
//! threshold. docs/spec/verifying.md has the rules.

mod draft;
mod error;
#[cfg(feature = "std")]
mod signers;
#[cfg(feature = "std")]
mod storage;
mod text;
mod update;

use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZeroUsize;

use petrel_core::{Fingerprint, KeyLimits, KeyStatus, Policy};

pub use draft::TrustDraft;
pub use error::TrustError;

use crate::error::{Cause, Error};
use crate::keys::{PublicKeyFile, VerifyingKey};
use crate::schemes::Insecure;
use crate::signatures::Signatures;

/// The purpose of the statements that sign a trust file.
pub(crate) const PURPOSE: &str = "trust";

/// One version of a project's keys and rules. The version that a user holds is trusted as it
/// stands. It is replaced only by the next version, signed by a threshold of the old keys and a
/// threshold of the new.
///
/// ```
/// use petrel_sig::{Insecure, KeyStatus, Scheme, SigningKey, TrustDraft, TrustFile};
///
/// let key = || SigningKey::generate(Scheme::default(), Insecure::Refuse);
/// let (alice, bob) = (key()?, key()?);
/// let mut draft = TrustDraft::new("app")?;
/// draft.add("alice", alice.public_key().clone())?.add("bob", bob.public_key().clone())?;
/// let held = TrustFile::parse(draft.finish(Insecure::Refuse)?.to_text().as_bytes())?;
///
/// let next = held.edit().revoke("bob")?.finish(Insecure::Refuse)?;
/// assert_eq!((next.version(), next.keys()[1].status()), (2, KeyStatus::Revoked));
/// let (newest, verdict) = held.updated(&[next.to_text()], Insecure::Refuse);
/// assert!(newest == held && verdict.is_err(), "nobody has signed it");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrustFile {
    project: String,
    version: u64,
    threshold: NonZeroUsize,
    expires: Option<u64>,
    max_age: Option<u64>,
    min_counter: u64,
    requires_project: bool,
    keys: Vec<ListedKey>,
    /// The `was` and `now` lines, which tell a signer how this differs from the version before.
    changes: Vec<String>,
    pub(crate) signatures: Option<Signatures>,
}

/// One key of a [`TrustFile`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedKey {
    owner: String,
    status: KeyStatus,
    /// The allowed purposes, separated by spaces. Empty allows any.
    purposes: String,
    key: PublicKeyFile,
}

impl ListedKey {
    /// The name of the key's owner. It is safe to show.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// Whether it is still in use.
    pub fn status(&self) -> KeyStatus {
        self.status
    }

    /// The purposes that the key may sign for. If there are none, it may sign for any.
    pub fn purposes(&self) -> impl Iterator<Item = &str> {
        self.purposes.split_ascii_whitespace()
    }

    /// The key itself.
    pub fn public_key(&self) -> &PublicKeyFile {
        &self.key
    }

    /// Whether this key does not count beside `other`. Of one owner's keys only one counts: the
    /// active one, since its counter has no cap, or else the one with the greatest fingerprint.
    pub(super) fn gives_way_to(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.status == KeyStatus::Active, it.key.fingerprint());
        self.owner == other.owner && rank(self) < rank(other)
    }

    pub(super) fn limits(&self) -> KeyLimits<'_> {
        KeyLimits::new(self.key.fingerprint(), self.status).purposes(&self.purposes)
    }

    /// Whether it is active, and may sign for `purpose`.
    pub(crate) fn signs_for(&self, purpose: &str) -> bool {
        self.status == KeyStatus::Active && self.limits().allows(purpose)
    }
}

impl TrustFile {
    /// The project's name. This is safe to show.
    pub fn project(&self) -> &str {
        &self.project
    }

    /// 1 for the first, and one more for each update.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many keys must sign a release, or an update.
    pub fn threshold(&self) -> NonZeroUsize {
        self.threshold
    }

    /// The time at which the file expires and stops verifying anything, in seconds since 1970 UTC.
    pub fn expires(&self) -> Option<u64> {
        self.expires
    }

    /// How many seconds a release's statements count for.
    pub fn max_age(&self) -> Option<u64> {
        self.max_age
    }

    /// The lowest counter that a release may have.
    pub fn min_counter(&self) -> u64 {
        self.min_counter
    }

    /// Whether a statement must name this project. One that names another never counts.
    pub fn requires_project(&self) -> bool {
        self.requires_project
    }

    /// `policy` with this file's threshold, minimum counter and maximum age, where those are
    /// stricter.
    pub(crate) fn tighten<'a>(&self, policy: Policy<'a>) -> Policy<'a> {
        let max_age = policy.max_age.into_iter().chain(self.max_age).min();
        max_age
            .map_or(policy, |age| policy.max_age(age))
            .threshold(policy.threshold.max(self.threshold))
            .min_counter(policy.min_counter.max(self.min_counter))
    }

    /// Every key, including the revoked ones.
    #[doc(hidden)]
    pub fn keys(&self) -> &[ListedKey] {
        &self.keys
    }

    pub(crate) fn listed(&self, key: Fingerprint) -> Option<&ListedKey> {
        self.keys.iter().find(|listed| listed.key.fingerprint() == key)
    }

    /// The signatures on this version, which have not been verified.
    pub fn signatures(&self) -> Option<&Signatures> {
        self.signatures.as_ref()
    }

    /// Every key that is not revoked.
    pub(crate) fn unrevoked(&self) -> impl Iterator<Item = &PublicKeyFile> {
        self.keys.iter().filter(|listed| listed.status != KeyStatus::Revoked).map(|it| &it.key)
    }

    /// Checks that every key which is not revoked can be used, but for those that `previous` has
    /// too.
    fn check_new_keys(&self, previous: Option<&Self>, insecure: Insecure) -> Result<(), Error> {
        self.unrevoked().try_for_each(|key| {
            let old = previous.and_then(|previous| previous.listed(key.fingerprint()));
            match old.is_some_and(|old| old.status != KeyStatus::Revoked) {
                true => key.scheme().permit(insecure).map(drop),
                false => VerifyingKey::new(key, insecure).map(drop),
            }
        })
    }

    pub(crate) fn check_expiry(&self, now: u64) -> Result<(), Error> {
        self.expires
            .filter(|&time| time <= now)
            .map_or(Ok(()), |time| Err(Cause::TrustExpired(time).into()))
    }

    /// The position of the first key that is an earlier one or shares a half with it, and that
    /// earlier one.
    fn repeated_key(&self) -> Option<(usize, &ListedKey)> {
        self.keys.iter().enumerate().find_map(|(position, later)| {
            let shares = |other: &&ListedKey| other.key.identity.shares_a_half(&later.key.identity);
            Some((position, self.keys[..position].iter().find(shares)?))
        })
    }

    /// Checks that no two keys share a half, that no owner has two active keys, and that enough
    /// keys may sign a next version.
    fn check_soundness(&self) -> Result<(), TrustError> {
        if let Some((position, other)) = self.repeated_key() {
            let (first, second) = (other.owner.clone(), self.keys[position].owner.clone());
            return Err(match other.status {
                KeyStatus::Revoked => TrustError::RevokedHalf { owner: second, revoked: first },
                _ => TrustError::SharedHalf(first, second),
            });
        }
        for (position, later) in self.keys.iter().enumerate() {
            let earlier = &self.keys[..position];
            let is_active =
                |it: &ListedKey| it.owner == later.owner && it.status == KeyStatus::Active;
            if is_active(later) && earlier.iter().any(is_active) {
                return Err(TrustError::TwoActiveKeys(later.owner.clone()));
            }
        }
        let keys = self.keys.iter().filter(|listed| listed.signs_for(PURPOSE)).count();
        match self.threshold.get() {
            threshold if keys < threshold => {
                Err(TrustError::ThresholdOutOfReach { threshold, keys })
            }
            _ => Ok(()),
        }
    }
}
