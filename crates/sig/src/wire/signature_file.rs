//! A `.pqsig` file: one or more signed statements. See "Signature" in docs/formats.md.

use super::fields::Reader;
use super::statement::Statement;
use super::{FileKind, Flaw, FormatError, container};

/// A well-formed binary signature file, read in place at any alignment. Nothing in it has been
/// verified.
#[derive(Clone, Copy, Debug)]
pub struct SignatureFile<'a> {
    body: Reader<'a>,
}

impl<'a> SignatureFile<'a> {
    /// The most statements that a file may hold.
    pub const MOST_STATEMENTS: usize = 64;

    /// Parses the binary form. `armour::decode` gives it from the text form.
    ///
    /// # Errors
    /// Unless `bytes` are exactly one undamaged signature file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        Ok(Self::read(bytes)?)
    }

    #[inline(never)]
    fn read(bytes: &'a [u8]) -> Result<Self, Flaw> {
        let body = container::open(bytes, FileKind::Signature)?;
        let mut rest = body;
        for _ in 0..Self::MOST_STATEMENTS {
            let (message, signature) = next_entry(&mut rest)?;
            match Statement::parse(message, signature) {
                Ok(_) | Err(Flaw::NewerStatement) => {}
                Err(flaw) => return Err(flaw),
            }
            if rest.is_empty() {
                return Ok(Self { body });
            }
        }
        Err(Flaw::StatementCount)
    }

    /// As [`parse`](Self::parse), for a file at the start of a larger region, such as a flash slot.
    ///
    /// # Errors
    /// Unless `region` starts with an undamaged signature file.
    #[inline(always)]
    pub fn parse_prefix(region: &'a [u8]) -> Result<Self, FormatError> {
        // If the header is bad, `read` gets the whole region and reports the same flaw.
        let length = container::read_header(region).map_or(region.len(), |(_, length)| length);
        Flaw::explain(Self::read(region.get(..length).unwrap_or(region)))
    }

    /// The statements, in their order. Those of a kind or version that this release does not know
    /// are left out, so that a newer co-signer does not spoil the file for an older verifier.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        self.select(u64::MAX).map(|(_, statement)| statement)
    }

    /// The [`statements`](Self::statements) whose bits are set in `positions`, each with its
    /// position.
    pub(crate) fn select(&self, positions: u64) -> Selection<'a> {
        Selection { rest: self.body, positions, next_position: 0 }
    }

    /// How many statements this release cannot read, and leaves out.
    pub fn newer_statements(&self) -> usize {
        self.entries().count() - self.statements().count()
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut rest = self.body;
        core::iter::from_fn(move || next_entry(&mut rest).ok())
    }
}

#[cfg(feature = "alloc")]
impl<'a> SignatureFile<'a> {
    /// A view of bytes that [`parse`](Self::parse) has accepted before. It does not compute the
    /// checksum again.
    pub(super) fn already_parsed(bytes: &'a [u8]) -> Self {
        let body = container::HEADER_BYTES..bytes.len() - container::CHECKSUM_BYTES;
        Self { body: Reader::new(&bytes[body]) }
    }

    /// The binary file that holds `statements`.
    ///
    /// # Errors
    /// If there is none, or more than [`MOST_STATEMENTS`](Self::MOST_STATEMENTS).
    pub fn encode(
        statements: impl IntoIterator<Item = Statement<'a>>,
    ) -> Result<alloc::vec::Vec<u8>, FormatError> {
        Self::encode_entries(
            statements.into_iter().map(|signed| (signed.message, signed.signature)),
        )
    }

    /// This file with `new` at its end, in place of any statement of the same key and purpose.
    ///
    /// # Errors
    /// If that makes more than [`MOST_STATEMENTS`](Self::MOST_STATEMENTS).
    pub fn appended(&self, new: Statement<'a>) -> Result<alloc::vec::Vec<u8>, FormatError> {
        let kept = self.entries_if(|old| !old.is_replaced_by(new.signer(), new.purpose()));
        Self::encode_entries(kept.chain([(new.message, new.signature)]))
    }

    /// This file without the known statements that are not kept. It fails if no entry is left.
    #[cfg(feature = "std")]
    pub(crate) fn retained(
        &self,
        is_kept: impl Fn(&Statement<'_>) -> bool,
    ) -> Result<alloc::vec::Vec<u8>, FormatError> {
        Self::encode_entries(self.entries_if(is_kept))
    }

    /// The entries of an unknown version, and those of the statements that are kept.
    fn entries_if(
        &self,
        is_kept: impl Fn(&Statement<'_>) -> bool,
    ) -> impl Iterator<Item = Entry<'a>> {
        self.entries().filter(move |(message, signature)| {
            Statement::parse(message, signature).map_or(true, |old| is_kept(&old))
        })
    }

    fn encode_entries(
        entries: impl Iterator<Item = Entry<'a>>,
    ) -> Result<alloc::vec::Vec<u8>, FormatError> {
        let (mut body, mut count) = (alloc::vec::Vec::new(), 0);
        for (message, signature) in entries.take(Self::MOST_STATEMENTS + 1) {
            super::fields::push_string::<2>(&mut body, message);
            super::fields::push_string::<4>(&mut body, signature);
            count += 1;
        }
        let fits = (1..=Self::MOST_STATEMENTS).contains(&count);
        fits.then(|| container::seal(FileKind::Signature, &[&body]))
            .ok_or(Flaw::StatementCount.into())
    }
}

/// An iterator over some of a file's statements. Every loop over statements uses this one type, so
/// that a device links the code once.
pub(crate) struct Selection<'a> {
    rest: Reader<'a>,
    /// The statements still to select. The lowest bit is for the next one.
    positions: u64,
    next_position: usize,
}

impl<'a> Iterator for Selection<'a> {
    type Item = (usize, Statement<'a>);

    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.positions != 0 {
            let (message, signature) = next_entry(&mut self.rest).ok()?;
            let Ok(statement) = Statement::parse(message, signature) else { continue };
            let (position, is_selected) = (self.next_position, self.positions & 1 == 1);
            (self.next_position, self.positions) = (position + 1, self.positions >> 1);
            if is_selected {
                return Some((position, statement));
            }
        }
        None
    }
}

/// A signed message and its signature.
type Entry<'a> = (&'a [u8], &'a [u8]);

fn next_entry<'a>(body: &mut Reader<'a>) -> Result<Entry<'a>, Flaw> {
    Ok((body.string::<2>()?, body.string::<4>()?))
}
