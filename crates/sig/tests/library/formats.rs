//! The bytes are those of docs/spec/formats.md, and all damage to them is noticed.

use crate::common::{
    PREFIX, assert_cause, file_of, framed, frozen, frozen_key, statement_of, string, unlocked,
    with_checksum,
};
use petrel_sig::frontend::{Cause, FileKind, armour};
use petrel_sig::{
    Claims, Content, Digest, FormatError, Insecure, LockedKey, PublicKeyFile, Request,
    SignatureFile, Signatures, SigningKey,
};
use petrel_testkit::SeededRng;
use sha2::{Digest as _, Sha256};

fn binary(name: &str) -> Vec<u8> {
    armour::decode(&frozen(name)).unwrap().to_vec()
}

#[test]
fn key_files_and_fingerprints_are_as_documented() {
    let key = frozen_key("solmae-1024+ed25519");
    let (name, raw) = (string(1, b"solmae-1024+ed25519"), key.public_key().as_raw());
    let material = Sha256::digest(&raw[32..]);
    let fingerprint =
        Sha256::digest([b"Petrel fingerprint", &name[..], &raw[..32], &material].concat());
    assert_eq!(key.fingerprint().to_string(), hex::encode(fingerprint));
    assert_eq!(
        binary("solmae-1024+ed25519.pub"),
        framed(b'P', &[&name[..], &string(4, raw)].concat())
    );
    let body = [&name[..], &fingerprint, &[0], &string(4, &key.to_raw()), &string(4, b"")].concat();
    assert_eq!(binary("solmae-1024+ed25519.key"), framed(b'K', &body));
}

/// A statement about "abc", with the given digest field and texts.
fn statement(key: &SigningKey, digest: &[u8], [purpose, name, comment]: [&[u8]; 3]) -> Vec<u8> {
    let numbers = [3u64, 7, 9].map(u64::to_le_bytes);
    let texts = [string(1, purpose), string(2, name), string(2, comment)].concat();
    [
        PREFIX,
        &[1, 1],
        &string(1, b"solmae-512"),
        key.fingerprint().as_bytes(),
        digest,
        numbers.as_flattened(),
        &texts,
    ]
    .concat()
}

fn entry(message: &[u8], signature: &[u8]) -> Vec<u8> {
    [string(2, message), string(4, signature)].concat()
}

#[test]
fn signature_files_are_as_documented() {
    let key = frozen_key("solmae-512");
    let claims = Claims::new().purpose("p").name(b"n\xff").comment("c").counter(7).time(9);
    let signed = key.sign(&Content::of(b"abc", &[Digest::Sha256]), &claims).unwrap();
    let message =
        statement(&key, &[&[3, 32], &Sha256::digest(b"abc")[..]].concat(), [b"p", b"n\xff", b"c"]);
    let signature = statement_of(&signed).signature();
    assert_eq!(file_of(&[&signed]), framed(b'S', &entry(&message, signature)));
    let bare = petrel_solmae::VerifyingKey::<petrel_solmae::Solmae512>::from_bytes(
        key.public_key().as_raw(),
    );
    assert_eq!(bare.unwrap().verify(&message, signature), Ok(()));
}

#[test]
fn each_limit_of_a_statement_holds_on_both_sides() {
    let key = frozen_key("solmae-512");
    let parses = |message: &[u8]| SignatureFile::parse(&framed(b'S', &entry(message, b""))).is_ok();
    let blake3 = [&[1, 32][..], &[0; 32]].concat();
    let long = [b'a'; 4097];
    for (texts, valid) in [
        ([&long[..64], &long[..4096], &long[..4096]], true),
        ([&long[..65], b"", b""], false),
        ([&b""[..], b"", b""], false),
        ([&b"a b"[..], b"", b""], false),
        ([&b"a"[..], &long, b""], false),
        ([&b"a"[..], b"", &long], false),
        ([&b"a"[..], b"\n\x1b\xff", b""], true),
        ([&b"a"[..], b"", b"\x1b"], false),
        ([&b"a"[..], b"", "\u{9b}".as_bytes()], false),
    ] {
        assert_eq!(parses(&statement(&key, &blake3, texts)), valid, "{texts:?}");
        let [purpose, _, comment] = texts.map(|text| str::from_utf8(text).unwrap_or(""));
        let claims = Claims::new().purpose(purpose).name(texts[1]).comment(comment);
        assert_eq!(key.sign(&Content::of(b"", Digest::ALL), &claims).is_ok(), valid);
    }
    let texts = [&b"a"[..], b"", b""];
    assert!(!parses(&statement(&key, &blake3, [b"a", b"", b"\xff"])));
    assert!(!parses(&statement(&key, &[1, 1, 0], texts)), "a short digest");
    assert!(parses(&statement(&key, &[200, 1, 0], texts)), "a later release's digest");
    let good = statement(&key, &blake3, texts);
    assert!(!parses(&[&good[..], &[0]].concat()));
    // The prefix, and a letter of the scheme.
    for place in [0, 15, 19] {
        let mut changed = good.clone();
        changed[place] ^= 0x20;
        assert!(!parses(&changed), "byte {place}");
    }
    assert!(key.sign(&Content::of(b"", &[]), &Claims::new()).is_err());
}

