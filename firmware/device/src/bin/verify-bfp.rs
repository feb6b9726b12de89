//! Measures `wave-128` under a BFP key, which is read in place.
#![no_std]
#![no_main]

use petrel_device::trial;
use petrel_wave::{BfpKeyRef, FullForm, Wave128};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = trial::body(Wave128::BFP_KEY_BYTES);
    let key = BfpKeyRef::<Wave128>::from_intact_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
