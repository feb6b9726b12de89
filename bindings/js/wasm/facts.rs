//! Gives the host what the library has found. src/facts.ts reads it, in the same order.

use petrel_sig::frontend::text::escaped;
use petrel_sig::frontend::{Cause, Rule};
use petrel_sig::{Error, KeyStatus, Statement, TrustStore};

use crate::host::{give, give_number, throw};

/// Gives one text, since each costs the host more than its length does. No field holds a tab.
fn give_fields(fields: &[&str]) {
    give(fields.join("\t"));
}

fn status_name(status: KeyStatus) -> &'static str {
    match status {
        KeyStatus::Active => "active",
        KeyStatus::Revoked => "revoked",
        _ => "retired",
    }
}

/// Gives a statement whose signature is valid.
pub(crate) fn give_signer(keys: &TrustStore, signed: &Statement<'_>) {
    let text = |bytes: &[u8]| escaped(bytes).to_string();
    give_fields(&[
        keys.listed(signed.signer()).map_or("", |listed| listed.owner()),
        signed.scheme_name(),
        &signed.signer().to_string(),
        &text(signed.project().as_bytes()),
        &text(signed.name()),
        signed.purpose(),
        &text(signed.comment().as_bytes()),
    ]);
    give_number(signed.counter());
    give_number(signed.time());
}

/// Gives a trust file's rules, or empty ones, and then each key.
pub(crate) fn give_keys(keys: &TrustStore) {
    let file = keys.trust_file();
    give(file.map_or("", |file| file.project()));
    give_number(file.map_or(1, |file| file.threshold().get() as u64));
    give_number(file.map_or(0, |file| file.min_counter()));
    give_number(file.and_then(|file| file.max_age()).unwrap_or(0));
    give_number(file.and_then(|file| file.expires()).unwrap_or(0));
    for key in file.map_or(&[][..], |file| file.keys()) {
        let fingerprint = key.public_key().fingerprint().to_string();
        give_fields(&[&fingerprint, key.owner(), status_name(key.status())]);
    }
    for key in keys.plain_keys() {
        give_fields(&[&key.fingerprint().to_string(), "", status_name(KeyStatus::Active)]);
    }
}

/// Throws a refusal with the rule that is broken, its figures and the keys that the statements
/// name. The statement at fault follows only if its signature is valid.
pub(crate) fn or_refuse<T>(keys: &TrustStore, result: Result<T, Error>) -> Option<T> {
    let refuse = |error: &Error| {
        throw(error);
        let Cause::Rejected(rejection, signatures) = error.cause() else { return };
        let statements: Vec<_> = signatures.file().statements().collect();
        let at_fault = rejection.statement().map(|position| &statements[position]);
        let named: Vec<_> = statements.iter().map(|it| it.signer().to_string()).collect();
        give(format!("{:?}", rejection.rule()));
        give_number(rejection.signers() as u64);
        give_number(rejection.threshold().get() as u64);
        give_number(signatures.file().newer_statements() as u64);
        give(named.join("\t"));
        give(rejection.statement().map_or("", |position| &named[position]));
        if let Some(signed) = at_fault.filter(|_| rejection.rule() > Rule::InvalidSignature) {
            give_signer(keys, signed);
        }
    };
    result.inspect_err(refuse).ok()
}
