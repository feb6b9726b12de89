//! A boot loader's check: a list of keys, and the one digest that the loader names.

use core::cell::Cell;
use core::ffi::c_void;

use petrel_core::device::{self, ImageRefusal, KeyList};
use petrel_core::{Content, Digest, Rejection, Rule, SignatureFile, TrustedKey};

use crate::device::{open_key, petrel_device_key, run};
use crate::pointers::{array, required};
use crate::policy::{self, petrel_policy};
use crate::status::*;
use crate::verifiers::petrel_classical;

/// An algorithm for an image's digest, as `petrel sign --digest` chooses it.
pub type petrel_digest = u32;

/// BLAKE3, with 32 bytes.
pub const PETREL_DIGEST_BLAKE3: petrel_digest = 1;
/// SHA-512, with 64 bytes.
pub const PETREL_DIGEST_SHA512: petrel_digest = 2;
/// SHA-256, with 32 bytes.
pub const PETREL_DIGEST_SHA256: petrel_digest = 3;

/// Writes the digest of the image's first `length` bytes, from a hash engine or from
/// `petrel_device_sha256` and its like. It runs only once the signatures have passed, and `length`
/// is the signed length: refuse one that does not suit the slot. Any status but `PETREL_OK` becomes
/// that of the check.
pub type petrel_hash_image = Option<
    unsafe extern "C" fn(context: *mut c_void, length: u64, digest: *mut u8) -> petrel_status,
>;

/// Whom a boot loader trusts, and how it hashes. Only the code that this names is linked.
#[repr(C)]
pub struct petrel_loader {
    /// `sizeof(petrel_loader)`.
    pub size: usize,
    /// The trusted keys. One that the signature does not name costs only its fingerprint, and one
    /// that is erased or damaged spoils no other.
    pub keys: *const petrel_device_key,
    /// How many there are.
    pub keys_len: usize,
    /// `&petrel_ed25519` if any key is a `+ed25519` hybrid, and otherwise null.
    pub ed25519: *const petrel_classical,
    /// The algorithm of `hash_image`.
    pub digest: petrel_digest,
    /// It must not be null.
    pub hash_image: petrel_hash_image,
}

/// Checks the binary signature file at the start of `slot` against the loader's keys and `policy`,
/// and then the image that its `hash_image` hashes when called with `context`. It uses no heap. An
/// image signed under another digest is `PETREL_UNSUPPORTED`.
///
/// On success it stores the agreed counter, unless that pointer is null: for a threshold of K, the
/// K-th highest that was signed. Make it the next `min_counter` only once the image has run well.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_check(
    loader: *const petrel_loader,
    policy: *const petrel_policy,
    slot: *const u8,
    slot_len: usize,
    context: *mut c_void,
    agreed_counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller makes the promises that `check_with` asks for.
    unsafe {
        check_with(loader, policy, (slot, slot_len), context, agreed_counter, Signers::Several)
    }
}

/// As `petrel_device_check`, for a loader that needs one signer. It links no code to count several,
/// so a threshold above 1 is `PETREL_TOO_FEW_SIGNERS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_check_one(
    loader: *const petrel_loader,
    policy: *const petrel_policy,
    slot: *const u8,
    slot_len: usize,
    context: *mut c_void,
    agreed_counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller makes the promises that `check_with` asks for.
    unsafe { check_with(loader, policy, (slot, slot_len), context, agreed_counter, Signers::One) }
}

enum Signers {
    One,
    Several,
}

