//! Moving, splitting and restoring a stateful key, and the files that its store keeps.

use std::string::ToString;
use std::{format, fs};

use super::{
    Machine, SILENT, XMSS, count, frozen, part_of, state_error, with_checksum, xmss_index,
};
use crate::error::Cause;
use crate::formats::{MAX_FILE_BYTES, Malformed, armour};
use crate::keys::KeyRewrite;
use crate::stateful::error::StateError;
use crate::stateful::{StateStore, StatefulSecret, cache_tree};
use crate::{Insecure, LockedKey};

fn sign(machine: &Machine, name: &str) -> u32 {
    xmss_index(machine.load(name).sign_raw(b"").unwrap())
}

fn split(machine: &Machine, from: &str, indices: u64, to: &str) {
    let part = part_of(&machine.store(from), indices).unwrap();
    fs::write(machine.path(to), part.to_text().as_bytes()).unwrap();
}

fn record(machine: &Machine) -> std::path::PathBuf {
    machine.path("records").join(machine.public.fingerprint().to_string())
}

#[test]
fn a_restored_key_is_refused_until_it_has_passed_its_record() {
    let machine = Machine::with_key(XMSS);
    assert_eq!(machine.store("key").advance(4).unwrap(), 4..1024);
    fs::copy(machine.path("key"), machine.path("backup")).unwrap();
    assert_eq!([(); 3].map(|()| sign(&machine, "key")), [4, 5, 6]);
    let (backup, behind) = (machine.store("backup"), StateError::BehindRecord { by: 3 });
    for result in [backup.unused(), backup.adopt(), backup.advance(2)] {
        assert_eq!(state_error(result), behind);
    }
    assert_eq!(state_error(part_of(&backup, 1)), behind);
    assert_eq!(backup.advance(3).unwrap(), 7..1024);
    assert_eq!(state_error(backup.advance(1018)), StateError::TooMany { most: 1017 });
    assert_eq!(backup.advance(1017).unwrap(), 1024..1024);
    assert_eq!(part_of(&backup, 1).unwrap_err().kind(), crate::ErrorKind::Exhausted);
}

#[test]
fn a_key_without_a_record_signs_only_once_adopted() {
    let machine = Machine::with_key(XMSS);
    fs::remove_dir_all(machine.path("records")).unwrap();
    machine.store("key").advance(1).unwrap();
    assert_eq!(state_error(machine.load("key").sign_raw(b"")), StateError::NoRecord);
    assert_eq!(machine.store("key").adopt().unwrap(), 1..1024);
    assert_eq!(sign(&machine, "key"), 1);
}

#[test]
fn a_released_key_and_its_older_copy_stay_refused_until_the_latest_is_adopted() {
    let machine = Machine::with_key(XMSS);
    fs::copy(machine.path("key"), machine.path("backup")).unwrap();
    let store = machine.store("key");
    store.advance(2).unwrap();
    assert_eq!(store.release().unwrap(), 2..1024);
    assert_eq!(state_error(store.unused()), StateError::Released);
    assert_eq!(state_error(machine.store("backup").adopt()), StateError::BehindRelease { by: 2 });
    store.adopt().unwrap();
    assert_eq!(sign(&machine, "key"), 2);
}

#[test]
fn reservations_double_until_the_expected_signatures_are_covered() {
    let machine = Machine::with_key(XMSS);
    let mut store = machine.store("key");
    store.expect(11);
    let reserved = [(); 6].map(|()| store.reserve(machine.public.fingerprint(), count(1)).unwrap());
    assert_eq!(reserved, [0..1, 1..2, 2..4, 4..8, 8..11, 11..12]);
}

#[test]
fn a_key_is_replaced_under_its_lock() {
    let (machine, other) = (Machine::with_key(XMSS), frozen("solmae-512.key"));
    let (lock, _) = KeyRewrite::begin(&machine.path("key"), SILENT).unwrap();
    lock.commit(&LockedKey::parse(&other).unwrap()).unwrap();
    assert_eq!(fs::read(machine.path("key")).unwrap(), other);
}

#[test]
fn parts_sign_side_by_side_and_the_record_says_so() {
    let machine = Machine::with_key(XMSS);
    let too_many = part_of(&machine.store("key"), 1024);
    assert_eq!(state_error(too_many), StateError::TooMany { most: 1023 });
    split(&machine, "key", 10, "part");
    let stored = LockedKey::parse(&fs::read(machine.path("part")).unwrap()).unwrap();
    assert_eq!(stored.unused_indices(), Some(0..10));
    assert_eq!(sign(&machine, "key"), 10);
    assert_eq!(state_error(machine.store("part").unused()), StateError::NoRecord);
    machine.store("part").adopt().unwrap();
    assert_eq!(["part", "key", "part"].map(|name| sign(&machine, name)), [0, 11, 1]);
    let text = fs::read_to_string(record(&machine)).unwrap();
    let expected = "\nunused 2 10\nunused 12 1024\nsigned 10 12\nsigned 0 2\ncheck ";
    assert!(text.starts_with("petrel-record 2\nfolder ") && text.contains(expected), "{text}");
}

