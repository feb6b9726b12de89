//! How a new statement joins those that a file holds. Every check comes before the key signs, and
//! so before a stateful key spends an index.

use std::vec::Vec;

use petrel_core::{Claims, Content, Digest, Policy, SignatureFile, Statement};

use super::Signer;
use super::intent::Intent;
use crate::error::{Cause, Error, at};
use crate::files::{Joining, Output};
use crate::formats::MAX_FILE_BYTES;
use crate::observer::Observer;
use crate::signatures::{Signatures, is_about, is_replaced_by};

/// An upper bound on a statement without its signature: 4,096 bytes each of name and comment, and
/// under 300 of other fields.
const MAX_STATEMENT_BYTES: usize = 9000;

/// What an output holds at one moment, as a signer sees it.
pub(super) struct Joint<'a, E> {
    /// What is to be signed, under the new statement's digest and those of the `earlier` ones.
    pub(super) content: Content,
    pub(super) intent: Intent<'a>,
    pub(super) earlier: Option<Signatures>,
    /// Makes the output's bytes from all the statements.
    pub(super) encode: E,
}

impl Signer {
    /// Adds a statement under `digest` to `output`, under its lock. `read` gets what the output
    /// holds, and runs again if another writer creates it first.
    pub(super) fn add_statement<'a, E: FnOnce(Signatures) -> Result<Vec<u8>, Error>>(
        &self,
        digest: Digest,
        output: &Output,
        observer: &dyn Observer,
        mut read: impl FnMut(Option<&[u8]>) -> Result<Joint<'a, E>, Error>,
    ) -> Result<(), Error> {
        let (mut signed, mut quorum): (Option<Signatures>, _) = (None, None);
        output.update(observer, |stored| {
            let stored = stored.filter(|_| output.joining() != Joining::Replace);
            let Joint { content, intent, earlier, encode } = read(stored)?;
            let mut intent =
                intent.settled(earlier.as_ref(), &content).map_err(at(output.path()))?;
            intent.check_counts(Some(self.fingerprint()))?;
            stored
                .inspect(|stored| intent.review_counter(stored, &content, output.path(), observer));
            let mut kept = None;
            if let Some(earlier) = &earlier {
                intent = self.keeping_counter(intent, earlier, &content)?;
                kept = self.kept(earlier, &intent.claims, &content, output)?;
            }
            if let Some(kept) = &kept {
                self.check_room(kept).map_err(at(output.path()))?;
                intent.compare(kept.file(), Some(self.fingerprint()), output.path(), observer)?;
            }
            // A second run reuses the statement of the first, and so spends no second index.
            let Intent { claims, trust, .. } = intent;
            let is_same = |it: Statement<'_>| {
                it.claims() == claims && is_about(&it, claims.subject, &content)
            };
            let new = match signed.take() {
                Some(before) if before.file().statements().all(is_same) => before,
                _ => self.sign_asking(&content.only(digest), &claims, observer)?,
            };
            let new = signed.insert(new);
            let joined = kept.map_or(Ok(new.clone()), |kept| kept.followed_by(new));
            let joined = joined.map_err(at(output.path()))?;
            quorum = trust.map(|trust| trust.quorum(&joined, &claims, &content)).transpose()?;
            encode(joined)
        })?;
        quorum.into_iter().for_each(|quorum| observer.signed(output.path(), quorum));
        Ok(())
    }

    /// `intent` with the counter that this key has signed for the same `content` in `earlier`,
    /// unless it chose one. Only a statement that verifies is believed.
    pub(super) fn keeping_counter<'a>(
        &self,
        intent: Intent<'a>,
        earlier: &Signatures,
        content: &Content,
    ) -> Result<Intent<'a>, Error> {
        let Claims { subject, purpose, counter, .. } = intent.claims;
        let is_higher = |old: Statement<'_>| {
            is_replaced_by(&old, self.fingerprint(), &intent.claims) && old.counter() > counter
        };
        if intent.chose_counter || !earlier.file().statements().any(is_higher) {
            return Ok(intent);
        }
        let (own, policy) = ([self.verifying_key()?], Policy::new().subject(subject).any_name());
        let pending = policy.purpose(purpose).check(earlier.file(), &own);
        let verified = pending.and_then(|pending| pending.finish(content));
        let counter = verified.map_or(counter, |verified| verified.agreed_counter());
        Ok(Intent { claims: intent.claims.counter(counter), ..intent })
    }

    /// The statements of `earlier` that stay beside a new one with these `claims` about `content`.
    fn kept(
        &self,
        earlier: &Signatures,
        claims: &Claims<'_>,
        content: &Content,
        output: &Output,
    ) -> Result<Option<Signatures>, Error> {
        let is_own = |old: &Statement<'_>| is_replaced_by(old, self.fingerprint(), claims);
        let is_same = |old: &Statement<'_>| is_about(old, claims.subject, content);
        for old in earlier.file().statements() {
            let is_compared = old.digest_algorithm().and_then(|it| content.digest(it)).is_some();
            let refusal = match (is_own(&old), is_same(&old)) {
                (true, true) if !is_compared => Cause::LengthsOnly,
                (false, false) if output.joining() == Joining::Append => Cause::OtherContent,
                _ => continue,
            };
            return Err(refusal.at(output.path()));
        }
        // Statements of an unknown version cannot be compared. They go only if all the known ones
        // are about other bytes.
        let known = || earlier.file().statements();
        let is_outdated = known().next().is_some() && !known().any(|old| is_same(&old));
        if is_outdated && output.joining() != Joining::Append {
            return Ok(None);
        }
        Ok(earlier.retained(|old| is_same(old) && !is_own(old)))
    }

    /// Checks that one more statement of this key fits beside those that are `kept`.
    fn check_room(&self, kept: &Signatures) -> Result<(), Cause> {
        let count = kept.file().statements().count() + kept.file().newer_statements();
        let bytes = kept.as_binary().len() + self.scheme().signature_bytes() + MAX_STATEMENT_BYTES;
        if count >= SignatureFile::MAX_STATEMENTS {
            Err(Cause::Full)
        } else if bytes as u64 > MAX_FILE_BYTES / 65 * 48 {
            // The file must stay readable as text, which takes 65 bytes for every 48.
            Err(Cause::TooLarge)
        } else {
            Ok(())
        }
    }
}
