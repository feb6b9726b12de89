//! The hybrid's Ed25519 half against dalek: its verdicts, and the arithmetic behind them.

use curve25519_dalek::constants::{ED25519_BASEPOINT_POINT, EIGHT_TORSION};
use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::{EdwardsPoint, Scalar};
use num_bigint::{BigInt, BigUint};
use petrel_ed25519::probes;
use petrel_sig::{Insecure, PublicKeyFile, RESERVED_PREFIX, Scheme, VerifyingKey};
use petrel_solmae::{SigningKey, Solmae512};
use petrel_testkit::{SeededRng, same_on_each_backend};
use sha2::{Digest, Sha512};

use crate::Case;
use crate::schemes::MESSAGE;

/// The limbs of 32 bits, which petrel-ed25519 leaves out on a 64-bit processor.
#[path = "../../../crates/ed25519/src/narrow.rs"]
mod narrow;

pub(crate) fn cases() -> Vec<Case> {
    let base = ED25519_BASEPOINT_POINT.compress().0;
    let edges = [[0; 32], [0xff; 32], [0x80; 32], base];
    let operands = edges.iter().flat_map(|a| edges.map(|b| [*a, b].concat()));
    let limbs = [i64::MAX, i64::MIN, -1, 1 << 52].map(|limb| limb.to_le_bytes().repeat(10));
    // The second scalar does not halve.
    let scalars = [[0x5a; 32], (-Scalar::ONE).to_bytes()];
    vec![
        Case::new(operands, |input| in_chunks(input).is_some_and(field_agrees)),
        Case::new(limbs, |input| in_chunks(input).is_some_and(lanes_agree)),
        Case::new([[base, [0x80; 32]].concat()], |input| {
            in_chunks(input).is_some_and(table_agrees)
        }),
        Case::new(scalars.map(|k| [base, [0x80; 32], k].concat()), |input| {
            in_chunks(input).is_some_and(chain_agrees)
        }),
        verdicts(0),
        verdicts(1),
    ]
}

fn in_chunks<const BYTES: usize, const N: usize>(input: &[u8]) -> Option<&[[u8; BYTES]; N]> {
    let (chunks, rest) = input.as_chunks();
    chunks.try_into().ok().filter(|_| rest.is_empty())
}

fn p() -> BigUint {
    (BigUint::from(1u8) << 255) - 19u8
}

fn field_agrees([a, b]: &[[u8; 32]; 2]) -> bool {
    let (results, is_square) = same_on_each_backend(|_| probes::field_results(a, b));
    let [x, y] = &[a, b].map(|it| std::array::from_fn(|i| u32::from_le_bytes(it.as_chunks().0[i])));
    let in_narrow_limbs = [narrow::sum(x, y), narrow::difference(x, y), narrow::product(x, y)];

    let (p, [a, b]) = (&p(), &[a, b].map(|bytes| BigUint::from_bytes_le(bytes)));
    let inverse = a.modinv(p).unwrap_or_default();
    let expected = [a + b, a + p * 3u8 - b, a * b, inverse].map(|integer| integer % p);
    assert_eq!(results.map(|bytes| BigUint::from_bytes_le(&bytes)), expected);
    assert_eq!(in_narrow_limbs.map(|it| BigUint::from_slice(&narrow::residue(&it))), expected[..3]);
    assert_eq!(is_square, a.modpow(&(p >> 1), p) != p - 1u8);
    true
}

/// The input is the limbs of two elements, which are scaled to the whole range that is allowed.
fn lanes_agree(words: &[[u8; 8]; 10]) -> bool {
    let limbs = words.map(|word| (i64::from_le_bytes(word) >> 1).max(1 - (1 << 62)));
    let [a, b] = [0, 1].map(|index| limbs.as_chunks().0[index]);
    let results = same_on_each_backend(|_| probes::lane_products(&a, &b));
    let [a, b] = &[a, b].map(|it| it.iter().rfold(BigInt::ZERO, |sum, limb| (sum << 51) + limb));
    let p = &BigInt::from(p());
    let expected = [a * b, a * a].map(|product| (product % p + p) % p);
    assert_eq!(results.map(|bytes| BigInt::from(BigUint::from_bytes_le(&bytes))), expected);
    true
}

fn table_agrees([point, scalar]: &[[u8; 32]; 2]) -> bool {
    let scalar = Scalar::from_bytes_mod_order(*scalar);
    let expected = CompressedEdwardsY(*point).decompress().map(|it| (-it * scalar).compress().0);
    assert_eq!(same_on_each_backend(|_| probes::multiple(point, scalar.as_bytes())), expected);
    expected.is_some()
}

/// The input is A, S and k. Of the right R's eight translates by torsion, only itself may pass.
fn chain_agrees([key, s, k]: &[[u8; 32]; 3]) -> bool {
    let [s, k] = [s, k].map(|scalar| Scalar::from_bytes_mod_order(*scalar));
    let point = CompressedEdwardsY(*key).decompress();
    let right = EdwardsPoint::mul_base(&s) - point.unwrap_or_default() * k;
    for torsion in [0, 4, usize::from(key[0] % 8)] {
        let r = (right + EIGHT_TORSION[torsion]).compress().0;
        let holds = |_| probes::equation_holds(key, &r, s.as_bytes(), k.as_bytes());
        assert_eq!(same_on_each_backend(holds), point.is_some() && torsion == 0);
    }
    point.is_some()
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
        let Some([r, nonce]) = in_chunks(input) else { return false };
        let hash = Sha512::digest([r, &public, &bound[..]].concat());
        let own = Scalar::from_bytes_mod_order_wide(&hash.into()) * secret;
        // A nonce that is out of range stands for itself as S.
        let s = Scalar::from_canonical_bytes(*nonce)
            .into_option()
            .map_or(*nonce, |it| (it + own).to_bytes());
        let expected =
            dalek.verify_strict(&bound, &ed25519_dalek::Signature::from_components(*r, s)).is_ok();

        let signature = [r, &s, second_half.as_ref()].concat();
        same_on_each_backend(|_| {
            let used_once = VerifyingKey::new(&file, Insecure::Refuse).unwrap();
            assert_eq!(used_once.verify_raw(MESSAGE, &signature).is_ok(), expected);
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
