//! The text form of keys and signatures: Base64 between two labelled lines.
//!
//! ```
//! use petrel_sig::frontend::armour;
//! use petrel_sig::{Insecure, Scheme, SigningKey};
//!
//! let key = SigningKey::generate(Scheme::default(), Insecure::Refuse)?;
//! let binary = key.public_key().to_binary();
//! let text = armour::encode(&binary)?;
//! let mailed = format!("Here is my key:\r\n\r\n  {}", text.replace('\n', "\r\n  "));
//! assert_eq!(*armour::decode(mailed.as_bytes())?, binary);
//! # Ok::<(), petrel_sig::Error>(())
//! ```

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use base64::Engine;
use base64ct::Encoding;
use petrel_base::SharedBytes;
use petrel_core::{FileKind, FormatError, container};
use zeroize::Zeroizing;

use super::compact::{compact, truncate};
use super::{Malformed, foreign};

type Bytes = Zeroizing<Vec<u8>>;

/// The bytes that one line of 64 Base64 characters holds.
const LINE_BYTES: usize = 48;
/// The starts of the BEGIN and END lines, after [`compact`] has removed the white space.
pub(crate) const BEGIN: &[u8] = b"-----BEGINPETREL";
pub(super) const END: &[u8] = b"-----ENDPETREL";
const DASHES: &[u8] = b"-----";

/// The label of the keys inside a trust file. Only the trust file's parser accepts it, so a trust
/// file that has lost its heading is never read as a plain list of keys, which would trust the
/// revoked ones.
pub(crate) const LISTED_KEY: &str = "PETREL LISTED KEY";
pub(crate) const SIGNATURE: &str = "PETREL SIGNATURE";

const NO_END: Malformed = Malformed::Damaged("its END line is missing");

fn label(kind: FileKind) -> String {
    kind.name().to_ascii_uppercase()
}

/// The text form of a binary file.
///
/// # Errors
/// If `binary` does not start as a Petrel file does.
pub fn encode(binary: &[u8]) -> Result<Zeroizing<String>, Malformed> {
    Ok(encode_as(container::read_header(binary)?.0, binary))
}

pub(crate) fn encode_as(kind: FileKind, binary: &[u8]) -> Zeroizing<String> {
    encode_block(&format!("PETREL {}", label(kind)), binary)
}

pub(crate) fn encode_block(label: &str, binary: &[u8]) -> Zeroizing<String> {
    // A line takes 65 characters with its line feed, and 256 cover the last line and the markers. A
    // string that grew would leave copies of a secret behind.
    let mut text = Zeroizing::new(String::with_capacity(binary.len() / LINE_BYTES * 65 + 256));
    text.push_str(&format!("-----BEGIN {label}-----\n"));
    let mut line = Zeroizing::new([0; 64]);
    for bytes in binary.chunks(LINE_BYTES) {
        text.push_str(base64ct::Base64::encode(bytes, &mut *line).expect("a line fits"));
        text.push('\n');
    }
    text.push_str(&format!("-----END {label}-----\n"));
    text
}

/// The binary form of a file that is given in either form.
///
/// The text may be UTF-16 with a byte order mark. White space, a line break spelled as `\n`, and
/// any text around the armour are ignored.
///
/// # Errors
/// If the file is not Petrel's, holds several of them, or its armour is damaged. The error says
/// how.
pub fn decode(file: &[u8]) -> Result<Zeroizing<Vec<u8>>, Malformed> {
    decode_one(file.to_vec().into())
}

/// Does the work of [`decode`] in the file's own buffer.
pub(crate) fn decode_one(file: Bytes) -> Result<Bytes, Malformed> {
    decode_all(file, 1)?.pop().ok_or(Malformed::SeveralBlocks)
}

/// The binary form of each armoured block in `file`, if there are at most `max_blocks`. A single
/// block is decoded within the file's own buffer, since a key may take megabytes.
pub(crate) fn decode_all(file: Bytes, max_blocks: usize) -> Result<Vec<Bytes>, Malformed> {
    if file.starts_with(&container::MAGIC) {
        return Ok([file].into());
    }
    let text = compact(file);
    let (mut blocks, mut rest) = (Vec::new(), 0);
    while let Some(begin) = find(&text, rest, BEGIN) {
        if blocks.len() == max_blocks {
            return Err(Malformed::SeveralBlocks);
        }
        let block = Block::parse(&text, begin.end)?;
        rest = block.end;
        blocks.push(block);
    }
    // An END line without a block means a damaged BEGIN line. In a file of several keys, that key
    // must not be skipped as surrounding text.
    let ends = blocks
        .first()
        .map_or(0, |first| memchr::memmem::find_iter(&text[first.end..], END).count());
    match &blocks[..] {
        [_, others @ ..] if max_blocks > 1 && ends > others.len() => Err(foreign::NO_BEGIN),
        [] => Err(foreign::diagnose(&text)),
        [block] => Ok([block.decode(text, block.body.clone())?].into()),
        _ => {
            let apart = |block: &Block| {
                block.decode(text[block.body.clone()].to_vec().into(), 0..block.body.len())
            };
            blocks.iter().map(apart).collect()
        }
    }
}

