//! The boot loader for `wavelet-128`, with the key in external flash.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_wave::{KeyLayout, Wavelet128, verify_from_source};

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("wavelet-128", BodyLayout::Bitsliced, |header, message, signature| {
        keys::outside(header, |key| {
            verify_from_source::<Wavelet128>(key, KeyLayout::Bitsliced, message, signature)
        })
    })
}
