//! Measures `k2sn-h10` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::trial;
use petrel_k2sn::insecure::K2snH10;
use petrel_k2sn::{ParameterSet, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = trial::body(K2snH10::PUBLIC_KEY_BYTES);
    let key = VerifyingKey::<K2snH10>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
