//! The names of `petrel-sig` that the manual of version 0.1.0 shows, beyond those in its samples.

use std::fs::read;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::Path;

use petrel_sig::device::{self, CounterFault, CounterFlash, StoredKey};
use petrel_sig::files::{Output, OutputKind, Overwrite, Plan, between_writes};
use petrel_sig::manifest::Selection;
use petrel_sig::stateful::{StateStore, StatefulKey, StatefulSecret};
use petrel_sig::{
    Content, Digest, Error, ErrorKind, Fingerprint, Hasher, Insecure, KeyLimits, KeyRing,
    KeyStatus, LockedKey, NewKey, Observer, Origin, Policy, PublicKeyFile, Request, SignOptions,
    SignatureFile, Signatures, Signer, SigningKey, TrustDraft, TrustFile, TrustStore, Unattended,
    VerifyingKey, merge_files, merge_into_manifest,
};

mod schemes;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const OBSERVER: &dyn Observer = &Unattended(Some(b"a passphrase"));
const TWO: NonZeroUsize = NonZeroUsize::new(2).unwrap();

fn main() -> Outcome {
    let first = Signer::open("release.key", Insecure::Refuse, OBSERVER)?;
    let second = Signer::open("device.key", Insecure::Refuse, OBSERVER)?;
    let trust = TrustStore::open(["release.pub", "device.pub"], Insecure::Refuse, OBSERVER)?;
    bytes(&first, &second, &trust)?;
    files(&second, &trust)?;
    directories(&first, &second, &trust)?;
    trust_files(&first)?;
    keys()?;
    stateful_keys()?;
    images()?;
    flash_counter();
    schemes::check()
}

fn bytes(first: &Signer, second: &Signer, trust: &TrustStore) -> Outcome {
    let options = SignOptions::new().name(Some(b"app")).counter(7);
    let mut signatures = first.sign_bytes(b"data", &options)?;
    signatures.merge(&second.sign_bytes(b"data", &options)?).unwrap();
    let policy = Policy::new().name(b"app").threshold(TWO);
    let accepted = trust.verify_bytes(b"data", signatures.clone(), policy.max_age(3600))?;
    assert_eq!(accepted.verified().agreed_counter(), 7);
    let refusal = trust.verify_bytes(b"data", signatures.clone(), policy.min_counter(8));
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::CounterTooLow);

    let keys: [VerifyingKey; 2] = [first.verifying_key()?, second.verifying_key()?];
    let pending = policy.check(signatures.file(), &keys)?;
    let mut hasher: Hasher = pending.hasher();
    hasher.update(b"data");
    assert_eq!(pending.finish(&hasher.finish())?.agreed_counter(), 7);
    let revoked = [KeyLimits::new(keys[0].fingerprint(), KeyStatus::Revoked)];
    assert!(policy.limits(&revoked).check(signatures.file(), &keys).is_err());

    let ring = KeyRing::parse(&read("app.trust")?, Insecure::Refuse)?;
    assert!(ring.check(&signatures, Policy::new().name(b"app")).is_ok());
    Ok(())
}

fn files(second: &Signer, trust: &TrustStore) -> Outcome {
    let request = Request::parse(&read("app.pqreq")?)?;
    second.sign_request(&request, &Output::signature_of("answer", None)?, false, OBSERVER)?;
    let inputs = ["app.tar.pqsig".into(), "answer.pqsig".into()];
    merge_files(&inputs, &Output::signature_of("both", None)?, false, OBSERVER)?;
    let policy = Policy::new().name(b"app.tar").threshold(TWO);
    trust.verify_bytes(&read("app.tar")?, Signatures::parse(&read("both.pqsig")?)?, policy)?;

    let output = Output::signature_of("app.tar", None)?.appending()?;
    second.sign_file("app.tar", &output, &SignOptions::new().counter(7), OBSERVER)?;
    let mut emitted = Vec::new();
    trust.emit_file("app.tar", None, policy, &mut emitted, OBSERVER)?;
    assert_eq!(emitted, between_writes(|| read("app.tar"))?);
    Ok(())
}

fn directories(first: &Signer, second: &Signer, trust: &TrustStore) -> Outcome {
    let (dist, all) = (Path::new("dist"), Selection::new());
    let output = Output::new_file("first.manifest", OutputKind::Manifest)?;
    first.sign_directory(dist, &output, &SignOptions::new(), OBSERVER)?;
    let answer = Output::signature_of("dist", None)?;
    second.sign_request(&Request::parse(&read("dist.pqreq")?)?, &answer, false, OBSERVER)?;
    let output = Output::new_file("second.manifest", OutputKind::Manifest)?;
    merge_into_manifest(dist, &all, &["dist.pqsig".into()], &output, OBSERVER)?;
    let part = all.exclude("*.log")?.only(Path::new("bin"));
    for manifest in ["first.manifest", "second.manifest"] {
        trust.verify_directory(dist, &part, manifest, Policy::new().name(b"dist"), OBSERVER)?;
    }
    Ok(())
}

