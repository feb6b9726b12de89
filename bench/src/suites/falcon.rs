//! The peer to beat: Falcon, from the `fn-dsa` crate.

use fn_dsa::{
    DOMAIN_NONE, HASH_ID_RAW, KeyPairGenerator, KeyPairGeneratorStandard, SigningKey,
    SigningKeyStandard, VerifyingKey, VerifyingKeyStandard,
};
use rand_core_06::OsRng;

use crate::{CYCLE, Suite, message};

pub(super) fn register(suite: &mut Suite) {
    for log_degree in [9, 10] {
        let group = format!("peer/fn-dsa-{}/", 1 << log_degree);
        if !suite.wants(&group) {
            continue;
        }
        let mut generator = KeyPairGeneratorStandard::default();
        let mut generate = move || {
            let mut secret = vec![0; fn_dsa::sign_key_size(log_degree)];
            let mut public = vec![0; fn_dsa::vrfy_key_size(log_degree)];
            generator.keygen(log_degree, &mut OsRng, &mut secret, &mut public);
            (secret, public)
        };
        let (secret, public) = generate();
        let mut secret = SigningKeyStandard::decode(&secret).expect("a fresh key");
        let mut sign = move |call| {
            let mut signature = vec![0; fn_dsa::signature_size(log_degree)];
            secret.sign(&mut OsRng, &DOMAIN_NONE, &HASH_ID_RAW, &message(call), &mut signature);
            signature
        };
        let signatures: Vec<_> = (0..CYCLE).map(&mut sign).collect();
        let verify = move |public: &VerifyingKeyStandard, call: usize| {
            let signature = &signatures[call % CYCLE];
            assert!(public.verify(signature, &DOMAIN_NONE, &HASH_ID_RAW, &message(call)));
        };
        let parse = move || VerifyingKeyStandard::decode(&public).expect("a fresh key");
        let (parsed, verify_parsed) = (parse(), verify.clone());
        suite.median(&format!("{group}verify"), move |call| verify_parsed(&parsed, call));
        suite.median(&format!("{group}parse-verify"), move |call| verify(&parse(), call));
        suite.mean(&format!("{group}sign"), sign);
        suite.mean(&format!("{group}keygen"), move |_| generate());
    }
}
