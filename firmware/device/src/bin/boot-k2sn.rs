//! The boot loader for `k2sn-h10`, with the key inside the chip.
//!
//! **One signature lets anyone forge.** This is for comparing costs, never for a product.
#![no_std]
#![no_main]

use petrel_core::device;
use petrel_device::loader;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot(&device::insecure::K2SN_H10, |pieces| device::blake3(pieces))
}
