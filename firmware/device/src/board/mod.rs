//! The emulated board: its memory, its console, and the ends of a program.
#![allow(unsafe_code)]

mod flash;
mod host_file;

use core::fmt::{self, Write};
use core::ops::Range;
use core::panic::PanicInfo;

use cortex_m_rt::{ExceptionFrame, exception};
use cortex_m_semihosting::{debug, hio};
use petrel_core::SchemeError;

pub use self::flash::Flash;
use self::host_file::HostFile;
use crate::{layout, meter};

/// The slot for the key, or for its header.
pub fn key_slot() -> &'static [u8] {
    mapped(layout::KEY)
}

/// Where the key starts in the external flash.
pub fn key_base() -> u32 {
    u32::from_le_bytes(mapped(layout::KEY_BASE).as_chunks().0[0])
}

/// The slot for the signature.
pub fn signature_slot() -> &'static [u8] {
    mapped(layout::SIGNATURE)
}

/// Whether the image has run well before.
pub fn is_confirmed() -> bool {
    mapped(layout::CONFIRMATION) == [0; 4]
}

fn mapped(slot: Range<usize>) -> &'static [u8] {
    // SAFETY: the callers name slots of the internal flash, which is mapped, and of which only
    // the counter's pages are ever written.
    unsafe { core::slice::from_raw_parts(slot.start as *const u8, slot.len()) }
}

/// Asks for the key on the serial line, and gives the function that receives it.
///
/// # Errors
/// If nobody answers.
pub fn request_key() -> Result<impl FnMut(&mut [u8]) -> Result<(), SchemeError>, SchemeError> {
    let line = HostFile::open(layout::STREAM_FILE).ok_or(SchemeError::KeySource)?;
    Ok(move |buffer: &mut [u8]| {
        meter::count_key_bytes(buffer.len());
        line.read(buffer).ok_or(SchemeError::KeySource)
    })
}

/// Writes a line to the emulator's standard output.
pub fn say(line: fmt::Arguments<'_>) {
    if let Ok(mut console) = hio::hstdout() {
        _ = writeln!(console, "{line}");
    }
}

/// Ends the emulator, with the status 0 for `success` and 1 otherwise.
pub fn power_off(success: bool) -> ! {
    loop {
        debug::exit(if success { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

/// Hands the chip to the image, which must have been checked.
pub(crate) fn start_image() -> ! {
    // SAFETY: the image's signer vouches that it starts with a vector table, and nothing of the
    // loader is used again.
    unsafe {
        (*cortex_m::peripheral::SCB::PTR).vtor.write(layout::IMAGE.start as u32);
        cortex_m::asm::bootload(layout::IMAGE.start as *const u32)
    }
}

#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    // Printing the message would link the formatting of every panic, and swell the code sizes.
    say(format_args!("panic"));
    power_off(false)
}

#[exception]
unsafe fn HardFault(_: &ExceptionFrame) -> ! {
    say(format_args!("hard fault"));
    power_off(false)
}
