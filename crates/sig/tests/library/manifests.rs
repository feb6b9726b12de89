//! Manifests as files.

use std::fs;
use std::path::Path;

use petrel_sig::files::{Output, OutputKind};
use petrel_sig::frontend::{Malformed, Rule, Subject};
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{Digest, Error, Policy, SignOptions, Signer, Unattended};

use crate::common::{differences, frozen, frozen_key, malformed};

/// Signs `directory` under SHA-256, and returns the number of its entries.
fn sign(directory: &Path, manifest: &Path) -> usize {
    let output = Output::new_file(manifest, OutputKind::Manifest).unwrap();
    let (signer, options) = (Signer::from(frozen_key("solmae-512")), SignOptions::new());
    signer
        .sign_directory(directory, &output, &options.digest(Digest::Sha256), &Unattended(None))
        .unwrap()
}

#[test]
fn each_difference_is_reported_but_not_the_manifests_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let (root, write) = (folder.path(), |name, text| fs::write(folder.path().join(name), text));
    fs::create_dir(root.join("sub")).unwrap();
    for name in ["same", "gone", "longer", "sub/edited"] {
        write(name, "1").unwrap();
    }
    let own = root.join("own");
    assert_eq!(sign(root, &own), 5);
    let list = SignedManifest::parse(&fs::read(&own).unwrap()).unwrap().unverified_list().unwrap();
    assert_eq!((list.entry_count(), list.digest_algorithm()), (5, Digest::Sha256));
    fs::remove_file(root.join("gone")).unwrap();
    for (name, text) in [("longer", "11"), ("sub/edited", "2"), ("new", "")] {
        write(name, text).unwrap();
    }
    let found = differences(root, &own, Policy::new()).unwrap();
    assert_eq!(found, ["missing gone", "changed longer", "extra new", "changed sub/edited"]);
}

#[test]
fn an_editors_changes_pass_and_others_do_not() {
    let text = String::from_utf8(frozen("directory.manifest")).unwrap();
    let keys = [frozen_key("solmae-512").verifying_key().unwrap()];
    let verdict = |text: String| -> Result<_, Error> {
        let file = SignedManifest::parse(text.as_bytes())?;
        let content = file.unverified_list()?.content();
        let policy = Policy::new().subject(Subject::Directory).any_name();
        let verified = policy.check(file.signatures().file(), &keys).unwrap().finish(&content);
        Ok(verified.map(|_| content).map_err(|it| (it.rule(), it.statement())))
    };
    let file = SignedManifest::parse(text.as_bytes()).unwrap();
    assert_eq!(file.to_text(), text.as_bytes());
    let saved_again = format!("\u{feff}\n{}", text.replace('\n', " \r\n\r\n"));
    assert_eq!(verdict(saved_again).unwrap(), Ok(file.unverified_list().unwrap().content()));
    assert_eq!(
        verdict(text.replace("empty", "emptx")).unwrap(),
        Err((Rule::ContentChanged, Some(0)))
    );
    let between = text.replace("-----BEGIN", "- dir extra\n-----BEGIN");
    assert!(matches!(malformed(verdict(between)), Malformed::Damaged(_)));
    assert!(matches!(malformed(verdict(format!("{text}dir extra\n"))), Malformed::Damaged(_)));
    let signature = text[text.find("-----BEGIN").unwrap()..].into();
    assert!(matches!(malformed(verdict(signature)), Malformed::Foreign(_)));
}

#[test]
fn a_heading_without_a_version_is_refused() {
    let text = String::from_utf8(frozen("directory.manifest")).unwrap();
    let (_, below_heading) = text.split_once('\n').unwrap();
    let parsed = SignedManifest::parse(format!("petrel-manifest \n{below_heading}").as_bytes());
    assert_eq!(malformed(parsed), Malformed::Unsupported("manifest version"));
}

#[test]
fn an_empty_file_that_has_grown_is_changed_though_it_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let file = fs::File::create(folder.path().join("empty")).unwrap();
    let manifest = folder.path().join("manifest");
    sign(folder.path(), &manifest);
    file.set_len(1).unwrap();
    assert_eq!(differences(folder.path(), manifest, Policy::new()).unwrap(), ["changed empty"]);
}
