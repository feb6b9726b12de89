//! Judges, by its content, whether a file may be replaced.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;
use std::vec::Vec;

use petrel_core::FileKind;
use zeroize::Zeroizing;

use super::{Access, read_limited};
use crate::error::Cause;
use crate::formats::{Heading, MAX_FILE_BYTES, MAX_MANIFEST_BYTES, armour, text};
use crate::image;
use crate::image::{Image, MAX_IMAGE_BYTES};
use crate::schemes::Scheme;
use crate::trust::parse_counter;

/// What is to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// A signature file.
    Signature,
    /// The bare signature of this scheme.
    RawSignature(Scheme),
    /// A manifest.
    Manifest,
    /// A signing request.
    Request,
    /// A trust file.
    TrustFile,
    /// The file in which a verifier keeps its minimum counter.
    Counter,
    /// A public key in any format.
    PublicKey,
    /// A secret key in any format. Only its owner may read it.
    SecretKey,
    /// Something that is not Petrel's to parse, and is known by its extension.
    #[doc(hidden)]
    Document {
        /// What to call it, such as `picture`.
        name: &'static str,
        /// Such as `svg`.
        extension: &'static str,
    },
    /// A signed MCUboot image.
    Image,
}

/// What an output may replace. Only a key ever replaces what may be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overwrite {
    /// Nothing.
    Never,
    /// An undamaged Petrel file of the same kind.
    Intact,
    /// What `Intact` allows, an empty file, and any file with the kind's extension. A signature
    /// also replaces a raw one that is named `.sig`, and a raw signature replaces one of its own
    /// scheme.
    Alike,
    /// Any file that the path names directly. Through a link, only what `Alike` allows, and never a
    /// secret key.
    Force,
}

impl OutputKind {
    const fn name(self) -> &'static str {
        match self {
            Self::Signature | Self::RawSignature(_) => "signature",
            Self::Manifest => "manifest",
            Self::Request => "request",
            Self::TrustFile => "trust file",
            Self::Counter => "counter file",
            Self::Image => "signed image",
            Self::PublicKey => "public key",
            Self::SecretKey => "secret key",
            Self::Document { name, .. } => name,
        }
    }

    pub(super) const fn is_key(self) -> bool {
        matches!(self, Self::PublicKey | Self::SecretKey)
    }

    pub(super) const fn access(self) -> Access {
        if matches!(self, Self::SecretKey) { Access::Owner } else { Access::Public }
    }

    /// The largest such file that Petrel reads, and so the largest that it writes.
    pub(super) const fn limit(self) -> u64 {
        match self {
            Self::Signature | Self::RawSignature(_) | Self::Request => MAX_FILE_BYTES,
            Self::TrustFile | Self::Counter => MAX_FILE_BYTES,
            Self::Manifest => MAX_MANIFEST_BYTES,
            Self::Image => MAX_IMAGE_BYTES,
            Self::PublicKey | Self::SecretKey | Self::Document { .. } => u64::MAX,
        }
    }
}

/// What a file was found to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    Empty,
    Manifest,
    TrustFile,
    /// An MCUboot image, and whether it has a signature of Petrel's and no other.
    Image(bool),
    /// An undamaged Petrel file.
    Petrel(FileKind),
    /// An undamaged signature or request, amid other text that would be lost with it.
    Quoted(FileKind),
    /// A damaged key, another program's key, or a file that cannot be read.
    MaybeKey,
    Other,
}

/// A file that an output would replace.
pub(super) struct ExistingFile {
    /// The file's bytes, or the error from reading them.
    pub(super) bytes: io::Result<Zeroizing<Vec<u8>>>,
    found: Found,
}

impl ExistingFile {
    /// Reads the file at the real `path`, for an output of `kind`.
    pub(super) fn read(file: io::Result<File>, path: &Path, kind: OutputKind) -> Self {
        // A manifest or an image may be large, so its start decides whether to read on.
        let mut start = Zeroizing::new(Vec::with_capacity(Heading::BYTES));
        let bytes = file.and_then(|mut file| {
            (&file).take(Heading::BYTES as u64).read_to_end(&mut start)?;
            file.rewind()?;
            let is_wanted = (kind == OutputKind::Manifest
                && Heading::of(&start) == Some(Heading::Manifest))
                || (kind == OutputKind::Image && start.starts_with(&image::MAGIC));
            read_limited(&file, if is_wanted { kind.limit() } else { MAX_FILE_BYTES })
        });
        let heading = Heading::of(&start);
        let found = match &bytes {
            _ if heading == Some(Heading::Manifest) => Found::Manifest,
            _ if heading == Some(Heading::TrustFile) => Found::TrustFile,
            // Firmware often contains the labels of PEM keys, so an image is recognised before
            // `classify` could take it for a key.
            Ok(bytes) if kind == OutputKind::Image => match Image::parse(bytes) {
                Ok(old) => Found::Image(old.signature().is_some() && !old.has_classic_signature),
                Err(_) => classify(bytes, path),
            },
            Ok(bytes) => classify(bytes, path),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Found::MaybeKey,
            Err(_) => Found::Other,
        };
        Self { bytes: bytes.map(Zeroizing::new), found }
    }

