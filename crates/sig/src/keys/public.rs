//! A `.pub` file.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use petrel_base::{Error as SchemeError, SharedBytes};
use petrel_core::{FileKind, Fingerprint, Identity, container};
use zeroize::Zeroizing;

use crate::error::Error;
use crate::formats::{armour, long_length, seal};
use crate::schemes::Scheme;
#[cfg(feature = "std")]
use crate::{
    Claims, Content, Digest, Observer, Statement, Unattended,
    error::Cause,
    files::{Input, Output, OutputKind},
};

/// A public key as it is stored and sent. [`VerifyingKey::new`](crate::VerifyingKey::new) checks
/// it and prepares it for use.
#[derive(Clone)]
pub struct PublicKeyFile {
    scheme: Scheme,
    pub(crate) identity: Identity,
    /// Shared with the prepared key and with the file that it was read from, since a key may take megabytes.
    raw: SharedBytes,
}

impl PublicKeyFile {
    /// Parses the text or the binary form.
    ///
    /// # Errors
    /// If the file is damaged, of another kind, or of an unknown scheme.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        let key = armour::decode(file).map_err(Error::from).and_then(Self::from_binary);
        key.map_err(|error| error.expecting(FileKind::PublicKey.name()))
    }

    /// Parses the binary form, and reuses its buffer for the key.
    pub(crate) fn from_binary(mut binary: Zeroizing<Vec<u8>>) -> Result<Self, Error> {
        // A secret key that was given by mistake must stay in the buffer that is wiped.
        if !matches!(container::read_header(&binary), Ok((FileKind::PublicKey, _))) {
            container::open(&binary, FileKind::PublicKey)?;
        }
        let mut binary = core::mem::take(&mut *binary);
        binary.shrink_to_fit();
        Self::from_shared(&binary.into())
    }

    /// Parses the binary form, which the key then shares.
    pub(crate) fn from_shared(binary: &SharedBytes) -> Result<Self, Error> {
        let mut body = container::open(binary, FileKind::PublicKey)?;
        let (scheme, raw) = (body.scheme_name()?, body.string(4)?);
        body.finish()?;
        let end = binary.len() - container::CHECKSUM_BYTES;
        Self::new(scheme.parse()?, binary.slice(end - raw.len()..end))
    }

    /// Takes the scheme's bare bytes, which follow those of Ed25519 in a `+ed25519` hybrid, and
    /// precede them in a composite.
    ///
    /// # Errors
    /// If their length is not the scheme's.
    pub fn from_raw(scheme: Scheme, raw: &[u8]) -> Result<Self, Error> {
        Self::new(scheme, raw.to_vec().into())
    }

    fn new(scheme: Scheme, raw: SharedBytes) -> Result<Self, Error> {
        if raw.len() != scheme.public_key_bytes() {
            return Err(SchemeError::InvalidPublicKey("wrong length").into());
        }
        let (ed25519, post_quantum) = scheme.split_key(&raw);
        let identity = Identity::new(
            scheme.name(),
            ed25519.copied(),
            petrel_base::sha::sha256(&[post_quantum]),
        );
        Ok(Self { scheme, identity, raw })
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The key's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.identity.fingerprint
    }

    /// The bytes that [`from_raw`](Self::from_raw) takes.
    pub fn as_raw(&self) -> &[u8] {
        &self.raw
    }

    /// The post-quantum key.
    pub(super) fn post_quantum(&self) -> SharedBytes {
        let (_, half) = self.scheme.split_key(&self.raw);
        let start = if self.scheme.is_composite() { 0 } else { self.raw.len() - half.len() };
        self.raw.slice(start..start + half.len())
    }

    /// The binary form.
    pub fn to_binary(&self) -> Vec<u8> {
        let name = self.scheme.name().as_bytes();
        seal(FileKind::PublicKey, &[&[name.len() as u8], name, &long_length(&self.raw), &self.raw])
    }

    /// The text form.
    pub fn to_text(&self) -> String {
        core::mem::take(&mut armour::encode_as(FileKind::PublicKey, &self.to_binary()))
    }
}

#[cfg(feature = "std")]
impl PublicKeyFile {
    /// Reads a `.pub` file.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or is of another kind or an unknown scheme.
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        input.into().parse(observer, Self::parse)
    }

    /// Writes a new `.pub` file.
    ///
    /// # Errors
    /// If anything has that name, or it cannot be written.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        let output = Output::new_file(path, OutputKind::PublicKey)?;
        output.write(self.to_text().as_bytes(), &Unattended(None))
    }

    /// The message that this key signs about `content`. If `content` has several digests, it is
    /// about that of the key's scheme.
    pub(crate) fn statement(
        &self,
        content: &Content,
        claims: &Claims<'_>,
    ) -> Result<Vec<u8>, Error> {
        let preferred = self.scheme.digest();
        let mut choices = [preferred].into_iter().chain(Digest::ALL.iter().copied());
        let algorithm = choices.find(|&it| content.digest(it).is_some()).unwrap_or(preferred);
        let mut message = Vec::with_capacity(256);
        let signer = (self.scheme.name(), self.fingerprint());
        Statement::write(&mut message, signer, (algorithm, content), claims)
            .map_err(Cause::BadClaim)?;
        Ok(message)
    }
}

impl PartialEq for PublicKeyFile {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for PublicKeyFile {}

impl fmt::Debug for PublicKeyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "PublicKeyFile", self.scheme, self.fingerprint())
    }
}
