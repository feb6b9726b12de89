//! A `.pqsig` file: one or more signed statements. See "Signature" in docs/spec/formats.md.

use super::fields::Reader;
use super::{FileKind, FormatError, Statement, container};

/// A well-formed binary signature file, read in place at any alignment. Nothing in it has been
/// verified.
#[derive(Clone, Copy, Debug)]
pub struct SignatureFile<'a> {
    body: Reader<'a>,
}

impl<'a> SignatureFile<'a> {
    /// The most statements that a file may hold.
    pub const MAX_STATEMENTS: usize = 64;

    /// Parses the binary form.
    ///
    /// # Errors
    /// Unless `bytes` are exactly one undamaged signature file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        Self::of_body(container::open(bytes, FileKind::Signature)?)
    }

    #[inline(always)]
    fn of_body(body: Reader<'a>) -> Result<Self, FormatError> {
        let mut rest = body;
        for _ in 0..Self::MAX_STATEMENTS {
            next_entry(&mut rest)?.parse()?;
            if rest.is_empty() {
                return Ok(Self { body });
            }
        }
        Err(FormatError::StatementCount)
    }

    /// Parses the file at the start of a larger `region`, such as a flash slot.
    ///
    /// # Errors
    /// Unless `region` starts with an undamaged signature file.
    // Inlined with all that it calls once, so that a loader which only asks whether there is an
    // error links no code to tell the errors apart.
    #[inline(always)]
    pub fn parse_prefix(region: &'a [u8]) -> Result<Self, FormatError> {
        Self::of_body(container::of_kind(container::open_prefix(region)?, FileKind::Signature)?)
    }

    /// A view of bytes that [`parse`](Self::parse) has accepted before.
    #[doc(hidden)]
    pub fn already_parsed(bytes: &'a [u8]) -> Self {
        let body = container::HEADER_BYTES..bytes.len() - container::CHECKSUM_BYTES;
        Self { body: Reader::new(&bytes[body]) }
    }

    /// The statements, in their order. Those of a kind or version that this release does not know
    /// are left out, so that a newer co-signer does not spoil the file for an older verifier.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        Statements { rest: self.body }
    }

    /// How many statements this release cannot read, and leaves out.
    pub fn newer_statements(&self) -> usize {
        self.entries_without(|_| true).count()
    }

    /// The message and the signature of each entry, but for the statements that `is_dropped` picks.
    /// Those of an unknown version always stay.
    #[doc(hidden)]
    pub fn entries_without<F: Fn(&Statement<'_>) -> bool>(
        &self,
        is_dropped: F,
    ) -> impl Iterator<Item = (&'a [u8], &'a [u8])> + use<'a, F> {
        let mut rest = self.body;
        let entries = core::iter::from_fn(move || next_entry(&mut rest).ok());
        let kept = entries.filter(move |entry| !(entry.is_known() && is_dropped(entry)));
        kept.map(|entry| (entry.message, entry.signature))
    }
}

/// The known statements of a file. Every loop over statements uses this one type, so that a device
/// links the code once.
struct Statements<'a> {
    rest: Reader<'a>,
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        core::iter::from_fn(|| next_entry(&mut self.rest).ok()).find(Statement::is_known)
    }
}

fn next_entry<'a>(body: &mut Reader<'a>) -> Result<Statement<'a>, FormatError> {
    Ok(Statement { message: body.string(2)?, signature: body.string(4)? })
}
