//! The crate as its users see it.
#![cfg(feature = "std")]

use std::ops::Range;

use petrel_tachyon::insecure::{TachyonPaper128, TachyonPaper256};
use petrel_tachyon::{
    Error, KeySource, ParameterSet, Signature, SigningKey, TachyonL1, TachyonL5, VerifyingKey,
    verify_from_source,
};
use petrel_testkit::{FailingRng, SeededRng, on_each_backend, on_small_stack};

const MESSAGE: &[u8] = b"firmware 2.1";

fn signed<P: ParameterSet>() -> (VerifyingKey<P>, Vec<u8>) {
    let secret = SigningKey::<P>::from_seed(&[1; 32]);
    (secret.verifying_key(), secret.sign_deterministic(MESSAGE).unwrap().into())
}

#[test]
fn signing_is_hedged_unless_asked_otherwise() {
    let key = SigningKey::<TachyonL1>::from_seed(&[1; 32]);
    assert_ne!(key.sign(MESSAGE).unwrap(), key.sign(MESSAGE).unwrap());
    assert_eq!(key.sign_deterministic(MESSAGE), key.sign_deterministic(MESSAGE));
    // A stuck random source must not repeat a mask, whose hash opens the signature.
    let stuck = |message| key.sign_with_rng(&mut SeededRng::new(1), message).unwrap();
    assert_ne!(stuck(b"a").as_ref()[..32], stuck(b"b").as_ref()[..32]);
}

#[test]
fn a_failing_random_source_is_reported() {
    assert_eq!(SigningKey::<TachyonL1>::generate(&mut FailingRng).err(), Some(Error::RandomSource));
    let key = SigningKey::<TachyonL1>::from_seed(&[1; 32]);
    assert_eq!(key.sign_with_rng(&mut FailingRng, MESSAGE), Err(Error::RandomSource));
}

#[test]
fn keys_survive_encoding_and_debug_shows_no_secret() {
    let secret = SigningKey::<TachyonL1>::generate(&mut SeededRng::new(2)).unwrap();
    let public = SigningKey::<TachyonL1>::from_bytes(&secret.to_bytes()).unwrap().verifying_key();
    assert_ne!(public, signed::<TachyonL1>().0);
    assert_eq!(VerifyingKey::from_bytes(&secret.verifying_key().to_bytes()), Ok(public));
    assert_eq!(format!("{secret:?}"), r#"SigningKey { scheme: "tachyon-l1", .. }"#);
}

#[test]
fn only_exact_lengths_are_accepted() {
    let (key, signature) = signed::<TachyonL1>();
    let padded = [&signature[..], &[0; 64]].concat();
    for len in (0..padded.len()).filter(|&len| len != signature.len()) {
        let bytes = &padded[..len];
        assert_eq!(key.verify(MESSAGE, bytes), Err(Error::InvalidSignature));
        assert!(verify_from_source::<TachyonL1>(&mut key.as_bytes(), MESSAGE, bytes).is_err());
        assert!(Signature::<TachyonL1>::try_from(bytes).is_err());
        assert_eq!(SigningKey::<TachyonL1>::from_bytes(bytes).is_ok(), len == 32);
    }
    let padded = [key.as_bytes(), &[0]].concat();
    for len in [0, 31, 32, padded.len() - 2, padded.len()] {
        assert!(VerifyingKey::<TachyonL1>::from_bytes(&padded[..len]).is_err());
    }
}

#[test]
fn a_signature_is_well_formed_only_while_its_response_is_in_range() {
    let is_well_formed =
        |bytes: &[u8]| Signature::<TachyonL1>::try_from(bytes).unwrap().is_well_formed();
    assert!(is_well_formed(&signed::<TachyonL1>().1));
    assert!(!is_well_formed(&[0xff; TachyonL1::SIGNATURE_BYTES]));
}

#[test]
fn the_last_value_of_a_key_may_be_q_minus_one_but_not_q() {
    let (key, _) = signed::<TachyonPaper256>();
    let (mut bytes, q) = (key.to_bytes(), TachyonPaper256::PARAMETERS.modulus());
    for (value, valid) in [(q - 1, true), (q, false)] {
        // The top 31 bits of the last word; the bit below belongs to the value before.
        *bytes.last_chunk_mut().unwrap() = (value << 1).to_le_bytes();
        on_each_backend(|_| {
            assert_eq!(VerifyingKey::<TachyonPaper256>::from_bytes(&bytes).is_ok(), valid);
        });
    }
}

#[test]
fn batches_of_any_size_give_each_signature_its_own_verdict() {
    let secret = SigningKey::<TachyonPaper128>::from_seed(&[3; 32]);
    let (key, mut rng) = (secret.verifying_key(), SeededRng::new(3));
    let mut items = Vec::new();
    let mut expected = Vec::new();
    for len in 0..300 {
        let message = vec![7; len];
        let mut signature: Vec<u8> = secret.sign_with_rng(&mut rng, &message).unwrap().into();
        let (damage, position) = (rng.below(8), rng.below(signature.len()));
        match damage {
            0 => signature[position] ^= 1 << rng.below(8),
            1 => signature[position % 32] ^= 1 << rng.below(8),
            2 => signature.truncate(position),
            3 => signature.fill([0, 0xff][position % 2]),
            _ => {}
        }
        expected.push(if damage < 4 { Err(Error::InvalidSignature) } else { Ok(()) });
        items.push((message, signature));
    }
    let items: Vec<_> = items.iter().map(|(m, s)| (&m[..], &s[..])).collect();
    on_each_backend(|_| {
        for len in (0..10).chain([items.len()]) {
            assert_eq!(key.verify_batch(&items[..len]), expected[..len]);
        }
        for (&(message, signature), &verdict) in items.iter().zip(&expected) {
            assert_eq!(key.verify(message, signature), verdict);
            let source = &mut key.as_bytes();
            assert_eq!(verify_from_source::<TachyonPaper128>(source, message, signature), verdict);
        }
    });
}

/// A key that notes what is read, and fails after a number of reads.
struct Recorder<'a> {
    key: &'a [u8],
    reads: Vec<Range<usize>>,
    reads_allowed: usize,
}

