//! How a seed becomes one-time secrets, which no verifier can see: the formulas of
//! docs/schemes/xmss.md and SP 800-208, written out on bytes.
#![cfg(feature = "std")]

use petrel_base::stream::{XofReader, shake256};
use petrel_testkit::on_each_backend;
use petrel_xmss::{
    Error, SigningKey, SigningSet, VerifyingKey, XmssSha2_10_256, XmssSha2_10_512, XmssSha2_16_256,
};
use sha2::{Digest, Sha256, Sha512};

fn to_bytes(value: u32, length: usize) -> Vec<u8> {
    [&vec![0; length - 4][..], &value.to_be_bytes()].concat()
}

fn keyed<D: Digest>(domain: u32, parts: &[&[u8]]) -> Vec<u8> {
    D::digest([to_bytes(domain, <D as Digest>::output_size()), parts.concat()].concat()).to_vec()
}

fn check<P: SigningSet, D: Digest>(rfc_name: &str, oid: u32) {
    let (n, seed, index, message) = (<D as Digest>::output_size(), [9; 32], 300, b"message");
    let mut seeds = vec![0; 3 * n];
    shake256(&[&[16], rfc_name.as_bytes(), &[0], &seed]).read(&mut seeds);
    let (secret_seed, prf_key, public_seed) = (&seeds[..n], &seeds[n..2 * n], &seeds[2 * n..]);

    let mut key = SigningKey::<P>::from_seed(&seed);
    let public = key.verifying_key().to_bytes();
    let root = &public[4..4 + n];
    assert_eq!(public, [&oid.to_be_bytes(), root, public_seed].concat());

    let randomiser = keyed::<D>(3, &[prf_key, &to_bytes(index, 32)]);
    let digest = keyed::<D>(2, &[&randomiser, root, &to_bytes(index, n), message]);
    let mut digits: Vec<_> = digest.iter().flat_map(|b| [b >> 4, b & 15]).map(u32::from).collect();
    let checksum: u32 = digits.iter().map(|digit| 15 - digit).sum();
    digits.extend([checksum >> 8, checksum >> 4 & 15, checksum & 15]);

    let mut expected = [to_bytes(index, 4), randomiser].concat();
    for (chain, digit) in (0..).zip(digits) {
        let address =
            |step, part| [0, 0, 0, 0, index, chain, step, part].map(u32::to_be_bytes).concat();
        let start = keyed::<D>(4, &[secret_seed, public_seed, &address(0, 0)]);
        expected.extend((0..digit).fold(start, |node, step| {
            let [key, mask] =
                [0, 1].map(|part| keyed::<D>(3, &[public_seed, &address(step, part)]));
            let masked: Vec<_> = node.iter().zip(mask).map(|(a, b)| a ^ b).collect();
            keyed::<D>(0, &[&key, &masked])
        }));
    }
    on_each_backend(|_| {
        key = SigningKey::restore(&seed, key.tree().clone(), index..index + 1).unwrap();
        assert_eq!(key.sign(message).unwrap().as_ref()[..expected.len()], expected);
    });
}

#[test]
fn sha2_256_secrets_come_from_prf_keygen() {
    check::<XmssSha2_10_256, Sha256>("XMSS-SHA2_10_256", 1);
}

#[test]
fn sha2_512_secrets_come_from_prf_keygen() {
    check::<XmssSha2_10_512, Sha512>("XMSS-SHA2_10_512", 4);
}

#[test]
fn a_key_parses_only_under_the_set_of_its_oid() {
    let key = |oid: u32| [&oid.to_be_bytes()[..], &[7; 64]].concat();
    assert!(VerifyingKey::<XmssSha2_16_256>::from_bytes(&key(2)).is_ok());
    for oid in [0, 1, 3, 0x0200_0000] {
        let result = VerifyingKey::<XmssSha2_16_256>::from_bytes(&key(oid));
        assert!(matches!(result, Err(Error::InvalidPublicKey(_))));
    }
}
