//! Small stacks and forks. `.ci/platforms` also runs these unoptimised.

#[allow(unused, reason = "this uses a part")]
#[path = "library/common.rs"]
mod common;

use petrel_sig::files::{Input, Output, OutputKind};
use petrel_sig::frontend::PrecomputedKey;
use petrel_sig::stateful::StatefulSecret;
use petrel_sig::{
    Claims, Content, Digest, Hasher, Insecure, LockedKey, Policy, PublicKeyFile, Scheme,
    SignOptions, Signatures, Signer, SigningKey, Unattended, VerifyingKey,
};
use petrel_testkit::{on_each_backend, on_small_stack};

const STACK_KIB: usize = 256;
const SILENT: &Unattended<'_> = &Unattended(None);

fn content() -> Content {
    Content::of(&vec![1; 100_000], Digest::ALL)
}

fn assert_verifies(public: &PublicKeyFile, signed: &Signatures, raw: &[u8]) {
    let public = PublicKeyFile::parse(public.to_text().as_bytes()).unwrap();
    let mut keys = vec![VerifyingKey::new(&public, Insecure::Allow).unwrap()];
    keys.extend(
        PrecomputedKey::new(&public, Insecure::Allow).map(|key| key.verifying_key().clone()),
    );

    for key in keys.chunks(1) {
        let pending = Policy::new().check(signed.file(), key).unwrap();
        pending.finish(&content()).unwrap();
        assert!(key[0].verify_raw_batch(&[(&b"raw"[..], raw); 40]).iter().all(Result::is_ok));
    }
}

#[test]
fn stateless_keys_fit_a_small_stack() {
    // The largest set of each family, and the default.
    for name in ["solmae-512+ed25519", "solmae-1024", "wave-128", "tachyon-l5", "ml-dsa-87"] {
        on_small_stack(STACK_KIB, move || {
            on_each_backend(|_| {
                let key = SigningKey::generate(name.parse().unwrap(), Insecure::Refuse).unwrap();
                let text = key.to_file(None).unwrap().to_text();
                let loaded = common::unlocked(text.as_bytes(), Insecure::Refuse).unwrap();
                let loaded = loaded.signing_key().unwrap();
                let signed = loaded.sign(&content(), &Claims::new()).unwrap();
                assert_verifies(key.public_key(), &signed, &loaded.sign_raw(b"raw").unwrap());
            });
        });
    }
}

#[test]
fn stateful_keys_fit_a_small_stack() {
    for name in ["xmss-sha2-10-256", "xmss-sha2-10-512", "k2sn-h10"] {
        on_small_stack(STACK_KIB, move || {
            let (folder, scheme) = (tempfile::tempdir().unwrap(), name.parse().unwrap());
            let path = folder.path().join("key");
            let secret = StatefulSecret::generate(scheme, Insecure::Allow, |_, _| ()).unwrap();
            std::fs::write(&path, secret.to_file(None).unwrap().to_text().as_bytes()).unwrap();
            let open = || {
                let key = LockedKey::open(&path, SILENT).unwrap().unlock(Insecure::Allow, SILENT);
                key.unwrap().with_records(folder.path())
            };
            open().adopt(SILENT).unwrap();
            on_each_backend(|_| {
                let key = open().signer(SILENT).unwrap();
                let signed = key.sign(&content(), &Claims::new()).unwrap();
                assert_verifies(secret.public_key(), &signed, &key.sign_raw(b"raw", b"").unwrap());
            });
        });
    }
}

#[test]
fn passphrases_files_and_directories_fit_a_small_stack() {
    on_small_stack(STACK_KIB, || {
        let signer = Signer::from(common::frozen_key(Scheme::default().name()));
        assert_eq!(signer.scheme(), Scheme::default());
        let (folder, bytes) = (tempfile::tempdir().unwrap(), vec![1; 5 << 20]);
        let path = folder.path().join("file");
        std::fs::write(&path, &bytes).unwrap();
        let read = Input::from(path).hash(Hasher::new(&[Digest::Blake3]), SILENT).unwrap();
        assert_eq!(read, Content::of(&bytes, &[Digest::Blake3]));
        let output = Output::new_file(folder.path().join("list"), OutputKind::Manifest).unwrap();
        let entries = signer.sign_directory(folder.path(), &output, &SignOptions::new(), SILENT);
        assert_eq!(entries.unwrap(), 1);
    });
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn forked_children_share_no_randomness() {
    use std::io::{Read, Write};
    for name in ["solmae-512", "wavelet-64", "tachyon-paper-128", "ml-dsa-44"] {
        let key = SigningKey::generate(name.parse().unwrap(), Insecure::Allow).unwrap();
        // Signing first sets up whatever a child could inherit.
        let mut signatures = vec![key.sign_raw(b"same").unwrap()];
        for _ in 0..2 {
            let (mut reader, mut writer) = std::io::pipe().unwrap();
            // SAFETY: the child only allocates, which glibc and musl allow, writes and exits.
            let child = unsafe { libc::fork() };
            if child == 0 {
                _ = writer.write_all(&key.sign_raw(b"same").unwrap_or_default());
                // SAFETY: it ends the process at once.
                unsafe { libc::_exit(0) };
            }
            drop(writer);
            signatures.push(Vec::new());
            reader.read_to_end(signatures.last_mut().unwrap()).unwrap();
            // SAFETY: a null status is allowed.
            assert_eq!(unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) }, child);
        }
        signatures.push(key.sign_raw(b"same").unwrap());
        let public = key.verifying_key().unwrap();
        signatures.iter().for_each(|signature| public.verify_raw(b"same", signature).unwrap());
        let starts = signatures.iter().map(|signature| &signature[..32]);
        assert_eq!(starts.collect::<std::collections::HashSet<_>>().len(), 4, "{name}");
    }
}
