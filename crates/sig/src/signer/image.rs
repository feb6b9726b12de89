//! Signs MCUboot images.

use core::ops::Range;
use std::path::PathBuf;
use std::vec;
use std::vec::Vec;

use super::{SignOptions, Signer};
use crate::catalogue::Scheme;
use crate::error::Error;
use crate::observer::{Notice, Observer};
use crate::store::{Input, Joining, Output, has_extension};
use crate::wire::image::{FIRMWARE, Image, ImageError, MAX_IMAGE_BYTES};
use crate::wire::{
    Claims, Content, Digest, Fingerprint, SignatureFile, Signatures, SignedStatement,
};

const NOT_ONE_IMAGE: &str = "bytes that are neither padding nor a trailer follow it, such as a second image; sign each image before they are joined";

/// An MCUboot image that has been checked and laid out for a key of one scheme, so that any refusal
/// comes before the key is unlocked. Its statement will have the purpose `firmware`, a SHA-256
/// digest, and the image's security counter.
pub struct ImageToSign<'a> {
    path: PathBuf,
    scheme: Scheme,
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
    /// Reads a binary image from imgtool. Only the name and the comment of `options` are used, and
    /// the name is empty by default. With `is_tlv_only`, signing gives just the value of the TLV
    /// 0x50a0, for a second run of imgtool.
    ///
    /// # Errors
    /// [`Error::Image`]; [`Error::Unsupported`] if the scheme's signatures vary in length; or if a
    /// claim is outside its limits, or the file cannot be read.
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
            if matches!(error, Error::Image(_)) { error.at(input.path()) } else { error }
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
            return Err(Error::Unsupported(scheme, why));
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
        let claims = options.purpose(FIRMWARE).counter(counter.unwrap_or(0).into()).claims(b"")?;
        let earlier = image.signature().and_then(|(_, file)| SignatureFile::parse(file).ok());
        let earlier_signer =
            earlier.and_then(|file| file.statements().next()).map(|it| it.signer());
        let length = signature_file_bytes(scheme, &claims)?;
        let signature = image.plan_signature(length, !is_tlv_only)?.apply(&mut bytes, length);
        let signature = signature.map_err(|error| Error::Read(error.into()))?;
        let (path, has_counter) = (PathBuf::new(), counter.is_some());
        Ok(Self {
            path,
            scheme,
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
}

/// The length that the signature file will have. It is needed before signing, because the signed
/// bytes include the TLV's length.
fn signature_file_bytes(scheme: Scheme, claims: &Claims<'_>) -> Result<usize, Error> {
    let (content, signer) = (Content::of(b"", &[Digest::Sha256]), Fingerprint([0; 32]));
    let blank = |_: &[u8]| Ok::<_, Error>(vec![0; scheme.signature_bytes()]);
    let blank =
        SignedStatement::new(scheme.name(), signer, Digest::Sha256, &content, claims, blank)?;
    Ok(Signatures::of(blank.as_statement()).binary.len())
}

impl Signer {
    /// The signed image, or only its signature if that was asked for.
    ///
    /// # Errors
    /// If the image was read for another scheme, or the key cannot sign.
    pub fn sign_image_bytes(&self, image: ImageToSign<'_>) -> Result<Vec<u8>, Error> {
        if self.scheme() != image.scheme {
            return Err(Error::Unsupported(self.scheme(), "is not the scheme that was announced"));
        }
        let ImageToSign { mut bytes, signature: place, claims, is_tlv_only, .. } = image;
        let statement =
            self.sign(&Content::of(&bytes[..place.start], &[Digest::Sha256]), &claims)?;
        let signature = Signatures::of(statement.as_statement()).binary;
        if is_tlv_only {
            return Ok(signature);
        }
        bytes[place].copy_from_slice(&signature);
        let (place, hash) = Image::parse(&bytes)?.due_hash();
        bytes[place].copy_from_slice(&hash);
        Ok(bytes)
    }

    /// Writes what [`sign_image_bytes`](Self::sign_image_bytes) gives.
    ///
    /// # Errors
    /// As [`sign_image_bytes`](Self::sign_image_bytes) and [`ImageToSign::check_output`], and if
    /// writing fails. Also if the image has another key's signature, unless the output is
    /// [replacing](Output::replacing).
    pub fn sign_image(
        &self,
        image: ImageToSign<'_>,
        output: &Output,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        image.check_output(output)?;
        let is_others = image.earlier_signer.is_some_and(|earlier| earlier != self.fingerprint());
        if is_others && output.joining() != Joining::Replace {
            return Err(Error::from(ImageError::OtherSigner).at(&image.path));
        }
        if !image.has_counter {
            observer.notice(Notice::ImageHasNoCounter(&image.path));
        }
        output.write(&self.sign_image_bytes(image)?, observer)
    }
}

impl core::fmt::Debug for ImageToSign<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("ImageToSign").field("path", &self.path).finish_non_exhaustive()
    }
}
