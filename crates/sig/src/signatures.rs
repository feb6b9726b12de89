//! A signature file that owns its bytes, and the rules by which statements share one.
//!
//! All statements of a file are about the same bytes, and a key has one for each purpose and
//! project.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use petrel_core::{
    Claims, Content, FileKind, Fingerprint, FormatError, Hasher, SignatureFile, Statement, Subject,
    container, fields,
};

use crate::error::{Cause, Error};
use crate::formats::{Heading, MAX_FILE_BYTES, Malformed, armour, seal};

/// A well-formed signature file, in its text or its binary form. Nothing in it has been verified.
/// Clones share its bytes.
#[derive(Clone, PartialEq, Eq)]
pub struct Signatures {
    binary: Arc<[u8]>,
    is_armoured: bool,
}

impl Signatures {
    /// Parses either form, and remembers which it was.
    ///
    /// # Errors
    /// Unless `stored` is one undamaged signature file.
    pub fn parse(stored: &[u8]) -> Result<Self, Error> {
        Self::decode(stored).map_err(|why| why.expecting(FileKind::Signature.name()))
    }

    /// Reads a `.pqsig` file.
    ///
    /// # Errors
    /// If it cannot be read, or is not one undamaged signature file.
    #[cfg(feature = "std")]
    pub fn open(
        input: impl Into<crate::files::Input>,
        observer: &dyn crate::Observer,
    ) -> Result<Self, Error> {
        input.into().parse(observer, Self::parse)
    }

    pub(crate) fn decode(stored: &[u8]) -> Result<Self, Malformed> {
        let is_armoured = !stored.starts_with(&container::MAGIC);
        if !is_armoured {
            Ok(Self::from_binary(stored)?.binary(true))
        } else if Heading::of(stored) == Some(Heading::Manifest) {
            Err(Malformed::Manifest)
        } else {
            Self::from_binary(&armour::decode(stored)?)
        }
    }

    /// Takes a binary signature file that was embedded in another kind of file. It will be written
    /// as text.
    pub(crate) fn from_binary(binary: &[u8]) -> Result<Self, Malformed> {
        SignatureFile::parse(binary)?;
        Ok(Self { binary: binary.into(), is_armoured: true })
    }

