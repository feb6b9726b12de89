//! A `.pqsig` file: one or more signed statements.

use super::fields::Reader;
use super::statement::Statement;
use super::{FileKind, FormatError, container};

const WRONG_COUNT: FormatError = FormatError::BadField("a signature file holds 1 to 64 statements");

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
        let body = container::open(bytes, FileKind::Signature)?;
        let mut rest = body;
        for _ in 0..Self::MOST_STATEMENTS {
            next_statement(&mut rest)?;
            if rest.is_empty() {
                return Ok(Self { body });
            }
        }
        Err(WRONG_COUNT)
    }

    /// As [`parse`](Self::parse), for a file at the start of a larger region, such as a flash slot.
    ///
    /// # Errors
    /// Unless `region` starts with an undamaged signature file.
    pub fn parse_prefix(region: &'a [u8]) -> Result<Self, FormatError> {
        let (_, length) = container::read_header(region)?;
        Self::parse(region.get(..length).unwrap_or(region))
    }

    /// The statements, in their order.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        let mut rest = self.body;
        core::iter::from_fn(move || next_statement(&mut rest).ok())
    }

    /// The binary file that holds `statements`.
    ///
    /// # Errors
    /// If there is none, or more than [`MOST_STATEMENTS`](Self::MOST_STATEMENTS).
    #[cfg(feature = "std")]
    pub fn encode(
        statements: impl IntoIterator<Item = Statement<'a>>,
    ) -> Result<std::vec::Vec<u8>, FormatError> {
        let (mut body, mut count) = (std::vec::Vec::new(), 0);
        for statement in statements.into_iter().take(Self::MOST_STATEMENTS + 1) {
            super::fields::push_string::<2>(&mut body, statement.message);
            super::fields::push_string::<4>(&mut body, statement.signature);
            count += 1;
        }
        let fits = (1..=Self::MOST_STATEMENTS).contains(&count);
        fits.then(|| container::seal(FileKind::Signature, &[&body])).ok_or(WRONG_COUNT)
    }
}

fn next_statement<'a>(body: &mut Reader<'a>) -> Result<Statement<'a>, FormatError> {
    Statement::parse(body.string::<2>()?, body.string::<4>()?)
}
