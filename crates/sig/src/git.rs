//! Signs and verifies git's commits and tags.
//!
//! Git recognises only the armour of OpenPGP, SSH and X.509 signatures, so Petrel uses X.509's
//! label. See "Git" in docs/spec/formats.md.

use std::string::String;

use petrel_core::{Claims, Fingerprint, Hasher, Policy};

use crate::clock::now;
use crate::error::{Cause, Error};
use crate::files::{Input, hash_at_most, read_error};
use crate::formats::compact::compact;
use crate::formats::{MAX_FILE_BYTES, Malformed, armour};
use crate::observer::Observer;
use crate::signatures::Signatures;
use crate::signing::Signer;
use crate::trust::{Accepted, TrustStore};

const PURPOSE: &str = "git";
const LABEL: &str = "SIGNED MESSAGE";

/// The signature that git stores in the commit or tag whose other bytes are `payload`.
///
/// # Errors
/// If `payload` cannot be read, or the key cannot sign.
pub fn sign_git_object(
    signer: &Signer,
    payload: &Input,
    observer: &dyn Observer,
) -> Result<String, Error> {
    let content = payload.hash(Hasher::new(&[signer.scheme().digest()]), observer)?;
    let signed = signer.sign(&content, &Claims::new().purpose(PURPOSE).time(now()))?;
    Ok(core::mem::take(&mut armour::encode_block(LABEL, signed.as_binary())))
}

/// Checks the `signature` that git took out of a commit or tag, on the `payload` that remains. One
/// active key is enough, whatever a trust file's threshold. A retired key never counts, since a
/// commit has no counter to compare with the key's last one.
///
/// # Errors
/// If either cannot be read, or no trusted key signed this payload.
pub fn verify_git_object(
    trust: &TrustStore,
    payload: &Input,
    signature: &Input,
    observer: &dyn Observer,
) -> Result<Accepted, Error> {
    let signatures = decode(&signature.read(MAX_FILE_BYTES, observer)?);
    let signatures = signatures.map_err(|why| why.expecting("Petrel signature"))?;
    let file = payload.open(observer)?;
    let check =
        trust.check_at_own_threshold(&signatures, Policy::new().any_name().purpose(PURPOSE))?;
    let content = hash_at_most(check.longest_signed_length(), check.hasher(), &file, observer);
    check.finish_with(&content.map_err(read_error(payload.path()))?)
}

/// Checks that the commits of the key with this fingerprint would verify.
///
/// # Errors
/// If it is not trusted, is not active, or may not sign for `git`.
pub fn check_git_signer(trust: &TrustStore, key: Fingerprint) -> Result<(), Error> {
    let is_allowed = trust.listed(key).is_none_or(|listed| listed.signs_for(PURPOSE));
    match trust.key(key)?.is_some() && is_allowed {
        true => Ok(()),
        false => Err(Cause::NotASigner(PURPOSE).into()),
    }
}

/// Parses one armoured block. Text around it is refused, since git would show that as part of a
/// signed tag.
fn decode(stored: &[u8]) -> Result<Signatures, Malformed> {
    let text = compact(stored.to_vec().into());
    let mut rest = &text[..];
    let binary = armour::take_block(&mut rest, LABEL)?.filter(|_| rest.is_empty());
    Signatures::from_binary(&binary.ok_or(Malformed::Damaged("it is not one armoured block"))?)
}
