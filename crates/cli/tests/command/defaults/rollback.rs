//! A defence against rollback works, or says that it does not.

use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

#[test]
fn a_counter_file_refuses_a_release_with_no_counter() {
    let sandbox = Sandbox::signed();
    sandbox.run("verify -p a.pub --counter-file seen file").exits(1).says("no counter");
    assert!(!sandbox.path("seen").exists());
    sandbox.run("sign -k a.key file --counter 1").exits(0);
    sandbox.run("verify -p a.pub --counter-file seen file").exits(0);
}

#[test]
fn an_image_with_no_security_counter_gets_a_warning() {
    let sandbox = Sandbox::new();
    // MCUboot's header for an empty body, and then its area of plain TLVs with only the hash.
    let header = [&0x96f3_b83d_u32.to_le_bytes()[..], &[0; 4], &[32], &[0; 23]].concat();
    let hash = &Sha256::digest(&header);
    sandbox.write("in", [&header, &[0x07, 0x69, 40, 0, 0x10, 0, 32, 0][..], hash].concat());
    sandbox.run("image sign -k a.key in -o out").exits(0).says("no security counter");
}

/// Verifies a release with the counter 6 under a counter file that holds 5, and calls `meanwhile`
/// once the command has read that file and waits for the release.
#[cfg(unix)]
fn slow_verifier(flag: &str, meanwhile: impl FnOnce(&Sandbox)) -> crate::sandbox::Ran {
    use std::io::Write;

    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file --counter 6").exits(0);
    sandbox.write("state/seen", "5\n");
    crate::unix::shell(&sandbox, "mkfifo pipe").exits(0);
    let line = format!("verify -p a.pub --counter-file state/seen -s file.pqsig pipe {flag}");
    let child = sandbox.command(&line).spawn().unwrap();
    let mut pipe = std::fs::File::options().write(true).open(sandbox.path("pipe")).unwrap();
    meanwhile(&sandbox);
    pipe.write_all(&sandbox.read("file")).unwrap();
    drop(pipe);
    crate::sandbox::Ran(child.wait_with_output().unwrap())
}

#[test]
#[cfg(unix)]
fn a_slow_verifier_compares_again_with_what_another_has_stored() {
    slow_verifier("", |sandbox| sandbox.write("state/seen", "6\n")).exits(0);
    slow_verifier("", |sandbox| sandbox.write("state/seen", "7\n")).exits(1).omits("OK");
}

#[test]
#[cfg(unix)]
fn nothing_passes_if_the_counter_file_cannot_be_raised() {
    let remove = |sandbox: &Sandbox| std::fs::remove_dir_all(sandbox.path("state")).unwrap();
    assert!(slow_verifier("--emit", remove).exits(3).0.stdout.is_empty());
    let verdict = &slow_verifier("--json", remove).exits(3).json()[0];
    assert!(verdict["valid"] == false && verdict["error"].is_string(), "{verdict}");
}
