//! Whole jobs, through the library alone.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;

use petrel_sig::device::{self, ImageRefusal, Set, StoredKey};
use petrel_sig::files::Output;
use petrel_sig::frontend::{Cause, FlashKey};
use petrel_sig::{
    Content, Digest, Error, ErrorKind, Insecure, Notice, Observer, PassphraseAnswer, Policy,
    Scheme, SignOptions, SignatureFile, Signatures, Signer, SigningKey, TrustStore, Unattended,
};

use crate::common::assert_cause;

const SILENT: &Unattended<'_> = &Unattended(None);

fn signer(scheme: &str) -> Signer {
    Signer::ephemeral(scheme.parse().unwrap(), Insecure::Allow, SILENT).unwrap()
}

fn trusting(signers: &[&Signer]) -> TrustStore {
    signers.iter().map(|signer| signer.verifying_key().unwrap()).collect()
}

fn threshold(signers: usize) -> Policy<'static> {
    Policy::new().threshold(NonZeroUsize::new(signers).unwrap())
}

/// Tries its passphrases in turn, and keeps the notices.
struct Scripted(&'static [&'static str], Mutex<Vec<String>>);

impl Observer for Scripted {
    fn passphrase(&self, _: &Path, failures: u32) -> PassphraseAnswer {
        Ok(self.0.get(failures as usize).map(|text| text.as_bytes().to_vec().into()))
    }

    fn notice(&self, notice: Notice<'_>) {
        self.1.lock().unwrap().push(notice.to_string());
    }
}

#[test]
fn a_stateless_and_a_stateful_key_cosign_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("app");
    fs::write(&file, "1.0").unwrap();
    let (first, second) = (signer("solmae-512+ed25519"), signer("xmss-sha2-10-256"));
    let (trust, observer) = (trusting(&[&first, &second]), &Scripted(&[], Mutex::default()));
    let output = Output::signature_of(&file, None).unwrap();
    let appending = output.clone().appending().unwrap();
    let verdict = || trust.verify_file(&file, None, threshold(2).name(b"app"), SILENT);

    first.sign_file(&file, &output, &SignOptions::new().counter(9), observer).unwrap();
    assert_eq!(verdict().unwrap_err().kind(), ErrorKind::TooFewSigners);
    assert!(observer.1.lock().unwrap().is_empty());
    second.sign_file(&file, &appending, &SignOptions::new().counter(7), observer).unwrap();
    assert_eq!(verdict().unwrap().verified().counter(), 7);
    assert!(observer.1.lock().unwrap().pop().unwrap().contains("disagree"));

    fs::write(&file, "1.1").unwrap();
    assert_eq!(verdict().unwrap_err().kind(), ErrorKind::ContentChanged);
    let conflict = second.sign_file(&file, &appending, &SignOptions::new(), observer);
    assert_eq!(conflict.unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(second.stateless().unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn the_observer_is_asked_until_it_is_right_or_gives_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.key");
    let made = Signer::create(Scheme::default(), &path, Some(b"p"), Insecure::Refuse).unwrap();
    let open = |tries| Signer::open(&path, Insecure::Refuse, &Scripted(tries, Mutex::default()));
    assert_eq!(open(&[]).unwrap_err().kind(), ErrorKind::PassphraseRequired);
    assert_eq!(open(&["x"]).unwrap_err().kind(), ErrorKind::WrongPassphrase);
    assert_eq!(open(&["x", "p"]).unwrap().fingerprint(), made.fingerprint());
    let again = Signer::create(Scheme::default(), &path, None, Insecure::Refuse);
    assert_eq!(again.unwrap_err().kind(), ErrorKind::Exists);

    // The key's own text in place of its path is in no error.
    let error = Signer::open(fs::read_to_string(&path).unwrap(), Insecure::Refuse, SILENT);
    assert!(error.is_err_and(|it| matches!(it.cause(), Cause::KeyAsPath) && it.path().is_none()));
}

#[test]
fn an_error_that_ends_a_program_prints_its_message_and_no_statements() {
    let (signer, options) = (signer("solmae-512"), SignOptions::new());
    let signatures = signer.sign_bytes(b"abc", &options).unwrap();
    let error = trusting(&[&signer]).verify_bytes(b"abd", signatures, Policy::new()).unwrap_err();
    assert_eq!(format!("{error:?}"), "ContentChanged: the content is not what was signed");
}

#[test]
fn a_damaged_record_is_bad_state() {
    assert_eq!(
        Error::from(Cause::DamagedRecord("record".into())).at(Path::new("x.key")).kind(),
        ErrorKind::BadState
    );
}

#[test]
fn a_merge_keeps_each_keys_highest_counter_and_one_content() {
    let (first, second) = (signer("solmae-512"), signer("solmae-512"));
    let signed = |signer: &Signer, bytes: &[u8], counter, digest: Option<Digest>| {
        let options = digest.into_iter().fold(SignOptions::new(), SignOptions::digest);
        signer.sign_bytes(bytes, &options.counter(counter)).unwrap()
    };
    let mut all = signed(&first, b"abc", 5, None);
    let before = all.clone();
    assert_cause!(all.merge(&signed(&first, b"abc", 4, None)), Cause::LowerCounter);
    assert_cause!(all.merge(&signed(&second, b"abd", 5, None)), Cause::OtherContent);
    assert_cause!(all.merge(&signed(&second, b"ab", 5, Some(Digest::Sha256))), Cause::OtherContent);
    all.merge(&before).unwrap();
    assert_eq!(all, before);
    all.merge(&signed(&first, b"abc", 5, None)).unwrap();
    assert!(all != before && all.file().statements().count() == 1);
    all.merge(&signed(&second, b"abc", 0, Some(Digest::Sha256))).unwrap();
    assert!(trusting(&[&first, &second]).verify_bytes(b"abc", all, threshold(2)).is_ok());
}

#[test]
fn a_threshold_does_not_depend_on_the_order_of_statements() {
    let [first, second] = [(); 2].map(|()| signer("solmae-512+ed25519"));
    let [a, b] = [&first, &second].map(|signer| signer.stateless().unwrap().to_raw());
    let mixed =
        SigningKey::from_raw(first.scheme(), &[&a[..32], &b[32..]].concat(), Insecure::Refuse);
    let signers = [&first, &second, &mixed.unwrap().into()];
    let files = signers.map(|signer| signer.sign_bytes(b"abc", &SignOptions::new()).unwrap());
    let most = |order: &[usize]| {
        let statements = order.iter().flat_map(|&position| files[position].file().statements());
        let file = Signatures::new(statements).unwrap();
        (1..=3)
            .filter(|&count| {
                trusting(&signers).verify_bytes(b"abc", file.clone(), threshold(count)).is_ok()
            })
            .count()
    };
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        assert_eq!(most(&order), 2, "{order:?}");
    }
    assert_eq!([most(&[2, 0]), most(&[1, 2])], [1, 1]);
}

