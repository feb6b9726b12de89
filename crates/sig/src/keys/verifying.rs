//! A prepared public key of any scheme.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use petrel_base::Error as SchemeError;
use petrel_base::cpu::Backend;
use petrel_base::sha2_lanes::sha512_each;
#[cfg(feature = "std")]
use petrel_core::container;
use petrel_core::hybrid::{Construction, bound_to, hashed_parts};
use petrel_core::{FileKind, Fingerprint, Identity, Sealed};
use petrel_ed25519 as ed25519;
use zeroize::Zeroizing;

use super::{PublicKeyFile, unreserved};
use crate::error::{Cause, Error};
use crate::schemes::erased::Verifier;
use crate::schemes::{Insecure, Scheme};
#[cfg(feature = "std")]
use crate::{
    LockedKey, Observer,
    error::at,
    files::Input,
    formats::{MAX_FILE_BYTES, armour},
};

/// A key that has been checked and prepared, once, for any number of verifications. Clones share
/// it.
#[derive(Clone)]
pub struct VerifyingKey(Prepared);

/// Not behind a pointer of its own: the unused bytes of an absent field would carry whatever was on
/// the stack, such as a BFP key, to the heap.
#[derive(Clone)]
struct Prepared {
    scheme: Scheme,
    identity: Identity,
    /// A BFP key has none.
    public: Option<PublicKeyFile>,
    ed25519: Option<ed25519::PreparedKey>,
    post_quantum: Arc<dyn Verifier>,
}

impl VerifyingKey {
    /// Checks and prepares a public key.
    ///
    /// # Errors
    /// If the scheme refuses the key, or is insecure and that is refused.
    pub fn new(file: &PublicKeyFile, insecure: Insecure) -> Result<Self, Error> {
        file.scheme().permit(insecure)?;
        Self::of_permitted(file)
    }

    /// Reads a `.pub` or a `.vk` file. The observer is asked for the passphrase of an encrypted
    /// one.
    ///
    /// # Errors
    /// If it cannot be read or unlocked, is not a valid key, or is insecure and that is refused.
    #[cfg(feature = "std")]
    pub fn open(
        input: impl Into<Input>,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let input = input.into();
        let binary = armour::decode_one(input.read(MAX_FILE_BYTES, observer)?);
        let binary =
            binary.map_err(|why| why.expecting(FileKind::PublicKey.name()).at(input.path()))?;
        Self::from_binary_at(&input, binary, insecure, observer)
    }

    /// Takes the bytes of a file that [`open`](Self::open) would read.
    ///
    /// # Errors
    /// If it cannot be unlocked, is not a valid key, or is insecure and that is refused.
    #[cfg(feature = "std")]
    pub fn parse(file: &[u8], insecure: Insecure, observer: &dyn Observer) -> Result<Self, Error> {
        let binary =
            armour::decode(file).map_err(|why| why.expecting(FileKind::PublicKey.name()))?;
        Self::from_binary_at(&Input::nameless(), binary, insecure, observer)
    }

    /// Prepares the `binary` form of a public key or a BFP key, which was read from `input`.
    #[cfg(feature = "std")]
    pub(crate) fn from_binary_at(
        input: &Input,
        binary: Zeroizing<Vec<u8>>,
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        if !matches!(container::read_header(&binary), Ok((FileKind::VerificationKey, _))) {
            return Self::from_binary(binary, insecure).map_err(at(input.path()));
        }
        let locked = LockedKey::parse(&binary).map_err(at(input.path()))?;
        let key = locked.read_from(input.clone(), observer).unlock(insecure, observer)?;
        Ok(key.precomputed()?.verifying_key().clone())
    }

    /// Prepares the `binary` form of a public key.
    pub(crate) fn from_binary(
        binary: Zeroizing<Vec<u8>>,
        insecure: Insecure,
    ) -> Result<Self, Error> {
        let public = PublicKeyFile::from_binary(binary);
        Self::new(&public.map_err(|error| error.expecting(FileKind::PublicKey.name()))?, insecure)
    }

    /// Prepares a public key whose scheme has passed [`Scheme::permit`].
    pub(crate) fn of_permitted(file: &PublicKeyFile) -> Result<Self, Error> {
        let post_quantum = (file.scheme().operations().parse_public)(file.post_quantum())?;
        Self::join(file.scheme(), file.identity, Some(file.clone()), post_quantum)
    }

    pub(super) fn join(
        scheme: Scheme,
        identity: Identity,
        public: Option<PublicKeyFile>,
        post_quantum: Arc<dyn Verifier>,
    ) -> Result<Self, Error> {
        let ed25519 = identity.ed25519.as_ref().map(ed25519::PublicKey::parse).transpose()?;
        let ed25519 = ed25519.map(ed25519::PreparedKey::new);
        Ok(Self(Prepared { scheme, identity, public, ed25519, post_quantum }))
    }

    /// The public key as it is stored.
    ///
    /// # Errors
    /// [`ErrorKind::Unsupported`](crate::ErrorKind::Unsupported) for a BFP key.
    pub fn public_key(&self) -> Result<&PublicKeyFile, Error> {
        let why = "is held as a BFP key here, which has no public key in it";
        Ok(self.0.public.as_ref().ok_or(Cause::Unsupported(self.scheme(), why))?)
    }

    /// The key's scheme.
    pub fn scheme(&self) -> Scheme {
        self.0.scheme
    }

