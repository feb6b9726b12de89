//! The hybrid's Ed25519 half against dalek: its verdicts, and the arithmetic behind its tables.

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use num_bigint::BigUint;
use petrel_sig::{Insecure, PublicKeyFile, RESERVED_PREFIX, Scheme, VerifyingKey};
use petrel_solmae::{SigningKey, Solmae512};
use petrel_testkit::{SeededRng, same_on_each_backend};
use sha2::{Digest, Sha512};

use crate::Case;
use crate::schemes::MESSAGE;

/// Compiles petrel-ed25519's private arithmetic for one size of limb, so that the fuzzer chooses its
/// operands, which through a signature it could not.
macro_rules! arithmetic {
    ($module:ident, $limbs:ident) => {
        #[path = "../../../crates/ed25519/src"]
        #[allow(clippy::duplicate_mod, reason = "each copy has its own limbs")]
        #[allow(dead_code, reason = "the tests of petrel-ed25519 cover the rest")]
        mod $module {
            use $limbs as limbs;
            mod affine_addend;
            mod curve;
            mod field;
            mod inverse;
            mod table;
            mod $limbs;

            /// a + b, a − b, a·b and 1/a.
            pub(super) fn field_results(a: &[u8; 32], b: &[u8; 32]) -> [[u8; 32]; 4] {
                let [a, b] = &[a, b].map(field::FieldElement::from_bytes);
                [a + b, a - b, a * b, inverse::invert(*a)].map(field::FieldElement::to_bytes)
            }

            /// The multiple of the point's negative.
            pub(super) fn multiple(point: &[u8; 32], scalar: &[u8; 32]) -> Option<[u8; 32]> {
                let table = table::Table::new(curve::AffinePoint::decode_negative(point)?).unwrap();
                Some(super::same_on_each_backend(|backend| {
                    let start = curve::Point::IDENTITY;
                    table::add_multiple(backend, start, &table, scalar).to_affine().encode()
                }))
            }
        }
    };
}

arithmetic!(limbs_32, narrow);
arithmetic!(limbs_64, wide);

pub(crate) fn cases() -> Vec<Case> {
    let base = ED25519_BASEPOINT_POINT.compress().0;
    let edges = [[0; 32], [0xff; 32], [0x80; 32], base];
    let operands = edges.iter().flat_map(|a| edges.map(|b| [*a, b].concat()));
    vec![
        Case::new(operands, |input| in_two(input).is_some_and(field_agrees)),
        Case::new([[base, [0x80; 32]].concat()], |input| in_two(input).is_some_and(curve_agrees)),
        verdicts(0),
        verdicts(1),
    ]
}

fn in_two(input: &[u8]) -> Option<&[[u8; 32]; 2]> {
    let (chunks, rest) = input.as_chunks();
    chunks.try_into().ok().filter(|_| rest.is_empty())
}

fn field_agrees([a, b]: &[[u8; 32]; 2]) -> bool {
    let results = limbs_64::field_results(a, b);
    assert_eq!(results, limbs_32::field_results(a, b));
    let p = &((BigUint::from(1u8) << 255) - 19u8);
    let [a, b] = &[a, b].map(|bytes| BigUint::from_bytes_le(bytes));
    let inverse = a.modinv(p).unwrap_or_default();
    let expected = [a + b, a + p * 3u8 - b, a * b, inverse].map(|integer| integer % p);
    assert_eq!(results.map(|bytes| BigUint::from_bytes_le(&bytes)), expected);
    true
}

fn curve_agrees([point, scalar]: &[[u8; 32]; 2]) -> bool {
    let scalar = Scalar::from_bytes_mod_order(*scalar);
    let expected = CompressedEdwardsY(*point).decompress().map(|it| (-it * scalar).compress().0);
    assert_eq!(limbs_64::multiple(point, scalar.as_bytes()), expected);
    assert_eq!(limbs_32::multiple(point, scalar.as_bytes()), expected);
    expected.is_some()
}

/// A hybrid whose Ed25519 key has `torsion` times a point of order 8 added, and whose SOLMAE half
/// is always valid. The input is R, and a number that is added to the secret key's own S.
///
/// So the input signs as the key's holder would with that number for a nonce, and every R of small
/// order or with a torsion part has a fair chance of satisfying the equation.
fn verdicts(torsion: usize) -> Case {
    let mut rng = SeededRng::new(1);
    let secret = Scalar::from_bytes_mod_order(rng.array());
    let public = (EdwardsPoint::mul_base(&secret) + EIGHT_TORSION[torsion]).compress().0;
    let solmae = SigningKey::<Solmae512>::generate(&mut rng).unwrap();
    let scheme: Scheme = "solmae-512+ed25519".parse().unwrap();
    let raw = [&public[..], &solmae.verifying_key().to_bytes()].concat();
    let file = PublicKeyFile::from_raw(scheme, &raw).unwrap();

    let (name, fingerprint) = (scheme.name().as_bytes(), file.fingerprint());
    let digest =
        Sha512::digest([&[name.len() as u8], name, fingerprint.as_bytes(), MESSAGE].concat());
    let bound = [&RESERVED_PREFIX[..], &[2], &digest].concat();
    let second_half = solmae.sign_with_rng(&mut rng, &bound).unwrap();

    let dalek = ed25519_dalek::VerifyingKey::from_bytes(&public).unwrap();
    let often_used = VerifyingKey::new(&file, Insecure::Refuse).unwrap();
    let check = move |input: &[u8]| {
        let Some([r, nonce]) = in_two(input) else { return false };
        let hash = Sha512::digest([r, &public, &bound[..]].concat());
        let own = Scalar::from_bytes_mod_order_wide(&hash.into()) * secret;
        // A nonce that is out of range stands for itself as S.
        let s = Scalar::from_canonical_bytes(*nonce)
            .into_option()
            .map_or(*nonce, |it| (it + own).to_bytes());
        let expected =
            dalek.verify_strict(&bound, &ed25519_dalek::Signature::from_components(*r, s)).is_ok();

        let signature = [r, &s, second_half.as_ref()].concat();
        let used_once = VerifyingKey::new(&file, Insecure::Refuse).unwrap();
        assert_eq!(used_once.verify_raw(MESSAGE, &signature).is_ok(), expected);
        same_on_each_backend(|_| {
            assert_eq!(often_used.verify_raw(MESSAGE, &signature).is_ok(), expected);
            let batch = often_used.verify_raw_batch(&[(MESSAGE, &signature), (b"", &signature)]);
            assert_eq!([batch[0].is_ok(), batch[1].is_ok()], [expected, false]);
        });
        expected
    };
    // Checking these also uses the key often enough for it to get its table.
    let candidates = (1..=64u8).map(|number| {
        let nonce = Scalar::from(number);
        let r = EdwardsPoint::mul_base(&nonce) + EIGHT_TORSION[usize::from(number % 8)];
        [r.compress().0, nonce.to_bytes()].concat()
    });
    let mut seeds: Vec<_> = candidates.filter(|input| check(input)).collect();
    seeds.truncate(2);
    assert_eq!(seeds.len(), 2);
    Case::new(seeds, check)
}
