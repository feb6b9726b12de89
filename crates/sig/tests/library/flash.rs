//! Keys in their flash form, and the check of a key in untrusted storage.

use std::num::NonZeroUsize;

use petrel_sig::device::{self, BodyLayout, KeyHeader, KeyPin, StoredKey};
use petrel_sig::frontend::{FlashKey, PrecomputedKey};
use petrel_sig::{
    Claims, Content, FormatError, Insecure, KeySource, Policy, PublicKeyFile, RESERVED_PREFIX,
    Scheme, SchemeError, SigningKey,
};
use petrel_wave::insecure::{Wave64, Wavelet64};
use petrel_wave::{BfpKeyRef, KeyLayout, verify_from_source};
use sha2::{Digest, Sha256};

use crate::common;

const HYBRID: &str = "solmae-512+ed25519";
const REFUSED: Result<(), SchemeError> = Err(SchemeError::KeySource);

/// A public key, and its signature on `m`.
fn signed(scheme: &str) -> (PublicKeyFile, Vec<u8>) {
    let key = SigningKey::generate(scheme.parse().unwrap(), Insecure::Allow).unwrap();
    (key.public_key().clone(), key.sign_raw(b"m").unwrap())
}

fn flash(public: &PublicKeyFile) -> FlashKey {
    FlashKey::from_public(public, Insecure::Allow).unwrap()
}

fn frozen(scheme: &str) -> PublicKeyFile {
    PublicKeyFile::parse(&std::fs::read(format!("tests/frozen/v1/{scheme}.pub")).unwrap()).unwrap()
}

#[test]
fn the_bytes_are_as_specified() {
    let public = frozen(HYBRID);
    let digest = Sha256::digest(&public.as_raw()[32..]);
    let start = b"\x89PetKey\x01\x01\0\0\0\x81\x03\0\0solmae-512+ed25519";
    let expected = [&start[..], &[0; 30], &digest, &digest, public.as_raw()].concat();
    assert_eq!(flash(&public).as_bytes(), expected);
    assert!(Scheme::all().all(|scheme| scheme.name().len() <= 48));
}

#[test]
fn a_stored_key_verifies_both_halves() {
    let (public, signature) = signed(HYBRID);
    let flash = flash(&public);
    let set = device::SOLMAE_512.or_hybrid();
    let key = StoredKey::new(&set, flash.as_bytes()).unwrap();
    assert_eq!(key.header().fingerprint(), public.fingerprint());
    assert_eq!(key.verify_raw(b"m", &signature), Ok(()));
    for position in [10, 200] {
        let mut changed = signature.clone();
        changed[position] ^= 1;
        assert_eq!(key.verify_raw(b"m", &changed), Err(SchemeError::InvalidSignature));
    }
}

#[test]
fn only_a_plain_key_goes_without_ed25519() {
    for scheme in ["solmae-512", HYBRID] {
        let (public, flash) = (frozen(scheme), flash(&frozen(scheme)));
        let key = StoredKey::new(&device::SOLMAE_512, flash.as_bytes());
        let found = key.ok().map(|key| key.header().fingerprint());
        assert_eq!(found, (scheme != HYBRID).then_some(public.fingerprint()));
    }
}

#[test]
fn a_statement_is_never_a_raw_message() {
    // A key with no body tells whether a message got as far as the scheme.
    let flash = flash(&frozen("solmae-512"));
    let key = StoredKey::new(&device::SOLMAE_512, &flash.as_bytes()[..KeyHeader::BYTES]).unwrap();
    assert_eq!(key.verify_raw(&RESERVED_PREFIX[1..], b""), REFUSED);
    assert_eq!(key.verify_raw(&RESERVED_PREFIX, b""), Err(SchemeError::InvalidSignature));
}

