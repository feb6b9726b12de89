//! Why a policy refuses a file.

use core::fmt;
use core::num::NonZeroUsize;

use crate::ErrorKind;

/// Why a policy refuses a file: the rule that is broken, and the statement that breaks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejection {
    rule: Rule,
    statement: Option<u8>,
    signers: u8,
    threshold: NonZeroUsize,
}

/// A rule of a policy that is broken. Those about one statement are in the order of the checks, so
/// a greater rule means that the statement passed more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// The statement names a revoked key. Its signature has not been looked at.
    KeyRevoked,
    /// A trusted key could not be read from its source.
    KeyUnreadable,
    /// A trusted key is not a valid key of its scheme. This happens on a device, which decodes a
    /// key only when it uses it.
    KeyMalformed,
    /// The statement names a trusted key that did not sign it.
    InvalidSignature,
    /// The statement is about a directory, not a file, or the reverse. From this rule on, its
    /// signature is valid, and its fields may be shown.
    WrongSubject,
    /// The statement names another project than the trust file's.
    WrongProject,
    /// The statement names no project, and the trust file requires that.
    NoProject,
    /// The statement is for another purpose.
    WrongPurpose,
    /// The statement is for a file of another name.
    WrongName,
    /// The statement's counter is below the minimum.
    CounterTooLow,
    /// The statement's key may not sign for its purpose.
    PurposeNotAllowed,
    /// The statement's key is retired. Either the policy allows no retired key, or the statement's
    /// counter is above the key's last one.
    KeyRetired,
    /// There is a maximum age, and the statement is dated over a day ahead.
    PostDated,
    /// The statement is older than the maximum age.
    Stale,
    /// The statement's digest algorithm is unknown, or the content was not hashed with it.
    DigestUnavailable,
    /// The file is not the one that was signed.
    ContentChanged,
    /// No statement names a trusted key.
    UnknownSigner,
    /// Every trusted key that signed passes, but they are fewer signers than the threshold.
    TooFewSigners,
}

impl Rejection {
    /// Too few `signers` have passed, because a statement is `blamed` or because none is there.
    pub(super) fn new(blamed: Option<(Rule, u8)>, signers: u8, threshold: NonZeroUsize) -> Self {
        let (rule, statement) = match blamed {
            Some((rule, position)) => (rule, Some(position)),
            None if signers == 0 => (Rule::UnknownSigner, None),
            None => (Rule::TooFewSigners, None),
        };
        Self { rule, statement, signers, threshold }
    }

    /// The check cannot count to `threshold`.
    pub(crate) fn beyond_counting(threshold: NonZeroUsize) -> Self {
        Self { rule: Rule::TooFewSigners, statement: None, signers: 0, threshold }
    }

    /// The kind of this error, which tells a program what it can do about it.
    pub const fn kind(&self) -> ErrorKind {
        match self.rule {
            Rule::KeyRevoked => ErrorKind::KeyRevoked,
            Rule::KeyUnreadable => ErrorKind::KeyChanged,
            Rule::KeyMalformed => ErrorKind::Malformed,
            Rule::InvalidSignature | Rule::WrongSubject | Rule::DigestUnavailable => {
                ErrorKind::InvalidSignature
            }
            Rule::WrongProject | Rule::NoProject => ErrorKind::WrongProject,
            Rule::WrongPurpose | Rule::PurposeNotAllowed => ErrorKind::WrongPurpose,
            Rule::WrongName => ErrorKind::WrongName,
            Rule::CounterTooLow => ErrorKind::CounterTooLow,
            Rule::KeyRetired => ErrorKind::KeyRetired,
            Rule::PostDated | Rule::Stale => ErrorKind::Stale,
            Rule::ContentChanged => ErrorKind::ContentChanged,
            Rule::UnknownSigner => ErrorKind::UnknownSigner,
            Rule::TooFewSigners => ErrorKind::TooFewSigners,
        }
    }

    /// The rule that is broken, which is finer than the [kind](Self::kind).
    #[doc(hidden)]
    pub const fn rule(&self) -> Rule {
        self.rule
    }

    /// The position in [`SignatureFile::statements`](crate::SignatureFile::statements) of the one
    /// at fault, unless the fault is only that signers are missing.
    pub fn statement(&self) -> Option<usize> {
        self.statement.map(usize::from)
    }

    /// How many distinct signers had passed every check so far.
    pub fn signers(&self) -> usize {
        self.signers.into()
    }

    /// How many were needed: the policy's threshold, or a trust file's if that is higher.
    pub const fn threshold(&self) -> NonZeroUsize {
        self.threshold
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.rule {
            Rule::KeyRevoked => "the key that signed it is revoked",
            Rule::KeyUnreadable => "a trusted key could not be read",
            Rule::KeyMalformed => "a trusted key is malformed",
            Rule::InvalidSignature => "the signature is invalid",
            Rule::WrongSubject => "a directory's signature is not a file's, nor the reverse",
            Rule::WrongProject => "it was signed for another project",
            Rule::NoProject => "its signature names no project, and the trust file requires one",
            Rule::WrongPurpose => "it was signed for another purpose",
            Rule::WrongName => "it was signed under another name",
            Rule::CounterTooLow => "its counter is too low",
            Rule::PurposeNotAllowed => "the key that signed it may not sign for its purpose",
            Rule::KeyRetired => "the key that signed it is retired",
            Rule::PostDated => "it is dated over a day ahead",
            Rule::Stale => "it was signed too long ago",
            Rule::DigestUnavailable => "its digest algorithm is not available",
            Rule::ContentChanged => "the content is not what was signed",
            Rule::UnknownSigner => "no trusted key signed it",
            Rule::TooFewSigners => "too few distinct keys signed it",
        })
    }
}

impl core::error::Error for Rejection {}