impl KeySource for Recorder<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), Error> {
        if self.reads.len() == self.reads_allowed {
            return Err(Error::KeySource);
        }
        self.reads.push(offset..offset + buffer.len());
        self.key.read(offset, buffer)
    }
}

#[test]
fn a_source_is_asked_once_and_in_order_for_only_the_entries_in_use() {
    let (key, signature) = signed::<TachyonL1>();
    let verify = |key, reads_allowed| {
        let mut source = Recorder { key, reads: Vec::new(), reads_allowed };
        (verify_from_source::<TachyonL1>(&mut source, MESSAGE, &signature), source.reads)
    };
    let (verdict, reads) = verify(key.as_bytes(), usize::MAX);
    assert_eq!(verdict, Ok(()));
    assert!(reads.windows(2).all(|pair| pair[0].end <= pair[1].start));
    assert!(reads.iter().map(Range::len).sum::<usize>() <= 46_240);
    for reads_allowed in [0, 1, reads.len() - 1] {
        assert_eq!(verify(key.as_bytes(), reads_allowed).0, Err(Error::KeySource));
    }
    let mut damaged = key.to_bytes();
    damaged[reads.last().unwrap().clone()].fill(0xff);
    assert!(matches!(verify(&damaged, usize::MAX).0, Err(Error::InvalidPublicKey(_))));
}

#[test]
fn the_signature_traits_work() {
    use signature::{Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let secret = shareable(SigningKey::<TachyonPaper128>::from_seed(&[4; 32]));
    let key = shareable(Keypair::verifying_key(&secret));
    let seeded = secret.try_sign_with_rng(&mut SeededRng::new(4), MESSAGE).unwrap();
    for signature in [secret.try_sign(MESSAGE).unwrap(), seeded] {
        let decoded = Signature::try_from(&signature.to_bytes()[..]).unwrap();
        assert!(Verifier::verify(&key, MESSAGE, &decoded).is_ok());
        assert!(Verifier::verify(&key, b"other", &decoded).is_err());
    }
}

#[test]
fn the_largest_set_runs_on_a_small_stack() {
    on_small_stack(256, || {
        on_each_backend(|_| {
            let (key, signature) = signed::<TachyonL5>();
            let key = VerifyingKey::<TachyonL5>::from_bytes(key.as_bytes()).unwrap();
            assert_eq!(key.verify(MESSAGE, &signature), Ok(()));
            assert_eq!(key.verify_batch(&[(MESSAGE, &signature)]), [Ok(())]);
            let source = &mut key.as_bytes();
            assert_eq!(verify_from_source::<TachyonL5>(source, MESSAGE, &signature), Ok(()));
        });
    });
}

#[test]
fn a_shared_key_is_checked_and_then_used_where_it_lies() {
    let (key, signature) = signed::<TachyonL1>();
    let buffer = petrel_base::SharedBytes::from([&[7; 32], key.as_bytes()].concat());
    let load = |start| VerifyingKey::<TachyonL1>::from_shared(buffer.slice(start..buffer.len()));
    let shared = load(32).unwrap();
    assert!(std::ptr::eq(shared.as_bytes(), &buffer[32..]));
    assert_eq!(shared.verify(MESSAGE, &signature), Ok(()));
    assert!(load(31).is_err() && load(buffer.len()).is_err());
}
