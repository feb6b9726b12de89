//! Measures `ml-dsa-44` under a parsed key.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_ml_dsa::{MlDsa44, VerifyingKey};
use petrel_sig::BodyLayout;

#[cortex_m_rt::entry]
fn main() -> ! {
    let body = keys::inside(&trial::header("ml-dsa-44", BodyLayout::Raw)).unwrap();
    let key = VerifyingKey::<MlDsa44>::from_bytes(body).unwrap();
    trial::run(body.len(), |message, signature| key.verify(message, signature))
}
