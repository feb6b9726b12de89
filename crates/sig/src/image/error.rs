//! Why an MCUboot image is refused.

use petrel_core::ErrorKind;

/// Why an MCUboot image cannot be signed, or does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum ImageError {
    #[error("expected a binary MCUboot image, but it is {0}")]
    Foreign(&'static str),
    #[error("the MCUboot image is malformed: {0}")]
    Malformed(&'static str),
    #[error("the image is encrypted, and MCUboot's hook sees no decrypted bytes")]
    Encrypted,
    #[error("the image is marked as not bootable, so MCUboot would refuse it")]
    NotBootable,
    #[error("the image has the unsigned TLV {0:#x}, which MCUboot allows only as a protected one")]
    UnsignedTlv(u16),
    #[error("MCUboot's hook takes only SHA-256, and SHA-512 under a key of level 3 or 5")]
    Digest,
    #[error("the signature would take {length} bytes, and MCUboot's hook reads at most {most}")]
    LongSignature { length: usize, most: usize },
    #[error("the image is compressed, and installing it would void a signature")]
    Compressed,
    #[error("the image has a classic signature, which signing would void")]
    ClassicSignature,
    #[error("the padded image has no room for the signature before its trailer")]
    NoRoom,
    #[error(
        "the image is filled to an alignment and has no trailer, and the signature does not fit in the fill"
    )]
    NoRoomInFill,
    #[error("the image has another key's signature, and can hold only one")]
    OtherSigner,
    #[error(
        "bytes that are neither padding nor a trailer follow the image, such as a second image, and no signature covers them"
    )]
    BytesFollow,
    #[error("the protected TLVs would be over the limit of 65,535 bytes")]
    ProtectedAreaFull,
    #[error("the image has no security counter, and a release under a trust file needs one")]
    NoCounter,
    #[error("it is named as Intel HEX, but a signed image is binary")]
    HexOutput,
    #[error("the image has no Petrel signature")]
    Unsigned,
    #[error("{0}")]
    Inconsistent(&'static str),
}

impl ImageError {
    pub(crate) const fn kind(self) -> ErrorKind {
        match self {
            Self::ClassicSignature
            | Self::NoCounter
            | Self::HexOutput
            | Self::Digest
            | Self::LongSignature { .. } => ErrorKind::Argument,
            Self::OtherSigner => ErrorKind::Conflict,
            Self::BytesFollow => ErrorKind::ContentChanged,
            Self::Unsigned | Self::Inconsistent(_) => ErrorKind::InvalidSignature,
            _ => ErrorKind::Malformed,
        }
    }
}
