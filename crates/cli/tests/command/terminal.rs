//! Prompts, on a terminal of the test's own.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;

use nix::sys::termios::{LocalFlags, tcgetattr};

use crate::git::in_repository;
use crate::sandbox::{PETREL, Run, Sandbox};

/// Runs `line` on a terminal, and types one of the `answers` at each prompt. It gives the exit code
/// and all that was shown.
fn typing(sandbox: &Sandbox, line: &str, answers: &[&[u8]]) -> (Option<i32>, String) {
    let mut command = sandbox.program("setsid");
    command.args(["--ctty", PETREL]).args(line.split(' '));
    typing_into(command, answers)
}

fn typing_into(mut command: Command, answers: &[&[u8]]) -> (Option<i32>, String) {
    let terminal = nix::pty::openpty(None, None).unwrap();
    let (mut screen, device) = (File::from(terminal.master), File::from(terminal.slave));
    command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device);
    let mut child = command.spawn().unwrap();
    drop(command);
    let (mut shown, mut answers, mut byte) = (Vec::new(), answers.iter(), [0]);
    while screen.read(&mut byte).is_ok_and(|count| count == 1) {
        shown.extend(byte);
        let last_line = shown.rsplit(|&byte| byte == b'\n').next().unwrap();
        let asks_for_passphrase =
            last_line.ends_with(b".key: ") && last_line.windows(5).any(|word| word == b" for ");
        if asks_for_passphrase || last_line.ends_with(b"[y/N] ") {
            // Ctrl-C ends a run that asks more often than it should.
            screen.write_all(answers.next().unwrap_or(&&b"\x03"[..])).unwrap();
        }
    }
    assert!(answers.next().is_none(), "{}", shown.escape_ascii());
    let status = child.wait().unwrap();
    assert!(tcgetattr(&screen).unwrap().local_flags.contains(LocalFlags::ECHO));
    (status.code(), String::from_utf8_lossy(&shown).into())
}

const TYPED: &[u8] = b"ma cl\xe9 secr\xe8te\tencore\n";

#[test]
fn a_typed_passphrase_is_the_same_bytes_as_one_from_a_file() {
    let sandbox = Sandbox::new();
    let (code, shown) = typing(&sandbox, "keygen -o b", &[TYPED, TYPED]);
    assert!(code == Some(0) && !shown.contains("encore"), "{shown}");
    sandbox.write("pass", TYPED);
    sandbox.run("sign -k b.key file --passphrase-file pass").exits(0);
    let lookalike: &[u8] = b"ma cl\xe9 xecr\xe8xxencore\n";
    assert_eq!(typing(&sandbox, "sign -k b.key file", &[lookalike, TYPED]).0, Some(0));
}

#[test]
fn a_key_stored_under_a_mangled_passphrase_opens() {
    let sandbox = Sandbox::new();
    // Each Latin-1 letter took the next two bytes with it, and the tab was dropped.
    sandbox
        .command("keygen -o b")
        .env("PETREL_PASSPHRASE", "ma cl\u{fffd}ecr\u{fffd}encore")
        .ran()
        .exits(0);
    assert_eq!(typing(&sandbox, "sign -k b.key file", &[TYPED]).0, Some(0));
}

#[test]
fn a_prompt_allows_three_tries_and_ends_on_request() {
    let sandbox = Sandbox::new();
    sandbox.command("keygen -o b").env("PETREL_PASSPHRASE", "p").ran().exits(0);
    let sign = |answers: &[&[u8]]| typing(&sandbox, "sign -k b.key file", answers);
    assert_eq!(sign(&[b"x\n", b"y\n", b"p\n"]).0, Some(0));
    assert_eq!(sign(&[b"x\n", b"y\n", b"z\n"]).0, Some(4));
    let (code, shown) = sign(&[b"\x04"]);
    assert!(code == Some(4) && shown.contains("no passphrase was typed"), "{shown}");
    assert_eq!(sign(&[b"\x03"]).0, None);
}

#[test]
fn an_interrupted_verification_gives_the_terminal_its_echo_back() {
    let sandbox = Sandbox::signed();
    sandbox.run("keygen -o w --scheme wave-64 --no-passphrase --allow-insecure").exits(0);
    let mut precompute = sandbox.command("key precompute w.pub -o bfp.key --allow-insecure");
    precompute.env("PETREL_PASSPHRASE", "p").ran().exits(0);
    assert_eq!(typing(&sandbox, "verify -p bfp.key file --allow-insecure", &[b"\x03"]).0, None);
}

#[test]
fn a_stored_passphrase_that_is_wrong_or_untypable_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "pass",
        "\u{feff}пароль\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for line in
        ["keygen -o b --passphrase-file pass", "key passphrase a.key --new-passphrase-file pass"]
    {
        sandbox.run(line).exits(3).says("UTF-16");
    }
    // Version 0.1.0 took that file, so such keys exist.
    let (path, passphrase) = (sandbox.path("b.key"), sandbox.read("pass"));
    petrel_sig::Signer::create(Default::default(), path, Some(&passphrase), Default::default())
        .unwrap();
    sandbox.run("sign -k b.key file --passphrase-file pass").exits(0);

    let wrong = |passphrase| {
        sandbox.command("sign -k b.key file").env("PETREL_PASSPHRASE", passphrase).ran().exits(4)
    };
    wrong("p ").says("blank").omits("non-ASCII");
    wrong("é").says("non-ASCII").omits("blank");
}

#[test]
fn nothing_binary_is_written_to_a_terminal() {
    let sandbox = crate::stateful::with_xmss();
    sandbox.run("sign -k a.key file").exits(0);
    for line in [
        "sign -k x.key file --raw -o -",
        "sign -k x.key file --binary -o /dev/tty",
        "merge file.pqsig --binary -o -",
        "key export --format raw --secret a.key -o -",
        "key export --format flash a.pub -o /dev/stdout",
    ] {
        let (code, shown) = typing(&sandbox, line, &[]);
        assert!(code == Some(2) && shown.contains("it is a terminal"), "{line}");
    }
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 0);
    assert_eq!(typing(&sandbox, "sign -k a.key file -o -", &[]).0, Some(0));
}

#[test]
#[ignore = "needs git"]
fn real_git_has_the_passphrase_asked_for_on_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.command("key passphrase a.key").env("PETREL_NEW_PASSPHRASE", "p").ran().exits(0);
    sandbox.write("repository/file", "");
    in_repository(&sandbox, "git", "init -q").ran().exits(0);
    in_repository(&sandbox, PETREL, "git setup -k ../a.key -p ../a.pub").ran().exits(0);
    let commit = in_repository(&sandbox, "setsid", "--ctty git commit -S --allow-empty -m a");
    assert_eq!(typing_into(commit, &[b"wrong\n", b"p\n"]).0, Some(0));
    in_repository(&sandbox, "git", "verify-commit HEAD").ran().exits(0);
}

#[test]
fn a_trust_file_is_signed_only_if_the_answer_is_yes() {
    let sandbox = Sandbox::new();
    sandbox.run("trust new -o v1 --name app --threshold 1 -p a.pub").exits(0);
    for (answer, code) in [(&b"\n"[..], 4), (b"n\n", 4), (b"y\n", 0)] {
        assert_eq!(typing(&sandbox, "trust sign v1 -k a.key", &[answer]).0, Some(code));
        assert_eq!(sandbox.text("v1").contains("SIGNATURE"), code == 0);
    }
}
