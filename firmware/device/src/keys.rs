//! The two places outside the chip where a key's body can be. Its header is always inside the chip.

use petrel_boot::{FlashSource, OnePass};
use petrel_core::device::{KeyHeader, KeyPin};
use petrel_core::{KeySource, SchemeError};
use petrel_wave::{KeyLayout, ParameterSet, verify_from_source};

use crate::board::{self, Flash};

/// The body in the external flash. Whoever can rewrite that flash chooses what it says.
pub fn outside_unchecked() -> impl KeySource {
    FlashSource::new(Flash::EXTERNAL, board::key_base().saturating_add(KeyHeader::BYTES as u32))
}

/// Runs `verify` on the body in the external flash, and holds that body to the header.
///
/// # Errors
/// If the body is another, or as `verify`.
pub fn outside(
    header: &KeyHeader,
    verify: impl FnOnce(&mut dyn KeySource) -> Result<(), SchemeError>,
) -> Result<(), SchemeError> {
    header.body().guard(&mut outside_unchecked(), verify)
}

/// The raw key that arrives on the serial line, which is asked for anew at each offset 0.
pub fn serial_line() -> impl KeySource {
    Restarting { open: || board::request_key().map(OnePass::new), stream: None }
}

struct Restarting<O, S> {
    open: O,
    stream: Option<S>,
}

impl<O: Fn() -> Result<S, SchemeError>, S: KeySource> KeySource for Restarting<O, S> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        if offset == 0 {
            self.stream = Some((self.open)()?);
        }
        self.stream.as_mut().ok_or(SchemeError::KeySource)?.read(offset, buffer)
    }
}

/// Verifies under a raw Wavelet key that arrives on the serial line, and holds that key to the
/// hash in the fingerprint.
///
/// # Errors
/// If the key is another, or the signature is invalid.
pub fn verify_streamed<P: ParameterSet>(
    header: &KeyHeader,
    message: &[u8],
    signature: &[u8],
) -> Result<(), SchemeError> {
    let pin = KeyPin::new(P::PUBLIC_KEY_BYTES, header.key_sha256());
    pin.guard(&mut OnePass::new(board::request_key()?), |key| {
        verify_from_source::<P>(key, KeyLayout::Compact, message, signature)
    })
}
