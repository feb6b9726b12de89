//! What a signature replaces, and how co-signers take turns.

use std::fs::{self, File};
use std::io::Write;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use petrel_testkit::SeededRng;

use crate::sandbox::{Ran, Sandbox};
use crate::stateful::{SIGN, with_xmss};
#[cfg(unix)]
use crate::unix::shell;

#[test]
fn a_raw_signature_replaces_another_and_no_file_of_its_length() {
    let (sandbox, mut rng) = (Sandbox::new(), SeededRng::new(1));
    for scheme in [
        "solmae-512+ed25519",
        "solmae-1024",
        "wavelet-64",
        "tachyon-l1",
        "ml-dsa-44",
        "xmss-sha2-10-256",
    ] {
        sandbox
            .run(&format!("keygen -o k --scheme {scheme} --no-passphrase --force --allow-insecure"))
            .exits(0);
        let sign = |name: &str| {
            sandbox.run(&format!("sign -k k.key file --raw -o {name} --allow-insecure"))
        };
        // Under the usual extension the one before may be of another scheme.
        sign("out.sig").exits(0);
        _ = fs::remove_file(sandbox.path("out"));
        sign("out").exits(0);
        sandbox.write("file", scheme);
        sign("out").exits(0);
        let length = sandbox.read("out").len();
        let random = (0..length).map(|_| rng.below(256) as u8).collect();
        // TACHYON's signatures cannot be told from random bytes, only from other files.
        let binary = if scheme == "tachyon-l1" { vec![0xff; length] } else { random };
        for bytes in [binary, vec![0; length], vec![b'a'; length]] {
            for name in ["other", "other.sig"] {
                sandbox.write(name, &bytes);
                sign(name).exits(3).says("not a signature");
                assert!(sandbox.read(name) == bytes, "{scheme}");
            }
        }
    }
    sandbox.write(
        "file.sig",
        "-----BEGIN PGP SIGNATURE-----\n\niHUEABYKAB0=\n-----END PGP SIGNATURE-----\n",
    );
    sandbox.run("sign -k a.key file --raw").exits(3).says("--force");
}

#[test]
fn text_that_quotes_a_signature_is_not_one_to_replace() {
    let sandbox = Sandbox::signed();
    let notes = format!("Release notes\n\n{}", sandbox.text("file.pqsig"));
    sandbox.write("notes.md", &notes);
    for line in ["sign -k a.key file -o notes.md", "merge file.pqsig -o notes.md"] {
        sandbox.run(line).exits(3);
        assert_eq!(sandbox.text("notes.md"), notes);
    }
    for damaged in [&notes, "<html>404</html>", ""] {
        sandbox.write("file.pqsig", damaged);
        sandbox.run("sign -k a.key file").exits(0);
    }
    sandbox.write("file.pqsig", "my notes");
    sandbox.run("sign -k a.key file file.pqsig").exits(2);
}

#[test]
#[cfg(target_os = "linux")]
fn odd_links_are_refused_and_not_waited_for() {
    let sandbox = Sandbox::new();
    let key = sandbox.read("a.key");
    for (script, code) in [
        (
            "ln -s /dev/fd/3 out; exec 3>gone; rm gone; timeout -s KILL 60 $0 sign -k a.key file -o out",
            3,
        ),
        ("ln -s a.key b.key; $0 keygen -o b --no-passphrase --force", 3),
        ("ln -f a.key a.pub; timeout -s KILL 60 $0 keygen -o a --no-passphrase --force", 2),
    ] {
        shell(&sandbox, script).exits(code);
        assert_eq!(sandbox.read("a.key"), key);
    }
}

#[test]
fn a_rebuilt_tree_replaces_no_other_file() {
    let sandbox = with_xmss();
    sandbox.write("x.key.tree", "a listing of my folders, which is long enough to have a tag\n");
    sandbox.run(SIGN).exits(0).says("cannot write x.key.tree");
    assert!(sandbox.text("x.key.tree").starts_with("a listing"));
}

#[test]
fn no_merge_writes_a_file_that_is_too_large_to_read() {
    let sandbox = Sandbox::signed();
    sandbox.run("sign -k a.key file -o huge --purpose other --binary").exits(0);
    let good = sandbox.read("huge");
    let (message, signature) = (&good[13..good.len() - 8 - 734], vec![0; 31 << 20]);
    let body = [message, &(signature.len() as u32).to_le_bytes(), &signature].concat();
    let framed = [&good[..9], &(body.len() as u32).to_le_bytes(), &body, &[0; 8]].concat();
    sandbox.write("huge", crate::sandbox::with_checksum(framed));
    sandbox.run("merge huge -o file.pqsig").exits(3).says("over the limit");
    sandbox.run("verify -p a.pub file").exits(0);
}

