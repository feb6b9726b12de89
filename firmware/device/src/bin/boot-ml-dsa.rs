//! The boot loader for `ml-dsa-44`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::ML_DSA_44, |pieces| device::blake3(pieces))
}
