//! Verifies git's commits and tags.

use core::num::NonZeroUsize;

use super::{Accepted, TrustStore};
use crate::error::{Error, Refusal};
use crate::observer::Observer;
use crate::store::{Input, LARGEST_FILE, read_error};
use crate::verify::Policy;
use crate::wire::{Fingerprint, git};

impl TrustStore {
    /// Checks that the commits of the key with this fingerprint would verify.
    ///
    /// # Errors
    /// If it is not trusted, is not active, or may not sign for `git`.
    pub fn check_git_signer(&self, key: Fingerprint) -> Result<(), Error> {
        let is_allowed = self.listed(key).is_none_or(|listed| listed.signs_for(git::PURPOSE));
        match self.entry(key).is_some() && is_allowed {
            true => Ok(()),
            false => Err(Refusal::NotASigner(git::PURPOSE).into()),
        }
    }

    /// Checks the `signature` that git took out of a commit or tag, on the `payload` that remains.
    /// One active key is enough, whatever a trust file's threshold. A retired key never counts,
    /// since a commit has no counter to compare with the key's last one.
    ///
    /// # Errors
    /// As [`verify_file`](Self::verify_file).
    pub fn verify_git_object(
        &self,
        payload: &Input,
        signature: &Input,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let signatures = git::decode(&signature.read(LARGEST_FILE, observer)?);
        let signatures = signatures.map_err(|error| Error::Expected("Petrel signature", error))?;
        let (file, policy) =
            (payload.open(observer)?, Policy::new().any_name().purpose(git::PURPOSE));
        self.verify_with_threshold(signatures, policy, Some(NonZeroUsize::MIN), |pending| {
            let content =
                pending.read_content(&file, observer).map_err(read_error(payload.path()))?;
            Ok(pending.finish(&content))
        })
    }
}
