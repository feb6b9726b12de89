//! The composites, on a host and on a device, against libcrux and dalek joined as the draft says.

use libcrux_ml_dsa::{MLDSASignature, MLDSAVerificationKey, ml_dsa_44, ml_dsa_65};
use petrel_sig::device::{self, Set, StoredKey};
use petrel_sig::frontend::FlashKey;
use petrel_sig::{Insecure, PublicKeyFile, RESERVED_PREFIX, Scheme, SigningKey, VerifyingKey};
use petrel_testkit::on_each_backend;
use sha2::{Digest, Sha512};

use crate::files::frozen_key;
use crate::ml_dsa::{Oracle, oracle};
use crate::{Case, frozen};

#[derive(Clone, Copy)]
struct Composite {
    scheme: Scheme,
    set: Set,
    label: &'static [u8],
    ml_dsa: Oracle,
}

/// A key, a message, a context and a signature.
type Inputs<'a> = [&'a [u8]; 4];

impl Composite {
    /// The peers' verdict, or `None` if they cannot parse the inputs.
    fn expected(self, [key, message, context, signature]: Inputs<'_>) -> Option<bool> {
        let ((key, classical), (first, last)) =
            (key.split_last_chunk()?, signature.split_last_chunk()?);
        let prefix = &b"CompositeAlgorithmSignatures2025"[..];
        let length = [u8::try_from(context.len()).ok()?];
        let bound = [prefix, self.label, &length, context, &Sha512::digest(message)].concat();
        let classical = ed25519_dalek::VerifyingKey::from_bytes(classical).ok()?;
        let is_valid = classical.verify_strict(&bound, &last.into()).is_ok()
            && (self.ml_dsa)(key, &bound, self.label, first)?;
        Some(is_valid && !message.starts_with(&RESERVED_PREFIX))
    }

    fn check(self, inputs @ [key, message, context, signature]: Inputs<'_>) -> bool {
        let Ok(file) = PublicKeyFile::from_raw(self.scheme, key) else { return false };
        let Ok(flash) = FlashKey::from_public(&file, Insecure::Refuse) else { return false };
        let expected = self.expected(inputs).unwrap_or(false);
        on_each_backend(|_| {
            let key = VerifyingKey::new(&file, Insecure::Refuse).unwrap();
            assert_eq!(key.verify_raw_with_context(message, context, signature).is_ok(), expected);
            if context.is_empty() {
                assert_eq!(key.verify_raw_batch(&[(message, signature); 2])[1].is_ok(), expected);
                let stored = StoredKey::new(&self.set, flash.as_bytes()).unwrap();
                assert_eq!(stored.verify_raw(message, signature).is_ok(), expected);
            }
        });
        expected
    }

    /// One case for each of the four inputs, with the others left as they are, and one for each
    /// key in PEM.
    fn cases(self) -> Vec<Case> {
        let Self { scheme, .. } = self;
        let key = frozen_key(&format!("{scheme}.key")).signing_key().unwrap();
        let (public, signature) = (key.public_key(), frozen(&format!("{scheme}.sig")));
        let genuine = [public.as_raw().to_vec(), frozen("message"), Vec::new(), signature];
        let with_changed = |position: usize| {
            let genuine = genuine.clone();
            Case::new([genuine[position].clone()], move |input| {
                let mut inputs = genuine.each_ref().map(Vec::as_slice);
                inputs[position] = input;
                self.check(inputs)
            })
        };
        let public = Case::new([public.to_pem().unwrap().into()], move |input| {
            PublicKeyFile::from_pem(scheme, input).is_ok()
        });
        let secret = Case::new([key.to_pem().unwrap().as_bytes().to_vec()], move |input| {
            SigningKey::from_pem(scheme, input, Insecure::Refuse).is_ok()
        });
        (0..4).map(with_changed).chain([public, secret]).collect()
    }
}

pub(crate) fn cases() -> Vec<Case> {
    let composites = [
        Composite {
            scheme: "mldsa44-ed25519-sha512".parse().unwrap(),
            set: device::MLDSA44_ED25519_SHA512,
            label: b"COMPSIG-MLDSA44-Ed25519-SHA512",
            ml_dsa: oracle!(ml_dsa_44),
        },
        Composite {
            scheme: "mldsa65-ed25519-sha512".parse().unwrap(),
            set: device::MLDSA65_ED25519_SHA512,
            label: b"COMPSIG-MLDSA65-Ed25519-SHA512",
            ml_dsa: oracle!(ml_dsa_65),
        },
    ];
    composites.into_iter().flat_map(Composite::cases).collect()
}
