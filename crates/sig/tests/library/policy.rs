//! Each rule of a policy, on both sides.

use std::num::NonZeroUsize;

use crate::common::{file_of, frozen_key, with_checksum};
use petrel_sig::device::{SOLMAE_512, StoredKey};
use petrel_sig::frontend::{FlashKey, Rule};
use petrel_sig::{
    Claims, Content, Digest, ErrorKind, Insecure, KeyLimits, KeyStatus, Observer, Policy,
    Rejection, SignatureFile, SigningKey, Task, TrustStore, TrustedKey,
};
use sha2::{Digest as _, Sha256};

fn content() -> Content {
    Content::of(b"release", Digest::ALL)
}

/// A rejection, in a form that a test can write down.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Refused {
    /// The statement at this position breaks this rule.
    At(usize, Rule),
    UnknownSigner,
    /// Only this many signers passed.
    TooFewSigners(usize),
}

impl From<Rejection> for Refused {
    fn from(rejection: Rejection) -> Self {
        match (rejection.statement(), rejection.rule()) {
            (Some(position), rule) => Self::At(position, rule),
            (None, Rule::UnknownSigner) => Self::UnknownSigner,
            (None, Rule::TooFewSigners) => Self::TooFewSigners(rejection.signers()),
            (None, rule) => panic!("no statement breaks {rule:?}"),
        }
    }
}

fn verdict(
    policy: Policy,
    file: &[u8],
    keys: &[impl TrustedKey],
    content: &Content,
) -> Result<usize, Refused> {
    let pending = policy.check(SignatureFile::parse(file).unwrap(), keys)?;
    Ok(pending.finish(content)?.statements().count())
}

fn threshold(count: usize) -> Policy<'static> {
    Policy::new().threshold(NonZeroUsize::new(count).unwrap())
}

#[test]
fn name_purpose_and_counter_are_enforced() {
    let key = frozen_key("solmae-512");
    let claims = Claims::new().name(b"app").purpose("firmware").counter(5);
    let (file, keys) =
        (file_of(&[&key.sign(&content(), &claims).unwrap()]), [key.verifying_key().unwrap()]);
    let check = |policy| verdict(policy, &file, &keys, &content());
    let unnamed = Policy::new().purpose("firmware");
    assert_eq!(check(unnamed), Err(Refused::At(0, Rule::WrongName)));
    let firmware = unnamed.any_name();
    assert_eq!(check(firmware), Ok(1));
    assert_eq!(check(firmware.name(b"app").min_counter(5)), Ok(1));
    assert_eq!(check(Policy::new()), Err(Refused::At(0, Rule::WrongPurpose)));
    assert_eq!(check(firmware.name(b"ap")), Err(Refused::At(0, Rule::WrongName)));
    assert_eq!(check(firmware.min_counter(6)), Err(Refused::At(0, Rule::CounterTooLow)));
}

#[test]
fn both_digest_and_length_must_match() {
    let key = frozen_key("solmae-512");
    let (file, keys) = (
        file_of(&[&key.sign(&content(), &Claims::new()).unwrap()]),
        [key.verifying_key().unwrap()],
    );
    let check = |content: &Content| verdict(Policy::new(), &file, &keys, content);
    let with_length = |length| {
        Content::from_digest(Digest::Blake3, content().digest(Digest::Blake3).unwrap(), length)
            .unwrap()
    };
    assert_eq!(check(&with_length(7)), Ok(1));
    assert_eq!(check(&with_length(7 + (1 << 32))), Err(Refused::At(0, Rule::ContentChanged)));
    assert_eq!(
        check(&Content::of(b"rulease", Digest::ALL)),
        Err(Refused::At(0, Rule::ContentChanged))
    );
    assert_eq!(
        check(&Content::of(b"release", &[Digest::Sha512])),
        Err(Refused::At(0, Rule::DigestUnavailable))
    );
}

#[test]
fn every_byte_of_a_statement_is_signed() {
    for scheme in ["solmae-512", "solmae-1024+ed25519"] {
        let key = frozen_key(scheme);
        let file = file_of(&[&key
            .sign(&content(), &Claims::new().name(b"app").comment("hello"))
            .unwrap()]);
        let keys = [key.verifying_key().unwrap()];
        for place in 13..file.len() - 8 {
            let mut changed = file.clone();
            changed[place] ^= 1;
            let changed = with_checksum(changed);
            let passes = SignatureFile::parse(&changed)
                .is_ok_and(|file| Policy::new().any_name().check(file, &keys).is_ok());
            assert!(!passes, "{scheme}, byte {place}");
        }
    }
}

