//! The text form says what is wrong with a file.

use petrel_sig::frontend::{FileKind, armour};
use petrel_sig::{FormatError, Insecure, KeyRing, LockedKey, Signatures};

use crate::common::{frozen, malformed};

#[track_caller]
fn assert_says(file: &[u8], words: &str) {
    let error = armour::decode(file).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_foreign_file_is_named() {
    for (file, words) in [
        (&b" \n"[..], "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"\xff\xfeh\0i\0", "text without"),
        (b"P\0E\0T\0R\0E\0L\0", "UTF-16"),
        (b"<!DOCTYPE html>", "HTML"),
        (b"<html>", "HTML"),
        (b"<?xml", "XML"),
        (b"BEGIN PETREL", "BEGIN line is missing"),
        (b"-----END PETREL", "BEGIN line is missing"),
        (b"untrusted comment: a", "minisign"),
        (b"version https://git-lfs", "LFS"),
        (b"-----BEGIN PGP", "OpenPGP"),
        (b"-----BEGIN OPENSSH PRIVATE KEY", "SSH"),
        (b"-----BEGIN SSH SIGNATURE", "SSH"),
        (b"ssh-rsa AAAAB3NzaC1", "SSH"),
        (b"ssh-ed25519 AAAAC3NzaC1", "SSH"),
        (b"ecdsa-sha2-nistp256 AAAAE2VjZHNh", "SSH"),
        (b"a\0", "binary"),
        (b"a\xff", "binary"),
        (b"hello", "text without"),
    ] {
        assert_says(file, words);
    }
}

#[test]
fn damage_to_the_text_is_named() {
    let good = String::from_utf8(frozen("solmae-512.pub")).unwrap();
    let first_line = format!("{}\n", good.lines().nth(1).unwrap());
    for (text, words) in [
        (good.repeat(2), "several"),
        (good.replace("PUBLIC", "SECRET"), "label does not match"),
        (good.replace("PUBLIC", "OTHER"), "unknown label"),
        (format!("My key: {}", good.replace("PUBLIC", "LISTED")), "trust file"),
        (good.replacen("PUBLIC", "SECRET", 1), "END line does not match"),
        (good.replace(&first_line, ""), "first line is missing"),
        (good.replace(&first_line, &format!(">{first_line}")), "not Base64"),
        (good.replace(&first_line, &format!("+{first_line}")), "lost, gained or changed"),
    ] {
        assert_says(text.as_bytes(), words);
    }
}

#[test]
fn a_binary_file_of_the_wrong_length_or_kind_is_named() {
    let good = frozen("cosigned.bin");
    let says = |file: &[u8], word| FileKind::of(file).unwrap_err().to_string().contains(word);
    assert!(
        says(&good[..good.len() - 1], "shorter") && says(&[&good[..], &[0]].concat(), "longer")
    );
    let (expected, found) = (FileKind::SecretKey, FileKind::Signature);
    let wrong_kind = FormatError::WrongKind { expected, found };
    assert_eq!(malformed(LockedKey::parse(&good)), wrong_kind.into());
    let key = armour::decode(&frozen("solmae-512.pub")).unwrap();
    let wrong_kind = FormatError::WrongKind { expected: found, found: FileKind::PublicKey };
    assert_eq!(petrel_sig::SignatureFile::parse(&key).err(), Some(wrong_kind));
    assert_eq!(armour::encode(&key).unwrap().as_bytes(), frozen("solmae-512.pub"));
}

#[test]
fn a_key_without_its_begin_line_is_not_skipped_in_a_list_of_keys() {
    let good = String::from_utf8(frozen("solmae-512.pub")).unwrap();
    let text = format!("{good}{}", good.split_once('\n').unwrap().1);
    let error = KeyRing::parse(text.as_bytes(), Insecure::Refuse).unwrap_err().to_string();
    assert!(error.contains("BEGIN line is missing"), "{error}");
    assert_eq!(armour::decode(text.as_bytes()), armour::decode(good.as_bytes()));
}

#[test]
fn a_signature_file_is_written_in_the_form_that_it_was_read_in() {
    let binary = frozen("cosigned.bin");
    let text = armour::encode(&binary).unwrap();
    for stored in [&binary[..], text.as_bytes()] {
        assert_eq!(Signatures::parse(stored).unwrap().to_bytes(), stored);
    }
}
