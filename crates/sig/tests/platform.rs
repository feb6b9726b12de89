//! Small stacks and forks. `.ci/platforms` also runs these unoptimised.

#[allow(dead_code, reason = "this uses a part")]
#[path = "library/common.rs"]
mod common;

use petrel_sig::manifest::Manifest;
use petrel_sig::stateful::{FileStore, Records, StatefulKey, StatefulSecret};
use petrel_sig::{
    Claims, Content, Digest, Hasher, Insecure, Policy, PrecomputedKey, PublicKeyFile, Scheme,
    SecretKeyFile, SignatureFile, SignedStatement, SigningKey, VerifyingKey,
};
use petrel_testkit::{on_each_backend, on_small_stack};

const STACK_KIB: usize = 256;

fn content() -> Content {
    Content::of(&vec![1; 100_000], Digest::ALL)
}

fn assert_verifies(public: &PublicKeyFile, signed: &SignedStatement, raw: &[u8]) {
    let public = PublicKeyFile::parse(public.to_text().as_bytes()).unwrap();
    let mut keys = vec![VerifyingKey::new(&public, Insecure::Allow).unwrap()];
    keys.extend(
        PrecomputedKey::new(&public, Insecure::Allow).map(|key| key.verifying_key().clone()),
    );
    let bytes = SignatureFile::encode([signed.as_statement()]).unwrap();
    for key in keys.chunks(1) {
        let pending = Policy::new().check(SignatureFile::parse(&bytes).unwrap(), key).unwrap();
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
                let file = SecretKeyFile::parse(key.to_file(None).unwrap().to_text().as_bytes());
                let loaded = SigningKey::unlock(&file.unwrap(), None, Insecure::Refuse).unwrap();
                let signed = loaded.sign(&content(), &Claims::new()).unwrap();
                assert_verifies(
                    key.public_key().unwrap(),
                    &signed,
                    &loaded.sign_raw(b"raw").unwrap(),
                );
            });
        });
    }
}

#[test]
fn stateful_keys_fit_a_small_stack() {
    for name in ["xmss-sha2-10-256", "xmss-sha2-10-512", "k2sn-h10"] {
        on_small_stack(STACK_KIB, move || {
            let (folder, scheme) = (tempfile::tempdir().unwrap(), name.parse().unwrap());
            let (path, records) = (folder.path().join("key"), Records::at(folder.path()));
            let secret = StatefulSecret::generate(scheme, Insecure::Allow, |_, _| ()).unwrap();
            std::fs::write(&path, secret.to_file(None).unwrap().to_text().as_bytes()).unwrap();
            FileStore::new(&path, &secret, records.clone()).unwrap().adopt().unwrap();
            on_each_backend(|_| {
                let store =
                    FileStore::unlock(&path, None, Insecure::Allow, records.clone()).unwrap();
                let mut key = StatefulKey::new(store.load_secret().unwrap(), store);
                let signed = key.sign(&content(), &Claims::new()).unwrap();
                assert_verifies(secret.public_key(), &signed, &key.sign_raw(b"raw").unwrap());
            });
        });
    }
}

#[test]
fn passphrases_files_and_directories_fit_a_small_stack() {
    on_small_stack(STACK_KIB, || {
        assert_eq!(common::frozen_key(Scheme::default().name()).scheme(), Scheme::default());
        let (folder, bytes) = (tempfile::tempdir().unwrap(), vec![1; 5 << 20]);
        let path = folder.path().join("file");
        std::fs::write(&path, &bytes).unwrap();
        let read = Hasher::new(&[Digest::Blake3]).read_files(&[path]).remove(0).unwrap();
        assert_eq!(read, Content::of(&bytes, &[Digest::Blake3]));
        assert_eq!(
            Manifest::of_directory(folder.path(), Digest::Blake3, None).unwrap().entry_count(),
            1
        );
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
