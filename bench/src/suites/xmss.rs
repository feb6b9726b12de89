//! XMSS, and the rows that both stateful schemes have.

use petrel_xmss::{
    SigningKey, SigningSet, Tree, XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256,
    XmssSha2_20_256,
};

use crate::{CYCLE, Suite, message};

const SEED: [u8; 32] = [1; 32];

pub(super) fn register(suite: &mut Suite) {
    register_set::<XmssSha2_10_256>(suite);
    register_set::<XmssSha2_16_256>(suite);
    register_set::<XmssSha2_20_256>(suite);
    register_set::<XmssSha2_10_512>(suite);
}

/// `sign` leaves out the write of the index, and `load` the read of the cached tree.
pub(super) fn register_set<P: SigningSet>(suite: &mut Suite) {
    let row = |operation: &str| format!("{}/{operation}", P::NAME);
    if !suite.wants(&row("")) || (P::HEIGHT > 10 && !suite.names(P::NAME)) {
        return;
    }
    let mut key = SigningKey::<P>::from_seed(&SEED);
    let (public, tree) = (key.verifying_key(), key.tree().clone());
    let restore =
        |tree| SigningKey::<P>::restore(&SEED, tree, 0..P::CAPACITY).expect("its own tree");
    let mut sign = move |call| {
        // This key signs nothing real, so it may start again.
        if key.remaining() == 0 {
            key = restore(key.tree().clone());
        }
        key.sign(&message(call)).expect("an unused index")
    };
    let signatures: Vec<_> = (0..CYCLE).map(&mut sign).collect();
    suite.median(&row("verify"), move |call| {
        public.verify(&message(call), signatures[call % CYCLE].as_ref()).expect("valid");
    });
    suite.median(&row("sign"), sign);
    suite.median(&row("keygen"), move |_| restore(Tree::build_on_this_thread(&SEED, |_, _| ())));
    suite.median(&row("keygen-all-cores"), |_| SigningKey::<P>::from_seed(&SEED));
    suite.median(&row("load"), move |_| {
        restore(Tree::from_bytes(&SEED, tree.as_bytes()).expect("an intact tree"))
    });
}