#[test]
fn a_part_that_overlaps_what_was_signed_here_is_refused() {
    let (here, elsewhere) = (Machine::with_key(XMSS), Machine::with_key(XMSS));
    sign(&here, "key");
    split(&elsewhere, "key", 10, "part");
    fs::copy(elsewhere.path("part"), here.path("part")).unwrap();
    assert_eq!(state_error(here.store("part").adopt()), StateError::BehindRecord { by: 1 });
}

#[test]
fn a_damaged_or_unreadable_record_stops_the_key() {
    let machine = Machine::with_key(XMSS);
    sign(&machine, "key");
    let (path, store) = (record(&machine), machine.store("key"));
    let good = fs::read(&path).unwrap();
    for place in 0..good.len() {
        fs::write(&path, [&good[..place], &[good[place] ^ 1], &good[place + 1..]].concat())
            .unwrap();
        let error = store.adopt().unwrap_err();
        assert!(matches!(error.cause(), Cause::DamagedRecord(named) if *named == path));
    }
    fs::File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(matches!(store.adopt().unwrap_err().cause(), Cause::Read(_)));
}

#[test]
fn a_record_that_cannot_be_written_costs_no_index() {
    let machine = Machine::with_key(XMSS);
    // A folder takes the name under which the record is staged.
    let staged = format!("records/.petrel-{}", machine.public.fingerprint());
    fs::create_dir(machine.path(&staged)).unwrap();
    assert!(machine.load("key").sign_raw(b"").is_err());
    assert_eq!(machine.store("key").unused().unwrap(), 0..1024);
}

#[test]
fn indices_outside_the_tree_do_not_parse() {
    let good = armour::decode(&frozen("xmss-sha2-10-256.key")).unwrap().to_vec();
    for (range, valid) in [([1024u64, 1024], true), ([0, 1025], false), ([6, 5], false)] {
        let mut file = good.clone();
        file[good.len() - 8 - 48..][..16]
            .copy_from_slice(range.map(u64::to_le_bytes).as_flattened());
        assert_eq!(LockedKey::parse(&with_checksum(file)).is_ok(), valid, "{range:?}");
    }
}

#[test]
fn a_lost_tree_is_cached_again_but_never_over_a_key() {
    let machine = Machine::with_key(XMSS);
    let (store, path) = (machine.store("key"), machine.path("key.tree"));
    let tree = fs::read(&path).unwrap();
    assert_eq!(store.cached_secret().unwrap().seed(), &[7; 32]);
    let restore = |seed| {
        StatefulSecret::with_tree(XMSS.parse().unwrap(), seed, tree.clone(), Insecure::Refuse)
    };
    assert_eq!(state_error(restore(&[2; 32])), StateError::InvalidTree);

    let key = frozen("solmae-512.key");
    for (occupant, afterwards) in [(&tree[1..], &tree), (&key[..], &key)] {
        fs::write(&path, occupant).unwrap();
        assert_eq!(state_error(store.cached_secret()), StateError::InvalidTree);
        cache_tree(&machine.path("key"), &restore(&[7; 32]).unwrap(), SILENT);
        assert_eq!(&fs::read(&path).unwrap(), afterwards);
    }
    fs::remove_file(&path).unwrap();
    store.secret(&machine.path("key"), SILENT).unwrap();
    assert_eq!(fs::read(&path).unwrap(), tree);
}

#[test]
fn a_seed_under_another_fingerprint_gives_no_secret() {
    let machine = Machine::with_key(XMSS);
    let mut file = armour::decode(&fs::read(machine.path("key")).unwrap()).unwrap().to_vec();
    file[13 + 1 + XMSS.len()] ^= 1;
    fs::write(machine.path("key"), with_checksum(file)).unwrap();
    let error = machine.store("key").cached_secret().unwrap_err();
    assert!(matches!(error.cause(), Cause::Malformed { why: Malformed::OTHER_FINGERPRINT, .. }));
}

#[test]
#[cfg(unix)]
fn a_hard_link_stops_a_stateful_key_only() {
    let machine = Machine::with_key(XMSS);
    let store = machine.store("key");
    fs::hard_link(machine.path("key"), machine.path("link")).unwrap();
    assert_eq!(state_error(store.unused()), StateError::HardLinked);
    fs::write(machine.path("key"), frozen("solmae-512.key")).unwrap();
    assert!(KeyRewrite::begin(&machine.path("key"), SILENT).is_ok());
}