#[test]
fn a_threshold_counts_only_distinct_trusted_keys_that_pass() {
    let signers = ["solmae-512", "solmae-1024", "solmae-1024+ed25519"].map(frozen_key);
    let keys = signers.each_ref().map(|key| key.verifying_key().unwrap());
    let [a, b, c] = signers.each_ref().map(|key| key.sign(&content(), &Claims::new()).unwrap());
    let for_firmware = signers[1].sign(&content(), &Claims::new().purpose("firmware")).unwrap();
    let of_other_bytes =
        signers[1].sign(&Content::of(b"other", Digest::ALL), &Claims::new()).unwrap();
    let check = |count, statements: &[_], keys: &[_]| {
        verdict(threshold(count), &file_of(statements), keys, &content())
    };
    let only_one = Err(Refused::TooFewSigners(1));

    assert_eq!(check(2, &[&a, &c], &keys), Ok(2));
    assert_eq!(check(2, &[&a, &b, &c], &keys), Ok(3));
    assert_eq!(check(3, &[&a, &c], &keys), Err(Refused::TooFewSigners(2)));
    assert_eq!(check(2, &[&a; 64], &keys), only_one);
    assert_eq!(check(2, &[&a, &a], &[keys[0].clone(), keys[0].clone()]), only_one);
    assert_eq!(check(2, &[&a, &c], &keys[..2]), only_one);
    assert_eq!(check(1, &[&c], &keys[..2]), Err(Refused::UnknownSigner));
    assert_eq!(check(1, &[&c], &[]), Err(Refused::UnknownSigner));
    assert_eq!(check(2, &[&a, &for_firmware], &keys), Err(Refused::At(1, Rule::WrongPurpose)));
    assert_eq!(check(2, &[&a, &of_other_bytes], &keys), Err(Refused::At(1, Rule::ContentChanged)));
    assert_eq!(check(2, &[&of_other_bytes, &for_firmware, &b, &a], &keys), Ok(2));
}

#[test]
fn keys_of_one_scheme_are_told_apart() {
    let scheme = "ml-dsa-44".parse().unwrap();
    let signers =
        [1, 2].map(|n| SigningKey::from_seed(scheme, &[n; 32], Insecure::Refuse).unwrap());
    let keys = signers.each_ref().map(|key| key.verifying_key().unwrap());
    let file = file_of(&[&signers[1].sign(&content(), &Claims::new()).unwrap()]);
    assert_eq!(verdict(Policy::new(), &file, &keys, &content()), Ok(1));
    assert_eq!(verdict(Policy::new(), &file, &keys[..1], &content()), Err(Refused::UnknownSigner));
}

#[test]
fn keys_that_share_a_half_are_one_signer() {
    let (plain, other) = (frozen_key("solmae-512"), frozen_key("solmae-1024"));
    let hybrid = |seed: u8, half: &SigningKey| {
        let scheme = format!("{}+ed25519", half.scheme()).parse().unwrap();
        SigningKey::from_raw(scheme, &[&[seed; 32][..], &half.to_raw()].concat(), Insecure::Refuse)
            .unwrap()
    };
    let signers = |pair: [&SigningKey; 2]| {
        let [a, b] = pair.map(|key| key.sign(&content(), &Claims::new()).unwrap());
        verdict(
            threshold(1),
            &file_of(&[&a, &b]),
            &pair.map(|key| key.verifying_key().unwrap()),
            &content(),
        )
    };
    assert_eq!(signers([&plain, &hybrid(1, &plain)]), Ok(1));
    assert_eq!(signers([&hybrid(1, &plain), &hybrid(1, &other)]), Ok(1));
    assert_eq!(signers([&hybrid(1, &plain), &hybrid(2, &other)]), Ok(2));
}

#[test]
fn a_stored_key_that_is_damaged_or_unsound_is_named_as_the_cause() {
    let key = frozen_key("solmae-512");
    let file = file_of(&[&key.sign(&content(), &Claims::new()).unwrap()]);
    let exported = FlashKey::from_public(key.public_key(), Insecure::Refuse).unwrap();
    let check = |bytes: &[u8], file: &[u8]| {
        let stored = StoredKey::new(&SOLMAE_512, bytes).unwrap();
        verdict(Policy::new(), file, &[stored], &content())
    };
    let mut bytes = exported.as_bytes().to_vec();
    assert_eq!(check(&bytes, &file), Ok(1));
    let mut forged = file.clone();
    forged[file.len() - 100] ^= 1;
    let invalid = Refused::At(0, Rule::InvalidSignature);
    assert_eq!(check(&bytes, &with_checksum(forged)), Err(invalid));
    bytes[161..].fill(0xff);
    assert_eq!(check(&bytes, &file), Err(Refused::At(0, Rule::KeyUnreadable)));

    // The header now pins the unsound body, and the statement names that key.
    let pin = Sha256::digest(&bytes[160..]);
    bytes[64..128].copy_from_slice(&[pin, pin].concat());
    let unsound = StoredKey::new(&SOLMAE_512, &bytes).unwrap().header().fingerprint();
    let mut renamed = file.clone();
    let signer = file.windows(32).position(|it| it == key.fingerprint().as_bytes()).unwrap();
    renamed[signer..][..32].copy_from_slice(unsound.as_bytes());
    let malformed = Refused::At(0, Rule::KeyMalformed);
    assert_eq!(check(&bytes, &with_checksum(renamed)), Err(malformed));
}

