//! Measures `wavelet-128` together with the check of its key in external flash.
#![no_std]
#![no_main]

use petrel_core::device::BodyLayout;
use petrel_device::{keys, trial};
use petrel_wave::{KeyLayout, Wavelet128, verify_from_source};

#[cortex_m_rt::entry]
fn main() -> ! {
    let header = trial::header("wavelet-128", BodyLayout::BitslicedTree);
    trial::run(0, |message, signature| {
        keys::outside(&header, |key| {
            verify_from_source::<Wavelet128>(key, KeyLayout::Bitsliced, message, signature)
        })
    })
}
