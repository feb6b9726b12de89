//! The keys that a verifier trusts.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use petrel_core::{FileKind, Fingerprint, KeyStatus, Policy};
use zeroize::Zeroizing;

#[cfg(feature = "std")]
use super::key_files::KeyFiles;
use super::{Accepted, Check, ListedKey, TrustFile};
use crate::error::{Cause, Error};
use crate::formats::{Heading, Malformed, armour};
use crate::keys::VerifyingKey;
use crate::schemes::Insecure;
use crate::signatures::Signatures;

/// The most key files in a directory, and the most keys in a file.
pub(super) const MAX_KEYS_IN_ONE_PLACE: usize = 1000;

/// The keys that a verifier trusts: any number of plain ones, or those of one trust file with its
/// rules. Threads may share it.
///
/// Collect one from prepared keys, [`parse`](Self::parse) a file's bytes, or `open` the files.
#[derive(Clone, Debug, Default)]
pub struct TrustStore {
    pub(super) keys: Vec<VerifyingKey>,
    pinned: Option<Arc<Pinned>>,
    #[cfg(feature = "std")]
    pub(super) files: KeyFiles,
}

/// A trust file, with a place for each of its keys. Every key has been checked, but a prepared
/// one is kept only once a statement has named it.
#[derive(Debug)]
struct Pinned {
    file: TrustFile,
    prepared: Vec<OnceBox<VerifyingKey>>,
}

impl Pinned {
    fn key(&self, fingerprint: Fingerprint) -> Result<Option<VerifyingKey>, Error> {
        let mut keys = self.file.keys().iter().zip(&self.prepared);
        let found = keys.find(|(listed, _)| listed.public_key().fingerprint() == fingerprint);
        let found = found.filter(|(listed, _)| listed.status() != KeyStatus::Revoked);
        let prepared = found.map(|(listed, place)| {
            place.get_or_try_init(|| VerifyingKey::of_permitted(listed.public_key()).map(Box::new))
        });
        Ok(prepared.transpose()?.cloned())
    }
}

/// A [`TrustStore`], under the name that suits a build without files.
pub type KeyRing = TrustStore;

impl FromIterator<VerifyingKey> for TrustStore {
    fn from_iter<I: IntoIterator<Item = VerifyingKey>>(keys: I) -> Self {
        Self { keys: keys.into_iter().collect(), ..Self::default() }
    }
}

impl TrustStore {
    /// Prepares the keys of a trust file, or of a file of up to 1000 public keys.
    ///
    /// # Errors
    /// If it is neither, or a key that is not revoked is invalid, or insecure and that is refused.
    pub fn parse(file: &[u8], insecure: Insecure) -> Result<Self, Error> {
        if Heading::of(file) == Some(Heading::TrustFile) {
            return Self::from_trust_file(TrustFile::parse(file)?, insecure);
        }
        let binaries = split_keys(file.to_vec().into())?.into_iter();
        binaries.map(|binary| VerifyingKey::from_binary(binary, insecure)).collect()
    }

    /// Trusts the keys of `file`, whose rules then tighten every policy.
    ///
    /// # Errors
    /// If a key that is not revoked is invalid, or insecure and that is refused.
    pub fn from_trust_file(file: TrustFile, insecure: Insecure) -> Result<Self, Error> {
        file.unrevoked().try_for_each(|key| VerifyingKey::new(key, insecure).map(drop))?;
        let prepared = file.keys().iter().map(|_| OnceBox::new()).collect();
        Ok(Self { pinned: Some(Arc::new(Pinned { file, prepared })), ..Self::default() })
    }

    /// Trusts the keys of `other` too.
    ///
    /// # Errors
    /// If that would put a trust file beside other keys.
    pub fn join(mut self, other: &Self) -> Result<Self, Error> {
        match (&self.pinned, &other.pinned) {
            (None, None) => self.keys.extend_from_slice(&other.keys),
            (None, pinned) if self.keys.is_empty() => self.pinned.clone_from(pinned),
            _ => return Err(Cause::TrustFileBesideKeys.into()),
        }
        #[cfg(feature = "std")]
        self.files.join(&other.files);
        Ok(self)
    }

