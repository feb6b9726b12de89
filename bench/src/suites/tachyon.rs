//! TACHYON, on our sets and the paper's.

use std::rc::Rc;

use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{
    ParameterSet, SigningKey, SysRng, TachyonL1, TachyonL3, TachyonL5, VerifyingKey,
    verify_from_source,
};

use crate::{CYCLE, Suite, message};

const BATCH: usize = 1024;

pub(super) fn register(suite: &mut Suite) {
    register_set::<TachyonL1>(suite);
    register_set::<TachyonL3>(suite);
    register_set::<TachyonL5>(suite);
    register_set::<TachyonPaper128>(suite);
    register_set::<TachyonPaper192>(suite);
    register_set::<TachyonPaper256>(suite);
}

fn register_set<P: ParameterSet>(suite: &mut Suite) {
    if !suite.wants(&format!("{}/", P::NAME)) {
        return;
    }
    let name = |operation| format!("{}/{operation}", P::NAME);
    let generate = || SigningKey::<P>::generate(&mut SysRng).expect("entropy");
    let sign = |key: &SigningKey<P>, call| key.sign(&message(call)).expect("entropy");
    let secret = generate();
    let public = secret.verifying_key();
    // Signing is hedged, so all of these differ, and use different entries of the key.
    let signed: Rc<[_]> = (0..BATCH).map(|call| (message(call), sign(&secret, call))).collect();

    let (key, items) = (public.clone(), Rc::clone(&signed));
    suite.median(&name("verify"), move |call| {
        let (message, signature) = &items[call % CYCLE];
        key.verify(message, signature.as_ref()).expect("a valid signature");
    });
    let (key, items) = (public.clone(), Rc::clone(&signed));
    suite.batch(&name("verify-batch"), BATCH, move |_| {
        let items: Vec<_> = items.iter().map(|(m, s)| (m.as_slice(), s.as_ref())).collect();
        assert!(key.verify_batch(&items).iter().all(Result::is_ok));
    });
    let key = public.clone();
    suite.median(&name("verify-from-source"), move |call| {
        let (message, signature) = &signed[call % CYCLE];
        verify_from_source::<P>(&mut key.as_bytes(), message, signature.as_ref())
            .expect("a valid signature");
    });
    suite.median(&name("load-public-key"), move |_| {
        VerifyingKey::<P>::from_bytes(public.as_bytes()).expect("a valid key")
    });

    let seed = secret.to_bytes();
    let load = move || SigningKey::<P>::from_bytes(&seed).expect("a seed");
    let cached = load().with_cached_secrets();
    suite.mean(&name("sign"), move |call| sign(&secret, call));
    suite.mean(&name("sign-cached"), move |call| sign(&cached, call));
    suite.mean(&name("load-and-sign"), move |call| sign(&load(), call));
    // This uses all cores. Pin the program to one, as with `taskset`, for the one-thread figure.
    suite.median(&name("keygen"), move |_| generate().verifying_key());
}
