//! Sets with another t, k or ξ.
#![cfg(feature = "std")]

use petrel_tachyon::insecure::TachyonPaper128;
use petrel_tachyon::{
    Error, ParameterSet, SigningKey, TachyonL1, TachyonL5, Tuned, verify_from_source,
};
use petrel_testkit::same_on_each_backend;

fn challenge_bits(t: usize, k: usize) -> f64 {
    (1..=k).map(|i| (t as f64 / i as f64).log2()).sum()
}

#[test]
fn a_set_is_refused_exactly_when_its_challenges_are_easier_to_guess() {
    for base in [TachyonL1::PARAMETERS, TachyonL5::PARAMETERS, TachyonPaper128::PARAMETERS] {
        let needed = challenge_bits(base.entries(), base.weight());
        for t in [0, 1, 2, 100, 128, 256, 1000, 1023, 1024, 1025, 3072, 65_536] {
            for k in 0..=112 {
                let tuned = base.tuned(t, k, base.mask_bound());
                assert_eq!(tuned.is_ok(), challenge_bits(t, k) >= needed, "{base:?} {t} {k}");
            }
        }
    }
}

#[test]
fn the_papers_own_example_is_weaker_than_its_base() {
    assert!(TachyonPaper128::PARAMETERS.tuned(256, 26, 1 << 15).is_err());
    assert!(TachyonPaper128::PARAMETERS.tuned(256, 29, 1 << 15).is_ok());
}

#[test]
fn each_limit_is_exact() {
    let (l1, l5) = (TachyonL1::PARAMETERS, TachyonL5::PARAMETERS);
    for (base, allowed, refused) in [
        (l1, (1024, 19, 32_768), (1024, 19, 32_769)),
        (l1, (1024, 19, 5559), (1024, 19, 5558)),
        (l1, (65_536, 19, 32_768), (65_537, 19, 32_768)),
        (l5, (65_536, 128, 1 << 17), (65_536, 129, 1 << 17)),
        (l1, (1024, 19, 32_768), (1024, 19, 0)),
        (l1, (1024, 19, 32_768), (usize::MAX, usize::MAX, u32::MAX)),
    ] {
        assert!(base.tuned(allowed.0, allowed.1, allowed.2).unwrap().mean_attempts() < 1200.0);
        let refusal = base.tuned(refused.0, refused.1, refused.2);
        assert!(matches!(refusal, Err(Error::InvalidParameters(_))), "{refused:?}");
    }
    assert!(l1.tuned(1024, 19, 32_768).unwrap().tuned(1024, 19, 32_768).is_err());
}

fn round_trip<P: ParameterSet>() -> Vec<u8> {
    same_on_each_backend(|_| {
        let secret = SigningKey::<P>::from_seed(&[1; 32]);
        let (key, signature) = (secret.verifying_key(), secret.sign_deterministic(b"m").unwrap());
        assert_eq!(secret.with_cached_secrets().sign_deterministic(b"m").unwrap(), signature);
        let signature = signature.as_ref();
        assert_eq!(key.verify_batch(&[(b"m", signature)]), [Ok(())]);
        assert_eq!(verify_from_source::<P>(&mut key.as_bytes(), b"m", signature), Ok(()));
        assert_eq!(key.verify(b"n", signature), Err(Error::InvalidSignature));
        signature.to_vec()
    })
}

#[test]
fn tuned_sets_sign_and_verify() {
    assert_eq!(round_trip::<Tuned<TachyonL1, 1024, 19, 16_384>>().len(), 4128 - 256);
    assert_eq!(round_trip::<Tuned<TachyonL1, 300, 29, 20_000>>().len(), 4128);
    assert_eq!(round_trip::<Tuned<TachyonL5, 200, 128, 131_072>>().len(), 9280);
    // The same numbers under another name make another scheme.
    assert_ne!(round_trip::<Tuned<TachyonL1, 1024, 19, 32_768>>(), round_trip::<TachyonL1>());
}
