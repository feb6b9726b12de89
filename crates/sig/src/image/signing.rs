//! Signs MCUboot images.

use core::ops::Range;
use std::path::PathBuf;
use std::vec::Vec;

use petrel_core::{Claims, Content, Digest, Fingerprint, SignatureFile};

use super::{Image, ImageError, MAX_IMAGE_BYTES};
use crate::error::{Cause, Error};
use crate::files::{Input, Joining, Output, has_extension};
use crate::hook::{self, FIRMWARE};
use crate::observer::{Notice, Observer, Unattended};
use crate::schemes::Scheme;
use crate::signing::{SignOptions, Signer};
use crate::trust::{Quorum, TrustStore};

const NOT_ONE_IMAGE: &str = "bytes that are neither padding nor a trailer follow it, such as a second image; sign each image before they are joined";

/// An MCUboot image that has been checked and laid out for a key of one scheme, so that any refusal
/// comes before the key is unlocked. Its statement will have the purpose `firmware` and the
/// image's security counter.
pub struct ImageToSign<'a> {
    path: PathBuf,
    scheme: Scheme,
    options: SignOptions<'a>,
    claims: Claims<'a>,
    digest: Digest,
    /// The longest signature that the loader reads.
    buffer_bytes: usize,
    /// The new image, with zeros for its signature and its old hash.
    bytes: Vec<u8>,
    signature: Range<usize>,
    is_tlv_only: bool,
    has_counter: bool,
    /// The key whose signature the image had.
    earlier_signer: Option<Fingerprint>,
}

impl<'a> ImageToSign<'a> {
    /// Reads a binary image from imgtool. Only the name, the comment, the digest and the trust file
    /// of `options` are used. By default the name is empty and the digest is SHA-256, which every
    /// loader takes. With `is_tlv_only`, signing gives just the value of the TLV 0x50a0, for a
    /// second run of imgtool.
    ///
    /// # Errors
    /// If the file cannot be read or is no image that can be signed, the scheme's signatures vary
    /// in length, its loader lacks the digest, or a claim is outside its limits.
    pub fn open(
        image: impl Into<Input>,
        scheme: Scheme,
        options: &SignOptions<'a>,
        is_tlv_only: bool,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let input = image.into();
        let bytes = core::mem::take(&mut *input.read(MAX_IMAGE_BYTES, observer)?);
        let image = Self::parse(bytes, scheme, options, is_tlv_only).map_err(|error| {
            if matches!(error.cause(), Cause::Image(_)) { error.at(input.path()) } else { error }
        })?;
        Ok(Self { path: input.path().into(), ..image })
    }

    /// As [`open`](Self::open), for an image in memory.
    ///
    /// # Errors
    /// As [`open`](Self::open), except for reading.
    pub fn parse(
        bytes: impl Into<Vec<u8>>,
        scheme: Scheme,
        options: &SignOptions<'a>,
        is_tlv_only: bool,
    ) -> Result<Self, Error> {
        let buffer_bytes = hook::buffer_bytes(scheme)?;
        let digest = options.digest.unwrap_or(Digest::Sha256);
        if !hook::takes_digest(scheme, digest) {
            return Err(ImageError::Digest.into());
        }
        let mut bytes = bytes.into();
        let image = Image::parse(&bytes)?;
        image.check_end().map_err(|_| ImageError::Malformed(NOT_ONE_IMAGE))?;
        if !image.is_intact() {
            return Err(ImageError::Malformed("its hash does not match").into());
        }
        if image.has_classic_signature && !is_tlv_only {
            return Err(ImageError::ClassicSignature.into());
        }
        let counter = image.security_counter;
        if options.trust.is_some() && counter.is_none() {
            return Err(ImageError::NoCounter.into());
        }
        let options = options.purpose(FIRMWARE).counter(counter.unwrap_or(0).into());
        let claims = options.first_claims(None)?;
        let earlier = image.signature().and_then(|(_, file)| SignatureFile::parse(file).ok());
        let earlier_signer =
            earlier.and_then(|file| file.statements().next()).map(|it| it.signer());
        let length = hook::signature_file_bytes(scheme, digest, &claims)?;
        let signature = image.plan_signature(length, !is_tlv_only)?.apply(&mut bytes, length);
        let signature = signature.map_err(|error| Cause::Read(error.into()))?;
        let (path, has_counter) = (PathBuf::new(), counter.is_some());
        Ok(Self {
            path,
            scheme,
            options,
            claims,
            digest,
            buffer_bytes,
            bytes,
            signature,
            is_tlv_only,
            has_counter,
            earlier_signer,
        })
    }

