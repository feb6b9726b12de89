//! A secret key of any stateless scheme.

use core::fmt;
use std::boxed::Box;
use std::vec::Vec;

use ed25519_dalek::Signer as _;
use petrel_base::random::{SysRng, fresh_seed};
use petrel_base::stream::{XofReader, tagged_shake256};
use signature::rand_core::TryCryptoRng;
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use super::raw::{RawSignature, check_raw_message};
use crate::catalogue::signers::StatelessSigner;
use crate::catalogue::{Insecure, Scheme};
use crate::error::Error;
use crate::keys::{PublicKeyFile, SecretKeyFile, VerifyingKey};
use crate::verify::hybrid;
use crate::wire::{Claims, Content, FileKind, Fingerprint, FormatError, SignedStatement};

/// A key that signs. It is wiped on drop, and threads may share it.
pub struct SigningKey {
    scheme: Scheme,
    halves: SecretHalves,
    public: PublicKeyFile,
}

struct SecretHalves {
    ed25519: Option<Ed25519Key>,
    post_quantum: Box<dyn StatelessSigner>,
}

/// One Ed25519 key on the heap, all of which is wiped on drop. `ed25519-dalek` wipes only the seed,
/// and leaves the public point in projective coordinates, which depend on the secret scalar. A
/// `Vec` of one key gives safe access to that memory after the key is dropped.
struct Ed25519Key(Vec<ed25519_dalek::SigningKey>);

impl Ed25519Key {
    fn new(seed: &[u8; 32]) -> Self {
        Self(std::vec![seed.into()])
    }

    fn get(&self) -> &ed25519_dalek::SigningKey {
        &self.0[0]
    }
}

impl Drop for Ed25519Key {
    fn drop(&mut self) {
        self.0.clear();
        self.0.spare_capacity_mut().zeroize();
    }
}

impl SecretHalves {
    fn generate(scheme: Scheme, seed: &[u8; 32]) -> Result<Self, Error> {
        let generate = scheme.stateless()?.generate;
        if !scheme.is_hybrid() {
            return Ok(Self { ed25519: None, post_quantum: generate(seed)? });
        }
        // The two halves' seeds, as "Hybrids" in docs/formats.md derives them.
        let mut seeds = Zeroizing::new([[0; 32]; 2]);
        tagged_shake256(scheme.name(), 0, &[seed]).read(seeds.as_flattened_mut());
        Ok(Self { ed25519: Some(Ed25519Key::new(&seeds[0])), post_quantum: generate(&seeds[1])? })
    }

    fn parse(scheme: Scheme, raw: &[u8]) -> Result<Self, Error> {
        let (ed25519, post_quantum) = scheme.split_key(raw);
        let post_quantum = (scheme.stateless()?.parse_secret)(post_quantum)?;
        Ok(Self { ed25519: ed25519.map(Ed25519Key::new), post_quantum })
    }

    fn public_key(&self, scheme: Scheme) -> Result<PublicKeyFile, Error> {
        let ed25519 = self.ed25519.as_ref().map(|key| key.get().verifying_key().to_bytes());
        let raw = [ed25519.as_slice().as_flattened(), &self.post_quantum.public_key()].concat();
        PublicKeyFile::from_raw(scheme, &raw)
    }
}

impl SigningKey {
    /// Makes a key from the system's random source.
    ///
    /// # Errors
    /// If that source fails, or the scheme is insecure and that is refused.
    pub fn generate(scheme: Scheme, insecure: Insecure) -> Result<Self, Error> {
        Self::new(
            scheme,
            SecretHalves::generate(scheme.permit(insecure)?, &*fresh_seed(&mut SysRng)?)?,
        )
    }

    /// Derives a key from `seed`. Every release of Petrel derives the same one.
    ///
    /// # Errors
    /// [`Error::Unsupported`] for SOLMAE, which promises no such key; or as
    /// [`generate`](Self::generate).
    pub fn from_seed(scheme: Scheme, seed: &[u8; 32], insecure: Insecure) -> Result<Self, Error> {
        if !scheme.permit(insecure)?.stateless()?.seed_fixes_key {
            return Err(Error::Unsupported(scheme, "does not promise the same key from a seed"));
        }
        Self::new(scheme, SecretHalves::generate(scheme, seed)?)
    }

    /// Takes the scheme's bare bytes, which for a hybrid follow the 32-byte seed of Ed25519.
    ///
    /// # Errors
    /// If the scheme refuses the key, or is insecure and that is refused.
    pub fn from_raw(scheme: Scheme, raw: &[u8], insecure: Insecure) -> Result<Self, Error> {
        Self::new(scheme, SecretHalves::parse(scheme.permit(insecure)?, raw)?)
    }

    fn new(scheme: Scheme, halves: SecretHalves) -> Result<Self, Error> {
        let public = halves.public_key(scheme)?;
        Ok(Self { scheme, halves, public })
    }

