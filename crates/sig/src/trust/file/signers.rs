//! Who signs a version of a trust file: whose signature counts, who has signed, and the joining of
//! copies that were signed apart.

use std::string::ToString;
use std::vec::Vec;

use petrel_core::{Fingerprint, Policy, Statement, Subject};

use super::text::Rule;
use super::{ListedKey, PURPOSE, TrustFile};
use crate::error::{Cause, Error};
use crate::keys::VerifyingKey;
use crate::schemes::Insecure;
use crate::signatures::{Signatures, is_about};
use crate::trust::Quorum;

impl TrustFile {
    /// The threshold and the keys of the version before, going by the `was` and `now` lines.
    fn previous(&self) -> Self {
        let rules =
            |word| self.changes.iter().filter_map(move |it| Rule::parse(it.strip_prefix(word)?));
        let mut previous = Self { keys: Vec::new(), changes: Vec::new(), ..self.clone() };
        let mut changed = Vec::new();
        for rule in rules("now ") {
            if let Rule::Key { fingerprint, .. } = rule {
                changed.push(fingerprint);
            }
        }
        let keys: Vec<_> =
            self.keys.iter().map(|it| (it.key.fingerprint().to_string(), it)).collect();
        let same = keys.iter().filter(|(fingerprint, _)| !changed.contains(fingerprint));
        previous.keys.extend(same.map(|&(_, listed)| listed.clone()));
        for rule in rules("was ") {
            match rule {
                Rule::Threshold(threshold) => previous.threshold = threshold,
                Rule::Key { owner, fingerprint, status, purposes } => {
                    let listed = keys.iter().find(|(own, _)| *own == fingerprint);
                    previous.keys.extend(listed.map(|(_, listed)| ListedKey {
                        owner: owner.into(),
                        status,
                        purposes: purposes.into(),
                        key: listed.key.clone(),
                    }));
                }
                _ => {}
            }
        }
        previous
    }

    /// Checks that a signature of `key` would count towards this version: as one of its own keys
    /// that sign updates or, going by the `was` lines, as one of the previous version's.
    ///
    /// # Errors
    /// If it would not.
    pub fn check_signer(&self, key: Fingerprint) -> Result<(), Error> {
        let counts = |file: &Self| file.listed(key).is_some_and(|it| it.signs_for(PURPOSE));
        match counts(self) || counts(&self.previous()) {
            true => Ok(()),
            false => Err(Cause::NotASigner(PURPOSE.into()).into()),
        }
    }

    /// Who has signed this version: of the previous version's keys, going by the `was` and `now`
    /// lines, and of its own. Version 1 is pinned, and needs no signature.
    pub fn quorums(&self) -> Option<[Quorum; 2]> {
        let quorum = |file: &Self| {
            // This only reports, so an insecure key does no harm, and a broken one has not signed.
            Quorum::of(file, PURPOSE, &file.signers_of(self, Insecure::Allow).unwrap_or_default())
        };
        (self.version > 1).then(|| [quorum(&self.previous()), quorum(self)])
    }

    /// Adds the statements of another `copy` of this version. Of two that name one key, one that
    /// verifies is kept.
    ///
    /// # Errors
    /// If the copy has other lines, or the statements do not fit in one file.
    pub fn merge(&mut self, copy: &Self) -> Result<(), Error> {
        if copy.signed_text() != self.signed_text() {
            return Err(Cause::OtherVersion.into());
        }
        let (content, files) = (self.content(), [&self.signatures, &copy.signatures]);
        if files.into_iter().flatten().any(|it| it.file().newer_statements() > 0) {
            return Err(Cause::NewerStatement.into());
        }
        let verifies = |statement: &Statement<'_>| {
            let key = VerifyingKey::new(&self.listed(statement.signer())?.key, Insecure::Allow);
            let (alone, keys) = (Signatures::new([*statement]).ok()?, [key.ok()?]);
            let policy = Policy::new().subject(Subject::Trust).purpose(PURPOSE).any_name();
            policy.check(alone.file(), &keys).ok()?.finish(&content).ok().map(drop)
        };
        let statements = files.into_iter().flatten().flat_map(|it| it.file().statements());
        let mut kept = Vec::<Statement<'_>>::new();
        for new in statements.filter(|it| is_about(it, Subject::Trust, &content)) {
            match kept.iter_mut().find(|old| old.signer() == new.signer()) {
                Some(old) if verifies(old).is_none() => *old = new,
                Some(_) => {}
                None => kept.push(new),
            }
        }
        self.signatures = (!kept.is_empty()).then(|| Signatures::new(kept)).transpose()?;
        Ok(())
    }
}
