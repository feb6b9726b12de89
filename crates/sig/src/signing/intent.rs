//! The claims that a signer means to make, and how they come to agree with those of co-signers.

use std::path::Path;
use std::vec::Vec;

use petrel_core::{Claims, Content, Fingerprint, SignatureFile, Statement};

use crate::error::{Cause, Error};
use crate::observer::{Notice, Observer};
use crate::signatures::{Signatures, is_about};
use crate::trust::{SignatureOrManifest, TrustStore};

/// The claims that a signer means to make, and which of them are its choice rather than defaults.
#[derive(Clone, Copy)]
pub(super) struct Intent<'a> {
    pub(super) claims: Claims<'a>,
    pub(super) chose_name: bool,
    pub(super) chose_purpose: bool,
    pub(super) chose_counter: bool,
    /// The trust file that it is signed under.
    pub(super) trust: Option<&'a TrustStore>,
}

impl<'a> Intent<'a> {
    pub(super) fn chosen(claims: Claims<'a>) -> Self {
        Self { claims, chose_name: true, chose_purpose: true, chose_counter: true, trust: None }
    }

    /// Under a trust file, this intent with every claim settled. What the signer did not choose comes
    /// from the `earlier` statements about `content` that verify.
    pub(super) fn settled(
        self,
        earlier: Option<&'a Signatures>,
        content: &Content,
    ) -> Result<Self, Error> {
        let Self { mut claims, trust: Some(trust), .. } = self else { return Ok(self) };
        let is_cosigner = |old: &Statement<'_>| {
            old.subject() == claims.subject
                && (!self.chose_purpose || old.purpose() == claims.purpose)
                && trust.check_alone(*old).and_then(|check| check.finish_with(content)).is_ok()
        };
        let statements = earlier.into_iter().flat_map(|earlier| earlier.file().statements());
        let verified = without_superseded(statements.filter(is_cosigner).collect());
        claims.purpose =
            agreed(&verified, "purpose", Statement::purpose)?.unwrap_or(claims.purpose);
        if !self.chose_name {
            claims.name = agreed(&verified, "name", Statement::name)?.unwrap_or(claims.name);
        }
        if !self.chose_counter {
            // Only a signer who names no project can have left the counter out, and signed 0.
            let is_bound = verified.iter().any(|old| !old.project().is_empty());
            let counter = agreed(&verified, "counter", Statement::counter)?;
            let counter = counter.filter(|&counter| counter > 0 || is_bound);
            claims.counter = counter.ok_or(Cause::NeedsCounter)?;
        }
        Ok(Self { trust: self.trust, ..Self::chosen(claims) })
    }

    /// Under a trust file, refuses claims that would not count, or would not if `signer` made them.
    pub(super) fn check_counts(&self, signer: Option<Fingerprint>) -> Result<(), Error> {
        let Some(trust) = self.trust else { return Ok(()) };
        let (counter, minimum) = (self.claims.counter, trust.project_file()?.min_counter());
        signer.map_or(Ok(()), |signer| trust.check_signer(signer, self.claims.purpose))?;
        match self.chose_counter && counter < minimum {
            true => Err(Cause::Withdrawn { counter, minimum }.into()),
            false => Ok(()),
        }
    }

    /// Under a trust file, warns if the `stored` output holds another release than `content`, and
    /// this one's counter is no higher.
    pub(super) fn review_counter(
        &self,
        stored: &[u8],
        content: &Content,
        path: &Path,
        observer: &dyn Observer,
    ) {
        let Self { claims, trust: Some(trust), .. } = self else { return };
        let Ok(stored) = SignatureOrManifest::parse(stored.to_vec()) else { return };
        let is_other_release = |old: &Statement<'_>| {
            (old.purpose() == claims.purpose && old.counter() >= claims.counter)
                && !is_about(old, claims.subject, content)
                && trust.check_alone(*old).is_ok()
        };
        if let Some(old) = stored.signatures().file().statements().find(is_other_release) {
            observer.notice(Notice::CounterNotRaised(path, old.counter()));
        }
    }

    /// Compares these claims with those of the statements in `file` that are not the `signer`'s.
    /// It refuses if a default disagrees with them all, and warns if a choice does. It takes no
    /// value from them, since nobody has verified them.
    pub(super) fn compare(
        &self,
        file: SignatureFile<'_>,
        signer: Option<Fingerprint>,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let Self { claims, chose_name, chose_purpose, chose_counter, .. } = *self;
        let has_purpose = |old: &Statement<'_>| old.purpose() == claims.purpose;
        let is_of_other_project = |old: &Statement<'_>| {
            old.project() != claims.project && ![old.project(), claims.project].contains(&"")
        };
        // A signer who chooses another purpose or project is not co-signing.
        let others = || {
            let others = file.statements().filter(|old| Some(old.signer()) != signer);
            others.filter(|old| (!chose_purpose || has_purpose(old)) && !is_of_other_project(old))
        };
        let agrees = |old: Statement<'_>, skips_choices: bool| {
            has_purpose(&old)
                && (old.name() == claims.name || (skips_choices && chose_name))
                && (old.counter() == claims.counter || (skips_choices && chose_counter))
        };
        let Some(nearest) = others().max_by_key(|old| (has_purpose(old), old.counter())) else {
            return Ok(());
        };
        if !others().any(|old| agrees(old, true)) {
            return Err(Cause::ClaimsDiffer(Signatures::new([nearest])?).at(path));
        }
        if !others().any(|old| agrees(old, false)) {
            observer.notice(Notice::ClaimsDiffer(path, nearest));
        }
        Ok(())
    }
}

/// The `verified` statements, less each that names no project if its key has since named one.
pub(super) fn without_superseded(verified: Vec<Statement<'_>>) -> Vec<Statement<'_>> {
    let is_superseded = |old: &Statement<'_>| {
        let is_newer = |new: &Statement<'_>| {
            (new.signer(), new.purpose()) == (old.signer(), old.purpose())
                && !new.project().is_empty()
        };
        old.project().is_empty() && verified.iter().any(is_newer)
    };
    verified.iter().filter(|old| !is_superseded(old)).copied().collect()
}

/// The one `value` that all `statements` have, if there are any. `claim` names it in the error.
pub(super) fn agreed<'a, T: PartialEq>(
    statements: &[Statement<'a>],
    claim: &'static str,
    value: impl Fn(&Statement<'a>) -> T,
) -> Result<Option<T>, Cause> {
    let first = statements.first().map(&value);
    match statements.iter().all(|other| Some(value(other)) == first) {
        true => Ok(first),
        false => Err(Cause::SignersDisagree(claim)),
    }
}