    /// The key's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.0.identity.fingerprint
    }

    /// Checks the scheme's bare signature on `message` itself. Statements go through a
    /// [`Policy`](crate::Policy).
    ///
    /// # Errors
    /// If it is invalid, as it always is on a message that starts with the
    /// [reserved prefix](crate::RESERVED_PREFIX).
    pub fn verify_raw(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        Ok(self.verify_message(unreserved(message, Cause::ReservedMessage)?, signature)?)
    }

    /// As [`verify_raw`](Self::verify_raw), with the context string that ML-DSA or a composite
    /// signed.
    ///
    /// # Errors
    /// As `verify_raw`, and if `context` is over 255 bytes, or is not empty and the scheme has
    /// none.
    pub fn verify_raw_with_context(
        &self,
        message: &[u8],
        context: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        self.0.scheme.check_context(context)?;
        Ok(self.verify_in_context(
            unreserved(message, Cause::ReservedMessage)?,
            context,
            signature,
        )?)
    }

    /// The verdict of [`verify_raw`](Self::verify_raw) on each message and signature, in their
    /// order, on the caller's thread. Most schemes share work among the items.
    pub fn verify_raw_batch(&self, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        let Some((construction, ed25519)) = self.hybrid() else {
            let mut items: Vec<_> = items.iter().map(admitted).collect();
            let open: Vec<_> = items.iter().flatten().copied().collect();
            apply_verdicts(&mut items, self.0.post_quantum.verify_batch(&open, b""));
            return items.into_iter().map(|item| item.map(drop)).collect();
        };
        let backend = Backend::detect();
        if let Construction::Composite(composite) = construction {
            let messages: Vec<_> = items.iter().map(|item| [item.0]).collect();
            let digests = sha512_each(backend, &messages);
            let bounds = digests.iter().map(|digest| composite.bound_to(digest, b""));
            return self.verify_halves(construction, ed25519, items, bounds);
        }
        let Identity { scheme, fingerprint, .. } = &self.0.identity;
        let length = [scheme.len() as u8];
        let parts = items.iter().map(|item| hashed_parts(&length, scheme, fingerprint, item.0));
        let digests = sha512_each(backend, &parts.collect::<Vec<_>>());
        self.verify_halves(construction, ed25519, items, digests.iter().map(|it| Ok(bound_to(it))))
    }

    /// The verdicts on a hybrid's `items`, given what both halves of each must have signed.
    fn verify_halves(
        &self,
        construction: Construction,
        ed25519: &ed25519::PreparedKey,
        items: &[(&[u8], &[u8])],
        bounds: impl Iterator<Item = Result<impl AsRef<[u8]>, SchemeError>>,
    ) -> Vec<Result<(), Error>> {
        let split = items.iter().zip(bounds).map(|(item, bound)| {
            let halves = construction.split(admitted(item)?.1);
            Ok((bound?, halves.ok_or(SchemeError::InvalidSignature)?))
        });
        let mut items: Vec<_> = split.collect();
        // As for a single signature, the post-quantum half is checked only if the Ed25519 half has
        // passed.
        let open = items.iter().flatten().map(|(bound, (half, _))| (bound.as_ref(), *half));
        let verdicts = ed25519.verify_batch(&open.collect::<Vec<_>>());
        apply_verdicts(&mut items, verdicts);
        let open = items.iter().flatten().map(|(bound, (_, half))| (bound.as_ref(), *half));
        let context = construction.post_quantum_context();
        let verdicts = self.0.post_quantum.verify_batch(&open.collect::<Vec<_>>(), context);
        apply_verdicts(&mut items, verdicts);
        items.into_iter().map(|item| item.map(drop)).collect()
    }

    /// `context` is empty, or has passed [`Scheme::check_context`].
    fn verify_in_context(
        &self,
        message: &[u8],
        context: &[u8],
        signature: &[u8],
    ) -> Result<(), SchemeError> {
        let Prepared { identity, post_quantum, .. } = &self.0;
        let Some((construction, ed25519)) = self.hybrid() else {
            return post_quantum.verify(message, context, signature);
        };
        construction.verify(
            identity,
            (message, context),
            signature,
            |bound, half| ed25519.verify(bound, half),
            |bound, half| post_quantum.verify(bound, construction.post_quantum_context(), half),
        )
    }

    fn hybrid(&self) -> Option<(Construction, &ed25519::PreparedKey)> {
        self.0.scheme.construction().zip(self.0.ed25519.as_ref())
    }
}

/// A batch's item, unless its message has the reserved prefix.
fn admitted<'a>(item: &(&'a [u8], &'a [u8])) -> Result<(&'a [u8], &'a [u8]), Error> {
    unreserved(item.0, Cause::ReservedMessage).map(|_| *item)
}

/// Fails each item whose verdict is an error. `verdicts` has one entry for each item that is still
/// `Ok`, and a missing entry fails its item.
fn apply_verdicts<T>(items: &mut [Result<T, Error>], verdicts: Vec<Result<(), SchemeError>>) {
    let mut verdicts = verdicts.into_iter();
    for item in items.iter_mut().filter(|item| item.is_ok()) {
        if let Err(error) = verdicts.next().unwrap_or(Err(SchemeError::InvalidSignature)) {
            *item = Err(error.into());
        }
    }
}

impl Sealed for VerifyingKey {
    fn identity(&self) -> &Identity {
        &self.0.identity
    }

    fn verify_message(&self, message: &[u8], signature: &[u8]) -> Result<(), SchemeError> {
        self.verify_in_context(message, b"", signature)
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(f, "VerifyingKey", self.0.scheme, self.fingerprint())
    }
}
