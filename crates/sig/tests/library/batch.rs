//! A batch gives each item the verdict that it gets alone.

use petrel_sig::frontend::{Cause, PrecomputedKey};
use petrel_sig::{Claims, Content, Error, Insecure, SchemeError, SigningKey, VerifyingKey};

use crate::common::statement_of;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Valid,
    Invalid,
    Reserved,
}

fn verdict(result: Result<(), Error>) -> Verdict {
    match result.as_ref().map_err(Error::cause) {
        Ok(()) => Verdict::Valid,
        Err(Cause::Scheme(SchemeError::InvalidSignature)) => Verdict::Invalid,
        Err(Cause::ReservedMessage) => Verdict::Reserved,
        Err(error) => panic!("{error}"),
    }
}

/// Items that are refused before the scheme sees them lie between those that it judges.
fn cases(key: &SigningKey) -> Vec<(Vec<u8>, Vec<u8>, Verdict)> {
    let [first, second] = [b"first", b"other"].map(|message| key.sign_raw(message).unwrap());
    let flipped = |position: usize| {
        let mut signature = first.clone();
        signature[position] ^= 1;
        signature
    };
    // The key did sign this message, but as a statement.
    let content = Content::of(b"", &[key.scheme().digest()]);
    let signed = key.sign(&content, &Claims::new()).unwrap();
    let statement = statement_of(&signed);
    vec![
        (statement.message().to_vec(), statement.signature().to_vec(), Verdict::Reserved),
        (b"first".into(), first.clone(), Verdict::Valid),
        // In a hybrid, these spoil each half in turn, whichever comes first.
        (b"first".into(), flipped(8), Verdict::Invalid),
        (b"first".into(), flipped(80), Verdict::Invalid),
        (b"first".into(), flipped(first.len() - 10), Verdict::Invalid),
        (b"other".into(), second.clone(), Verdict::Valid),
        (b"other".into(), Vec::new(), Verdict::Invalid),
        (b"first".into(), second, Verdict::Invalid),
    ]
}

fn check(signer: &SigningKey, verifier: &VerifyingKey) {
    let cases = cases(signer);
    for (message, signature, expected) in &cases {
        assert_eq!(verdict(verifier.verify_raw(message, signature)), *expected);
    }
    // The largest is enough for Wave to take its matrix product, on either back end.
    for count in [0, 1, 2, 8, 300] {
        let batch = || cases.iter().cycle().take(count);
        let items: Vec<_> = batch().map(|case| (&case.0[..], &case.1[..])).collect();
        let verdicts: Vec<_> = verifier.verify_raw_batch(&items).into_iter().map(verdict).collect();
        assert_eq!(verdicts, batch().map(|case| case.2).collect::<Vec<_>>(), "{verifier:?}");
    }
}

fn generate(scheme: &str) -> SigningKey {
    SigningKey::generate(scheme.parse().unwrap(), Insecure::Allow).unwrap()
}

#[test]
fn a_batch_has_the_single_verdicts() {
    for scheme in [
        "solmae-512",
        "solmae-512+ed25519",
        "tachyon-l1",
        "tachyon-l1+ed25519",
        "wavelet-64",
        "ml-dsa-44",
        "mldsa44-ed25519-sha512",
        "mldsa65-ed25519-sha512",
    ] {
        let key = generate(scheme);
        check(&key, &key.verifying_key().unwrap());
    }
}

#[test]
fn so_has_a_batch_under_a_precomputed_key() {
    let key = generate("wave-64");
    let precomputed = PrecomputedKey::new(key.public_key(), Insecure::Allow).unwrap();
    check(&key, precomputed.verifying_key());
}
