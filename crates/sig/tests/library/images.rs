//! MCUboot images. imgtool made the unsigned ones, and `.ci/run mcuboot` has more tests with it.

use std::path::Path;
use std::sync::LazyLock;

use petrel_sig::frontend::{Cause, ImageError, ImageToSign, verify_image, verify_image_bytes};
use petrel_sig::{
    Claims, Content, Digest, Error, ErrorKind, Insecure, Policy, PublicKeyFile, Scheme,
    SignOptions, Signer, SigningKey, TrustStore, Unattended, VerifyingKey,
};
use sha2::{Digest as _, Sha256, Sha384, Sha512};

use crate::common::{PREFIX, assert_cause, file_of, frozen, frozen_key, with_checksum};

const SCHEME: &str = "solmae-512+ed25519";
/// The plain area of these images is its opening, and a TLV of SHA-256.
const PLAIN_BYTES: usize = 40;

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/frozen/image/{name}.bin")).unwrap()
}

fn key(scheme: &str) -> SigningKey {
    // This frozen key is encrypted, and so is slow to open.
    static DEFAULT: LazyLock<SigningKey> = LazyLock::new(|| frozen_key(SCHEME));
    if scheme != SCHEME {
        return frozen_key(scheme);
    }
    SigningKey::from_raw(DEFAULT.scheme(), &DEFAULT.to_raw(), Insecure::Refuse).unwrap()
}

fn sign(scheme: &str, image: &[u8], options: SignOptions<'_>) -> Result<Vec<u8>, Error> {
    let signer = Signer::from(key(scheme));
    ImageToSign::parse(image, signer.scheme(), &options, false)?.into_signed_bytes(&signer)
}

fn trust(scheme: &str) -> TrustStore {
    [key(scheme).verifying_key().unwrap()].into_iter().collect()
}

fn refusal(image: &[u8]) -> ImageError {
    let parsed = ImageToSign::parse(image, Scheme::default(), &SignOptions::new(), false);
    match parsed.as_ref().map_err(Error::cause) {
        Err(&Cause::Image(error)) => error,
        other => panic!("{other:?}"),
    }
}

/// An image with these TLVs, and a true hash before the plain ones.
fn image_with(protected: &[(u16, &[u8])], plain: &[(u16, &[u8])]) -> Vec<u8> {
    let opening = |tag: u16, length: usize| [tag, length as u16].map(u16::to_le_bytes).concat();
    let area = |magic, tlvs: &[(u16, &[u8])]| {
        let tlvs =
            tlvs.iter().flat_map(|&(kind, value)| [opening(kind, value.len()), value.into()]);
        let tlvs = tlvs.collect::<Vec<_>>().concat();
        [opening(magic, 4 + tlvs.len()), tlvs].concat()
    };
    let (mut image, protected) = (stored("unsigned"), area(0x6908, protected));
    image.truncate(image.len() - PLAIN_BYTES - 12);
    image[10..12].copy_from_slice(&protected[2..4]);
    image.extend(protected);
    let hash = Sha256::digest(&image);
    [image, area(0x6907, &[&[(0x10, &hash[..])], plain].concat())].concat()
}

#[test]
fn a_frozen_image_verifies_and_no_byte_of_it_can_change() {
    let public = PublicKeyFile::parse(&frozen(&format!("{SCHEME}.pub"))).unwrap();
    let trust = TrustStore::from_iter([VerifyingKey::new(&public, Insecure::Refuse).unwrap()]);
    let image = stored("signed");
    let accepted = verify_image_bytes(&trust, &image, Policy::new().min_counter(7)).unwrap();
    let signed = accepted.verified().statements().next().unwrap();
    assert_eq!((signed.purpose(), signed.counter(), signed.name()), ("firmware", 7, &b""[..]));
    let too_new = verify_image_bytes(&trust, &image, Policy::new().min_counter(8));
    assert_eq!(too_new.unwrap_err().kind(), ErrorKind::CounterTooLow);
    for position in 0..image.len() {
        let mut changed = image.clone();
        changed[position] ^= 1 << (position % 8);
        for bytes in [&changed, &image[..position]] {
            assert!(verify_image_bytes(&trust, bytes, Policy::new()).is_err(), "byte {position}");
        }
    }
}

#[test]
fn frozen_images_of_level_5_verify_under_either_digest() {
    // Release 0.1.0 signed the first.
    for name in ["level-5-sha256", "level-5-sha512"] {
        verify_image_bytes(&trust("ml-dsa-87"), &stored(name), Policy::new()).unwrap();
    }
}

