//! The boot loader for `k2sn-h10`, with the key inside the chip.
//!
//! **One signature lets anyone forge.** This is for comparing costs, never for a product.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_k2sn::VerifyingKey;
use petrel_k2sn::insecure::K2snH10;
use petrel_sig::BodyLayout;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("k2sn-h10", BodyLayout::Raw, |header, message, signature| {
        VerifyingKey::<K2snH10>::from_bytes(keys::inside(header)?)?.verify(message, signature)
    })
}
