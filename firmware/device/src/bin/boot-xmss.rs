//! The boot loader for `xmss-sha2-10-256`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::XMSS_SHA2_10_256, |pieces| device::sha512(pieces))
}
