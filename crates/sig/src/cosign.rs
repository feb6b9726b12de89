//! The rules for joining several signers' statements in one file.
//!
//! All statements of a file are about the same bytes, and a key has one for each purpose.

use crate::error::Refusal;
use crate::wire::container::LARGEST_FILE;
use crate::wire::{Content, Signatures, Statement};

impl Signatures {
    /// Adds the statements of `other`. It verifies none of them.
    ///
    /// Without keys a merge cannot tell which of two statements of one signer is genuine, so it
    /// replaces one only by another with the same digest and no lower counter.
    ///
    /// # Errors
    /// If a statement is about other bytes, would lower a counter, is of an unknown version or does
    /// not fit. This file is unchanged then.
    pub fn merge(&mut self, other: &Self) -> Result<(), Refusal> {
        if other.file().newer_statements() > 0 {
            return Err(Refusal::NewerStatement);
        }
        let mut joined = self.clone();
        for new in other.file().statements() {
            for old in joined.file().statements() {
                if !are_about_the_same(&old, &new) {
                    return Err(Refusal::OtherContent);
                }
                if old.is_replaced_by(new.signer(), new.purpose()) {
                    if old.digest_algorithm() != new.digest_algorithm() {
                        return Err(Refusal::LengthsOnly);
                    } else if old.counter() > new.counter() {
                        return Err(Refusal::LowerCounter);
                    }
                }
            }
            joined = joined.appended(new)?;
        }
        *self = joined;
        Ok(())
    }

    /// A text file of `statement` alone.
    #[cfg(feature = "std")]
    pub(crate) fn of(statement: Statement<'_>) -> Self {
        let binary = crate::wire::SignatureFile::encode([statement]).expect("one statement fits");
        Self { binary, is_armoured: true }
    }

    /// This file with only the statements that are kept and those of an unknown version, or `None`
    /// if that leaves nothing.
    #[cfg(feature = "std")]
    pub(crate) fn retained(&self, is_kept: impl Fn(&Statement<'_>) -> bool) -> Option<Self> {
        let binary = self.file().retained(is_kept).ok()?;
        Some(Self { binary, is_armoured: self.is_armoured })
    }

    /// This file with `new` in place of any statement of the same key and purpose.
    pub(crate) fn appended(&self, new: Statement<'_>) -> Result<Self, Refusal> {
        let binary = self.file().appended(new).map_err(|_| Refusal::Full)?;
        if binary.len() as u64 > LARGEST_FILE {
            return Err(Refusal::TooLarge);
        }
        Ok(Self { binary, is_armoured: self.is_armoured })
    }
}

/// Whether two statements are about the same content. If their digest algorithms differ, only their
/// subjects and lengths can be compared.
fn are_about_the_same(first: &Statement<'_>, second: &Statement<'_>) -> bool {
    let content = second
        .digest_algorithm()
        .and_then(|algorithm| Content::from_digest(algorithm, second.digest(), second.length()));
    (first.subject(), first.length()) == (second.subject(), second.length())
        && !content.is_some_and(|content| first.contradicts(&content))
}
