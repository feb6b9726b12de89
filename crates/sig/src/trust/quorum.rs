//! What a trust file means to a signer: whether a key counts, which statements pass by themselves,
//! and who has yet to sign.

use std::string::String;
use std::vec::Vec;

use petrel_core::{Claims, Content, Digest, Fingerprint, KeyStatus, Policy, Statement};

use super::{Check, ListedKey, TrustFile, TrustStore};
use crate::clock::now;
use crate::error::{Cause, Error};
use crate::signatures::Signatures;

/// Who has signed something, by owner, and who still could.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quorum {
    /// The owners whose statements count.
    pub signed: Vec<String>,
    /// How many more must sign.
    pub needed: usize,
    /// The other owners whose statements would count.
    pub could_sign: Vec<String>,
}

impl Quorum {
    /// The quorum of `file` for `purpose`, given the keys whose statements have verified.
    pub(crate) fn of(file: &TrustFile, purpose: &str, signers: &[Fingerprint]) -> Self {
        let able = file.keys().iter().filter(|listed| listed.signs_for(purpose));
        let (signed, could_sign): (Vec<_>, _) =
            able.partition(|listed| signers.contains(&listed.public_key().fingerprint()));
        let owners = |keys: Vec<&ListedKey>| keys.iter().map(|it| it.owner().into()).collect();
        let needed = file.threshold().get().saturating_sub(signed.len());
        Self { signed: owners(signed), needed, could_sign: owners(could_sign) }
    }
}

impl TrustStore {
    /// The trust file that a signer signs under.
    pub(crate) fn project_file(&self) -> Result<&TrustFile, Error> {
        self.check_expiry(now())?;
        self.trust_file().ok_or_else(|| Cause::NoTrustFile.into())
    }

    /// Refuses the key with this fingerprint unless its statements for `purpose` count.
    pub(crate) fn check_signer(&self, key: Fingerprint, purpose: &str) -> Result<(), Error> {
        let is_allowed = self.listed(key).is_none_or(|listed| listed.signs_for(purpose));
        match is_allowed && self.key(key)?.is_some() {
            true => Ok(()),
            false => Err(Cause::NotASigner(purpose.into()).at(self.files.trust_file())),
        }
    }

    /// The digest of the strongest active key, which suits them all.
    pub(crate) fn digest(&self) -> Option<Digest> {
        let active = self.trust_file()?.keys().iter().filter(|it| it.status() == KeyStatus::Active);
        let digests = active.map(|listed| listed.public_key().scheme().digest());
        digests.max_by_key(|digest| digest.output_bytes())
    }

    /// Checks one statement by itself, whatever its name, purpose and age. One that is too old is
    /// just what a co-signer renews.
    pub(crate) fn check_alone(&self, statement: Statement<'_>) -> Result<Check, Error> {
        let policy = Policy::new().subject(statement.subject()).purpose(statement.purpose());
        let policy = policy.any_name().min_counter(self.project_file()?.min_counter());
        self.check_signers(&Signatures::new([statement])?, policy)
    }

    /// Who has signed `content` under the name and the purpose of `claims`, as a verifier that requires
    /// their counter would count now.
    pub(crate) fn quorum(
        &self,
        signatures: &Signatures,
        claims: &Claims<'_>,
        content: &Content,
    ) -> Result<Quorum, Error> {
        let file = self.project_file()?;
        let policy = Policy::new().subject(claims.subject).purpose(claims.purpose);
        let policy = file.tighten(policy.name(claims.name).min_counter(claims.counter));
        let check = self.check_signers(signatures, policy.threshold(core::num::NonZeroUsize::MIN));
        let accepted = check.and_then(|check| check.finish_with(content));
        let counted = accepted.iter().flat_map(|accepted| accepted.verified().statements());
        Ok(Quorum::of(file, claims.purpose, &counted.map(|it| it.signer()).collect::<Vec<_>>()))
    }
}
