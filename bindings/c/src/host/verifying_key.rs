//! The handle of a key that verifies.

use std::ffi::c_char;
use std::ptr;

use petrel_sig::{PublicKeyFile, Unattended, VerifyingKey};

use super::boundary::{self, construct, destroy, fill, guard, insecure, store};
use crate::pointers::{array, required, string};
use crate::status::petrel_status;

/// The length of a fingerprint.
pub const PETREL_FINGERPRINT_BYTES: usize = 32;

/// A public key or a secret precomputed one, checked and prepared. Threads may share it.
pub struct petrel_verifying_key(pub(super) VerifyingKey);

/// Opens a `.pub` file, or a `.vk` file with its `passphrase`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_load(
    path: *const c_char,
    passphrase: *const c_char,
    flags: u32,
    key: *mut *mut petrel_verifying_key,
) -> petrel_status {
    // SAFETY: the caller promises that `path` and `passphrase` are terminated strings and `key` is
    // writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let (path, observer) = (boundary::path(path)?, &Unattended(string(passphrase)));
            Ok(petrel_verifying_key(VerifyingKey::open(path, insecure(flags)?, observer)?))
        })
    }
}

/// As `petrel_verifying_key_load`, from the bytes of such a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_parse(
    file: *const u8,
    file_len: usize,
    passphrase: *const c_char,
    flags: u32,
    key: *mut *mut petrel_verifying_key,
) -> petrel_status {
    // SAFETY: the caller promises that `file` has `file_len` readable bytes, `passphrase` is a
    // terminated string, and `key` is writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let (file, observer) = (array(file, file_len)?, &Unattended(string(passphrase)));
            Ok(petrel_verifying_key(VerifyingKey::parse(file, insecure(flags)?, observer)?))
        })
    }
}

/// Writes a public key to a new file at `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_save(
    key: *const petrel_verifying_key,
    path: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle and `path` is a terminated string.
    // Either may be null instead.
    guard(|| unsafe { Ok(required(key)?.0.public_key()?.save(boundary::path(path)?)?) })
}

/// Takes the bare bytes of a public key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_from_raw(
    scheme: *const c_char,
    raw: *const u8,
    raw_len: usize,
    flags: u32,
    key: *mut *mut petrel_verifying_key,
) -> petrel_status {
    // SAFETY: the caller promises that `scheme` is a terminated string, `raw` has `raw_len`
    // readable bytes, and `key` is writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let file = PublicKeyFile::from_raw(boundary::scheme(scheme)?, array(raw, raw_len)?)?;
            Ok(petrel_verifying_key(VerifyingKey::new(&file, insecure(flags)?)?))
        })
    }
}

/// Gives the bare bytes of a public key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_to_raw(
    key: *const petrel_verifying_key,
    raw: *mut u8,
    raw_len: *mut usize,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `raw` has `*raw_len` writable bytes,
    // and `raw_len` is readable and writable. Any may be null instead.
    guard(|| unsafe {
        let bytes = required(key)?.0.public_key()?.as_raw();
        fill(raw, raw_len, bytes.len(), || Ok(bytes))
    })
}

/// The static name of the key's scheme, or null if `key` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_scheme(
    key: *const petrel_verifying_key,
) -> *const c_char {
    // SAFETY: the caller promises that `key` is a live handle, unless it is null.
    unsafe { key.as_ref() }.map_or(ptr::null(), |key| super::schemes::name_of(key.0.scheme()))
}

/// Stores the `PETREL_FINGERPRINT_BYTES` bytes of the public key's fingerprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_fingerprint(
    key: *const petrel_verifying_key,
    fingerprint: *mut u8,
) -> petrel_status {
    let place = fingerprint.cast::<[u8; PETREL_FINGERPRINT_BYTES]>();
    // SAFETY: the caller promises that `key` is a live handle and `fingerprint` has room for
    // `PETREL_FINGERPRINT_BYTES` bytes. Either may be null instead.
    guard(|| unsafe { Ok(store(place, *required(key)?.0.fingerprint().as_bytes())?) })
}

/// Frees a key, unless it is null. A precomputed one is wiped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verifying_key_free(key: *mut petrel_verifying_key) {
    // SAFETY: the caller promises that `key` is null, or a live handle that it never uses again.
    unsafe { destroy(key) }
}