#[test]
fn an_image_has_the_agreed_counter_under_any_name_and_digests() {
    const SET: device::Set = device::SOLMAE_512;
    let generate =
        |_| SigningKey::generate("solmae-512".parse().unwrap(), Insecure::Refuse).unwrap();
    let signers = [0, 1, 2].map(generate);
    let signed = [0, 1, 2].map(|index| {
        let content = Content::of(b"image", &[petrel_sig::Digest::ALL[index]]);
        let claims = Claims::new().name(b"app.bin").counter([0, 7, 9][index]);
        signers[index].sign(&content, &claims).unwrap()
    });
    let slot = common::file_of(&signed.each_ref());
    let exported = signers.map(|signer| flash(signer.public_key()));
    let keys = exported.each_ref().map(|key| StoredKey::new(&SET, key.as_bytes()).unwrap());
    for (threshold, agreed) in [(1, 9), (2, 7), (3, 0)] {
        let policy = Policy::new().threshold(NonZeroUsize::new(threshold).unwrap());
        let counter = device::check_image(&keys, &policy, &slot, |_, hasher| {
            hasher.update(b"image");
            Ok(())
        });
        assert_eq!(counter, Ok(agreed));
    }
}

#[test]
fn no_change_to_a_raw_key_goes_unnoticed() {
    for scheme in ["solmae-512", HYBRID] {
        let public = frozen(scheme);
        let passes = |bytes: &[u8]| {
            KeyHeader::parse(bytes, scheme, scheme == HYBRID, BodyLayout::Raw).is_ok_and(|header| {
                header.fingerprint() == public.fingerprint()
                    && header.body().check(&bytes[KeyHeader::BYTES..]).is_ok()
            })
        };
        let bytes = flash(&public).as_bytes().to_vec();
        assert!(passes(&bytes));
        for position in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[position] ^= 1;
            assert!(!passes(&changed) && !passes(&bytes[..position]), "byte {position}");
        }
    }
}

#[test]
fn a_header_serves_only_its_scheme_and_layout() {
    let flash = flash(&frozen(HYBRID));
    for (scheme, layout, error) in [
        ("solmae-512", BodyLayout::Raw, FormatError::OtherScheme),
        (HYBRID, BodyLayout::Bfp, FormatError::OtherLayout),
    ] {
        let header = KeyHeader::parse(flash.as_bytes(), scheme, scheme == HYBRID, layout);
        assert_eq!(header.err(), Some(error));
    }
}

#[test]
fn an_unsound_or_insecure_key_is_not_exported() {
    let raw = [&[0x82][..], &[0xff; 896]].concat();
    let unsound = PublicKeyFile::from_raw("solmae-512".parse().unwrap(), &raw).unwrap();
    assert!(FlashKey::from_public(&unsound, Insecure::Allow).is_err());
    assert!(FlashKey::from_public(&signed("wavelet-64").0, Insecure::Refuse).is_err());
}

#[test]
fn a_bitsliced_body_verifies_only_while_it_is_whole() {
    let (public, signature) = signed("wavelet-64");
    let mut bytes = flash(&public).as_bytes().to_vec();
    let header = KeyHeader::parse(&bytes, "wavelet-64", false, BodyLayout::Bitsliced).unwrap();
    assert_eq!(header.key_sha256(), *Sha256::digest(public.as_raw()));
    let verdict = |bytes: &[u8], message: &[u8]| {
        header.body().guard(&mut &bytes[KeyHeader::BYTES..], |source| {
            verify_from_source::<Wavelet64>(source, KeyLayout::Bitsliced, message, &signature)
        })
    };
    assert_eq!(verdict(&bytes, b"m"), Ok(()));
    assert_eq!(verdict(&bytes, b"n"), Err(SchemeError::InvalidSignature));
    // Padding, which the verifier ignores.
    *bytes.last_mut().unwrap() ^= 0x80;
    assert_eq!(verdict(&bytes, b"m"), REFUSED);
}

