//! What is read and written, and what never is.

use crate::sandbox::Sandbox;

#[test]
fn several_files_each_get_a_signature_and_a_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "");
    sandbox.write("large", vec![7; 5 << 20]);
    sandbox.run("sign -k a.key file missing empty large").exits(3).says("missing: cannot read");
    sandbox.run("verify -p a.pub file empty large").exits(0).says("empty: OK").says("large: OK");
    sandbox.run("verify -p a.pub missing file").exits(3).says("file: OK");
    sandbox.write("empty", "x");
    sandbox.run("verify -p a.pub empty file").exits(1).says("file: OK");
    sandbox.run("verify -p a.pub missing empty file").exits(1);
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let sandbox = Sandbox::new();
    let large = vec![7; 5 << 20];
    sandbox.write("large", &large);
    sandbox.write(
        "large.pqsig",
        sandbox.pipe(&large, "sign -k a.key - --name large").exits(0).0.stdout,
    );
    sandbox.run("verify -p a.pub large").exits(0);
    sandbox.pipe(&large, "verify -p a.pub - -s large.pqsig").exits(0);
    sandbox.pipe(&large[1..], "verify -p a.pub - -s large.pqsig").exits(1);
    sandbox.pipe(&sandbox.read("a.pub"), "verify -p - large").exits(0);
    sandbox.pipe(&sandbox.read("a.key"), "sign -k - file").exits(0);
    sandbox.run("verify -p a.pub -").exits(2);
    sandbox.run("verify -p - - -s large.pqsig").exits(2).says("more than once");
    sandbox.run("sign -k - -").exits(2);
}

#[test]
fn a_name_may_start_with_a_dash() {
    let sandbox = Sandbox::new();
    sandbox.write("-rf", "x");
    sandbox.run("sign -k a.key -- -rf").exits(0);
    sandbox.run("verify -p a.pub --expect-name=-rf -- -rf").exits(0);
}

#[test]
fn verification_passes_no_content_on() {
    let sandbox = Sandbox::signed();
    sandbox.pipe(b"a release\n", "verify -p a.pub - -s file.pqsig").exits(0).omits("a release");
    assert!(
        sandbox.pipe(b"forged\n", "verify -p a.pub - -s file.pqsig").exits(1).0.stdout.is_empty()
    );
}

#[test]
fn raw_signatures_are_the_bare_bytes() {
    let sandbox = Sandbox::signed();
    sandbox.run("sign -k a.key file --raw").exits(0);
    assert_eq!(sandbox.read("file.sig").len(), 64 + 666);
    sandbox.run("verify -p a.pub file --raw").exits(0);
    sandbox.run("verify -p a.pub file --raw -s file.pqsig").exits(1).says("leave out --raw");
    sandbox.run("verify -p a.pub file -s file.sig").exits(3).says("--raw");
    sandbox.run("verify -p a.pub file --raw --min-counter 1").exits(2);
    sandbox.run("sign -k a.key file --raw --comment lost").exits(2);
    sandbox.write("file.sig", [sandbox.read("file.sig"), vec![0]].concat());
    sandbox.run("verify -p a.pub file --raw").exits(1);
    sandbox.write("reserved", b"\xffPetrel signed\n\0");
    sandbox.run("sign -k a.key reserved --raw").exits(3).says("prefix");
    sandbox.run("sign -k a.key reserved").exits(0);
}

#[test]
fn no_key_or_input_is_ever_replaced_unasked() {
    let sandbox = Sandbox::signed();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.run("key export --format raw a.pub -o raw").exits(0);
    sandbox.write("renamed", sandbox.read("b.key"));
    sandbox.write("damaged", &sandbox.read("b.key")[..100]);
    sandbox.write("half.pub", "x");
    sandbox.write("pass", "x");
    let before = sandbox.snapshot();
    for (line, code) in [
        ("keygen -o a --no-passphrase", 3),
        ("keygen -o half --no-passphrase", 3),
        ("keygen -o absent/c --no-passphrase", 3),
        ("sign -k a.key file -o b.key", 3),
        ("sign -k a.key file -o a.pub", 3),
        ("sign -k a.key file -o renamed", 3),
        ("sign -k a.key file -o damaged", 3),
        ("sign -k a.key file -o renamed --force", 3),
        ("sign -k a.key file -o pass", 3),
        ("sign -k a.key file -o raw --raw", 3),
        ("keygen -o ./ --no-passphrase", 2),
        ("sign -k a.key file -o .", 3),
        ("sign -k a.key file -o ./a.key", 2),
        ("sign -k a.key file -o ./file", 2),
        ("sign -k a.key file --passphrase-file pass -o pass", 2),
        ("key public a.key -o b.pub", 3),
        ("key public a.key -o a.key --force", 2),
        ("key export --format raw --secret a.key -o b.key", 3),
        ("key import --scheme solmae-512+ed25519 --format raw raw -o b.pub", 3),
        ("key import --scheme solmae-512+ed25519 --format raw raw -o raw --force", 2),
    ] {
        sandbox.run(line).exits(code);
        assert!(sandbox.snapshot() == before, "{line} changed a file");
    }
    sandbox.run("sign -k a.key file -o pass --force").exits(0);
    sandbox.run("sign -k a.key file -o pass").exits(0);
    sandbox.run("keygen -o a --no-passphrase --force").exits(0);
    sandbox.run("verify -p a.pub file").exits(1);
    sandbox.run("sign -k a.key file").exits(0);
    sandbox.run("verify -p a.pub file").exits(0);
}
