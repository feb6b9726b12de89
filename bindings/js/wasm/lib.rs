//! The exports that src/module.ts calls. A `Box` or a reference is a handle there.

mod host;

use std::num::NonZeroUsize;

use petrel_sig::text::escaped;
use petrel_sig::{
    Error, Hasher, Insecure, KeyRing, Pending, Policy, Refusal, Signatures, TrustFile, VerifyingKey,
};

/// Prepares the keys in the next `count` files.
#[unsafe(no_mangle)]
extern "C" fn keys_new(count: usize) -> Option<Box<KeyRing>> {
    let mut parse = |ring: KeyRing, _| ring.join(&KeyRing::parse(&host::take(), Insecure::Refuse)?);
    host::or_throw((0..count).try_fold(KeyRing::default(), &mut parse)).map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn keys_join(keys: &mut KeyRing, other: &KeyRing) {
    if let Some(joined) = host::or_throw(std::mem::take(keys).join(other)) {
        *keys = joined;
    }
}

#[unsafe(no_mangle)]
extern "C" fn keys_free(_: Box<KeyRing>) {}

/// A signature file and the rules for it.
struct Check {
    signatures: Signatures,
    purpose: String,
    name: Option<Vec<u8>>,
    /// The rules that borrow nothing.
    policy: Policy<'static>,
    /// The hash of the content so far, if that comes in pieces.
    hasher: Option<Hasher>,
}

impl Check {
    fn pending<'a>(&'a self, keys: &'a KeyRing) -> Result<Pending<'a, 'a, VerifyingKey>, Error> {
        let policy = self.policy.purpose(&self.purpose);
        policy.validate().map_err(Refusal::BadClaim)?;
        keys.check(&self.signatures, self.name.as_ref().map_or(policy, |name| policy.name(name)))
    }
}

/// Takes the signature file, the purpose and, if it `has_name`, the name to require. An age of
/// `u64::MAX` is none.
#[unsafe(no_mangle)]
extern "C" fn check_new(
    has_name: bool,
    any_name: bool,
    allow_retired: bool,
    min_counter: u64,
    threshold: NonZeroUsize,
    max_age: u64,
    now: u64,
) -> Option<Box<Check>> {
    let signatures = Signatures::parse(&host::take());
    let signatures =
        host::or_throw(signatures.map_err(|error| Error::Expected("signature", error)))?;
    let (purpose, name) =
        (String::from_utf8_lossy(&host::take()).into(), has_name.then(host::take));
    let policy = Policy::new().min_counter(min_counter).threshold(threshold).at(now);
    let policy = if any_name { policy.any_name() } else { policy };
    let policy = if allow_retired { policy.allow_retired() } else { policy };
    let policy = if max_age == u64::MAX { policy } else { policy.max_age(max_age) };
    Some(Box::new(Check { signatures, purpose, name, policy, hasher: None }))
}

/// Checks all but the content, and gives the greatest length that it may have.
#[unsafe(no_mangle)]
extern "C" fn check_begin(check: &mut Check, keys: &KeyRing) {
    check.hasher = host::or_throw(check.pending(keys)).map(|pending| {
        host::give_number(pending.longest_signed_length());
        pending.hasher()
    });
}

/// Takes a piece of the content, after `check_begin`.
#[unsafe(no_mangle)]
extern "C" fn check_update(check: &mut Check) {
    check.hasher.iter_mut().for_each(|hasher| hasher.update(&host::take()));
}

/// Takes the last piece, and gives the agreed counter and each signer's fields. After
/// `check_begin` this checks the signatures a second time, which is nothing beside a long hash.
#[unsafe(no_mangle)]
extern "C" fn check_finish(check: &mut Check, keys: &KeyRing) {
    let begun = check.hasher.take();
    let verified = check.pending(keys).and_then(|pending| {
        let mut hasher = begun.unwrap_or_else(|| pending.hasher());
        hasher.update(&host::take());
        let verdict = pending.finish(&hasher.finish());
        verdict.map_err(|rejection| Error::Rejected(rejection, check.signatures.clone().into()))
    });
    let Some(verified) = host::or_throw(verified) else { return };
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
