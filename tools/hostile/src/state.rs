//! The files of a stateful key. Nothing in them may hand out a spent index.

use std::fs;
use std::rc::Rc;

use petrel_sig::stateful::StatefulSecret;
use petrel_sig::{Insecure, LockedKey, Unattended};

use crate::files::{framed, unframed};
use crate::{Case, frozen, patch_seeds, patched};

const SILENT: &Unattended<'_> = &Unattended(None);

pub(crate) fn cases() -> Vec<Case> {
    let (key, tree) = (frozen("xmss-sha2-10-256.key"), frozen("xmss-sha2-10-256.key.tree"));
    let file = LockedKey::parse(&key).unwrap();
    let (scheme, name) = (file.scheme(), file.fingerprint().to_string());
    let record = frozen(&format!("records/{name}"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    fs::write(&path, &key).unwrap();
    let store = LockedKey::open(&path, SILENT).unwrap().unlock(Insecure::Refuse, SILENT);
    let store = store.unwrap().with_records(folder.path());
    let seed = store.to_raw(SILENT).unwrap()[..].try_into().unwrap();

    let lines = record[..record.len() - "check 0123456789abcdef\n".len()].to_vec();
    let (key_seed, record_name) = (unframed(&key), name.clone());
    let is_usable = Rc::new(move |key: &[u8], record: &[u8]| {
        fs::write(&path, key).unwrap();
        fs::write(folder.path().join(&record_name), record).unwrap();
        store.unused(SILENT).inspect(|unused| assert_eq!(*unused, 2..1024)).is_ok()
    });
    let is_usable_too = Rc::clone(&is_usable);
    vec![
        Case::new([key_seed], move |input| is_usable(&framed(input), &record)),
        Case::new([lines], move |input| {
            let check = blake3::hash(&[name.as_bytes(), b"\n", input].concat()).to_hex();
            is_usable_too(&key, &[input, b"check ", &check.as_bytes()[..16], b"\n"].concat())
        }),
        Case::new(patch_seeds(&tree), move |patch| {
            let changed = patched(&tree, patch);
            let is_same = changed == tree;
            let secret = StatefulSecret::with_tree(scheme, &seed, changed, Insecure::Refuse);
            assert_eq!(secret.is_ok(), is_same);
            is_same
        }),
    ]
}
