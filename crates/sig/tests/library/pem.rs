//! ML-DSA keys in PEM, against DER that is written here from RFC 9881.

use base64ct::{Base64, Encoding};
use petrel_sig::frontend::{Cause, scheme_of_pem};
use petrel_sig::{Insecure, PublicKeyFile, SigningKey};

use crate::common::assert_cause;

const SEED: [u8; 32] = [7; 32];

fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    let [high, low] = (body.len() as u16).to_be_bytes();
    let length = if body.len() < 128 { vec![low] } else { vec![0x82, high, low] };
    [&[tag], &length[..], &body].concat()
}

/// 2.16.840.1.101.3.4.3.17
fn algorithm() -> Vec<u8> {
    der(0x30, &[&der(6, &[&[0x60, 0x86, 0x48, 1, 0x65, 3, 4, 3, 17]])])
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: String = der.chunks(48).map(|line| Base64::encode_string(line) + "\n").collect();
    format!("-----BEGIN {label} KEY-----\n{lines}-----END {label} KEY-----\n")
}

fn private(inner: &[u8], public: Option<&[u8]>) -> String {
    let version = der(2, &[&[public.is_some().into()]]);
    let public = public.map(|key| der(0x81, &[&[0], key])).unwrap_or_default();
    pem("PRIVATE", &der(0x30, &[&version, &algorithm(), &der(4, &[inner]), &public]))
}

fn key(scheme: &str) -> SigningKey {
    SigningKey::from_seed(scheme.parse().unwrap(), &SEED, Insecure::Refuse).unwrap()
}

#[test]
fn both_keys_have_the_standard_bytes() {
    let key = key("ml-dsa-44");
    let (scheme, public) = (key.scheme(), key.public_key());
    let text = pem("PUBLIC", &der(0x30, &[&algorithm(), &der(3, &[&[0], public.as_raw()])]));
    assert_eq!(public.to_pem().unwrap(), text);
    assert_eq!(&PublicKeyFile::from_pem(scheme, text.as_bytes()).unwrap(), public);
    let other_set = PublicKeyFile::from_pem("ml-dsa-65".parse().unwrap(), text.as_bytes());
    assert!(other_set.unwrap_err().to_string().contains("another algorithm"));

    let seed = der(0x80, &[&SEED]);
    assert_eq!(*key.to_pem().unwrap(), private(&seed, None));
    for text in [private(&seed, None), private(&seed, Some(public.as_raw()))] {
        let read = SigningKey::from_pem(scheme, text.as_bytes(), Insecure::Refuse);
        assert_eq!(*read.unwrap().to_raw(), SEED);
        assert_eq!(scheme_of_pem(text.as_bytes(), true).unwrap(), scheme);
    }
}

#[test]
fn what_is_no_usable_secret_key_is_named() {
    let (seed, expanded) = (der(0x80, &[&SEED]), der(4, &[&[0; 2560]]));
    let scheme = "ml-dsa-44".parse().unwrap();
    for (text, words) in [
        (private(&seed, Some(&[0; 1312])), "do not belong together"),
        (private(&der(0x30, &[&der(4, &[&SEED]), &expanded]), None), "do not belong together"),
        (private(&expanded, None), "needs the seed"),
        (private(&[0x30; 2560], None), "needs the seed"),
        (private(&seed, None).repeat(2), "several"),
        (pem("PRIVATE", b"\x30"), "malformed"),
        (pem("ENCRYPTED PRIVATE", b""), "encrypted"),
        (pem("PUBLIC", b""), "a public key"),
        (pem("PETREL SECRET", b""), "a Petrel file already"),
        ("P\0E\0T\0R\0E\0L".into(), "UTF-16"),
        ("hello".into(), "not a PEM key"),
    ] {
        let error = SigningKey::from_pem(scheme, text.as_bytes(), Insecure::Refuse).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    let secret = PublicKeyFile::from_pem(scheme, private(&seed, None).as_bytes());
    assert!(secret.unwrap_err().to_string().contains("a secret key"));
    assert_cause!(key("ml-dsa-44+ed25519").to_pem(), Cause::Unsupported(..));
}

#[test]
fn der_is_taken_like_pem_and_what_it_holds_is_named() {
    let key = key("ml-dsa-44");
    let (scheme, public) = (key.scheme(), key.public_key());
    let spki = der(0x30, &[&algorithm(), &der(3, &[&[0], public.as_raw()])]);
    let pkcs8 = |inner: &[u8]| der(0x30, &[&der(2, &[&[0]]), &algorithm(), &der(4, &[inner])]);
    let secret = |file: &[u8]| SigningKey::from_pem(scheme, file, Insecure::Refuse);
    assert_eq!(&PublicKeyFile::from_pem(scheme, &spki).unwrap(), public);
    assert_eq!(*secret(&pkcs8(&der(0x80, &[&SEED]))).unwrap().to_raw(), SEED);

    let certificate = der(0x30, &[&der(0x30, &[]), &algorithm(), &der(3, &[&[0]])]);
    for (file, words) in [
        (spki, "a public key"),
        (der(0x30, &[&algorithm(), &der(4, &[&SEED])]), "encrypted"),
        (certificate, "x509 -pubkey"),
        (pem("", b"").replace("  KEY", " CERTIFICATE").into(), "x509 -pubkey"),
        (pkcs8(&SEED), "bare seed"),
        (pkcs8(&[4; 32]), "bare seed"),
    ] {
        let error = secret(&file).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(
        PublicKeyFile::from_pem(scheme, &pkcs8(&SEED))
            .unwrap_err()
            .to_string()
            .contains("a secret key")
    );
}

#[test]
fn an_xmss_public_key_has_the_form_of_rfc_9802() {
    let public = PublicKeyFile::parse(&crate::common::frozen("xmss-sha2-10-256.pub")).unwrap();
    // 1.3.6.1.5.5.7.6.34
    let algorithm = der(0x30, &[&der(6, &[&[0x2b, 6, 1, 5, 5, 7, 6, 34]])]);
    let text = pem("PUBLIC", &der(0x30, &[&algorithm, &der(3, &[&[0], public.as_raw()])]));
    assert_eq!(public.to_pem().unwrap(), text);
    assert_eq!(PublicKeyFile::from_pem(public.scheme(), text.as_bytes()).unwrap(), public);
}

#[test]
fn the_height_of_an_xmss_key_is_read_from_the_key() {
    for scheme in ["xmss-sha2-10-256", "xmss-sha2-16-256"] {
        let public =
            PublicKeyFile::parse(&crate::common::frozen(&format!("{scheme}.pub"))).unwrap();
        let found = scheme_of_pem(public.to_pem().unwrap().as_bytes(), false);
        assert_eq!(found.unwrap().name(), scheme);
    }
}
