//! Decides whether an image may run.

use core::fmt;

use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};
use petrel_sig::{
    Content, DeviceKey, FormatError, Hasher, KeySource, Policy, Rejection, SchemeError,
    SignatureFile,
};

use crate::{CounterFault, FlashSource, RollbackCounter};

/// The signature must at least cover the stack pointer and the entry point.
const SHORTEST_IMAGE: usize = 8;
const PIECE_BYTES: usize = 1024;

/// Why an image must not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The device's key is missing, damaged or of another scheme.
    Key,
    /// The signature slot does not start with a binary signature file.
    SignatureFile(FormatError),
    /// The signature does not vouch for this image.
    Policy(Rejection),
    /// The signed length is too short for a program, or too long for the slot.
    ImageLength,
    /// The image's flash failed.
    ImageUnreadable,
    /// The rollback counter could not be read or raised.
    Counter(CounterFault),
}

/// Accepts the image at the start of `image` if `key` signed it for `purpose`, with a counter no
/// lower than the stored one. It then raises the stored counter to the image's, and returns that.
///
/// `signature` starts with what `petrel sign --binary` wrote. Neither it nor `image` may change
/// between this call and the jump, so both belong inside the chip.
///
/// # Errors
/// If the image must not run. Only an accepted image moves the counter.
pub fn check<F: Fn(&[u8], &[u8]) -> Result<(), SchemeError>>(
    key: &DeviceKey<F>,
    purpose: &str,
    signature: &[u8],
    image: &mut impl ReadNorFlash,
    counter: &mut RollbackCounter<impl NorFlash>,
) -> Result<u64, Refusal> {
    let file = SignatureFile::parse_prefix(signature).map_err(Refusal::SignatureFile)?;
    let policy = Policy::new().purpose(purpose).min_counter(counter.read()?);
    let keys = [key];
    let pending = policy.check(file, &keys)?;

    // This length is a hint: `finish` holds the content to a length that was verified.
    let length = file
        .statements()
        .find(|signed| signed.signer() == key.fingerprint() && signed.purpose() == purpose)
        .and_then(|signed| usize::try_from(signed.length()).ok())
        .filter(|length| (SHORTEST_IMAGE..=image.capacity()).contains(length))
        .ok_or(Refusal::ImageLength)?;
    let content = hash(image, length, || pending.hasher())?;

    let signed = pending.finish(&content)?.statements().map(|signed| signed.counter()).min();
    let signed = signed.ok_or(Rejection::UnknownSigner)?;
    counter.raise(signed)?;
    Ok(signed)
}

// Not inlined, so that the hasher and the verifier share one stretch of stack.
#[inline(never)]
fn hash(
    image: &mut impl ReadNorFlash,
    length: usize,
    start: impl FnOnce() -> Hasher,
) -> Result<Content, Refusal> {
    let (mut image, mut hasher) = (FlashSource::new(image, 0), start());
    let mut buffer = [0; PIECE_BYTES];
    for offset in (0..length).step_by(PIECE_BYTES) {
        let piece = &mut buffer[..PIECE_BYTES.min(length - offset)];
        image.read(offset, piece).map_err(|_| Refusal::ImageUnreadable)?;
        hasher.update(piece);
    }
    Ok(hasher.finish())
}

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        Self::Policy(rejection)
    }
}

impl From<CounterFault> for Refusal {
    fn from(fault: CounterFault) -> Self {
        Self::Counter(fault)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key => f.write_str("the device's key is missing, damaged or of another scheme"),
            Self::SignatureFile(error) => write!(f, "no signature file: {error}"),
            Self::Policy(rejection) => rejection.fmt(f),
            Self::ImageLength => f.write_str("the signed length does not suit the image slot"),
            Self::ImageUnreadable => f.write_str("the image could not be read"),
            Self::Counter(fault) => fault.fmt(f),
        }
    }
}

impl core::error::Error for Refusal {}
