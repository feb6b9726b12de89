//! Why an MCUboot image is refused.

use core::fmt;

use crate::kind::ErrorKind;

/// Why an MCUboot image cannot be signed, or does not pass. A text in a variant is for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageError {
    /// The file is no little-endian binary image. The text says what it seems to be.
    Foreign(&'static str),
    /// The image breaks the rule that the text gives.
    Malformed(&'static str),
    /// The image is encrypted, and MCUboot's hook cannot read it.
    Encrypted,
    /// The image is compressed, and would lose its signature as it is installed.
    Compressed,
    /// Signing would void the image's RSA, ECDSA or Ed25519 signature.
    ClassicSignature,
    /// The signature does not fit between a padded image and its trailer.
    NoRoom,
    /// The signature does not fit in the erased bytes that fill an image without a trailer.
    NoRoomInFill,
    /// The image has another key's signature, which signing would drop.
    OtherSigner,
    /// Bytes that are neither padding nor a trailer follow the image, and no signature covers them.
    BytesFollow,
    /// The protected TLVs would be over their limit of 65,535 bytes.
    ProtectedAreaFull,
    /// The output's name ends in `.hex`, which means Intel HEX, but a signed image is binary.
    HexOutput,
    /// The image has no signature of Petrel's.
    Unsigned,
    /// The signature is valid, but the image breaks the rule that the text gives.
    Inconsistent(&'static str),
}

impl ImageError {
    /// The kind of this error, which tells a program what it can do about it.
    pub const fn kind(&self) -> ErrorKind {
        match self {
            Self::ClassicSignature | Self::HexOutput => ErrorKind::Argument,
            Self::OtherSigner => ErrorKind::Conflict,
            Self::BytesFollow => ErrorKind::ContentChanged,
            Self::Unsigned | Self::Inconsistent(_) => ErrorKind::InvalidSignature,
            _ => ErrorKind::Malformed,
        }
    }
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Foreign(what) => {
                return write!(f, "expected a binary MCUboot image, but it is {what}");
            }
            Self::Malformed(rule) => return write!(f, "the MCUboot image is malformed: {rule}"),
            Self::Encrypted => "the image is encrypted, and MCUboot's hook sees no decrypted bytes",
            Self::Compressed => "the image is compressed, and installing it would void a signature",
            Self::ClassicSignature => "the image has a classic signature, which signing would void",
            Self::NoRoom => "the padded image has no room for the signature before its trailer",
            Self::NoRoomInFill => {
                "the image is filled to an alignment and has no trailer, and the signature does not fit in the fill"
            }
            Self::OtherSigner => "the image has another key's signature, and can hold only one",
            Self::BytesFollow => {
                "bytes that are neither padding nor a trailer follow the image, such as a second image, and no signature covers them"
            }
            Self::ProtectedAreaFull => "the protected TLVs would be over the limit of 65,535 bytes",
            Self::HexOutput => "it is named as Intel HEX, but a signed image is binary",
            Self::Unsigned => "the image has no Petrel signature",
            Self::Inconsistent(rule) => rule,
        })
    }
}

impl core::error::Error for ImageError {}
