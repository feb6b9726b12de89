//! Verification without a heap: all that the verify-only build has.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use petrel_sig::{DeviceKey, Policy, SchemeError, SignatureFile, Verified};
use sha2::{Digest, Sha256};

use crate::pointers::{BadArgument, array, required};
use crate::policy::{self, petrel_policy};
use crate::status::*;
use crate::verifiers::petrel_verifier;

/// A trusted key in memory or in mapped flash, which is read in place at any alignment.
#[repr(C)]
pub struct petrel_device_key {
    /// Such as `&petrel_solmae_512`.
    pub verifier: *const petrel_verifier,
    /// Whether the scheme is that verifier's hybrid with Ed25519.
    pub hybrid: bool,
    /// What `petrel key export --format raw` writes.
    pub raw: *const u8,
    /// The length of `raw`.
    pub raw_len: usize,
    /// Null, or the 32 bytes of the fingerprint that a public key must have: for a key outside
    /// the chip.
    pub fingerprint: *const u8,
    /// Null, or the SHA-256 of a public key, less the first 32 bytes of a hybrid's. It saves
    /// hashing a large key inside the chip, and so cannot go with `fingerprint`.
    pub sha256: *const u8,
}

/// Points `*piece` at the next `*piece_len` bytes of the content, which stay valid until the next
/// call. A length of 0 ends the content. Returns false if it cannot be read.
pub type petrel_next_piece = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        piece: *mut *const u8,
        piece_len: *mut usize,
    ) -> bool,
>;

impl From<BadArgument> for petrel_status {
    fn from(_: BadArgument) -> Self {
        PETREL_BAD_ARGUMENT
    }
}

/// Checks the binary signature file at the start of `slot` against `key` and `policy`, and then
/// the content that `next` gives when called with `context`. It uses no heap. On success it stores
/// the signed counter in `*counter`, unless that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_verify(
    key: *const petrel_device_key,
    next: petrel_next_piece,
    context: *mut c_void,
    slot: *const u8,
    slot_len: usize,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    let call = || {
        let next = next.ok_or(PETREL_BAD_ARGUMENT)?;
        // SAFETY: the crate's contract.
        let (key, slot, policy) =
            unsafe { (Key::read(required(key)?)?, array(slot, slot_len)?, policy::read(policy)?) };
        let verified = key.verify(slot, policy, |take| {
            loop {
                let (mut piece, mut length) = (ptr::null(), 0);
                // SAFETY: `next` takes `context`, and gives a piece that lasts until its next call.
                match unsafe { next(context, &mut piece, &mut length).then(|| array(piece, length)) }
                    .ok_or(PETREL_IO)??
                {
                    [] => return Ok(()),
                    piece => take(piece),
                }
            }
        })?;
        // SAFETY: the crate's contract.
        unsafe { policy::report(verified, counter) };
        Ok(())
    };
    #[cfg(feature = "std")]
    return crate::host::boundary::guard(|| call().map_err(crate::host::boundary::Error::bare));
    #[cfg(not(feature = "std"))]
    call().err().unwrap_or(PETREL_OK)
}

/// A [`petrel_device_key`], taken apart.
struct Key<'a> {
    verifier: &'static petrel_verifier,
    ed25519: Option<&'a [u8; 32]>,
    post_quantum: &'a [u8],
    sha256: [u8; 32],
    fingerprint: Option<&'a [u8; 32]>,
}

impl<'a> Key<'a> {
    /// The pointers in `key` must be null or valid.
    unsafe fn read(key: &'a petrel_device_key) -> Result<Self, petrel_status> {
        // SAFETY: they are, and the only verifiers are this crate's statics.
        let (verifier, mut rest, fingerprint, known_sha256) = unsafe {
            let hash = |bytes: *const u8| bytes.cast::<[u8; 32]>().as_ref();
            let raw = array(key.raw, key.raw_len)?;
            (required(key.verifier)?, raw, hash(key.fingerprint), hash(key.sha256))
        };
        // A fingerprint vouches only for bytes that are hashed here.
        let is_precomputed = verifier.key_bytes.is_none();
        if fingerprint.is_some() && (known_sha256.is_some() || is_precomputed) {
            return Err(PETREL_BAD_ARGUMENT);
        }
        let mut take = || {
            let (first, others) = rest.split_first_chunk().ok_or(PETREL_MALFORMED)?;
            rest = others;
            Ok::<_, petrel_status>(first)
        };
        let ed25519 = key.hybrid.then(&mut take).transpose()?;
        let sha256 = if is_precomputed { Some(take()?) } else { known_sha256 };
        if verifier.key_bytes.is_some_and(|length| length != rest.len()) {
            return Err(PETREL_MALFORMED);
        }
        let sha256 = sha256.copied().unwrap_or_else(|| Sha256::digest(rest).into());
        Ok(Self { verifier, ed25519, post_quantum: rest, sha256, fingerprint })
    }

    /// `content` hands each of its pieces to its argument.
    fn verify<'f>(
        &self,
        slot: &'f [u8],
        policy: Policy<'_>,
        content: impl FnOnce(&mut dyn FnMut(&[u8])) -> Result<(), petrel_status>,
    ) -> Result<Verified<'f>, petrel_status> {
        // A policy would report a damaged key as an invalid signature.
        let key_is_damaged = Cell::new(false);
        let verify = |message: &[u8], signature: &[u8]| {
            (self.verifier.verify)(self.post_quantum, message, signature)
                .inspect_err(|&error| key_is_damaged.set(error != SchemeError::InvalidSignature))
        };
        let scheme = self.verifier.scheme(self.ed25519.is_some());
        let keys = [DeviceKey::new(scheme, self.ed25519, self.sha256, verify)
            .map_err(|_| PETREL_MALFORMED)?];
        if self.fingerprint.is_some_and(|wanted| wanted != keys[0].fingerprint().as_bytes()) {
            return Err(PETREL_WRONG_FINGERPRINT);
        }
        let file = SignatureFile::parse_prefix(slot).map_err(|_| PETREL_MALFORMED)?;
        let pending = policy.check(file, &keys).map_err(|rejection| {
            if key_is_damaged.get() { PETREL_MALFORMED } else { of_rejection(rejection) }
        })?;
        let mut hasher = pending.hasher();
        content(&mut |piece| hasher.update(piece))?;
        pending.finish(&hasher.finish()).map_err(of_rejection)
    }
}
