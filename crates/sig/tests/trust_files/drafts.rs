//! Drafting a trust file, and what its makers and signers are told.

use petrel_sig::files::{Output, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::TrustError;
use petrel_sig::{
    ErrorKind, Insecure, KeyStatus, PublicKeyFile, Signer, TrustDraft, TrustFile, Unattended,
};

use super::{
    Edit, broken_rule, count, edited, first, frozen, public, seeded, signed_text, spliced, updated,
    with_key,
};

#[test]
fn an_unsound_file_is_neither_made_nor_accepted() {
    use TrustError::{SharedHalf, ThresholdOutOfReach, TwoActiveKeys};
    let held = first();
    let same = edited(&held, |it| Ok(it)).unwrap();
    for (owner, key, rule) in [
        ("d", spliced(None, 'b'), SharedHalf("b".into(), "d".into())),
        ("d", spliced(Some('b'), 'd'), SharedHalf("b".into(), "d".into())),
        ("b", public('d'), TwoActiveKeys("b".into())),
    ] {
        assert_eq!(
            broken_rule(held.edit().add(owner, key.clone()).unwrap().finish(Insecure::Refuse)),
            rule
        );
        let text = with_key(&same, owner, &key);
        match rule {
            SharedHalf(..) => assert!(TrustFile::parse(text.as_bytes()).is_err()),
            _ => assert_eq!(updated(&held, &[&signed_text(&text, "ab")]), Err((0, rule))),
        }
    }
    for edit in [(|it| it.retire("a", 1)?.revoke("b")) as Edit, |it| {
        it.revoke("a")?.purposes("b", &["file"])
    }] {
        assert_eq!(broken_rule(edited(&held, edit)), ThresholdOutOfReach { threshold: 2, keys: 1 });
    }
    let beyond = signed_text(&same.to_text().replace("threshold 2", "threshold 4"), "abc");
    assert_eq!(updated(&held, &[&beyond]), Err((0, ThresholdOutOfReach { threshold: 4, keys: 3 })));

    // Two keys without an Ed25519 half do not share one.
    let mut bare = TrustDraft::new("app").unwrap();
    bare.add("a", spliced(None, 'a')).unwrap().add("b", spliced(None, 'b')).unwrap();
    assert!(bare.finish(Insecure::Refuse).is_ok());
}

#[test]
fn a_key_that_cannot_be_used_is_neither_listed_nor_accepted_unless_it_is_revoked() {
    let (held, insecure) = (first(), PublicKeyFile::parse(&frozen("v1/k2sn-h10.pub")).unwrap());
    let mut draft = held.edit();
    draft.add("d", insecure).unwrap().purposes("d", &["file"]).unwrap();
    assert_eq!(draft.finish(Insecure::Refuse).unwrap_err().kind(), ErrorKind::Insecure);
    let update = [signed_text(&draft.finish(Insecure::Allow).unwrap().to_text(), "ab")];
    let update = update.map(|file| file.to_text());
    assert_eq!(
        held.updated(&update, Insecure::Refuse).1.unwrap_err().1.kind(),
        ErrorKind::Insecure
    );
    assert!(held.updated(&update, Insecure::Allow).1.is_ok());
    assert!(draft.revoke("d").unwrap().finish(Insecure::Refuse).is_ok());
}

#[test]
fn signers_are_shown_the_true_changes() {
    let held = first();
    let line = |status| format!("key c: {} {status}", public('c').fingerprint());
    let file = edited(&held, |it| it.threshold(count(1))?.retire("c", 7)).unwrap();
    let changes = [
        "was threshold 2".into(),
        format!("was {}", line("active")),
        "now threshold 1".into(),
        format!("now {}", line("retired 7")),
    ];
    assert_eq!(file.changes(), changes);
    assert!(held.changes().is_empty() && held.rules().take(2).eq(["threshold 2", "expires never"]));
    let hidden = file.to_text().replace("was threshold 2\n", "").replace("now threshold 1\n", "");
    assert_eq!(
        updated(&held, &[&signed_text(&hidden, "ab")]),
        Err((0, TrustError::MisstatedChanges))
    );
}

#[test]
fn an_owner_gets_a_new_key_and_a_fingerprint_names_the_old() {
    use KeyStatus::{Active, Retired, Revoked};
    let held = edited(&first(), |it| it.retire("c", 5)?.add("c", public('d'))).unwrap();
    let statuses = |edit: Edit| {
        let file = edited(&held, edit).unwrap();
        [file.keys()[2].status(), file.keys()[3].status()]
    };
    assert_eq!(statuses(|it| it.retire("c", 8)), [Retired(5), Retired(8)]);
    assert_eq!(statuses(|it| it.revoke("c")), [Revoked, Revoked]);
    let swapped = held
        .to_text()
        .replacen("retired 5", "-", 1)
        .replacen(
            &format!("{} active", public('d').fingerprint()),
            &format!("{} retired 5", public('d').fingerprint()),
            1,
        )
        .replacen(" -\n", " active\n", 1);
    let swapped =
        edited(&TrustFile::parse(swapped.as_bytes()).unwrap(), |it| it.retire("c", 8)).unwrap();
    assert_eq!([swapped.keys()[2].status(), swapped.keys()[3].status()], [Retired(8), Retired(5)]);
    assert_eq!(statuses(|it| it.revoke(&public('c').fingerprint().to_string())), [Revoked, Active]);
    assert_eq!(broken_rule(edited(&held, |it| it.revoke("e"))), TrustError::NoSuchKey("e".into()));
}

#[test]
fn only_a_key_that_counts_signs_and_only_the_version_that_it_was_shown() {
    let (folder, observer) = (tempfile::tempdir().unwrap(), &Unattended(None));
    let mut names = (0..).map(|number: u32| folder.path().join(number.to_string()));
    let mut refusal = |stored: &TrustFile, shown: &TrustFile, signer: u8| {
        let path = names.next().unwrap();
        stored.write(&Output::new_file(&path, OutputKind::TrustFile).unwrap(), observer).unwrap();
        let output =
            Plan::reading([]).unwrap().file(&path, OutputKind::TrustFile, Overwrite::Intact);
        let signer = Signer::from(seeded(signer - b'a' + 1));
        signer.sign_trust_file(shown, &output.unwrap(), observer).err().map(|error| error.kind())
    };
    let two =
        edited(&first(), |it| it.add("d", public('d'))?.retire("a", 1)?.purposes("b", &["file"]))
            .unwrap();
    assert_eq!([b'a', b'b', b'd'].map(|signer| refusal(&two, &two, signer)), [None; 3]);
    assert_eq!(refusal(&two, &first(), b'c'), Some(ErrorKind::Conflict));
    let three = edited(&two, |it| it.retire("a", 2)?.retire("b", 2)).unwrap();
    let refusals = [b'a', b'b', b'e'].map(|signer| refusal(&three, &three, signer));
    assert_eq!(refusals, [Some(ErrorKind::NotASigner); 3]);
}
