//! Decides whether a signature file vouches for a file. docs/spec/verifying.md gives the procedure.
//!
//! The signatures and the rules are checked before the content is read. So a bad signature costs no
//! hashing, and only a trusted signer can choose the digest algorithm.

mod limits;
mod rejection;
mod signers;
mod tally;
mod trusted_key;
mod verdicts;

use core::num::NonZeroUsize;
use core::time::Duration;

pub use self::limits::{KeyLimits, KeyStatus};
pub use self::rejection::{Rejection, Rule};
pub use self::signers::Positions;
pub use self::tally::{Tally, Verified};
pub use self::trusted_key::{KeyList, Sealed, TrustedKey};
pub(crate) use self::verdicts::Verdicts;
use crate::format::{
    Content, DEFAULT_PURPOSE, Field, FormatError, Hasher, SignatureFile, Statement, Subject,
    check_purpose,
};

/// A signer's clock may be this far ahead of the verifier's, in seconds.
const MAX_CLOCK_LEAD: u64 = 24 * 60 * 60;

/// A length of time: a [`Duration`], or a number of seconds.
pub trait Age {
    /// The whole seconds in it.
    fn seconds(self) -> u64;
}

impl Age for Duration {
    fn seconds(self) -> u64 {
        self.as_secs()
    }
}

impl Age for u64 {
    fn seconds(self) -> u64 {
        self
    }
}

/// The name that a statement must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NameRule<'a> {
    /// The content's own, unless it is a part of a directory or of a kind that has none.
    Usual,
    /// The content's own, even if only a part of a directory is checked.
    Own,
    Exactly(&'a [u8]),
    Any,
}

/// What a verifier requires of the statements about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Policy<'a> {
    subject: Subject,
    name: NameRule<'a>,
    purpose: &'a str,
    /// The only project that a statement may name, if there is a trust file.
    project: Option<&'a str>,
    requires_project: bool,
    #[doc(hidden)]
    pub min_counter: u64,
    #[doc(hidden)]
    pub threshold: NonZeroUsize,
    #[doc(hidden)]
    pub limits: &'a [KeyLimits<'a>],
    allows_retired: bool,
    #[doc(hidden)]
    pub max_age: Option<u64>,
    #[doc(hidden)]
    pub now: Option<u64>,
}