/// Each pointer must be null or valid, as must those in `loader` and `policy`.
// Inlined, so that each caller links only its own way of counting.
#[inline(always)]
unsafe fn check_with(
    loader: *const petrel_loader,
    policy: *const petrel_policy,
    (slot, slot_len): (*const u8, usize),
    context: *mut c_void,
    agreed_counter: *mut u64,
    signers: Signers,
) -> petrel_status {
    run(
        #[inline(always)]
        || {
            // SAFETY: the caller promises that `loader` is readable for the size that it starts with,
            // `policy` is readable with its strings, and `slot` has `slot_len` readable bytes. Any may
            // be null instead. The rest of `loader` is read only once that size has matched.
            let (loader, policy, slot) = unsafe {
                if *required(loader.cast::<usize>())? != size_of::<petrel_loader>() {
                    return Err(PETREL_BAD_ARGUMENT);
                }
                (required(loader)?, policy::read_for_device(policy)?, array(slot, slot_len)?)
            };
            // SAFETY: the caller promises that the loader's `keys` holds `keys_len` keys and its
            // `ed25519` is `&petrel_ed25519`. Either may be null instead.
            let (keys, classical) =
                unsafe { (array(loader.keys, loader.keys_len)?, loader.ed25519.as_ref()) };
            let hash_image = loader.hash_image.ok_or(PETREL_BAD_ARGUMENT)?;
            let algorithm = u8::try_from(loader.digest).ok().and_then(Digest::from_byte);
            let algorithm = algorithm.ok_or(PETREL_BAD_ARGUMENT)?;

            let Ok(file) = SignatureFile::parse_prefix(slot) else { return Err(PETREL_MALFORMED) };
            let keys =
                Keys { keys, classical, unusable: Cell::new(None), has_failed: false.into() };
            let mut hashed = PETREL_OK;
            let hash = |length| {
                let mut digest = Aligned([0; 64]);
                // SAFETY: the caller promises that `hash_image` takes `context` and writes one digest,
                // for which `digest` has room.
                hashed = unsafe { hash_image(context, length, digest.0.as_mut_ptr()) };
                let content =
                    Content::from_digest(algorithm, &digest.0[..algorithm.output_bytes()], length);
                content.filter(|_| hashed == PETREL_OK).ok_or(ImageRefusal::Unreadable)
            };
            let verdict = match signers {
                Signers::One => device::check_one(&keys, &policy, file, hash),
                Signers::Several => {
                    device::check(&keys, &policy, file, hash).map(|it| it.counter())
                }
            };
            let counter = match verdict {
                Ok(counter) => counter,
                Err(ImageRefusal::Policy(rejection)) => return Err(keys.status_of(rejection)),
                // Only `hash` gives another refusal.
                Err(_) => return Err(if hashed == PETREL_OK { PETREL_INTERNAL } else { hashed }),
            };
            // SAFETY: the caller promises that `agreed_counter` is null or writable.
            unsafe { policy::report(counter, agreed_counter) };
            Ok(())
        },
    )
}

/// A hash engine may write whole words.
#[repr(align(8))]
struct Aligned([u8; 64]);

/// A loader's keys, whose pointers are null or valid.
struct Keys<'a> {
    keys: &'a [petrel_device_key],
    classical: Option<&'a petrel_classical>,
    /// Why a key was passed over.
    unusable: Cell<Option<petrel_status>>,
    /// Whether a `read_body` has failed.
    has_failed: Cell<bool>,
}

impl Keys<'_> {
    #[inline(always)]
    fn status_of(&self, rejection: Rejection) -> petrel_status {
        match rejection.rule() {
            Rule::DigestUnavailable => PETREL_UNSUPPORTED,
            Rule::KeyUnreadable if self.has_failed.get() => PETREL_IO,
            // The signer may be the key that could not be used.
            Rule::UnknownSigner => self.unusable.get().unwrap_or(PETREL_UNKNOWN_SIGNER),
            _ => of_kind(rejection.kind()),
        }
    }
}

impl KeyList for Keys<'_> {
    #[inline(never)]
    fn visit_until(&self, visit: &mut dyn FnMut(&dyn TrustedKey) -> bool) {
        for key in self.keys {
            // SAFETY: the caller of `petrel_device_check` promises that each key's `verifier` and
            // `bytes` are null or readable.
            match unsafe { open_key(key, self.classical, |key| visit(key)) } {
                Ok((true, has_failed)) => return self.has_failed.update(|old| old | has_failed),
                Ok((false, _)) => {}
                Err(status) => self.unusable.set(Some(status)),
            }
        }
    }
}
