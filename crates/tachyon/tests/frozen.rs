//! Keys and signatures must never change. frozen/digests.txt has a line for each set: its name, the
//! SHA-256 of a public key, and the SHA-256 of 64 signatures, deterministic and hedged in turn.
#![cfg(feature = "std")]

use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper192, TachyonPaper256};
use petrel_tachyon::{ParameterSet, SigningKey, TachyonL1, TachyonL3, TachyonL5, Tuned};
use petrel_testkit::{SeededRng, on_each_backend};
use sha2::{Digest, Sha256};

fn line<P: ParameterSet>() -> String {
    let secret = SigningKey::<P>::from_seed(&std::array::from_fn(|i| i as u8));
    let (key, mut rng) = (secret.verifying_key(), SeededRng::new(0));
    let mut signatures = Sha256::new();
    for number in 0..32 {
        let message = vec![number; 9 * usize::from(number)];
        for result in
            [secret.sign_deterministic(&message), secret.sign_with_rng(&mut rng, &message)]
        {
            let signature = result.unwrap();
            assert_eq!(key.verify(&message, signature.as_ref()), Ok(()));
            signatures.update(signature);
        }
    }
    let digests = [Sha256::digest(key.as_bytes()), signatures.finalize()].map(hex::encode);
    format!("{} {}\n", P::NAME, digests.join(" "))
}

#[test]
fn keys_and_signatures_are_the_frozen_ones() {
    on_each_backend(|_| {
        let lines = [
            line::<TachyonL1>(),
            line::<TachyonL3>(),
            line::<TachyonL5>(),
            line::<TachyonPaper128>(),
            line::<TachyonPaper192>(),
            line::<TachyonPaper256>(),
            line::<Tuned<TachyonL1, 300, 29, 20_000>>(),
        ];
        assert_eq!(lines.concat(), include_str!("frozen/digests.txt"));
    });
}