#[test]
fn a_statement_and_a_request_name_their_project_as_documented() {
    let (key, content) = (frozen_key("solmae-512"), Content::of(b"abc", &[Digest::Sha256]));
    let digest = [&[3, 32], &Sha256::digest(b"abc")[..]].concat();
    let mut start = statement(&key, &digest, [b"p", b"", b""]);
    start[17] = 2;
    let parses = |message: &[u8]| SignatureFile::parse(&framed(b'S', &entry(message, b""))).is_ok();
    let claims = Claims::new().purpose("p").counter(7).time(9);
    let plain = Request::new(&content, Digest::Sha256, &claims).unwrap().to_text();
    let plain = armour::decode(plain.as_bytes()).unwrap();
    let request =
        |tail: &[u8]| Request::parse(&framed(b'R', &[&plain[13..plain.len() - 8], tail].concat()));
    for project in ["a", "zoë", &"x".repeat(128)] {
        let (claims, field) = (claims.project(project), string(1, project.as_bytes()));
        let message = [&start[..], &field].concat();
        let signed = key.sign(&content, &claims).unwrap();
        assert_eq!(
            (statement_of(&signed).message(), statement_of(&signed).claims()),
            (&message[..], claims)
        );
        assert!(parses(&message) && !parses(&[&message[..], &[0]].concat()));
        assert_eq!(
            request(&field).unwrap(),
            Request::new(&content, Digest::Sha256, &claims).unwrap()
        );
        assert_eq!(request(&field).unwrap().claims().project, project);
    }
    for tail in [&string(1, b""), &string(1, &[b'x'; 129]), &string(1, b"\xff"), &vec![2, b'a']] {
        assert!(!parses(&[&start[..], tail].concat()) && request(tail).is_err(), "{tail:?}");
    }
    assert!(!parses(&start), "version 2 with no project");
    start[17] = 1;
    assert!(!parses(&[&start[..], &string(1, b"a")].concat()), "version 1 with a project");
    assert!(key.sign(&content, &claims.project(&"x".repeat(129))).is_err());
}

#[test]
fn a_merge_keeps_a_keys_renewed_statement_in_either_order() {
    let (key, content) = (frozen_key("solmae-512"), Content::of(b"abc", &[Digest::Sha256]));
    let [old, renewed] = [1, 2].map(|time| key.sign(&content, &Claims::new().time(time)).unwrap());
    for (mut first, second) in [(old.clone(), &renewed), (renewed.clone(), &old)] {
        first.merge(second).unwrap();
        assert_eq!(first, renewed);
    }
}

#[test]
fn a_later_releases_statement_is_skipped_and_kept() {
    let file = binary("solmae-512.pqsig");
    let signed = SignatureFile::parse(&file).unwrap().statements().next().unwrap();
    for kind_and_version in [[1, 3], [9, 1]] {
        let newer = entry(&[PREFIX, &kind_and_version, b"anything"].concat(), b"a signature");
        let both = framed(b'S', &[&newer, &file[13..file.len() - 8]].concat());
        let parsed = SignatureFile::parse(&both).unwrap();
        assert_eq!(
            (parsed.statements().collect::<Vec<_>>(), parsed.newer_statements()),
            (vec![signed], 1)
        );
        let mut merged = Signatures::parse(&both).unwrap();
        merged.merge(&Signatures::parse(&file).unwrap()).unwrap();
        assert_eq!(merged.to_bytes(), both);
        assert_cause!(Signatures::parse(&file).unwrap().merge(&merged), Cause::NewerStatement);
    }
}

#[test]
fn statements_are_joined_up_to_the_size_of_a_file_that_can_be_read() {
    let file = binary("solmae-512.pqsig");
    let message = SignatureFile::parse(&file).unwrap().statements().next().unwrap().message();
    let room = (32 << 20) - framed(b'S', &entry(message, b"")).len();
    for (length, fits) in [(room, true), (room + 1, false)] {
        let large = framed(b'S', &entry(message, &vec![0; length]));
        let joined = Signatures::new(SignatureFile::parse(&large).unwrap().statements());
        assert_eq!(joined.is_ok(), fits);
    }
}

#[test]
fn a_file_holds_one_to_64_statements() {
    let file = binary("solmae-512.pqsig");
    let signed = SignatureFile::parse(&file).unwrap().statements().next().unwrap();
    for (count, valid) in [(0, false), (1, true), (64, true), (65, false)] {
        assert_eq!(Signatures::new(vec![signed; count]).is_ok(), valid);
        let by_hand = framed(b'S', &file[13..file.len() - 8].repeat(count));
        let parsed = SignatureFile::parse(&by_hand).map(|file| file.statements().count());
        assert_eq!(parsed.ok(), valid.then_some(count));
    }
}