#[test]
fn each_device_set_boots_what_its_scheme_signed_and_nothing_else() {
    const HYBRID: Set = device::SOLMAE_512.or_hybrid();
    for (scheme, set) in [
        ("solmae-512", &HYBRID),
        ("solmae-512+ed25519", &HYBRID),
        ("ml-dsa-44", &device::ML_DSA_44),
        ("wavelet-64", &device::insecure::WAVELET_64),
    ] {
        let signer = signer(scheme);
        let flashed = FlashKey::from_public(signer.public_key(), Insecure::Allow).unwrap();
        let slot = signer
            .sign_bytes(b"image", &SignOptions::new().counter(3).binary(true))
            .unwrap()
            .to_bytes();
        let boot = |key: &[u8], image: &[u8]| {
            let keys = [StoredKey::new(set, key).unwrap()];
            let verdict = device::check_image(&keys, &Policy::new(), &slot, |length, hasher| {
                hasher.update(image.get(..length as usize).ok_or(ImageRefusal::Length)?);
                Ok(())
            });
            verdict.map_err(|refusal| refusal.kind())
        };
        let keys = [StoredKey::new(set, flashed.as_bytes()).unwrap()];
        let boot_on = |content: Result<Content, ImageRefusal>| {
            let file = SignatureFile::parse_prefix(&slot).unwrap();
            let hash = |length| content.clone().inspect(|_| assert_eq!(length, 5));
            let verdict = device::check(&keys, &Policy::new(), file, hash);
            let verdict = verdict.map(|verified| verified.agreed_counter());
            assert_eq!(device::check_one(&keys, &Policy::new(), file, hash), verdict);
            let two = Policy::new().threshold(2.try_into().unwrap());
            let refusal = device::check_one(&keys, &two, file, hash).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::TooFewSigners);
            verdict.map_err(|refusal| refusal.kind())
        };
        let read = |take: &mut dyn FnMut(&[u8])| {
            b"image".chunks(2).for_each(take);
            Ok(())
        };
        let contents = [device::blake3(read), device::sha512(read), device::sha256(read)];
        for (content, &digest) in contents.iter().zip(Digest::ALL) {
            assert_eq!(*content, Ok(Content::of(b"image", &[digest])));
        }
        let verdicts = contents.map(boot_on);
        assert_eq!(
            verdicts.iter().flatten().collect::<Vec<_>>(),
            [&3],
            "only one digest is signed"
        );
        let changed = Content::of(b"imagf", Digest::ALL);
        assert_eq!(boot_on(Ok(changed)), Err(ErrorKind::ContentChanged));
        assert_eq!(boot_on(Err(ImageRefusal::Unreadable)), Err(ErrorKind::Io));

        let mut key = flashed.as_bytes().to_vec();
        assert_eq!(boot(&key, b"image, and the rest of its slot"), Ok(3));
        assert_eq!(boot(&key, b"imagf"), Err(ErrorKind::ContentChanged));
        *key.last_mut().unwrap() ^= 1;
        assert_eq!(boot(&key, b"image"), Err(ErrorKind::KeyChanged));
        assert_eq!(StoredKey::new(&device::SOLMAE_512, &key).is_ok(), scheme == "solmae-512");
    }
}

#[test]
fn a_context_is_no_way_around_a_hybrids_ed25519_half() {
    let hybrid = signer("ml-dsa-44+ed25519");
    let raw = hybrid.stateless().unwrap().to_raw();
    let half =
        SigningKey::from_raw("ml-dsa-44".parse().unwrap(), &raw[32..], Insecure::Refuse).unwrap();
    let bare = half.sign_raw_with_context(b"abc", b"context").unwrap();
    assert!(
        half.verifying_key().unwrap().verify_raw_with_context(b"abc", b"context", &bare).is_ok()
    );
    let verdict =
        hybrid.verifying_key().unwrap().verify_raw_with_context(b"abc", b"context", &bare);
    assert_eq!(verdict.unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(hybrid.sign_raw(b"abc", b"context").unwrap_err().kind(), ErrorKind::Unsupported);
}
