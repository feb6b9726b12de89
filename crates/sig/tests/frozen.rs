//! Files that a release wrote must open in every later one. Never change those in tests/frozen.

mod common;

use std::num::NonZeroUsize;

use common::{FROZEN, frozen, frozen_key};
use petrel_sig::stateful::{FileStore, Records};
use petrel_sig::{
    Content, Digest, Insecure, Policy, PrecomputedKey, PublicKeyFile, Scheme, SecretKeyFile,
    SignatureFile, VerifyingKey, armour,
};
use petrel_testkit::on_each_backend;

#[test]
fn every_stateless_scheme_opens_its_key_and_verifies_its_signatures() {
    let message = frozen("message");
    for scheme in Scheme::all().filter(|scheme| !scheme.is_stateful()) {
        // Large public keys are not stored. The key file's fingerprint pins their bytes.
        let key = frozen_key(scheme.name());
        let public = key.public_key().unwrap();
        assert_eq!(public.scheme(), scheme);
        if scheme.public_key_bytes() < 10_000 {
            let stored = frozen(&format!("{scheme}.pub"));
            assert_eq!(&PublicKeyFile::parse(&stored).unwrap(), public);
            assert_eq!(public.to_text().as_bytes(), stored);
        }
        let keys = [VerifyingKey::new(public, Insecure::Allow).unwrap()];
        assert_verifies_frozen_signatures(keys[0].clone());
        let fresh = key.sign_raw(&message).unwrap();
        assert!(fresh.len() <= scheme.signature_bytes());
        keys[0].verify_raw(&message, &fresh).unwrap();
        assert!(keys[0].verify_raw(b"another message", &fresh).is_err());
    }
}

#[test]
fn a_binary_file_of_two_signers_and_digests_verifies() {
    let keys = ["solmae-512", "solmae-1024"].map(|name| frozen_key(name).verifying_key().unwrap());
    let policy = Policy::new().purpose("firmware").threshold(NonZeroUsize::new(2).unwrap());
    let bytes = frozen("cosigned.bin");
    let pending = policy.check(SignatureFile::parse(&bytes).unwrap(), &keys).unwrap();
    let mut hasher = pending.hasher();
    hasher.update(&frozen("message"));
    let verified = pending.finish(&hasher.finish()).unwrap();
    let digests: Vec<_> =
        verified.statements().map(|signed| signed.digest_algorithm().unwrap()).collect();
    assert_eq!(digests, [Digest::Sha256, Digest::Sha512]);
}

#[test]
fn stateful_keys_open_with_their_state_and_records() {
    let folder = tempfile::tempdir().unwrap();
    let records =
        std::fs::read_dir(format!("{FROZEN}/records")).unwrap().map(|entry| entry.unwrap());
    records.for_each(|record| {
        _ = std::fs::copy(record.path(), folder.path().join(record.file_name())).unwrap()
    });
    std::fs::write(
        folder.path().join("xmss-sha2-10-256.tree"),
        frozen("xmss-sha2-10-256.key.tree"),
    )
    .unwrap();
    for (scheme, has_tree) in
        [("xmss-sha2-10-256", true), ("xmss-sha2-10-512", false), ("k2sn-h10", false)]
    {
        let path = folder.path().join(scheme);
        std::fs::write(&path, frozen(&format!("{scheme}.key"))).unwrap();
        let store =
            FileStore::unlock(&path, None, Insecure::Allow, Records::at(folder.path())).unwrap();
        assert_eq!(store.unused().unwrap(), 2..1024);
        let secret =
            if has_tree { store.load_secret() } else { store.rebuild_secret(|_, _| ()) }.unwrap();
        assert_eq!(secret.public_key().to_text().as_bytes(), frozen(&format!("{scheme}.pub")));
        assert_verifies_frozen_signatures(secret.verifying_key().unwrap());
    }
}

#[test]
fn a_precomputed_key_opens_and_verifies() {
    let file = SecretKeyFile::parse(&frozen("wave-64.vk")).unwrap();
    let key = PrecomputedKey::unlock(&file, None, Insecure::Allow).unwrap();
    assert_verifies_frozen_signatures(key.verifying_key().clone());
}

fn assert_verifies_frozen_signatures(key: VerifyingKey) {
    let (scheme, keys, message) = (key.scheme(), [key], frozen("message"));
    let signatures = armour::decode(&frozen(&format!("{scheme}.pqsig"))).unwrap();
    on_each_backend(|_| {
        let pending =
            Policy::new().check(SignatureFile::parse(&signatures).unwrap(), &keys).unwrap();
        let verified = pending.finish(&Content::of(&message, &[scheme.digest()])).unwrap();
        let signed = verified.statements().next().unwrap();
        assert_eq!(
            (signed.name(), signed.comment(), signed.counter()),
            (&b"message"[..], "frozen ✓", 1)
        );
        keys[0].verify_raw(&message, &frozen(&format!("{scheme}.sig"))).unwrap();
    });
}
