//! Petrel's ML-DSA verifier, in each of its forms, against that of libcrux.

use libcrux_ml_dsa::{MLDSASignature, MLDSAVerificationKey, ml_dsa_44, ml_dsa_65, ml_dsa_87};
use petrel_ml_dsa::{
    MlDsa44, MlDsa65, MlDsa87, ParameterSet, SigningKey, VerifyingKey, verify_in_place,
    verify_in_place_with_context,
};
use petrel_testkit::{SeededRng, on_each_backend};

use crate::schemes::MESSAGE;
use crate::{Case, patched};

/// libcrux's verdict on a key, a message, a context and a signature, or none for a wrong length.
pub(crate) type Oracle = fn(&[u8], &[u8], &[u8], &[u8]) -> Option<bool>;

macro_rules! oracle {
    ($module:ident) => {
        |key, message, context, signature| {
            let key = MLDSAVerificationKey::new(key.try_into().ok()?);
            let signature = MLDSASignature::new(signature.try_into().ok()?);
            Some($module::verify(&key, message, context, &signature).is_ok())
        }
    };
}
pub(crate) use oracle;

pub(crate) fn cases() -> Vec<Case> {
    let sets = [
        cases_of::<MlDsa44>(oracle!(ml_dsa_44)),
        cases_of::<MlDsa65>(oracle!(ml_dsa_65)),
        cases_of::<MlDsa87>(oracle!(ml_dsa_87)),
    ];
    sets.into_iter().flatten().collect()
}

fn cases_of<P: ParameterSet>(oracle: Oracle) -> [Case; 3] {
    let secret = SigningKey::<P>::from_seed(&[1; 32]);
    let key = secret.verifying_key().to_bytes();
    let signature = Vec::from(secret.sign_with_rng(&mut SeededRng::new(2), MESSAGE).unwrap());
    let fresh_seeds =
        [&b"\0"[..], b"\x02ab"].map(|context| [&[3; 32], context, &[0], MESSAGE].concat());
    [
        Case::new([signature.clone()], {
            let key = key.clone();
            move |input| agreed_verdict::<P>(oracle, &key, MESSAGE, b"", input)
        }),
        Case::new([key], move |input| agreed_verdict::<P>(oracle, input, MESSAGE, b"", &signature)),
        Case::new(fresh_seeds, move |input| sign_afresh::<P>(oracle, input).unwrap_or(false)),
    ]
}

/// A changed signature is invalid whatever the arithmetic gives, so only new valid ones test that.
///
/// The input is a key's seed, a context and a patch for the signature, the last two each after a
/// byte for its length, and then the message.
fn sign_afresh<P: ParameterSet>(oracle: Oracle, input: &[u8]) -> Option<bool> {
    let (seed, rest) = input.split_first_chunk()?;
    let (context, rest) = split_counted(rest)?;
    let (patch, message) = split_counted(rest)?;
    let secret = SigningKey::<P>::from_seed(seed);
    let genuine = secret.sign_with_context(&mut SeededRng::new(2), message, context).unwrap();
    let signature = patched(genuine.as_ref(), patch);
    let key = secret.verifying_key();
    let verdict = agreed_verdict::<P>(oracle, key.as_bytes(), message, context, &signature);
    assert_eq!(verdict, signature == genuine.as_ref());
    Some(verdict)
}

fn split_counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (&length, rest) = bytes.split_first()?;
    rest.split_at_checked(length.into())
}

/// The verdict of libcrux, which every form of the verifier must give on every back end. A key that
/// Petrel refuses verifies nothing, whatever libcrux says.
fn agreed_verdict<P: ParameterSet>(
    oracle: Oracle,
    key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> bool {
    let Ok(unused) = VerifyingKey::<P>::from_bytes(key) else {
        assert!(verify_in_place::<P>(key, message, signature).is_err());
        return false;
    };
    assert_eq!(unused.as_bytes(), key);
    let expected = oracle(key, message, context, signature).unwrap_or(false);
    on_each_backend(|_| {
        // A copy of an unused key is prepared anew, on this back end.
        let parsed = unused.clone();
        let verdict = parsed.verify_with_context(message, context, signature);
        assert_eq!(verdict.is_ok(), expected);
        assert_eq!(verify_in_place_with_context::<P>(key, message, context, signature), verdict);
        assert_eq!(
            parsed.verify_batch_with_context(&[(message, signature); 2], context),
            [verdict; 2]
        );
        if context.is_empty() {
            assert_eq!(verify_in_place::<P>(key, message, signature), verdict);
            let batch = parsed.verify_batch(&[(MESSAGE, signature), (message, signature)]);
            assert_eq!(batch, [parsed.verify(MESSAGE, signature), verdict]);
        }
    });
    expected
}
