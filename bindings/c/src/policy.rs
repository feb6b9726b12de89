//! What a verifier requires, in both builds.

use core::ffi::c_char;
use core::num::NonZeroUsize;

use petrel_sig::Policy;

use crate::pointers::{BadArgument, string, text};

/// What a verifier requires of a statement. All zeros, like a null pointer to it, asks for one
/// trusted signer and the purpose "file".
#[repr(C)]
pub struct petrel_policy {
    /// The name that must have been signed. Null means the file's or directory's own name, no name
    /// for bytes in memory, and any name for a device's slot.
    pub name: *const c_char,
    /// The purpose, or null for "file".
    pub purpose: *const c_char,
    /// The lowest counter to accept.
    pub min_counter: u64,
    /// How many distinct keys must have signed. 0 means 1.
    pub threshold: usize,
}

/// `rules` and its strings must be null, or valid for `'a`.
pub(crate) unsafe fn read<'a>(rules: *const petrel_policy) -> Result<Policy<'a>, BadArgument> {
    // SAFETY: it is null or valid.
    let Some(rules) = (unsafe { rules.as_ref() }) else { return Ok(Policy::new()) };
    // SAFETY: so are its strings.
    let (name, purpose) = unsafe { (string(rules.name), text(rules.purpose)?) };
    let threshold = NonZeroUsize::new(rules.threshold).unwrap_or(NonZeroUsize::MIN);
    let policy = Policy::new().min_counter(rules.min_counter).threshold(threshold);
    let policy = purpose.map_or(policy, |purpose| policy.purpose(purpose));
    let rule = "a purpose must be 1 to 64 visible ASCII characters";
    policy.validate().map_err(|_| BadArgument(rule))?;
    Ok(name.map_or(policy, |name| policy.name(name)))
}

/// Stores the `signed` counter, unless `counter` is null. Otherwise it must be writable.
pub(crate) unsafe fn report(signed: u64, counter: *mut u64) {
    if !counter.is_null() {
        // SAFETY: it is not null, so it is writable.
        unsafe { counter.write(signed) };
    }
}
