//! petrel-core's rollback counter, on a flash with an `embedded-storage` driver.

use embedded_storage::nor_flash::NorFlash;
pub use petrel_core::device::CounterFault;
use petrel_core::device::{Counter, CounterFlash};

/// The lowest counter that an image may have. It is 0 while its pages are erased.
#[derive(Debug)]
pub struct RollbackCounter<F> {
    flash: F,
    base: u32,
}

impl<F: NorFlash> RollbackCounter<F> {
    const WORD_BYTES: usize =
        if F::READ_SIZE > F::WRITE_SIZE { F::READ_SIZE } else { F::WRITE_SIZE };

    /// Uses the two erase pages from `base` on, which nothing else may write. The flash's read and
    /// write sizes may be powers of two up to 512. Every call fails unless `base` starts a page.
    pub fn new(flash: F, base: u32) -> Self {
        const {
            assert!(F::READ_SIZE.is_power_of_two() && F::WRITE_SIZE.is_power_of_two());
            assert!(Self::WORD_BYTES <= 512);
        }
        Self { flash, base }
    }

    /// As [`Counter::read`].
    ///
    /// # Errors
    /// As there, and unless the base starts two pages of the flash.
    pub fn read(&mut self) -> Result<u64, CounterFault> {
        self.counter()?.read()
    }

    /// As [`Counter::raise`].
    ///
    /// # Errors
    /// As there, and unless the base starts two pages of the flash.
    pub fn raise(&mut self, value: u64) -> Result<(), CounterFault> {
        self.counter()?.raise(value)
    }

    fn counter(&mut self) -> Result<Counter<Pages<'_, F>>, CounterFault> {
        let end = self.base.checked_add(2 * F::ERASE_SIZE as u32);
        let is_within = end.is_some_and(|end| end as usize <= self.flash.capacity());
        if !is_within || !(self.base as usize).is_multiple_of(F::ERASE_SIZE) {
            return Err(CounterFault);
        }
        Counter::new(Pages(self), F::ERASE_SIZE, Self::WORD_BYTES).ok_or(CounterFault)
    }
}

struct Pages<'a, F>(&'a mut RollbackCounter<F>);

impl<F: NorFlash> CounterFlash for Pages<'_, F> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault> {
        self.0.flash.read(self.0.base + offset as u32, buffer).map_err(|_| CounterFault)
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault> {
        self.0.flash.write(self.0.base + offset as u32, bytes).map_err(|_| CounterFault)
    }

    fn erase(&mut self, offset: usize) -> Result<(), CounterFault> {
        let start = self.0.base + offset as u32;
        self.0.flash.erase(start, start + F::ERASE_SIZE as u32).map_err(|_| CounterFault)
    }
}
