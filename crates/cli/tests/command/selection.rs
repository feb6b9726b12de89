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
