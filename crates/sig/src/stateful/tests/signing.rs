//! Signing with a stateful key.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::ops::Range;
use std::vec::Vec;
use std::{fs, vec};

use super::{
    Machine, SILENT, XMSS, count, frozen, part_of, state_error, with_checksum, xmss_index,
};
use crate::error::{Cause, Error};
use crate::formats::armour;
use crate::stateful::error::StateError;
use crate::stateful::{StateStore, StatefulKey, StatefulSecret};
use crate::{
    Claims, Content, Digest, Fingerprint, Insecure, LockedKey, RESERVED_PREFIX, SigningKey,
};

#[test]
#[ignore = "makes 1,024 signatures a scheme"]
fn heavy_a_key_of_each_scheme_is_used_to_its_end_and_reloaded_each_time() {
    let index_readers: [fn([u8; 4]) -> u32; 2] = [u32::from_be_bytes, u32::from_le_bytes];
    for (scheme, index_of) in [XMSS, "k2sn-h10"].into_iter().zip(index_readers) {
        let machine = Machine::with_key(scheme);
        for index in 0..1024u32 {
            let signature = machine.load("key").sign_raw(&index.to_le_bytes()).unwrap();
            assert_eq!(index_of(*signature.first_chunk().unwrap()), index);
            machine.public.verify_raw(&index.to_le_bytes(), &signature).unwrap();
        }
        assert_eq!(state_error(machine.load("key").sign_raw(b"")), StateError::Exhausted);
        assert_eq!(machine.store("key").adopt().unwrap(), 1024..1024);
        assert_eq!(state_error(part_of(&machine.store("key"), 1)), StateError::Exhausted);
        assert_eq!(state_error(machine.load("key").sign_raw(b"")), StateError::Exhausted);
    }
}

#[test]
fn a_reservation_takes_one_write_and_is_never_given_back() {
    let machine = Machine::with_key(XMSS);
    let mut key = machine.load("key");
    assert_eq!(key.reserve(count(100)).unwrap(), 100);
    let stored = fs::read(machine.path("key")).unwrap();
    assert!((0..50).all(|index| xmss_index(key.sign_raw(b"").unwrap()) == index));
    assert_eq!(fs::read(machine.path("key")).unwrap(), stored);
    drop(key);
    let mut key = machine.load("key");
    assert_eq!(key.reserve(count(u64::MAX)).unwrap(), 924);
    assert_eq!(xmss_index(key.sign_raw(b"").unwrap()), 100);
}

#[test]
fn a_signer_reserves_with_one_write_too() {
    let machine = Machine::with_key(XMSS);
    let key = LockedKey::open(machine.path("key"), SILENT).unwrap();
    let key = key.unlock(Insecure::Refuse, SILENT).unwrap().with_records(machine.path("records"));
    let signer = key.signer(SILENT).unwrap();
    signer.reserve(count(3)).unwrap();
    for (index, left) in [(0, 1021), (1, 1021), (2, 1021), (3, 1020)] {
        assert_eq!(xmss_index(signer.sign_raw(b"", b"").unwrap()), index);
        assert_eq!(signer.signatures_left().unwrap(), Some(left));
    }
}

#[test]
fn reserving_again_takes_more_only_once_none_is_left() {
    let machine = Machine::with_key(XMSS);
    let mut key = machine.load("key");
    for (wanted, reserved) in [(2, 2), (5, 1), (5, 5)] {
        assert_eq!(key.reserve(count(wanted)).unwrap(), reserved);
        key.sign_raw(b"").unwrap();
    }
}

#[test]
fn a_refused_message_costs_no_index() {
    let machine = Machine::with_key(XMSS);
    let mut key = machine.load("key");
    assert!(key.sign_raw(&RESERVED_PREFIX).is_err());
    assert!(key.sign(&Content::of(b"", Digest::ALL), &Claims::new().comment("\n")).is_err());
    assert_eq!(key.store().unused().unwrap(), 0..1024);
}

