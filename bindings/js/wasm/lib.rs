//! The exports that src/module.ts calls. A `Box` or a reference is a handle there.

mod facts;
mod host;

use std::num::NonZeroUsize;

use petrel_sig::frontend::text::escaped;
use petrel_sig::frontend::{SignatureOrManifest, announced_kind};
use petrel_sig::{Check, Content, Hasher, Insecure, Policy, TrustFile, TrustStore};

/// A check that waits for its content, and the keys whose owners its verdict will name.
struct Download {
    check: Check,
    hasher: Hasher,
    keys: TrustStore,
}

/// Takes the start of a file, and gives the kind that it says it is of, if any.
#[unsafe(no_mangle)]
extern "C" fn file_kind() {
    host::give(announced_kind(&host::take()).unwrap_or(""));
}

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
extern "C" fn keys_describe(keys: &TrustStore) {
    facts::give_keys(keys);
}

#[unsafe(no_mangle)]
extern "C" fn keys_free(_: Box<TrustStore>) {}

/// Checks all but the content. It takes the signature file or the manifest, the purpose, the
/// content's own name and, if it `has_name`, the name to require. An age of `u64::MAX` is none.
///
/// It gives the greatest length that the content may have, and the digest if one is enough.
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
) -> Option<Box<Download>> {
    let signed = host::or_throw(SignatureOrManifest::parse(host::take()))?;
    let (purpose, own_name, name) = (host::take(), host::take(), has_name.then(host::take));
    let purpose = String::from_utf8_lossy(&purpose);
    let policy =
        Policy::new().purpose(&purpose).min_counter(min_counter).threshold(threshold).at(now);
    let policy = if any_name { policy.any_name() } else { policy };
    let policy = name.as_ref().map_or(policy, |name| policy.name(name));
    let policy = if allow_retired { policy.allow_retired() } else { policy };
    let policy = if max_age == u64::MAX { policy } else { policy.max_age(max_age) };
    let check = facts::or_refuse(keys, signed.check(keys, &own_name, policy))?;
    let hasher = check.hasher();
    host::give_number(check.longest_signed_length());
    if let Some(algorithm) = hasher.sole_algorithm() {
        host::give(algorithm.name());
    }
    Some(Box::new(Download { check, hasher, keys: keys.clone() }))
}

/// Takes a piece of the content.
#[unsafe(no_mangle)]
extern "C" fn check_update(download: &mut Download) {
    download.hasher.update(&host::take());
}

/// Judges the pieces so far. It frees `download`, whatever the verdict.
#[unsafe(no_mangle)]
extern "C" fn check_finish(download: Box<Download>) {
    let Download { check, hasher, keys } = *download;
    give_verdict(check, &keys, &hasher.finish());
}

/// Does the work of `check_finish` for content of this `length` that the host has hashed. It takes
/// the digest that `check_begin` named.
#[unsafe(no_mangle)]
extern "C" fn check_finish_digest(download: Box<Download>, length: u64) {
    let Download { check, hasher, keys } = *download;
    let of_digest = |algorithm| Content::from_digest(algorithm, &host::take(), length);
    let content = hasher.sole_algorithm().and_then(of_digest);
    give_verdict(check, &keys, &content.expect("the host hashes as it was told"));
}

/// Gives the agreed counter, the content's paths in a manifest, and each signer.
fn give_verdict(check: Check, keys: &TrustStore, content: &Content) {
    let paths = check.listed_paths(content).into_iter();
    let paths: Vec<_> = paths.map(|path| escaped(path).to_string()).collect();
    let Some(accepted) = facts::or_refuse(keys, check.finish_with(content)) else { return };
    let verified = accepted.verified();
    host::give_number(verified.agreed_counter());
    host::give(paths.join("\t"));
    verified.statements().for_each(|signed| facts::give_signer(keys, &signed));
}

#[unsafe(no_mangle)]
extern "C" fn check_free(_: Box<Download>) {}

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