impl Default for Policy<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Policy<'a> {
    /// The default policy: one trusted signer that is not retired, the purpose `file`, any counter,
    /// and the content's own name. Bytes have no name, so their statement must have none. An image,
    /// a commit and a device's slot may have been signed under any name.
    pub const fn new() -> Self {
        Self {
            subject: Subject::File,
            name: NameRule::Usual,
            purpose: DEFAULT_PURPOSE,
            project: None,
            requires_project: false,
            min_counter: 0,
            threshold: NonZeroUsize::MIN,
            limits: &[],
            allows_retired: false,
            max_age: None,
            now: None,
        }
    }

    /// Requires statements about this kind of thing.
    #[doc(hidden)]
    pub const fn subject(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    /// Requires this signed name, given as text or as bytes.
    pub fn name(self, name: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name: NameRule::Exactly(name.as_ref()), ..self }
    }

    /// Accepts any signed name, and so any file that the keys have ever signed.
    pub const fn any_name(self) -> Self {
        Self { name: NameRule::Any, ..self }
    }

    /// Requires the content's own name even of an image, and of a directory of which only a part is
    /// checked. Elsewhere that is the default.
    pub const fn own_name(self) -> Self {
        Self { name: NameRule::Own, ..self }
    }

    /// Whether this policy needs to know the content's own name.
    #[doc(hidden)]
    pub const fn needs_own_name(&self) -> bool {
        matches!(self.name, NameRule::Usual | NameRule::Own)
    }

    /// The name that was asked for in place of the content's own.
    #[doc(hidden)]
    pub const fn expected_name(&self) -> Option<&'a [u8]> {
        if let NameRule::Exactly(name) = self.name { Some(name) } else { None }
    }

    /// Refuses statements that name another project, and if `is_required` those that name none.
    #[doc(hidden)]
    pub const fn in_project(self, project: &'a str, is_required: bool) -> Self {
        Self { project: Some(project), requires_project: is_required, ..self }
    }

    /// This policy for content whose own name is `own_name`.
    #[doc(hidden)]
    pub fn for_name(self, own_name: &'a [u8]) -> Self {
        if self.needs_own_name() { self.name(own_name) } else { self }
    }

    /// This policy for content whose name is checked only on request.
    #[doc(hidden)]
    pub const fn naming_on_request(self) -> Self {
        if matches!(self.name, NameRule::Usual) { self.any_name() } else { self }
    }

    /// Counts a retired key's statements up to its last counter, to check an old release. A signer
    /// chooses its own counter, so whoever still holds that key can make new content pass.
    pub const fn allow_retired(self) -> Self {
        Self { allows_retired: true, ..self }
    }

    /// Requires this purpose.
    pub const fn purpose(self, purpose: &'a str) -> Self {
        Self { purpose, ..self }
    }

    /// Requires a counter of at least this.
    pub const fn min_counter(self, min_counter: u64) -> Self {
        Self { min_counter, ..self }
    }

    /// Requires this many signers whose statements pass every rule. Keys that share an Ed25519 or a
    /// post-quantum key count as one signer, even under different schemes' names.
    pub const fn threshold(self, threshold: NonZeroUsize) -> Self {
        Self { threshold, ..self }
    }

    /// Applies `limits` to the keys that they name. Naming a key here does not make it trusted.
    pub const fn limits(self, limits: &'a [KeyLimits<'a>]) -> Self {
        Self { limits, ..self }
    }

    /// Requires a signing time at most `age` in the past, and at most a day in the
    /// future. The signing time is the signer's own claim.
    pub fn max_age(self, age: impl Age) -> Self {
        Self { max_age: Some(age.seconds()), ..self }
    }

    /// Sets the current time for ages and expiry, in seconds since 1970 UTC. Without it a
    /// `TrustStore` reads the system's clock. [`check`](Self::check) has no clock, so without it
    /// every statement fails a [`max_age`](Self::max_age).
    pub const fn at(self, now: u64) -> Self {
        Self { now: Some(now), ..self }
    }

    /// Checks that a statement could meet these rules at all.
    ///
    /// # Errors
    /// If the purpose is one that no statement can have: see [the limits](field@crate::Claims::purpose).
    #[inline]
    pub fn validate(&self) -> Result<(), FormatError> {
        check_purpose(self.purpose)
    }

    /// Checks the signatures and every rule. The content is checked afterwards, by
    /// [`Pending::finish`].
    ///
    /// # Errors
    /// If fewer statements pass than the threshold. The rejection is about the first trusted key
    /// that does not count.
    pub fn check<'f, 'k, K: TrustedKey>(
        &self,
        file: SignatureFile<'f>,
        keys: &'k [K],
    ) -> Result<Pending<'f, 'k, K>, Rejection> {
        Ok(Pending { tally: Tally::begin(&self.for_name(b""), file, &keys)?, file, keys })
    }

    /// Whether the key that `signed` names is revoked.
    #[inline(always)]
    fn revokes(&self, signed: &Statement<'_>) -> bool {
        self.limits.iter().any(|it| it.status == KeyStatus::Revoked && signed.is_by(&it.key))
    }

    /// Checks the claims of a statement whose signature is valid.
    #[inline(always)]
    fn judge(&self, signed: &Statement<'_>) -> Result<(), Rule> {
        let project = || signed.field(Field::Project);
        if signed.subject() != self.subject {
            Err(Rule::WrongSubject)
        } else if let Some(own) = self.project
            && !project().is_empty()
            && project() != own.as_bytes()
        {
            Err(Rule::WrongProject)
        } else if self.requires_project && project().is_empty() {
            Err(Rule::NoProject)
        } else if signed.field(Field::Purpose) != self.purpose.as_bytes() {
            Err(Rule::WrongPurpose)
        } else if matches!(self.name, NameRule::Exactly(name) if name != signed.name()) {
            Err(Rule::WrongName)
        } else if signed.counter() < self.min_counter {
            Err(Rule::CounterTooLow)
        } else {
            for limits in self.limits {
                limits.judge(signed, self.allows_retired)?;
            }
            self.judge_age(signed)
        }
    }

    #[inline(always)]
    fn judge_age(&self, signed: &Statement<'_>) -> Result<(), Rule> {
        let Some(max_age) = self.max_age else { return Ok(()) };
        let (now, time) = (self.now.ok_or(Rule::Stale)?, signed.time());
        if time.saturating_sub(now) > MAX_CLOCK_LEAD {
            return Err(Rule::PostDated);
        }
        (now.saturating_sub(time) <= max_age).then_some(()).ok_or(Rule::Stale)
    }
}

/// Statements whose signatures are valid and that pass the rules. They have not been compared with
/// the content yet.
#[derive(Debug)]
#[must_use = "nothing is verified until `finish` has seen the content"]
pub struct Pending<'f, 'k, K> {
    tally: Tally,
    file: SignatureFile<'f>,
    keys: &'k [K],
}

impl<'f, K: TrustedKey> Pending<'f, '_, K> {
    /// A hasher for the digests that these statements use.
    pub fn hasher(&self) -> Hasher {
        self.tally.hasher(self.file)
    }

    /// Compares the statements with `content`, and counts their signers.
    ///
    /// # Errors
    /// If fewer distinct signers than the threshold signed this content.
    pub fn finish(mut self, content: &Content) -> Result<Verified<'f>, Rejection> {
        self.tally.finish(self.file, &self.keys, content)
    }

    /// The greatest length that any of these statements gives. Longer content cannot pass, so a
    /// caller need read no further.
    pub fn longest_signed_length(&self) -> u64 {
        self.tally.longest_signed_length(self.file)
    }
}
