//! Each case states its verdict. `verify_strict` and every path of ours must give that verdict.

use std::sync::atomic::AtomicUsize;
use std::vec::Vec;

use curve25519_dalek::Scalar;
use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::edwards::CompressedEdwardsY;
use ed25519_dalek::{Signer, SigningKey, Verifier, VerifyingKey};
use num_bigint::BigUint;
use petrel_testkit::{SeededRng, on_each_backend};

use super::super::compact::Compact;
use super::super::prepared::USES_FOR_TABLE;
use super::super::{Key, PreparedKey, PublicKey, verify_once};
use super::KnownPoint;
use super::arithmetic::{bytes_of, order, p};

struct Case {
    message: Vec<u8>,
    signature: [u8; 64],
    valid: bool,
}

#[track_caller]
fn assert_verdicts(key: &[u8; 32], cases: &[Case]) {
    static NO_TABLES: AtomicUsize = AtomicUsize::new(0);
    let expected: Vec<_> = cases.iter().map(|case| case.valid).collect();
    let items: Vec<_> = cases.iter().map(|case| (&case.message[..], &case.signature)).collect();
    let each = |verify: &dyn Fn(&[u8], &[u8; 64]) -> bool| -> Vec<_> {
        items.iter().map(|(message, signature)| verify(message, signature)).collect()
    };
    let batch = |key: &PreparedKey| -> Vec<_> {
        key.verify_batch(&items).iter().map(Result::is_ok).collect()
    };

    let dalek = VerifyingKey::from_bytes(key).unwrap();
    assert_eq!(each(&|m, s| dalek.verify_strict(m, &s.into()).is_ok()), expected, "verify_strict");
    let compact = Key::<Compact>::parse(key).unwrap();
    assert_eq!(each(&|m, s| compact.verify(m, s).is_ok()), expected, "on a device");
    assert_eq!(each(&|m, s| verify_once(key, m, s).is_ok()), expected, "from the key's bytes");
    let key = PublicKey::parse(key).unwrap();
    on_each_backend(|_| assert_eq!(each(&|m, s| key.verify(m, s).is_ok()), expected, "no table"));
    assert_eq!(batch(&PreparedKey::with_budget(key.clone(), &NO_TABLES)), expected, "no tables");
    let key = PreparedKey::new(key);
    assert!(key.tables_for(USES_FOR_TABLE).is_some());
    on_each_backend(|_| {
        assert_eq!(each(&|m, s| key.verify(m, s).is_ok()), expected, "with tables");
        assert_eq!(batch(&key), expected, "a batch with tables");
    });
}

fn with_s(signature: &[u8; 64], s: &BigUint) -> [u8; 64] {
    [&signature[..32], &bytes_of(s)].concat().try_into().unwrap()
}

/// The encodings of `y`, which need not be below p, with either sign.
fn both_signs(y: BigUint) -> [[u8; 32]; 2] {
    [bytes_of(&y), bytes_of(&(y + (BigUint::from(1u8) << 255)))]
}

/// Every encoding that is not canonical: those with y ≥ p, and those that give x = 0 a sign.
fn non_canonical_encodings() -> Vec<[u8; 32]> {
    let signed_zeros = [BigUint::from(1u8), p() - 1u8].map(|y| both_signs(y)[1]);
    (0..19u8).flat_map(|y| both_signs(p() + y)).chain(signed_zeros).collect()
}

#[test]
fn a_signature_is_valid_until_any_bit_changes() {
    let signer = SigningKey::from_bytes(&SeededRng::new(1).array());
    let case = |message: Vec<u8>, signature, valid| Case { message, signature, valid };
    let signed = |message: Vec<u8>| case(message.clone(), signer.sign(&message).to_bytes(), true);
    let mut cases: Vec<_> = (0..130).map(|length| signed(std::vec![7; length])).collect();
    for bit in 0..512 {
        let mut signature = cases[1].signature;
        signature[bit / 8] ^= 1 << (bit % 8);
        cases.push(case([7].into(), signature, false));
    }
    cases.push(case([6].into(), cases[1].signature, false));
    assert_verdicts(signer.verifying_key().as_bytes(), &cases);
}

