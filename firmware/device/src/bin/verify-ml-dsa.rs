//! Measures `ml-dsa-44` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::trial;
use petrel_ml_dsa::{MlDsa44, ParameterSet, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = trial::body(MlDsa44::PUBLIC_KEY_BYTES);
    let key = VerifyingKey::<MlDsa44>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
