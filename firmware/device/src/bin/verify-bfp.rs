//! Measures `wave-128` under a BFP key, which is read in place.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_sig::BodyLayout;
use petrel_wave::{BfpKeyRef, Wave128};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = keys::inside(&trial::header("wave-128", BodyLayout::Bfp)).unwrap();
    let key = BfpKeyRef::<Wave128>::from_intact_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
