//! Measures `mldsa44-ed25519-sha512`, with the check and the decoding of its key.
#![no_std]
#![no_main]

use petrel_core::device::{self, StoredKey};
use petrel_device::{board, trial};

#[cortex_m_rt::entry]
fn main() -> ! {
    const ED25519_KEY_BYTES: usize = 32;
    let key = StoredKey::new(&device::MLDSA44_ED25519_SHA512, board::key_slot()).unwrap();
    trial::run(ED25519_KEY_BYTES + key.header().body().length(), |message, signature| {
        key.verify_raw(message, signature)
    })
}
