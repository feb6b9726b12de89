//! The exports that src/module.ts calls. A `Box` or a reference is a handle there.

mod host;

use std::num::NonZeroUsize;

use petrel_sig::frontend::text::escaped;
use petrel_sig::{Check, Insecure, Policy, Signatures, TrustFile, TrustStore};

/// Prepares the keys in the next `count` files.
#[unsafe(no_mangle)]
extern "C" fn keys_new(count: usize) -> Option<Box<TrustStore>> {
    let mut parse =
        |keys: TrustStore, _| keys.join(&TrustStore::parse(&host::take(), Insecure::Refuse)?);
    host::or_throw((0..count).try_fold(TrustStore::default(), &mut parse)).map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn keys_join(keys: &mut TrustStore, other: &TrustStore) {
    if let Some(joined) = host::or_throw(std::mem::take(keys).join(other)) {
        *keys = joined;
    }
}

#[unsafe(no_mangle)]
extern "C" fn keys_free(_: Box<TrustStore>) {}

/// Checks all but the content, and gives the greatest length that it may have. It takes the
/// signature file, the purpose and, if it `has_name`, the name to require. An age of `u64::MAX` is
/// none.
#[unsafe(no_mangle)]
extern "C" fn check_begin(
    keys: &TrustStore,
    has_name: bool,
    any_name: bool,
    allow_retired: bool,
    min_counter: u64,
    threshold: NonZeroUsize,
    max_age: u64,
    now: u64,
) -> Option<Box<Check>> {
    let signatures = host::or_throw(Signatures::parse(&host::take()))?;
    let (purpose, name) = (host::take(), has_name.then(host::take));
    let purpose = String::from_utf8_lossy(&purpose);
    let policy =
        Policy::new().purpose(&purpose).min_counter(min_counter).threshold(threshold).at(now);
    let policy = if any_name { policy.any_name() } else { policy };
    let policy = name.as_ref().map_or(policy, |name| policy.name(name));
    let policy = if allow_retired { policy.allow_retired() } else { policy };
    let policy = if max_age == u64::MAX { policy } else { policy.max_age(max_age) };
    let check = host::or_throw(keys.check(&signatures, policy))?;
    host::give_number(check.longest_signed_length());
    Some(Box::new(check))
}

/// Takes a piece of the content.
#[unsafe(no_mangle)]
extern "C" fn check_update(check: &mut Check) {
    check.update(&host::take());
}

/// Gives the agreed counter and each signer's fields. It frees `check`, whatever the verdict.
#[unsafe(no_mangle)]
extern "C" fn check_finish(check: Box<Check>, keys: &TrustStore) {
    let Some(accepted) = host::or_throw(check.finish()) else { return };
    let verified = accepted.verified();
    host::give_number(verified.agreed_counter());
    for signed in verified.statements() {
        host::give(keys.listed(signed.signer()).map_or("", |listed| listed.owner()));
        host::give(signed.scheme_name());
        host::give(signed.signer().to_string());
        host::give(escaped(signed.name()).to_string());
        host::give(signed.purpose());
        host::give(escaped(signed.comment().as_bytes()).to_string());
        host::give_number(signed.counter());
        host::give_number(signed.time());
    }
}

#[unsafe(no_mangle)]
extern "C" fn check_free(_: Box<Check>) {}

/// Takes a trust file and `count` updates, and gives the text of the newest version that passed. If
/// an update is at fault, that text follows the error.
#[unsafe(no_mangle)]
extern "C" fn trust_update(count: usize) {
    let Some(held) = host::or_throw(TrustFile::parse(&host::take())) else { return };
    let updates: Vec<_> = (0..count).map(|_| host::take()).collect();
    let (newest, verdict) = held.updated(&updates, Insecure::Refuse);
    host::or_throw(verdict.map_err(|(_, error)| error));
    host::give(newest.to_text());
}
