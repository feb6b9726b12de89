//! The keys and trust files that the tests of trust files share.

mod drafts;
mod model;
mod storage;
mod text;
mod updates;
mod verifying;

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use petrel_sig::frontend::{Cause, Subject, TrustError};
use petrel_sig::{
    Claims, Content, Digest, Error, Insecure, PublicKeyFile, Signatures, SigningKey, TrustDraft,
    TrustFile,
};

fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/frozen/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

const OWNERS: [&str; 4] = ["a", "b", "c", "d"];
static KEYS: LazyLock<[SigningKey; 4]> = LazyLock::new(|| [1, 2, 3, 4].map(seeded));

fn seeded(seed: u8) -> SigningKey {
    SigningKey::from_seed("ml-dsa-44+ed25519".parse().unwrap(), &[seed; 32], Insecure::Refuse)
        .unwrap()
}

fn key(owner: char) -> &'static SigningKey {
    &KEYS[owner as usize - 'a' as usize]
}

fn public(owner: char) -> PublicKeyFile {
    key(owner).public_key().clone()
}

/// A key with the Ed25519 half of one owner, or none, and the other half of another.
fn spliced(ed25519: Option<char>, post_quantum: char) -> PublicKeyFile {
    let first = ed25519.map_or(Vec::new(), |owner| public(owner).as_raw()[..32].to_vec());
    let scheme = if ed25519.is_some() { "ml-dsa-44+ed25519" } else { "ml-dsa-44" };
    let raw = [&first, &public(post_quantum).as_raw()[32..]].concat();
    PublicKeyFile::from_raw(scheme.parse().unwrap(), &raw).unwrap()
}

fn count(number: usize) -> NonZeroUsize {
    NonZeroUsize::new(number).unwrap()
}

/// Version 1: two of a, b and c.
fn first() -> TrustFile {
    let mut draft = TrustDraft::new("app").unwrap();
    for (name, owner) in OWNERS.iter().zip('a'..='c') {
        draft.add(name, public(owner)).unwrap();
    }
    draft.threshold(count(2)).unwrap().finish(Insecure::Refuse).unwrap()
}

type Edit = fn(&mut TrustDraft) -> Result<&mut TrustDraft, Error>;

fn edited(held: &TrustFile, edit: Edit) -> Result<TrustFile, Error> {
    edit(&mut held.edit())?.finish(Insecure::Refuse)
}

/// Signs the lines of `text` as docs/spec/formats.md says, with no help from the code under test.
fn signed_as(text: &str, signers: &str, claims: Claims<'_>) -> TrustFile {
    let content = Content::of(&text.as_bytes()[..text.find("-----").unwrap()], &[Digest::Sha256]);
    let armoured = signed_by(signers, &content, claims).to_bytes();
    TrustFile::parse(&[text.as_bytes(), &armoured].concat()).unwrap()
}

/// One statement for each letter of `signers`, even for one that is repeated.
fn signed_by(signers: &str, content: &Content, claims: Claims<'_>) -> Signatures {
    let files: Vec<_> = signers.chars().map(|it| key(it).sign(content, &claims).unwrap()).collect();
    Signatures::new(files.iter().flat_map(|it| it.file().statements())).unwrap()
}

fn signed_text(text: &str, signers: &str) -> TrustFile {
    signed_as(text, signers, Claims::new().subject(Subject::Trust).purpose("trust"))
}

fn next(held: &TrustFile, edit: Edit, signers: &str) -> TrustFile {
    signed_text(&edited(held, edit).unwrap().to_text(), signers)
}

fn updated(held: &TrustFile, updates: &[&TrustFile]) -> Result<u64, (usize, TrustError)> {
    let updates: Vec<_> = updates.iter().map(|update| update.to_text()).collect();
    match held.updated(&updates, Insecure::Refuse) {
        (newest, Ok(())) => Ok(newest.version()),
        (_, Err((position, error))) => match error.cause() {
            Cause::BadUpdate(rule) => Err((position, rule.clone())),
            other => panic!("{other}"),
        },
    }
}

fn broken_rule<T: std::fmt::Debug>(result: Result<T, Error>) -> TrustError {
    match result.as_ref().map_err(Error::cause) {
        Err(Cause::BadDraft(rule)) => rule.clone(),
        other => panic!("{other:?}"),
    }
}

/// `file` with one more line for `key`, and its block, whatever the rules say.
fn with_key(file: &TrustFile, owner: &str, key: &PublicKeyFile) -> String {
    let mut text = file.to_text();
    let end = text.find("was ").or(text.find("-----")).unwrap();
    text.insert_str(end, &format!("key {owner}: {} active\n", key.fingerprint()));
    text + &key.to_text().replace("PUBLIC KEY", "LISTED KEY")
}