/// The kind of an undamaged file in either form.
#[cfg(feature = "std")]
pub(crate) fn kind_of(file: &[u8]) -> Result<FileKind, Malformed> {
    Ok(FileKind::of(&decode(file)?)?)
}

/// The kind that the header or the BEGIN line at the very `start` of a file gives.
pub(super) fn opening_kind(start: &[u8]) -> Option<FileKind> {
    let text = compact(start.to_vec().into());
    let begins = |kind: &FileKind| text.starts_with(&marker("BEGINPETREL", &label(*kind)));
    let binary = container::read_header(start).ok().map(|(kind, _)| kind);
    binary.or_else(|| FileKind::ALL.into_iter().find(begins))
}

/// Whether a file that [`decode`] takes has no text around its armour.
pub(crate) fn stands_alone(file: &[u8]) -> bool {
    let text = compact(file.to_vec().into());
    let is_all = |block: Block| block.end == text.len();
    file.starts_with(&container::MAGIC)
        || (text.starts_with(BEGIN) && Block::parse(&text, BEGIN.len()).is_ok_and(is_all))
}

/// The text before and after the armour of a public `file` that [`decode`] takes, in UTF-8.
#[cfg(feature = "std")]
pub(crate) fn notes(file: &[u8]) -> [Vec<u8>; 2] {
    let (mut text, compacted) = (Zeroizing::new(file.to_vec()), compact(file.to_vec().into()));
    super::text::decode(&mut text);
    let begin = find(&compacted, 0, BEGIN).filter(|_| !file.starts_with(&container::MAGIC));
    let block = begin.and_then(|it| Some(it.start..Block::parse(&compacted, it.end).ok()?.end));
    let Some(block) = block.filter(|block| block.len() < compacted.len()) else {
        return Default::default();
    };
    let offset = |position| super::compact::offset_of(&text, position);
    // The armour brings its own last line ending.
    let after = text.get(offset(block.end - 1) + 1..).unwrap_or_default();
    let after = after.strip_prefix(b"\r").unwrap_or(after);
    [text[..offset(block.start)].into(), after.strip_prefix(b"\n").unwrap_or(after).into()]
}

/// A BEGIN or END line as it reads once white space is gone.
fn marker(edge: &str, label: &str) -> Vec<u8> {
    format!("-----{edge}{}-----", label.replace(' ', "")).into_bytes()
}

/// Decodes the blocks with this `label` that the compacted `text` starts with, up to `max_blocks`,
/// within its own buffer. It also returns the text after them. The decoding is not constant-time, so
/// the blocks must be public.
pub(crate) fn take_blocks(
    mut text: Vec<u8>,
    label: &str,
    max_blocks: usize,
) -> (Vec<Result<SharedBytes, Malformed>>, Vec<u8>) {
    let (begin, end) = (marker("BEGIN", label), marker("END", label));
    let (mut ranges, mut read, mut written) = (Vec::new(), 0, 0);
    while ranges.len() < max_blocks && text[read..].starts_with(&begin) {
        let start = read + begin.len();
        let Some(end) = find(&text, start, &end) else {
            ranges.push(Err(NO_END));
            break;
        };
        let decoded = decode_within(FileKind::PublicKey, &mut text, start..end.start, written);
        ranges.push(decoded.map(|end| core::mem::replace(&mut written, end)..end));
        read = end.end;
    }
    let rest = text.split_off(read);
    text.truncate(written);
    text.shrink_to_fit();
    let decoded = SharedBytes::from(text);
    (ranges.into_iter().map(|range| Ok(decoded.slice(range?))).collect(), rest)
}

/// A fast decoder, which is not constant-time.
fn public_engine() -> impl Engine {
    #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
    return base64::engine::Simd::standard(base64::engine::general_purpose::PAD);
    #[cfg(not(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64"))))]
    base64::prelude::BASE64_STANDARD
}

fn damaged_base64(digits: &[u8]) -> Malformed {
    let is_foreign = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte);
    Malformed::Damaged(match digits.iter().any(is_foreign) {
        true => "its text holds a character that is not Base64, such as a quoting mark",
        false => "its Base64 text has lost, gained or changed a character",
    })
}

/// Where one block lies in a compacted text.
struct Block {
    kind: FileKind,
    /// Its Base64 digits.
    body: Range<usize>,
    /// The end of its END line.
    end: usize,
}

