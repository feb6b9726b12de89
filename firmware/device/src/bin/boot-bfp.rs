//! The boot loader for `wave-128`, with a secret BFP key inside the chip.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_wave::{BfpKeyRef, Wave128};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("wave-128", BodyLayout::Bfp, |header, message, signature| {
        BfpKeyRef::<Wave128>::from_intact_bytes(keys::inside(header)?)?.verify(message, signature)
    })
}
