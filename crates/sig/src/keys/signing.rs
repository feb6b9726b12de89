//! A secret key of any stateless scheme.

use core::fmt;
use std::boxed::Box;
use std::vec::Vec;

use ed25519_dalek::Signer as _;
use petrel_base::random::{SysRng, fresh_seed};
use petrel_base::stream::{XofReader, tagged_shake256};
use petrel_core::{Claims, Content, FileKind, Fingerprint};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use super::{LockedKey, PublicKeyFile, VerifyingKey, unreserved};
use crate::error::{Cause, Error};
use crate::schemes::signers::StatelessSigner;
use crate::schemes::{Insecure, Scheme};
use crate::signatures::Signatures;

/// A key that signs. It is wiped on drop, and threads may share it.
pub struct SigningKey {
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
        // The two halves' seeds, as "Hybrids" in docs/spec/formats.md derives them.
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
        let raw = scheme.join(ed25519.as_slice().as_flattened(), &self.post_quantum.public_key());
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
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for SOLMAE, which promises no such
    /// key; or as [`generate`](Self::generate).
    pub fn from_seed(scheme: Scheme, seed: &[u8; 32], insecure: Insecure) -> Result<Self, Error> {
        if !scheme.permit(insecure)?.stateless()?.seed_fixes_key {
            return Err(
                Cause::Unsupported(scheme, "does not promise the same key from a seed").into()
            );
        }
        Self::new(scheme, SecretHalves::generate(scheme, seed)?)
    }

    /// Takes the scheme's bare bytes, which follow the 32-byte seed of Ed25519 in a `+ed25519`
    /// hybrid, and precede it in a composite.
    ///
    /// # Errors
    /// If the scheme refuses the key, or is insecure and that is refused.
    pub fn from_raw(scheme: Scheme, raw: &[u8], insecure: Insecure) -> Result<Self, Error> {
        Self::of_permitted(scheme.permit(insecure)?, raw)
    }

    pub(super) fn of_permitted(scheme: Scheme, raw: &[u8]) -> Result<Self, Error> {
        Self::new(scheme, SecretHalves::parse(scheme, raw)?)
    }

    fn new(scheme: Scheme, halves: SecretHalves) -> Result<Self, Error> {
        let public = halves.public_key(scheme)?;
        Ok(Self { halves, public })
    }

    /// The key's file, encrypted unless `passphrase` is `None`.
    ///
    /// # Errors
    /// If the passphrase is empty, or memory or the random source fails.
    pub fn to_file(&self, passphrase: Option<&[u8]>) -> Result<LockedKey, Error> {
        LockedKey::seal(
            FileKind::SecretKey,
            self.scheme(),
            self.fingerprint(),
            &self.to_raw(),
            passphrase,
        )
    }

    /// The bytes that [`from_raw`](Self::from_raw) takes. A hybrid's two halves can only be
    /// exported together.
    pub fn to_raw(&self) -> Zeroizing<Vec<u8>> {
        let ed25519 = self.halves.ed25519.as_ref().map_or(&[][..], |key| key.get().as_bytes());
        Zeroizing::new(self.scheme().join(ed25519, &self.halves.post_quantum.secret_key()))
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.public.scheme()
    }

    /// The fingerprint of the public key.
    pub fn fingerprint(&self) -> Fingerprint {
        self.public.fingerprint()
    }

    /// The public key, to store or send.
    pub fn public_key(&self) -> &PublicKeyFile {
        &self.public
    }

    /// The public key, prepared for use.
    ///
    /// # Errors
    /// If the scheme's verifier refuses it.
    pub fn verifying_key(&self) -> Result<VerifyingKey, Error> {
        VerifyingKey::of_permitted(&self.public)
    }

    /// Signs a statement about `content`. If `content` has several digests, that of
    /// [`Scheme::digest`] is signed.
    ///
    /// # Errors
    /// If a claim is outside its limits, `content` has no digest, or the random source fails.
    pub fn sign(&self, content: &Content, claims: &Claims<'_>) -> Result<Signatures, Error> {
        let message = self.public.statement(content, claims)?;
        Ok(Signatures::of_entries([(&message[..], &self.sign_message(&message)?[..])])?)
    }

    /// The scheme's bare signature on `message` itself.
    ///
    /// # Errors
    /// [`ErrorKind::ReservedPrefix`](crate::ErrorKind::ReservedPrefix), or if the random source
    /// fails.
    pub fn sign_raw(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_raw_with_context(message, b"")
    }

    /// As [`sign_raw`](Self::sign_raw), with the context string of ML-DSA or a composite: up to 255
    /// bytes, which the verifier must give too. An empty one is the same as none, in every scheme.
    ///
    /// # Errors
    /// As `sign_raw`, and if `context` is too long or the scheme has none.
    pub fn sign_raw_with_context(&self, message: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
        self.scheme().check_context(context)?;
        self.sign_in_context(unreserved(message, Cause::ReservedPrefix)?, context)
    }

    fn sign_message(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_in_context(message, b"")
    }

    fn sign_in_context(&self, message: &[u8], context: &[u8]) -> Result<Vec<u8>, Error> {
        let (entropy, SecretHalves { ed25519, post_quantum }) =
            (fresh_seed(&mut SysRng)?, &self.halves);
        let (Some(ed25519), Some(construction)) = (ed25519, self.scheme().construction()) else {
            return Ok(post_quantum.sign(&entropy, message, context)?);
        };
        Ok(construction.with_bound(&self.public.identity, message, context, |bound| {
            let other = post_quantum.sign(&entropy, bound, construction.post_quantum_context())?;
            Ok(self.scheme().join(&ed25519.get().sign(bound).to_bytes(), &other))
        })?)
    }
}

impl ZeroizeOnDrop for SigningKey {}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "SigningKey", self.scheme(), self.fingerprint())
    }
}
