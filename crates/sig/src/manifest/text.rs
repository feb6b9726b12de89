//! The list as text: a heading, and one line for each entry with its path at the end. See
//! "Manifest" in docs/spec/formats.md.

use alloc::borrow::Cow;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::Write;

use petrel_core::{Content, Digest};

use super::{MAX_ENTRIES, Manifest};
use crate::formats::text::LineNumbers;
use crate::formats::{MANIFEST_HEADING, Malformed};

/// One line of a list.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Entry<'a> {
    /// Below the directory, with `/` between names.
    pub(super) path: Cow<'a, [u8]>,
    pub(super) node: Node<'a>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Node<'a> {
    /// The digest is in lower-case hexadecimal.
    File {
        length: u64,
        digest: &'a [u8],
        is_executable: bool,
    },
    Link {
        target: Cow<'a, [u8]>,
    },
    Directory,
}

impl<'a> Node<'a> {
    /// The node of a file with this `content`. `digits` is the buffer for its digest in
    /// hexadecimal.
    pub(super) fn of_content(
        content: &Content,
        algorithm: Digest,
        is_executable: bool,
        digits: &'a mut [u8; 128],
    ) -> Self {
        let digest = content.digest(algorithm).unwrap_or_default();
        let digits = &mut digits[..2 * digest.len()];
        hex::encode_to_slice(digest, digits).expect("it has two digits a byte");
        Self::File { length: content.length(), digest: digits, is_executable }
    }
}

/// Version 2 differs from version 1 only in that it records modes.
pub(super) fn heading(algorithm: Digest, has_modes: bool) -> Vec<u8> {
    format!("{MANIFEST_HEADING}{} {algorithm}\n", if has_modes { 2 } else { 1 }).into_bytes()
}

/// Each line of `text`, with its line feed.
pub(super) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || text.split_off(..=memchr::memchr(b'\n', text)?))
}

/// Appends formatted text to bytes.
struct Utf8<'a>(&'a mut Vec<u8>);

impl Write for Utf8<'_> {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.0.extend(text.as_bytes());
        Ok(())
    }
}

/// What lies before and after the first blank.
fn split_field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b' ', line).map(|blank| (&line[..blank], &line[blank + 1..]))
}

impl<'a> Entry<'a> {
    pub(super) fn write(&self, text: &mut Vec<u8>) {
        match &self.node {
            Node::File { length, digest, is_executable } => {
                text.extend(if *is_executable { b"exec " } else { b"file " });
                text.extend(*digest);
                _ = write!(Utf8(text), " {length} ");
            }
            Node::Link { target } => {
                text.extend(b"link ");
                push_escaped(text, target, false);
                text.push(b' ');
            }
            Node::Directory => text.extend(b"dir "),
        }
        push_escaped(text, &self.path, true);
        text.push(b'\n');
    }

    /// Parses a line. It accepts some spellings that [`write`](Self::write) never gives, which
    /// [`is_spelled`](Self::is_spelled) detects.
    fn parse(line: &'a [u8], algorithm: Digest) -> Option<Self> {
        let (node, path) = match split_field(line.strip_suffix(b"\n")?)? {
            (kind @ (b"file" | b"exec"), rest) => {
                let (digest, rest) = rest.split_at_checked(2 * algorithm.output_bytes())?;
                let (length, path) = split_field(rest.strip_prefix(b" ")?)?;
                let length = str::from_utf8(length).ok()?.parse().ok()?;
                (Node::File { length, digest, is_executable: kind == b"exec" }, path)
            }
            (b"link", rest) => {
                let (target, path) = split_field(rest)?;
                (Node::Link { target: unescape(target)? }, path)
            }
            (b"dir", path) => (Node::Directory, path),
            _ => return None,
        };
        Some(Self { path: unescape(path)?, node })
    }

    /// The path in a line of a [`Manifest`], still escaped, if the line is a file's.
    pub(super) fn path_of_file(line: &[u8], algorithm: Digest) -> Option<&[u8]> {
        let (b"file" | b"exec", rest) = split_field(line)? else { return None };
        split_field(&rest[2 * algorithm.output_bytes() + 1..])?.1.strip_suffix(b"\n")
    }

