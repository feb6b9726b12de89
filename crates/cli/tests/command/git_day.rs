//! A working day with the real git: an editor, a rebase, and the gate in CI.

use crate::askpass::program;
use crate::git::in_repository;
use crate::projects::project;
use crate::sandbox::{PETREL, Ran, Run, Sandbox};

/// A repository in which alice signs for `app`.
fn repository(init: &str) -> Sandbox {
    let sandbox = project("--max-age 1s --min-counter 5");
    sandbox.run("trust edit app.trust -o next --retire bob=1").exits(0);
    sandbox.write("repository/file", "0");
    git(&sandbox, &format!("init -q -b main {init}")).exits(0);
    petrel(&sandbox, "setup -k ../alice.key -p ../app.trust").exits(0);
    sandbox
}

fn git(sandbox: &Sandbox, line: &str) -> Ran {
    in_repository(sandbox, "git", line).ran()
}

fn petrel(sandbox: &Sandbox, line: &str) -> Ran {
    in_repository(sandbox, PETREL, &format!("git {line}")).ran()
}

fn id(sandbox: &Sandbox, name: &str) -> String {
    git(sandbox, &format!("rev-parse {name}")).exits(0).text().trim().to_owned()
}

#[test]
#[ignore = "needs git and setsid"]
fn real_git_signs_from_an_editor_and_through_a_rebase() {
    let sandbox = &repository("--object-format=sha1");
    let mut encrypt = sandbox.command("key passphrase alice.key");
    encrypt.env("PETREL_NEW_PASSPHRASE", "sesame").ran().exits(0);
    git(sandbox, "config user.signingkey ~/alice.key").exits(0);
    let dialog = program(sandbox, "dialog", "echo sesame");
    // An editor's git has no terminal.
    let editor = |variable: &str, line: &str| {
        let mut command = in_repository(sandbox, "setsid", &format!("--wait git {line}"));
        command.env("HOME", sandbox.path("")).env(variable, &dialog).ran()
    };
    editor("UNRELATED", "commit --allow-empty -m none").exits(128);
    editor("GIT_ASKPASS", "commit -q --allow-empty -m base").exits(0);
    git(sandbox, "checkout -q -b topic").exits(0);
    for name in ["one", "two"] {
        sandbox.write(&format!("repository/{name}"), name);
        git(sandbox, &format!("add {name}")).exits(0);
        editor("SSH_ASKPASS", &format!("commit -q -m {name}")).exits(0);
    }
    git(sandbox, "checkout -q main").exits(0);
    editor("GIT_ASKPASS", "commit -q --allow-empty -m later").exits(0);
    let before = id(sandbox, "topic");
    editor("PETREL_ASKPASS", "rebase -q main topic").exits(0);
    editor("PETREL_ASKPASS", "tag v1 -m v1").exits(0);

    assert_ne!(id(sandbox, "topic"), before);
    git(sandbox, "log --format=%G? topic").exits(0).says("G\nG\nG\nG\n");
    git(sandbox, "verify-tag v1").exits(0);
    petrel(sandbox, "verify main..topic").exits(0).says("signed commits: 2");
}

#[test]
#[ignore = "needs git"]
fn real_git_history_passes_the_gate_only_if_every_commit_is_signed() {
    for format in ["sha1", "sha256"] {
        let sandbox = &repository(&format!("--object-format={format}"));
        let commit = |flags: &str| {
            git(sandbox, &format!("commit -q --allow-empty {flags}")).exits(0);
            id(sandbox, "HEAD")
        };
        let base = commit("-m base");
        let unsigned = commit("-m unsigned --no-gpg-sign");
        let retired = commit("-m bob -S../bob.key");
        let tip = commit("-m tip\n\ngpgsig\nparent");
        git(sandbox, "verify-commit HEAD").exits(0);
        let ran = petrel(sandbox, "verify HEAD").exits(1).omits("OK").omits(&tip).omits(&base);
        ran.says(&format!("{unsigned}: it has no Petrel signature"));
        let verdicts = petrel(sandbox, "verify HEAD --json").exits(1).json();
        assert_eq!(
            (&verdicts[2]["commit"], &verdicts[2]["valid"]),
            (&(*unsigned).into(), &false.into())
        );
        assert_eq!(verdicts[0]["signers"][0]["project"], "app");

        let good = &format!("verify {unsigned}..HEAD");
        petrel(sandbox, good).exits(0);
        petrel(sandbox, &format!("{good} -p ../next")).exits(1).says(&retired).says("retired");
        petrel(sandbox, &format!("{good} -p ../next --allow-retired")).exits(0);
        petrel(sandbox, &format!("{good} -p ../tool.trust")).exits(1).says("another project");
        petrel(sandbox, &format!("{good} -p ../alice.pub -p ../bob.pub")).exits(0);
        petrel(sandbox, "verify HEAD..HEAD").exits(2).says("no commit");
        petrel(sandbox, "verify absent..HEAD").exits(3);
        petrel(sandbox, "verify -- --max-count=1 HEAD").exits(3);
        petrel(sandbox, "verify HEAD --help").exits(2);
        sandbox.write("repository/inside", sandbox.read("app.trust"));
        petrel(sandbox, &format!("{good} -p inside")).exits(2).says("work tree");

        // A key that the trust file keeps from git makes no commit.
        git(sandbox, "commit --allow-empty -m ci -S../ci.key").exits(128);
        let trust = sandbox.text("app.trust");
        sandbox.write("app.trust", trust.replacen("never", "2020-01-01T00:00:00Z", 1));
        git(sandbox, "commit --allow-empty -m late").exits(128);
        sandbox.write("app.trust", trust);

        // A tag in the name of the range's start does not move that.
        git(sandbox, &format!("update-ref refs/remotes/origin/main {base}")).exits(0);
        git(sandbox, &format!("update-ref refs/tags/origin/main {unsigned}")).exits(0);
        git(sandbox, "config core.warnAmbiguousRefs false").exits(0);
        petrel(sandbox, "verify origin/main..HEAD").exits(3).says("ambiguous");

        // Neither a replacement nor a shallow clone hides a commit.
        git(sandbox, &format!("replace {unsigned} {base}")).exits(0);
        petrel(sandbox, "verify HEAD").exits(1).says(&unsigned);
        sandbox.write("repository/.git/shallow", format!("{retired}\n"));
        petrel(sandbox, "verify HEAD").exits(1).says("shallow");
        std::fs::remove_file(sandbox.path("repository/.git/shallow")).unwrap();

        let genuine = git(sandbox, "cat-file commit HEAD").exits(0).text();
        for (old, new) in [
            ("\ntip", "\ntop"),
            ("\ngpgsig", "\ngpgsig-extra x\ngpgsig"),
            ("\nauthor", "\ngpgsig-sha256 x\0author Eve <e@example.org> 1 +0000\nauthor"),
            ("\nauthor", "\ngpgsig x\nauthor"),
            ("-----END", "x-----END"),
        ] {
            sandbox.write("forged", genuine.replacen(old, new, 1));
            let forged =
                git(sandbox, "hash-object -w --literally -t commit ../forged").exits(0).text();
            petrel(sandbox, &format!("verify {retired}..{}", forged.trim())).exits(1);
        }
    }
}