#[test]
fn signing_again_replaces_the_signature_and_keeps_the_size_and_the_trailer() {
    let original = stored("padded");
    let mut image = original.clone();
    for (scheme, comment) in [(SCHEME, "a longer one"), ("solmae-512", ""), (SCHEME, "")] {
        image = sign(scheme, &image, SignOptions::new().comment(comment)).unwrap();
        verify_image_bytes(&trust(scheme), &image, Policy::new()).unwrap();
        assert_eq!(image.windows(7).filter(|bytes| bytes == b"\x89Petrel").count(), 1);
    }
    let end = 32 + usize::from(image[12]) + 8 + 897 + PLAIN_BYTES;
    assert_eq!(image[end..], original[end..]);

    // Of the padding, 3,120 bytes belong to the trailer.
    let room = "c".repeat(original.len() - end - 3120 + 1);
    let laid_out = |comment| {
        let options = SignOptions::new().comment(comment);
        ImageToSign::parse(&original[..], Scheme::default(), &options, false)
    };
    assert!(laid_out(&room[1..]).is_ok());
    assert_cause!(laid_out(&room), Cause::Image(ImageError::NoRoom));
}

#[test]
fn no_byte_can_hide_in_the_padding_before_a_trailer() {
    let padded = stored("padded");
    for from_the_end in [17, 24, 25, 3120, padded.len() / 2] {
        let mut image = padded.clone();
        image[padded.len() - from_the_end] = 2;
        assert!(refusal(&image).to_string().contains("neither padding"), "{from_the_end}");
    }
}

#[test]
fn only_schemes_of_a_fixed_length_sign() {
    let image = stored("unsigned");
    for scheme in Scheme::all() {
        let parsed = ImageToSign::parse(&image[..], scheme, &SignOptions::new(), false);
        let expected = scheme.name().starts_with("wave").then_some(ErrorKind::Unsupported);
        assert_eq!(parsed.err().map(|error| error.kind()), expected, "{scheme}");
    }
    for scheme in ["solmae-1024", "ml-dsa-87+ed25519", "mldsa65-ed25519-sha512", "tachyon-l1"] {
        let signed = sign(scheme, &image, SignOptions::new()).unwrap();
        verify_image_bytes(&trust(scheme), &signed, Policy::new()).unwrap();
    }
    let other =
        ImageToSign::parse(&image[..], Scheme::default(), &SignOptions::new(), false).unwrap();
    assert!(other.into_signed_bytes(&key("solmae-512").into()).is_err());
}

#[test]
fn the_digest_is_sha256_unless_a_key_of_level_3_or_5_asks_for_sha512() {
    let image = stored("unsigned");
    for (scheme, has_sha512) in [(SCHEME, false), ("ml-dsa-44", false), ("ml-dsa-65", true)] {
        let digest_of = |options| {
            let signed = sign(scheme, &image, options).map_err(|error| error.kind())?;
            let accepted = verify_image_bytes(&trust(scheme), &signed, Policy::new()).unwrap();
            Ok(accepted.verified().statements().next().unwrap().digest_algorithm().unwrap())
        };
        assert_eq!(digest_of(SignOptions::new()), Ok(Digest::Sha256));
        assert_eq!(digest_of(SignOptions::new().digest(Digest::Blake3)), Err(ErrorKind::Argument));
        let expected = if has_sha512 { Ok(Digest::Sha512) } else { Err(ErrorKind::Argument) };
        assert_eq!(digest_of(SignOptions::new().digest(Digest::Sha512)), expected);
    }
}

#[test]
fn a_signature_must_fit_the_hook_s_buffer() {
    let (image, comment) = (stored("unsigned"), "c".repeat(127));
    assert!(sign(SCHEME, &image, SignOptions::new().comment(&comment)).is_ok());
    let longer = SignOptions::new().comment(&comment).name("n");
    let refused = sign(SCHEME, &image, longer);
    assert_cause!(refused, Cause::Image(ImageError::LongSignature { length: 1025, most: 1024 }));

    let signer = Signer::from(key(SCHEME));
    let to_sign = ImageToSign::parse(image, signer.scheme(), &longer, false).unwrap();
    let signed = to_sign.for_buffer_of(1025).into_signed_bytes(&signer).unwrap();
    verify_image_bytes(&trust(SCHEME), &signed, Policy::new()).unwrap();
}

#[test]
fn the_protected_area_may_be_full_but_no_more() {
    let filler = vec![1; 65_535 - 4 - 4 - (4 + 897) + 1];
    let full = sign(SCHEME, &image_with(&[(0xa1, &filler[1..])], &[]), SignOptions::new());
    verify_image_bytes(&trust(SCHEME), &full.unwrap(), Policy::new()).unwrap();
    assert_eq!(refusal(&image_with(&[(0xa1, &filler)], &[])), ImageError::ProtectedAreaFull);
}

