//! What sets the schemes apart in the command: the gate, seeds, BFP keys and PEM.

use crate::sandbox::{Run, Sandbox};

#[test]
fn every_command_works_with_a_scheme_of_each_family() {
    let sandbox = Sandbox::new();
    for scheme in [
        "wavelet-128",
        "wave-128+ed25519",
        "tachyon-l1+ed25519",
        "tachyon-l5",
        "ml-dsa-65+ed25519",
        "mldsa65-ed25519-sha512",
        "xmss-sha2-10-256",
    ] {
        for line in [
            "keygen --scheme S -o b --no-passphrase",
            "sign -k b.key file",
            "sign -k b.key file --raw",
            "key export --format raw b.pub -o public",
            "key export --format raw --secret b.key -o secret",
            "key import --scheme S --format raw public -o c.pub",
            "key import --scheme S --format raw --secret secret -o c.key --no-passphrase",
            "key public c.key -o d.pub",
        ] {
            sandbox
                .run(&format!("{} --force", line.replace(" S ", &format!(" {scheme} "))))
                .exits(0);
        }
        sandbox.run("verify -p c.pub file").exits(0).says(scheme);
        sandbox.run("verify -p d.pub file --raw").exits(0);
        sandbox.run("verify -p d.pub a.pub --raw -s file.sig").exits(1);
    }
}

#[test]
fn insecure_schemes_need_the_flag_anywhere_on_the_line() {
    let sandbox = Sandbox::new();
    for (scheme, advice) in
        [("wave-64", "wave-l1"), ("tachyon-paper-128", "tachyon-l1"), ("k2sn-h10", "XMSS")]
    {
        for line in [
            "keygen --scheme S -o b --no-passphrase --force",
            "sign -k b.key file",
            "verify -p b.pub file",
            "key public b.key",
            "key export --format raw b.pub -o raw --force",
            "key import --scheme S --format raw raw -o c.pub --force",
            "compare file --scheme S",
        ] {
            let line = line.replace(" S", &format!(" {scheme}"));
            sandbox.run(&line).exits(4).says("--allow-insecure").says(advice);
            let allowed = if scheme == "wave-64" {
                format!("--allow-insecure {line}")
            } else {
                format!("{line} --allow-insecure")
            };
            sandbox.run(&allowed).exits(0);
        }
        sandbox.run("inspect b.pub").exits(0).says("insecure");
    }
    sandbox.run("schemes").exits(0).says("too small to trust");
}

#[test]
fn a_seed_fixes_the_key() {
    let sandbox = Sandbox::new();
    sandbox.write("seed", [1; 32]);
    for name in ["b", "c"] {
        sandbox
            .run(&format!("keygen --scheme tachyon-l1 -o {name} --no-passphrase --seed-file seed"))
            .exits(0);
    }
    assert!(sandbox.read("b.pub") == sandbox.read("c.pub"));
    assert_eq!(sandbox.run("key export --format raw --secret b.key -o -").0.stdout, [1; 32]);
}

#[test]
fn a_precomputed_key_is_a_small_secret_that_stands_for_the_public_key() {
    let sandbox = Sandbox::new();
    sandbox.write("pass", "p");
    sandbox.run("keygen --scheme wave-128+ed25519 -o w --no-passphrase").exits(0);
    sandbox.run("sign -k w.key file").exits(0);
    sandbox.run("key precompute w.pub -o w.vk").exits(4);
    sandbox.run("key precompute w.pub -o w.vk --passphrase-file pass").exits(0);
    assert!(sandbox.binary("w.vk").len() <= 180_000);
    let fingerprint =
        |name| sandbox.run(&format!("inspect {name} --json")).json()["fingerprint"].clone();
    assert_eq!(fingerprint("w.vk"), fingerprint("w.pub"));

    sandbox.run("verify -p w.vk file").exits(4);
    sandbox.run("key export --format raw w.vk -o raw").exits(3).says("--secret");
    sandbox.run("key export --format raw --secret w.vk -o raw --passphrase-file pass").exits(0);
    sandbox.run("key import --scheme wave-128+ed25519 --format raw --secret raw -o x.vk --no-passphrase").exits(0);
    sandbox.run("verify -p w.vk file --passphrase-file pass").exits(0);
    sandbox.run("verify -p x.vk -p w.pub file --threshold 2").exits(1);
    sandbox.run("sign -k x.vk file").exits(3).says("secret verification key");
    sandbox.run("verify -p x.vk a.pub -s file.pqsig").exits(1);

    sandbox.run("keygen --scheme wavelet-128 -o t --no-passphrase").exits(0);
    sandbox
        .run("key precompute t.pub -o t.vk --no-passphrase")
        .exits(2)
        .says("needs their full form");
    sandbox.run("key precompute a.pub -o a.vk --no-passphrase").exits(2).says("only the wave-*");
}

