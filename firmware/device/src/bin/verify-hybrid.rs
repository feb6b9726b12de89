//! Measures `solmae-512+ed25519` under parsed keys.
#![no_std]
#![no_main]

use petrel_device::{keys, trial};
use petrel_sig::{BodyLayout, DeviceKey};
use petrel_solmae::{Solmae512, VerifyingKey};

#[cortex_m_rt::entry]
fn main() -> ! {
    const ED25519_KEY_BYTES: usize = 32;
    let header = trial::header("solmae-512+ed25519", BodyLayout::Raw);
    let body = keys::inside(&header).unwrap();
    let solmae = VerifyingKey::<Solmae512>::from_bytes(body).unwrap();
    let verify = |message: &[u8], signature: &[u8]| solmae.verify(message, signature);
    let key = DeviceKey::from_header(&header, verify).unwrap();
    trial::run(ED25519_KEY_BYTES + body.len(), |message, signature| {
        key.verify_raw(message, signature)
    })
}
