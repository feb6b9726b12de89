//! Keys that verify, and the check of a signature file.

use std::num::NonZeroUsize;
use std::path::Path;

use petrel_sig::{
    Claims, Error, FileKind, FormatError, Insecure, Policy, PrecomputedKey, PublicKeyFile,
    SecretKeyFile, SignatureFile, Verified, VerifyingKey, armour,
};

use crate::{Cause, Failure, Outcome, Subject, storage};

/// What a `.pub` or a `.vk` file holds.
pub enum Verifier {
    /// A public key, as it is stored and as it is used.
    Public(PublicKeyFile, VerifyingKey),
    /// A secret stand-in for one.
    Precomputed(PrecomputedKey),
}

impl Verifier {
    /// Checks and prepares a public key.
    pub fn public(file: PublicKeyFile, insecure: Insecure) -> Result<Self, Error> {
        VerifyingKey::new(&file, insecure).map(|key| Self::Public(file, key))
    }

    /// Takes the bytes of either file.
    pub fn parse(bytes: &[u8], passphrase: Option<&[u8]>, insecure: Insecure) -> Outcome<Self> {
        Ok(match PublicKeyFile::parse(bytes) {
            Err(Error::Format(FormatError::WrongKind {
                found: FileKind::VerificationKey, ..
            })) => Self::Precomputed(PrecomputedKey::unlock(
                &SecretKeyFile::parse(bytes)?,
                passphrase,
                insecure,
            )?),
            file => Self::public(file?, insecure)?,
        })
    }

    /// Opens either file.
    pub fn load(path: &Path, passphrase: Option<&[u8]>, insecure: Insecure) -> Outcome<Self> {
        Self::parse(&storage::read(path)?, passphrase, insecure).map_err(|error| error.at(path))
    }

    /// The prepared key.
    pub fn key(&self) -> &VerifyingKey {
        match self {
            Self::Public(_, key) => key,
            Self::Precomputed(key) => key.verifying_key(),
        }
    }
}

/// Counts a message with the reserved prefix as unsigned: its sender chose it, not the caller.
pub fn raw_verdict(result: Result<(), Error>) -> Outcome {
    result.map_err(|error| Failure::new(Cause::InvalidSignature, error))
}

/// The policy of these rules, unless nothing could pass it.
pub fn policy<'a>(
    name: Option<&'a [u8]>,
    purpose: &'a str,
    min_counter: u64,
    threshold: usize,
) -> Outcome<Policy<'a>> {
    Claims::new().purpose(purpose).check().map_err(|rule| Failure::new(Cause::Argument, rule))?;
    let threshold = NonZeroUsize::new(threshold)
        .ok_or_else(|| Failure::new(Cause::Argument, "a threshold must be at least 1"))?;
    let policy = Policy::new().purpose(purpose).min_counter(min_counter).threshold(threshold);
    Ok(name.map_or(policy, |name| policy.name(name)))
}

/// Holds a `signature` file in either form to `policy`, and hands `report` what passed.
pub fn verify<T>(
    keys: &[&VerifyingKey],
    subject: Subject<'_>,
    signature: &[u8],
    policy: Policy<'_>,
    report: impl FnOnce(Verified<'_>) -> T,
) -> Outcome<T> {
    let binary = armour::decode(signature)?;
    let pending = policy.check(SignatureFile::parse(&binary)?, keys)?;
    let content = subject.hash(pending.hasher())?;
    Ok(report(pending.finish(&content)?))
}
