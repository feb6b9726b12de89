//! The IETF's composites, against the draft's vectors and against halves that are joined here.

use base64ct::{Base64, Encoding};
use ed25519_dalek::Signer as _;
use petrel_ml_dsa::{MlDsa44, MlDsa65, ParameterSet, SysRng};
use petrel_sig::device::{self, KeyHeader, Set, StoredKey};
use petrel_sig::frontend::{Cause, FlashKey};
use petrel_sig::{Insecure, PublicKeyFile, Scheme, SigningKey, Status, VerifyingKey};
use petrel_testkit::{Value, cases, external_vector_path, on_each_backend, read_json};
use sha2::{Digest, Sha512};

use crate::common::{assert_cause, frozen_key};

const SCHEMES: [(&str, Set); 2] = [
    ("mldsa44-ed25519-sha512", device::MLDSA44_ED25519_SHA512),
    ("mldsa65-ed25519-sha512", device::MLDSA65_ED25519_SHA512),
];

fn flash(public: &PublicKeyFile) -> FlashKey {
    FlashKey::from_public(public, Insecure::Refuse).unwrap()
}

fn der_of(pem: &str) -> Vec<u8> {
    Base64::decode_vec(&String::from_iter(pem.lines().filter(|it| !it.starts_with('-')))).unwrap()
}

#[test]
#[ignore = "needs the external vectors"]
fn external_vectors_of_the_draft_pass() {
    let file = read_json(external_vector_path("composite.json"));
    let field = |of: &Value, name: &str| Base64::decode_vec(of[name].as_str().unwrap()).unwrap();
    let (message, context) = (field(&file, "m"), field(&file, "ctx"));
    assert_eq!(cases(&file, "tests").len(), SCHEMES.len());
    for (case, (name, set)) in cases(&file, "tests").iter().zip(SCHEMES) {
        let scheme: Scheme = case["tcId"].as_str().unwrap()["id-".len()..].parse().unwrap();
        assert_eq!(scheme.name(), name);
        let [public, secret, pkcs8, plain, in_context] =
            ["pk", "sk", "sk_pkcs8", "s", "sWithContext"].map(|name| field(case, name));
        let key = SigningKey::from_pem(scheme, &pkcs8, Insecure::Refuse).unwrap();
        assert_eq!((&key.to_raw()[..], key.public_key().as_raw()), (&secret[..], &public[..]));
        assert_eq!(der_of(&key.to_pem().unwrap()), pkcs8);

        on_each_backend(|_| {
            let verifier = key.verifying_key().unwrap();
            verifier.verify_raw(&message, &plain).unwrap();
            verifier.verify_raw_with_context(&message, &context, &in_context).unwrap();
            assert!(verifier.verify_raw_with_context(&message, &context, &plain).is_err());
            let batch = verifier.verify_raw_batch(&[(&message, &in_context), (&message, &plain)]);
            assert!(batch[0].is_err() && batch[1].is_ok());
        });
        let flash = flash(key.public_key());
        StoredKey::new(&set, flash.as_bytes()).unwrap().verify_raw(&message, &plain).unwrap();

        // Ed25519 is deterministic, so that half of a fresh signature is the draft's own.
        let fresh = key.sign_raw_with_context(&message, &context).unwrap();
        assert_eq!(fresh.last_chunk::<64>(), in_context.last_chunk());
    }
}

