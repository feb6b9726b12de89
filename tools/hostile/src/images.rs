//! MCUboot images, and keys in their flash form.

use petrel_sig::device::{self, StoredKey};
use petrel_sig::frontend::{FlashKey, ImageToSign, verify_image_bytes};
use petrel_sig::{Insecure, Policy, SignOptions, Signer, TrustStore};
use sha2::{Digest, Sha256};

use crate::files::frozen_key;
use crate::{Case, frozen};

const SCHEME: &str = "solmae-512+ed25519";

fn signer() -> Signer {
    frozen_key(&format!("{SCHEME}.key")).signing_key().unwrap().into()
}

/// Mends the first plain TLV of SHA-256, as a forger would.
fn rehashed(input: &[u8]) -> Vec<u8> {
    let mut image = input.to_vec();
    let is_hash = |bytes: &[u8]| bytes[..2] == [7, 0x69] && bytes[4..8] == [0x10, 0, 32, 0];
    if let Some(start) = input.windows(40).position(is_hash) {
        image[start + 8..start + 40].copy_from_slice(&Sha256::digest(&input[..start]));
    }
    image
}

pub(crate) fn cases() -> Vec<Case> {
    let stored = |name: &str| frozen(&format!("../image/{name}.bin"));
    let (signer, signed) = (signer(), stored("signed"));
    let trust = || TrustStore::from_iter([signer.verifying_key().unwrap()]);
    let (first_trust, second_trust) = (trust(), trust());
    let flash = FlashKey::from_public(signer.public_key(), Insecure::Refuse).unwrap();
    vec![
        Case::new([signed.clone()], move |input| {
            let image = rehashed(input);
            let is_valid = verify_image_bytes(&first_trust, &image, Policy::new()).is_ok();
            // Only the plain TLVs, and what follows them, are not signed.
            assert!(!is_valid || image.starts_with(&signed[..signed.len() - 40]));
            is_valid
        }),
        Case::new(["unsigned", "padded", "signed"].map(stored), move |input| {
            let (image, options) = (rehashed(input), SignOptions::new());
            let parse = |is_tlv_only| {
                ImageToSign::parse(image.clone(), signer.scheme(), &options, is_tlv_only)
            };
            let Ok(to_sign) = parse(false) else { return false };
            assert!(parse(true).is_ok());
            let result = to_sign.into_signed_bytes(&signer).unwrap();
            verify_image_bytes(&second_trust, &result, Policy::new()).unwrap();
            assert_eq!((&result[..10], &result[12..32]), (&image[..10], &image[12..32]));
            true
        }),
        Case::new([flash.as_bytes().to_vec()], |input| {
            for set in [device::SOLMAE_512.or_hybrid(), device::TACHYON_L1] {
                let key = StoredKey::new(&set, input);
                assert!(!key.is_ok_and(|key| key.verify_raw(b"", &[0; 730]).is_ok()));
            }
            FlashKey::parse(input).inspect(|key| assert_eq!(key.as_bytes(), input)).is_ok()
        }),
    ]
}
