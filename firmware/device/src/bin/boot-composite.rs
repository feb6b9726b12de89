//! The boot loader for `mldsa44-ed25519-sha512`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::MLDSA44_ED25519_SHA512, |pieces| device::blake3(pieces))
}
