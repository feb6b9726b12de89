//! When a key gets a table, who shares it, and how many there can be.

use std::sync::Barrier;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{thread, vec};

use petrel_testkit::SeededRng;

use super::super::PreparedKey;
use super::super::prepared::USES_FOR_TABLE;
use super::KnownPoint;

/// A key, and its signature on the empty message.
fn key_with(budget: &'static AtomicUsize) -> (PreparedKey, [u8; 64]) {
    let mut rng = SeededRng::new(1);
    let key = KnownPoint::random(&mut rng, 0);
    (PreparedKey::with_budget(key.public_key(), budget), key.sign(&mut rng, b""))
}

fn has_table(key: &PreparedKey) -> bool {
    key.tables_for(0).is_some()
}

#[test]
fn clones_and_batches_count_towards_one_table() {
    static BUDGET: AtomicUsize = AtomicUsize::new(5);
    let (key, signature) = key_with(&BUDGET);
    let clone = key.clone();
    key.verify(b"", &signature).unwrap();
    let verdicts = clone.verify_batch(&vec![(&b""[..], &signature); USES_FOR_TABLE - 2]);
    assert_eq!(verdicts, [Ok(()); USES_FOR_TABLE - 2]);
    assert!(!has_table(&key));

    clone.verify(b"", &signature).unwrap();
    assert!(has_table(&key));
    assert!(key.verify_batch(&[]).is_empty());
    drop(key);
    assert_eq!(BUDGET.load(Relaxed), 4);
    drop(clone);
    assert_eq!(BUDGET.load(Relaxed), 5);
}

#[test]
fn a_key_beyond_the_budget_verifies_without_a_table_until_one_is_freed() {
    static BUDGET: AtomicUsize = AtomicUsize::new(1);
    let ((first, signature), (second, _)) = (key_with(&BUDGET), key_with(&BUDGET));
    let items = vec![(&b""[..], &signature); USES_FOR_TABLE];
    for key in [&first, &second] {
        assert_eq!(key.verify_batch(&items), [Ok(()); USES_FOR_TABLE]);
    }
    assert!(has_table(&first) && !has_table(&second));

    drop(first);
    assert_eq!(second.verify_batch(&items), [Ok(()); USES_FOR_TABLE]);
    assert!(has_table(&second));
}

#[test]
fn threads_that_race_get_their_verdicts_and_one_table() {
    static BUDGET: AtomicUsize = AtomicUsize::new(8);
    let ((key, signature), start) = (key_with(&BUDGET), Barrier::new(8));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                for _ in 0..USES_FOR_TABLE {
                    assert!(key.verify(b"", &signature).is_ok());
                    assert!(key.verify(b"other", &signature).is_err());
                }
            });
        }
    });
    assert!(has_table(&key));
    assert_eq!(BUDGET.load(Relaxed), 7);
}
