//! A `.key` or `.vk` file, before its passphrase is asked for.

use core::fmt;
use core::ops::Range;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use petrel_core::fields::Reader;
use petrel_core::{ErrorKind, FileKind, Fingerprint, FormatError, container, fields};
use zeroize::Zeroizing;

use super::UnlockedKey;
use super::protection::Encryption;
use super::state::State;
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, OutputKind};
use crate::formats::{armour, long_length, seal};
use crate::linked::LinkedFile;
use crate::observer::{Notice, Observer, Unattended};
use crate::schemes::{Insecure, Scheme};

/// A secret or linked key as it is stored, which can be described without its passphrase.
#[derive(Clone)]
pub struct LockedKey {
    /// Where it was read from, which errors name.
    pub(super) input: Input,
    kind: FileKind,
    scheme: Scheme,
    fingerprint: Fingerprint,
    encryption: Option<Encryption>,
    sealed: Zeroizing<Vec<u8>>,
    /// A stateful key's indices. They lie outside the encryption, so that updating them needs
    /// neither the passphrase hash nor a nonce, and carry a tag of their own.
    pub(crate) state: Option<State>,
    /// What a linked key has in place of a secret.
    linked: Option<LinkedFile>,
}

impl LockedKey {
    /// Reads the file, and warns the observer if other users can write it, or can read it and it is
    /// not encrypted.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or is of another kind or an unknown scheme.
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        let input = input.into();
        Ok(input.parse(observer, Self::parse)?.read_from(input, observer))
    }

    /// This key, as the content of `input`.
    pub(super) fn read_from(self, input: Input, observer: &dyn Observer) -> Self {
        // 0o044 are the read bits of the group and of others, and 0o022 their write bits.
        let hides_secret = self.is_encrypted() || self.linked.is_some();
        if input.has_any_permission(if hides_secret { 0o022 } else { 0o066 }) {
            observer.notice(Notice::KeyExposed(input.path()));
        }
        Self { input, ..self }
    }

    /// Decrypts the key. The observer is asked for a passphrase only if the key is encrypted and
    /// its scheme is permitted.
    ///
    /// # Errors
    /// If the passphrase is missing or wrong, or the scheme is insecure and that is refused.
    pub fn unlock(self, insecure: Insecure, observer: &dyn Observer) -> Result<UnlockedKey, Error> {
        let path = self.input.path();
        self.scheme.permit(insecure).map_err(at(path))?;
        let (mut passphrase, mut failures) = (None::<Zeroizing<Vec<u8>>>, 0);
        loop {
            let error = match self.decrypt(passphrase.as_ref().map(|it| &it[..])) {
                Ok(secret) => return Ok(UnlockedKey::new(self, secret, passphrase)),
                Err(error) => error.at(path),
            };
            if !matches!(error.kind(), ErrorKind::PassphraseRequired | ErrorKind::WrongPassphrase) {
                return Err(error);
            }
            let answer = observer.passphrase(path, failures);
            let answer = answer.map_err(|own| Error::new(ErrorKind::PassphraseRequired, own))?;
            (passphrase, failures) = (Some(answer.ok_or(error)?), failures + 1);
        }
    }

    /// Parses the text or the binary form.
    ///
    /// # Errors
    /// If the file is damaged, of another kind, or of an unknown scheme.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::decode(file).map_err(|error| error.expecting(FileKind::SecretKey.name()))
    }

    fn decode(file: &[u8]) -> Result<Self, Error> {
        let binary = armour::decode(file)?;
        let (kind, mut body) = container::open_any(&binary)?;
        if kind == FileKind::LinkedKey {
            return LinkedFile::parse(body).map(Self::of_linked);
        }
        if !matches!(kind, FileKind::SecretKey | FileKind::VerificationKey) {
            return Err(
                FormatError::WrongKind { expected: FileKind::SecretKey, found: kind }.into()
            );
        }
        let (scheme, fingerprint) = (body.scheme_name()?, Fingerprint::from_bytes(*body.array()?));
        let encryption = Encryption::read(&mut body)?;
        let (sealed, state) = (Zeroizing::new(body.string(4)?.to_vec()), body.string(4)?);
        body.finish()?;
        let scheme: Scheme = scheme.parse()?;
        let state = match scheme.signatures_per_key() {
            Some(capacity) => Some(State::parse(state, capacity)?),
            None => Reader::new(state).finish().map(|()| None)?,
        };
        Ok(Self {
            input: Input::nameless(),
            kind,
            scheme,
            fingerprint,
            encryption,
            sealed,
            state,
            linked: None,
        })
    }

    fn of_linked(file: LinkedFile) -> Self {
        Self {
            input: Input::nameless(),
            kind: FileKind::LinkedKey,
            scheme: file.public_key().scheme(),
            fingerprint: file.public_key().fingerprint(),
            encryption: None,
            sealed: Zeroizing::default(),
            state: None,
            linked: Some(file),
        }
    }

    pub(crate) fn seal(
        kind: FileKind,
        scheme: Scheme,
        fingerprint: Fingerprint,
        secret: &[u8],
        passphrase: Option<&[u8]>,
    ) -> Result<Self, Error> {
        let encryption = passphrase.map(|_| Encryption::fresh()).transpose()?;
        let sealed = Zeroizing::new(secret.to_vec());
        let mut file = Self {
            input: Input::nameless(),
            kind,
            scheme,
            fingerprint,
            encryption,
            sealed,
            state: None,
            linked: None,
        };
        if let Some((encryption, passphrase)) = encryption.zip(passphrase) {
            file.sealed = encryption.seal(passphrase, &file.bound_header(), secret)?;
        }
        Ok(file)
    }

    fn decrypt(&self, passphrase: Option<&[u8]>) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Some(encryption) = &self.encryption else { return Ok(self.sealed.clone()) };
        encryption.open(
            passphrase.ok_or(Cause::PassphraseRequired)?,
            &self.bound_header(),
            &self.sealed,
        )
    }

    /// The same key and state under a `new` passphrase, or under none.
    pub(super) fn with_passphrase(
        &self,
        old: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<Self, Error> {
        self.check_has_secret()?;
        let file = Self::seal(self.kind, self.scheme, self.fingerprint, &self.decrypt(old)?, new)?;
        Ok(Self { state: self.state.clone(), ..file })
    }

    /// The public key and the links, if it is a linked key.
    #[doc(hidden)]
    pub fn linked(&self) -> Option<&LinkedFile> {
        self.linked.as_ref()
    }

    /// Refuses a linked key.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`] if it is one.
    #[doc(hidden)]
    pub fn check_has_secret(&self) -> Result<(), Error> {
        if self.linked.is_some() { Err(Cause::NoSecret.at(self.input.path())) } else { Ok(()) }
    }

    /// Whether it is a signing key, a linked key or a BFP key.
    #[doc(hidden)]
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// Whether opening it takes a passphrase.
    pub fn is_encrypted(&self) -> bool {
        self.encryption.is_some()
    }

    /// The indices that a stateful key has not used, as the file claims. A store checks that claim
    /// before it signs.
    pub fn unused_indices(&self) -> Option<Range<u64>> {
        self.state.as_ref().map(State::unused)
    }

    /// The text form. Store it where only its owner can read it.
    pub fn to_text(&self) -> Zeroizing<String> {
        if let Some(file) = &self.linked {
            return armour::encode_as(self.kind, &file.to_binary());
        }
        let state = self.state.as_ref().map(State::to_bytes).unwrap_or_default();
        let lengths = [&self.sealed[..], &state].map(long_length);
        let parts = [&self.header()[..], &lengths[0], &self.sealed, &lengths[1], &state];
        armour::encode_as(self.kind, &Zeroizing::new(seal(self.kind, &parts)))
    }

    /// Writes a new `.key` or `.vk` file, which only its owner may read.
    ///
    /// # Errors
    /// If anything has that name, or it cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let output = Output::new_file(path, OutputKind::SecretKey)?;
        output.write(self.to_text().as_bytes(), &Unattended(None))
    }

    /// The body's fields before the secret.
    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        fields::push_string(&mut header, 1, self.scheme.name().as_bytes());
        header.extend(self.fingerprint.as_bytes());
        Encryption::write(self.encryption.as_ref(), &mut header);
        header
    }

    /// What the encryption authenticates besides the secret.
    fn bound_header(&self) -> Vec<u8> {
        [&container::preamble(self.kind)[..], &self.header()].concat()
    }
}

impl fmt::Debug for LockedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "LockedKey", self.scheme, self.fingerprint)
    }
}
