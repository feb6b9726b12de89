//! The boot loader for `solmae-512+ed25519`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_solmae::{Solmae512, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot_hybrid("solmae-512+ed25519", BodyLayout::Raw, |header, message, signature| {
        VerifyingKey::<Solmae512>::from_bytes(keys::inside(header)?)?.verify(message, signature)
    })
}
