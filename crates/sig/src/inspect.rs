//! Reads a file of whichever of Petrel's kinds it is, to describe it. Nothing is verified.

use petrel_core::FileKind;

use crate::error::Error;
use crate::files::Input;
use crate::formats::{Heading, Malformed, armour};
use crate::keys::{FlashKey, LockedKey, PublicKeyFile};
use crate::manifest::SignedManifest;
use crate::observer::Observer;
use crate::signatures::Signatures;
use crate::signing::Request;
use crate::trust::TrustFile;

/// Any file that Petrel writes, other than an image.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum AnyFile {
    PublicKey(PublicKeyFile),
    SecretKey(LockedKey),
    FlashKey(FlashKey),
    Signatures(Signatures),
    /// A manifest's statements, and the number of its entries.
    Manifest(Signatures, usize),
    Request(Request),
    TrustFile(TrustFile),
}

impl AnyFile {
    /// Reads and parses `input`.
    ///
    /// # Errors
    /// If it cannot be read, or is not an undamaged file of any kind.
    pub fn open(input: &Input, observer: &dyn Observer) -> Result<Self, Error> {
        let stored = input.read_any_kind(observer)?;
        Self::parse(&stored).map_err(|error| error.expecting("key or signature").at(input.path()))
    }

    fn parse(stored: &[u8]) -> Result<Self, Error> {
        let binary = match Heading::of(stored) {
            Some(Heading::FlashKey) => return FlashKey::parse(stored).map(Self::FlashKey),
            Some(Heading::TrustFile) => return TrustFile::parse(stored).map(Self::TrustFile),
            Some(Heading::Manifest) => {
                let manifest = SignedManifest::parse(stored)?;
                let entry_count = manifest.unverified_list()?.entry_count();
                return Ok(Self::Manifest(manifest.signatures().clone(), entry_count));
            }
            None => match armour::decode(stored) {
                // It has the keys of a trust file, but not its first line.
                Err(Malformed::TrustFile) => return Err(Malformed::HEADLESS_TRUST_FILE.into()),
                decoded => decoded?,
            },
        };
        match FileKind::of(&binary)? {
            FileKind::Signature => Signatures::parse(&binary).map(Self::Signatures),
            FileKind::Request => Request::parse(&binary).map(Self::Request),
            FileKind::PublicKey => PublicKeyFile::parse(&binary).map(Self::PublicKey),
            FileKind::SecretKey | FileKind::VerificationKey | FileKind::LinkedKey => {
                LockedKey::parse(&binary).map(Self::SecretKey)
            }
        }
    }
}
