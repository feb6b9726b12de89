//! Checks MCUboot images against the trusted keys.

use super::{Accepted, TrustStore};
use crate::error::{Error, at};
use crate::observer::Observer;
use crate::store::Input;
use crate::verify::Policy;
use crate::wire::image::ImageError::{Inconsistent, Malformed, Unsigned};
use crate::wire::image::{FIRMWARE, Image, MAX_IMAGE_BYTES};
use crate::wire::{Digest, SignatureFile, Signatures};

impl TrustStore {
    /// Checks a binary MCUboot image, padded or not, against the signature in it and `policy`,
    /// whose purpose is replaced by `firmware`. It checks MCUboot's hash too, but no RSA, ECDSA or
    /// Ed25519 signature of MCUboot's own.
    ///
    /// # Errors
    /// As [`verify_bytes`](Self::verify_bytes); [`Error::Image`]; or if it cannot be read.
    pub fn verify_image(
        &self,
        image: impl Into<Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let input = image.into();
        let bytes = input.read(MAX_IMAGE_BYTES, observer)?;
        let policy = policy.naming_on_request().for_input(&input, None)?;
        self.verify_image_bytes(&bytes, policy).map_err(at(input.path()))
    }

    /// As [`verify_image`](Self::verify_image), for an image in memory.
    ///
    /// # Errors
    /// As [`verify_image`](Self::verify_image), except for reading.
    pub fn verify_image_bytes(&self, bytes: &[u8], policy: Policy<'_>) -> Result<Accepted, Error> {
        let image = Image::parse(bytes)?;
        let (signed, signature) = image.signature().ok_or(Unsigned)?;
        let file = SignatureFile::parse(signature)
            .map_err(|_| Malformed("its TLV 0x50a0 is not an undamaged binary signature file"))?;
        if file.statements().count() + file.newer_statements() > 1 {
            return Err(Malformed("it has more than one signer").into());
        }
        let accepted = self.verify_bytes(
            signed,
            Signatures::parse(signature)?,
            policy.naming_on_request().purpose(FIRMWARE),
        )?;
        let is_sha256 = |digest| digest == Some(Digest::Sha256);
        let rule = if !file.statements().all(|signed| is_sha256(signed.digest_algorithm())) {
            "it was signed under another digest than SHA-256, which MCUboot's hook would refuse"
        } else if accepted.verified().counter() != u64::from(image.security_counter.unwrap_or(0)) {
            "the signed counter is not the image's security counter"
        } else if !image.is_intact() {
            "the image's own hash does not match, so MCUboot would refuse it"
        } else {
            image.check_end()?;
            return Ok(accepted);
        };
        Err(Inconsistent(rule).into())
    }
}
