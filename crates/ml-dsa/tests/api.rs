//! The public interface, on signatures that libcrux makes.
#![cfg(feature = "std")]

use std::panic::{RefUnwindSafe, UnwindSafe};

use petrel_ml_dsa::{
    Error, MlDsa44, MlDsa65, MlDsa87, ParameterSet, Signature, SigningKey, VerifyingKey,
    external_mu, verify_in_place, verify_in_place_with_context,
};
use petrel_testkit::{SeededRng, on_each_backend, on_small_stack};
use signature::Verifier;

fn signatures_verify_in_every_form<P: ParameterSet>() {
    let mut rng = SeededRng::new(1);
    // The lengths lie on both sides of the ends of SHAKE256's blocks.
    for length in [0, 1, 69, 70, 71, 205, 206, 207, 1000] {
        let key = SigningKey::<P>::generate(&mut rng).unwrap();
        let message = &rng.array::<1000>()[..length];
        let signature = key.sign_with_rng(&mut rng, message).unwrap();
        on_each_backend(|_| {
            let public = key.verifying_key();
            for (message, verdict) in [(message, Ok(())), (b"other", Err(Error::InvalidSignature))]
            {
                assert_eq!(Verifier::verify(&public, message, &signature).is_ok(), verdict.is_ok());
                let signature = signature.as_ref();
                assert_eq!(public.verify(message, signature), verdict);
                assert_eq!(public.verify_batch(&[(message, signature)]), [verdict]);
                assert_eq!(verify_in_place::<P>(public.as_bytes(), message, signature), verdict);
            }
        });
    }
}

#[test]
fn signatures_verify_in_every_form_and_set() {
    signatures_verify_in_every_form::<MlDsa44>();
    signatures_verify_in_every_form::<MlDsa65>();
    signatures_verify_in_every_form::<MlDsa87>();
}

#[test]
fn a_context_binds_a_signature_in_place_and_mu_is_that_of_fips_204() {
    use petrel_base::stream::{XofReader, shake256};

    let key = SigningKey::<MlDsa44>::from_seed(&[2; 32]);
    let signature = key.sign_with_context(&mut SeededRng::new(3), b"message", b"one").unwrap();
    let public = key.verifying_key();
    let (public, signature) = (public.as_bytes(), signature.as_ref());
    let verdicts = [b"one", b"two"].map(|context| {
        verify_in_place_with_context::<MlDsa44>(public, b"message", context, signature)
    });
    assert_eq!(verdicts, [Ok(()), Err(Error::InvalidSignature)]);

    let (mut tr, mut mu) = ([0; 64], [0; 64]);
    shake256(&[public]).read(&mut tr);
    shake256(&[&tr, &[0, 3], b"one", b"message"]).read(&mut mu);
    assert_eq!(external_mu(public, b"message", b"one"), Ok(mu));
}

#[test]
fn each_item_of_a_batch_gets_its_own_verdict() {
    let (key, mut rng) = (SigningKey::<MlDsa44>::from_seed(&[2; 32]), SeededRng::new(2));
    let (mut signed, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..100 {
        let mut message = vec![7; rng.below(400)];
        let mut signature = Vec::from(key.sign_with_rng(&mut rng, &message).unwrap());
        let fault = rng.below(8);
        // Each fault is found at a different step: the length, the hints, the bound, the hash.
        match fault {
            0 => signature.truncate(rng.below(2420)),
            1 => signature[2419] = 81,
            2 => signature[32..35].fill(0),
            3 => message.push(0),
            _ => {}
        }
        signed.push((message, signature));
        expected.push(if fault < 4 { Err(Error::InvalidSignature) } else { Ok(()) });
    }
    let items: Vec<_> =
        signed.iter().map(|(message, signature)| (&message[..], &signature[..])).collect();
    let public = key.verifying_key();
    on_each_backend(|_| {
        for count in (0..10).chain([items.len()]) {
            assert_eq!(public.verify_batch(&items[..count]), expected[..count]);
        }
    });
}

#[test]
fn keys_and_signatures_of_a_wrong_length_are_refused() {
    let key = SigningKey::<MlDsa44>::from_seed(&[3; 32]).verifying_key().to_bytes().repeat(2);
    for length in 0..=2 * 1312 {
        let parsed = VerifyingKey::<MlDsa44>::from_bytes(&key[..length]);
        assert_eq!(parsed.is_ok(), length == 1312);
        let error = parsed.err().unwrap_or(Error::InvalidSignature);
        assert_eq!(verify_in_place::<MlDsa44>(&key[..length], b"", b""), Err(error));
        assert_eq!(Signature::<MlDsa44>::try_from(&key[..length]).is_ok(), length == 2420);
    }
}

#[test]
fn keys_are_equal_by_their_bytes_whether_or_not_they_have_verified() {
    fn assert_plain_data(_: &(impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe)) {}

    let key = SigningKey::<MlDsa65>::from_seed(&[4; 32]);
    let signature = key.sign_with_rng(&mut SeededRng::new(4), b"m").unwrap();
    let used = key.verifying_key();
    assert_plain_data(&used);
    used.verify(b"m", signature.as_ref()).unwrap();
    used.clone().verify(b"m", signature.as_ref()).unwrap();
    assert_eq!(used, key.verifying_key());
    assert_eq!(VerifyingKey::from_bytes(&used.to_bytes()).as_ref(), Ok(&used));
    assert_ne!(used, SigningKey::from_seed(&[5; 32]).verifying_key());
}

#[test]
fn the_largest_set_verifies_on_a_small_stack() {
    let key = SigningKey::<MlDsa87>::from_seed(&[6; 32]);
    let signature = Vec::from(key.sign_with_rng(&mut SeededRng::new(6), b"m").unwrap());
    let public = key.verifying_key();
    on_small_stack(128, move || {
        verify_in_place::<MlDsa87>(public.as_bytes(), b"m", &signature).unwrap();
        assert_eq!(public.verify_batch(&[(&b"m"[..], &signature[..]); 4]), [Ok(()); 4]);
    });
}