fn trust_files(owner: &Signer) -> Outcome {
    let key = PublicKeyFile::parse(&read("release.pub")?)?;
    let mut draft = TrustDraft::new("other")?;
    let one = draft.add("release", key)?.threshold(NonZeroUsize::MIN)?.finish(Insecure::Refuse)?;
    let key = PublicKeyFile::parse(&read("device.pub")?)?;
    let two = one.edit().add("device", key)?.finish(Insecure::Refuse)?;
    std::fs::write("other.trust", one.to_text())?;
    std::fs::write("next.trust", two.to_text())?;
    let output = Plan::reading([])?.file(
        Path::new("next.trust"),
        OutputKind::TrustFile,
        Overwrite::Intact,
    )?;
    owner.sign_trust_file(&two, &output, OBSERVER)?;
    TrustFile::update(
        Path::new("other.trust"),
        &["next.trust".into()],
        Insecure::Refuse,
        OBSERVER,
    )?;
    assert_eq!(TrustFile::parse(&read("other.trust")?)?.version(), 2);
    Ok(())
}

fn keys() -> Outcome {
    let scheme = "ml-dsa-44".parse()?;
    Signer::create(scheme, "new.key", None, Insecure::Refuse)?;
    LockedKey::open("new.key", OBSERVER)?.unlock(Insecure::Refuse, OBSERVER)?;
    assert!(NewKey::new("wave-64".parse()?, Origin::Random, Insecure::Refuse).is_err());
    NewKey::new("wave-64".parse()?, Origin::Random, Insecure::Allow)?;

    let key = SigningKey::generate(scheme, Insecure::Refuse)?;
    let (public, raw) = (key.verifying_key()?, key.sign_raw(b"data")?);
    public.verify_raw(b"data", &raw)?;
    let verdicts = public.verify_raw_batch(&[(b"data", &raw), (b"other", &raw)]);
    assert!(verdicts.iter().map(Result::is_ok).eq([true, false]));
    let raw = key.sign_raw_with_context(b"data", b"context")?;
    Ok(public.verify_raw_with_context(b"data", b"context", &raw)?)
}

struct NextIndex(u64);

impl StateStore for NextIndex {
    fn reserve(&mut self, _: Fingerprint, most: NonZeroU64) -> Result<Range<u64>, Error> {
        self.0 += most.get();
        Ok(self.0 - most.get()..self.0)
    }
}

fn stateful_keys() -> Outcome {
    let secret =
        StatefulSecret::generate("xmss-sha2-10-256".parse()?, Insecure::Refuse, |_, _| ())?;
    let mut key = StatefulKey::new(secret, NextIndex(5));
    assert_eq!(key.reserve(NonZeroU64::new(3).unwrap())?, 3);
    assert_eq!(key.sign_raw(b"data")?[..4], [0, 0, 0, 5]);
    Ok(())
}

fn images() -> Outcome {
    let (flash, image, slot) = (read("device.flash")?, read("app.bin")?, read("app.bin.pqsig")?);
    let set = device::SOLMAE_512.or_hybrid();
    let keys = [StoredKey::new(&set, &flash)?];
    let policy = Policy::new().purpose("firmware").min_counter(12);
    let whole_image = |update: &mut dyn FnMut(&[u8])| {
        update(&image);
        Ok(())
    };
    let verdict = device::check(&keys, &policy, SignatureFile::parse(&slot)?, |_| {
        device::sha256(whole_image)
    });
    assert_eq!(verdict.unwrap().agreed_counter(), 12);
    let verdict = device::check_image(&keys, &policy, &slot, |_, hasher| {
        hasher.update(&image);
        Ok(())
    });
    assert_eq!(verdict.unwrap(), 12);
    assert_ne!(device::sha512(whole_image).unwrap(), device::blake3(whole_image).unwrap());
    assert!(Content::from_digest(Digest::Sha256, &[0; 32], 0).is_some());

    let (pin, mut body) = (keys[0].header().body(), &flash[160..]);
    pin.check(body)?;
    Ok(pin.guard(&mut body, |_| Ok(()))?)
}

struct Pages([u8; 2048]);

impl CounterFlash for Pages {
    fn read(&mut self, offset: usize, buffer: &mut [u8]) -> Result<(), CounterFault> {
        buffer.copy_from_slice(&self.0[offset..][..buffer.len()]);
        Ok(())
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), CounterFault> {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn erase(&mut self, offset: usize) -> Result<(), CounterFault> {
        self.write(offset, &[0xff; 1024])
    }
}

fn flash_counter() {
    let mut counter = device::Counter::new(Pages([0xff; 2048]), 1024, 4).unwrap();
    counter.raise(12).unwrap();
    assert_eq!(counter.read().unwrap(), 12);
}
