//! Trust files on disk: writing, joining and following them.

use std::fs;

use petrel_sig::files::{Input, Output, OutputKind};
use petrel_sig::frontend::Cause;
use petrel_sig::{Insecure, PublicKeyFile, Signatures, TrustFile, Unattended, Updater};
use sha2::{Digest, Sha256};

use super::{edited, first, next, public, updated, with_key};

const SILENT: &Unattended<'_> = &Unattended(None);

#[test]
fn only_a_later_version_is_held_to_the_number_in_its_name_or_needs_signers() {
    let (folder, one) = (tempfile::tempdir().unwrap(), first());
    let two = next(&one, |it| Ok(it), "ab");
    for (file, name, passes) in
        [(&one, "app-5", true), (&two, "app-6", false), (&two, "app-2", true)]
    {
        let path = folder.path().join(format!("{name}.trust"));
        let output = Output::new_file(path, OutputKind::TrustFile).unwrap();
        assert_eq!(file.write(&output, SILENT).is_ok(), passes, "{name}");
    }
    assert!(one.quorums().is_none() && two.quorums().is_some());
}

#[test]
fn a_copy_with_a_statement_of_a_later_release_is_not_merged() {
    let mut own = next(&first(), |it| Ok(it), "a");
    let other = next(&first(), |it| Ok(it), "b");
    let mut binary = other.signatures().unwrap().clone().binary(true).to_bytes();
    // The prefix is followed by the kind of statement, and then by its version.
    let prefix = petrel_sig::RESERVED_PREFIX;
    let version =
        binary.windows(prefix.len()).position(|it| it == prefix).unwrap() + prefix.len() + 1;
    binary[version] = 0xff;
    binary.truncate(binary.len() - 8);
    binary.extend_from_slice(&Sha256::digest(&binary)[..8]);
    let unsigned = edited(&first(), |it| Ok(it)).unwrap().to_text().into_bytes();
    let newer = [unsigned, Signatures::parse(&binary).unwrap().binary(false).to_bytes()].concat();
    let refusal = own.merge(&TrustFile::parse(&newer).unwrap()).unwrap_err();
    assert!(matches!(refusal.cause(), Cause::NewerStatement), "{refusal}");
}

#[test]
fn an_update_may_keep_an_unusable_key_but_not_bring_one() {
    let raw = [&[0; 32], &public('d').as_raw()[32..]].concat();
    let unusable = PublicKeyFile::from_raw(public('d').scheme(), &raw).unwrap();
    let held = TrustFile::parse(with_key(&first(), "d", &unusable).as_bytes()).unwrap();
    let two = super::signed_text(&held.to_text().replace("version 1", "version 2"), "ab");
    assert_eq!(updated(&held, &[&two]), Ok(2));
    assert!(first().updated(&[two.to_text()], Insecure::Refuse).1.is_err());
}

#[test]
fn an_updater_rewrites_its_pin_only_for_a_newer_version() {
    let folder = tempfile::tempdir().unwrap();
    let [pinned, same, newer] = ["pinned", "same", "newer"].map(|name| folder.path().join(name));
    let saved_again = first().to_text().replace('\n', "\r\n");
    fs::write(&pinned, &saved_again).unwrap();
    fs::write(&same, first().to_text()).unwrap();
    fs::write(&newer, next(&first(), |it| it.revoke("c"), "ab").to_text()).unwrap();
    let mut updater = Updater::open(&pinned, folder.path().join("counter")).unwrap();
    updater.follow([same]).unwrap();
    assert_eq!(fs::read_to_string(&pinned).unwrap(), saved_again);
    updater.follow([newer]).unwrap();
    assert_eq!(updater.trust_version(), 2);
    let files = ['a', 'c'].map(|owner| updater.trust().path_of(public(owner).fingerprint()));
    assert_eq!(files, [Some(&*pinned), None]);
}

#[test]
#[cfg(unix)]
fn an_update_from_a_pipe_does_not_undo_that_of_another_updater() {
    let folder = tempfile::tempdir().unwrap();
    let [pinned, pipe] = ["pinned", "pipe"].map(|name| folder.path().join(name));
    let two = next(&first(), |it| Ok(it), "ab");
    let three = next(&two, |it| it.revoke("c"), "ab");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for meanwhile in [first(), three] {
        fs::write(&pinned, first().to_text()).unwrap();
        std::thread::scope(|scope| {
            // The pipe opens only once the updater has read its pin.
            scope.spawn(|| {
                let mut writer = fs::File::create(&pipe).unwrap();
                fs::write(&pinned, meanwhile.to_text()).unwrap();
                std::io::Write::write_all(&mut writer, two.to_text().as_bytes()).unwrap();
            });
            let updates = [Input::from(&pipe)];
            let result = TrustFile::update(&pinned, &updates, Insecure::Refuse, SILENT);
            assert_eq!(result.is_ok(), meanwhile.version() == 1);
        });
        let stored = TrustFile::open(&pinned, SILENT).unwrap();
        assert_eq!(stored.version(), meanwhile.version().max(2));
    }
}
