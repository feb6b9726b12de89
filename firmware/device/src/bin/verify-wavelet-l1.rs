//! Measures `wavelet-l1` under a key in external flash that is taken on trust.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_wave::{KeyLayout, WaveletL1, verify_from_source};

#[cortex_m_rt::entry]
fn main() -> ! {
    trial::run(0, |message, signature| {
        let key = &mut keys::outside_unchecked();
        verify_from_source::<WaveletL1>(key, KeyLayout::Bitsliced, message, signature)
    })
}
