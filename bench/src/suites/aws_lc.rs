//! Peers from AWS-LC: ML-DSA, Ed25519, the two as a composite, ECDSA on P-256 and RSA.

use aws_lc_rs::digest::{SHA512, digest};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, ParsedPublicKey, PqdsaKeyPair,
    PqdsaSigningAlgorithm, RsaKeyPair, VerificationAlgorithm,
};

use crate::{CYCLE, Suite, message};

pub(super) fn register(suite: &mut Suite) {
    for (name, signing, verifying) in [
        ("ml-dsa-44", &signature::ML_DSA_44_SIGNING, &signature::ML_DSA_44),
        ("ml-dsa-65", &signature::ML_DSA_65_SIGNING, &signature::ML_DSA_65),
        ("ml-dsa-87", &signature::ML_DSA_87_SIGNING, &signature::ML_DSA_87),
    ] {
        let generate = move || PqdsaKeyPair::generate(signing).expect("keygen");
        register_peer(suite, name, verifying, generate, sign_ml_dsa);
    }
    register_composite(suite, 44, &signature::ML_DSA_44_SIGNING, &signature::ML_DSA_44);
    register_composite(suite, 65, &signature::ML_DSA_65_SIGNING, &signature::ML_DSA_65);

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

fn sign_ml_dsa(key: &PqdsaKeyPair, message: &[u8]) -> Vec<u8> {
    let mut signature = vec![0; key.algorithm().signature_len()];
    key.sign(message, &mut signature).expect("signing");
    signature
}

/// A composite's two halves, on its message M′. ML-DSA's context is empty where a composite has its
/// label, which spares the peer the hashing of 30 bytes.
fn register_composite(
    suite: &mut Suite,
    size: u8,
    signing: &'static PqdsaSigningAlgorithm,
    verifying: &'static dyn VerificationAlgorithm,
) {
    let group = format!("peer/mldsa{size}-ed25519-sha512/");
    if !suite.wants(&group) {
        return;
    }
    let start = format!("CompositeAlgorithmSignatures2025COMPSIG-MLDSA{size}-Ed25519-SHA512\0");
    let bound = move |call| [start.as_bytes(), digest(&SHA512, &message(call)).as_ref()].concat();
    let generate = move || {
        let ml_dsa = PqdsaKeyPair::generate(signing).expect("keygen");
        (ml_dsa, Ed25519KeyPair::generate().expect("keygen"))
    };
    let (ml_dsa, ed25519) = generate();
    let encoded: [(&'static dyn VerificationAlgorithm, Vec<u8>); 2] = [
        (verifying, ml_dsa.public_key().as_ref().to_vec()),
        (&signature::ED25519, ed25519.public_key().as_ref().to_vec()),
    ];
    let bound_to_sign = bound.clone();
    let sign = move |call: usize| {
        let bound = bound_to_sign(call);
        [sign_ml_dsa(&ml_dsa, &bound), ed25519.sign(&bound).as_ref().to_vec()]
    };
    let signatures: Vec<_> = (0..CYCLE).map(&sign).collect();
    let verify = move |keys: &[ParsedPublicKey; 2], call: usize| {
        let bound = bound(call);
        for (key, half) in keys.iter().zip(&signatures[call % CYCLE]) {
            key.verify_sig(&bound, half).expect("a valid signature");
        }
    };
    let parse = move || {
        encoded.each_ref().map(|(kind, key)| ParsedPublicKey::new(*kind, key).expect("a fresh key"))
    };
    let (parsed, verify_parsed) = (parse(), verify.clone());
    suite.median(&format!("{group}verify"), move |call| verify_parsed(&parsed, call));
    suite.median(&format!("{group}parse-verify"), move |call| verify(&parse(), call));
    suite.mean(&format!("{group}sign"), sign);
    suite.mean(&format!("{group}keygen"), move |_| generate());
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
