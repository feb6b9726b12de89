//! Trits as bytes: three encodings, and the signature.

pub(crate) mod bitsliced;
pub(crate) mod compact;
#[cfg(feature = "alloc")]
mod signature;
mod tmr;

#[cfg(feature = "alloc")]
pub use signature::Signature;
pub(crate) use tmr::THREE_TMR;
#[cfg(feature = "std")]
pub(crate) use tmr::THREE_TMR_ENCODER;
#[cfg(feature = "measure")]
pub(crate) use tmr::{TWO_TMR, TWO_TMR_ENCODER};
