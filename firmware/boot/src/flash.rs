//! Reads any bytes from a flash that serves only whole units.

use embedded_storage::nor_flash::ReadNorFlash;
use petrel_core::{KeySource, SchemeError};

const LARGEST_UNIT: usize = 512;

/// The bytes of a flash from any base address on. Its `READ_SIZE` may be up to 512.
#[derive(Debug)]
pub struct FlashSource<F> {
    flash: F,
    base: u32,
}

impl<F: ReadNorFlash> FlashSource<F> {
    /// Offset 0 of the source is at `base` in `flash`.
    pub fn new(flash: F, base: u32) -> Self {
        const { assert!(0 < F::READ_SIZE && F::READ_SIZE <= LARGEST_UNIT) };
        Self { flash, base }
    }

    /// Only the two ends go through a buffer of their own.
    #[inline(never)]
    fn read_unaligned(&mut self, start: usize, buffer: &mut [u8]) -> Result<(), F::Error> {
        let to_boundary = (F::READ_SIZE - start % F::READ_SIZE) % F::READ_SIZE;
        let (head, rest) = buffer.split_at_mut(to_boundary.min(buffer.len()));
        let (units, tail) = rest.split_at_mut(rest.len() - rest.len() % F::READ_SIZE);
        self.read_within_unit(start, head)?;
        if !units.is_empty() {
            self.flash.read((start + head.len()) as u32, units)?;
        }
        self.read_within_unit(start + head.len() + units.len(), tail)
    }

    fn read_within_unit(&mut self, start: usize, part: &mut [u8]) -> Result<(), F::Error> {
        if !part.is_empty() {
            let (unit, skipped) = (&mut [0; LARGEST_UNIT][..F::READ_SIZE], start % F::READ_SIZE);
            self.flash.read((start - skipped) as u32, unit)?;
            part.copy_from_slice(&unit[skipped..][..part.len()]);
        }
        Ok(())
    }
}

impl<F: ReadNorFlash> KeySource for FlashSource<F> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        let ends_in_flash = |start: &usize| {
            let end = start.checked_add(buffer.len());
            end.is_some_and(|end| end <= self.flash.capacity().min(u32::MAX as usize))
        };
        let start = offset.checked_add(self.base as usize).filter(ends_in_flash);
        let start = start.ok_or(SchemeError::KeySource)?;
        if start.is_multiple_of(F::READ_SIZE) && buffer.len().is_multiple_of(F::READ_SIZE) {
            self.flash.read(start as u32, buffer)
        } else {
            self.read_unaligned(start, buffer)
        }
        .map_err(|_| SchemeError::KeySource)
    }
}
