//! The boot loader for `wavelet-128`, with the key in external flash.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::{keys, loader};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot_from(
        &device::WAVELET_128,
        |pieces| device::blake3(pieces),
        keys::outside_unchecked,
    )
}
