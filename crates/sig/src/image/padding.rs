//! What `imgtool sign --pad` puts after an image: erased bytes, and a trailer at the slot's end.

use super::ImageError;

/// MCUboot's boot magic, which ends a trailer whose fields are aligned to 8 bytes.
const MAGIC: [u8; 16] = 0x8079b62c_0f505235_7fefd260_f395c277_u128.to_le_bytes();
/// With any other alignment, a trailer ends with the alignment as a 16-bit number, and then these
/// bytes.
const ALIGNED_MAGIC: [u8; 14] = *b"\x2d\xe1\x5d\x29\x41\x0b\x8d\x77\x67\x9c\x11\x0f\x1f\x8a";
/// The trailer of a swap has three status words for each sector, of which MCUboot allows 128 by
/// default, and four more fields of a word each.
const TRAILER_WORDS: usize = 3 * 128 + 4;

/// The alignment of the fields in the trailer that `padding` ends with, if it has one.
fn trailer_alignment(padding: &[u8]) -> Option<usize> {
    match padding.last_chunk()? {
        &MAGIC => Some(8),
        [low, high, rest @ ..] if *rest == ALIGNED_MAGIC => {
            Some(u16::from_le_bytes([*low, *high]).into())
        }
        _ => None,
    }
}

/// The length of the trailer that `padding` ends with. An image does not say how its loader is
/// configured, so this is the most that imgtool reserves by default.
fn trailer_bytes(padding: &[u8]) -> usize {
    trailer_alignment(padding).map_or(0, |word| TRAILER_WORDS * word + MAGIC.len().max(word))
}

/// Checks that `padding` holds only erased bytes, and at most what imgtool sets in a trailer: the
/// magic, and the flag `image_ok` before it.
pub(super) fn check(padding: &[u8]) -> Result<(), ImageError> {
    let (fill, image_ok) = match trailer_alignment(padding) {
        Some(word) => (
            &padding[..padding.len() - MAGIC.len()],
            padding.len().checked_sub(MAGIC.len().max(word) + word),
        ),
        None => (padding, None),
    };
    let is_filled_with = |erased: u8| {
        let mut others = fill.iter().enumerate().filter(|(_, byte)| **byte != erased);
        others.all(|(at, &byte)| Some(at) == image_ok && byte == 1)
    };
    if is_filled_with(0xff) || is_filled_with(0) { Ok(()) } else { Err(ImageError::BytesFollow) }
}

/// Checks that checked `padding` can give up `bytes` at its start, so that the file keeps its size
/// when the image before it grows.
pub(super) fn check_room(padding: &[u8], bytes: usize) -> Result<(), ImageError> {
    match trailer_bytes(padding) {
        _ if padding.is_empty() || bytes == 0 => Ok(()),
        trailer if bytes + trailer <= padding.len() => Ok(()),
        0 => Err(ImageError::NoRoomInFill),
        _ => Err(ImageError::NoRoom),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trailer_grows_with_the_alignment_that_its_magic_names() {
        assert_eq!(trailer_bytes(&MAGIC), 3120);
        assert_eq!(trailer_bytes(&[&[32, 0], &ALIGNED_MAGIC[..]].concat()), 12_448);
        assert_eq!(trailer_bytes(&[0xff; 16]), 0);
    }
}
