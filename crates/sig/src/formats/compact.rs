//! Removes the layout from an armoured text, in place. Layout is white space, in the forms that
//! "Container" in docs/spec/formats.md lists.
//!
//! The text may be a secret. Branches and addresses here depend on where its layout lies, and never
//! on the value of a Base64 digit.

use alloc::vec::Vec;

use petrel_base::secret::wipe;
use zeroize::Zeroizing;

use super::text;

const PIECE_BYTES: usize = 4096;

/// `file` as UTF-8, without white space and without the two-character escapes `\n` and `\r`.
pub(crate) fn compact(mut file: Zeroizing<Vec<u8>>) -> Zeroizing<Vec<u8>> {
    text::decode(&mut file);
    let (mut piece, mut length, mut is_plain) = ([0; PIECE_BYTES], 0, true);
    for start in (0..file.len()).step_by(PIECE_BYTES) {
        let count =
            without_ascii_space(&file[start..file.len().min(start + PIECE_BYTES)], &mut piece);
        file[length..][..count].copy_from_slice(&piece[..count]);
        is_plain &= piece[..count].is_ascii() && memchr::memchr(b'\\', &piece[..count]).is_none();
        length += count;
    }
    wipe(&mut piece);
    if !is_plain {
        length = without_other_layout(&mut file[..length]);
    }
    truncate(&mut file, length);
    file
}

/// Where in the UTF-8 `text` the byte lies that [`compact`] puts at `position`.
#[cfg(feature = "std")]
pub(super) fn offset_of(text: &[u8], mut position: usize) -> usize {
    let mut offset = 0;
    while let Some(&byte) = text.get(offset) {
        match layout_bytes(&text[offset..]).max(matches!(byte, b' ' | 9..=13).into()) {
            0 if position == 0 => break,
            0 => (offset, position) = (offset + 1, position - 1),
            layout => offset += layout,
        }
    }
    offset
}

/// Cuts `bytes` to `length`, and wipes what is cut off.
pub(super) fn truncate(bytes: &mut Vec<u8>, length: usize) {
    wipe(&mut bytes[length..]);
    bytes.truncate(length);
}

/// Copies `rest` to `text` without its ASCII white space, and returns the number of bytes copied.
fn without_ascii_space(mut rest: &[u8], text: &mut [u8; PIECE_BYTES]) -> usize {
    let mut length = 0;
    while let Some((&byte, after)) = rest.split_first() {
        text[length] = byte;
        // Tab, line feed, vertical tab, form feed and carriage return are 9 to 13.
        length += usize::from((byte != b' ') & (byte.wrapping_sub(9) > 4));
        rest = after;
        // A fold with no early exit compiles to one vector comparison.
        while let Some((window, after)) = rest.split_first_chunk::<16>()
            && window.iter().fold(true, |printable, &byte| printable & (byte > b' '))
        {
            text[length..][..16].copy_from_slice(window);
            (length, rest) = (length + 16, after);
        }
    }
    length
}

/// Removes Unicode spaces and escaped line breaks, which web pages and environment variables leave,
/// in place. Returns the new length.
fn without_other_layout(text: &mut [u8]) -> usize {
    let (mut read, mut length) = (0, 0);
    while let Some(&byte) = text.get(read) {
        // No Base64 digit passes this test, so none reaches the comparisons after it.
        let skipped =
            if (byte == b'\\') | !byte.is_ascii() { layout_bytes(&text[read..]) } else { 0 };
        text[length] = byte;
        length += usize::from(skipped == 0);
        read += skipped.max(1);
    }
    length
}

/// The length of the layout that starts `text`, or 0.
#[inline(never)]
fn layout_bytes(text: &[u8]) -> usize {
    match text {
        // A line break spelled out, and U+00A0, the no-break space.
        [b'\\', b'n' | b'r', ..] | [0xc2, 0xa0, ..] => 2,
        // The spaces U+2000 to U+200B and U+202F, and the byte order mark of a file that was joined
        // on.
        [0xe2, 0x80, 0x80..=0x8b | 0xaf, ..] | [0xef, 0xbb, 0xbf, ..] => 3,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use petrel_testkit::SeededRng;

    use super::*;

    #[test]
    fn only_white_space_is_dropped_from_ascii() {
        let mut rng = SeededRng::new(1);
        for length in (0..3000).map(|round| round % 100).chain(PIECE_BYTES - 20..PIECE_BYTES + 40) {
            let odd = 1 + rng.below(20);
            let mut byte = || if rng.below(odd) == 0 { rng.below(0x24) } else { rng.below(0x5c) };
            let mut file: Vec<_> = (0..length).map(|_| byte() as u8).collect();
            let compacted = compact(file.clone().into());
            file.retain(|byte| !b" \t\n\x0b\x0c\r".contains(byte));
            assert_eq!(*compacted, file);
        }
    }

    #[test]
    fn other_layout_is_dropped_and_other_characters_stay() {
        let text = "a\\n\\rb\u{a0}\u{2000}\u{200b}\u{202f}\u{feff}c\\t\u{a1}\u{200c}\\";
        assert_eq!(*compact(text.as_bytes().to_vec().into()), "abc\\t\u{a1}\u{200c}\\".as_bytes());
    }

    #[test]
    fn each_kind_of_layout_is_dropped_when_it_is_the_only_one() {
        for layout in ["\\n", "\u{a0}", &" ".repeat(40)] {
            assert_eq!(*compact(alloc::format!("a{layout}b").into_bytes().into()), b"ab");
        }
    }
}