#[test]
fn a_bfp_body_verifies_in_place_and_its_source_says_that_it_is_secret() {
    let (public, signature) = signed("wave-64");
    let flash = PrecomputedKey::new(&public, Insecure::Allow).unwrap().to_flash();
    let header = KeyHeader::parse(flash.as_bytes(), "wave-64", false, BodyLayout::Bfp).unwrap();
    assert_eq!(header.fingerprint(), public.fingerprint());
    let body = header.body().check(&flash.as_bytes()[KeyHeader::BYTES..]).unwrap();
    assert_eq!(BfpKeyRef::<Wave64>::from_bytes(body).unwrap().verify(b"m", &signature), Ok(()));
    assert!(
        flash.to_c("petrel_key").unwrap().contains("SECRET")
            && flash.to_rust("petrel_key").unwrap().contains("SECRET")
    );
    assert!(!flash.to_c("petrel_key").unwrap().contains("RAW_OFFSET"));
    let verifier = "#define KEY_VERIFIER petrel_insecure_wave_64_precomputed\n";
    assert!(flash.to_c("key").unwrap().contains(verifier));
}

#[test]
fn c_source_names_a_verifier_that_the_c_library_declares() {
    let declared = std::fs::read_to_string("../../bindings/c/include/petrel.h").unwrap();
    for (scheme, verifier, is_hybrid) in [
        (HYBRID, "petrel_solmae_512", 1),
        ("solmae-1024", "petrel_solmae_1024", 0),
        ("mldsa65-ed25519-sha512", "petrel_mldsa65_ed25519_sha512", 0),
        ("xmss-sha2-10-256", "petrel_xmss_sha2_10_256", 0),
        ("k2sn-h10", "petrel_insecure_k2sn_h10", 0),
    ] {
        let macros = format!("#define KEY_VERIFIER {verifier}\n#define KEY_HYBRID {is_hybrid}\n");
        assert!(flash(&frozen(scheme)).to_c("key").unwrap().contains(&macros), "{scheme}");
        assert!(declared.contains(&format!("petrel_verifier {verifier};")), "{scheme}");
    }
}

#[test]
fn source_code_holds_the_same_bytes_and_never_grows() {
    let flash = flash(&frozen(HYBRID));
    for source in [flash.to_c("petrel_key").unwrap(), flash.to_rust("petrel_key").unwrap()] {
        let digits: String = source.split("0x").skip(1).map(|rest| &rest[..2]).collect();
        assert_eq!(digits, hex::encode(flash.as_bytes()));
        assert_eq!(source.capacity(), source.len());
    }
    assert!(flash.to_c("petrel_key").unwrap().contains("#define PETREL_KEY_RAW_OFFSET 128\n"));
}

/// Serves each byte once, in order.
struct Stream<'a>(usize, &'a [u8]);

impl KeySource for Stream<'_> {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), SchemeError> {
        assert_eq!(offset, self.0);
        self.0 += buffer.len();
        self.1.read(offset, buffer)
    }
}

/// Guards a verifier that reads `ranges`, ignores errors, and accepts.
fn guarded(key: &[u8], served: &[u8], ranges: &[(usize, usize)]) -> Result<(), SchemeError> {
    KeyPin::new(key.len(), Sha256::digest(key).into()).guard(&mut Stream(0, served), |source| {
        for &(offset, length) in ranges {
            let mut buffer = vec![0; length];
            if source.read(offset, &mut buffer).is_ok() {
                assert_eq!(buffer, served[offset..][..length]);
            }
        }
        Ok(())
    })
}

#[test]
fn a_guard_hashes_what_is_read_and_what_is_skipped_in_one_pass() {
    let key: Vec<u8> = (0..2000).map(|i| (i % 251) as u8).collect();
    for ranges in [&[][..], &[(0, 2000)], &[(3, 5), (8, 0), (8, 1), (1100, 70)]] {
        assert_eq!(guarded(&key, &key, ranges), Ok(()));
        assert_eq!(guarded(&key, &key[..1999], ranges), REFUSED);
        for position in 0..key.len() {
            let mut served = key.clone();
            served[position] ^= 1;
            assert_eq!(guarded(&key, &served, ranges), REFUSED, "byte {position}");
        }
    }
}