#[test]
#[cfg(unix)]
fn appending_keeps_the_permissions() {
    let sandbox = Sandbox::signed();
    sandbox.run("sign -k a.key file -o other.pqsig --purpose other").exits(0);
    fs::set_permissions(sandbox.path("file.pqsig"), fs::Permissions::from_mode(0o664)).unwrap();
    shell(
        &sandbox,
        "umask 077; $0 sign -k a.key file --append && $0 merge other.pqsig -o file.pqsig",
    )
    .exits(0);
    assert_eq!(sandbox.path("file.pqsig").metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn one_bad_output_stops_all_signing() {
    let sandbox = Sandbox::new();
    let long = "n".repeat(253);
    sandbox.write(&long, "x");
    sandbox.run(&format!("sign -k a.key file {long}")).exits(3);
    assert!(!sandbox.path("file.pqsig").exists());
}

#[test]
fn first_appenders_all_get_in() {
    let sandbox = with_xmss();
    File::create(sandbox.path("large")).unwrap().set_len(20 << 20).unwrap();
    let append =
        |purpose| sandbox.command(&format!("sign -k x.key large --append --purpose p{purpose}"));
    for signer in (0..4).map(|purpose| append(purpose).spawn().unwrap()).collect::<Vec<_>>() {
        Ran(signer.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(
        sandbox.run("inspect large.pqsig --json").json()["statements"].as_array().unwrap().len(),
        4
    );
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 4);
}

#[test]
fn a_slow_appender_loses_no_statement_that_came_meanwhile() {
    let sandbox = Sandbox::new();
    let bytes = vec![7; 4 << 20];
    sandbox.write("file", &bytes);
    sandbox.run("sign -k a.key file").exits(0);
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    let mut slow = sandbox
        .command("sign -k b.key --append --counter 2 - -o file.pqsig")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // No pipe holds this much, so the appender is hashing once it has been written.
    slow.stdin.as_ref().unwrap().write_all(&bytes).unwrap();
    sandbox.run("sign -k a.key file --counter 2").exits(0);
    drop(slow.stdin.take());
    Ran(slow.wait_with_output().unwrap()).exits(0);
    sandbox.run("verify -p a.pub file --min-counter 2").exits(0);
    sandbox.run("verify -p b.pub file").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_wait_is_announced() {
    use std::io::{BufRead, BufReader};
    let sandbox = with_xmss();
    sandbox.run("sign -k a.key file").exits(0);
    shell(&sandbox, "mkfifo pipe").exits(0);
    let locks = ["x.key", "file.pqsig"].map(|name| File::open(sandbox.path(name)).unwrap());
    locks.iter().for_each(|file| file.lock().unwrap());
    let waiting = [
        ("sign -k x.key file -o other", "x.key"),
        ("sign -k a.key file", "file.pqsig"),
        ("verify -p a.pub file -s pipe", "pipe"),
    ];
    // `timeout` only ends a run that would never speak.
    let start = |line: &str| {
        sandbox
            .program("sh")
            .args(["-c", &format!("exec timeout 60 $0 {line}"), crate::sandbox::PETREL])
            .spawn()
            .unwrap()
    };
    for (mut run, name) in waiting.map(|(line, name)| (start(line), name)) {
        let mut message = String::new();
        BufReader::new(run.stderr.as_mut().unwrap()).read_line(&mut message).unwrap();
        assert!(message.contains(&format!("waiting for {name}")), "{message}");
        // A wait holds no signal back.
        shell(&sandbox, &format!("kill {}", run.id())).exits(0);
        assert!(!run.wait().unwrap().success());
    }
}

#[test]
#[cfg(unix)]
fn a_signal_that_is_ignored_stays_ignored() {
    let sandbox = Sandbox::new();
    let script = "trap '' HUP; mkfifo in; $0 sign -k a.key in -o out & exec 3>in; kill -HUP $!; echo x >&3; exec 3>&-; wait $!";
    shell(&sandbox, script).exits(0);
    assert!(sandbox.path("out").exists());
}

#[test]
fn a_key_with_a_long_name_can_be_rewritten() {
    let sandbox = with_xmss();
    let long = "k".repeat(249);
    fs::rename(sandbox.path("x.key"), sandbox.path(&long)).unwrap();
    sandbox.run(&format!("sign -k {long} file")).exits(0);
    sandbox.run(&format!("key passphrase {long} --no-passphrase")).exits(0);
}