impl Block {
    /// The block whose label starts at `start`.
    fn parse(text: &[u8], start: usize) -> Result<Self, Malformed> {
        if text[start - BEGIN.len()..].starts_with(&marker("BEGIN", LISTED_KEY)) {
            return Err(Malformed::TrustFile);
        }
        let dashes =
            find(text, start, DASHES).ok_or(Malformed::Damaged("its BEGIN line is cut short"))?;
        let has_label = |kind: &FileKind| {
            label(*kind).replace(' ', "").as_bytes() == &text[start..dashes.start]
        };
        let kind =
            FileKind::ALL.into_iter().find(has_label).ok_or(Malformed::Unsupported("label"))?;
        let end = find(text, dashes.end, END).ok_or(NO_END)?;
        let label_and_dashes = &text[start..dashes.end];
        if !text[end.end..].starts_with(label_and_dashes) {
            return Err(Malformed::Damaged("its END line does not match its BEGIN line"));
        }
        Ok(Self { kind, body: dashes.end..end.start, end: end.end + label_and_dashes.len() })
    }

    /// Decodes this block's digits, which are the range `body` of `text`.
    fn decode(&self, text: Bytes, body: Range<usize>) -> Result<Bytes, Malformed> {
        let binary = decode_base64(self.kind, text, body)?;
        match container::read_header(&binary) {
            Ok((found, _)) if found == self.kind => Ok(binary),
            Ok(_) => Err(Malformed::Damaged("its label does not match its content")),
            Err(FormatError::NotBinary) => {
                Err(Malformed::Damaged("its first line is missing or changed"))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Decodes the one PEM block with this `label`, in constant time. Text around it is ignored, as RFC
/// 7468 asks.
#[cfg(feature = "std")]
pub(crate) fn decode_pem(file: &[u8], label: &str) -> Result<Bytes, Malformed> {
    let text = compact(file.to_vec().into());
    let marker = |edge| marker(edge, label);
    let begin = find(&text, 0, &marker("BEGIN")).ok_or_else(|| foreign::diagnose_pem(&text))?;
    let end = find(&text, begin.end, &marker("END")).ok_or(NO_END)?;
    if find(&text, end.end, &marker("BEGIN")).is_some() {
        return Err(Malformed::SeveralBlocks);
    }
    decode_base64(FileKind::SecretKey, text, begin.end..end.start)
}

/// Decodes the range `body` of `text` in place, and returns the buffer cut to the result.
fn decode_base64(kind: FileKind, mut text: Bytes, body: Range<usize>) -> Result<Bytes, Malformed> {
    let length = decode_within(kind, &mut text, body, 0)?;
    truncate(&mut text, length);
    Ok(text)
}

/// Decodes the range `body` of `text` to the earlier position `written`, a piece at a time, and
/// returns where the result ends. Secret kinds use a constant-time decoder. Public ones reach
/// megabytes, and use a fast one.
fn decode_within(
    kind: FileKind,
    text: &mut [u8],
    body: Range<usize>,
    mut written: usize,
) -> Result<usize, Malformed> {
    const PIECE_DIGITS: usize = 4096;
    let engine = public_engine();
    let is_public = matches!(kind, FileKind::PublicKey | FileKind::Signature | FileKind::Request);
    let mut piece = Zeroizing::new([0; PIECE_DIGITS / 4 * 3]);
    for start in body.clone().step_by(PIECE_DIGITS) {
        let end = body.end.min(start + PIECE_DIGITS);
        let count = match is_public {
            true => engine.decode_slice(&text[start..end], &mut *piece).ok(),
            false => base64ct::Base64::decode(&text[start..end], &mut *piece).ok().map(<[u8]>::len),
        };
        // Only the last piece may end in padding.
        let Some(count) = count.filter(|&count| count == piece.len() || end == body.end) else {
            return Err(damaged_base64(&text[start..body.end]));
        };
        text[written..][..count].copy_from_slice(&piece[..count]);
        written += count;
    }
    Ok(written)
}

/// The range of the first `marker` at or after `start`.
fn find(text: &[u8], start: usize, marker: &[u8]) -> Option<Range<usize>> {
    let found = start + memchr::memmem::find(&text[start..], marker)?;
    Some(found..found + marker.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_ends_the_digits_even_at_the_end_of_a_piece() {
        for kind in [FileKind::PublicKey, FileKind::SecretKey] {
            let decoded = |digits: String| {
                let length = digits.len();
                decode_base64(kind, digits.into_bytes().into(), 0..length).map(|bytes| bytes.len())
            };
            assert_eq!(decoded("A".repeat(4094) + "=="), Ok(3070));
            assert_eq!(decoded("A".repeat(4098) + "=="), Ok(3073));
            assert!(decoded("A".repeat(4094) + "==AAAA").is_err());
        }
    }
}
