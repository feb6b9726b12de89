//! Checks one download against its signature file, or against a manifest that lists it.

use alloc::vec::Vec;

use petrel_core::{Policy, Subject};
use zeroize::Zeroizing;

use super::{Accepted, Check, TrustStore};
use crate::error::Error;
use crate::formats::Heading;
use crate::manifest::{ListedFile, SignedManifest};
use crate::signatures::Signatures;

/// What a publisher puts beside a download. Nothing in it has been verified.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum SignatureOrManifest {
    Signature(Signatures),
    Manifest(SignedManifest),
}

impl SignatureOrManifest {
    /// Parses whichever it says that it is.
    ///
    /// # Errors
    /// If it is neither, or is damaged.
    pub fn parse(stored: impl Into<Zeroizing<Vec<u8>>>) -> Result<Self, Error> {
        let stored = stored.into();
        match Heading::of(&stored) {
            Some(Heading::Manifest) => SignedManifest::parse_owned(stored).map(Self::Manifest),
            _ => Signatures::parse(&stored).map(Self::Signature),
        }
    }

    /// Reads and parses `input`.
    ///
    /// # Errors
    /// If it cannot be read, or as [`parse`](Self::parse).
    #[cfg(feature = "std")]
    pub fn open(
        input: &crate::files::Input,
        observer: &dyn crate::Observer,
    ) -> Result<Self, Error> {
        Self::parse(input.read_any_kind(observer)?).map_err(|error| error.at(input.path()))
    }

    /// The statements.
    pub fn signatures(&self) -> &Signatures {
        match self {
            Self::Signature(signatures) => signatures,
            Self::Manifest(manifest) => manifest.signatures(),
        }
    }

    /// Begins the check of content with this `own_name`, which is empty if it has none.
    ///
    /// # Errors
    /// As [`TrustStore::check`] and [`TrustStore::check_download`].
    pub fn check(
        &self,
        trust: &TrustStore,
        own_name: &[u8],
        policy: Policy<'_>,
    ) -> Result<Check, Error> {
        match self {
            Self::Signature(signatures) => trust.check(signatures, policy.for_name(own_name)),
            Self::Manifest(manifest) => trust.check_download(manifest, own_name, policy),
        }
    }
}

impl TrustStore {
    /// Checks `manifest` against `policy`, and finds the file called `name` in it, in whichever
    /// folder. Feed that file's content to the result, and then finish it.
    ///
    /// [`Policy::name`] gives a whole path to look for instead. The directory's name is not checked.
    ///
    /// # Errors
    /// As [`check`](Self::check), and [`ErrorKind::WrongName`](crate::ErrorKind::WrongName) unless
    /// exactly one file has that name.
    pub fn check_download(
        &self,
        manifest: &SignedManifest,
        name: impl AsRef<[u8]>,
        policy: Policy<'_>,
    ) -> Result<Check, Error> {
        let accepted = self.verify_list(manifest, policy.any_name())?;
        Ok(Check::of_listed(ListedFile::find(manifest, name.as_ref(), &policy)?, accepted))
    }

    /// Checks the statements of `manifest` against its list.
    pub(super) fn verify_list(
        &self,
        manifest: &SignedManifest,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        let check = self.check(manifest.signatures(), policy.subject(Subject::Directory))?;
        check.finish_with(manifest.content())
    }
}
