//! All that a program which updates itself must check and remember.

use std::ffi::c_char;

use petrel_sig::Updater;

use super::boundary::{self, construct, destroy, guard};
use crate::pointers::{NULL, required};
use crate::policy::{self, petrel_policy, report};
use crate::status::petrel_status;

/// Follows a project's trust file, verifies downloads, and never goes back to an older release. It
/// fetches nothing itself. Threads may share it, except during `petrel_updater_follow`.
pub struct petrel_updater(Updater);

/// Reads the pinned trust file. The counter file need not exist yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_updater_open(
    trust_path: *const c_char,
    counter_path: *const c_char,
    updater: *mut *mut petrel_updater,
) -> petrel_status {
    // SAFETY: the caller promises that both paths are terminated strings and `updater` is writable.
    // Any may be null instead.
    unsafe {
        construct(updater, || {
            let (trust, counter) = (boundary::path(trust_path)?, boundary::path(counter_path)?);
            Ok(petrel_updater(Updater::open(trust, counter)?))
        })
    }
}

/// The version of the trust file, or 0 for null. The next one to fetch is one higher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_updater_trust_version(updater: *const petrel_updater) -> u64 {
    // SAFETY: the caller promises that `updater` is null or a live handle.
    unsafe { updater.as_ref() }.map_or(0, |updater| updater.0.trust_version())
}

/// Applies the downloaded trust files at `update_paths`, and stores the newest that passes. If one
/// is faulty, the versions before it are still kept, and are in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_updater_follow(
    updater: *mut petrel_updater,
    update_paths: *const *const c_char,
    update_count: usize,
) -> petrel_status {
    // SAFETY: the caller promises that `updater` is a live handle that nothing else is using, and
    // `update_paths` holds `update_count` terminated strings. Either may be null instead.
    guard(|| unsafe {
        Ok(updater.as_mut().ok_or(NULL)?.0.follow(boundary::paths(update_paths, update_count)?)?)
    })
}

/// Checks the file at `path` against its signature file or a manifest that lists it, and then raises
/// the counter file. `policy` only tightens the trust file's rules. On success it stores the agreed
/// counter, unless `counter` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_updater_verify(
    updater: *const petrel_updater,
    path: *const c_char,
    signature_path: *const c_char,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `updater` is a live handle, `path` and `signature_path` are
    // terminated strings, `policy` is readable with its strings, and `counter` is writable. Any may
    // be null instead.
    guard(|| unsafe {
        let (path, signature) = (boundary::path(path)?, boundary::path(signature_path)?);
        let accepted = required(updater)?.0.verify(path, signature, policy::read(policy)?)?;
        report(accepted.verified().agreed_counter(), counter);
        Ok(())
    })
}

/// Frees the handle. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_updater_free(updater: *mut petrel_updater) {
    // SAFETY: the caller promises that `updater` is null, or a live handle that it never uses again.
    unsafe { destroy(updater) }
}
