//! Passphrases from another program.

use std::path::PathBuf;

use crate::sandbox::{Run, Sandbox};

/// Writes a program that notes each question in `NAME.log`, and then runs `script`.
pub(crate) fn program(sandbox: &Sandbox, name: &str, script: &str) -> PathBuf {
    let text = format!("#!/bin/sh\necho \"$1\" >>\"$0.log\"\n{script}\n");
    // A file that this process has open for writing may be busy in another test's child.
    let write = "printf %s \"$0\" >\"$1\" && chmod +x \"$1\"";
    sandbox.program("sh").args(["-c", write, &text, name]).ran().exits(0);
    sandbox.path(name)
}

#[test]
fn a_program_gives_the_passphrase_after_the_file_and_the_variable() {
    let sandbox = Sandbox::new();
    let keychain = program(&sandbox, "keychain", "printf 'open sesame\\r\\nmore\\n'");
    let with = |line: &str| {
        let mut command = sandbox.command(line);
        command.env("PETREL_ASKPASS", &keychain);
        command
    };
    with("keygen -o b").ran().exits(0);
    sandbox.command("sign -k b.key file").env("PETREL_PASSPHRASE", "open sesame").ran().exits(0);
    with("sign -k b.key file").env("PETREL_PASSPHRASE", "wrong").ran().exits(4);
    assert_eq!(sandbox.text("keychain.log").lines().count(), 2);
    with("sign -k b.key file").ran().exits(0);
    assert_eq!(sandbox.text("keychain.log").lines().nth(2), Some("Passphrase for key 'b.key': "));

    let mut from_home = sandbox.command("sign -k b.key file");
    from_home.env("HOME", sandbox.path("")).env("PETREL_ASKPASS", "~/keychain").ran().exits(0);
    // What the program leaves running holds its output open until the command has ended.
    let agent = "(while [ ! -e done ] && [ -e b.key ]; do sleep 1; done) 2>&- & echo open sesame";
    let agent = program(&sandbox, "agent", agent);
    sandbox.command("sign -k b.key file").env("PETREL_ASKPASS", agent).ran().exits(0);
    sandbox.write("done", "");
    // A keychain would give the old passphrase for the new one.
    with("key passphrase b.key").ran().exits(4).says("--new-passphrase-file");
    // Only under git do its programs serve.
    sandbox.command("sign -k b.key file").env("SSH_ASKPASS", &keychain).ran().exits(4);
}

#[test]
fn a_program_that_fails_floods_or_is_wrong_signs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.command("keygen -o b").env("PETREL_PASSPHRASE", "sesame").ran().exits(0);
    for (path, message) in [
        (program(&sandbox, "cancel", "echo sesame; exit 1"), "ended with exit status: 1"),
        (program(&sandbox, "flood", "exec yes sesame"), "it ended with"),
        (program(&sandbox, "line", "exec cat /dev/zero"), "4096 bytes or more"),
        (program(&sandbox, "wrong", "echo barley"), "the passphrase is wrong"),
        (sandbox.path("absent"), "PETREL_ASKPASS"),
    ] {
        let ran = sandbox.command("sign -k b.key file").env("PETREL_ASKPASS", path).ran();
        ran.exits(4).says(message).omits("sesame").omits("barley");
    }
    assert_eq!(sandbox.text("wrong.log").lines().count(), 3);
    assert!(!sandbox.path("file.pqsig").exists());
}
