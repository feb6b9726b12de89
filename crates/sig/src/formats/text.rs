//! Decodes text files however an editor saved them, and shows untrusted text and times safely.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use chrono::{DateTime, Datelike, SecondsFormat};
use zeroize::Zeroizing;

use super::Malformed;

/// Converts `file` to UTF-8 from the encoding that its byte order mark names, and drops the mark. A
/// file without a mark is left as it is. The old buffer is wiped, since it may hold a secret.
#[cfg(feature = "std")]
pub(crate) fn decode(file: &mut Zeroizing<Vec<u8>>) {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(file) {
        *file = encoding.decode_with_bom_removal(file).0.into_owned().into_bytes().into();
    }
}

/// Drops a UTF-8 byte order mark. Without `std`, UTF-16 is not read, since the decoder's tables
/// would double the size of a WebAssembly module.
#[cfg(not(feature = "std"))]
pub(crate) fn decode(file: &mut Zeroizing<Vec<u8>>) {
    if let Some(text) = file.strip_prefix("\u{feff}".as_bytes()) {
        *file = text.to_vec().into();
    }
}

/// The numbers that an editor shows for lines that [`tidy_lines`] has moved up.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineNumbers {
    /// For each run of dropped lines, the index of the tidied line after it and that line's number.
    jumps: Vec<(u32, u32)>,
}

impl LineNumbers {
    /// More lines than any list may have, which bounds the memory that a hostile file can take.
    const MAX_JUMPS: usize = 1 << 22;

    /// The number, from 1, of the tidied line with this `index`, from 0.
    pub(crate) fn of(&self, index: usize) -> u32 {
        let jump = self.jumps.iter().rfind(|(first, _)| *first as usize <= index);
        let (first, number) = jump.copied().unwrap_or((0, 1));
        number + (index as u32 - first)
    }
}

/// What [`tidy_lines`] found.
pub(crate) struct Tidied {
    /// The length of the normalised lines.
    pub(crate) length: usize,
    pub(crate) armour_start: usize,
    pub(crate) numbers: LineNumbers,
}

/// How many lines end in `text`, at a line feed, a carriage return or both.
pub(crate) fn count_line_ends(text: &[u8]) -> u32 {
    let is_end = |(at, byte): &(usize, &u8)| match byte {
        b'\r' => text.get(at + 1) != Some(&b'\n'),
        byte => **byte == b'\n',
    };
    text.iter().enumerate().filter(is_end).count() as u32
}

/// Normalises the signed lines of a manifest or a trust file, which editors and mailers may have
/// changed: it trims each line, ends it in one line feed, and drops empty ones. It works in place,
/// as there may be a gigabyte of lines.
///
/// It stops at the first line that starts with `-`, which is the armour. Returns `None` if there
/// is none.
pub(crate) fn tidy_lines(file: &mut [u8]) -> Option<Tidied> {
    let (mut end, mut tidied, mut numbers) = (0, 0, LineNumbers::default());
    let (mut index, mut number) = (0, 1);
    loop {
        let start = file.len() - file[end..].trim_ascii_start().len();
        let line_ends = count_line_ends(&file[end..start]);
        number += line_ends;
        if line_ends != u32::from(index > 0) && numbers.jumps.len() < LineNumbers::MAX_JUMPS {
            numbers.jumps.push((index, number));
        }
        if index > 0 {
            file[tidied] = b'\n';
            tidied += 1;
        }
        if file.get(start) == Some(&b'-') {
            return Some(Tidied { length: tidied, armour_start: start, numbers });
        }
        end = start + memchr::memchr2(b'\n', b'\r', &file[start..])?;
        let length = file[start..end].trim_ascii_end().len();
        file.copy_within(start..start + length, tidied);
        (tidied, index) = (tidied + length, index + 1);
    }
}

/// Refuses a manifest or a trust file whose line breaks were lost, as in an environment variable.
pub(crate) fn check_line_breaks(file: &[u8]) -> Result<(), Malformed> {
    let first = file.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next();
    match first.is_some_and(|first| memchr::memmem::find(first, b"-----BEGIN").is_some()) {
        true => Err(Malformed::Damaged("it is all on one line, and its line breaks are signed")),
        false => Ok(()),
    }
}

