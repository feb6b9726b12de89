//! The rules for replacing one version of a trust file with the next. They follow those of the root
//! role in The Update Framework (TUF).

use alloc::collections::BinaryHeap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use petrel_core::{Content, Digest, Fingerprint, KeyStatus, Policy, Subject};

use super::{ListedKey, PURPOSE, TrustFile};
use crate::error::{Cause, Error};
use crate::keys::VerifyingKey;
use crate::schemes::Insecure;
use crate::trust::TrustError;

impl TrustFile {
    /// Applies the stored trust files `updates` to this one, in the order of their versions. Each
    /// must be a valid successor of the version before it, and those already applied are skipped.
    /// An expired version can still be updated.
    ///
    /// Returns the newest version that passed, which the caller must keep even if another fails,
    /// since it may revoke a key. With it comes the verdict: the position of the first update at
    /// fault, if there is one, and why.
    pub fn updated(
        &self,
        updates: &[impl AsRef<[u8]>],
        insecure: Insecure,
    ) -> (Self, Result<(), (usize, Error)>) {
        let versions = updates.iter().map(|update| Self::claimed_version(update.as_ref()));
        self.follow(versions, |position| Self::parse(updates[position].as_ref()), insecure)
    }

    /// Does the work of [`updated`](Self::updated) for updates that claim these `versions`. It
    /// calls `load` on one position at a time, so only two versions are in memory.
    pub(crate) fn follow(
        &self,
        versions: impl Iterator<Item = u64>,
        mut load: impl FnMut(usize) -> Result<Self, Error>,
        insecure: Insecure,
    ) -> (Self, Result<(), (usize, Error)>) {
        // A heap sorts with far less code than a slice does, which matters in WebAssembly.
        let in_order = BinaryHeap::from_iter(versions.zip(0..)).into_sorted_vec();
        let (mut held, mut faults) = (self.clone(), Vec::new());
        for &(_, position) in &in_order {
            let update = match load(position) {
                Ok(update) => update,
                Err(error) => {
                    faults.push((position, error, None));
                    continue;
                }
            };
            let lines = || Some(blake3::hash(update.signed_text().as_bytes()));
            match held.is_replaced_by(&update, insecure) {
                Ok(false) => {}
                Ok(true) => {
                    // A copy of this version with too few signatures is no fault.
                    faults.retain(|(.., failed)| *failed != lines());
                    held = update;
                }
                Err(error) => faults.push((position, error, lines())),
            }
        }
        let older = in_order.last().filter(|(newest, _)| *newest < self.version);
        let older = older.map(|&(newest, position)| {
            (position, Cause::BadUpdate(TrustError::Older { held: self.version, newest }).into())
        });
        let fault = faults.into_iter().next().map(|(position, error, _)| (position, error));
        (held, fault.or(older).map_or(Ok(()), Err))
    }

    /// Whether `update` is a valid successor of this file. It is not if it is older or the same.
    fn is_replaced_by(&self, update: &Self, insecure: Insecure) -> Result<bool, Error> {
        let refuse = |rule| Err(Cause::BadUpdate(rule).into());
        if update.project != self.project {
            return refuse(TrustError::OtherProject(update.project.clone()));
        }
        match update.version.checked_sub(self.version) {
            None => Ok(false),
            Some(0) if update.signed_text() == self.signed_text() => Ok(false),
            Some(0) => refuse(TrustError::OtherContent(self.version)),
            Some(1) => self.check_successor(update, insecure).map(|()| true),
            Some(_) => {
                refuse(TrustError::Skipped { missing: self.version + 1, found: update.version })
            }
        }
    }

    fn check_successor(&self, next: &Self, insecure: Insecure) -> Result<(), Error> {
        let refuse = |rule| Err(Cause::BadUpdate(rule).into());
        // The old keys' signatures are checked first, so that no key of `next` is decoded until
        // they have vouched for it.
        let (signers, threshold) = (self.signers_of(next, insecure)?.len(), self.threshold.get());
        if signers < threshold {
            return refuse(TrustError::TooFewOldKeys { signers, threshold });
        }
        // A revoked key must stay listed as revoked. Since `check_soundness` refuses keys that
        // share a half, neither of its halves can then ever come back.
        let is_revoked = |listed: &&ListedKey| listed.status == KeyStatus::Revoked;
        let is_dropped =
            |old: &&ListedKey| !next.keys.iter().filter(is_revoked).any(|new| new.key == old.key);
        if let Some(dropped) = self.keys.iter().filter(is_revoked).find(is_dropped) {
            return refuse(TrustError::RevocationDropped(dropped.owner.clone()));
        }
        if self.requires_project && !next.requires_project {
            return refuse(TrustError::RequirementLifted);
        }
        next.check_soundness().map_err(Cause::BadUpdate)?;
        let (signers, threshold) = (next.signers_of(next, insecure)?.len(), next.threshold.get());
        if signers < threshold {
            return refuse(TrustError::TooFewNewKeys { signers, threshold });
        }
        if next.changes != next.changes_since(self) {
            return refuse(TrustError::MisstatedChanges);
        }
        // A file with a key that cannot be used would verify nothing.
        next.check_new_keys(Some(self), insecure)
    }

    /// The keys that have signed `next` and that this version lets sign updates, one for each owner.
    pub(super) fn signers_of(
        &self,
        next: &Self,
        insecure: Insecure,
    ) -> Result<Vec<Fingerprint>, Error> {
        let Some(signatures) = &next.signatures else { return Ok(Vec::new()) };
        let named =
            signatures.file().statements().filter_map(|signed| self.listed(signed.signer()));
        let keys = named.filter(|listed| listed.signs_for(PURPOSE));
        let keys = keys.map(|listed| VerifyingKey::new(&listed.key, insecure));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let policy = Policy::new().subject(Subject::Trust).purpose(PURPOSE).any_name();
        let pending = policy.check(signatures.file(), &keys);
        let verified = pending.and_then(|pending| pending.finish(&next.content()));
        let statements = verified.iter().flat_map(|verified| verified.statements());
        let mut signers = Vec::<&ListedKey>::new();
        for listed in statements.filter_map(|statement| self.listed(statement.signer())) {
            if !signers.iter().any(|earlier| earlier.owner == listed.owner) {
                signers.push(listed);
            }
        }
        Ok(signers.iter().map(|listed| listed.key.fingerprint()).collect())
    }

    pub(crate) fn content(&self) -> Content {
        Content::of(self.signed_text().as_bytes(), Digest::ALL)
    }

    /// The `was` and `now` lines that lead from `previous` to this file.
    pub(super) fn changes_since(&self, previous: &Self) -> Vec<String> {
        let only_in = |one: &Self, other: &Self, word: &str| {
            let other = BinaryHeap::from_iter(other.rules()).into_sorted_vec();
            let own = one.rules().filter(|line| other.binary_search(line).is_err());
            own.map(|line| format!("{word} {line}")).collect::<Vec<_>>()
        };
        [only_in(previous, self, "was"), only_in(self, previous, "now")].concat()
    }
}
