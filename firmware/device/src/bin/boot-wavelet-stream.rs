//! The boot loader for `wavelet-128`, with the key on a one-pass stream.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::{keys, loader};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot_from(
        &device::WAVELET_128_STREAMED,
        |pieces| device::blake3(pieces),
        keys::serial_line,
    )
}
