//! The error of every scheme crate.

use core::fmt;

/// Why an operation of a scheme failed. A text in a variant is for people, and may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The signature is malformed, or is not this key's signature on this message.
    InvalidSignature,
    /// The bytes are not a public key of this parameter set.
    InvalidPublicKey(&'static str),
    /// The bytes are not a secret key of this parameter set.
    InvalidSecretKey(&'static str),
    /// The caller's parameters are out of range or too weak.
    InvalidParameters(&'static str),
    /// The random source failed.
    RandomSource,
    /// A [`KeySource`](crate::KeySource) could not supply the bytes asked for.
    KeySource,
    /// The signer's own check of its result failed, so the result was withheld.
    SigningFault,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidSignature => f.write_str("the signature is invalid"),
            Self::InvalidPublicKey(why) => write!(f, "invalid public key: {why}"),
            Self::InvalidSecretKey(why) => write!(f, "invalid secret key: {why}"),
            Self::InvalidParameters(why) => write!(f, "invalid parameters: {why}"),
            Self::RandomSource => f.write_str("the random source failed"),
            Self::KeySource => f.write_str("the key could not be read from its source"),
            Self::SigningFault => f.write_str("signing gave a wrong result, which was withheld"),
        }
    }
}

impl core::error::Error for Error {}

impl From<Error> for signature::Error {
    fn from(_: Error) -> Self {
        Self::new()
    }
}
