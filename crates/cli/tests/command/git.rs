//! Commits and tags, through the real git.

use std::process::Command;

use crate::sandbox::{PETREL, Ran, Run, Sandbox};
use crate::years::Project;

/// `program` in the repository, with none of this machine's settings.
pub(crate) fn in_repository(sandbox: &Sandbox, program: &str, line: &str) -> Command {
    let mut command = sandbox.program(program);
    command.current_dir(sandbox.path("repository")).args(line.split(' '));
    command
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("LC_ALL", "C");
    command.env("GIT_CEILING_DIRECTORIES", sandbox.path("")).env_remove("GIT_DIR");
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "A")
            .env(format!("GIT_{role}_EMAIL"), "a@example.org");
    }
    command
}

#[test]
#[ignore = "needs git"]
fn real_git_signs_and_verifies_commits_and_tags() {
    let project = Project::new();
    let sandbox = &project.0;
    let git = |line: &str| in_repository(sandbox, "git", line).ran();
    let setup = |line: &str| in_repository(sandbox, PETREL, &format!("git setup {line}")).ran();
    let fails = |ran: Ran| {
        assert!(!ran.0.status.success(), "{}", ran.text());
        ran
    };
    sandbox.write("repository/inside", sandbox.read("pinned"));
    setup("-p ../pinned").exits(3).says("not a git repository");
    git("init -q -b main").exits(0);
    setup("-p inside").exits(2).says("lies in the work tree");
    setup("-p ../pinned").exits(0).omits("signingkey");
    setup("-p ../absent").exits(3);
    setup("-p ../pinned -k ../alice.pub").exits(3);

    for owner in ["alice", "bob", "carol", "thief"] {
        let ran = setup(&format!("-k ../{owner}.key -p ../{owner}.pub")).exits(0);
        ran.says(&format!(
            "user.signingkey = {}",
            sandbox.path("").canonicalize().unwrap().display()
        ));
        git(&format!("commit -q -S --allow-empty -m {owner}")).exits(0);
        git(&format!("tag -s {owner} -m {owner}")).exits(0);
    }
    setup("-k ../thief.key -p ../pinned").exits(4);
    setup("-p ../pinned").exits(0);
    git("verify-commit alice^{}").exits(0).says("Good Petrel signature from alice");
    git("verify-tag bob").exits(0).says("from bob");
    git("log --show-signature carol").exits(0).says("from carol").says("from alice");
    fails(git("verify-commit thief^{}")).says("no trusted key");
    git("checkout -q -b user alice").exits(0);
    git("merge --ff-only --verify-signatures bob^{}").exits(0).says("signature by bob");
    fails(git("merge --ff-only --verify-signatures thief^{}"));

    for (kind, object, old, new) in [
        ("commit", "alice^{}", "\nalice", "\nmalice"),
        ("tag", "alice", "\nalice", "\nmalice"),
        ("tag", "alice", "END SIGNED MESSAGE-----\n", "END SIGNED MESSAGE-----\nand more\n"),
    ] {
        let genuine = git(&format!("cat-file {kind} {object}")).exits(0).text();
        sandbox.write("forged", genuine.replace(old, new));
        let forged = git(&format!("hash-object -w -t {kind} ../forged")).exits(0).text();
        fails(git(&format!("verify-{kind} {}", forged.trim()))).says("error: ");
    }

    project.edit("v1", "v2", "--retire bob=9 --revoke carol --add dave.pub", "alice bob dave");
    sandbox.run("trust update pinned v2").exits(0);
    fails(git("verify-tag bob")).says("the key of bob is retired");
    fails(git("verify-commit carol^{}")).says("the key of carol is revoked");
    fails(git("merge --ff-only --verify-signatures carol^{}"));
    git("log --format=%G?%GS main").exits(0).says("E\nRcarol\nYbob\nGalice\n");

    git("worktree add -q ../second alice^{}").exits(0);
    sandbox.write("second/inside", sandbox.read("pinned"));
    setup("-p ../second/inside").exits(2).says("lies in the work tree");
    setup("-p ../v2").exits(0);
    std::fs::remove_file(sandbox.path("v2")).unwrap();
    git("log --format=%G? alice").exits(0).says("E\n");

    // A plain key will do, a passphrase comes from the variable, and a file's signature is no commit's.
    sandbox.command("key passphrase a.key").env("PETREL_NEW_PASSPHRASE", "p").ran().exits(0);
    setup("-k ../a.key -p ../a.pub").exits(0);
    let commit = |passphrase| {
        in_repository(sandbox, "git", "commit -S --allow-empty -m a")
            .env("PETREL_PASSPHRASE", passphrase)
            .ran()
    };
    fails(commit("wrong"));
    commit("p").exits(0);
    git("verify-commit HEAD").exits(0).says("from a (");
    sandbox.run("sign -k dave.key file").exits(0);
    sandbox
        .write("tag.sig", sandbox.text("file.pqsig").replace("PETREL SIGNATURE", "SIGNED MESSAGE"));
    setup("-p ../pinned").exits(0);
    let mut program = in_repository(sandbox, PETREL, "--status-fd=1 --verify ../tag.sig -");
    program
        .stdin(std::fs::File::open(sandbox.path("file")).unwrap())
        .ran()
        .exits(1)
        .says("not git")
        .omits("GOODSIG");
}
