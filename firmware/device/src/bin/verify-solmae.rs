//! Measures `solmae-512` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::trial;
use petrel_solmae::{ParameterSet, Solmae512, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = trial::body(Solmae512::PUBLIC_KEY_BYTES);
    let key = VerifyingKey::<Solmae512>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
