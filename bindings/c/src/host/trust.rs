//! Whom a verifier trusts, the rules that `petrel_policy` has no room for, and the checks.

use std::ffi::c_char;
use std::path::PathBuf;

use petrel_sig::files::{CounterFile, Input};
use petrel_sig::frontend::SignatureOrManifest;
use petrel_sig::manifest::{Links, Selection};
use petrel_sig::{Accepted, Policy, TrustFile, TrustStore, Unattended};

use super::boundary::{self, Error, construct, destroy, guard, insecure, optional_path};
use super::verifying_key::petrel_verifying_key;
use crate::pointers::{BadArgument, NULL, array, required, text};
use crate::policy::{self, petrel_policy, report};
use crate::status::petrel_status;

/// Takes each link to a regular file as that file, as `--links follow` does.
pub const PETREL_LINKS_FOLLOW: u32 = 1;
/// Takes a link as the text of its target, wherever that leads, as `--links text` does.
pub const PETREL_LINKS_TEXT: u32 = 2;

/// Trusted keys or a trust file, and rules. Threads may share it once its rules are set.
pub struct petrel_trust {
    pub(super) store: TrustStore,
    counter_file: Option<PathBuf>,
    allows_any_name: bool,
    allows_retired: bool,
    max_age: Option<u64>,
    now: Option<u64>,
    selection: Selection,
}

impl petrel_trust {
    fn new(store: TrustStore) -> Self {
        Self {
            store,
            counter_file: None,
            allows_any_name: false,
            allows_retired: false,
            max_age: None,
            now: None,
            selection: Selection::new(),
        }
    }

    /// `keys` must be null or hold `count` pointers, each of them null or a live handle.
    unsafe fn of_keys(
        keys: *const *mut petrel_verifying_key,
        count: usize,
    ) -> Result<Self, BadArgument> {
        // SAFETY: the caller promises that `keys` is null or holds `count` pointers.
        let handles = unsafe { array(keys, count) }?.iter();
        // SAFETY: the caller promises that each `key` is null or a live handle.
        let keys = handles.map(|&key| Ok(unsafe { required(key) }?.0.clone()));
        keys.collect::<Result<_, _>>().map(Self::new)
    }
}

/// Runs `check` on a handle that trusts `keys`, which must be as `petrel_trust_from_keys` has them.
pub(super) unsafe fn with_trust_in(
    keys: *const *mut petrel_verifying_key,
    key_count: usize,
    check: impl FnOnce(&petrel_trust) -> petrel_status,
) -> petrel_status {
    let mut trust = None;
    let status = guard(|| {
        // SAFETY: the caller promises that `keys` is null or holds `key_count` pointers, each of them
        // null or a live handle.
        trust = Some(unsafe { petrel_trust::of_keys(keys, key_count) }?);
        Ok(())
    });
    trust.as_ref().map_or(status, check)
}

/// Runs `check` under all the rules, and reports the agreed counter. Each pointer must be null or valid.
unsafe fn verdict(
    trust: *const petrel_trust,
    policy: *const petrel_policy,
    counter: *mut u64,
    check: impl FnOnce(&petrel_trust, Policy<'_>) -> Result<Accepted, petrel_sig::Error>,
) -> Result<(), Error> {
    // SAFETY: the caller promises that `trust` is a live handle, `policy` is readable with its
    // strings, and `counter` is writable. Any may be null instead.
    unsafe {
        let asks_for_name = policy.as_ref().is_some_and(|policy| !policy.name.is_null());
        let (trust, policy) = (required(trust)?, policy::read(policy)?);
        let policy =
            if trust.allows_any_name && !asks_for_name { policy.any_name() } else { policy };
        let policy = if trust.allows_retired { policy.allow_retired() } else { policy };
        let policy = trust.max_age.map_or(policy, |seconds| policy.max_age(seconds));
        let policy = trust.now.map_or(policy, |now| policy.at(now));
        let accepted = match &trust.counter_file {
            Some(path) => CounterFile::guard(path, policy, |policy| check(trust, policy)),
            None => check(trust, policy),
        };
        report(accepted?.verified().agreed_counter(), counter);
        Ok(())
    }
}

/// `trust` must be null, or valid and in no other use.
unsafe fn change(
    trust: *mut petrel_trust,
    set: impl FnOnce(&mut petrel_trust) -> Result<(), Error>,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is null, or a live handle that nothing else is using.
    guard(|| set(unsafe { trust.as_mut() }.ok_or(NULL)?))
}

/// Trusts the trust file, file of public keys or directory of .pub files at `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_load(
    path: *const c_char,
    flags: u32,
    trust: *mut *mut petrel_trust,
) -> petrel_status {
    // SAFETY: the caller promises that `path` is a terminated string and `trust` is writable.
    // Either may be null instead.
    unsafe {
        construct(trust, || {
            let store =
                TrustStore::open([boundary::path(path)?], insecure(flags)?, &Unattended(None));
            Ok(petrel_trust::new(store?))
        })
    }
}