/// Shows seconds since 1970 UTC as an RFC 3339 time. After the year 9999 it shows the number
/// itself.
pub fn date(seconds: u64) -> impl fmt::Display {
    let time = seconds.try_into().ok().and_then(DateTime::from_timestamp_secs);
    fmt::from_fn(move |f| match time.filter(|time| time.year() <= 9999) {
        Some(time) => f.write_str(&time.to_rfc3339_opts(SecondsFormat::Secs, true)),
        None => write!(f, "{seconds} s after 1970"),
    })
}

pub(crate) const DAY: u64 = 24 * 60 * 60;

/// Shows a length of time as whole days, such as `90d`, or else as seconds.
pub fn age(seconds: u64) -> impl fmt::Display {
    fmt::from_fn(move |f| match seconds % DAY {
        0 => write!(f, "{}d", seconds / DAY),
        _ => write!(f, "{seconds}s"),
    })
}

/// Parses an RFC 3339 time into seconds since 1970 UTC. Returns `None` if it is malformed or before
/// 1970.
pub fn parse_date(text: &str) -> Option<u64> {
    DateTime::parse_from_rfc3339(text).ok()?.timestamp().try_into().ok()
}

/// Whether `character` could move a terminal's cursor, or reorder or hide the text around it.
pub fn is_misleading(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Shows `bytes`, escaping each character that [`is_misleading`] and each byte that is not UTF-8.
pub fn escaped(bytes: &[u8]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for chunk in bytes.utf8_chunks() {
            for character in chunk.valid().chars() {
                match is_misleading(character) {
                    true => write!(f, "{}", character.escape_default())?,
                    false => f.write_char(character)?,
                }
            }
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))?;
        }
        Ok(())
    })
}

/// Whether `argument`, which should name a file, seems to hold the text of a key instead.
pub fn holds_key(argument: &[u8]) -> bool {
    let signs: [&[u8]; _] = [
        b"-----BEGIN ",
        b"KEY-----",
        // The Base64 of `\x89Petrel`, and of `-----BEGIN` for armour that was encoded again.
        b"iVBldHJlb",
        b"LS0tLS1CRUdJT",
        // The Base64 of ML-DSA's algorithm identifier in PKCS#8, at the offsets that it has after a
        // short DER length and after a long one.
        b"wCwYJYIZIAWUDBAM",
        b"ALBglghkgBZQMEAx",
        // The same for a composite.
        b"wCgYIKwYBBQUHB",
        b"AKBggrBgEFBQcG",
    ];
    signs.iter().any(|sign| memchr::memmem::find(argument, sign).is_some())
}

/// Shows `path` as [`escaped`] does. If it [holds a key](holds_key), a placeholder is shown
/// instead.
#[cfg(feature = "std")]
pub fn shown(path: &std::path::Path) -> impl fmt::Display {
    let bytes = path.as_os_str().as_encoded_bytes();
    escaped(if holds_key(bytes) { b"<a key, not shown>" } else { bytes })
}

#[cfg(test)]
mod tests {
    use std::string::ToString;

    use super::*;

    #[test]
    fn any_time_can_be_shown() {
        assert_eq!(date(253_402_300_799).to_string(), "9999-12-31T23:59:59Z");
        assert_eq!(date(253_402_300_800).to_string(), "253402300800 s after 1970");
        assert_eq!(date(u64::MAX).to_string(), "18446744073709551615 s after 1970");
    }

    #[test]
    fn a_time_is_read_with_its_offset() {
        assert_eq!(parse_date("1970-01-02T01:00:01+01:00"), Some(86_401));
        assert_eq!(parse_date("1970-01-01T00:00:00Z"), Some(0));
        assert_eq!(parse_date("1969-12-31T23:59:59Z"), None);
    }

    #[test]
    fn escaping_keeps_letters_and_shows_the_rest() {
        assert_eq!(escaped("naïve 文.txt".as_bytes()).to_string(), "naïve 文.txt");
        assert_eq!(escaped(b"a\x1b[2J\n\xff\xe2\x80\xae").to_string(), r"a\u{1b}[2J\n\xff\u{202e}");
    }

    #[test]
    fn a_key_is_told_from_a_path() {
        assert!(holds_key(b"-----BEGIN PETREL SECRET KEY-----") && holds_key(b"iVBldHJlbEsB"));
        assert!(!holds_key(b"keys/BEGIN KEY.key"));
    }
}