fn assert_agrees_with_its_halves<P: ParameterSet>(name: &str, label: &[u8], oid_ends_in: u8) {
    let scheme: Scheme = name.parse().unwrap();
    let ml_dsa = petrel_ml_dsa::SigningKey::<P>::from_seed(&[1; 32]);
    let ed25519 = ed25519_dalek::SigningKey::from_bytes(&[2; 32]);
    let secret = [[1; 32], [2; 32]].concat();
    let key = SigningKey::from_raw(scheme, &secret, Insecure::Refuse).unwrap();
    let public = [ml_dsa.verifying_key().as_bytes(), ed25519.verifying_key().as_bytes()].concat();
    assert_eq!(key.public_key().as_raw(), public);

    let verifier = key.verifying_key().unwrap();
    for context in [&[][..], b"c", &[7; 255]] {
        let prefix = &b"CompositeAlgorithmSignatures2025"[..];
        let bound =
            [prefix, label, &[context.len() as u8], context, &Sha512::digest(b"m")].concat();
        let classical = ed25519.sign(&bound).to_bytes();
        let other = ml_dsa.sign_with_context(&mut SysRng, &bound, label).unwrap();
        let joined = [other.as_ref(), &classical].concat();
        verifier.verify_raw_with_context(b"m", context, &joined).unwrap();
        assert!(verifier.verify_raw_with_context(b"m", b"another", &joined).is_err());

        let own = key.sign_raw_with_context(b"m", context).unwrap();
        assert_eq!(own.len(), scheme.signature_bytes());
        let (first, last) = own.split_at(P::SIGNATURE_BYTES);
        ml_dsa.verifying_key().verify_with_context(&bound, label, first).unwrap();
        assert_eq!(last, classical);
    }
    assert_cause!(key.sign_raw_with_context(b"m", &[7; 256]), Cause::LongContext);

    let algorithm = [0x30, 10, 6, 8, 0x2b, 6, 1, 5, 5, 7, 6, oid_ends_in];
    let pkcs8 = [&[0x30, 81, 2, 1, 0][..], &algorithm, &[4, 64], &secret].concat();
    assert_eq!(der_of(&key.to_pem().unwrap()), pkcs8);
    assert_eq!(*SigningKey::from_pem(scheme, &pkcs8, Insecure::Refuse).unwrap().to_raw(), secret);
    let header = |tag: u8, length: usize| [tag, 0x82, (length >> 8) as u8, length as u8];
    let bits = [&header(3, public.len() + 1)[..], &[0], &public].concat();
    let spki = [&header(0x30, algorithm.len() + bits.len())[..], &algorithm, &bits].concat();
    assert_eq!(der_of(&key.public_key().to_pem().unwrap()), spki);
    assert_eq!(&PublicKeyFile::from_pem(scheme, &spki).unwrap(), key.public_key());
    assert!(PublicKeyFile::from_pem(P::NAME.parse().unwrap(), &spki).is_err());
}

#[test]
fn keys_and_signatures_are_their_halves_as_the_draft_joins_them() {
    assert_agrees_with_its_halves::<MlDsa44>(SCHEMES[0].0, b"COMPSIG-MLDSA44-Ed25519-SHA512", 39);
    assert_agrees_with_its_halves::<MlDsa65>(SCHEMES[1].0, b"COMPSIG-MLDSA65-Ed25519-SHA512", 48);
}

#[test]
fn a_composite_is_a_standard_hybrid_and_has_no_other_form() {
    let composites = Vec::from_iter(Scheme::all().filter(|scheme| scheme.is_composite()));
    assert_eq!(Vec::from_iter(composites.iter().map(|it| it.name())), SCHEMES.map(|it| it.0));
    for scheme in composites {
        assert!(scheme.is_hybrid() && scheme.status() == Status::Standard);
        assert!(format!("{scheme}+ed25519").parse::<Scheme>().is_err());
    }
}

#[test]
fn a_device_needs_both_halves_with_or_without_or_hybrid() {
    for (name, set) in SCHEMES {
        let key = frozen_key(name);
        let (flash, signature) = (flash(key.public_key()), key.sign_raw(b"m").unwrap());
        assert_eq!(FlashKey::parse(flash.as_bytes()).unwrap().header(), flash.header());
        // The header's Ed25519 key precedes the body, so the raw key is nowhere in one piece.
        assert!(!flash.to_c("key").unwrap().contains("RAW_OFFSET"));
        for set in [set, set.or_hybrid()] {
            let stored = StoredKey::new(&set, flash.as_bytes()).unwrap();
            assert_eq!(stored.header().fingerprint(), key.fingerprint());
            stored.verify_raw(b"m", &signature).unwrap();
            assert!(stored.verify_raw(b"m", &signature[..signature.len() - 64]).is_err());
            for position in [10, signature.len() - 10] {
                let mut changed = signature.clone();
                changed[position] ^= 1;
                assert!(stored.verify_raw(b"m", &changed).is_err());
            }
        }
    }
}

#[test]
fn a_composite_never_passes_for_ml_dsa_alone() {
    let (name, set) = SCHEMES[0];
    let key = frozen_key(name);
    let mut bytes = flash(key.public_key()).as_bytes().to_vec();
    assert!(StoredKey::new(&device::ML_DSA_44.or_hybrid(), &bytes).is_err());
    assert!(StoredKey::new(&set, flash(frozen_key("ml-dsa-44").public_key()).as_bytes()).is_err());

    // Zeros are what a key that is no hybrid has in place of its Ed25519 half.
    bytes[KeyHeader::BYTES - 32..KeyHeader::BYTES].fill(0);
    let (stored, signature) = (StoredKey::new(&set, &bytes).unwrap(), key.sign_raw(b"m").unwrap());
    assert!(stored.header().identity.ed25519.is_some());
    assert!(stored.verify_raw(b"m", &signature).is_err());
    let raw = [&bytes[KeyHeader::BYTES..], &[0; 32]].concat();
    let public = PublicKeyFile::from_raw(key.scheme(), &raw).unwrap();
    assert!(VerifyingKey::new(&public, Insecure::Refuse).is_err());
}