    /// This image, for a hook that was built with `PETREL_MCUBOOT_SIGNATURE_BYTES` set to `bytes`.
    #[must_use]
    pub fn for_buffer_of(self, bytes: usize) -> Self {
        Self { buffer_bytes: bytes, ..self }
    }

    /// Checks that what signing gives may be written to `output`.
    ///
    /// # Errors
    /// If `output` is a terminal, or its name ends in `.hex`.
    pub fn check_output(&self, output: &Output) -> Result<(), Error> {
        if has_extension(output.path(), "hex") {
            return Err(Error::from(ImageError::HexOutput).at(output.path()));
        }
        output.check_binary()
    }

    /// Checks that the signature of the key with this fingerprint would fit the loader's buffer,
    /// and count under the trust file.
    ///
    /// # Errors
    /// If it would not.
    pub fn check_signer(&self, key: Fingerprint) -> Result<(), Error> {
        let (length, most) = (self.signature.len(), self.buffer_bytes);
        if length > most {
            return Err(ImageError::LongSignature { length, most }.into());
        }
        self.options.first_claims(Some(key)).map(drop)
    }

    /// The signed image, or only its signature if that was asked for.
    ///
    /// # Errors
    /// If the image was read for another scheme, the signature would not fit the loader's buffer,
    /// or the key cannot sign.
    pub fn into_signed_bytes(self, signer: &Signer) -> Result<Vec<u8>, Error> {
        self.signed_asking(signer, &Unattended(None))
    }

    fn signed_asking(self, signer: &Signer, observer: &dyn Observer) -> Result<Vec<u8>, Error> {
        if signer.scheme() != self.scheme {
            let why = "is not the scheme that was announced";
            return Err(Cause::Unsupported(signer.scheme(), why).into());
        }
        self.check_signer(signer.fingerprint())?;
        let Self { mut bytes, signature: place, claims, digest, is_tlv_only, .. } = self;
        let signed = signer.sign_asking(
            &Content::of(&bytes[..place.start], &[digest]),
            &claims,
            observer,
        )?;
        if is_tlv_only {
            return Ok(signed.as_binary().to_vec());
        }
        bytes[place].copy_from_slice(signed.as_binary());
        let (place, hash) = Image::parse(&bytes)?.due_hash();
        bytes[place].copy_from_slice(&hash);
        Ok(bytes)
    }

    /// Signs the image, and writes it to `output`.
    ///
    /// # Errors
    /// If the key cannot sign it or `output` cannot take it. Also if it has another key's
    /// signature, unless the output is [replacing](Output::replacing).
    pub fn sign(
        self,
        signer: &Signer,
        output: &Output,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        self.check_output(output)?;
        let is_others = self.earlier_signer.is_some_and(|earlier| earlier != signer.fingerprint());
        if is_others && output.joining() != Joining::Replace {
            return Err(Error::from(ImageError::OtherSigner).at(&self.path));
        }
        if !self.has_counter {
            observer.notice(Notice::ImageHasNoCounter(&self.path));
        }
        let trust_file = self.options.trust.and_then(TrustStore::trust_file);
        output.write_made(observer, || self.signed_asking(signer, observer))?;
        if let Some(file) = trust_file {
            observer.notice(Notice::NeedsNewLoader(output.path()));
            observer.signed(output.path(), Quorum::of(file, FIRMWARE, &[signer.fingerprint()]));
        }
        Ok(())
    }
}

impl core::fmt::Debug for ImageToSign<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ImageToSign").field("path", &self.path).finish_non_exhaustive()
    }
}
