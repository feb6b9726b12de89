//! What a script may conclude from an exit code.

use crate::sandbox::{Run, Sandbox};

#[test]
fn wrong_usage_and_empty_lists_exit_with_2() {
    let sandbox = Sandbox::signed();
    for line in [
        "",
        "verify -p a.pub",
        "verify file",
        "sign -k a.key",
        "sign -k a.key -k a.key file",
        "sign -k a.key file a.pub -o both",
        "sign -k a.key file --passphrase secret",
        "sign -k a.key file --counter -1",
        "verify -p a.pub file file -s file.pqsig",
        "verify -p a.pub file -s file.pqsig -s file.pqsig",
        "verify -p a.pub file --purpose file --purpose firmware",
        "verify -p a.pub file --threshold 0",
        "keygen --scheme rsa",
        "keygen -o - --no-passphrase",
    ] {
        sandbox.run(line).exits(2);
    }
}

#[test]
fn a_verifier_can_require_name_purpose_and_counter() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key ./file --purpose firmware --counter 7 --digest sha256").exits(0);
    let verify = |rules: &str| sandbox.run(&format!("verify -p a.pub file {rules}"));
    verify("--purpose firmware --min-counter 7 --expect-name file").exits(0);
    verify("").exits(1).says("purpose firmware, not file");
    verify("--purpose firmware --min-counter 8").exits(1).says("counter 7, below the minimum 8");
    verify("--purpose firmware --expect-name other").exits(1).says("name \"file\", not \"other\"");
}

#[test]
fn a_threshold_counts_distinct_keys() {
    let sandbox = Sandbox::signed();
    sandbox.run("keygen -o b --scheme solmae-1024 --no-passphrase").exits(0);
    sandbox.write("copy.pub", sandbox.read("a.pub"));
    sandbox.run("sign -k a.key file --append").exits(0);
    sandbox.run("verify -p b.pub -p a.pub file").exits(0);
    sandbox
        .run("verify -p a.pub -p copy.pub -p b.pub file --threshold 2")
        .exits(1)
        .says("signatures of 1");
    sandbox.run("sign -k b.key file --append").exits(0);
    sandbox
        .run("verify -p a.pub -p b.pub file --threshold 2")
        .exits(0)
        .says("by a.pub")
        .says("by b.pub");
    assert_eq!(
        sandbox.run("inspect file.pqsig --json").json()["statements"].as_array().unwrap().len(),
        2
    );
    sandbox.write("file", "A release\n");
    sandbox.run("sign -k b.key file --append").exits(1).says("other bytes");
}

#[test]
fn appending_loses_no_statement() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file --binary").exits(0);
    let append = |purpose| {
        sandbox
            .command(&format!("sign -k a.key file --append --purpose p{purpose}"))
            .spawn()
            .unwrap()
    };
    for signer in (0..8).map(append).collect::<Vec<_>>() {
        assert!(signer.wait_with_output().unwrap().status.success());
    }
    let bytes = sandbox.read("file.pqsig");
    assert_eq!(petrel_sig::SignatureFile::parse(&bytes).unwrap().statements().count(), 9);
}

#[test]
fn only_the_keys_given_are_trusted_and_all_must_load() {
    let sandbox = Sandbox::signed();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.write("file.pub", sandbox.read("a.pub"));
    sandbox.run("verify -p b.pub file").exits(1).says("no trusted key");
    sandbox.run("verify -p a.pub -p missing.pub file").exits(3).omits("OK");
    assert!(sandbox.text("a.key").starts_with("-----BEGIN PETREL SECRET KEY-----\n"));
    assert!(sandbox.text("a.pub").starts_with("-----BEGIN PETREL PUBLIC KEY-----\n"));
}

#[test]
fn signed_text_is_shown_only_once_it_verifies() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.command("sign -k a.key file --comment").arg("trust me \u{202e}").ran().exits(0);
    sandbox.run("verify -p a.pub file").exits(0).says("trust me \\u{202e}");
    for line in [
        "inspect file.pqsig",
        "inspect file.pqsig --json",
        "verify -p b.pub file",
        "verify -p b.pub file --json",
    ] {
        sandbox.run(line).omits("trust me");
    }
    for comment in ["two\nlines", "\x1b[2J", "\u{85}"] {
        sandbox
            .command("sign -k a.key file --comment")
            .arg(comment)
            .ran()
            .exits(2)
            .says("control characters");
    }
}

#[test]
fn the_back_ends_accept_each_others_signatures() {
    let sandbox = Sandbox::signed();
    let portable = |line| sandbox.command(line).env("PETREL_BACKEND", "portable").ran().exits(0);
    portable("verify -p a.pub file");
    portable("sign -k a.key file");
    sandbox.run("verify -p a.pub file").exits(0);
    portable("compare file --scheme solmae-512").says("on the portable back end");
}

#[test]
fn a_statement_for_another_purpose_hides_no_fault_and_is_never_left_stale() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file --purpose firmware").exits(0);
    sandbox.run("sign -k a.key file --append --counter 1").exits(0);
    sandbox.run("verify -p a.pub file --threshold 2").exits(1).says("the threshold is 2");
    sandbox.run("verify -p a.pub file --min-counter 2").exits(1).says("below the minimum");
    sandbox.write("file", "changed");
    sandbox.run("verify -p a.pub file").exits(1).says("its content is not what");
    sandbox.run("sign -k a.key file --append").exits(1).says("other bytes");
}

#[test]
fn a_full_signature_file_costs_no_index() {
    let sandbox = crate::stateful::with_xmss();
    (0..64).for_each(|n| {
        _ = sandbox.run(&format!("sign -k a.key file --append --purpose p{n}")).exits(0)
    });
    sandbox.run("sign -k a.key file --append --purpose p0").exits(0);
    sandbox.run("sign -k x.key file --append").exits(3).says("limit of 64");
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 0);
}
