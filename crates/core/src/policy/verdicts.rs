//! The verdict on each statement of a file, which is all that a check for one signer needs.

use core::num::NonZeroUsize;

use super::rejection::{Rejection, Rule};
use super::trusted_key::{KeyList, check_signature};
use super::{Policy, Positions};
use crate::format::{Content, Field, SignatureFile, Statement};

/// The verdict so far on each statement of a file, in their order. A statement that names no
/// trusted key has none.
///
/// It borrows nothing, so every method must get the same file.
#[derive(Clone, Debug)]
pub(crate) struct Verdicts([Option<Result<(), Rule>>; SignatureFile::MAX_STATEMENTS]);

impl Verdicts {
    /// Checks each statement's signature and then its claims, so that every later fault is about
    /// signed fields: step 3 of docs/spec/verifying.md, except for the content.
    // Inlined, so that a loader links no rule that its policy leaves unset.
    #[inline(always)]
    pub(crate) fn judge(
        policy: &Policy<'_>,
        file: SignatureFile<'_>,
        keys: &(impl KeyList + ?Sized),
    ) -> Self {
        let mut verdicts = Self([None; _]);
        for (position, signed) in file.statements().enumerate() {
            let signature = match policy.revokes(&signed) {
                true => Some(Err(Rule::KeyRevoked)),
                false => check_signature(keys, &signed),
            };
            verdicts.0[position] = match signature {
                Some(Ok(())) => Some(policy.judge(&signed)),
                other => other,
            };
        }
        verdicts
    }

    /// Compares each statement that has passed with `content`: the end of step 3.
    pub(crate) fn compare(&mut self, file: SignatureFile<'_>, content: &Content) {
        for (position, signed) in file.statements().enumerate() {
            let Some(verdict @ Ok(())) = &mut self.0[position] else { continue };
            *verdict = match signed.digest_algorithm().and_then(|it| content.digest(it)) {
                None => Err(Rule::DigestUnavailable),
                Some(digest) if digest != signed.digest() => Err(Rule::ContentChanged),
                Some(_) if content.length() != signed.length() => Err(Rule::ContentChanged),
                Some(_) => Ok(()),
            };
        }
    }

    /// The positions of the statements that have passed.
    pub(super) fn positions(&self) -> Positions {
        self.0.iter().rev().fold(0, |set, it| set << 1 | Positions::from(*it == Some(Ok(()))))
    }

    /// The statements that have passed.
    pub(super) fn passed<'f>(
        &self,
        file: SignatureFile<'f>,
    ) -> impl Iterator<Item = Statement<'f>> {
        let judged = self.0.iter().zip(file.statements());
        judged.filter(|(verdict, _)| **verdict == Some(Ok(()))).map(|(_, signed)| signed)
    }

    /// The greatest number in this `field` of the statements that have passed, if any has.
    #[inline(never)]
    pub(crate) fn greatest(&self, file: SignatureFile<'_>, field: Field) -> Option<u64> {
        self.passed(file).fold(None, |greatest, signed| greatest.max(Some(signed.number(field))))
    }

    /// The rejection to report when one signer is needed, and no statement has passed.
    #[inline(always)]
    pub(crate) fn refusal(&self, file: SignatureFile<'_>) -> Rejection {
        Rejection::new(self.blame(file, |_| false), 0, NonZeroUsize::MIN)
    }

    /// The broken rule to report when too few have signed, and the position of its statement.
    /// `has_passed` tells whether the key with a fingerprint has a passing statement.
    ///
    /// It names the first key that has no passing statement, and that key's statement which passed
    /// the most checks, since a key may sign for several purposes. A revoked key is named only if
    /// no other is at fault, because old releases normally carry statements of revoked keys.
    #[inline(always)]
    pub(super) fn blame(
        &self,
        file: SignatureFile<'_>,
        has_passed: impl Fn(&[u8]) -> bool,
    ) -> Option<(Rule, u8)> {
        let (mut blamed, mut blamed_signer) = (None, &[][..]);
        for (position, signed) in file.statements().enumerate() {
            let Some(Err(rule)) = self.0[position] else { continue };
            let signer = signed.field(Field::Signer);
            let is_worse = blamed.is_none_or(|(furthest, _)| {
                rule > furthest && (signer == blamed_signer || furthest == Rule::KeyRevoked)
            });
            if is_worse && !has_passed(signer) {
                (blamed, blamed_signer) = (Some((rule, position as u8)), signer);
            }
        }
        blamed
    }
}
