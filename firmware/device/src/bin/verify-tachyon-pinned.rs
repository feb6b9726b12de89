//! Measures `tachyon-l1` together with the check of its key in external flash.
#![no_std]
#![no_main]

use petrel_core::device::BodyLayout;
use petrel_device::{keys, trial};
use petrel_tachyon::{TachyonL1, verify_from_source};

#[cortex_m_rt::entry]
fn main() -> ! {
    let header = trial::header("tachyon-l1", BodyLayout::RawTree);
    trial::run(0, |message, signature| {
        keys::outside(&header, |key| verify_from_source::<TachyonL1>(key, message, signature))
    })
}