    /// Opens a key file. A passphrase is ignored if the file needs none.
    ///
    /// # Errors
    /// If the passphrase is missing or wrong, the file holds no valid signing key, or the scheme is
    /// insecure and that is refused.
    pub fn unlock(
        file: &SecretKeyFile,
        passphrase: Option<&[u8]>,
        insecure: Insecure,
    ) -> Result<Self, Error> {
        file.scheme().permit(insecure)?;
        Self::from_opened(file, &file.open(FileKind::SecretKey, passphrase)?)
    }

    /// The key of `file`, whose scheme is permitted and whose `secret` has been decrypted.
    pub(crate) fn from_opened(file: &SecretKeyFile, secret: &[u8]) -> Result<Self, Error> {
        let key = Self::new(file.scheme(), SecretHalves::parse(file.scheme(), secret)?)?;
        // The fingerprint goes into each statement, and no public key would accept another one.
        match key.fingerprint() == file.fingerprint() {
            true => Ok(key),
            false => Err(FormatError::OTHER_FINGERPRINT.into()),
        }
    }

    /// The key's file, encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the passphrase is empty, or memory or the random source fails.
    pub fn to_file(&self, passphrase: Option<&[u8]>) -> Result<SecretKeyFile, Error> {
        SecretKeyFile::seal(
            FileKind::SecretKey,
            self.scheme,
            self.fingerprint(),
            &self.to_raw(),
            passphrase,
        )
    }

    /// The bytes that [`from_raw`](Self::from_raw) takes. A hybrid's two halves can only be
    /// exported together.
    pub fn to_raw(&self) -> Zeroizing<Vec<u8>> {
        let ed25519 = self.halves.ed25519.as_ref().map_or(&[][..], |key| key.get().as_bytes());
        Zeroizing::new([ed25519, &self.halves.post_quantum.secret_key()].concat())
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        self.public.fingerprint()
    }

    /// The public key, to store or send.
    ///
    /// # Errors
    /// None: the key was checked against its fingerprint when it was opened.
    pub fn public_key(&self) -> Result<&PublicKeyFile, Error> {
        Ok(&self.public)
    }

    /// The public key, prepared for use.
    ///
    /// # Errors
    /// As [`public_key`](Self::public_key).
    pub fn verifying_key(&self) -> Result<VerifyingKey, Error> {
        // The scheme passed `Scheme::permit` when this key was made or opened.
        VerifyingKey::new(self.public_key()?, Insecure::Allow)
    }

    /// Signs a statement about `content`. If `content` has several digests, that of
    /// [`Scheme::digest`] is signed.
    ///
    /// # Errors
    /// If a claim is outside its limits, `content` has no digest, or the random source fails.
    pub fn sign(&self, content: &Content, claims: &Claims<'_>) -> Result<SignedStatement, Error> {
        let sign = |message: &[u8]| self.sign_message(&mut SysRng, message);
        let (scheme, signer) = (self.scheme, self.fingerprint());
        SignedStatement::new(scheme.name(), signer, scheme.digest(), content, claims, sign)
    }

    /// The scheme's bare signature on `message` itself.
    ///
    /// # Errors
    /// [`Error::ReservedPrefix`], or if the random source fails.
    pub fn sign_raw(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_message(&mut SysRng, check_raw_message(message)?)
    }

    /// As [`sign_raw`](Self::sign_raw), with ML-DSA's context string: up to 255 bytes, which the
    /// verifier must give too. An empty one is the same as none, in every scheme.
    ///
    /// # Errors
    /// As `sign_raw`, and if `context` is too long or the scheme has none.
    pub fn sign_raw_with_context(&self, message: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
        self.scheme.check_context(context)?;
        if context.is_empty() {
            return self.sign_raw(message);
        }
        let (message, entropy) = (check_raw_message(message)?, fresh_seed(&mut SysRng)?);
        Ok(self.halves.post_quantum.sign(&entropy, message, context)?)
    }

    fn sign_message<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let (entropy, SecretHalves { ed25519, post_quantum }) = (fresh_seed(rng)?, &self.halves);
        let Some(ed25519) = ed25519 else { return Ok(post_quantum.sign(&entropy, message, b"")?) };
        let bound = hybrid::bound_message(self.scheme.name(), &self.fingerprint(), message);
        Ok([&ed25519.get().sign(&bound).to_bytes()[..], &post_quantum.sign(&entropy, &bound, b"")?]
            .concat())
    }
}

impl signature::Signer<RawSignature> for SigningKey {
    fn try_sign(&self, message: &[u8]) -> signature::Result<RawSignature> {
        self.sign_raw(message).map(RawSignature).map_err(signature::Error::from_source)
    }
}

impl signature::RandomizedSigner<RawSignature> for SigningKey {
    fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> signature::Result<RawSignature> {
        let signature =
            check_raw_message(message).and_then(|message| self.sign_message(rng, message));
        signature.map(RawSignature).map_err(signature::Error::from_source)
    }
}

impl ZeroizeOnDrop for SigningKey {}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "SigningKey", self.scheme, self.fingerprint())
    }
}
