//! The stored formats, which docs/spec/formats.md specifies byte by byte.

mod claims;
pub mod container;
mod content;
mod error;
pub mod fields;
mod identity;
mod signature_file;
mod statement;

use core::fmt;

pub use claims::{Claims, Subject};
pub(crate) use claims::{DEFAULT_PURPOSE, check_purpose};
pub use content::{Content, Digest, Hasher};
pub use error::FormatError;
pub use identity::{Fingerprint, Identity};
pub use signature_file::SignatureFile;
pub(crate) use statement::Field;
pub use statement::Statement;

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
    /// `NAME.key`, when the secret is outside Petrel.
    LinkedKey,
}

impl FileKind {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::PublicKey,
        Self::SecretKey,
        Self::VerificationKey,
        Self::Signature,
        Self::Request,
        Self::LinkedKey,
    ];

    const fn byte(self) -> u8 {
        match self {
            Self::PublicKey => b'P',
            Self::SecretKey => b'K',
            Self::VerificationKey => b'V',
            Self::Signature => b'S',
            Self::Request => b'R',
            Self::LinkedKey => b'L',
        }
    }

    /// The kind of a binary file, once its length and checksum have been checked.
    ///
    /// # Errors
    /// If `binary` is not a whole, undamaged Petrel file of a known version.
    pub fn of(binary: &[u8]) -> Result<Self, FormatError> {
        Ok(container::open_any(binary)?.0)
    }

    /// What messages call it. In upper case it is the label of its armour.
    pub const fn name(self) -> &'static str {
        match self {
            Self::PublicKey => "public key",
            Self::SecretKey => "secret key",
            Self::VerificationKey => "secret verification key",
            Self::Signature => "signature",
            Self::Request => "signing request",
            Self::LinkedKey => "linked key",
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
