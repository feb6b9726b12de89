//! Seeded keys, which no release, platform or back end may change, and seeded signatures.
//!
//! `seeded.txt` has the keys, and signatures of release 0.1.0, which must still verify. That signer
//! used its coins differently, so today's signatures are in `signatures.txt`.
#![cfg(feature = "std")]

use petrel_testkit::{SeededRng, same_on_each_backend};
use petrel_wave::insecure::{Wave64, Wave80, Wave96};
use petrel_wave::{BfpKey, FullForm, SigningKey, VerifyingKey, Wave128, WaveL1, WaveL3, WaveL5};
use rand_core::Rng;
use sha3::{Digest, Sha3_256};

fn frozen<P: FullForm>(field: &str) -> &'static str {
    let files = concat!(include_str!("frozen/seeded.txt"), include_str!("frozen/signatures.txt"));
    let prefix = format!("{} {field} ", P::NAME);
    files.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap()
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha3_256::digest(bytes))
}

fn secret_key<P: FullForm>() -> SigningKey<P> {
    SigningKey::from_seed(&std::array::from_fn(|index| index as u8))
}

fn assert_signatures<P: FullForm>(secret: &SigningKey<P>) {
    let mut rng = SeededRng::new(0);
    let signatures = [(); 3].map(|()| Vec::from(secret.sign_with_rng(&mut rng, b"abc").unwrap()));
    secret.verifying_key().verify(b"abc", &signatures[0]).unwrap();
    assert_eq!(digest(&signatures.concat()), frozen::<P>("three-signatures-sha3"));
}

fn assert_released_set<P: FullForm>() {
    let secret = secret_key::<P>();
    let (key, mut rng) = (secret.verifying_key(), SeededRng::new(0));
    // The frozen BFP key was drawn after twenty signatures.
    (0..20).for_each(|_| rng.fill_bytes(&mut [0; 32]));
    let bfp = BfpKey::precompute(&key, &mut rng).unwrap();
    assert_eq!(digest(&secret.to_bytes()), frozen::<P>("secret-key-sha3"));
    assert_eq!(digest(&key.to_bytes()), frozen::<P>("public-key-sha3"));
    assert_eq!(digest(&key.to_bitsliced_bytes()), frozen::<P>("bitsliced-key-sha3"));
    assert_eq!(digest(&bfp.to_bytes()), frozen::<P>("bfp-key-sha3"));
    assert_signatures(&secret);

    let released = hex::decode(frozen::<P>("truncated-signature")).unwrap();
    let short_key = VerifyingKey::<P::Truncated>::from_bytes(&key.to_bytes()).unwrap();
    short_key.verify(b"abc", &released).unwrap();
    // The same entropy gives another salt, so the two signers never answer the same hash.
    let today = secret.sign_with_rng(&mut SeededRng::new(0), b"abc").unwrap();
    assert_ne!(today.as_ref()[..32], released[..32]);
}

#[test]
fn seeded_outputs_are_frozen() {
    same_on_each_backend(|_| {
        assert_released_set::<Wave64>();
        assert_released_set::<Wave80>();
        assert_released_set::<Wave96>();
        assert_released_set::<Wave128>();
    });
}

#[test]
#[ignore = "makes large keys"]
fn long_run_seeded_signatures_are_frozen_at_levels_1_3_and_5() {
    same_on_each_backend(|_| {
        assert_signatures(&secret_key::<WaveL1>());
        assert_signatures(&secret_key::<WaveL3>());
        assert_signatures(&secret_key::<WaveL5>());
    });
}
