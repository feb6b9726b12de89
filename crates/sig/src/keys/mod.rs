//! Keys of any scheme, and their files.
//!
//! A secret key has one road from its file to its use: [`LockedKey`], then [`UnlockedKey`], then a
//! `Signer`. A public key has another: [`PublicKeyFile`], then [`VerifyingKey`].

mod flash;
#[cfg(feature = "std")]
mod locked;
#[cfg(feature = "std")]
mod new_key;
#[cfg(feature = "std")]
mod pem;
#[cfg(feature = "std")]
mod precomputed;
#[cfg(feature = "std")]
mod protection;
mod public;
#[cfg(feature = "std")]
mod rewrite;
#[cfg(feature = "std")]
mod secret_start;
#[cfg(feature = "std")]
mod signing;
#[cfg(feature = "std")]
mod state;
#[cfg(feature = "std")]
mod unlocked;
mod verifying;

use core::fmt;

use petrel_core::{Fingerprint, RESERVED_PREFIX};

pub use flash::FlashKey;
pub use public::PublicKeyFile;
pub use verifying::VerifyingKey;
#[cfg(feature = "std")]
pub use {
    locked::LockedKey,
    new_key::{NewKey, Origin},
    pem::scheme_of_pem,
    precomputed::PrecomputedKey,
    signing::SigningKey,
    unlocked::UnlockedKey,
};
#[cfg(feature = "std")]
pub(crate) use {
    rewrite::KeyRewrite,
    secret_start::{SECRET_START_BYTES, starts_as_secret_key},
    state::State,
};

use crate::error::{Cause, Error};
use crate::schemes::Scheme;

/// Refuses a raw message that starts with the reserved prefix, since its signature could pass for
/// that of a statement or of a hybrid's half.
pub(crate) fn unreserved(message: &[u8], refusal: Cause) -> Result<&[u8], Error> {
    if message.starts_with(&RESERVED_PREFIX) { Err(refusal.into()) } else { Ok(message) }
}

/// The `Debug` form of every key: nothing secret, and nothing long.
pub(crate) fn describe(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    scheme: Scheme,
    fingerprint: Fingerprint,
) -> fmt::Result {
    f.debug_struct(name)
        .field("scheme", &scheme)
        .field("fingerprint", &fingerprint)
        .finish_non_exhaustive()
}
