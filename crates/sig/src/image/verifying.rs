//! Checks MCUboot images against the trusted keys.

use petrel_core::{Policy, Statement};

use super::ImageError::{Inconsistent, Malformed, Unsigned};
use super::{Image, MAX_IMAGE_BYTES};
use crate::error::{Error, at};
use crate::files::Input;
use crate::hook::{self, FIRMWARE};
use crate::observer::Observer;
use crate::signatures::Signatures;
use crate::trust::{Accepted, TrustStore, for_input};

/// Checks a binary MCUboot image, padded or not, against the signature in it and `policy`, whose
/// purpose is replaced by `firmware`. It checks MCUboot's hash too, but no RSA, ECDSA or Ed25519
/// signature of MCUboot's own.
///
/// # Errors
/// If it cannot be read, is malformed, or does not pass.
pub fn verify_image(
    trust: &TrustStore,
    image: impl Into<Input>,
    policy: Policy<'_>,
    observer: &dyn Observer,
) -> Result<Accepted, Error> {
    let input = image.into();
    let bytes = input.read(MAX_IMAGE_BYTES, observer)?;
    let policy = for_input(policy.naming_on_request(), &input, None)?;
    verify_image_bytes(trust, &bytes, policy).map_err(at(input.path()))
}

/// Does the work of [`verify_image`] on an image in memory.
///
/// # Errors
/// If it is malformed, or does not pass.
pub fn verify_image_bytes(
    trust: &TrustStore,
    bytes: &[u8],
    policy: Policy<'_>,
) -> Result<Accepted, Error> {
    let image = Image::parse(bytes)?;
    let (signed, signature) = image.signature().ok_or(Unsigned)?;
    let signatures = Signatures::from_binary(signature)
        .map_err(|_| Malformed("its TLV 0x50a0 is not an undamaged binary signature file"))?;
    let file = signatures.file();
    if file.statements().count() + file.newer_statements() > 1 {
        return Err(Malformed("it has more than one signer").into());
    }
    let policy = policy.naming_on_request().purpose(FIRMWARE);
    let accepted = trust.verify_bytes(signed, signatures.clone(), policy)?;
    let counter = image.security_counter.unwrap_or(0);
    let rule = if !file.statements().all(has_digest_of_hook) {
        "it was signed under a digest that MCUboot's hook does not take from this key"
    } else if accepted.verified().agreed_counter() != u64::from(counter) {
        "the signed counter is not the image's security counter"
    } else if !image.is_intact() {
        "the image's own hash does not match, so MCUboot would refuse it"
    } else {
        image.check_end()?;
        return Ok(accepted);
    };
    Err(Inconsistent(rule).into())
}

fn has_digest_of_hook(signed: Statement<'_>) -> bool {
    let (scheme, digest) = (signed.scheme_name().parse().ok(), signed.digest_algorithm());
    scheme.zip(digest).is_some_and(|(scheme, digest)| hook::takes_digest(scheme, digest))
}
