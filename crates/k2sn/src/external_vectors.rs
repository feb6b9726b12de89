//! Vectors from outside the repository: the authors' outputs for SWIFFT and the subsets, and an
//! independent model's for the scheme. They are read here because some need private items.

use std::format;
use std::vec::Vec;

use petrel_testkit::{Value, cases, external_vector_path, hex_field, on_each_backend, read_json};
use sha2::{Digest, Sha256};

use crate::params::{K2snH4, K2snH10, K2snH16, K2snH20};
use crate::swifft::{gswifft, swifft, swifft_1152};
use crate::{SigningKey, SigningSet, VerifyingKey, subset};

fn file(name: &str) -> Value {
    read_json(external_vector_path(&format!("k2sn/{name}.json")))
}

fn array<const N: usize>(case: &Value, name: &str) -> [u8; N] {
    hex_field(case, name).try_into().expect("a field of the right length")
}

fn number(value: &Value) -> usize {
    value.as_u64().expect("a number") as usize
}

#[test]
#[ignore = "reads files outside the repository"]
fn swifft_and_subsets_are_the_authors() {
    let core = file("core");
    on_each_backend(|_| {
        for case in cases(&core, "swifft") {
            let output = match hex_field(case, "key").len() {
                1024 => swifft(&array(case, "key"), &array(case, "input")),
                _ => swifft_1152(&array(case, "key"), &array(case, "input")),
            };
            assert_eq!(output, array(case, "output"), "{}", case["id"]);
        }
        for case in cases(&core, "gswifft") {
            let output = gswifft(&array(case, "key"), &array(case, "input"));
            assert_eq!(output, array(case, "output"), "{}", case["id"]);
        }
    });
    for case in cases(&core, "subset") {
        let chosen = subset::choose(&array(case, "digest"));
        let indices = (0..chosen.len()).filter(|&component| chosen[component]);
        assert!(indices.eq(cases(case, "indices").iter().map(number)), "{}", case["id"]);
    }
}

fn check_signing<P: SigningSet>() {
    let vectors = file(&format!("h{}", P::HEIGHT));
    for case in cases(&vectors, "keys") {
        let seed = array(case, "seed");
        let tree = SigningKey::<P>::from_seed(&seed).tree().clone();
        assert_eq!(tree.verifying_key().to_bytes(), hex_field(case, "pk"));
        for signing in cases(case, "sign") {
            let index = number(&signing["index"]) as u32;
            let mut key = SigningKey::restore(&seed, tree.clone(), index..index + 1).unwrap();
            let signature = key.sign(&hex_field(signing, "msg")).unwrap();
            assert_eq!(Sha256::digest(signature)[..], hex_field(signing, "sig_sha256"), "{index}");
        }
    }
}

/// A case holds its signature, or says how to change that of another case.
fn signature_of(case: &Value, all: &[Value]) -> Vec<u8> {
    let Some(source) = case.get("sig_from") else { return hex_field(case, "sig") };
    let mut bytes = signature_of(all.iter().find(|other| other["id"] == *source).unwrap(), all);
    for change in case["sig_xor"].as_array().into_iter().flatten() {
        let mask = hex::decode(change[1].as_str().unwrap()).unwrap();
        bytes[number(&change[0])..].iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
    }
    bytes.resize(case.get("sig_len").map_or(bytes.len(), number), 0);
    bytes
}

fn check_verdicts<P: SigningSet>() {
    let vectors = file(&format!("h{}", P::HEIGHT));
    let all = cases(&vectors, "verify");
    for case in all {
        let verdict = VerifyingKey::<P>::from_bytes(&hex_field(case, "pk"))
            .and_then(|key| key.verify(&hex_field(case, "msg"), &signature_of(case, all)));
        assert_eq!(case["valid"], verdict.is_ok(), "{} {}", P::NAME, case["id"]);
    }
}

#[test]
#[ignore = "reads files outside the repository"]
fn keys_and_signatures_are_the_models() {
    on_each_backend(|_| {
        check_signing::<K2snH4>();
        check_signing::<K2snH10>();
    });
}

#[test]
#[ignore = "reads files outside the repository"]
fn verdicts_are_the_models() {
    on_each_backend(|_| {
        check_verdicts::<K2snH4>();
        check_verdicts::<K2snH10>();
        check_verdicts::<K2snH16>();
        check_verdicts::<K2snH20>();
    });
}
