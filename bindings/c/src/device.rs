//! Verification without a heap, under one key.

use core::ffi::c_void;
use core::{ptr, slice};

use petrel_core::device::{ImageRefusal, KeyHeader, StoredKey, check_image};
use petrel_core::{ErrorKind, KeySource, SchemeError};

use crate::pointers::{BadArgument, array, required};
use crate::policy::{self, petrel_policy};
use crate::status::*;
use crate::verifiers::{petrel_classical, petrel_ed25519, petrel_verifier};

/// Fills `buffer` with `buffer_len` bytes of a key's body from `offset` on, or returns false. For
/// each signature the reads ascend, and no byte is read twice.
pub type petrel_read_body = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        offset: usize,
        buffer: *mut u8,
        buffer_len: usize,
    ) -> bool,
>;

/// The length of the header that starts a key's flash form. The body follows it.
pub const PETREL_KEY_HEADER_BYTES: usize = 160;
const _: () = assert!(PETREL_KEY_HEADER_BYTES == KeyHeader::BYTES);

/// A trusted key in its flash form, as `petrel key export --format c` or `flash` writes it.
#[repr(C)]
pub struct petrel_device_key {
    /// That of the key's scheme, such as `&petrel_solmae_512`.
    pub verifier: *const petrel_verifier,
    /// The key at any alignment, in memory that no attacker can write. With `read_body`, its
    /// header is enough.
    pub bytes: *const u8,
    /// The length of `bytes`.
    pub bytes_len: usize,
    /// Null, or the way to a Wave, Wavelet or TACHYON public key's body outside the chip. What it
    /// gives is held to the digest in the header.
    pub read_body: petrel_read_body,
    /// For `read_body`.
    pub context: *mut c_void,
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
/// the agreed counter in `*counter`, unless that is null. It links Ed25519 and every digest, which
/// `petrel_device_check` does not.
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
    run(|| {
        let next = next.ok_or(PETREL_BAD_ARGUMENT)?;
        // SAFETY: the caller promises that `slot` has `slot_len` readable bytes and `policy` is
        // readable with its strings. Either may be null instead.
        let (slot, policy) = unsafe { (array(slot, slot_len)?, policy::read_for_device(policy)?) };
        let mut status = Ok(());
        let check = |key: &StoredKey<'_>| {
            let signed = check_image(slice::from_ref(key), &policy, slot, |_, hasher| {
                // SAFETY: the caller promises that `next` takes `context`, and gives pieces that
                // last until its next call.
                status = unsafe { read_pieces(next, context, &mut |piece| hasher.update(piece)) };
                status.map_err(|_| ImageRefusal::Unreadable)
            });
            signed.map_err(|refusal| refusal.kind())
        };
        // SAFETY: the caller promises that `key` is null, or readable with its `verifier` and
        // `bytes`.
        let signed = unsafe { with_key(key, check) };
        let signed = status.and(signed)?;
        // SAFETY: the caller promises that `counter` is null or writable.
        unsafe { policy::report(signed, counter) };
        Ok(())
    })
}

/// `next` must take `context`, and give pieces that last until its next call.
pub(crate) unsafe fn read_pieces(
    next: unsafe extern "C" fn(*mut c_void, *mut *const u8, *mut usize) -> bool,
    context: *mut c_void,
    take: &mut dyn FnMut(&[u8]),
) -> Outcome<()> {
    loop {
        let (mut piece, mut length) = (ptr::null(), 0);
        // SAFETY: the caller promises that `next` takes `context`, and points `piece` at `length`
        // bytes that stay readable until its next call. `take` is done with them by then.
        let piece = unsafe { next(context, &mut piece, &mut length).then(|| array(piece, length)) };
        match piece.ok_or(PETREL_IO)?? {
            [] => return Ok(()),
            piece => take(piece),
        }
    }
}

/// Checks the scheme's bare signature on `message` itself. It uses no heap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_verify_raw(
    key: *const petrel_device_key,
    message: *const u8,
    message_len: usize,
    signature: *const u8,
    signature_len: usize,
) -> petrel_status {
    run(|| {
        // SAFETY: the caller promises that `message` has `message_len` readable bytes, `signature`
        // has `signature_len` readable bytes, and `key` is readable with its `verifier` and
        // `bytes`. Any may be null instead.
        unsafe {
            let (message, signature) =
                (array(message, message_len)?, array(signature, signature_len)?);
            with_key(key, |key| key.verify_raw(message, signature).map_err(ErrorKind::of_scheme))
        }
    })
}

#[inline(always)]
pub(crate) fn run(call: impl FnOnce() -> Outcome<()>) -> petrel_status {
    #[cfg(feature = "std")]
    return crate::host::boundary::guard(|| call().map_err(crate::host::boundary::Error::bare));
    #[cfg(not(feature = "std"))]
    call().err().unwrap_or(PETREL_OK)
}

pub(crate) type Outcome<T> = Result<T, petrel_status>;

/// Runs `check` under `key`, which like its pointers must be null or valid.
unsafe fn with_key<T>(
    key: *const petrel_device_key,
    check: impl FnOnce(&StoredKey<'_>) -> Result<T, ErrorKind>,
) -> Outcome<T> {
    // SAFETY: the caller promises that `key` is null, or readable with its `verifier` and `bytes`.
    let (verdict, has_failed) = unsafe { open_key(required(key)?, Some(&petrel_ed25519), check) }?;
    verdict.map_err(|kind| if has_failed { PETREL_IO } else { of_kind(kind) })
}

/// Gives what `work` makes of a key, and whether its `read_body` failed meanwhile. The pointers in
/// `given` must be null or valid.
#[inline(always)]
pub(crate) unsafe fn open_key<T>(
    given: &petrel_device_key,
    classical: Option<&petrel_classical>,
    work: impl FnOnce(&StoredKey<'_>) -> T,
) -> Outcome<(T, bool)> {
    // SAFETY: the caller promises that `verifier` is one of this crate's statics and `bytes` has
    // `bytes_len` readable bytes. Either may be null instead.
    let (set, bytes) =
        unsafe { (required(given.verifier)?.0, array(given.bytes, given.bytes_len)?) };
    if given.read_body.is_some() && !set.reads_from_source() {
        return Err(PETREL_UNSUPPORTED);
    }
    let mut body = ExternalBody { given, has_failed: false };
    let Ok(mut key) = StoredKey::with_classical(set, classical.map(|it| it.0), bytes) else {
        return Err(PETREL_MALFORMED);
    };
    if given.read_body.is_some() {
        key = key.with_source(&mut body);
    }
    Ok((work(&key), body.has_failed))
}

/// The body that a [`petrel_device_key`]'s `read_body` gives.
struct ExternalBody<'a> {
    given: &'a petrel_device_key,
    has_failed: bool,
}

impl KeySource for ExternalBody<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        let petrel_device_key { read_body, context, .. } = *self.given;
        // SAFETY: the caller promises that `read_body` takes the key's `context`, and `buffer` is
        // writable for its length.
        let is_read = read_body.is_some_and(|read| unsafe {
            read(context, offset, buffer.as_mut_ptr(), buffer.len())
        });
        self.has_failed |= !is_read;
        is_read.then_some(()).ok_or(SchemeError::KeySource)
    }
}
