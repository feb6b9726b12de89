//! Verifying a release under a trust file.

use std::fs;

use petrel_sig::files::Input;
use petrel_sig::frontend::{Cause, verify_git_object};
use petrel_sig::{
    Accepted, Claims, Content, Digest, ErrorKind, Insecure, KeyLimits, KeyRing, KeyStatus, Policy,
    Signatures, TrustStore, Unattended,
};

use super::{Edit, count, edited, first, key, public, signed_by};

fn release(signers: &str, counter: u64) -> Signatures {
    signed(signers, Claims::new().counter(counter))
}

fn signed(signers: &str, claims: Claims<'_>) -> Signatures {
    signed_by(signers, &Content::of(b"app", &[Digest::Sha256]), claims.project("app"))
}

#[test]
fn a_store_tightens_every_policy_by_its_file() {
    let file = edited(&first(), |it| {
        it.add("d", public('d'))?.retire("a", 5)?.revoke("b")?.expires(Some(100))
    });
    let store = TrustStore::from_trust_file(file.unwrap(), Insecure::Refuse).unwrap();
    let verdict = |signers: &str, counter, policy: Policy<'_>| {
        let accepted = store.verify_bytes(b"app", release(signers, counter), policy);
        accepted.map(|it| it.verified().statements().count()).map_err(|error| error.kind())
    };
    assert_eq!(verdict("ac", 5, Policy::new().at(99)), Err(ErrorKind::KeyRetired));
    let policy = Policy::new().at(99).allow_retired();
    assert_eq!(verdict("abc", 5, policy), Ok(2));
    assert_eq!(verdict("ac", 6, policy), Err(ErrorKind::KeyRetired));
    assert_eq!(verdict("bc", 5, policy), Err(ErrorKind::KeyRevoked));
    assert_eq!(verdict("bcd", 5, policy.min_counter(6)), Err(ErrorKind::CounterTooLow));
    assert_eq!(verdict("c", 5, policy), Err(ErrorKind::TooFewSigners));
    assert_eq!(verdict("cd", 5, policy.threshold(count(3))), Err(ErrorKind::TooFewSigners));
    assert_eq!(verdict("cd", 5, policy.at(100)), Err(ErrorKind::TrustExpired));
    assert_eq!(verdict("cd", 5, Policy::new()), Err(ErrorKind::TrustExpired));
    let own = [
        KeyLimits::new(key('b').fingerprint(), KeyStatus::Active),
        KeyLimits::new(key('c').fingerprint(), KeyStatus::Revoked),
    ];
    let for_git = [KeyLimits::new(key('c').fingerprint(), KeyStatus::Active).purposes("git")];
    assert_eq!(verdict("cd", 5, policy.limits(&for_git)), Err(ErrorKind::WrongPurpose));
    assert_eq!(verdict("bcd", 5, policy.limits(&own)), Err(ErrorKind::KeyRevoked));
    let ring =
        KeyRing::parse(store.trust_file().unwrap().to_text().as_bytes(), Insecure::Refuse).unwrap();
    let today = ring.check(&release("cd", 5), Policy::new()).unwrap_err();
    assert!(matches!(today.cause(), Cause::TrustExpired(100)));
    assert!(
        ring.check(&release("cd", 5), policy).is_ok()
            && ring.check(&release("c", 5), policy).is_err()
    );
}

#[test]
fn an_owner_counts_once_and_by_the_active_key() {
    for edit in [
        (|it| it.retire("a", 5)?.add("a", public('d'))) as Edit,
        |it| it.retire("c", 5)?.add("c", public('d')),
        |it| it.retire("b", 5)?.add("b", public('d')),
    ] {
        let file = edited(&first(), edit).unwrap();
        let old = file.keys()[3].owner().to_owned();
        let other = if old == "a" { "b" } else { "a" };
        let store = TrustStore::from_trust_file(file, Insecure::Refuse).unwrap();
        let verify = |signers: String| {
            store.verify_bytes(b"app", release(&signers, 5), Policy::new().allow_retired())
        };
        for signers in [format!("{old}d"), format!("d{old}")] {
            assert_eq!(verify(signers).unwrap_err().kind(), ErrorKind::TooFewSigners);
        }
        assert!(verify(format!("{old}{other}")).is_ok());
        let accepted = verify(format!("{old}d{other}")).unwrap();
        assert_eq!(
            accepted.verified().statements().next().unwrap().signer(),
            key('d').fingerprint()
        );
    }
}

#[test]
fn a_key_ring_takes_plain_keys_together_and_a_trust_file_alone() {
    let ring = |text: String| KeyRing::parse(text.as_bytes(), Insecure::Refuse).unwrap();
    let (plain, file) =
        (ring(public('a').to_text() + &public('b').to_text()), ring(first().to_text()));
    let joined = plain.clone().join(&ring(public('d').to_text())).unwrap();
    assert!(joined.check(&release("abd", 1), Policy::new().threshold(count(3))).is_ok());
    let alone = KeyRing::default().join(&file).unwrap();
    assert_eq!(alone.listed(key('b').fingerprint()).unwrap().owner(), "b");
    assert!(plain.clone().join(&file).is_err() && file.join(&plain).is_err());
}

#[test]
fn git_takes_one_active_key_whatever_the_threshold_and_never_a_retired_one() {
    let file = edited(&first(), |it| it.retire("a", 5)).unwrap();
    let store = TrustStore::from_trust_file(file, Insecure::Refuse).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [commit, signature] =
        ["commit", "signature"].map(|name| Input::from(folder.path().join(name)));
    fs::write(commit.path(), "app").unwrap();
    let counted = |signers| {
        let text = signed(signers, Claims::new().purpose("git")).binary(false).to_bytes();
        let text = String::from_utf8(text).unwrap().replace("PETREL SIGNATURE", "SIGNED MESSAGE");
        fs::write(signature.path(), text).unwrap();
        let accepted = verify_git_object(&store, &commit, &signature, &Unattended(None));
        let signers =
            |it: Accepted| Vec::from_iter(it.verified().statements().map(|it| it.signer()));
        accepted.map(signers).map_err(|error| error.kind())
    };
    for signers in ["c", "ac", "ca"] {
        assert_eq!(counted(signers), Ok(vec![key('c').fingerprint()]), "{signers}");
    }
    assert_eq!(counted("a"), Err(ErrorKind::KeyRetired));
}