#[test]
fn ml_dsa_keys_travel_as_pem() {
    let sandbox = Sandbox::new();
    let import = |rest: &str| {
        sandbox
            .run(&format!("key import --format pem --force -o c --no-passphrase --scheme {rest}"))
    };
    sandbox.run("keygen --scheme ml-dsa-44 -o m --no-passphrase").exits(0);
    sandbox.run("key export --format pem m.pub -o public").exits(0);
    sandbox.run("key export --format pem --secret m.key -o secret").exits(0);
    // The 54-byte form, whose header is fixed.
    assert!(
        sandbox
            .text("secret")
            .starts_with("-----BEGIN PRIVATE KEY-----\nMDQCAQAwCwYJYIZIAWUDBAMRBCKA")
    );
    sandbox.write(
        "public",
        format!("\u{feff}Bag Attributes\r\n{}text", sandbox.text("public").replace('\n', "\r\n")),
    );
    import("ml-dsa-44 public").exits(0);
    assert_eq!(sandbox.read("c"), sandbox.read("m.pub"));
    import("ml-dsa-44 --secret secret").exits(0);
    assert_eq!(sandbox.read("c"), sandbox.read("m.key"));

    import("ml-dsa-65 --secret secret").exits(3).says("another algorithm or parameter set");
    import("ml-dsa-44 secret").exits(3).says("it is a secret key");
    import("ml-dsa-44 m.pub").exits(3).says("a Petrel file already");
    import("ml-dsa-44+ed25519 public").exits(2);
    sandbox.run("key export --format pem a.pub -o -").exits(2).says("no standard PEM form");
}

#[test]
#[ignore = "needs OpenSSL 3.5 or later"]
fn openssl_agrees_both_ways_on_ml_dsa() {
    let program = std::env::var("OPENSSL").unwrap_or("openssl".into());
    for set in ["44", "65", "87"] {
        let sandbox = Sandbox::new();
        let openssl = |line: &str| sandbox.program(&program).args(line.split(' ')).ran();
        let import = |rest: &str| {
            sandbox.run(&format!(
                "key import --scheme ml-dsa-{set} --format pem --no-passphrase {rest}"
            ))
        };
        openssl(&format!("genpkey -algorithm ML-DSA-{set} -out k.pem")).exits(0);
        openssl("pkey -in k.pem -pubout -out p.pem").exits(0);
        import("--secret k.pem -o m.key").exits(0);
        import("p.pem -o m.pub").exits(0);
        assert_eq!(
            sandbox.run("key export --format pem m.pub -o -").0.stdout,
            sandbox.read("p.pem")
        );

        sandbox.run("sign -k m.key file --raw").exits(0);
        openssl("pkeyutl -verify -rawin -pubin -inkey p.pem -in file -sigfile file.sig").exits(0);
        openssl("pkeyutl -verify -rawin -pubin -inkey p.pem -in a.pub -sigfile file.sig").exits(1);
        sandbox.run("key export --format pem --secret m.key -o ours.pem").exits(0);
        openssl("pkeyutl -sign -rawin -inkey ours.pem -in file -out file.sig").exits(0);
        sandbox.run("verify -p m.pub file --raw").exits(0);
        openssl(
            "pkeyutl -sign -rawin -inkey k.pem -in file -out file.sig -pkeyopt context-string:x",
        )
        .exits(0);
        sandbox.run("verify -p m.pub file --raw").exits(1);

        openssl("pkey -in k.pem -provparam ml-dsa.output_formats=priv-only -out long.pem").exits(0);
        import("--secret long.pem -o n.key").exits(3).says("needs the seed");
        let mut changed = sandbox.read("k.pem");
        changed[300] = if changed[300] == b'A' { b'B' } else { b'A' };
        sandbox.write("k.pem", changed);
        import("--secret k.pem -o n.key").exits(3).says("do not belong together");
    }
}
