//! The handle of a secret key.

use std::ffi::c_char;

use petrel_sig::{Signer, SigningKey, Unattended};

use super::boundary::{self, construct, destroy, fill, guard, insecure, store};
use super::verifying_key::petrel_verifying_key;
use crate::pointers::{array, required, string};
use crate::status::petrel_status;

/// A secret key, ready to sign. Threads may share it.
pub struct petrel_signing_key(pub(super) Signer);

/// Makes a key of a stateless `scheme` in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_generate(
    scheme: *const c_char,
    flags: u32,
    key: *mut *mut petrel_signing_key,
) -> petrel_status {
    // SAFETY: the caller promises that `scheme` is a terminated string and `key` is writable.
    // Either may be null instead.
    unsafe {
        construct(key, || {
            let key = SigningKey::generate(boundary::scheme(scheme)?, insecure(flags)?)?;
            Ok(petrel_signing_key(key.into()))
        })
    }
}

/// Makes a key of any `scheme` in a new file at `path`, encrypted unless `passphrase` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_create(
    scheme: *const c_char,
    path: *const c_char,
    passphrase: *const c_char,
    flags: u32,
    key: *mut *mut petrel_signing_key,
) -> petrel_status {
    // SAFETY: the caller promises that `scheme`, `path`, and `passphrase` are terminated strings
    // and `key` is writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let (scheme, path) = (boundary::scheme(scheme)?, boundary::path(path)?);
            let signer = Signer::create(scheme, path, string(passphrase), insecure(flags)?)?;
            Ok(petrel_signing_key(signer))
        })
    }
}

/// Opens a `.key` file; `passphrase` may be null. A stateful key rewrites its file as it signs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_load(
    path: *const c_char,
    passphrase: *const c_char,
    flags: u32,
    key: *mut *mut petrel_signing_key,
) -> petrel_status {
    // SAFETY: the caller promises that `path` and `passphrase` are terminated strings and `key` is
    // writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let observer = &Unattended(string(passphrase));
            let signer = Signer::open(boundary::path(path)?, insecure(flags)?, observer)?;
            Ok(petrel_signing_key(signer))
        })
    }
}

/// Writes a stateless key to a new file at `path`, encrypted unless `passphrase` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_save(
    key: *const petrel_signing_key,
    path: *const c_char,
    passphrase: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle and `path` and `passphrase` are
    // terminated strings. Any may be null instead.
    guard(|| unsafe {
        let file = required(key)?.0.stateless()?.to_file(string(passphrase))?;
        Ok(file.save(boundary::path(path)?)?)
    })
}

/// Takes the bare bytes of a stateless key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_from_raw(
    scheme: *const c_char,
    raw: *const u8,
    raw_len: usize,
    flags: u32,
    key: *mut *mut petrel_signing_key,
) -> petrel_status {
    // SAFETY: the caller promises that `scheme` is a terminated string, `raw` has `raw_len`
    // readable bytes, and `key` is writable. Any may be null instead.
    unsafe {
        construct(key, || {
            let (scheme, raw) = (boundary::scheme(scheme)?, array(raw, raw_len)?);
            Ok(petrel_signing_key(SigningKey::from_raw(scheme, raw, insecure(flags)?)?.into()))
        })
    }
}

/// Gives the bare bytes of a stateless key, which the caller must wipe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_to_raw(
    key: *const petrel_signing_key,
    raw: *mut u8,
    raw_len: *mut usize,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `raw` has `*raw_len` writable bytes,
    // and `raw_len` is readable and writable. Any may be null instead.
    guard(|| unsafe {
        let bytes = required(key)?.0.stateless()?.to_raw();
        fill(raw, raw_len, bytes.len(), || Ok(bytes))
    })
}

/// Makes a handle of the public key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_public(
    key: *const petrel_signing_key,
    public_key: *mut *mut petrel_verifying_key,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle and `public_key` is writable. Either
    // may be null instead.
    unsafe { construct(public_key, || Ok(petrel_verifying_key(required(key)?.0.verifying_key()?))) }
}

/// Stores how many signatures the key can still make: `UINT64_MAX` for a stateless one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_signatures_left(
    key: *const petrel_signing_key,
    count: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle and `count` is writable. Either may
    // be null instead.
    guard(|| unsafe { Ok(store(count, required(key)?.0.signatures_left()?.unwrap_or(u64::MAX))?) })
}

/// Wipes and frees a key, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_signing_key_free(key: *mut petrel_signing_key) {
    // SAFETY: the caller promises that `key` is null, or a live handle that it never uses again.
    unsafe { destroy(key) }
}
