//! What a verifier requires, in both builds.

use core::ffi::c_char;
use core::num::NonZeroUsize;

use petrel_core::Policy;

use crate::pointers::{BadArgument, string, text};

/// What a verifier requires of a statement. All zeros, like a null pointer to it, asks for one
/// trusted signer and the purpose "file".
#[repr(C)]
pub struct petrel_policy {
    /// The name that must have been signed. Null means the file's or directory's own name, no name
    /// for bytes in memory, and any name for a device's slot. Under a manifest, it is the file's path
    /// in the list.
    pub name: *const c_char,
    /// The purpose, or null for "file".
    pub purpose: *const c_char,
    /// The lowest counter to accept.
    pub min_counter: u64,
    /// How many distinct keys must have signed. 0 means 1.
    pub threshold: usize,
}

/// `rules` and its strings must be null, or valid for `'a`.
#[inline(always)]
pub(crate) unsafe fn read<'a>(rules: *const petrel_policy) -> Result<Policy<'a>, BadArgument> {
    // SAFETY: the caller promises that `rules` is null, or readable for `'a`.
    let Some(rules) = (unsafe { rules.as_ref() }) else { return Ok(Policy::new()) };
    // SAFETY: the caller promises that `name` and `purpose` are each null, or a terminated string
    // for `'a`.
    let (name, purpose) = unsafe { (string(rules.name), text(rules.purpose)?) };
    let threshold = NonZeroUsize::new(rules.threshold).unwrap_or(NonZeroUsize::MIN);
    let policy = Policy::new().min_counter(rules.min_counter).threshold(threshold);
    let policy = purpose.map_or(policy, |purpose| policy.purpose(purpose));
    Ok(name.map_or(policy, |name| policy.name(name)))
}

/// Reads `rules` as [`read`] does, and refuses a purpose that no statement can have. A trust store
/// does that itself, but a device's check does not.
// Inlined, so that a loader links none of the rules that C cannot set.
#[inline(always)]
pub(crate) unsafe fn read_for_device<'a>(
    rules: *const petrel_policy,
) -> Result<Policy<'a>, BadArgument> {
    // SAFETY: the caller promises that `rules` is null, or readable with its strings for `'a`.
    let policy = unsafe { read(rules) }?;
    policy.validate().map_err(|_| BadArgument("a purpose is malformed"))?;
    Ok(policy)
}

/// Stores the `signed` counter, unless `counter` is null. Otherwise it must be writable.
pub(crate) unsafe fn report(signed: u64, counter: *mut u64) {
    if !counter.is_null() {
        // SAFETY: `counter` is not null, so the caller promises that it is writable.
        unsafe { counter.write(signed) };
    }
}