    /// The entry of a line of a [`Manifest`].
    pub(super) fn of_valid(line: &'a [u8], algorithm: Digest) -> Self {
        Self::parse(line, algorithm).expect("a manifest holds only valid lines")
    }

    /// Whether `line` is the canonical spelling of this entry. The buffer `scratch` saves an
    /// allocation for each line.
    fn is_spelled(&self, line: &[u8], scratch: &mut Vec<u8>) -> bool {
        scratch.clear();
        self.write(scratch);
        let is_digit = |byte: &u8| byte.is_ascii_digit() | (b'a'..=b'f').contains(byte);
        let digest = if let Node::File { digest, .. } = self.node { digest } else { &[] };
        scratch == line && digest.iter().fold(true, |all, byte| all & is_digit(byte))
    }
}

/// Writes as `\xHH` whatever would end a field or a line, be trimmed by an editor, or mislead a
/// reader.
pub(super) fn push_escaped(text: &mut Vec<u8>, bytes: &[u8], is_last_field: bool) {
    if bytes.iter().all(|&byte| byte.is_ascii_graphic() && byte != b'\\') {
        return text.extend(bytes);
    }
    let escape = |text: &mut Vec<u8>, bytes: &[u8]| {
        bytes.iter().for_each(|byte| text.extend(format!("\\x{byte:02x}").bytes()))
    };
    let mut left = bytes.len();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            left -= character.len_utf8();
            let encoded = &bytes[bytes.len() - left - character.len_utf8()..bytes.len() - left];
            match character {
                ' ' if is_last_field && left > 0 => text.push(b' '),
                ..=' '
                | '\\'
                | '\u{7f}'..='\u{a0}'
                | '\u{61c}'
                | '\u{200b}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{2069}'
                | '\u{feff}' => escape(text, encoded),
                _ => text.extend(encoded),
            }
        }
        escape(text, chunk.invalid());
        left -= chunk.invalid().len();
    }
}

fn unescape(field: &[u8]) -> Option<Cow<'_, [u8]>> {
    if memchr::memchr(b'\\', field).is_none() {
        return Some(field.into());
    }
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next()?.to_vec();
    for piece in pieces {
        let (digits, rest) = piece.strip_prefix(b"x")?.split_at_checked(2)?;
        bytes.extend(<[u8; 1] as hex::FromHex>::from_hex(digits).ok()?);
        bytes.extend(rest);
    }
    Some(bytes.into())
}

/// Parses a list, but only in the spelling that [`heading`] and [`Entry::write`] give. Every line
/// of `text` must end in a line feed.
pub(super) fn parse(text: &Arc<Vec<u8>>, numbers: &LineNumbers) -> Result<Manifest, Malformed> {
    parse_at_most(MAX_ENTRIES, text, numbers)
}

fn parse_at_most(
    max_entries: usize,
    text: &Arc<Vec<u8>>,
    numbers: &LineNumbers,
) -> Result<Manifest, Malformed> {
    let mut lines = lines(text);
    let first = lines.next().unwrap_or_default();
    let has_modes = match first.strip_prefix(MANIFEST_HEADING.as_bytes()).and_then(split_field) {
        Some((b"1", _)) => false,
        Some((b"2", _)) => true,
        _ => return Err(Malformed::Unsupported("manifest version")),
    };
    let algorithm = Digest::ALL.iter().copied().find(|&it| heading(it, has_modes) == first);
    let algorithm = algorithm.ok_or(Malformed::Unsupported("digest algorithm"))?;

    let (mut entry_count, mut previous, mut scratch) = (0, Cow::default(), Vec::new());
    for line in lines {
        let fault = move |fault| Malformed::Line(numbers.of(entry_count + 1), fault);
        let entry = Entry::parse(line, algorithm).ok_or_else(|| fault("is malformed"))?;
        let leaves = |name: &[u8]| matches!(name, b"" | b"." | b"..");
        return Err(if entry_count == max_entries {
            Malformed::BadField("a manifest lists at most 4,000,000 entries")
        } else if entry.path.split(|&byte| byte == b'/').any(leaves) {
            fault("has a path that does not stay inside the directory")
        } else if entry.path <= previous {
            fault("is out of order, or names a path twice")
        } else if !entry.is_spelled(line, &mut scratch) || (!has_modes && line.starts_with(b"exec"))
        {
            fault("is malformed")
        } else {
            (entry_count, previous) = (entry_count + 1, entry.path);
            continue;
        });
    }
    Ok(Manifest { algorithm, has_modes, entry_count, text: Arc::clone(text) })
}