    /// The trust file that the keys came from, if any.
    pub fn trust_file(&self) -> Option<&TrustFile> {
        self.pinned.as_ref().map(|pinned| &pinned.file)
    }

    /// The keys that have been prepared, unless they come from a trust file.
    #[doc(hidden)]
    pub fn plain_keys(&self) -> &[VerifyingKey] {
        &self.keys
    }

    /// What the trust file says of the key with this fingerprint, which may be revoked.
    #[doc(hidden)]
    pub fn listed(&self, key: Fingerprint) -> Option<&ListedKey> {
        self.trust_file()?.listed(key)
    }

    /// Checks `bytes` against `signatures` and `policy`.
    ///
    /// # Errors
    /// If they do not pass.
    pub fn verify_bytes(
        &self,
        bytes: &[u8],
        signatures: Signatures,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        let mut check = self.check(&signatures, policy)?;
        check.update(bytes);
        check.finish()
    }

    /// Checks `signatures` against `policy` and the trust file. Feed the content to the result,
    /// and then finish it.
    ///
    /// # Errors
    /// If too few statements pass, or the trust file has expired. Without the feature `std` there
    /// is no clock, so any expiry counts as past unless [`Policy::at`] gives the time.
    pub fn check(&self, signatures: &Signatures, policy: Policy<'_>) -> Result<Check, Error> {
        self.check_signers(signatures, self.trust_file().map_or(policy, |it| it.tighten(policy)))
    }

    /// Does the work of [`check`](Self::check) without the trust file's rules for releases: its
    /// threshold, maximum age and minimum counter.
    pub(crate) fn check_signers(
        &self,
        signatures: &Signatures,
        policy: Policy<'_>,
    ) -> Result<Check, Error> {
        policy.validate().map_err(Cause::BadClaim)?;
        #[cfg(feature = "std")]
        let policy = policy.at(policy.now.unwrap_or_else(crate::clock::now));
        self.check_expiry(policy.now.unwrap_or(u64::MAX))?;
        let policy = self
            .trust_file()
            .map_or(policy, |file| policy.in_project(file.project(), file.requires_project()));
        let signers = signatures.file().statements().map(|statement| statement.signer());
        let keys = signers.filter_map(|signer| self.key(signer).transpose());
        Check::begin(signatures, policy, keys.collect::<Result<_, _>>()?, self.trust_file())
    }

    pub(crate) fn check_expiry(&self, now: u64) -> Result<(), Error> {
        let verdict = self.trust_file().map_or(Ok(()), |file| file.check_expiry(now));
        #[cfg(feature = "std")]
        let verdict = verdict.map_err(crate::error::at(self.files.trust_file()));
        verdict
    }

    /// The trusted key with this fingerprint.
    pub(crate) fn key(&self, fingerprint: Fingerprint) -> Result<Option<VerifyingKey>, Error> {
        if let Some(pinned) = &self.pinned {
            return pinned.key(fingerprint);
        }
        match self.keys.iter().find(|key| key.fingerprint() == fingerprint) {
            #[cfg(feature = "std")]
            None => self.files.deferred_key(fingerprint),
            found => Ok(found.cloned()),
        }
    }
}

/// The binary form of each key in a file that has no trust file's heading.
pub(super) fn split_keys(file: Zeroizing<Vec<u8>>) -> Result<Vec<Zeroizing<Vec<u8>>>, Error> {
    armour::decode_all(file, MAX_KEYS_IN_ONE_PLACE).map_err(|why| match why {
        Malformed::SeveralBlocks => Cause::TooManyKeys.into(),
        Malformed::TrustFile => {
            Malformed::HEADLESS_TRUST_FILE.expecting(FileKind::PublicKey.name())
        }
        why => why.expecting(FileKind::PublicKey.name()),
    })
}
