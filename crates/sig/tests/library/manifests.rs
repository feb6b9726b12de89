//! Manifests as files.

use std::fs;

use petrel_sig::manifest::{Manifest, SignedManifest};
use petrel_sig::{Digest, FormatError, Policy, Rejection};

use crate::common::{frozen, frozen_key};

#[test]
fn each_difference_is_reported_but_not_the_manifests_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let (root, write) = (folder.path(), |name, text| fs::write(folder.path().join(name), text));
    fs::create_dir(root.join("sub")).unwrap();
    for name in ["same", "gone", "longer", "sub/edited", "own"] {
        write(name, "1").unwrap();
    }
    let own = Some(root.join("own"));
    let manifest = Manifest::of_directory(root, Digest::Sha256, own.as_deref()).unwrap();
    assert_eq!((manifest.entry_count(), manifest.digest_algorithm()), (5, Digest::Sha256));
    fs::remove_file(root.join("gone")).unwrap();
    for (name, text) in [("longer", "11"), ("sub/edited", "2"), ("new", ""), ("own", "2")] {
        write(name, text).unwrap();
    }
    let found = manifest.differences(root, own.as_deref()).unwrap().into_iter();
    let found = found.map(|found| format!("{} {}", found.change.name(), found.path.escape_ascii()));
    assert!(found.eq(["missing gone", "changed longer", "extra new", "changed sub/edited"]));
}

#[test]
fn an_editors_changes_pass_and_others_do_not() {
    let text = String::from_utf8(frozen("directory.manifest")).unwrap();
    let keys = [frozen_key("solmae-512").verifying_key().unwrap()];
    let verdict = |text: String| {
        SignedManifest::parse(text.as_bytes()).map(|file| {
            file.verify(Policy::new().any_name(), &keys).map(|list| list.unwrap().0.content())
        })
    };
    let file = SignedManifest::parse(text.as_bytes()).unwrap();
    assert_eq!(file.to_text(), text.as_bytes());
    assert_eq!(
        verdict(format!("\u{feff}\n{}", text.replace('\n', " \r\n\r\n"))),
        Ok(Ok(file.content()))
    );
    let changed = Rejection::ContentChanged { statement: 0 };
    assert_eq!(verdict(text.replace("empty", "emptx")), Ok(Err(changed)));
    let between = text.replace("-----BEGIN", "- dir extra\n-----BEGIN");
    assert!(matches!(verdict(between), Err(FormatError::Damaged(_))));
    assert!(matches!(verdict(format!("{text}dir extra\n")), Err(FormatError::Damaged(_))));
    let signature = text[text.find("-----BEGIN").unwrap()..].into();
    assert!(matches!(verdict(signature), Err(FormatError::Foreign(_))));
}

#[test]
fn a_heading_without_a_version_is_refused() {
    let text = String::from_utf8(frozen("directory.manifest")).unwrap();
    let (_, below_heading) = text.split_once('\n').unwrap();
    let parsed = SignedManifest::parse(format!("petrel-manifest \n{below_heading}").as_bytes());
    assert_eq!(parsed.err(), Some(FormatError::Unsupported("manifest version")));
}

#[test]
fn an_empty_file_that_has_grown_is_changed_though_it_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let file = fs::File::create(folder.path().join("empty")).unwrap();
    let manifest = Manifest::of_directory(folder.path(), Digest::Sha256, None).unwrap();
    file.set_len(1).unwrap();
    assert_eq!(manifest.differences(folder.path(), None).unwrap()[0].change.name(), "changed");
}