    /// Whether an output of `kind` may replace this file, whose real path is `path`.
    pub(super) fn judge(
        &self,
        path: &Path,
        is_behind_link: bool,
        kind: OutputKind,
        overwrite: Overwrite,
    ) -> Result<(), Cause> {
        use FileKind::{LinkedKey, PublicKey, Request, SecretKey, Signature, VerificationKey};
        let is_raw = |scheme: Scheme| self.bytes.as_ref().is_ok_and(|it| scheme.is_well_formed(it));
        let (kind, is_own_raw) = match kind {
            OutputKind::RawSignature(scheme) => (OutputKind::Signature, is_raw(scheme)),
            kind => (kind, false),
        };
        let is_key = matches!(
            self.found,
            Found::MaybeKey | Found::Petrel(PublicKey | SecretKey | VerificationKey | LinkedKey)
        );
        let is_intact = match (kind, self.found) {
            (OutputKind::Signature, Found::Petrel(Signature))
            | (OutputKind::Request, Found::Petrel(Request))
            | (OutputKind::Manifest, Found::Manifest)
            | (OutputKind::TrustFile, Found::TrustFile)
            | (OutputKind::Image, Found::Image(true))
            | (OutputKind::PublicKey, Found::Petrel(PublicKey))
            | (OutputKind::SecretKey, Found::Petrel(SecretKey | VerificationKey | LinkedKey)) => {
                true
            }
            (OutputKind::Counter, _) => {
                self.bytes.as_ref().is_ok_and(|it| parse_counter(it).is_some())
            }
            (OutputKind::Signature, Found::Quoted(Signature)) => has_extension(path, "pqsig"),
            (OutputKind::Request, Found::Quoted(Request)) => has_extension(path, "pqreq"),
            _ => false,
        };
        let is_alike = match (kind, self.found) {
            (_, Found::Empty) => true,
            (OutputKind::Signature, Found::Other) => {
                has_extension(path, "pqsig")
                    || (has_extension(path, "sig") && Scheme::all().any(is_raw))
                    || (is_own_raw && !is_behind_link)
            }
            (OutputKind::Document { extension, .. }, Found::Other) => {
                has_extension(path, extension)
            }
            (OutputKind::PublicKey, Found::MaybeKey) => has_extension(path, "pub"),
            _ => is_intact,
        };
        Err(match overwrite {
            Overwrite::Never => Cause::Exists,
            _ if self.found == Found::TrustFile && !is_intact => Cause::MayBeKey(kind.name()),
            _ if is_key && !kind.is_key() && !is_intact => Cause::MayBeKey(kind.name()),
            _ if is_key && is_behind_link && kind == OutputKind::SecretKey => Cause::LinkToKey,
            _ if is_intact => return Ok(()),
            Overwrite::Alike | Overwrite::Force if is_alike => return Ok(()),
            _ if is_behind_link => Cause::LinkToOtherKind(kind.name()),
            Overwrite::Force => return Ok(()),
            Overwrite::Intact | Overwrite::Alike => Cause::OtherKind(kind.name()),
        })
    }
}

fn classify(bytes: &[u8], path: &Path) -> Found {
    let mut decoded = Zeroizing::new(bytes.to_vec());
    text::decode(&mut decoded);
    let holds = |words: &[u8]| memchr::memmem::find(&decoded, words).is_some();
    match armour::kind_of(bytes) {
        Ok(kind @ (FileKind::Signature | FileKind::Request)) if !armour::stands_alone(bytes) => {
            if holds(b"KEY-----") {
                Found::MaybeKey
            } else {
                Found::Quoted(kind)
            }
        }
        Ok(kind) => Found::Petrel(kind),
        Err(_) if ["key", "pub", "vk"].iter().any(|known| has_extension(path, known)) => {
            Found::MaybeKey
        }
        Err(_) if holds(b"KEY-----") || holds(b"KEY BLOCK-----") => Found::MaybeKey,
        Err(_) if bytes.is_empty() => Found::Empty,
        Err(_) => Found::Other,
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
