//! Gives petrel-core's boot decision the image in flash, and keeps the rollback counter.

use core::fmt;

use embedded_storage::nor_flash::{NorFlash, ReadNorFlash};
use petrel_core::device::{self, ImageRefusal, KeyList};
use petrel_core::{Content, KeySource, Policy, SignatureFile};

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
    /// The signature does not vouch for this image.
    Image(ImageRefusal),
    /// The image is signed, but its agreed counter is below the stored one.
    Rollback,
    /// The rollback counter could not be read or raised.
    Counter(CounterFault),
}

/// Gives an image's pieces to its argument.
pub type Pieces<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&[u8])) -> Result<(), ImageRefusal>;

/// The one digest that a loader links, such as `|pieces| device::sha256(pieces)`.
pub type Hash = fn(Pieces<'_>) -> Result<Content, ImageRefusal>;

/// An image that may run.
#[derive(Clone, Copy, Debug)]
pub struct Accepted(u64);

impl Accepted {
    /// The counter that its signers agree on.
    pub fn counter(self) -> u64 {
        self.0
    }

    /// Refuses older images from now on. Call it only once this one has run well: until then an
    /// update that fails can fall back.
    ///
    /// # Errors
    /// If the counter could not be raised.
    pub fn confirm(self, counter: &mut RollbackCounter<impl NorFlash>) -> Result<(), Refusal> {
        Ok(counter.raise(self.0)?)
    }
}

/// Accepts the image at the start of `image` if `keys` signed it as `policy` requires, with a
/// counter no lower than the policy's minimum or the stored one. It writes nothing.
///
/// `signature` starts with what `petrel sign --binary` wrote. Neither it nor `image` may change
/// between this call and the jump, so both belong inside the chip.
///
/// # Errors
/// If the image must not run.
pub fn accept(
    keys: &impl KeyList,
    policy: Policy<'_>,
    signature: &[u8],
    image: &mut impl ReadNorFlash,
    hash: Hash,
    counter: &mut RollbackCounter<impl NorFlash>,
) -> Result<Accepted, Refusal> {
    let stored = counter.read()?;
    let file = SignatureFile::parse_prefix(signature).map_err(ImageRefusal::SignatureFile);
    let content = |length| hash(&mut |take| read(image, length, take));
    let verified = file.and_then(|file| device::check(keys, &policy, file, content));
    let agreed = verified?.agreed_counter();
    if agreed < stored { Err(Refusal::Rollback) } else { Ok(Accepted(agreed)) }
}

fn read(
    image: &mut impl ReadNorFlash,
    length: u64,
    take: &mut dyn FnMut(&[u8]),
) -> Result<(), ImageRefusal> {
    let suits = |length: &usize| (SHORTEST_IMAGE..=image.capacity()).contains(length);
    let length = usize::try_from(length).ok().filter(suits).ok_or(ImageRefusal::Length)?;
    let (mut image, mut buffer) = (FlashSource::new(image, 0), [0; PIECE_BYTES]);
    for offset in (0..length).step_by(PIECE_BYTES) {
        let piece = &mut buffer[..PIECE_BYTES.min(length - offset)];
        image.read(offset, piece).map_err(|_| ImageRefusal::Unreadable)?;
        take(piece);
    }
    Ok(())
}

impl From<ImageRefusal> for Refusal {
    fn from(refusal: ImageRefusal) -> Self {
        Self::Image(refusal)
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
            Self::Image(refusal) => refusal.fmt(f),
            Self::Rollback => f.write_str("its counter is too low: a later release has run"),
            Self::Counter(fault) => fault.fmt(f),
        }
    }
}

impl core::error::Error for Refusal {}