#[test]
fn a_guard_fails_for_good_once_a_read_goes_back_or_too_far() {
    let served = [7; 200];
    for ranges in [&[(10, 5), (14, 1)][..], &[(99, 2)], &[(101, 0)], &[(usize::MAX, 2)]] {
        assert_eq!(guarded(&served[..100], &served, ranges), REFUSED, "{ranges:?}");
    }
}

#[test]
fn a_guard_serves_no_byte_beyond_the_pinned_key() {
    let (served, mut buffer) = ([7; 200], [0; 2]);
    let pin = KeyPin::new(100, Sha256::digest(&served[..100]).into());
    assert_eq!(pin.guard(&mut &served[..], |source| source.read(99, &mut buffer)), REFUSED);
    assert_eq!(buffer, [0; 2]);
}

#[test]
fn parsing_notices_any_change_to_a_body_or_its_pin() {
    let bytes = flash(&frozen(HYBRID)).as_bytes().to_vec();
    assert_eq!(FlashKey::parse(&bytes).unwrap().as_bytes(), bytes);
    assert!(FlashKey::parse(&[&bytes[..], &[0]].concat()).is_err());
    for position in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[position] ^= 1;
        // Another Ed25519 half makes another key.
        assert_eq!(FlashKey::parse(&changed).is_ok(), (128..160).contains(&position));
        assert!(FlashKey::parse(&bytes[..position]).is_err());
    }
}

#[test]
fn keys_in_a_hash_tree_are_frozen_and_verify() {
    let message = common::frozen("message");
    for (scheme, set, plain_layout) in [
        ("tachyon-l1+ed25519", device::TACHYON_L1.or_hybrid(), BodyLayout::Raw),
        ("wavelet-64", device::insecure::WAVELET_64, BodyLayout::Bitsliced),
    ] {
        let plain = flash(common::frozen_key(scheme).public_key());
        let tree = plain.clone().with_hash_tree().unwrap().with_hash_tree().unwrap();
        let mut bytes = tree.as_bytes().to_vec();
        // The whole is too large to keep, so the file is its header and its SHA-256.
        let frozen = std::fs::read(format!("tests/frozen/hash-tree/{scheme}.pinned")).unwrap();
        assert_eq!([&bytes[..KeyHeader::BYTES], &Sha256::digest(&bytes)].concat(), frozen);
        assert_eq!(bytes[64..96], *blake3::hash(&plain.as_bytes()[KeyHeader::BYTES..]).as_bytes());
        assert_eq!(FlashKey::parse(&bytes).unwrap().header(), tree.header());
        assert_eq!(tree.header().fingerprint(), plain.header().fingerprint());
        assert_eq!(tree.header().layout().name(), format!("{}-tree", plain_layout.name()));
        assert!(KeyHeader::parse(&bytes, scheme, scheme.contains('+'), plain_layout).is_err());
        assert!(set.reads_from_source() && !device::SOLMAE_512.reads_from_source());

        let signature = common::frozen(&format!("{scheme}.sig"));
        let verdict = |bytes: &[u8], message: &[u8]| {
            let (header, mut body) = bytes.split_at(KeyHeader::BYTES);
            let key = StoredKey::new(&set, header).unwrap().with_source(&mut body);
            key.verify_raw(message, &signature)
        };
        assert_eq!(verdict(&bytes, &message), Ok(()));
        assert_eq!(verdict(plain.as_bytes(), &message), Ok(()));
        assert_eq!(verdict(&bytes, b"another"), Err(SchemeError::InvalidSignature));
        *bytes.last_mut().unwrap() ^= 0x80;
        assert_eq!(verdict(&bytes, &message), REFUSED);
        assert!(FlashKey::parse(&bytes).is_err());
    }
}
