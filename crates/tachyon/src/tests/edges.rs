//! Rare signatures, sought out and given to every verifier.

use std::collections::BTreeSet;

use petrel_base::cpu::Backend;

use super::{Fault, verdict_of_every_verifier};
use crate::hash::{self, Challenge};
use crate::sets::toy::Toy1024;
use crate::sign::Signer;
use crate::{ParameterSet, Signature, SigningKey, TachyonL1};

#[test]
fn a_repeated_index_counts_each_time() {
    let (params, key) = (Toy1024::PARAMETERS, SigningKey::<Toy1024>::from_seed(&[9; 32]));
    let (public, mut repeats) = (key.verifying_key(), 0);
    for message in (0..20).map(|number| [number]) {
        let signature = key.sign_deterministic(&message).unwrap();
        assert_eq!(verdict_of_every_verifier(&public, &message, signature.as_ref()), Ok(()));
        let digest = hash::digest(params, &key.secrets.knapsack.seed, &message);
        let challenge = Challenge::new(params, &digest, &signature.as_ref()[..params.hash_bytes]);
        repeats += params.weight - challenge.indices().iter().collect::<BTreeSet<_>>().len();
    }
    assert!(repeats > 0);
}

#[test]
fn signer_and_verifiers_draw_the_line_exactly_at_the_bound() {
    let key = SigningKey::<TachyonL1>::from_seed(&[10; 32]);
    let (public, bound) = (key.verifying_key(), TachyonL1::PARAMETERS.response_bound());
    let mut extremes = BTreeSet::new();
    for message in (0..1000u32).map(u32::to_le_bytes) {
        // Without rejection, the first attempt satisfies the equation whatever its size.
        let mut first = Signer::new(&key.secrets, &[0; 32], &message);
        Fault::NoRejection.during(|| first.run()).unwrap();
        let extreme = *first.response.iter().max_by_key(|value| value.abs()).unwrap();
        if ![bound, bound + 1].contains(&extreme.abs()) {
            continue;
        }
        extremes.insert(extreme);
        let attempts = Signer::new(&key.secrets, &[0; 32], &message).run().unwrap();
        assert_eq!(attempts == 1, extreme.abs() == bound);
        // A value below −B has no encoding.
        if first.response.iter().all(|&value| value >= -bound) {
            let signature =
                Signature::<TachyonL1>::encode(Backend::detect(), &first.hash, &first.response);
            let verdict = verdict_of_every_verifier(&public, &message, signature.as_ref());
            assert_eq!(verdict.is_ok(), extreme.abs() == bound);
        }
    }
    assert_eq!(extremes, [-bound - 1, -bound, bound, bound + 1].into());
}
