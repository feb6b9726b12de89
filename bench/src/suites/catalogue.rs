//! Every stateless scheme that has no file of its own here, through `petrel-sig`.

use petrel_sig::{Insecure, PublicKeyFile, Scheme, SigningKey, VerifyingKey};

use crate::{CYCLE, Suite, message};

const BATCH: usize = 1024;

pub(super) fn register(suite: &mut Suite) {
    for scheme in Scheme::all().filter(|scheme| !scheme.is_stateful()) {
        let name = |operation| format!("{scheme}/{operation}");
        if !suite.wants(&name("")) || suite.has(&name("")) {
            continue;
        }
        let generate = move || SigningKey::generate(scheme, Insecure::Allow).expect("entropy");
        let key = generate();
        if ["solmae", "ml-dsa", "mldsa"].iter().any(|family| scheme.name().starts_with(family)) {
            register_batch(suite, &name("verify-batch"), &key);
            register_parse_verify(suite, &name("parse-verify"), &key);
        }
        let (public, signatures) = (key.verifying_key().expect("a fresh key"), sign(&key, CYCLE));
        suite.median(&name("verify"), move |call| {
            public
                .verify_raw(&message(call), &signatures[call % CYCLE])
                .expect("a valid signature");
        });
        suite.mean(&name("sign"), move |call| key.sign_raw(&message(call)).expect("entropy"));
        suite.mean(&name("keygen"), move |_| generate());
    }
}

/// The signatures on the messages of the first `calls` calls.
fn sign(key: &SigningKey, calls: usize) -> Vec<Vec<u8>> {
    (0..calls).map(|call| key.sign_raw(&message(call)).expect("entropy")).collect()
}

fn register_batch(suite: &mut Suite, name: &str, key: &SigningKey) {
    let public = key.verifying_key().expect("a fresh key");
    let signed: Vec<_> = (0..).map(message).zip(sign(key, BATCH)).collect();
    suite.batch(name, BATCH, move |_| {
        let items: Vec<_> =
            signed.iter().map(|(message, signature)| (&message[..], &signature[..])).collect();
        assert!(public.verify_raw_batch(&items).iter().all(Result::is_ok));
    });
}

/// Times a key that is used once: from its raw bytes, through its fingerprint, to one verdict.
fn register_parse_verify(suite: &mut Suite, name: &str, key: &SigningKey) {
    let (scheme, signatures) = (key.scheme(), sign(key, CYCLE));
    let raw = key.public_key().as_raw().to_vec();
    suite.median(name, move |call| {
        let file = PublicKeyFile::from_raw(scheme, &raw).expect("a fresh key");
        let public = VerifyingKey::new(&file, Insecure::Allow).expect("a fresh key");
        public.verify_raw(&message(call), &signatures[call % CYCLE]).expect("a valid signature");
    });
}
