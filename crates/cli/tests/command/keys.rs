//! Passphrases, import and export.

use crate::sandbox::{Run, Sandbox};

#[test]
fn without_a_terminal_or_a_passphrase_it_fails_at_once() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    sandbox.run("keygen -o b").exits(4).says("no terminal").says("--no-passphrase");
    sandbox.command("keygen -o b").env("PETREL_PASSPHRASE", "").ran().exits(4).says("empty");
    sandbox.run("keygen -o b --passphrase-file missing").exits(3);
    assert!(sandbox.snapshot() == before);
    sandbox.command("keygen -o b").env("PETREL_PASSPHRASE", "p").ran().exits(0);
    sandbox.run("sign -k b.key file").exits(4).says("b.key").says("PETREL_PASSPHRASE");
    assert_eq!(sandbox.run("inspect b.key --json").exits(0).json()["encrypted"], true);
}

#[test]
fn one_line_ending_is_stripped_from_every_source() {
    let sandbox = Sandbox::new();
    sandbox.write("pass", b"\xff\xfes\0");
    sandbox.run("keygen -o b --passphrase-file pass").exits(3).says("UTF-16");
    sandbox.write("pass", "\u{feff}sesame \n");
    sandbox.run("keygen -o b --passphrase-file pass").exits(0);
    for (passphrase, code) in
        [("sesame ", 0), ("sesame \r\n", 0), ("sesame \n\n", 4), ("sesame", 4)]
    {
        sandbox
            .command("sign -k b.key file")
            .env("PETREL_PASSPHRASE", passphrase)
            .ran()
            .exits(code);
        sandbox.pipe(passphrase.as_bytes(), "sign -k b.key file --passphrase-file -").exits(code);
    }
    sandbox
        .command("sign -k b.key file --passphrase-file pass")
        .env("PETREL_PASSPHRASE", "wrong")
        .ran()
        .exits(0);
}

#[test]
fn a_passphrase_is_set_changed_and_removed() {
    let sandbox = Sandbox::new();
    let clear = sandbox.read("a.key");
    sandbox.write("one", "1");
    sandbox.write("two", "2");
    sandbox.run("key passphrase a.key --passphrase-file one").exits(0);
    let locked = sandbox.read("a.key");
    sandbox
        .run("key passphrase a.key --passphrase-file two --no-passphrase")
        .exits(4)
        .says("wrong");
    sandbox
        .run("key passphrase a.key --passphrase-file one")
        .exits(4)
        .says("--new-passphrase-file");
    assert_eq!(sandbox.read("a.key"), locked);
    sandbox
        .command("key passphrase a.key --passphrase-file one")
        .env("PETREL_NEW_PASSPHRASE", "2")
        .ran()
        .exits(0);
    sandbox.run("sign -k a.key file --passphrase-file one").exits(4);
    sandbox.run("key passphrase a.key --passphrase-file two --no-passphrase").exits(0);
    assert_eq!(sandbox.read("a.key"), clear);
}

#[test]
fn keys_survive_export_and_import() {
    let sandbox = Sandbox::new();
    let import = |rest: &str| {
        sandbox.run(&format!("key import --scheme solmae-512+ed25519 --format raw {rest}"))
    };
    sandbox.run("key export --format raw a.pub -o public").exits(0);
    sandbox.run("key export --format raw a.key -o secret").exits(3).says("--secret");
    sandbox.run("key export --format raw --secret a.key -o secret").exits(0);
    assert_eq!([sandbox.read("public").len(), sandbox.read("secret").len()], [32 + 897, 32 + 1281]);
    import("public -o b").exits(0);
    import("--secret secret -o c --no-passphrase").exits(0);
    assert_eq!(
        [sandbox.read("b"), sandbox.read("c")],
        [sandbox.read("a.pub"), sandbox.read("a.key")]
    );
    assert_eq!(sandbox.run("key public c").exits(0).0.stdout, sandbox.read("a.pub"));

    import("--secret secret -o d").exits(4);
    import("secret -o d").exits(3).says("wrong length");
    import("--secret public -o d --no-passphrase").exits(3);
    sandbox.write("public", [&sandbox.read("public")[..40], &[0xff; 889]].concat());
    import("public -o d").exits(3).says("modulus");
    assert!(!sandbox.path("d").exists());
}

#[test]
fn solmae_refuses_a_seed_that_it_could_not_honour() {
    let sandbox = Sandbox::new();
    sandbox.write("seed", [1; 32]);
    sandbox.run("keygen -o b --no-passphrase --seed-file seed").exits(2).says("does not promise");
    sandbox.run("keygen -o b --no-passphrase --seed-file file").exits(3).says("32 raw bytes");
}
