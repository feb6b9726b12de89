//! The boot loader for `wavelet-128`, with the key on a one-pass stream.
#![no_std]
#![no_main]

use petrel_device::{keys, loader};
use petrel_sig::BodyLayout;
use petrel_wave::Wavelet128;

#[cortex_m_rt::entry]
fn main() -> ! {
    loader::boot("wavelet-128", BodyLayout::Bitsliced, keys::verify_streamed::<Wavelet128>)
}
