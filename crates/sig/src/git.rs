//! Signs and verifies git's commits and tags.
//!
//! Git recognises only the armour of OpenPGP, SSH and X.509 signatures, so Petrel uses X.509's
//! label. See "Git" in docs/spec/formats.md.

use std::string::String;
use std::vec::Vec;

use petrel_core::{Claims, Fingerprint, Hasher, Policy};

use crate::clock::now;
use crate::error::{Cause, Error};
use crate::files::{Input, hash_at_most, read_error};
use crate::formats::compact::compact;
use crate::formats::{MAX_FILE_BYTES, Malformed, armour};
use crate::observer::Observer;
use crate::signatures::Signatures;
use crate::signing::Signer;
use crate::trust::{Accepted, Check, TrustFile, TrustStore};

const PURPOSE: &str = "git";
const LABEL: &str = "SIGNED MESSAGE";

/// The signature that git stores in the commit or tag whose other bytes are `payload`. It names
/// the project if `trust` holds a trust file.
///
/// # Errors
/// If `payload` cannot be read, or the key cannot sign.
pub fn sign_git_object(
    signer: &Signer,
    trust: &TrustStore,
    payload: &Input,
    observer: &dyn Observer,
) -> Result<String, Error> {
    let content = payload.hash(Hasher::new(&[signer.scheme().digest()]), observer)?;
    let project = trust.trust_file().map_or("", TrustFile::project);
    let signed = signer.sign_asking(
        &content,
        &Claims::new().purpose(PURPOSE).project(project).time(now()),
        observer,
    )?;
    Ok(core::mem::take(&mut armour::encode_block(LABEL, signed.as_binary())))
}

/// Checks the `signature` that git took out of a commit or tag, on the `payload` that remains. One
/// active key is enough, whatever a trust file's threshold, and a commit has no counter and does
/// not age.
///
/// # Errors
/// If either cannot be read, or no trusted key signed this payload.
pub fn verify_git_object(
    trust: &TrustStore,
    payload: &Input,
    signature: &Input,
    observer: &dyn Observer,
) -> Result<Accepted, Error> {
    let check = begin(trust, &signature.read(MAX_FILE_BYTES, observer)?, Policy::new())?;
    let file = payload.open(observer)?;
    let content = hash_at_most(check.longest_signed_length(), check.hasher(), &file, observer);
    check.finish_with(&content.map_err(read_error(payload.path()))?)
}

/// Checks that the commits of the key with this fingerprint would verify.
///
/// # Errors
/// If it is not trusted, is not active, or may not sign for `git`.
pub fn check_git_signer(trust: &TrustStore, key: Fingerprint) -> Result<(), Error> {
    trust.check_expiry(now())?;
    trust.check_signer(key, PURPOSE)
}

fn begin(trust: &TrustStore, signature: &[u8], policy: Policy<'_>) -> Result<Check, Error> {
    let signatures = decode(signature).map_err(|why| why.expecting("Petrel signature"))?;
    trust.check_signers(&signatures, policy.any_name().purpose(PURPOSE))
}

/// A commit object, taken apart into its signature and the rest: see gitformat-signature(5).
#[derive(Debug, Default)]
pub struct Commit<'a> {
    payload: Vec<u8>,
    signature: Vec<u8>,
    parents: Vec<&'a [u8]>,
}

impl<'a> Commit<'a> {
    /// Splits the bytes of the commit whose name, in hexadecimal, is `id`.
    pub fn parse(id: &str, object: &'a [u8]) -> Self {
        // Git also leaves the header of the other hash function unsigned. Here it stays in the
        // payload, since text that is hidden in it can change the author that git shows.
        let header: &[u8] = if id.len() == 64 { b"gpgsig-sha256 " } else { b"gpgsig " };
        let (mut commit, mut is_in_signature) = (Self::default(), false);
        let mut lines = object.split_inclusive(|&byte| byte == b'\n');
        for line in lines.by_ref() {
            let continuation = line.strip_prefix(b" ").filter(|_| is_in_signature);
            let signature = continuation.or(line.strip_prefix(header));
            is_in_signature = signature.is_some();
            match signature {
                Some(part) => commit.signature.extend(part),
                None => commit.payload.extend(line),
            }
            commit.parents.extend(line.strip_prefix(b"parent ").map(<[u8]>::trim_ascii_end));
            if line == b"\n" {
                break;
            }
        }
        lines.for_each(|line| commit.payload.extend(line));
        commit
    }

    /// The names of its parents, in hexadecimal.
    pub fn parents(&self) -> &[&'a [u8]] {
        &self.parents
    }

    /// Checks its signature, as [`verify_git_object`] does. If `allows_retired`, a retired key counts.
    ///
    /// # Errors
    /// If it has none of Petrel's, or no trusted key made it.
    pub fn verify(&self, trust: &TrustStore, allows_retired: bool) -> Result<Accepted, Error> {
        if !self.signature.starts_with(std::format!("-----BEGIN {LABEL}-----").as_bytes()) {
            return Err(Cause::UnsignedCommit.into());
        }
        let policy = if allows_retired { Policy::new().allow_retired() } else { Policy::new() };
        let mut check = begin(trust, &self.signature, policy)?;
        check.update(&self.payload);
        check.finish()
    }
}

/// Parses one armoured block. Text around it is refused, since git would show that as part of a
/// signed tag.
fn decode(stored: &[u8]) -> Result<Signatures, Malformed> {
    let text = core::mem::take(&mut *compact(stored.to_vec().into()));
    let (mut blocks, rest) = armour::take_blocks(text, LABEL, 1);
    let binary = blocks.pop().transpose()?.filter(|_| rest.is_empty());
    Signatures::from_binary(&binary.ok_or(Malformed::Damaged("it is not one armoured block"))?)
}