#[test]
fn every_changed_bit_and_length_is_noticed() {
    for name in ["solmae-512.pub", "solmae-512.key", "solmae-512+ed25519.key", "solmae-512.pqsig"] {
        let file = binary(name);
        for bit in 0..8 * file.len() {
            let mut changed = file.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!(FileKind::of(&changed).is_err(), "{name}, bit {bit}");
        }
        assert!((0..file.len()).all(|length| FileKind::of(&file[..length]).is_err()));
        assert!(FileKind::of(&[&file[..], &[0]].concat()).is_err());
    }
}

#[test]
fn every_changed_character_of_the_armour_is_noticed() {
    for name in ["solmae-512.pub", "solmae-512.key"] {
        let text = frozen(name);
        for place in (0..text.len()).filter(|&place| !text[place].is_ascii_whitespace()) {
            let (mut changed, mut cut) = (text.clone(), text.clone());
            changed[place] = if text[place] == b'A' { b'B' } else { b'A' };
            cut.remove(place);
            for damaged in [changed, cut] {
                assert!(
                    armour::decode(&damaged).and_then(|bytes| Ok(FileKind::of(&bytes)?)).is_err(),
                    "{name} at {place}"
                );
            }
        }
    }
}

#[test]
fn a_later_version_or_scheme_is_reported_as_such() {
    let mut file = binary("solmae-512.pub");
    file[8] = 2;
    assert_eq!(FileKind::of(&with_checksum(file)), Err(FormatError::UnknownVersion(2)));
    let later = framed(b'P', &[string(1, b"later-1"), string(4, b"key")].concat());
    assert_cause!(PublicKeyFile::parse(&later), Cause::UnknownScheme(name) if name == "later-1");
}

#[test]
fn a_signature_is_found_at_the_start_of_erased_flash() {
    let file = binary("solmae-512.pqsig");
    let slot = [&[0][..], &file, &[0xff; 100]].concat();
    assert!(SignatureFile::parse(&slot[1..]).is_err());
    assert_eq!(SignatureFile::parse_prefix(&slot[1..]).unwrap().statements().count(), 1);
    assert!(SignatureFile::parse_prefix(&slot[1..file.len()]).is_err());
}

#[test]
fn the_cost_of_a_passphrase_is_capped_before_any_work() {
    let file = binary("solmae-512+ed25519.key");
    let costs = 13 + 19 + 32 + 1;
    assert_eq!(file[costs..costs + 12], *[65536u32, 3, 4].map(u32::to_le_bytes).as_flattened());
    for (field, value, valid) in [
        (0, 1 << 20, true),
        (0, (1 << 20) + 1, false),
        (0, 31, false),
        (1, 16, true),
        (1, 17, false),
        (1, 0, false),
        (2, 16, true),
        (2, 17, false),
        (2, 0u32, false),
    ] {
        let mut changed = file.clone();
        changed[costs + 4 * field..][..4].copy_from_slice(&value.to_le_bytes());
        assert_eq!(LockedKey::parse(&with_checksum(changed)).is_ok(), valid, "{field}: {value}");
    }
}

#[test]
fn a_secret_key_under_another_fingerprint_is_refused() {
    let changed = |name: &str| {
        let mut file = binary(name);
        file[13 + 19 + 5] ^= 1;
        unlocked(&with_checksum(file), Insecure::Refuse)?.signing_key()
    };
    assert_cause!(changed("solmae-512+ed25519.key"), Cause::WrongPassphrase);
    assert!(changed("solmae-512.key").unwrap_err().to_string().contains("fingerprint"));
}

#[test]
fn changed_bodies_with_sound_checksums_parse_to_themselves_or_not_at_all() {
    let mut rng = SeededRng::new(1);
    let files =
        ["solmae-512.pub", "solmae-512.key", "solmae-512+ed25519.key", "cosigned.bin"].map(binary);
    let mut parsed = 0;
    for original in files.iter().cycle().take(20_000) {
        let mut body = original[13..original.len() - 8].to_vec();
        let place = rng.below(160);
        match rng.below(3) {
            0 => body[place] = rng.array::<1>()[0],
            1 => body.insert(place, rng.array::<1>()[0]),
            _ => body.truncate(place * 4),
        }
        let file = framed(original[7], &body);
        let again = match original[7] {
            b'P' => PublicKeyFile::parse(&file).ok().map(|key| key.to_binary()),
            b'K' => LockedKey::parse(&file)
                .ok()
                .map(|key| armour::decode(key.to_text().as_bytes()).unwrap().to_vec()),
            _ => SignatureFile::parse(&file).ok().and_then(|file| {
                let is_whole = file.newer_statements() == 0;
                is_whole
                    .then(|| Signatures::new(file.statements()).unwrap().binary(true).to_bytes())
            }),
        };
        parsed += usize::from(again.is_some());
        assert!(again.is_none_or(|again| again == file));
    }
    assert!((2000..10_000).contains(&parsed), "{parsed}");
}
