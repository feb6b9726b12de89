//! The boot loader for `ml-dsa-44`, with the key inside the chip.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_ml_dsa::{MlDsa44, VerifyingKey};
use petrel_sig::BodyLayout;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("ml-dsa-44", BodyLayout::Raw, |header, message, signature| {
        VerifyingKey::<MlDsa44>::from_bytes(keys::inside(header)?)?.verify(message, signature)
    })
}
