//! Which key files a store trusts, and which keys it keeps in memory.

use std::fs;

use petrel_sig::frontend::{Cause, PrecomputedKey};
use petrel_sig::{
    Insecure, Policy, SignOptions, Signer, SigningKey, TrustStore, Unattended, VerifyingKey,
};

use crate::common::{frozen, frozen_key};

const SILENT: &Unattended<'_> = &Unattended(None);

#[test]
fn a_directory_stands_for_its_pub_files_that_are_not_hidden() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.pub", "solmae-512"), (".b.pub", "solmae-1024"), ("c.txt", "ml-dsa-44")];
    for (name, scheme) in files {
        fs::write(folder.path().join(name), frozen(&format!("{scheme}.pub"))).unwrap();
    }
    let trust = TrustStore::open([folder.path()], Insecure::Refuse, SILENT).unwrap();
    let paths = files.map(|(_, scheme)| trust.path_of(frozen_key(scheme).fingerprint()));
    assert_eq!(paths, [Some(&*folder.path().join("a.pub")), None, None]);
}

#[test]
fn past_16_mib_a_public_key_is_read_again_but_a_bfp_key_never_is() {
    let folder = tempfile::tempdir().unwrap();
    let keys = ["tachyon-l1", "solmae-512", "wave-64"].map(frozen_key);
    let public = |key: &SigningKey| key.public_key().to_binary();
    let bfp = PrecomputedKey::new(keys[2].public_key(), Insecure::Allow).unwrap();
    let bfp = bfp.to_file(None).unwrap().to_text().as_bytes().to_vec();
    let paths = ["large", "small", "bfp"].map(|name| folder.path().join(name));
    for (path, bytes) in paths.iter().zip([public(&keys[0]), public(&keys[1]), bfp]) {
        fs::write(path, bytes).unwrap();
    }
    let copies = (16 << 20) / keys[0].scheme().public_key_bytes() + 1;
    let inputs = || std::iter::repeat_n(&paths[0], copies).chain(&paths[1..]);
    let [early, late] =
        [(); 2].map(|()| TrustStore::open(inputs(), Insecure::Allow, SILENT).unwrap());
    let files = keys.map(|key| Signer::from(key).sign_bytes(b"app", &SignOptions::new()).unwrap());
    let verdicts = |trust: &TrustStore| {
        files.clone().map(|file| trust.verify_bytes(b"app", file, Policy::new()).is_ok())
    };

    assert_eq!(verdicts(&early), [true; 3]);
    drop(folder);
    assert_eq!(verdicts(&early), [true; 3]);
    assert_eq!(verdicts(&late), [true, false, true]);
}

#[test]
fn a_file_of_too_many_keys_is_refused_in_words_that_suit_its_use() {
    let refusal_as_one_key =
        |file: &[u8]| VerifyingKey::parse(file, Insecure::Refuse, SILENT).unwrap_err().to_string();
    let key = frozen("xmss-sha2-10-256.pub");
    assert!(refusal_as_one_key(&key.repeat(2)).contains("each needs its own file"));
    assert!(refusal_as_one_key(&frozen("../trust-1/1.trust")).ends_with("a trust file"));

    let list = tempfile::NamedTempFile::new().unwrap();
    let open = |keys| {
        fs::write(&list, key.repeat(keys)).unwrap();
        TrustStore::open([&list], Insecure::Refuse, SILENT).map_err(|error| error.to_string())
    };
    open(1000).unwrap();
    assert!(open(1001).unwrap_err().contains(&Cause::TooManyKeys.to_string()));
}

#[test]
fn joined_stores_know_each_key_and_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let keys = ["solmae-512", "ml-dsa-44"].map(frozen_key);
    let paths = ["a.pub", "b.pub"].map(|name| folder.path().join(name));
    let [first, second] = [0, 1].map(|index| {
        keys[index].public_key().save(&paths[index]).unwrap();
        TrustStore::open([&paths[index]], Insecure::Refuse, SILENT).unwrap()
    });
    let joined = first.join(&second).unwrap();
    let found = joined.plain_keys().iter().map(|key| joined.path_of(key.fingerprint()).unwrap());
    assert_eq!(Vec::from_iter(found), paths);
}

#[test]
fn a_raw_signature_is_tried_under_each_key_that_takes_its_context() {
    let folder = tempfile::tempdir().unwrap();
    let keys =
        [("ml-dsa-44+ed25519", 1), ("ml-dsa-44", 2), ("ml-dsa-44", 3)].map(|(name, seed)| {
            SigningKey::from_seed(name.parse().unwrap(), &[seed; 32], Insecure::Refuse).unwrap()
        });
    let trust = TrustStore::from_iter(keys.iter().map(|key| key.verifying_key().unwrap()));
    let [message, signature] = ["message", "signature"].map(|name| folder.path().join(name));
    fs::write(&message, "app").unwrap();
    fs::write(&signature, keys[2].sign_raw_with_context(b"app", b"c").unwrap()).unwrap();
    let found = trust.verify_file_raw(&message, &signature.into(), b"c", &mut Vec::new(), SILENT);
    assert_eq!(found.unwrap().fingerprint(), keys[2].fingerprint());

    // Petrel's own hybrid cannot bind a context, so it must not ignore one.
    let (hybrid, plain) = (keys[0].verifying_key().unwrap(), keys[0].sign_raw(b"app").unwrap());
    assert!(hybrid.verify_raw_with_context(b"app", b"c", &plain).is_err());
    assert!(keys[0].sign_raw_with_context(b"app", b"c").is_err());
}
