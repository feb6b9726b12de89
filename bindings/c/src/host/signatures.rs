//! Signing and verifying: raw messages, and statements about bytes or files.

use std::ffi::c_char;

use petrel_sig::files::Output;
use petrel_sig::{Observer, SignOptions, TrustStore, Unattended};

use super::boundary::{self, Error, fill, guard, optional_path};
use super::signing_key::petrel_signing_key;
use super::trust::{petrel_trust_check, petrel_trust_check_file, with_trust_in};
use super::verifying_key::petrel_verifying_key;
use crate::pointers::{BadArgument, array, required, string, text};
use crate::policy::petrel_policy;
use crate::status::petrel_status;

/// More than a signature file of one statement adds to its signature, name and comment.
const FRAMING_BYTES: usize = 512;

/// What a signer says about the content, besides the time. A null pointer to it means all zeros.
#[repr(C)]
pub struct petrel_claims {
    /// Up to 4096 bytes. Null means the file's own name, or none for bytes in memory.
    pub name: *const c_char,
    /// 1 to 64 visible ASCII characters, or null for "file".
    pub purpose: *const c_char,
    /// Up to 4096 bytes of UTF-8 without control characters, or null.
    pub comment: *const c_char,
    /// A number that rises with each release, or 0 for none. With none, a key that signs the same
    /// file again keeps its earlier counter.
    pub counter: u64,
}

/// The options of `claims` under any `trust` file, and how many bytes its name and comment have. It
/// and its strings must be null, or valid for `'a`.
unsafe fn options<'a>(
    trust: Option<&'a TrustStore>,
    claims: *const petrel_claims,
) -> Result<(SignOptions<'a>, usize), BadArgument> {
    let options = trust.into_iter().fold(SignOptions::new(), SignOptions::trust);
    // SAFETY: the caller promises that `claims` is null, or readable for `'a`.
    let Some(claims) = (unsafe { claims.as_ref() }) else { return Ok((options, 0)) };
    // SAFETY: the caller promises that `name`, `purpose` and `comment` are each null, or a
    // terminated string for `'a`.
    let (name, purpose, comment) =
        unsafe { (string(claims.name), text(claims.purpose)?, text(claims.comment)?) };
    let comment = comment.unwrap_or_default();
    let options = options.comment(comment);
    let options = name.map_or(options, |name| options.name(name));
    let options = if claims.counter == 0 { options } else { options.counter(claims.counter) };
    let options = purpose.map_or(options, |purpose| options.purpose(purpose));
    Ok((options, name.map_or(0, <[u8]>::len) + comment.len()))
}

/// Gives the scheme's bare signature on `message` itself, as `petrel sign --raw` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_sign_raw(
    key: *const petrel_signing_key,
    message: *const u8,
    message_len: usize,
    signature: *mut u8,
    signature_len: *mut usize,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `message` has `message_len` readable
    // bytes, `signature` has `*signature_len` writable bytes, and `signature_len` is readable and
    // writable. Any may be null instead.
    guard(|| unsafe {
        let (key, message) = (&required(key)?.0, array(message, message_len)?);
        let most = key.scheme().signature_bytes();
        fill(signature, signature_len, most, || Ok(key.sign_raw(message, b"")?))
    })
}

/// Checks the scheme's bare signature on `message` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verify_raw(
    key: *const petrel_verifying_key,
    message: *const u8,
    message_len: usize,
    signature: *const u8,
    signature_len: usize,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `message` has `message_len` readable
    // bytes, and `signature` has `signature_len` readable bytes. Any may be null instead.
    guard(|| unsafe {
        let (message, signature) = (array(message, message_len)?, array(signature, signature_len)?);
        Ok(required(key)?.0.verify_raw(message, signature)?)
    })
}

/// Signs a statement about `content`, and gives the bytes of a binary signature file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_sign(
    key: *const petrel_signing_key,
    content: *const u8,
    content_len: usize,
    claims: *const petrel_claims,
    signature: *mut u8,
    signature_len: *mut usize,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `content` has `content_len` readable
    // bytes, `claims` is readable with its strings, `signature` has `*signature_len` writable
    // bytes, and `signature_len` is readable and writable. Any may be null instead.
    guard(|| unsafe {
        sign_bytes(None, key, array(content, content_len)?, claims, signature, signature_len)
    })
}

