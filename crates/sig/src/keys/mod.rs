//! Keys of any scheme, and their files.

mod flash;
mod gate;
#[cfg(feature = "std")]
mod pem;
#[cfg(feature = "std")]
mod precomputed;
#[cfg(feature = "std")]
mod protection;
mod public_file;
pub(crate) mod raw;
#[cfg(feature = "std")]
mod secret_file;
#[cfg(feature = "std")]
mod secret_start;
#[cfg(feature = "std")]
mod signing;
#[cfg(feature = "std")]
pub(crate) mod state;
mod verifying;

pub use flash::FlashKey;
pub use public_file::PublicKeyFile;
pub use raw::RawSignature;
#[cfg(feature = "std")]
pub(crate) use secret_start::{SECRET_START_BYTES, starts_as_secret_key};
pub use verifying::VerifyingKey;
#[cfg(feature = "std")]
pub use {precomputed::PrecomputedKey, secret_file::SecretKeyFile, signing::SigningKey};

use core::fmt;

use crate::catalogue::Scheme;
use crate::wire::Fingerprint;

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