/// Trusts the bytes of a trust file, or of a file of public keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_parse(
    file: *const u8,
    file_len: usize,
    flags: u32,
    trust: *mut *mut petrel_trust,
) -> petrel_status {
    // SAFETY: the caller promises that `file` has `file_len` readable bytes and `trust` is
    // writable. Either may be null instead.
    unsafe {
        construct(trust, || {
            Ok(petrel_trust::new(TrustStore::parse(array(file, file_len)?, insecure(flags)?)?))
        })
    }
}

/// Trusts these keys. It keeps no pointer to their handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_from_keys(
    keys: *const *mut petrel_verifying_key,
    key_count: usize,
    trust: *mut *mut petrel_trust,
) -> petrel_status {
    // SAFETY: the caller promises that `keys` holds `key_count` live handles and `trust` is
    // writable. Either may be null instead.
    unsafe { construct(trust, || Ok(petrel_trust::of_keys(keys, key_count)?)) }
}

/// Accepts any signed name where the policy gives none, and so any file that the keys have signed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_allow_any_name(trust: *mut petrel_trust) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            trust.allows_any_name = true;
            Ok(())
        })
    }
}

/// Counts a retired key up to its last counter, to check an old release. Whoever still holds that
/// key can then make new content pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_allow_retired(trust: *mut petrel_trust) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            trust.allows_retired = true;
            Ok(())
        })
    }
}

/// Requires a signing time at most `seconds` ago, and at most a day ahead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_set_max_age(
    trust: *mut petrel_trust,
    seconds: u64,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            trust.max_age = Some(seconds);
            Ok(())
        })
    }
}

/// Judges ages and expiry as of `now`, in seconds since 1970 UTC, in place of the clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_set_time(
    trust: *mut petrel_trust,
    now: u64,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            trust.now = Some(now);
            Ok(())
        })
    }
}

/// Refuses a counter below the one in the file at `path`, and raises that after each success, as
/// `--counter-file` does. The file need not exist yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_set_counter_file(
    trust: *mut petrel_trust,
    path: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using and
    // `path` is a terminated string. Either may be null instead.
    unsafe {
        change(trust, |trust| {
            trust.counter_file = Some(boundary::path(path)?.into());
            Ok(())
        })
    }
}

/// Adds a path to check in a directory, as `petrel manifest verify --only` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_add_only(
    trust: *mut petrel_trust,
    path: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using and
    // `path` is a terminated string. Either may be null instead.
    unsafe {
        change(trust, |trust| {
            trust.selection = trust.selection.clone().only(boundary::path(path)?);
            Ok(())
        })
    }
}

/// Adds a pattern of unlisted entries to pass over, as `petrel manifest verify --exclude` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_add_exclude(
    trust: *mut petrel_trust,
    pattern: *const c_char,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using and
    // `pattern` is a terminated string. Either may be null instead.
    unsafe {
        change(trust, |trust| {
            trust.selection = trust.selection.clone().exclude(text(pattern)?.ok_or(NULL)?)?;
            Ok(())
        })
    }
}

