//! Signing a directory, and verifying it or a selection of it.

use std::fs;
use std::path::{Path, PathBuf};

use petrel_sig::files::{Output, OutputKind};
use petrel_sig::frontend::Cause;
use petrel_sig::manifest::Selection;
use petrel_sig::{Error, Policy, SignOptions, Signer, TrustStore, Unattended};
use tempfile::TempDir;

use crate::common::{assert_cause, frozen_key};

const SILENT: &Unattended<'_> = &Unattended(None);

/// A directory `dist`, and room beside it for its manifest.
struct Release(TempDir, Signer);

impl Release {
    /// Each file holds its own path.
    fn of(files: &[&str]) -> Self {
        let release = Self(TempDir::new().unwrap(), frozen_key("solmae-512").into());
        files.iter().for_each(|file| release.write(file, file));
        release
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("dist").join(name)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn manifest(&self) -> PathBuf {
        self.0.path().join("manifest")
    }

    fn sign(&self, selection: &Selection) -> Result<usize, Error> {
        let output = Output::new_file(self.manifest(), OutputKind::Manifest)?;
        let options = SignOptions::new().selection(selection);
        self.1.sign_directory(self.path(""), &output, &options, SILENT)
    }

    fn verify(&self, selection: &Selection) -> Result<(), Error> {
        let trust = TrustStore::from_iter([self.1.verifying_key()?]);
        let (directory, manifest) = (self.path(""), self.manifest());
        trust.verify_directory(&directory, selection, manifest, Policy::new(), SILENT).map(drop)
    }

    /// Each difference in words. A star marks a name in another Unicode form.
    fn differences(&self, selection: &Selection) -> Vec<String> {
        let Err(error) = self.verify(selection) else { return Vec::new() };
        let Cause::Differs(differences) = error.cause() else { panic!("{error}") };
        assert!(error.path().is_some());
        let words = differences.iter().map(|it| {
            let mark = if it.is_other_unicode_form { "*" } else { "" };
            format!("{} {}{mark}", it.change.name(), str::from_utf8(&it.path).unwrap())
        });
        words.collect()
    }
}

#[test]
fn an_exclusion_hides_what_is_not_listed_and_nothing_that_is() {
    let release = Release::of(&["a/cache", "a/x", "b/x", "cache/x"]);
    let without_cache = Selection::new().exclude("cache/").unwrap();
    assert_eq!(release.sign(&without_cache).unwrap(), 5);
    release.verify(&without_cache).unwrap();
    assert_eq!(release.differences(&Selection::new()), ["extra cache"]);

    release.write("b/cache", "");
    release.write("b/x", "a/x");
    let wider = without_cache.exclude("x").unwrap();
    assert_eq!(release.differences(&wider), ["extra b/cache", "changed b/x"]);
}

#[test]
fn only_the_selected_paths_are_checked_and_each_must_be_listed() {
    let release = Release::of(&["a", "b"]);
    release.sign(&Selection::new()).unwrap();
    release.write("b", "");
    release.write("c", "");
    let only = |path| release.differences(&Selection::new().only(Path::new(path)));
    assert!(only("a").is_empty());
    assert_eq!(only("b"), ["changed b"]);
    assert_eq!(only("c"), ["unlisted c"]);
    assert_eq!(only("."), ["changed b", "extra c"]);
}

#[test]
fn a_verifier_who_asks_for_modes_refuses_a_list_without_them() {
    let release = Release::of(&["a"]);
    release.sign(&Selection::new().modes(false)).unwrap();
    assert_cause!(release.verify(&Selection::new().modes(true)), Cause::NoModes);
}

#[test]
#[cfg(unix)]
fn the_executable_bit_is_signed_on_request() {
    use std::os::unix::fs::PermissionsExt;

    for has_modes in [false, true] {
        let (release, selection) =
            (Release::of(&["data", "run"]), Selection::new().modes(has_modes));
        let set_mode =
            |mode| fs::set_permissions(release.path("run"), fs::Permissions::from_mode(mode));
        set_mode(0o755).unwrap();
        release.sign(&selection).unwrap();
        release.verify(&selection).unwrap();
        assert_eq!(fs::read_to_string(release.manifest()).unwrap().contains("\nexec "), has_modes);
        set_mode(0o644).unwrap();
        assert_eq!(release.differences(&Selection::new()) == ["changed run"], has_modes);
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_signed_by_its_target_and_a_socket_is_refused() {
    let release = Release::of(&["a", "b"]);
    let _socket = std::os::unix::net::UnixListener::bind(release.path("link")).unwrap();
    let refusal = release.sign(&Selection::new()).unwrap_err();
    assert!(refusal.to_string().contains("not a file, a link or a directory"), "{refusal}");

    let point_at = |target| {
        fs::remove_file(release.path("link")).unwrap();
        std::os::unix::fs::symlink(target, release.path("link")).unwrap();
    };
    point_at("a");
    release.sign(&Selection::new()).unwrap();
    release.verify(&Selection::new()).unwrap();
    point_at("b");
    assert_eq!(release.differences(&Selection::new()), ["changed link"]);
}

/// Other systems may take both forms for one name.
#[test]
#[cfg(target_os = "linux")]
fn a_name_in_another_unicode_form_differs_and_is_marked() {
    let release = Release::of(&["\u{e9}", "\u{fc}"]);
    release.sign(&Selection::new()).unwrap();
    fs::rename(release.path("\u{e9}"), release.path("e\u{301}")).unwrap();
    fs::rename(release.path("\u{fc}"), release.path("\u{f6}")).unwrap();
    assert_eq!(
        release.differences(&Selection::new()),
        ["extra e\u{301}*", "missing \u{e9}*", "extra \u{f6}", "missing \u{fc}"]
    );
}
