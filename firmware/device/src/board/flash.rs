//! NOR flash, played by the emulator's RAM: read and written by words, and erased by pages.

use core::arch::asm;
use core::ops::Range;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

use super::host_file::HostFile;
use crate::{layout, meter};

const BURST_BYTES: usize = 128;

/// A range of the memory map, with offsets from its start.
#[derive(Debug)]
pub struct Flash(Range<usize>);

impl Flash {
    /// The flash beside the chip, for reading. It holds only the key.
    pub const EXTERNAL: Self = Self(layout::EXTERNAL);
    /// The image's slot, for reading.
    pub const IMAGE: Self = Self(layout::IMAGE);
    /// The counter's pages, which alone can be written.
    pub const COUNTER: Self = Self(layout::COUNTER);

    /// Changes a word, here and in the file that outlasts this run.
    fn store(&mut self, offset: u32, word: [u8; 4]) -> Result<(), NorFlashErrorKind> {
        let address = self.0.start + offset as usize;
        if !layout::COUNTER.contains(&address) {
            return Err(NorFlashErrorKind::Other);
        }
        // SAFETY: the callers give a word's boundary, and no reference points into these pages.
        unsafe { (address as *mut [u8; 4]).write_volatile(word) };
        let file = HostFile::open(layout::INTERNAL_FILE);
        file.and_then(|file| file.write_at(address, &word)).ok_or(NorFlashErrorKind::Other)
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        if self.0 == layout::EXTERNAL {
            meter::count_key_bytes(bytes.len());
        }
        // SAFETY: `check_read` found whole words within this range, which is mapped.
        unsafe { copy_words((self.0.start + offset as usize) as *const u32, bytes) };
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        (from..to).step_by(4).try_for_each(|offset| self.store(offset, [0xff; 4]))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        for (offset, new) in (offset..).step_by(4).zip(bytes.as_chunks::<4>().0) {
            let mut old = [0; 4];
            self.read(offset, &mut old)?;
            self.store(offset, core::array::from_fn(|index| old[index] & new[index]))?;
        }
        Ok(())
    }
}

/// Copies in bursts where the buffer's alignment allows. A real chip would use DMA.
///
/// # Safety
/// `source` must be aligned, and readable for as many bytes as `buffer` has.
#[inline(always)]
unsafe fn copy_words(mut source: *const u32, mut buffer: &mut [u8]) {
    if buffer.as_ptr().cast::<u32>().is_aligned() {
        let (bursts, rest) = buffer.as_chunks_mut::<BURST_BYTES>();
        for burst in bursts {
            // SAFETY: both pointers are aligned, and good for the 4 × 8 words that are moved.
            unsafe {
                asm!(
                    ".rept 4",
                    "ldm {from}!, {{r2-r5, r8-r10, r12}}",
                    "stm {to}!, {{r2-r5, r8-r10, r12}}",
                    ".endr",
                    from = inout(reg) source,
                    to = inout(reg) burst.as_mut_ptr() => _,
                    out("r2") _, out("r3") _, out("r4") _, out("r5") _,
                    out("r8") _, out("r9") _, out("r10") _, out("r12") _,
                    options(nostack, preserves_flags),
                );
            }
        }
        buffer = rest;
    }
    for (index, word) in buffer.as_chunks_mut().0.iter_mut().enumerate() {
        // SAFETY: the word is within what the caller promised.
        *word = unsafe { source.add(index).read_volatile() }.to_le_bytes();
    }
}
