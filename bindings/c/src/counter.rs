//! The rollback counter, on the firmware's own flash driver.

use core::ffi::c_void;

use petrel_core::device::{Counter, CounterFault, CounterFlash};

use crate::device::run;
use crate::pointers::required;
use crate::status::*;

/// Two erase pages for a rollback counter, which nothing else may write. Offsets count from the
/// start of the first. Offsets and lengths are whole words, and buffers are aligned to 8 bytes.
/// Each function returns false if the flash fails.
#[repr(C)]
pub struct petrel_counter_flash {
    /// `sizeof(petrel_counter_flash)`.
    pub size: usize,
    /// The length of a page: a multiple of 32 and of `word_bytes`.
    pub page_bytes: usize,
    /// The least that can be both read and written: a power of two up to 512.
    pub word_bytes: usize,
    /// Erased flash must read as 0xFF or as 0x00. An ECC error must give false, not a bus fault.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: usize,
            buffer: *mut u8,
            buffer_len: usize,
        ) -> bool,
    >,
    /// Programs words that read as erased. It may refuse one that an earlier write has torn.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: usize,
            bytes: *const u8,
            bytes_len: usize,
        ) -> bool,
    >,
    /// Erases the page that starts at `offset`.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: usize) -> bool>,
    /// For those three.
    pub context: *mut c_void,
}

/// Stores the counter in `*value`: 0 while its pages are erased. It writes nothing to the flash.
/// It is never below the value of a raise that has finished: the status is `PETREL_IO` if reads
/// fail that may hide a greater one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_counter_read(
    flash: *const petrel_counter_flash,
    value: *mut u64,
) -> petrel_status {
    run(|| {
        // SAFETY: the caller promises that `flash` is readable for the size that it starts with and
        // `value` is writable. Either may be null instead.
        let (mut counter, value) = unsafe { (open(flash)?, value.as_mut()) };
        *value.ok_or(PETREL_BAD_ARGUMENT)? = counter.read().map_err(|_| PETREL_IO)?;
        Ok(())
    })
}

/// Makes the counter at least `value`. After a power cut or `PETREL_IO` it has its old value or the
/// new one. Nothing is written if both pages hold the value already, and otherwise each page is
/// erased at most once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_counter_raise(
    flash: *const petrel_counter_flash,
    value: u64,
) -> petrel_status {
    // SAFETY: the caller promises that `flash` is null, or readable for the size that it starts
    // with.
    run(|| unsafe { open(flash) }?.raise(value).map_err(|_| PETREL_IO))
}

/// `flash` must be null, or valid for `'a` and for the size that it starts with.
unsafe fn open<'a>(
    flash: *const petrel_counter_flash,
) -> Result<Counter<Driver<'a>>, petrel_status> {
    // SAFETY: the caller promises that `flash` is null, or readable for at least the size that it
    // starts with.
    if *unsafe { required(flash.cast::<usize>()) }? != size_of::<petrel_counter_flash>() {
        return Err(PETREL_BAD_ARGUMENT);
    }
    // SAFETY: `flash` is valid for that size, which is the whole structure's.
    let flash = unsafe { required(flash) }?;
    let is_complete = flash.read.is_some() && flash.write.is_some() && flash.erase.is_some();
    let counter = Counter::new(Driver(flash), flash.page_bytes, flash.word_bytes);
    counter.filter(|_| is_complete).ok_or(PETREL_BAD_ARGUMENT)
}

struct Driver<'a>(&'a petrel_counter_flash);

fn outcome(has_succeeded: Option<bool>) -> Result<(), CounterFault> {
    if has_succeeded == Some(true) { Ok(()) } else { Err(CounterFault) }
}

impl CounterFlash for Driver<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault> {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len());
        // SAFETY: the caller promises that `read` takes the flash's `context`, and `start` is
        // `buffer`, which is writable for `length` bytes.
        outcome(self.0.read.map(|read| unsafe { read(self.0.context, offset, start, length) }))
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault> {
        let (start, length) = (bytes.as_ptr(), bytes.len());
        // SAFETY: the caller promises that `write` takes the flash's `context`, and `start` is
        // `bytes`, which is readable for `length` bytes.
        outcome(self.0.write.map(|write| unsafe { write(self.0.context, offset, start, length) }))
    }

    fn erase(&mut self, offset: usize) -> Result<(), CounterFault> {
        // SAFETY: the caller promises that `erase` takes the flash's `context`.
        outcome(self.0.erase.map(|erase| unsafe { erase(self.0.context, offset) }))
    }
}
