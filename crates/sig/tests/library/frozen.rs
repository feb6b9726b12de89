//! Files that a release wrote must open in every later one. Never change those in tests/frozen.

use std::num::NonZeroUsize;
use std::path::Path;

use crate::common::{FROZEN, differences, frozen, frozen_key, unlocked};
use petrel_sig::frontend::armour;
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{
    Claims, Content, Digest, Insecure, LockedKey, Notice, Observer, Policy, PublicKeyFile, Request,
    Scheme, SignatureFile, Unattended, UnlockedKey, VerifyingKey,
};
use petrel_testkit::on_each_backend;

const SILENT: &dyn Observer = &Unattended(None);

/// Fails the test if a tree is built.
struct NoRebuilding;

impl Observer for NoRebuilding {
    fn notice(&self, notice: Notice<'_>) {
        assert!(!matches!(notice, Notice::RebuildingTree(_)));
    }
}

fn stateful_key(path: &Path, records: &Path) -> UnlockedKey {
    let key = LockedKey::open(path, SILENT).unwrap().unlock(Insecure::Allow, SILENT);
    key.unwrap().with_records(records)
}

#[test]
fn stateless_schemes_open_their_keys_and_verify_their_signatures() {
    assert_stateless_keys_open(|scheme| large_wave_level(scheme).is_none());
}

#[test]
#[ignore = "makes large keys"]
fn heavy_wave_opens_its_keys_at_level_1() {
    assert_stateless_keys_open(|scheme| large_wave_level(scheme) == Some(1));
}

#[test]
#[ignore = "makes very large keys"]
fn long_run_of_wave_opens_its_keys_at_levels_3_and_5() {
    assert_stateless_keys_open(|scheme| large_wave_level(scheme) > Some(1));
}

fn large_wave_level(scheme: Scheme) -> Option<u8> {
    scheme.level().filter(|_| scheme.name().starts_with("wave") && scheme.name().contains("-l"))
}

fn assert_stateless_keys_open(is_chosen: fn(Scheme) -> bool) {
    let message = frozen("message");
    let schemes = Vec::from_iter(Scheme::all().filter(|&it| !it.is_stateful() && is_chosen(it)));
    assert!(schemes.len() >= 4);
    for scheme in schemes {
        // Large public keys are not stored. The key file's fingerprint pins their bytes.
        let key = frozen_key(scheme.name());
        let public = key.public_key();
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
    let policy =
        Policy::new().any_name().purpose("firmware").threshold(NonZeroUsize::new(2).unwrap());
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
        let key = stateful_key(&path, folder.path());
        assert_eq!(key.unused(SILENT).unwrap(), 2..1024);
        let signer = key.signer(if has_tree { &NoRebuilding } else { SILENT }).unwrap();
        assert_eq!(signer.public_key().to_text().as_bytes(), frozen(&format!("{scheme}.pub")));
        assert_verifies_frozen_signatures(signer.verifying_key().unwrap());
    }
}

#[test]
fn tall_keys_open_without_their_trees() {
    for (scheme, leaves) in TALL {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(tall_key(scheme, folder.path()).adopt(SILENT).unwrap(), 2..leaves);
        let public = PublicKeyFile::parse(&frozen(&format!("{scheme}.pub"))).unwrap();
        assert_verifies_frozen_signatures(VerifyingKey::new(&public, Insecure::Allow).unwrap());
    }
    let has_key = |scheme: Scheme| std::fs::exists(format!("{FROZEN}/{scheme}.key")).unwrap();
    assert!(Scheme::all().all(has_key));
}

const TALL: [(&str, u64); 4] = [
    ("xmss-sha2-16-256", 1 << 16),
    ("k2sn-h16", 1 << 16),
    ("xmss-sha2-20-256", 1 << 20),
    ("k2sn-h20", 1 << 20),
];

fn tall_key(scheme: &str, folder: &Path) -> UnlockedKey {
    let path = folder.join("key");
    std::fs::write(&path, frozen(&format!("{scheme}.key"))).unwrap();
    stateful_key(&path, folder)
}

#[test]
fn a_manifest_and_a_request_open() {
    let manifest = SignedManifest::parse(&frozen("directory.manifest")).unwrap();
    let policy = Policy::new().name(b"directory").min_counter(1);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("message"), frozen("message")).unwrap();
    let found = differences(folder.path(), format!("{FROZEN}/directory.manifest"), policy).unwrap();
    let missing = ["link", "sub dir", "sub dir/a\\b ", "sub dir/empty"];
    assert_eq!(found, missing.map(|path| format!("missing {path}")));
    assert_eq!(manifest.to_text(), frozen("directory.manifest"));

    let request = Request::parse(&frozen("message.pqreq")).unwrap();
    assert_eq!(request.content(), Content::of(&frozen("message"), &[Digest::Blake3]));
    assert_eq!(request.claims(), Claims::new().name(b"message").comment("frozen ✓").counter(1));
    assert_eq!(request.to_text().as_bytes(), frozen("message.pqreq"));
}

#[test]
#[cfg(unix)]
fn a_manifest_with_modes_opens() {
    use std::os::unix::fs::PermissionsExt;

    let manifest = format!("{FROZEN}/../manifest-2/directory.manifest");
    let folder = tempfile::tempdir().unwrap();
    let [message, run] = ["message", "run"].map(|name| folder.path().join(name));
    [&message, &run].iter().for_each(|path| std::fs::write(path, frozen("message")).unwrap());
    let found = || differences(folder.path(), &manifest, Policy::new().any_name()).unwrap();
    assert_eq!(found(), ["changed run"]);
    std::fs::set_permissions(run, PermissionsExt::from_mode(0o700)).unwrap();
    assert!(found().is_empty());
}

#[test]
fn a_precomputed_key_opens_and_verifies() {
    let key = unlocked(&frozen("wave-64.vk"), Insecure::Allow).unwrap().precomputed().unwrap();
    assert_verifies_frozen_signatures(key.verifying_key().clone());
}

fn assert_verifies_frozen_signatures(key: VerifyingKey) {
    let (scheme, keys, message) = (key.scheme(), [key], frozen("message"));
    let signatures = armour::decode(&frozen(&format!("{scheme}.pqsig"))).unwrap();
    on_each_backend(|_| {
        let pending = Policy::new()
            .name(b"message")
            .check(SignatureFile::parse(&signatures).unwrap(), &keys)
            .unwrap();
        let verified = pending.finish(&Content::of(&message, &[scheme.digest()])).unwrap();
        let signed = verified.statements().next().unwrap();
        assert_eq!(
            (signed.name(), signed.comment(), signed.counter()),
            (&b"message"[..], "frozen ✓", 1)
        );
        keys[0].verify_raw(&message, &frozen(&format!("{scheme}.sig"))).unwrap();
    });
}
