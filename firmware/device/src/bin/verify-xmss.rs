//! Measures `xmss-sha2-10-256` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::trial;
use petrel_xmss::{ParameterSet, VerifyingKey, XmssSha2_10_256};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = trial::body(XmssSha2_10_256::PUBLIC_KEY_BYTES);
    let key = VerifyingKey::<XmssSha2_10_256>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
