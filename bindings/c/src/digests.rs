//! The digests of an image in software. Each is a symbol of its own, so that the linker keeps only
//! those that the firmware names.

use core::ffi::c_void;

use petrel_core::{Content, Digest, device};

use crate::device::{Outcome, petrel_next_piece, read_pieces, run};
use crate::status::*;

/// Writes the 32 bytes of SHA-256 of the content that `next` gives when called with `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_sha256(
    next: petrel_next_piece,
    context: *mut c_void,
    digest: *mut u8,
) -> petrel_status {
    // SAFETY: the caller promises that `next` takes `context`, and that `digest` is null or has 32
    // writable bytes.
    unsafe { hash(next, context, digest, Digest::Sha256, |read| device::sha256(read)) }
}

/// Writes the 64 bytes of SHA-512 of the content that `next` gives when called with `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_sha512(
    next: petrel_next_piece,
    context: *mut c_void,
    digest: *mut u8,
) -> petrel_status {
    // SAFETY: the caller promises that `next` takes `context`, and that `digest` is null or has 64
    // writable bytes.
    unsafe { hash(next, context, digest, Digest::Sha512, |read| device::sha512(read)) }
}

/// Writes the 32 bytes of BLAKE3 of the content that `next` gives when called with `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_device_blake3(
    next: petrel_next_piece,
    context: *mut c_void,
    digest: *mut u8,
) -> petrel_status {
    // SAFETY: the caller promises that `next` takes `context`, and that `digest` is null or has 32
    // writable bytes.
    unsafe { hash(next, context, digest, Digest::Blake3, |read| device::blake3(read)) }
}

type Read<'a> = &'a dyn Fn(&mut dyn FnMut(&[u8])) -> Outcome<()>;

/// `next` must take `context`, and `output` be null or have room for a digest under `algorithm`.
unsafe fn hash(
    next: petrel_next_piece,
    context: *mut c_void,
    output: *mut u8,
    algorithm: Digest,
    content_of: impl FnOnce(Read<'_>) -> Outcome<Content>,
) -> petrel_status {
    run(|| {
        let next = next.filter(|_| !output.is_null()).ok_or(PETREL_BAD_ARGUMENT)?;
        // SAFETY: the caller promises that `next` takes `context`, and gives pieces that last until
        // its next call.
        let content = content_of(&|take| unsafe { read_pieces(next, context, take) })?;
        let digest = content.digest(algorithm).ok_or(PETREL_INTERNAL)?;
        // SAFETY: `output` is not null, so the caller promises that it has room for a digest under
        // `algorithm`. `digest` is a local value, so the two do not overlap.
        unsafe { output.copy_from_nonoverlapping(digest.as_ptr(), digest.len()) };
        Ok(())
    })
}