#[test]
fn a_borrowed_key_gives_the_verdicts_of_its_owner() {
    let signer = frozen_key("solmae-512");
    let key = signer.verifying_key().unwrap();
    let mut file = file_of(&[&signer.sign(&content(), &Claims::new().name(b"app")).unwrap()]);
    let policy = Policy::new().any_name();
    assert_eq!(verdict(policy, &file, &[&key], &content()), Ok(1));
    let name = file.windows(3).position(|bytes| bytes == b"app").unwrap();
    file[name] ^= 1;
    let forged = with_checksum(file);
    let borrowed = verdict(policy, &forged, &[&key], &content());
    assert!(borrowed.is_err());
    assert_eq!(borrowed, verdict(policy, &forged, &[key], &content()));
}

const THREE: [&str; 3] = ["solmae-512", "solmae-1024", "ml-dsa-44"];

/// A file with one statement of each of three keys, and those keys.
fn signed_by_three(claims: [Claims; 3]) -> (Vec<u8>, [petrel_sig::VerifyingKey; 3]) {
    let keys = THREE.map(frozen_key);
    let signed = [0, 1, 2].map(|at| keys[at].sign(&content(), &claims[at]).unwrap());
    (file_of(&signed.each_ref()), keys.map(|key| key.verifying_key().unwrap()))
}

#[test]
fn limits_bind_only_the_key_that_they_name() {
    let (file, keys) = signed_by_three([Claims::new().counter(5); 3]);
    let second = |status| KeyLimits::new(keys[1].fingerprint(), status);
    let check = |count, limits: &[_]| {
        verdict(threshold(count).allow_retired().limits(limits), &file, &keys, &content())
    };
    let retired = [second(KeyStatus::Retired(5))];
    let by_default = verdict(threshold(3).limits(&retired), &file, &keys, &content());
    assert_eq!(by_default, Err(Refused::At(1, Rule::KeyRetired)));
    let active = second(KeyStatus::Active);
    for allowed in [active, active.purposes("git file"), second(KeyStatus::Retired(5))] {
        assert_eq!(check(3, &[allowed]), Ok(3));
    }
    for (limits, rejection) in [
        (second(KeyStatus::Retired(4)), Refused::At(1, Rule::KeyRetired)),
        (second(KeyStatus::Revoked), Refused::At(1, Rule::KeyRevoked)),
        (active.purposes("files fil"), Refused::At(1, Rule::PurposeNotAllowed)),
        (second(KeyStatus::Retired(5)).purposes("git"), Refused::At(1, Rule::PurposeNotAllowed)),
    ] {
        assert_eq!(check(3, &[limits]), Err(rejection));
        assert_eq!(check(3, &[active, limits, active]), Err(rejection));
        assert_eq!(check(2, &[limits]), Ok(2));
    }
}

#[test]
fn a_revoked_key_is_named_though_absent_and_does_not_hide_changed_content() {
    let (file, keys) = signed_by_three([Claims::new(); 3]);
    let revoked = [KeyLimits::new(keys[0].fingerprint(), KeyStatus::Revoked)];
    let check =
        |count, content| verdict(threshold(count).limits(&revoked), &file, &keys[1..], &content);
    assert_eq!(check(3, content()), Err(Refused::At(0, Rule::KeyRevoked)));
    let changed = Content::of(b"rulease", Digest::ALL);
    assert_eq!(check(2, changed), Err(Refused::At(1, Rule::ContentChanged)));
}

