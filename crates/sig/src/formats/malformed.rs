//! Why a file that may be text is not the one that was expected.

use petrel_core::FormatError;

use crate::error::Error;

/// What is wrong with a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum Malformed {
    #[error("{0}")]
    Container(#[from] FormatError),
    #[error("it is a manifest")]
    Manifest,
    #[error("it is a trust file")]
    TrustFile,
    #[error("it is several armoured blocks; each needs its own file")]
    SeveralBlocks,
    #[error("it is binary data without Petrel's header, perhaps a raw key or signature")]
    Binary,
    #[error("it is a PEM file of another program")]
    Pem,
    #[error("it is {0}")]
    Foreign(&'static str),
    #[error("it has an unknown {0}")]
    Unsupported(&'static str),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("it is damaged: it does not hold one number in decimal")]
    NoCounter,
    #[error("{0}")]
    BadField(&'static str),
    #[error("its line {0} {1}")]
    Line(u32, &'static str),
}

impl Malformed {
    /// A file holds the key blocks of a trust file, but does not start with a trust file's heading.
    pub(crate) const HEADLESS_TRUST_FILE: Self =
        Self::Damaged("a trust file must start with its petrel-trust line, with no text above it");
    /// The fingerprint in a secret key's file is not that of its secret.
    #[cfg(feature = "std")]
    pub(crate) const OTHER_FINGERPRINT: Self = Self::Damaged("its fingerprint is another key's");

    /// The error for a file that should have been of the kind that `name` gives.
    pub(crate) fn expecting(self, name: &'static str) -> Error {
        Error::from(self).expecting(name)
    }

    /// Whether the file was changed or cut, as opposed to being of another kind or version.
    pub(crate) const fn is_damage(self) -> bool {
        use FormatError::{BytesFollow, Checksum, CutShort, LongerThanHeader, ShorterThanHeader};
        matches!(
            self,
            Self::Damaged(_)
                | Self::Container(
                    CutShort | BytesFollow | ShorterThanHeader | LongerThanHeader | Checksum
                )
        )
    }
}
