//! Measures `xmss-sha2-10-256` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_sig::BodyLayout;
use petrel_xmss::{VerifyingKey, XmssSha2_10_256};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = keys::inside(&trial::header("xmss-sha2-10-256", BodyLayout::Raw)).unwrap();
    let key = VerifyingKey::<XmssSha2_10_256>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
