//! The boot loader for `xmss-sha2-10-256`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_xmss::{VerifyingKey, XmssSha2_10_256};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("xmss-sha2-10-256", BodyLayout::Raw, |header, message, signature| {
        VerifyingKey::<XmssSha2_10_256>::from_bytes(keys::inside(header)?)?
            .verify(message, signature)
    })
}
