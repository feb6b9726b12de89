//! The stored formats, which docs/formats.md specifies byte by byte.

#[cfg(feature = "alloc")]
pub mod armour;
#[cfg(feature = "alloc")]
pub(crate) mod compact;
pub(crate) mod container;
mod content;
pub(crate) mod fields;
mod flaw;
#[cfg(feature = "alloc")]
pub(crate) mod foreign;
#[cfg(feature = "std")]
pub(crate) mod git;
mod identity;
#[cfg(feature = "std")]
pub(crate) mod image;
#[cfg(feature = "alloc")]
mod request;
mod signature_file;
#[cfg(feature = "alloc")]
mod signatures;
#[cfg(feature = "std")]
mod signed_statement;
mod statement;
#[cfg(feature = "alloc")]
pub mod text;

use core::fmt;

pub use content::{Content, Digest, Hasher};
pub(crate) use flaw::Flaw;
pub use identity::Fingerprint;
pub(crate) use identity::Identity;
pub(crate) use petrel_base::sha;
#[cfg(feature = "alloc")]
pub use request::Request;
pub use signature_file::SignatureFile;
#[cfg(feature = "alloc")]
pub use signatures::Signatures;
#[cfg(feature = "std")]
pub use signed_statement::SignedStatement;
pub(crate) use statement::DEFAULT_PURPOSE;
pub use statement::{Claims, Statement, Subject};

/// The start of everything that Petrel itself has a key sign. A raw message may not start with it,
/// so a raw signature can never pass for a statement, nor the reverse.
pub const RESERVED_PREFIX: [u8; 16] = *b"\xffPetrel signed\n\0";

/// The byte after [`RESERVED_PREFIX`].
#[derive(Clone, Copy)]
pub(crate) enum MessageKind {
    FileStatement = 1,
    HybridHalf = 2,
    DirectoryStatement = 3,
    TrustStatement = 4,
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// `NAME.pub`
    PublicKey,
    /// `NAME.key`
    SecretKey,
    /// `NAME.vk`, a secret stand-in for a large public key.
    VerificationKey,
    /// `FILE.pqsig`
    Signature,
    /// `FILE.pqreq`, for signing on another machine.
    Request,
}

impl FileKind {
    const ALL: [Self; 5] =
        [Self::PublicKey, Self::SecretKey, Self::VerificationKey, Self::Signature, Self::Request];

    const fn byte(self) -> u8 {
        match self {
            Self::PublicKey => b'P',
            Self::SecretKey => b'K',
            Self::VerificationKey => b'V',
            Self::Signature => b'S',
            Self::Request => b'R',
        }
    }

    /// The kind of a binary file, once its length and checksum have been checked.
    ///
    /// # Errors
    /// If `binary` is not a whole, undamaged Petrel file of a known version.
    pub fn of(binary: &[u8]) -> Result<Self, FormatError> {
        Ok(container::open_any(binary)?.0)
    }

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::PublicKey => "public key",
            Self::SecretKey => "secret key",
            Self::VerificationKey => "secret verification key",
            Self::Signature => "signature",
            Self::Request => "signing request",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why bytes are not the file that was expected. A text in a variant is for people, and may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FormatError {
    /// The file is not Petrel's. The text says what it seems to be.
    Foreign(&'static str),
    /// The file is Petrel's, but of another kind.
    WrongKind {
        /// What the caller asked for.
        expected: FileKind,
        /// What the file holds.
        found: FileKind,
    },
    /// The file has a version that this release does not know.
    UnknownVersion(u8),
    /// The file uses a kind or an algorithm that this release does not know.
    Unsupported(&'static str),
    /// The file was changed or cut.
    Damaged(&'static str),
    /// A field is outside its limits.
    BadField(&'static str),
    /// The line with this number, in a manifest or a trust file, has the fault that the text names.
    #[cfg(feature = "alloc")]
    Line(u32, &'static str),
}

impl FormatError {
    /// A manifest was given in place of a signature file.
    #[doc(hidden)]
    pub const MANIFEST: Self = Self::Foreign("a manifest");
    /// A trust file was given in place of a key or a signature file.
    #[doc(hidden)]
    pub const TRUST_FILE: Self = Self::Foreign("a trust file");
    /// A file holds the key blocks of a trust file, but does not start with a trust file's heading.
    #[cfg(feature = "alloc")]
    pub(crate) const HEADLESS_TRUST_FILE: Self =
        Self::Damaged("a trust file must start with its petrel-trust line, with no text above it");
    /// The fingerprint in a secret key's file is not that of its secret.
    #[cfg(feature = "std")]
    pub(crate) const OTHER_FINGERPRINT: Self = Self::Damaged("its fingerprint is another key's");
    /// A counter file holds anything but one number in decimal.
    #[doc(hidden)]
    pub const NO_COUNTER: Self = Self::Damaged("it does not hold one number in decimal");
    /// Bytes that are not text, and are not Petrel's.
    #[doc(hidden)]
    pub const BINARY: Self =
        Self::Foreign("binary data without Petrel's header, perhaps a raw key or signature");
    /// A PEM block that is not Petrel's.
    #[doc(hidden)]
    pub const PEM: Self = Self::Foreign("a PEM file of another program");
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign(what) => write!(f, "it is {what}"),
            Self::WrongKind { expected, found } => write!(f, "it is a {found}, not a {expected}"),
            Self::UnknownVersion(version) => {
                write!(f, "it has the unknown format version {version}")
            }
            Self::Unsupported(what) => write!(f, "it has an unknown {what}"),
            Self::Damaged(how) => write!(f, "it is damaged: {how}"),
            Self::BadField(rule) => f.write_str(rule),
            #[cfg(feature = "alloc")]
            Self::Line(number, fault) => write!(f, "its line {number} {fault}"),
        }
    }
}

impl core::error::Error for FormatError {}