/// Takes a directory's links as `PETREL_LINKS_FOLLOW` or `PETREL_LINKS_TEXT` says. Without this call,
/// a link that leads out of the directory is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_set_links(
    trust: *mut petrel_trust,
    links: u32,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            let links = match links {
                PETREL_LINKS_FOLLOW => Links::Follow,
                PETREL_LINKS_TEXT => Links::Text,
                _ => return Err(BadArgument("the rule on links is unknown").into()),
            };
            trust.selection = trust.selection.clone().links(links);
            Ok(())
        })
    }
}

/// With true, requires that a manifest records execute bits. With false, leaves them unchecked.
/// Without this call, those that it records are checked. A set-id bit is always refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_set_modes(
    trust: *mut petrel_trust,
    modes: bool,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle that nothing else is using, unless
    // it is null.
    unsafe {
        change(trust, |trust| {
            trust.selection = trust.selection.clone().modes(modes);
            Ok(())
        })
    }
}

/// Checks the bytes of a signature file, text or binary, against `content`, `policy` and `trust`.
/// The signature may be a manifest, and the policy's name is then the path in its list.
/// On success it stores the agreed counter, to keep as the next minimum, unless `counter` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_check(
    trust: *const petrel_trust,
    content: *const u8,
    content_len: usize,
    signature: *const u8,
    signature_len: usize,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle, `content` has `content_len`
    // readable bytes, `signature` has `signature_len` readable bytes, `policy` is readable with its
    // strings, and `counter` is writable. Any may be null instead.
    guard(|| unsafe {
        let (content, signature) = (array(content, content_len)?, array(signature, signature_len)?);
        verdict(trust, policy, counter, |trust, policy| {
            let signature = SignatureOrManifest::parse(signature.to_vec())?;
            let mut check = signature.check(&trust.store, b"", policy)?;
            check.update(content);
            check.finish()
        })
    })
}

/// As `petrel_trust_check`, for the file at `path`. A null `signature_path` means `path` and ".pqsig".
/// A manifest is searched for the file's own name, in whichever folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_check_file(
    trust: *const petrel_trust,
    path: *const c_char,
    signature_path: *const c_char,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle, `path` and `signature_path` are
    // terminated strings, `policy` is readable with its strings, and `counter` is writable. Any may
    // be null instead.
    guard(|| unsafe {
        let (path, signature) =
            (boundary::path(path)?, optional_path(signature_path)?.map(Input::from));
        verdict(trust, policy, counter, |trust, policy| {
            trust.store.verify_file(path, signature.as_ref(), policy, &Unattended(None))
        })
    })
}

/// As `petrel_trust_check`, for a directory and its manifest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_check_directory(
    trust: *const petrel_trust,
    directory: *const c_char,
    manifest_path: *const c_char,
    policy: *const petrel_policy,
    counter: *mut u64,
) -> petrel_status {
    // SAFETY: the caller promises that `trust` is a live handle, `directory` and `manifest_path`
    // are terminated strings, `policy` is readable with its strings, and `counter` is writable. Any
    // may be null instead.
    guard(|| unsafe {
        let (directory, manifest) = (boundary::path(directory)?, boundary::path(manifest_path)?);
        verdict(trust, policy, counter, |petrel_trust { store, selection, .. }, policy| {
            store.verify_directory(directory, selection, manifest, policy, &Unattended(None))
        })
    })
}

/// Frees the handle. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_free(trust: *mut petrel_trust) {
    // SAFETY: the caller promises that `trust` is null, or a live handle that it never uses again.
    unsafe { destroy(trust) }
}

/// Applies the later versions at `update_paths` to the trust file at `path`, as `petrel trust update` does.
/// If one is faulty, the file still keeps the newest version that passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn petrel_trust_update(
    path: *const c_char,
    update_paths: *const *const c_char,
    update_count: usize,
    flags: u32,
) -> petrel_status {
    // SAFETY: the caller promises that `path` is a terminated string and `update_paths` holds
    // `update_count` terminated strings. Either may be null instead.
    guard(|| unsafe {
        let updates = boundary::paths(update_paths, update_count)?;
        let updates: Vec<_> = updates.into_iter().map(Input::from).collect();
        TrustFile::update(boundary::path(path)?, &updates, insecure(flags)?, &Unattended(None))?;
        Ok(())
    })
}