/// Signs under any `trust` file. The pointers must be as `petrel_sign` has them.
pub(super) unsafe fn sign_bytes(
    trust: Option<&TrustStore>,
    key: *const petrel_signing_key,
    content: &[u8],
    claims: *const petrel_claims,
    signature: *mut u8,
    signature_len: *mut usize,
) -> Result<(), Error> {
    // SAFETY: the caller promises that `key` is a live handle, `claims` is readable with its strings,
    // `signature` has `*signature_len` writable bytes, and `signature_len` is readable and writable.
    // Any may be null instead.
    unsafe {
        let (key, (options, text_bytes)) = (&required(key)?.0, options(trust, claims)?);
        let most = key.scheme().signature_bytes() + text_bytes + FRAMING_BYTES;
        let sign = || Ok(key.sign_bytes(content, &options.binary(true))?.to_bytes());
        fill(signature, signature_len, most, sign)
    }
}

/// Calls `petrel_trust_check` under the trusted `keys`, with no further rule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verify(
    keys: *const *mut petrel_verifying_key,
    key_count: usize,
    content: *const u8,
    content_len: usize,
    signature: *const u8,
    signature_len: usize,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `keys` holds `key_count` live handles, `content` has
    // `content_len` readable bytes, `signature` has `signature_len` readable bytes, `policy` is
    // readable with its strings, and `counter` is writable. Any may be null instead.
    unsafe {
        with_trust_in(keys, key_count, |trust| {
            petrel_trust_check(
                trust,
                content,
                content_len,
                signature,
                signature_len,
                policy,
                counter,
            )
        })
    }
}

/// Signs the file at `path`, as `petrel sign` does. A null `signature_path` means `path` and
/// ".pqsig". Other keys' statements there about the same bytes are kept, and the status is
/// `PETREL_CONFLICT` if a claim that is left out would disagree with them. Nothing but a signature
/// file is ever replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_sign_file(
    key: *const petrel_signing_key,
    path: *const c_char,
    claims: *const petrel_claims,
    signature_path: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `path` and `signature_path` are
    // terminated strings, and `claims` is readable with its strings. Any may be null instead.
    guard(|| unsafe {
        sign_file(None, key, path, claims, signature_path, |it| it, &Unattended(None))
    })
}

/// Signs as `petrel_sign_file` does, but drops every earlier statement, as `petrel sign --replace` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_sign_file_replacing(
    key: *const petrel_signing_key,
    path: *const c_char,
    claims: *const petrel_claims,
    signature_path: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `key` is a live handle, `path` and `signature_path` are
    // terminated strings, and `claims` is readable with its strings. Any may be null instead.
    guard(|| unsafe {
        sign_file(None, key, path, claims, signature_path, Output::replacing, &Unattended(None))
    })
}

/// Signs into the output that `joining` makes, under any `trust` file. The pointers must be as
/// `petrel_sign_file` has them.
pub(super) unsafe fn sign_file(
    trust: Option<&TrustStore>,
    key: *const petrel_signing_key,
    path: *const c_char,
    claims: *const petrel_claims,
    signature_path: *const c_char,
    joining: fn(Output) -> Output,
    observer: &dyn Observer,
) -> Result<(), Error> {
    // SAFETY: the caller promises that `key` is a live handle, `path` and `signature_path` are
    // terminated strings, and `claims` is readable with its strings. Any may be null instead.
    unsafe {
        let (key, path, (options, _)) =
            (&required(key)?.0, boundary::path(path)?, options(trust, claims)?);
        let output = joining(Output::signature_of(path, optional_path(signature_path)?)?);
        Ok(key.sign_file(path, &output, &options, observer)?)
    }
}

/// Calls `petrel_trust_check_file` under the trusted `keys`, with no further rule.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_verify_file(
    keys: *const *mut petrel_verifying_key,
    key_count: usize,
    path: *const c_char,
    signature_path: *const c_char,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `keys` holds `key_count` live handles, `path` and
    // `signature_path` are terminated strings, `policy` is readable with its strings, and `counter`
    // is writable. Any may be null instead.
    unsafe {
        with_trust_in(keys, key_count, |trust| {
            petrel_trust_check_file(trust, path, signature_path, policy, counter)
        })
    }
}
