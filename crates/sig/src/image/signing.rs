//! Signs MCUboot images.

use core::ops::Range;
use std::path::PathBuf;
use std::vec;
use std::vec::Vec;

use petrel_core::{Claims, Content, Digest, Fingerprint, SignatureFile, Statement};

use super::{FIRMWARE, Image, ImageError, MAX_IMAGE_BYTES};
use crate::error::{Cause, Error};
use crate::files::{Input, Joining, Output, has_extension};
use crate::observer::{Notice, Observer, Unattended};
use crate::schemes::Scheme;
use crate::signatures::Signatures;
use crate::signing::{SignOptions, Signer};
use crate::trust::{Quorum, TrustStore};

const NOT_ONE_IMAGE: &str = "bytes that are neither padding nor a trailer follow it, such as a second image; sign each image before they are joined";

/// An MCUboot image that has been checked and laid out for a key of one scheme, so that any refusal
/// comes before the key is unlocked. Its statement will have the purpose `firmware`, a SHA-256
/// digest, and the image's security counter.
pub struct ImageToSign<'a> {
    path: PathBuf,
    scheme: Scheme,
    options: SignOptions<'a>,
    claims: Claims<'a>,
    /// The new image, with zeros for its signature and its old hash.
    bytes: Vec<u8>,
    signature: Range<usize>,
    is_tlv_only: bool,
    has_counter: bool,
    /// The key whose signature the image had.
    earlier_signer: Option<Fingerprint>,
}

impl<'a> ImageToSign<'a> {
    /// Reads a binary image from imgtool. Only the name, the comment and the trust file of
    /// `options` are used, and the name is empty by default. With `is_tlv_only`, signing gives just the value of the TLV
    /// 0x50a0, for a second run of imgtool.
    ///
    /// # Errors
    /// If the file cannot be read or is no image that can be signed, the scheme's signatures vary
    /// in length, or a claim is outside its limits.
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
        if scheme.operations().has_varying_length {
            let why = "has signatures of varying length, as only Wave and Wavelet do, and an image must state it in advance";
            return Err(Cause::Unsupported(scheme, why).into());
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
        let length = signature_file_bytes(scheme, &claims)?;
        let signature = image.plan_signature(length, !is_tlv_only)?.apply(&mut bytes, length);
        let signature = signature.map_err(|error| Cause::Read(error.into()))?;
        let (path, has_counter) = (PathBuf::new(), counter.is_some());
        Ok(Self {
            path,
            scheme,
            options,
            claims,
            bytes,
            signature,
            is_tlv_only,
            has_counter,
            earlier_signer,
        })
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

    /// Checks that the signature of the key with this fingerprint would count under the trust file.
    ///
    /// # Errors
    /// If it would not.
    pub fn check_signer(&self, key: Fingerprint) -> Result<(), Error> {
        self.options.first_claims(Some(key)).map(drop)
    }

    /// The signed image, or only its signature if that was asked for.
    ///
    /// # Errors
    /// If the image was read for another scheme, or the key cannot sign.
    pub fn into_signed_bytes(self, signer: &Signer) -> Result<Vec<u8>, Error> {
        self.signed_asking(signer, &Unattended(None))
    }

    fn signed_asking(self, signer: &Signer, observer: &dyn Observer) -> Result<Vec<u8>, Error> {
        if signer.scheme() != self.scheme {
            let why = "is not the scheme that was announced";
            return Err(Cause::Unsupported(signer.scheme(), why).into());
        }
        self.check_signer(signer.fingerprint())?;
        let Self { mut bytes, signature: place, claims, is_tlv_only, .. } = self;
        let signed = signer.sign_asking(
            &Content::of(&bytes[..place.start], &[Digest::Sha256]),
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
<<<<<<< HEAD
        let trust_file = self.options.trust.and_then(TrustStore::trust_file);
        output.write(&self.signed_asking(signer, observer)?, observer)?;
        if let Some(file) = trust_file {
            observer.notice(Notice::NeedsNewLoader(output.path()));
            observer.signed(output.path(), Quorum::of(file, FIRMWARE, &[signer.fingerprint()]));
        }
        Ok(())
=======
        output.write_made(observer, || self.into_signed_bytes(signer))
>>>>>>> main
    }
}

/// The length that the signature file will have. It is needed before signing, because the signed
/// bytes include the TLV's length.
fn signature_file_bytes(scheme: Scheme, claims: &Claims<'_>) -> Result<usize, Error> {
    let (content, mut message) = (Content::of(b"", &[Digest::Sha256]), Vec::new());
    let signer = (scheme.name(), Fingerprint::from_bytes([0; 32]));
    Statement::write(&mut message, signer, (Digest::Sha256, &content), claims)?;
    let blank = vec![0; scheme.signature_bytes()];
    Ok(Signatures::of_entries([(&message[..], &blank[..])])?.as_binary().len())
}

impl core::fmt::Debug for ImageToSign<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ImageToSign").field("path", &self.path).finish_non_exhaustive()
    }
}
