//! Verification without a heap: all that the verify-only build has.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr;

use petrel_sig::{DeviceKey, KeyHeader, KeySource, SchemeError, SignatureFile};

use crate::pointers::{BadArgument, array, required};
use crate::policy::{self, petrel_policy};
use crate::status::*;
use crate::verifiers::{Check, Verdict, petrel_verifier};

/// Fills `buffer` with `buffer_len` bytes of a key's body from `offset` on, or returns false. For
/// each signature the whole body is read once, in order.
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
    run(|| {
        let next = next.ok_or(PETREL_BAD_ARGUMENT)?;
        // SAFETY: the crate's contract.
        let (key, slot, policy) =
            unsafe { (Key::open(key)?, array(slot, slot_len)?, policy::read(policy)?) };
        let file = SignatureFile::parse_prefix(slot).map_err(|_| PETREL_MALFORMED)?;
        let keys = [key.trusted()?];
        let pending = policy.check(file, &keys).map_err(|why| key.fault_or(of_rejection(why)))?;
        let mut hasher = pending.hasher();
        loop {
            let (mut piece, mut length) = (ptr::null(), 0);
            // SAFETY: `next` takes `context`, and gives a piece that lasts until its next call.
            match unsafe { next(context, &mut piece, &mut length).then(|| array(piece, length)) }
                .ok_or(PETREL_IO)??
            {
                [] => break,
                piece => hasher.update(piece),
            }
        }
        let verified = pending.finish(&hasher.finish()).map_err(of_rejection)?;
        // SAFETY: the crate's contract.
        unsafe { policy::report(verified, counter) };
        Ok(())
    })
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
        // SAFETY: the crate's contract.
        let (key, message, signature) = unsafe {
            (Key::open(key)?, array(message, message_len)?, array(signature, signature_len)?)
        };
        let verdict = key.trusted()?.verify_raw(message, signature);
        verdict.map_err(|_| key.fault_or(PETREL_INVALID_SIGNATURE))
    })
}

fn run(call: impl FnOnce() -> Outcome<()>) -> petrel_status {
    #[cfg(feature = "std")]
    return crate::host::boundary::guard(|| call().map_err(crate::host::boundary::Error::bare));
    #[cfg(not(feature = "std"))]
    call().err().unwrap_or(PETREL_OK)
}

type Outcome<T> = Result<T, petrel_status>;

/// A [`petrel_device_key`] whose header has been read.
struct Key<'a> {
    given: &'a petrel_device_key,
    check: Check,
    header: KeyHeader,
    body: &'a [u8],
    /// What is wrong with the key, which a policy would report as an invalid signature.
    fault: Cell<Option<petrel_status>>,
}

impl<'a> Key<'a> {
    /// `key` and its pointers must be null, or valid for `'a`.
    unsafe fn open(key: *const petrel_device_key) -> Outcome<Self> {
        // SAFETY: they are, and the only verifiers are this crate's statics.
        let (given, set, bytes) = unsafe {
            let given = required(key)?;
            (given, required(given.verifier)?.0, array(given.bytes, given.bytes_len)?)
        };
        if given.read_body.is_some() && matches!(set.check, Check::InPlace(_)) {
            return Err(PETREL_UNSUPPORTED);
        }
        let header = set.header(bytes).ok_or(PETREL_MALFORMED)?;
        let body = bytes.get(KeyHeader::BYTES..).ok_or(PETREL_MALFORMED)?;
        Ok(Self { given, check: set.check, header, body, fault: Cell::new(None) })
    }

    #[expect(clippy::type_complexity, reason = "no alias can name a closure")]
    fn trusted(&self) -> Outcome<DeviceKey<impl Fn(&[u8], &[u8]) -> Verdict>> {
        let verify = |message: &[u8], signature: &[u8]| {
            self.verify(message, signature).inspect_err(|error| match error {
                SchemeError::InvalidSignature => {}
                SchemeError::KeySource => self.fault.set(Some(self.fault_or(PETREL_KEY_CHANGED))),
                _ => self.fault.set(Some(PETREL_MALFORMED)),
            })
        };
        DeviceKey::from_header(&self.header, verify).map_err(|_| PETREL_MALFORMED)
    }

    fn verify(&self, message: &[u8], signature: &[u8]) -> Verdict {
        let pin = self.header.body();
        match self.check {
            Check::InPlace(verify) => verify(pin.check(self.body)?, message, signature),
            Check::FromSource(verify) => {
                pin.guard(&mut { self }, |body| verify(body, message, signature))
            }
        }
    }

    fn fault_or(&self, status: petrel_status) -> petrel_status {
        self.fault.get().unwrap_or(status)
    }
}

impl KeySource for &Key<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Verdict {
        let Some(read) = self.given.read_body else { return { self.body }.read(offset, buffer) };
        // SAFETY: `read` takes its context, and `buffer` is writable for its length.
        if unsafe { read(self.given.context, offset, buffer.as_mut_ptr(), buffer.len()) } {
            return Ok(());
        }
        self.fault.set(Some(PETREL_IO));
        Err(SchemeError::KeySource)
    }
}
