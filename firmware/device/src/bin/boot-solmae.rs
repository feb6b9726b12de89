//! The boot loader for `solmae-512`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::SOLMAE_512, |pieces| device::blake3(pieces))
}
