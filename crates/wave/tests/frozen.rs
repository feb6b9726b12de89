//! Seeded keys and signatures, which no release, platform or back end may change.
#![cfg(feature = "std")]

use petrel_testkit::{SeededRng, same_on_each_backend};
use petrel_wave::insecure::{Wave64, Wave80, Wave96};
use petrel_wave::{BfpKey, FullForm, SigningKey, Wave128};
use sha3::{Digest, Sha3_256};

fn lines<P: FullForm>() -> String {
    let secret = SigningKey::<P>::from_seed(&std::array::from_fn(|index| index as u8));
    let (key, mut rng) = (secret.verifying_key(), SeededRng::new(0));
    let signatures =
        Vec::from_iter((0..20).map(|_| secret.sign_with_rng(&mut rng, b"abc").unwrap()));
    let digest = |bytes: &[u8]| hex::encode(Sha3_256::digest(bytes));
    let fields = [
        ("secret-key-sha3", digest(&secret.to_bytes())),
        ("public-key-sha3", digest(&key.to_bytes())),
        ("bitsliced-key-sha3", digest(&key.to_bitsliced_bytes())),
        ("bfp-key-sha3", digest(&BfpKey::precompute(&key, &mut rng).unwrap().to_bytes())),
        (
            "signatures-sha3",
            digest(&Vec::from_iter(signatures.iter().cloned().flat_map(Vec::from))),
        ),
        ("truncated-signature", hex::encode(signatures[0].to_truncated())),
    ];
    fields.map(|(field, value)| format!("{} {field} {value}\n", P::NAME)).concat()
}

#[test]
fn seeded_outputs_are_frozen() {
    let all = same_on_each_backend(|_| {
        [lines::<Wave64>(), lines::<Wave80>(), lines::<Wave96>(), lines::<Wave128>()].concat()
    });
    assert_eq!(all, include_str!("frozen/seeded.txt"));
}
