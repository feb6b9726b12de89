//! Every stateless scheme that has no file of its own here, through `petrel-sig`.

use petrel_sig::{Insecure, Scheme, SigningKey};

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
        let public = key.verifying_key().expect("a fresh key");
        let sign = move |call| key.sign_raw(&message(call)).expect("entropy");
        let signatures: Vec<_> = (0..CYCLE).map(&sign).collect();
        if scheme.name().starts_with("solmae") && !scheme.is_hybrid() {
            let (public, signed): (_, Vec<_>) =
                (public.clone(), (0..BATCH).map(|call| (message(call), sign(call))).collect());
            suite.batch(&name("verify-batch"), BATCH, move |_| {
                let items: Vec<_> = signed
                    .iter()
                    .map(|(message, signature)| (&message[..], &signature[..]))
                    .collect();
                assert!(public.verify_raw_batch(&items).iter().all(Result::is_ok));
            });
        }
        suite.median(&name("verify"), move |call| {
            public
                .verify_raw(&message(call), &signatures[call % CYCLE])
                .expect("a valid signature");
        });
        suite.mean(&name("sign"), sign);
        suite.mean(&name("keygen"), move |_| generate());
    }
}
