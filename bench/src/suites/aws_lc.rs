//! Peers from AWS-LC: ML-DSA, Ed25519, ECDSA on P-256 and RSA.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, ParsedPublicKey, PqdsaKeyPair, RsaKeyPair,
    VerificationAlgorithm,
};

use crate::{CYCLE, Suite, message};

pub(super) fn register(suite: &mut Suite) {
    for (name, signing, verifying) in [
        ("ml-dsa-44", &signature::ML_DSA_44_SIGNING, &signature::ML_DSA_44),
        ("ml-dsa-65", &signature::ML_DSA_65_SIGNING, &signature::ML_DSA_65),
        ("ml-dsa-87", &signature::ML_DSA_87_SIGNING, &signature::ML_DSA_87),
    ] {
        let generate = move || PqdsaKeyPair::generate(signing).expect("keygen");
        register_peer(suite, name, verifying, generate, |key, message| {
            let mut signature = vec![0; key.algorithm().signature_len()];
            key.sign(message, &mut signature).expect("signing");
            signature
        });
    }

    let generate = || Ed25519KeyPair::generate().expect("keygen");
    register_peer(suite, "ed25519", &signature::ED25519, generate, |key, message| {
        key.sign(message).as_ref().to_vec()
    });

    let p256 = &signature::ECDSA_P256_SHA256_FIXED;
    let generate =
        || EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_FIXED_SIGNING).expect("keygen");
    register_peer(suite, "ecdsa-p256", p256, generate, |key, message| {
        key.sign(&SystemRandom::new(), message).expect("signing").as_ref().to_vec()
    });

    // The public exponent is 65537, and the padding is that of PKCS #1 v1.5, over SHA-256.
    for (name, size) in [("rsa-2048", KeySize::Rsa2048), ("rsa-3072", KeySize::Rsa3072)] {
        let generate = move || RsaKeyPair::generate(size).expect("keygen");
        let verifying = &signature::RSA_PKCS1_2048_8192_SHA256;
        register_peer(suite, name, verifying, generate, |key, message| {
            let mut signature = vec![0; key.public_modulus_len()];
            key.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature)
                .expect("signing");
            signature
        });
    }
}

fn register_peer<K: KeyPair + 'static>(
    suite: &mut Suite,
    name: &str,
    algorithm: &'static dyn VerificationAlgorithm,
    generate: impl Fn() -> K + 'static,
    sign: fn(&K, &[u8]) -> Vec<u8>,
) {
    let group = format!("peer/{name}/");
    if !suite.wants(&group) {
        return;
    }
    let key = generate();
    let encoded = key.public_key().as_ref().to_vec();
    let signatures: Vec<_> = (0..CYCLE).map(|call| sign(&key, &message(call))).collect();
    let verify = move |public: &ParsedPublicKey, call: usize| {
        public.verify_sig(&message(call), &signatures[call % CYCLE]).expect("a valid signature");
    };
    let parse = move || ParsedPublicKey::new(algorithm, &encoded).expect("a fresh key");
    let (parsed, verify_parsed) = (parse(), verify.clone());
    suite.median(&format!("{group}verify"), move |call| verify_parsed(&parsed, call));
    suite.median(&format!("{group}parse-verify"), move |call| verify(&parse(), call));
    suite.mean(&format!("{group}sign"), move |call| sign(&key, &message(call)));
    suite.mean(&format!("{group}keygen"), move |_| generate());
}
