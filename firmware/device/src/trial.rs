//! Measures one verification of a bare signature.
//!
//! The signature slot holds a 32-byte message, the signature's length as a word, and the signature.

use petrel_core::SchemeError;
use petrel_core::device::{BodyLayout, KeyHeader};

use crate::{board, meter};

/// The header of the key in the chip.
///
/// # Panics
/// If the host has put another key there.
pub fn header(scheme: &'static str, layout: BodyLayout) -> KeyHeader {
    KeyHeader::parse(board::key_slot(), scheme, false, layout).expect("the host provides this key")
}

/// The body of the key in the chip, unchecked, so that no hash adds to the code's size.
pub fn body(length: usize) -> &'static [u8] {
    &board::key_slot()[KeyHeader::BYTES..][..length]
}

/// Prints the cost of `verify`, and powers off with its verdict. `key_bytes` is the length of a
/// key that it reads from memory, where no driver counts.
///
/// # Panics
/// If the signature slot is malformed.
pub fn run(key_bytes: usize, verify: impl Fn(&[u8], &[u8]) -> Result<(), SchemeError>) -> ! {
    let (message, rest) = board::signature_slot().split_at(32);
    let (length, rest) = rest.split_first_chunk().expect("the slot is longer");
    let signature = &rest[..u32::from_le_bytes(*length) as usize];
    let mut is_valid = false;
    meter::measure(&mut || {
        meter::count_key_bytes(key_bytes);
        is_valid = verify(message, signature).is_ok();
    });
    board::say(format_args!("{}", if is_valid { "valid" } else { "invalid" }));
    board::power_off(is_valid)
}