    /// A text file of these `statements`, as they are. [`merge`](Self::merge) is the way to join
    /// signers.
    ///
    /// # Errors
    /// Unless there are 1 to 64, of at most 32 MiB in all.
    #[doc(hidden)]
    pub fn new<'a>(statements: impl IntoIterator<Item = Statement<'a>>) -> Result<Self, Error> {
        Ok(Self::of_entries(statements.into_iter().map(|it| (it.message(), it.signature())))?)
    }

    /// A text file of well-formed messages, each with its signature.
    pub(crate) fn of_entries<'a>(
        entries: impl IntoIterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<Self, Cause> {
        let mut body = Vec::new();
        for (position, (message, signature)) in entries.into_iter().enumerate() {
            if position == SignatureFile::MAX_STATEMENTS {
                return Err(Cause::Full);
            }
            fields::push_string(&mut body, 2, message);
            fields::push_string(&mut body, 4, signature);
        }
        match seal(FileKind::Signature, &[&body]) {
            _ if body.is_empty() => Err(FormatError::StatementCount.into()),
            binary if binary.len() as u64 > MAX_FILE_BYTES => Err(Cause::TooLarge),
            binary => Ok(Self { binary: binary.into(), is_armoured: true }),
        }
    }

    /// The statements.
    pub fn file(&self) -> SignatureFile<'_> {
        SignatureFile::already_parsed(&self.binary)
    }

    /// Chooses the form that [`to_bytes`](Self::to_bytes) writes: binary if `is_binary`, and
    /// otherwise text.
    #[must_use]
    pub fn binary(self, is_binary: bool) -> Self {
        Self { is_armoured: !is_binary, ..self }
    }

    #[cfg(feature = "std")]
    pub(crate) fn is_binary(&self) -> bool {
        !self.is_armoured
    }

    pub(crate) fn as_binary(&self) -> &[u8] {
        &self.binary
    }

    /// The stored form, which [`parse`](Self::parse) reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        if !self.is_armoured {
            return self.binary.to_vec();
        }
        core::mem::take(&mut *armour::encode_as(FileKind::Signature, &self.binary)).into_bytes()
    }

    /// Adds the statements of `other`. It verifies none of them.
    ///
    /// Without keys a merge cannot tell which of two statements of one signer is genuine, so it
    /// replaces one only by another with the same digest, and no lower counter or earlier time.
    ///
    /// # Errors
    /// If a statement is about other bytes, would lower a counter, is of an unknown version or does
    /// not fit. This file is unchanged then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if other.file().newer_statements() > 0 {
            return Err(Cause::NewerStatement.into());
        }
        let mut joined = self.clone();
        for new in other.file().statements() {
            joined.file().statements().try_for_each(|old| may_merge(&old, &new))?;
            let is_renewal = |old: Statement<'_>| {
                is_replaced_by(&old, new.signer(), &new.claims())
                    && old.counter() == new.counter()
                    && old.time() > new.time()
            };
            if joined.file().statements().any(is_renewal) {
                continue;
            }
            let kept = joined
                .file()
                .entries_without(|old| is_replaced_by(old, new.signer(), &new.claims()));
            joined = Self::of_entries(kept.chain([(new.message(), new.signature())]))?;
        }
        self.binary = joined.binary;
        Ok(())
    }

    /// This file with only the statements that are kept and those of an unknown version, or `None`
    /// if that leaves nothing.
    #[cfg(feature = "std")]
    pub(crate) fn retained(&self, is_kept: impl Fn(&Statement<'_>) -> bool) -> Option<Self> {
        let kept = Self::of_entries(self.file().entries_without(|old| !is_kept(old))).ok()?;
        Some(kept.binary(self.is_binary()))
    }

    /// This file, followed by the statements of `new`.
    #[cfg(feature = "std")]
    pub(crate) fn followed_by(&self, new: &Self) -> Result<Self, Cause> {
        let entries = [self, new].into_iter().flat_map(|it| it.file().entries_without(|_| false));
        Ok(Self::of_entries(entries)?.binary(self.is_binary()))
    }
}

/// Whether the `old` statement gives up its place to a new one of `signer` with these `claims`.
pub(crate) fn is_replaced_by(
    old: &Statement<'_>,
    signer: Fingerprint,
    claims: &Claims<'_>,
) -> bool {
    (old.signer(), old.purpose(), old.project()) == (signer, claims.purpose, claims.project)
}

/// Whether `statement` is about this `subject` and this `content`. If `content` lacks a digest
/// under the statement's algorithm, only the lengths are compared.
pub(crate) fn is_about(statement: &Statement<'_>, subject: Subject, content: &Content) -> bool {
    let digest = statement.digest_algorithm().and_then(|algorithm| content.digest(algorithm));
    (statement.subject(), statement.length()) == (subject, content.length())
        && digest.is_none_or(|digest| digest == statement.digest())
}

/// Checks that a `new` statement may stand beside an `old` one, or take its place.
fn may_merge(old: &Statement<'_>, new: &Statement<'_>) -> Result<(), Cause> {
    let content = new
        .digest_algorithm()
        .and_then(|algorithm| Content::from_digest(algorithm, new.digest(), new.length()))
        .unwrap_or_else(|| Hasher::new(&[]).finish_unread(new.length()));
    if !is_about(old, new.subject(), &content) {
        Err(Cause::OtherContent)
    } else if !is_replaced_by(old, new.signer(), &new.claims()) {
        Ok(())
    } else if old.digest_algorithm() != new.digest_algorithm() {
        Err(Cause::LengthsOnly)
    } else if old.counter() > new.counter() {
        Err(Cause::LowerCounter)
    } else {
        Ok(())
    }
}

impl fmt::Debug for Signatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signers: Vec<_> = self.file().statements().map(|it| it.signer()).collect();
        f.debug_struct("Signatures").field("signers", &signers).finish_non_exhaustive()
    }
}
