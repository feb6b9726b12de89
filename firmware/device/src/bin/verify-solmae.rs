//! Measures `solmae-512` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_sig::BodyLayout;
use petrel_solmae::{Solmae512, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = keys::inside(&trial::header("solmae-512", BodyLayout::Raw)).unwrap();
    let key = VerifyingKey::<Solmae512>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