#[test]
fn an_age_is_bounded_on_both_sides() {
    const SIGNED: u64 = 1_000_000;
    let (file, keys) = signed_by_three([Claims::new().time(SIGNED); 3]);
    let check = |policy| verdict(policy, &file, &keys[..1], &content());
    let at = |now| check(Policy::new().max_age(60).at(now));
    assert_eq!([at(SIGNED - 86_400), at(SIGNED), at(SIGNED + 60)], [Ok(1); 3]);
    assert_eq!([at(SIGNED + 61), at(u64::MAX)], [Err(Refused::At(0, Rule::Stale)); 2]);
    assert_eq!([at(SIGNED - 86_401), at(0)], [Err(Refused::At(0, Rule::PostDated)); 2]);
    assert_eq!(check(Policy::new().max_age(u64::MAX)), Err(Refused::At(0, Rule::Stale)));
    assert_eq!(check(Policy::new().at(0)), Ok(1));
    let minute = Policy::new().max_age(std::time::Duration::from_millis(60_999));
    assert_eq!([60, 61].map(|age| check(minute.at(SIGNED + age)).is_ok()), [true, false]);
}

#[test]
fn the_agreed_counter_is_the_highest_that_a_threshold_reaches() {
    for (counters, agreed) in
        [([7, u64::MAX, 7], [u64::MAX, 7, 7]), ([0, 7, 8], [8, 7, 0]), ([8, 7, 0], [8, 7, 0])]
    {
        let (file, keys) = signed_by_three(counters.map(|counter| Claims::new().counter(counter)));
        for (count, agreed) in (1..).zip(agreed) {
            let pending = threshold(count).check(SignatureFile::parse(&file).unwrap(), &keys);
            let verified = pending.unwrap().finish(&content()).unwrap();
            assert_eq!(verified.agreed_counter(), agreed);
            assert_eq!(verified.counter(), agreed);
        }
    }
}

#[test]
fn a_purpose_that_no_statement_can_have_is_no_valid_policy() {
    assert!(Policy::new().purpose("firmware").validate().is_ok());
    assert!(Policy::new().purpose("two words").validate().is_err());
}

#[test]
fn too_few_statements_are_refused_before_any_content_is_asked_for() {
    let (file, keys) = signed_by_three([Claims::new(); 3]);
    let length_to_read = |count| {
        let pending = threshold(count).check(SignatureFile::parse(&file).unwrap(), &keys);
        pending.map(|pending| pending.longest_signed_length()).map_err(Refused::from)
    };
    assert_eq!(length_to_read(3), Ok(content().length()));
    assert_eq!(length_to_read(4), Err(Refused::TooFewSigners(3)));
}

#[test]
fn the_first_key_at_fault_is_blamed_by_its_statement_that_came_furthest() {
    let signers = ["solmae-512", "solmae-1024"].map(frozen_key);
    let keys = signers.each_ref().map(|key| key.verifying_key().unwrap());
    let [for_git, too_old, other_too_old] =
        [(0, "git"), (0, "file"), (1, "file")].map(|(at, purpose)| {
            signers[at].sign(&content(), &Claims::new().purpose(purpose)).unwrap()
        });
    let blamed = |second| {
        verdict(Policy::new().min_counter(1), &file_of(&[&for_git, second]), &keys, &content())
    };
    assert_eq!(blamed(&too_old), Err(Refused::At(1, Rule::CounterTooLow)));
    assert_eq!(blamed(&other_too_old), Err(Refused::At(0, Rule::WrongPurpose)));
    assert_eq!(blamed(&for_git), Err(Refused::At(0, Rule::WrongPurpose)));
}

/// Fails the test if a file of 1 MiB or more is hashed.
struct OnlySmallFiles;

impl Observer for OnlySmallFiles {
    fn progress(&self, _: Task, _: u64, total: u64) {
        assert!(total < 1 << 20);
    }
}

#[test]
fn a_file_is_refused_if_it_grew_by_a_byte_or_by_so_much_that_it_is_not_read() {
    let (key, observer) = (frozen_key("solmae-512"), &OnlySmallFiles);
    let (trust, folder) =
        (TrustStore::from_iter(key.verifying_key()), tempfile::tempdir().unwrap());
    let path = folder.path().join("app");
    for signed_length in [0, 7] {
        let signed = key
            .sign(&Content::of(&vec![0; signed_length], Digest::ALL), &Claims::new().name(b"app"));
        std::fs::write(folder.path().join("app.pqsig"), file_of(&[&signed.unwrap()])).unwrap();
        for length in [0, 1, 7, 8, 2 << 20] {
            std::fs::File::create(&path).unwrap().set_len(length).unwrap();
            let verdict = trust.verify_file(&path, None, Policy::new(), observer);
            let expected = (length != signed_length as u64).then_some(ErrorKind::ContentChanged);
            assert_eq!(verdict.err().map(|error| error.kind()), expected, "{length}");
        }
    }
}
