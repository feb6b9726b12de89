//! Keys for tests, and the formats written again from docs/spec/formats.md.

use std::path::Path;

use petrel_sig::frontend::{Cause, Malformed};
use petrel_sig::manifest::Selection;
use petrel_sig::{
    Error, Insecure, LockedKey, Policy, Signatures, SigningKey, Statement, TrustStore, Unattended,
    UnlockedKey,
};
use sha2::{Digest, Sha256};

pub(crate) const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/v1");
pub(crate) const PREFIX: &[u8] = b"\xffPetrel signed\n\0";

pub(crate) fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FROZEN}/{name}")).unwrap()
}

/// Opens a key file, with the frozen keys' passphrase if it needs one.
pub(crate) fn unlocked(file: &[u8], insecure: Insecure) -> Result<UnlockedKey, Error> {
    LockedKey::parse(file)?.unlock(insecure, &Unattended(Some(b"frozen")))
}

pub(crate) fn frozen_key(scheme: &str) -> SigningKey {
    unlocked(&frozen(&format!("{scheme}.key")), Insecure::Allow).unwrap().signing_key().unwrap()
}

/// How `directory` differs from a `manifest` of the frozen key of solmae-512, in words.
pub(crate) fn differences(
    directory: &Path,
    manifest: impl AsRef<Path>,
    policy: Policy<'_>,
) -> Result<Vec<String>, Error> {
    let trust = TrustStore::from_iter([frozen_key("solmae-512").verifying_key()?]);
    let (all, silent) = (Selection::new(), Unattended(None));
    let verdict = trust.verify_directory(directory, &all, manifest.as_ref(), policy, &silent);
    let Err(error) = verdict else { return Ok(Vec::new()) };
    let Cause::Differs(found) = error.cause() else { return Err(error) };
    let words = found.iter().map(|it| [it.change.name(), str::from_utf8(&it.path).unwrap()]);
    Ok(words.map(|words| words.join(" ")).collect())
}

pub(crate) fn statement_of(signed: &Signatures) -> Statement<'_> {
    signed.file().statements().next().unwrap()
}

/// A binary file of all these statements, with none of the rules of a merge.
pub(crate) fn file_of(parts: &[&Signatures]) -> Vec<u8> {
    let statements = parts.iter().flat_map(|part| part.file().statements());
    Signatures::new(statements).unwrap().binary(true).to_bytes()
}

pub(crate) fn string(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&bytes.len().to_le_bytes()[..width], bytes].concat()
}

pub(crate) fn framed(kind: u8, body: &[u8]) -> Vec<u8> {
    with_checksum([&b"\x89Petrel"[..], &[kind, 1], &string(4, body), &[0; 8]].concat())
}

/// Mends the checksum of a changed file, as a forger would.
pub(crate) fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    file.truncate(file.len() - 8);
    file.extend_from_slice(&Sha256::digest(&file)[..8]);
    file
}

/// What is wrong with a file that was refused as malformed.
#[track_caller]
pub(crate) fn malformed<T>(result: Result<T, Error>) -> Malformed {
    match result.as_ref().err().map(Error::cause) {
        Some(&Cause::Malformed { why, .. }) => why,
        other => panic!("{other:?}"),
    }
}

/// Asserts that a result is an error whose cause matches a pattern.
macro_rules! assert_cause {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {{
        let error = $result.err().expect("an error");
        assert!(matches!(error.cause(), $pattern $(if $guard)?), "{error:?}");
    }};
}
pub(crate) use assert_cause;
