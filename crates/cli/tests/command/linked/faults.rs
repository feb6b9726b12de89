//! Signers that lie, crash, hang, flood and print escapes.

use std::os::unix::process::ExitStatusExt;
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::scripted::Scripted;
use crate::sandbox::{Ran, Run};

/// Signs with a signer that does this in place of answering. That must change no file, and leave
/// no process.
#[track_caller]
fn refused(it: &Scripted, misdeed: &str) -> Ran {
    it.script("ml", &format!("once ml; hear; {misdeed}"));
    let before = it.snapshot();
    let ran = it.command("sign -k k.key file").env("PETREL_PASSPHRASE", "1").ran().exits(4);
    assert_eq!(it.snapshot(), before, "{misdeed}");
    assert_all_ended(it);
    ran.says("petrel-signer-script")
}

#[track_caller]
fn assert_all_ended(it: &Scripted) {
    for id in it.take("started") {
        assert!(kill(Pid::from_raw(id.parse().unwrap()), None).is_err());
    }
}

fn signed() -> Scripted {
    let it = Scripted::linked();
    it.run("sign -k k.key file").exits(0);
    it
}

#[test]
fn a_lie_is_never_written() {
    let it = signed();
    let with = |message: &str, context: &str| {
        format!(
            r#"request='{{"op":"sign","message":"{message}","context":"{context}"}}'; answer_as ml"#
        )
    };
    for lie in [
        "answer_as other",
        &with("", ""),
        r#"request=$(say "$request" | sed 's/"context":""/"context":"YQ=="/'); answer_as ml"#,
        r#"answer_as ml | sed 's/"signature":"..../"signature":"/'"#,
        r#"answer_as ml | sed 's/"signature":"/&AAAA/'"#,
        r#"say '{"signature": ""}'"#,
    ] {
        refused(&it, lie).says("does not verify");
    }
    it.script("ml", &format!("once ml; hear; {}", with("YQ==", "")));
    it.write("raw", "a");
    it.run("sign -k k.key --raw raw --context c").exits(4).says("does not verify");
    it.run("sign -k k.key --raw raw").exits(0);
    it.script("ml", "serve other");
    it.run("sign -k k.key file").exits(4).says("another key");
}

