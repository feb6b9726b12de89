//! Claims pass unchanged through a request and a statement.

use petrel_sig::frontend::{Cause, Subject, armour};
use petrel_sig::{Claims, Content, Digest, Request, Signatures};

use crate::common::{file_of, frozen_key, malformed, statement_of, with_checksum};

#[test]
fn every_claim_is_read_back() {
    let content = Content::of(b"release", &[Digest::Sha512]);
    let claims = Claims::new().subject(Subject::Directory).name(b"app").purpose("beta");
    let claims = claims.comment("hello").counter(7);
    let text = Request::new(&content, Digest::Sha512, &claims).unwrap().to_text();
    let asked = Request::parse(text.as_bytes()).unwrap();
    let expected = ("directory", &b"app"[..], "beta", "hello", 7);
    let read = asked.claims();
    assert_eq!(
        (read.subject.name(), read.name, read.purpose, read.comment, read.counter),
        expected
    );
    assert_eq!(asked.digest_algorithm(), Digest::Sha512);

    let signed = frozen_key("solmae-512").sign(&asked.content(), &asked.claims().time(9)).unwrap();
    let said = statement_of(&signed);
    assert_eq!(
        (said.subject().name(), said.name(), said.purpose(), said.comment(), said.counter()),
        expected
    );
    assert_eq!((said.time(), said.length(), said.scheme_name()), (9, 7, "solmae-512"));
    for (bytes, digest, contradicts) in [
        (&b"release"[..], Digest::Sha512, false),
        (b"rulease", Digest::Sha512, true),
        (b"rulease", Digest::Sha256, false),
        (b"longer release", Digest::Sha256, true),
    ] {
        let other = frozen_key("solmae-1024").sign(&Content::of(bytes, &[digest]), &claims);
        let refusal = signed.clone().merge(&other.unwrap()).err();
        assert_eq!(
            refusal.map(|it| matches!(it.cause(), Cause::OtherContent)),
            contradicts.then_some(true)
        );
    }
}

#[test]
fn a_new_statement_replaces_only_that_of_its_key_and_purpose() {
    let (key, content) = (frozen_key("solmae-512"), Content::of(b"", Digest::ALL));
    let [old, other, new] =
        ["a", "b", "a"].map(|purpose| key.sign(&content, &Claims::new().purpose(purpose)).unwrap());
    let mut file = Signatures::parse(&file_of(&[&old, &other])).unwrap();
    assert_eq!(file.file().newer_statements(), 0);
    file.merge(&new).unwrap();
    assert_eq!(file.to_bytes(), file_of(&[&other, &new]));
}

#[test]
fn a_request_is_never_for_a_trust_file_nor_beyond_the_limits_of_a_claim() {
    let content = Content::of(b"keys", &[Digest::Sha256]);
    let request = |claims| Request::new(&content, Digest::Sha256, &claims);
    assert!(request(Claims::new().purpose("two words")).is_err());
    let refusal = malformed(request(Claims::new().subject(Subject::Trust)));

    // The first byte of the body is the subject, and 4 is a trust file.
    let text = request(Claims::new()).unwrap().to_text();
    let mut binary = armour::decode(text.as_bytes()).unwrap().to_vec();
    binary[13] = 4;
    assert_eq!(malformed(Request::parse(&with_checksum(binary))), refusal);
}
