//! The fields of the binary formats: little-endian integers, and strings with a length prefix.

use super::FormatError;

const MAX_SCHEME_NAME_BYTES: usize = 64;

/// Takes fields off the front of a body. Each method fails if too few bytes are left.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(&'a [u8]);

#[allow(clippy::missing_errors_doc, reason = "they are stated once, above")]
impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8], FormatError> {
        self.0.split_off(..length).ok_or(FormatError::CutShort)
    }

    /// The next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], FormatError> {
        self.take(N)?.try_into().map_err(|_| FormatError::CutShort)
    }

    /// A number of one byte.
    pub fn u8(&mut self) -> Result<u8, FormatError> {
        self.array().map(|&[byte]| byte)
    }

    /// A number of four bytes.
    pub fn u32(&mut self) -> Result<u32, FormatError> {
        self.array().copied().map(u32::from_le_bytes)
    }

    /// A number of eight bytes.
    pub fn u64(&mut self) -> Result<u64, FormatError> {
        self.array().copied().map(u64::from_le_bytes)
    }

    /// A string after a length of `width` bytes, at most four.
    #[inline(never)]
    pub fn string(&mut self, width: usize) -> Result<&'a [u8], FormatError> {
        let bytes = self.take(width)?;
        self.take(bytes.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }

    /// A [string](Self::string) that must be UTF-8.
    pub fn text(&mut self, width: usize) -> Result<&'a str, FormatError> {
        as_text(self.string(width)?)
    }

    /// A scheme's name, which must be safe to print. The scheme need not be a known one.
    pub fn scheme_name(&mut self) -> Result<&'a str, FormatError> {
        as_scheme_name(self.string(1)?)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if any byte is left.
    pub fn finish(self) -> Result<(), FormatError> {
        self.is_empty().then_some(()).ok_or(FormatError::BytesFollow)
    }
}

#[inline(never)]
pub(super) fn as_text(bytes: &[u8]) -> Result<&str, FormatError> {
    str::from_utf8(bytes).map_err(|_| FormatError::NotUtf8)
}

pub(super) fn as_scheme_name(name: &[u8]) -> Result<&str, FormatError> {
    let is_plain = name.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'+'));
    match is_plain && (1..=MAX_SCHEME_NAME_BYTES).contains(&name.len()) {
        true => as_text(name),
        false => Err(FormatError::SchemeName),
    }
}

/// Appends what [`Reader::string`] reads. The caller must have checked that the length fits.
pub fn push_string(bytes: &mut impl for<'a> Extend<&'a u8>, width: usize, string: &[u8]) {
    debug_assert!((string.len() as u64) >> (8 * width) == 0);
    bytes.extend(&string.len().to_le_bytes()[..width]);
    bytes.extend(string);
}
