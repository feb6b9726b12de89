//! A signature file that owns its bytes.

use alloc::vec::Vec;

use super::{FileKind, FormatError, SignatureFile, armour, container, text};

/// A well-formed signature file, in its text or its binary form. Nothing in it has been verified.
#[derive(Clone, PartialEq, Eq)]
pub struct Signatures {
    pub(crate) binary: Vec<u8>,
    pub(crate) is_armoured: bool,
}

impl Signatures {
    /// Parses either form, and remembers which it was.
    ///
    /// # Errors
    /// Unless `stored` is one undamaged signature file.
    pub fn parse(stored: &[u8]) -> Result<Self, FormatError> {
        if text::starts_as_manifest(stored) {
            return Err(FormatError::MANIFEST);
        }
        let mut binary = armour::decode(stored)?;
        SignatureFile::parse(&binary)?;
        let is_armoured = !stored.starts_with(&container::MAGIC);
        Ok(Self { binary: core::mem::take(&mut binary), is_armoured })
    }

    /// Wraps a binary signature file that was embedded in another kind of file. It will be written
    /// as text.
    pub(crate) fn from_binary(binary: &[u8]) -> Result<Self, FormatError> {
        SignatureFile::parse(binary)?;
        Ok(Self { binary: binary.to_vec(), is_armoured: true })
    }

    /// The statements.
    pub fn file(&self) -> SignatureFile<'_> {
        SignatureFile::already_parsed(&self.binary)
    }

    /// Chooses the form that [`to_bytes`](Self::to_bytes) writes: binary if `is_binary`, and
    /// otherwise text.
    #[must_use]
    pub fn binary(self, is_binary: bool) -> Self {
        Self { is_armoured: !is_binary, ..self }
    }

    /// The stored form, which [`parse`](Self::parse) reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        if !self.is_armoured {
            return self.binary.clone();
        }
        core::mem::take(&mut *armour::encode_as(FileKind::Signature, &self.binary)).into_bytes()
    }
}

impl core::fmt::Debug for Signatures {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let signers: Vec<_> = self.file().statements().map(|it| it.signer()).collect();
        f.debug_struct("Signatures").field("signers", &signers).finish_non_exhaustive()
    }
}
