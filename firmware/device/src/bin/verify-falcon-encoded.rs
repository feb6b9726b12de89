//! Measures the peer, Falcon-512 of the `fn-dsa` crate, together with the parsing of its key.
#![no_std]
#![no_main]

use fn_dsa_vrfy::{
    DOMAIN_NONE, FN_DSA_LOGN_512, HASH_ID_RAW, VerifyingKey, VerifyingKey512, vrfy_key_size,
};
use petrel_core::SchemeError;
use petrel_device::{board, trial};

#[cortex_m_rt::entry]
fn main() -> ! {
    let bytes = &board::key_slot()[..vrfy_key_size(FN_DSA_LOGN_512)];
    trial::run(bytes.len(), |message, signature| {
        let key = VerifyingKey512::decode(bytes).ok_or(SchemeError::KeySource)?;
        let is_valid = key.verify(signature, &DOMAIN_NONE, &HASH_ID_RAW, message);
        is_valid.then_some(()).ok_or(SchemeError::InvalidSignature)
    })
}
