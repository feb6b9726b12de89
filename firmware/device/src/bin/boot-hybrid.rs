//! The boot loader for `solmae-512+ed25519`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(const { &device::SOLMAE_512.or_hybrid() }, |pieces| device::blake3(pieces))
}
