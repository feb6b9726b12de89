//! Why a policy refuses a file.

use core::fmt;

use crate::kind::ErrorKind;

/// Why a file is refused.
///
/// A field `statement` is a position in
/// [`SignatureFile::statements`](crate::SignatureFile::statements). That statement's signature is
/// valid, and its fields may be shown, except with `KeyUnreadable`, `KeyMalformed`, `KeyRevoked`
/// and `InvalidSignature`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum Rejection {
    /// No statement names a trusted key.
    UnknownSigner,
    /// A trusted key could not be read from its source.
    KeyUnreadable { statement: usize },
    /// A statement names a trusted key that did not sign it.
    InvalidSignature { statement: usize },
    /// The statement is about a directory, not a file, or the reverse.
    WrongSubject { statement: usize },
    /// The statement is for another purpose.
    WrongPurpose { statement: usize },
    /// The statement is for a file of another name.
    WrongName { statement: usize },
    /// The statement's counter is below the minimum.
    CounterTooLow { statement: usize },
    /// The statement's digest algorithm is unknown, or the content was not hashed with it.
    DigestUnavailable { statement: usize },
    /// The file is not the one that was signed.
    ContentChanged { statement: usize },
    /// Every trusted key that signed passes, but they count as only `signers` signers, which is
    /// below the threshold.
    TooFewSigners { signers: usize },
    /// A trusted key is not a valid key of its scheme. This happens on a device, which decodes a
    /// key only when it uses it.
    KeyMalformed { statement: usize },
    /// The statement names a revoked key. Its signature has not been looked at.
    KeyRevoked { statement: usize },
    /// The statement's key is retired. Either the policy allows no retired key, or the statement's
    /// counter is above the key's last one.
    KeyRetired { statement: usize },
    /// The statement's key may not sign for its purpose.
    PurposeNotAllowed { statement: usize },
    /// The statement is older than the maximum age.
    Stale { statement: usize },
    /// There is a maximum age, and the statement is dated over a day ahead.
    PostDated { statement: usize },
}

impl Rejection {
    /// The kind of this error, which tells a program what it can do about it.
    pub const fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownSigner => ErrorKind::UnknownSigner,
            Self::KeyUnreadable { .. } => ErrorKind::KeyChanged,
            Self::KeyMalformed { .. } => ErrorKind::Malformed,
            Self::InvalidSignature { .. }
            | Self::WrongSubject { .. }
            | Self::DigestUnavailable { .. } => ErrorKind::InvalidSignature,
            Self::WrongPurpose { .. } | Self::PurposeNotAllowed { .. } => ErrorKind::WrongPurpose,
            Self::KeyRevoked { .. } => ErrorKind::KeyRevoked,
            Self::KeyRetired { .. } => ErrorKind::KeyRetired,
            Self::Stale { .. } | Self::PostDated { .. } => ErrorKind::Stale,
            Self::WrongName { .. } => ErrorKind::WrongName,
            Self::CounterTooLow { .. } => ErrorKind::CounterTooLow,
            Self::ContentChanged { .. } => ErrorKind::ContentChanged,
            Self::TooFewSigners { .. } => ErrorKind::TooFewSigners,
        }
    }
}

/// What is wrong with one statement. The variants are in the order of the checks, so a greater
/// fault means that the statement passed more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    KeyRevoked,
    KeyUnreadable,
    KeyMalformed,
    InvalidSignature,
    WrongSubject,
    WrongPurpose,
    WrongName,
    CounterTooLow,
    PurposeNotAllowed,
    KeyRetired,
    PostDated,
    Stale,
    DigestUnavailable,
    ContentChanged,
}

impl Fault {
    pub(super) fn at(self, statement: usize) -> Rejection {
        match self {
            Self::KeyUnreadable => Rejection::KeyUnreadable { statement },
            Self::KeyMalformed => Rejection::KeyMalformed { statement },
            Self::InvalidSignature => Rejection::InvalidSignature { statement },
            Self::WrongSubject => Rejection::WrongSubject { statement },
            Self::WrongPurpose => Rejection::WrongPurpose { statement },
            Self::WrongName => Rejection::WrongName { statement },
            Self::CounterTooLow => Rejection::CounterTooLow { statement },
            Self::KeyRevoked => Rejection::KeyRevoked { statement },
            Self::PurposeNotAllowed => Rejection::PurposeNotAllowed { statement },
            Self::KeyRetired => Rejection::KeyRetired { statement },
            Self::PostDated => Rejection::PostDated { statement },
            Self::Stale => Rejection::Stale { statement },
            Self::DigestUnavailable => Rejection::DigestUnavailable { statement },
            Self::ContentChanged => Rejection::ContentChanged { statement },
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownSigner => "no trusted key signed it",
            Self::KeyUnreadable { .. } => "a trusted key could not be read",
            Self::KeyMalformed { .. } => "a trusted key is malformed",
            Self::InvalidSignature { .. } => "the signature is invalid",
            Self::WrongSubject { .. } => "a directory's signature is not a file's, nor the reverse",
            Self::WrongPurpose { .. } => "it was signed for another purpose",
            Self::WrongName { .. } => "it was signed under another name",
            Self::CounterTooLow { .. } => "its counter is too low",
            Self::DigestUnavailable { .. } => "its digest algorithm is not available",
            Self::ContentChanged { .. } => "the content is not what was signed",
            Self::TooFewSigners { .. } => "too few distinct keys signed it",
            Self::KeyRevoked { .. } => "the key that signed it is revoked",
            Self::KeyRetired { .. } => "the key that signed it is retired",
            Self::PurposeNotAllowed { .. } => "the key that signed it may not sign for its purpose",
            Self::Stale { .. } => "it was signed too long ago",
            Self::PostDated { .. } => "it is dated over a day ahead",
        })
    }
}

impl core::error::Error for Rejection {}