#[cfg(test)]
mod tests {
    use petrel_testkit::SeededRng;

    use super::*;

    fn parse(text: &[u8]) -> Result<Manifest, Malformed> {
        super::parse(&text.to_vec().into(), &LineNumbers::default())
    }

    #[test]
    fn the_limit_on_entries_holds_on_both_sides() {
        let text = &b"petrel-manifest 1 blake3\ndir a\ndir b\ndir c\n".to_vec().into();
        assert_eq!(parse_at_most(3, text, &LineNumbers::default()).unwrap().entry_count, 3);
        for most in [1, 2] {
            let error = parse_at_most(most, text, &LineNumbers::default()).unwrap_err();
            assert!(format!("{error}").contains("at most"), "{error}");
        }
    }

    #[test]
    fn any_name_and_target_survive() {
        let mut rng = SeededRng::new(1);
        let pieces: [&[u8]; 11] = [
            b" ",
            b"\\",
            b"x",
            b"41",
            b"\n",
            b"\r",
            b"\xff",
            b"\xc3",
            "é".as_bytes(),
            "\u{202e}".as_bytes(),
            b"\t",
        ];
        for _ in 0..5000 {
            let mut name = || {
                (0..=rng.below(5)).flat_map(|_| pieces[rng.below(11)].to_vec()).collect::<Vec<_>>()
            };
            let entry = Entry { path: name().into(), node: Node::Link { target: name().into() } };
            let mut text = heading(Digest::Blake3, false);
            entry.write(&mut text);
            assert!(text.split(|&byte| byte == b'\n').all(|line| line.trim_ascii() == line));
            assert_eq!(parse(&text).unwrap().entry_count, 1);
            assert_eq!(Entry::of_valid(lines(&text).last().unwrap(), Digest::Blake3), entry);
        }
    }

    #[test]
    fn only_sorted_canonical_lists_that_stay_inside_parse() {
        let parses =
            |lines: &str| parse(format!("petrel-manifest 1 sha256\n{lines}\n").as_bytes()).is_ok();
        let digest = "ab".repeat(32);
        assert!(parses(&format!("dir ..a\ndir a\nlink /etc a/b\nfile {digest} 1 a/c d")));
        for lines in [
            "dir ..",
            "dir a/../b",
            "dir /etc",
            "dir a/",
            "dir ./a",
            "dir \\x2e.",
            "dir b\ndir a",
            "dir a\ndir a",
            "dir \\x61",
            "dir \\x6",
            "dir a\\",
            "pipe a",
            "file ab 1 a",
            "",
        ] {
            assert!(!parses(lines), "{lines}");
        }
        assert!(!parses(&format!("file {digest} 01 a")));
        assert!(!parses(&format!("file {digest} +1 a")));
        for digit in ["A", "g", "/", ":", "`"] {
            assert!(!parses(&format!("file {digit}{} 1 a", &digest[1..])));
            assert!(!parses(&format!("file {digit}{digit}{} 1 a", &digest[2..])));
        }
        assert!(!parses(&format!("exec {digest} 1 a")));
        assert!(parse(format!("petrel-manifest 2 sha256\nexec {digest} 1 a\n").as_bytes()).is_ok());
        assert_eq!(
            parse(b"petrel-manifest 3 blake3\n"),
            Err(Malformed::Unsupported("manifest version"))
        );
    }
}