#[test]
fn each_refusal_has_its_reason() {
    let good = stored("unsigned");
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    assert_eq!([4, 8].map(|flag| refusal(&with(16, flag))), [ImageError::Encrypted; 2]);
    assert_eq!([2, 4, 8].map(|flag| refusal(&with(17, flag))), [ImageError::Compressed; 3]);
    for kind in 0x20..=0x25 {
        assert_eq!(refusal(&image_with(&[], &[(kind, &[1])])), ImageError::ClassicSignature);
    }
    assert_eq!(Error::from(ImageError::ClassicSignature).kind(), ErrorKind::Argument);
    let counter = (0x50, &[1, 0, 0, 0][..]);
    for (image, words) in [
        (b":020000040000FA".into(), "Intel HEX"),
        (b"\x7fELF".into(), "ELF"),
        (vec![0x96, 0xf3, 0xb8, 0x3d], "big-endian"),
        (vec![], "without MCUboot's header"),
        (with(16, 0x10), "not bootable"),
        (image_with(&[], &[counter]), "unsigned TLV 0x50,"),
        (with(8, 31), "header size"),
        (with(10, 16), "disagree"),
        (with(15, 0xff), "shorter"),
        (with(12, 0), "not where"),
        (with(40, 0), "hash does not match"),
        (with(good.len() - 36, 0xa1), "no hash"),
        (with(good.len() - 34, 31), "do not fill"),
        ([&good[..], b"notes"].concat(), "neither padding"),
        ([&good[..], &[0xff, 1], &[0xff; 900]].concat(), "neither padding"),
        (image_with(&[counter, counter], &[]), "repeated"),
        (image_with(&[], &[(0x12, &[0; 64])]), "repeated"),
        (image_with(&[(0x50, &[1])], &[]), "not 4 bytes"),
        (image_with(&[(0x50a0, &[0]), counter], &[]), "not the last"),
        (image_with(&[], &[(0x50a0, &[0])]), "not the last"),
    ] {
        assert!(refusal(&image).to_string().contains(words), "{words}: {}", refusal(&image));
    }
}

#[test]
fn a_statement_must_be_alone_and_have_the_image_s_counter_and_the_hook_s_digest() {
    let (key, trust) = (key(SCHEME), trust(SCHEME));
    let verdict_under = |digest: Digest, counter: u64, statements: usize| {
        let with = |file: &[u8]| image_with(&[(0x50, &[7, 0, 0, 0]), (0x50a0, file)], &[]);
        let file_about = |bytes: &[u8]| {
            let claims = Claims::new().purpose("firmware").counter(counter);
            let signed = key.sign(&Content::of(bytes, &[digest]), &claims).unwrap();
            file_of(&vec![&signed; statements])
        };
        let placeholder = file_about(b"");
        let draft = with(&placeholder);
        let image = with(&file_about(&draft[..draft.len() - PLAIN_BYTES - placeholder.len()]));
        verify_image_bytes(&trust, &image, Policy::new()).err().map(|error| error.kind())
    };
    for digest in [Digest::Blake3, Digest::Sha512] {
        assert_eq!(verdict_under(digest, 7, 1), Some(ErrorKind::InvalidSignature));
    }
    let verdict = |counter, statements| verdict_under(Digest::Sha256, counter, statements);
    assert_eq!(verdict(7, 1), None);
    assert_eq!([verdict(6, 1), verdict(8, 1)], [Some(ErrorKind::InvalidSignature); 2]);
    assert_eq!(verdict(7, 2), Some(ErrorKind::Malformed));
}

#[test]
fn a_statement_of_a_later_version_is_a_second_signer_too() {
    let signed = key(SCHEME).sign(&Content::of(b"", &[Digest::Sha256]), &Claims::new()).unwrap();
    let mut file = file_of(&[&signed; 2]);
    // The prefix is followed by the kind of statement, and then by its version.
    let last = file.windows(PREFIX.len()).rposition(|bytes| bytes == PREFIX).unwrap();
    file[last + PREFIX.len() + 1] = 0xff;
    let image = image_with(&[(0x50a0, &with_checksum(file))], &[]);
    let refusal = verify_image_bytes(&trust(SCHEME), &image, Policy::new()).unwrap_err();
    assert!(refusal.to_string().contains("more than one signer"), "{refusal}");
}

#[test]
fn an_image_is_read_from_its_file_and_a_placeholder_of_zeros_is_no_signature() {
    let (trust, path) = (trust(SCHEME), Path::new("tests/frozen/image/signed.bin"));
    verify_image(&trust, path, Policy::new(), &Unattended(None)).unwrap();
    let verdict = verify_image_bytes(&trust, &image_with(&[(0x50a0, &[0; 9])], &[]), Policy::new());
    assert_cause!(verdict, Cause::Image(ImageError::Unsigned));
}

#[test]
fn the_image_s_own_hash_keeps_its_algorithm() {
    let sha384: fn(&[u8]) -> Vec<u8> = |bytes| Sha384::digest(bytes).to_vec();
    for (kind, hash) in [(0x11, sha384), (0x12, |bytes| Sha512::digest(bytes).to_vec())] {
        let with_hash = |covered: &[u8]| {
            let length = hash(b"").len() as u8;
            [covered, &[0x07, 0x69, 8 + length, 0, kind, 0, length, 0], &hash(covered)].concat()
        };
        let unsigned = stored("unsigned");
        let image = with_hash(&unsigned[..unsigned.len() - PLAIN_BYTES]);
        let signed = sign(SCHEME, &image, SignOptions::new()).unwrap();
        assert_eq!(signed, with_hash(&signed[..signed.len() - 8 - hash(b"").len()]));
    }
}
