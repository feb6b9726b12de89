//! Measures `k2sn-h10` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_k2sn::VerifyingKey;
use petrel_k2sn::insecure::K2snH10;
use petrel_sig::BodyLayout;

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = keys::inside(&trial::header("k2sn-h10", BodyLayout::Raw)).unwrap();
    let key = VerifyingKey::<K2snH10>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
