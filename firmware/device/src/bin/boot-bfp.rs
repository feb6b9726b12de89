//! The boot loader for `wave-128`, with a secret BFP key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::WAVE_128_BFP, |pieces| device::blake3(pieces))
}
