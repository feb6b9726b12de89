//! Parts of a directory, and its modes.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Ran, Sandbox};

fn with_manifest(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["dir/one", "dir/a.log", "dir/sub/two", "dir/sub/deep/three", "dir/subway"] {
        sandbox.write(name, name);
    }
    sandbox.run(&format!("manifest sign dir -k a.key -o list {flags}")).exits(0);
    sandbox
}

fn verify(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&format!("manifest verify dir -p a.pub -s list {flags}"))
}

#[test]
fn only_the_named_entries_are_checked() {
    let sandbox = with_manifest("");
    fs::remove_file(sandbox.path("dir/one")).unwrap();
    ["dir/subway", "dir/extra", "dir/sub/extra"]
        .iter()
        .for_each(|name| sandbox.write(name, "other"));
    verify(&sandbox, "--only sub/two --only ./sub/deep/").exits(0).says("checked only sub/two");
    verify(&sandbox, "--only sub").exits(1).says("extra    sub/extra").omits("subway");
    verify(&sandbox, "--only sub --exclude extra").exits(0);
    verify(&sandbox, "--only sub/two --only one").exits(1).says("missing  one");
    verify(&sandbox, "--only subway").exits(1).says("changed  subway");
    verify(&sandbox, "--only .").exits(1).says("missing  one");
    for unlisted in ["extra", "absent", "../file", "/sub", "/", "sub/../sub/two", "su"] {
        let verdict =
            verify(&sandbox, &format!("--only sub/two --only {unlisted} --json")).exits(1);
        assert_eq!(verdict.json()["differences"][0]["change"], "unlisted");
    }
}

#[test]
#[cfg(unix)]
fn a_named_entry_is_not_reached_through_a_link() {
    let sandbox = with_manifest("");
    fs::rename(sandbox.path("dir/sub"), sandbox.path("elsewhere")).unwrap();
    symlink("../elsewhere", sandbox.path("dir/sub")).unwrap();
    verify(&sandbox, "--only sub/two").exits(1).says("changed  sub").says("missing  sub/two");
}

#[test]
#[cfg(unix)]
fn a_named_link_covers_all_that_it_leads_to() {
    let sandbox = with_manifest("");
    sandbox.write(r"dir/a\b", "one name");
    symlink("sub", sandbox.path("dir/current")).unwrap();
    symlink(r"../a\b", sandbox.path("dir/sub/onward")).unwrap();
    sandbox.run("manifest sign dir -k a.key -o list").exits(0);
    sandbox.write("dir/one", "other");
    verify(&sandbox, "--only current").exits(0);
    for name in ["dir/sub/deep/three", r"dir/a\b"] {
        let signed = sandbox.read(name);
        sandbox.write(name, "other");
        verify(&sandbox, "--only current").exits(1).says("changed");
        sandbox.write(name, signed);
    }
}

#[test]
fn a_pattern_may_start_with_a_class_be_beyond_ascii_or_match_nothing() {
    let sandbox = with_manifest("--exclude [ab].log --exclude absent");
    assert!(!sandbox.text("list").contains("a.log"));
    sandbox.write("dir/café", "");
    verify(&sandbox, "--exclude [ab].log --exclude *é").exits(0);
    // It starts with the directory's own name, and is no mistake, since it matches.
    sandbox.write("dir/dir/cache/entry", "");
    sandbox.run("manifest sign dir -k a.key -o list --exclude dir/cache/").exits(0);
}

#[test]
#[cfg(unix)]
fn a_manifest_in_its_directory_is_left_out_and_no_link_may_lead_to_it() {
    let sandbox = with_manifest("");
    symlink("../list", sandbox.path("dir/linked")).unwrap();
    sandbox.run("manifest sign dir -k a.key -o dir/linked").exits(0);
    sandbox.run("manifest verify dir -p a.pub -s dir/linked").exits(0);
    sandbox.run("manifest request dir -s dir/linked -o request").exits(0);
    sandbox.write("broken", sandbox.text("list").replace("subway", "sub\\way"));
    sandbox.run("manifest request dir -s broken -o request").exits(3).says("broken");

    fs::remove_file(sandbox.path("dir/linked")).unwrap();
    symlink("own", sandbox.path("dir/link")).unwrap();
    sandbox.run("manifest sign dir -k a.key -o dir/own").exits(2).says("dir/link");
}

#[test]
fn a_verifiers_patterns_hide_only_what_is_unlisted() {
    let sandbox = with_manifest("--exclude *.log --exclude deep/");
    assert!(!sandbox.text("list").contains("a.log") && !sandbox.text("list").contains("sub/deep"));
    verify(&sandbox, "--exclude *.log").exits(1).says("extra    sub/deep").omits("a.log");
    verify(&sandbox, "--exclude *.log --exclude sub").exits(0);
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.run("manifest sign dir -k b.key -o list --append").exits(1);
    sandbox.run("manifest sign dir -k b.key -o list --append --exclude *").exits(0);

    sandbox.write("dir/sub/two", "other");
    fs::remove_file(sandbox.path("dir/one")).unwrap();
    verify(&sandbox, "--exclude *").exits(1).says("changed  sub/two").says("missing  one");
    verify(&sandbox, "--exclude [").exits(2).says("--exclude");
}

#[test]
#[cfg(unix)]
fn modes_pass_through_a_request_and_can_be_required() {
    let sandbox = with_manifest("--no-modes");
    let chmod = |mode| {
        fs::set_permissions(sandbox.path("dir/one"), PermissionsExt::from_mode(mode)).unwrap()
    };
    assert!(sandbox.text("list").starts_with("petrel-manifest 1 "));
    verify(&sandbox, "").exits(0);
    sandbox.run("manifest sign dir -k a.key -o list --modes --append").exits(2);
    verify(&sandbox, "--modes").exits(2);

    for (signed, other) in [(0o755, 0o644), (0o644, 0o755)] {
        chmod(signed);
        sandbox.run("manifest request dir -o r.pqreq --modes --exclude *.log").exits(0);
        sandbox.run("sign -k a.key --request r.pqreq --yes").exits(0);
        fs::remove_file(sandbox.path("list")).unwrap();
        sandbox.run("manifest merge dir r.pqsig -o list").exits(1).says("--exclude");
        sandbox.run("manifest merge dir r.pqsig -o list --modes --exclude *.log").exits(0);
        for (mode, code) in
            [(signed & 0o700, 0), (other, 1), (signed | 0o4000, 1), (signed | 0o2000, 1)]
        {
            chmod(mode);
            verify(&sandbox, "--exclude *.log").exits(code);
        }
    }
}
