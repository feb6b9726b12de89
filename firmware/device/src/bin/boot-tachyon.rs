//! The boot loader for `tachyon-l1`, with the key in external flash.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_tachyon::{TachyonL1, verify_from_source};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("tachyon-l1", BodyLayout::Raw, |header, message, signature| {
        keys::outside(header, |key| verify_from_source::<TachyonL1>(key, message, signature))
    })
}
