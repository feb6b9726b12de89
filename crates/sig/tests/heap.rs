//! A dropped secret key leaves nothing on the heap. An allocator that records what is freed shows
//! it.
#![cfg(target_pointer_width = "64")]

#[allow(unused, reason = "this uses a part")]
#[path = "library/common.rs"]
mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::hint::black_box;
use std::mem::ManuallyDrop;

use common::{frozen, frozen_key, unlocked};
use petrel_sig::stateful::StatefulSecret;
use petrel_sig::{Insecure, PublicKeyFile, Scheme, VerifyingKey};

thread_local! {
    /// The data that this thread has freed, while it is recording.
    static FREED: Cell<Option<ManuallyDrop<Vec<u64>>>> = const { Cell::new(None) };
}

/// Lengths, counters and addresses are below 2^48, and an absent value is 2^63 or a little more.
/// Any other word is data.
fn is_data(word: u64) -> bool {
    word << 1 >> 49 != 0
}

struct Recorder;

#[global_allocator]
static ALLOCATOR: Recorder = Recorder;

// SAFETY: the system's allocator does the work. The provided `realloc` frees through `dealloc`.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Recorder {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same. Zeroing hides what an earlier owner left.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // Taking the record keeps its own growth out of it.
        if let Some(mut freed) = FREED.take() {
            // SAFETY: each word lies in the block, which is still allocated and was zeroed at
            // first.
            let word =
                |index| unsafe { black_box(block).cast::<u64>().add(index).read_unaligned() };
            freed.extend((0..layout.size() / 8).map(word).filter(|&word| is_data(word)));
            FREED.set(Some(freed));
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The words of data in the blocks that `work` frees.
fn freed_by(work: impl FnOnce()) -> Vec<u64> {
    FREED.set(Some(ManuallyDrop::default()));
    work();
    ManuallyDrop::into_inner(FREED.take().unwrap())
}

fn words_at_any_offset(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.array_windows().map(|&word| u64::from_ne_bytes(word))
}

/// What dropping `key` leaves behind, other than the bytes `known` and the forms of the public key.
/// This finds a secret in any expanded form. `public` is called only if something is left.
fn left_by<K>(key: K, known: &[u8], public: impl FnOnce() -> PublicKeyFile) -> usize {
    let mut left = BTreeSet::from_iter(freed_by(|| drop(key)));
    words_at_any_offset(known).for_each(|word| _ = left.remove(&word));
    if !left.is_empty() {
        let public = public();
        let start = &public.as_raw()[..public.as_raw().len().min(4096)].to_vec();
        // The prepared key shares the stored form, which is freed only with both.
        let forms =
            freed_by(|| drop((VerifyingKey::new(&public, Insecure::Allow).unwrap(), public)));
        forms.into_iter().chain(words_at_any_offset(start)).for_each(|word| _ = left.remove(&word));
    }
    left.len()
}

/// How many words of `secret` are in the blocks that `work` frees. This finds temporary copies.
fn copies_freed_by(secret: &[u8], work: impl FnOnce()) -> usize {
    // Words with few different bytes, such as runs of Wave's pivot bits, also occur by chance.
    let is_telling = |word: &u64| BTreeSet::from(word.to_ne_bytes()).len() > 5;
    let words = BTreeSet::from_iter(words_at_any_offset(secret).filter(is_telling));
    assert!(!words.is_empty());
    freed_by(work).iter().filter(|word| words.contains(word)).count()
}

fn assert_stateless_keys_leave_nothing(is_chosen: fn(Scheme) -> bool) {
    for scheme in Scheme::all().filter(|&scheme| !scheme.is_stateful() && is_chosen(scheme)) {
        let key = frozen_key(scheme.name());
        let copies = copies_freed_by(&key.to_raw(), || {
            let again = frozen_key(scheme.name());
            again.to_file(None).unwrap().to_text();
            again.sign_raw(b"message").unwrap();
        });
        assert_eq!(copies, 0, "{scheme}");

        key.sign_raw(b"message").unwrap();
        let public = || frozen_key(scheme.name()).public_key().clone();
        assert_eq!(left_by(key, &[], public), 0, "{scheme}");
    }
}

/// The frozen key of the default scheme is under a passphrase, which is slow to open.
fn is_quick(scheme: Scheme) -> bool {
    scheme.public_key_bytes() < 10_000 && scheme != Scheme::default()
}

#[test]
fn small_stateless_keys_leave_nothing() {
    assert_stateless_keys_leave_nothing(is_quick);
}

#[test]
#[ignore = "signs under large keys"]
fn heavy_large_and_encrypted_stateless_keys_leave_nothing() {
    assert_stateless_keys_leave_nothing(|scheme| !is_quick(scheme));
}

/// A taller tree differs only in its height.
#[test]
#[ignore = "builds trees"]
fn heavy_stateful_keys_leave_nothing() {
    let seed = std::array::from_fn(|index| (37 * index + 11) as u8);
    for scheme in Scheme::all().filter(|scheme| scheme.signatures_per_key() == Some(1 << 10)) {
        let key = StatefulSecret::from_seed(scheme, &seed, Insecure::Allow, |_, _| ()).unwrap();
        let (tree, public) = (key.tree().to_vec(), key.public_key().clone());
        let copies = copies_freed_by(&seed, || {
            let again = StatefulSecret::with_tree(scheme, &seed, tree.clone(), Insecure::Allow);
            again.unwrap().to_file(None).unwrap().to_text();
        });
        // XMSS holds its public seed as big-endian words of 4 or 8 bytes.
        let mut known = tree;
        for width in [4, 8] {
            known.extend(public.as_raw().rchunks(width).rev().flat_map(|word| word.iter().rev()));
        }
        assert_eq!((copies, left_by(key, &known, || public)), (0, 0), "{scheme}");
    }
}

#[test]
fn a_precomputed_key_leaves_nothing() {
    let file = frozen("wave-64.vk");
    let open = || unlocked(&file, Insecure::Allow).unwrap().precomputed().unwrap();
    let key = open();
    // The raw key starts with the public key's digest.
    let (digest, secret) = key.as_raw().split_at(32);
    assert_eq!(copies_freed_by(secret, || drop(open())), 0);
    let known = [digest, key.verifying_key().fingerprint().as_bytes()].concat();
    assert_eq!(left_by(key, &known, || frozen_key("wave-64").public_key().clone()), 0);
}

#[test]
fn a_copy_or_an_expansion_that_is_not_wiped_is_caught() {
    let key = || frozen_key("solmae-1024+ed25519");
    let (raw, public) = (key().to_raw(), || key().public_key().clone());
    let seed = &raw[..32];
    let floats = Vec::from_iter(seed.iter().map(|&byte| f64::from(byte).sqrt()));
    let small_integers = Vec::from_iter(seed.iter().map(|&byte| i16::from(byte % 7) - 3));
    assert_eq!(left_by(key(), &[], public), 0);
    assert_eq!(left_by((key(), seed.to_vec()), &[], public), 4);
    assert!(left_by((key(), floats), &[], public) > 16);
    assert!(left_by((key(), small_integers), &[], public) > 2);

    // A vector that grows leaves its old block behind, although its last one is wiped.
    let grow = || key().to_raw().extend([0; 4096]);
    assert!(copies_freed_by(&raw, grow) > 100);
}