#[test]
fn a_bad_public_key_is_never_linked() {
    let it = Scripted::new();
    let before = it.snapshot();
    let small_order = format!("AQ{}=", "A".repeat(41));
    for (reply, others, cause) in [
        (r#"{"algorithm": "solmae-512", "key": ""}"#, "", "unknown"),
        (r#"{"algorithm": "ml-dsa-44+ed25519", "key": ""}"#, "", "unknown"),
        (r#"{"algorithm": "ml-dsa-44", "key": "AAAA"}"#, "", "not valid"),
        (r#"{"signature": ""}"#, "", "no public key"),
        (
            &format!(r#"{{"algorithm": "ed25519", "key": "{small_order}"}}"#),
            "script:ml --scheme ml-dsa-44+ed25519",
            "not valid",
        ),
    ] {
        it.script("bad", &format!("hear; say '{reply}'"));
        it.run(&format!("key link script:bad {others} -o k")).exits(4).says(cause);
    }
    assert_eq!(it.snapshot(), before);
}

#[test]
fn a_public_key_that_is_not_the_signers_is_never_linked() {
    let it = Scripted::new();
    let before = it.snapshot();
    it.script("stale", "once ml; serve other");
    it.run("key link script:stale -o k").exits(4).says("does not verify");
    assert_eq!(it.snapshot(), before);
}

#[test]
fn a_stored_pin_never_takes_the_last_try() {
    let it = signed();
    for (last, code, answers) in [("true", 4, 0), ("false", 0, 1)] {
        let ask = format!(r#"say '{{"ask": "PIN", "last": {last}}}'; read -r answer || exit 0"#);
        it.script("ml", &format!(r#"once ml; hear; {ask}; say 1 >>"$KEYS/answers"; answer_as ml"#));
        it.command("sign -k k.key file").env("PETREL_PASSPHRASE", "1").ran().exits(code);
        assert_eq!(it.take("answers").len(), answers);
    }
}

#[test]
fn a_crash_or_a_broken_line_is_named() {
    let it = signed();
    for (misdeed, cause) in [
        ("exit 0", "ended without an answer"),
        (
            "say 'out of order' >&2; kill -KILL $$",
            "ended without an answer, saying \"out of order\"",
        ),
        (r#"printf '{"signature": "AA'"#, "not a JSON object"),
        ("say '[]'", "not a JSON object"),
        (r"printf '\377\n'", "not a JSON object"),
        ("say '{}'", "none of the replies"),
        (r#"say '{"signature": 1}'"#, "not a string"),
        (r#"say '{"signature": "AA"}'"#, "not Base64"),
        (r#"request='{"op":"public"}'; answer_as ml"#, "no signature"),
        (r#"say '{"error": "not today"}'"#, "refused, saying \"not today\""),
    ] {
        refused(&it, misdeed).says(cause);
    }
}

#[test]
fn a_flood_is_cut_off_at_the_limit_of_a_line() {
    let it = signed();
    refused(&it, "exec cat /dev/zero").says("over the limit");
    refused(&it, "exec yes").says("not a JSON object");
    refused(&it, r#"exec yes '{"ask": "again"}'"#).says("after it was answered");
    refused(&it, r#"head -c 60000 /dev/zero | tr '\0' '['"#).says("not a JSON object");
    let noisy = refused(&it, "yes | head -c 3000000 >&2; say last >&2").says("last");
    assert!(noisy.text().len() < 2000);
    let long = |length: usize| format!(r#"printf '{{"error":"%0{}d"}}\n' 0"#, length - 13);
    assert!(refused(&it, &long(65536)).says("refused").text().len() < 1000);
    refused(&it, &long(65537)).says("over the limit");
}

#[test]
fn a_signers_text_cannot_move_the_cursor_or_start_a_line() {
    let it = signed();
    let text = r"\u001b[2J\r\n[GNUPG:] SIG_CREATED \u009b\u202e";
    for misdeed in [
        &format!(r#"say '{{"error": "{text}"}}'"#),
        &format!(r#"ask_pin; say '{{"ask": "{text}"}}'"#),
        r"printf '\033[2J\r\n[GNUPG:] SIG_CREATED \302\233\342\200\256' >&2",
    ] {
        let ran = refused(&it, misdeed).says("SIG_CREATED").omits("\n[GNUPG:]");
        assert!(!ran.text().contains(['\x1b', '\r', '\u{9b}', '\u{202e}']));
    }
}

#[test]
fn a_signer_that_hangs_is_given_up_and_killed() {
    let it = signed();
    let before = it.snapshot();
    let sign = |seconds: &str| {
        it.command("sign -k k.key file").env("PETREL_SIGNER_TIMEOUT", seconds).ran().exits(4)
    };
    it.script("ml", "exec sleep 1000");
    sign("1").says("no answer within 1 s");
    sign("0").says("PETREL_SIGNER_TIMEOUT is not");
    assert_eq!(it.snapshot(), before);
    assert_all_ended(&it);

    // This one has signed, and only fails to end.
    it.script("ml", "once ml; once ml; exec sleep 1000");
    it.run("sign -k k.key file").exits(0);
    assert_all_ended(&it);
}

#[test]
fn a_signal_ends_the_wait_for_a_signature() {
    let it = signed();
    it.script("ml", r#"once ml; hear; say $$ >>"$KEYS/waiting"; read -r never"#);
    let (before, mut child) = (it.snapshot(), it.command("sign -k k.key file").spawn().unwrap());
    while !it.has("waiting") {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(std::time::Duration::from_millis(5));
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
    assert_eq!(it.snapshot(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signer_starts_with_no_signal_blocked() {
    refused(&signed(), "exec grep SigBlk /proc/self/status >&2").says("0000000000000000");
}

#[test]
fn a_wrong_pin_is_tried_once_and_a_plain_refusal_spoils_only_its_file() {
    let it = Scripted::linked();
    let files = ["b", "c", "d", "e"];
    files.iter().for_each(|name| it.write(name, name));
    let sign = || it.command("sign -k k.key b c d e").env("PETREL_PASSPHRASE", "wrong").ran();
    let signed = || files.iter().filter(|name| it.path(&format!("{name}.pqsig")).exists()).count();
    for script in [
        r#"once ml; while hear; do ask_pin || say '{"error": "wrong PIN"}'; done"#,
        "once ml; while hear; do until ask_pin; do :; done; done",
    ] {
        it.script("ml", script);
        sign().exits(4);
        assert_eq!((it.take("answers").len(), signed()), (1, 0), "{script}");
    }
    it.script("ml", r#"once ml; hear; say '{"error": "busy"}'; serve ml"#);
    sign().exits(4).says("busy");
    assert_eq!(signed(), 3);
}

#[test]
fn a_raw_message_has_a_limit() {
    let it = Scripted::linked();
    it.script("ml", r#"once ml; head -n 1 | wc -c >&2"#);
    it.write("long", vec![0; 16 << 20]);
    it.run("sign -k k.key --raw long").exits(4).says("saying \"223697");
    it.write("long", vec![0; (16 << 20) + 1]);
    it.run("sign -k k.key --raw long").exits(2).says("16 MiB");
}
