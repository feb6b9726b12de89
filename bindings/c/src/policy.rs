//! What a verifier requires, in both builds.

use core::ffi::c_char;
use core::num::NonZeroUsize;

use petrel_sig::{Claims, Policy, Verified};

use crate::pointers::{BadArgument, string, text};

/// What a verifier requires of a statement. All zeros, like a null pointer to it, asks for one
/// trusted signer and the purpose "file".
#[repr(C)]
pub struct petrel_policy {
    /// The name that was signed, or null for any.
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
    let mut policy = Policy::new().min_counter(rules.min_counter).threshold(threshold);
    if let Some(purpose) = purpose {
        let rule = "a purpose must be 1 to 64 visible ASCII characters";
        Claims::new().purpose(purpose).check().map_err(|_| BadArgument(rule))?;
        policy = policy.purpose(purpose);
    }
    Ok(name.map_or(policy, |name| policy.name(name)))
}

/// Stores the counter that every signer vouches for. `counter` must be null or writable.
pub(crate) unsafe fn report(verified: Verified<'_>, counter: *mut u64) {
    if !counter.is_null() {
        let lowest = verified.statements().map(|statement| statement.counter()).min();
        // SAFETY: it is not null, so it is writable.
        unsafe { counter.write(lowest.unwrap_or(0)) };
    }
}
