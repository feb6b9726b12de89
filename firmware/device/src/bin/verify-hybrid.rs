//! Measures `solmae-512+ed25519`, with the check and the decoding of its key.
#![no_std]
#![no_main]

use petrel_core::device::{self, StoredKey};
use petrel_device::{board, trial};

#[cortex_m_rt::entry]
fn main() -> ! {
    const ED25519_KEY_BYTES: usize = 32;
    let key = StoredKey::new(const { &device::SOLMAE_512.or_hybrid() }, board::key_slot()).unwrap();
    trial::run(ED25519_KEY_BYTES + key.header().body().length(), |message, signature| {
        key.verify_raw(message, signature)
    })
}
