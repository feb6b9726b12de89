//! Other programs' key files, and ML-DSA's context strings.

use sha2::{Digest, Sha256};

use crate::sandbox::{Run, Sandbox};

#[test]
fn a_context_must_be_the_same_for_signer_and_verifier() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o m --scheme ml-dsa-65 --no-passphrase").exits(0);
    let longest = "c".repeat(255);
    sandbox.run(&format!("sign -k m.key file --raw --context {longest}")).exits(0);
    let verify = |flags: &str| sandbox.run(&format!("verify -p a.pub -p m.pub file --raw {flags}"));
    verify(&format!("--context {longest}")).exits(0).says("m.pub");
    verify(&format!("--context {}", &longest[1..])).exits(1);
    verify("").exits(1);
    verify(&format!("--context {longest}c")).exits(2).says("255");
    sandbox.run(&format!("sign -k m.key file --raw --context {longest}c")).exits(2).says("255");
    sandbox.run("sign -k m.key file --context c").exits(2);
    for line in ["sign -k a.key file --raw --context c", "verify -p a.pub file --raw --context c"] {
        sandbox.run(line).exits(2).says("no context strings");
    }
    let sign_again = || sandbox.command("sign -k m.key file --raw --force --context");
    sign_again().arg("").ran().exits(0);
    verify("").exits(0);
    #[cfg(unix)]
    {
        let bytes = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes;
        sign_again().arg(bytes(b"\xff")).ran().exits(0);
        for (context, code) in [(b"\xff", 0), (b"\xfe", 1)] {
            sandbox
                .command("verify -p m.pub file --raw --context")
                .arg(bytes(context))
                .ran()
                .exits(code);
        }
    }
}

#[test]
#[ignore = "needs the external vectors"]
fn external_vectors_of_foreign_keys_have_their_verdicts() {
    let sandbox = Sandbox::new();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/vectors/foreign-keys");
    let cases: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("keys.json")).unwrap()).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let [file, scheme, form] =
            ["file", "scheme", "form"].map(|name| case[name].as_str().unwrap());
        let secret = if case["secret"] == true { "--secret --no-passphrase" } else { "" };
        let import = format!("key import --format pem --scheme {scheme} {secret} -o k --force");
        let ran = sandbox.command(&import).arg(folder.join(file)).ran();
        if case["expect"] == "refused" {
            let causes = ["certificate", "expanded", "bare seed"];
            ran.exits(3)
                .omits("damaged")
                .says(causes.into_iter().find(|cause| form.contains(cause)).unwrap_or("key"));
            continue;
        }
        ran.exits(0);
        if case["secret"] == true {
            sandbox.write("k", sandbox.run("key public k").exits(0).0.stdout);
        }
        let raw = sandbox.run("key export --format raw k -o -").exits(0).0.stdout;
        let digest = hex::encode(Sha256::digest(&raw));
        assert_eq!(digest, case["public_key_sha256"], "{file}");
        if form == "valid SPKI" {
            let theirs = std::fs::read_to_string(folder.join(file)).unwrap();
            let ours = sandbox.run("key export --format pem k -o -").exits(0).text();
            assert!(
                ours.split_whitespace().collect::<String>()
                    == theirs.split_whitespace().collect::<String>(),
                "{file}"
            );
        }
    }
}

#[test]
fn a_pem_key_names_its_own_scheme() {
    let sandbox = Sandbox::new();
    for scheme in ["ml-dsa-65", "mldsa44-ed25519-sha512", "xmss-sha2-10-256"] {
        sandbox.run(&format!("keygen -o k --scheme {scheme} --no-passphrase --force")).exits(0);
        let pem = sandbox.run("key export --format pem k.pub -o -").exits(0).0.stdout;
        let public = sandbox.pipe(&pem, "key import --format pem - -o -").exits(0).0.stdout;
        assert_eq!(public, sandbox.read("k.pub"));
        sandbox.pipe(&pem, "key import --format pem --scheme ml-dsa-44 - -o -").exits(3);
        sandbox.pipe(&pem, "key import --format pem --secret - -o -").exits(3).says("--secret");
        sandbox.pipe(&pem, "key import --format raw - -o -").exits(2).says("--scheme");
    }
}