#[test]
fn threads_on_a_key_and_on_its_copy_never_share_an_index() {
    let machine = Machine::with_key(XMSS);
    fs::copy(machine.path("key"), machine.path("copy")).unwrap();
    let signatures: Vec<_> = std::thread::scope(|scope| {
        let signer = |name| {
            let mut key = machine.load(name);
            scope.spawn(move || Vec::from_iter((0..5).filter_map(|_| key.sign_raw(b"").ok())))
        };
        let threads: Vec<_> = ["key", "copy"].into_iter().cycle().take(32).map(signer).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    // Whichever file signs first leaves the other behind the record.
    assert_eq!(signatures.len(), 80);
    assert_eq!(signatures.into_iter().map(xmss_index).collect::<BTreeSet<_>>(), (0..80).collect());
}

#[test]
fn an_edited_index_is_refused() {
    let machine = Machine::with_key(XMSS);
    machine.store("key").advance(5).unwrap();
    let good = armour::decode(&fs::read(machine.path("key")).unwrap()).unwrap().to_vec();
    let state = good.len() - 8 - 48;
    assert_eq!(good[state..state + 16], *[5u64, 1024].map(u64::to_le_bytes).as_flattened());
    for place in state..state + 48 {
        let mut edited = good.clone();
        edited[place] ^= 1;
        fs::write(machine.path("key"), with_checksum(edited)).unwrap();
        let error = machine.try_store("key").and_then(|store| store.adopt()).unwrap_err();
        assert!(
            matches!(
                error.cause(),
                Cause::State(StateError::Unauthentic) | Cause::Malformed { .. }
            ),
            "byte {place}"
        );
    }
}

#[test]
fn a_signer_notices_another_key_in_its_file() {
    let machine = Machine::with_key(XMSS);
    let mut key = machine.load("key");
    let other =
        StatefulSecret::from_seed(XMSS.parse().unwrap(), &[2; 32], Insecure::Refuse, |_, _| ())
            .unwrap();
    assert_eq!(
        state_error(StatefulKey::new(other, machine.store("key")).sign_raw(b"")),
        StateError::BadStore
    );
    fs::write(machine.path("key"), frozen("xmss-sha2-10-256.key")).unwrap();
    assert_eq!(state_error(key.sign_raw(b"")), StateError::Unauthentic);
}

struct Scripted(Vec<Range<u64>>);

impl StateStore for Scripted {
    fn reserve(&mut self, _: Fingerprint, _: NonZeroU64) -> Result<Range<u64>, Error> {
        Ok(self.0.remove(0))
    }
}

#[test]
fn a_faulty_store_cannot_make_a_key_repeat_or_wrap() {
    let secret = Machine::with_key(XMSS).store("key").cached_secret().unwrap();
    let ranges = vec![7..8, 7..8, 3..4, 9..9, 1 << 32 | 9..1 << 32 | 10, 1023..1025];
    let mut key = StatefulKey::new(secret, Scripted(ranges));
    let indices = [(); 7].map(|()| key.sign_raw(b"").ok().map(xmss_index));
    assert_eq!(indices, [Some(7), None, None, None, None, Some(1023), None]);
}

#[test]
fn a_stateful_key_cannot_pass_for_a_stateless_one() {
    let file = LockedKey::parse(&frozen("xmss-sha2-10-256.key")).unwrap();
    for result in [
        file.clone().unlock(Insecure::Allow, SILENT).unwrap().signing_key(),
        SigningKey::generate(file.scheme(), Insecure::Allow),
        SigningKey::from_seed(file.scheme(), &[0; 32], Insecure::Allow),
        SigningKey::from_raw(file.scheme(), &[0; 32], Insecure::Allow),
    ] {
        assert!(matches!(result.unwrap_err().cause(), Cause::Unsupported(..)));
    }
}
