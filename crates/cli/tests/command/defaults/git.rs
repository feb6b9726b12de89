//! Git's verdict is Petrel's.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::git::in_repository;
use crate::sandbox::{PETREL, Ran, Run, Sandbox};

fn git(sandbox: &Sandbox, line: &str) -> Ran {
    in_repository(sandbox, "git", line).ran()
}

fn setup(sandbox: &Sandbox, flags: &str) -> Ran {
    in_repository(sandbox, PETREL, &format!("git setup {flags}")).ran()
}

/// Holds an empty `repository`, made with these flags.
fn repository(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("repository")).unwrap();
    git(&sandbox, &format!("init {flags}")).exits(0);
    sandbox
}

const USUAL: &str = "-k ../a.key -p ../a.pub";

/// A stand-in for gpg and ssh-keygen that finds every signature good.
const YES_PROGRAM: &str = r#"#!/bin/sh
cat >/dev/null
case "$2" in
find-principals) echo stranger ;;
verify) echo 'Good "git" signature for stranger with ED25519 key SHA256:00' ;;
*) printf '[GNUPG:] NEWSIG\n[GNUPG:] GOODSIG 00 stranger\n' ;;
esac
"#;

#[test]
#[ignore = "needs git"]
fn real_git_refuses_the_signatures_of_other_formats() {
    for (label, program) in [("PGP SIGNATURE", "gpg"), ("SSH SIGNATURE", "ssh-keygen")] {
        let sandbox = repository("-q");
        let program = &format!("bin/{program}");
        sandbox.write(program, YES_PROGRAM);
        fs::set_permissions(sandbox.path(program), Permissions::from_mode(0o755)).unwrap();
        git(&sandbox, "config gpg.ssh.allowedSignersFile ../file").exits(0);
        git(&sandbox, "commit -q --allow-empty -m stranger").exits(0);
        let signature =
            format!("\ngpgsig -----BEGIN {label}-----\n 00\n -----END {label}-----\n\n");
        sandbox.write(
            "commit",
            git(&sandbox, "cat-file commit HEAD").text().replace("\n\n", &signature),
        );
        let commit = git(&sandbox, "hash-object -w -t commit ../commit").exits(0).text();
        let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        let verify = || {
            let line = format!("verify-commit {}", commit.trim());
            in_repository(&sandbox, "git", &line).env("PATH", &path).ran()
        };
        verify().exits(0);
        setup(&sandbox, "-p ../a.pub").exits(0);
        verify().exits(1).says("--keep-other-formats");
        setup(&sandbox, "-p ../a.pub --keep-other-formats").exits(0);
        verify().exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn real_git_keeps_another_way_of_signing_unless_forced() {
    let sandbox = repository("-q");
    git(&sandbox, "config gpg.format ssh").exits(0);
    git(&sandbox, "config user.signingkey id_ed25519").exits(0);
    setup(&sandbox, USUAL).exits(3).says("gpg.format = ssh").says("id_ed25519").says("--force");
    git(&sandbox, "config user.signingkey").says("id_ed25519");
    setup(&sandbox, &format!("{USUAL} --force")).exits(0).says("id_ed25519");
    setup(&sandbox, USUAL).exits(0);
}

#[test]
#[ignore = "needs git"]
fn real_git_takes_no_key_from_the_work_tree() {
    for flags in ["-q", "-q --separate-git-dir ../elsewhere"] {
        let sandbox = repository(flags);
        for name in ["a.pub", "a.key"] {
            sandbox.write(&format!("repository/{name}"), sandbox.read(name));
        }
        symlink("repository/a.pub", sandbox.path("link.pub")).unwrap();
        for flags in ["-p a.pub", "-p .", "-p ../link.pub", "-p ../a.pub -k a.key"] {
            setup(&sandbox, flags).exits(2).says("work tree");
        }
        setup(&sandbox, USUAL).exits(0);
        git(&sandbox, "commit -qS --allow-empty -m a").exits(0);
        git(&sandbox, "verify-commit HEAD").exits(0);
        git(&sandbox, "config petrel.trust a.pub").exits(0);
        git(&sandbox, "verify-commit HEAD").exits(1).says("work tree");
    }
}

#[test]
#[ignore = "needs git"]
fn real_git_is_not_set_up_with_a_program_in_the_work_tree() {
    let sandbox = repository("-q");
    symlink(PETREL, sandbox.path("repository/petrel")).unwrap();
    symlink("repository/petrel", sandbox.path("petrel")).unwrap();
    let before = sandbox.read("repository/.git/config");
    for program in ["repository/petrel", "petrel"].map(|name| sandbox.path(name)) {
        let line = format!("git setup {USUAL} --force");
        let ran = in_repository(&sandbox, program.to_str().unwrap(), &line).ran();
        ran.exits(2).says("this program lies in the work tree");
        assert_eq!(sandbox.read("repository/.git/config"), before);
    }
}

#[test]
#[ignore = "needs git"]
fn real_git_shows_a_clean_fingerprint() {
    let sandbox = repository("-q");
    setup(&sandbox, USUAL).exits(0);
    git(&sandbox, "commit -qS --allow-empty -m a").exits(0);
    let facts = sandbox.run("inspect a.pub --json").json();
    let fingerprint = facts["fingerprint"].as_str().unwrap();
    assert_eq!(git(&sandbox, "log --format=<%GF>").text(), format!("<{fingerprint}>\n"));
    fs::remove_file(sandbox.path("a.pub")).unwrap();
    assert_eq!(git(&sandbox, "log --format=<%GK>").text(), "<0>\n");
}

#[test]
#[ignore = "needs git"]
fn real_git_calls_the_program_through_the_link_that_set_it_up() {
    let sandbox = repository("-q");
    let link = sandbox.path("petrel");
    symlink(PETREL, &link).unwrap();
    let link = link.to_str().unwrap();
    in_repository(&sandbox, link, &format!("git setup {USUAL}")).ran().exits(0);
    assert_eq!(git(&sandbox, "config gpg.x509.program").text().trim(), link);
}

#[test]
#[ignore = "needs git"]
fn real_git_is_not_set_up_with_a_key_that_may_not_sign_commits() {
    let sandbox = repository("-q");
    sandbox.run("trust new -o v1 --name app --threshold 1 -p a.pub").exits(0);
    for (purposes, code) in [("trust", 4), ("trust,git", 0)] {
        sandbox.run(&format!("trust edit v1 -o v2 --force --purposes a={purposes}")).exits(0);
        setup(&sandbox, "-k ../a.key -p ../v2").exits(code);
    }
}
