//! Measures `wavelet-128` together with the check of its key on a one-pass stream.
#![no_std]
#![no_main]

use petrel_core::device::BodyLayout;
use petrel_device::{keys, trial};
use petrel_wave::Wavelet128;

#[cortex_m_rt::entry]
fn main() -> ! {
    let header = trial::header("wavelet-128", BodyLayout::Bitsliced);
    trial::run(0, |message, signature| {
        keys::verify_streamed::<Wavelet128>(&header, message, signature)
    })
}