#[test]
fn s_must_be_below_the_order() {
    let mut rng = SeededRng::new(2);
    let key = KnownPoint::random(&mut rng, 0);
    let signature = key.sign(&mut rng, b"");
    // All of these stand for the same scalar, and fit in 256 bits.
    let cases = (0..15u8).map(|multiple| {
        let s = BigUint::from_bytes_le(&signature[32..]) + order() * multiple;
        Case { message: Vec::new(), signature: with_s(&signature, &s), valid: multiple == 0 }
    });
    assert_verdicts(&key.encoding(), &cases.collect::<Vec<_>>());

    // No one can make a valid signature with a chosen S, so the edges are tested on the rule alone.
    for (s, in_range) in [(BigUint::ZERO, true), (order() - 1u8, true), (order(), false)] {
        assert_eq!(key.public_key().0.equation(b"", &with_s(&signature, &s)).is_ok(), in_range);
    }
}

#[test]
fn torsion_parts_are_accepted_exactly_if_they_cancel() {
    let mut rng = SeededRng::new(3);
    for key_torsion in 0..8 {
        let key = KnownPoint::random(&mut rng, key_torsion);
        let cases: Vec<_> = (0..64)
            .map(|index| {
                let nonce = KnownPoint::random(&mut rng, index % 8);
                let (signature, valid) = key.sign_with(nonce, nonce.encoding(), b"");
                Case { message: Vec::new(), signature, valid }
            })
            .collect();
        // A verifier that multiplies by the cofactor would accept all 64.
        assert!((1..20).contains(&cases.iter().filter(|case| case.valid).count()));
        assert_verdicts(&key.encoding(), &cases);
    }
}

#[test]
fn r_of_small_order_is_refused_in_every_encoding_though_the_equation_holds() {
    let key = KnownPoint::random(&mut SeededRng::new(4), 1);
    let lenient = VerifyingKey::from_bytes(&key.encoding()).unwrap();
    let canonical = EIGHT_TORSION.map(|point| point.compress().0);
    let mut cases = Vec::new();
    for r in canonical.into_iter().chain(non_canonical_encodings()) {
        let point = CompressedEdwardsY(r).decompress();
        let Some(torsion) = EIGHT_TORSION.iter().position(|small| Some(*small) == point) else {
            continue;
        };
        let nonce = KnownPoint { log: Scalar::ZERO, torsion };
        let message = (0..=255).map(|byte| [byte]).find(|m| key.sign_with(nonce, r, m).1).unwrap();
        let signature = key.sign_with(nonce, r, &message).0;
        assert_eq!(lenient.verify(&message, &(&signature).into()).is_ok(), canonical.contains(&r));
        cases.push(Case { message: message.into(), signature, valid: false });
    }
    assert_eq!(cases.len(), 14);
    assert_verdicts(&key.encoding(), &cases);
}

#[test]
fn r_that_is_not_canonical_or_no_point_is_refused() {
    let mut rng = SeededRng::new(5);
    let key = KnownPoint::random(&mut rng, 0);
    let no_points = both_signs(2u8.into());
    assert!(CompressedEdwardsY(no_points[0]).decompress().is_none());
    let cases = non_canonical_encodings().into_iter().chain(no_points).map(|r| {
        let signature = key.sign_with(KnownPoint::random(&mut rng, 0), r, b"").0;
        Case { message: Vec::new(), signature, valid: false }
    });
    assert_verdicts(&key.encoding(), &cases.collect::<Vec<_>>());
}

#[test]
fn a_key_is_the_canonical_encoding_of_a_point_of_large_order() {
    let is_accepted = |bytes: &[u8; 32]| {
        let by_dalek = VerifyingKey::from_bytes(bytes)
            .is_ok_and(|key| !key.is_weak() && key.to_edwards().compress().0 == *bytes);
        on_each_backend(|_| assert_eq!(PublicKey::parse(bytes).is_ok(), by_dalek, "{bytes:02x?}"));
        assert_eq!(Key::<Compact>::parse(bytes).is_ok(), by_dalek, "{bytes:02x?}");
        by_dalek
    };
    let small_order = EIGHT_TORSION.map(|point| point.compress().0);
    assert!(!small_order.iter().chain(&non_canonical_encodings()).any(is_accepted));

    // About half of all other strings are points: here those beside a refused one, and random ones.
    let mut others: Vec<_> =
        (2..21u8).flat_map(|y| [y.into(), p() - y]).flat_map(both_signs).collect();
    for (encoding, byte) in small_order.iter().flat_map(|it| (0..32).map(move |byte| (it, byte))) {
        others.push(core::array::from_fn(|index| encoding[index] ^ (2 * u8::from(index == byte))));
    }
    let mut rng = SeededRng::new(6);
    others.extend((0..200).map(|_| rng.array::<32>()));
    let accepted = others.iter().filter(|bytes| is_accepted(bytes)).count();
    assert!((others.len() / 3..others.len() * 2 / 3).contains(&accepted));
}
