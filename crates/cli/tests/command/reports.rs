//! `--json`, `--quiet`, `schemes`, `inspect` and `compare`.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn verify_gives_one_json_verdict_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("changed", "x");
    sandbox.run("sign -k a.key file changed --comment hello --counter 3").exits(0);
    sandbox.write("changed", "y");
    let verdicts = sandbox.run("verify -p a.pub file changed missing --json").exits(1).json();
    let column = |name: &str| json!([verdicts[0][name], verdicts[1][name], verdicts[2][name]]);
    assert_eq!(column("valid"), json!([true, false, false]));
    assert_eq!(column("code"), json!([0, 1, 3]));
    let signer = &verdicts[0]["signers"][0];
    assert_eq!(
        json!([signer["comment"], signer["counter"], signer["name"]]),
        json!(["hello", 3, "file"])
    );
    for name in ["a.pub", "a.key"] {
        assert_eq!(
            sandbox.run(&format!("inspect {name} --json")).json()["fingerprint"],
            signer["fingerprint"]
        );
    }
    assert_eq!(sandbox.run("verify -p missing.pub file --json").exits(3).json()[0]["valid"], false);
}

#[test]
fn quiet_prints_only_errors() {
    let sandbox = Sandbox::new();
    for line in [
        "--quiet keygen --no-passphrase",
        "sign -q -k petrel.key file",
        "verify -p petrel.pub file --quiet",
    ] {
        assert_eq!(sandbox.run(line).exits(0).text(), "");
    }
    sandbox.run("verify -p a.pub file --quiet").exits(1).says("error: ");
}

#[test]
fn the_digest_follows_the_schemes_strength() {
    let sandbox = Sandbox::signed();
    let algorithm = || {
        sandbox.run("inspect file.pqsig --json").json()["statements"][0]["digest_algorithm"].clone()
    };
    assert_eq!(algorithm(), "blake3");
    sandbox.run("keygen -o b --scheme solmae-1024+ed25519 --no-passphrase").exits(0);
    sandbox.run("sign -k b.key file --replace").exits(0);
    assert_eq!(algorithm(), "sha512");
    sandbox.run("sign -k b.key file --digest sha256").exits(0);
    assert_eq!(algorithm(), "sha256");
}

#[test]
fn schemes_lists_names_status_and_sizes() {
    let schemes = Sandbox::new().run("schemes --json").exits(0).json();
    let facts = |name: &str| {
        let scheme =
            schemes.as_array().unwrap().iter().find(|scheme| scheme["name"] == name).unwrap();
        json!(
            ["status", "stateful", "public_key_bytes", "signature_bytes", "default"]
                .map(|fact| &scheme[fact])
        )
    };
    assert_eq!(facts("solmae-512+ed25519"), json!(["research", false, 929, 730, true]));
    assert_eq!(facts("solmae-1024"), json!(["research", false, 1793, 1375, false]));
}

#[test]
fn schemes_and_compare_show_the_level() {
    let sandbox = Sandbox::new();
    let (schemes, table) = (sandbox.run("schemes --json").json(), sandbox.run("schemes").0.stdout);
    let third_cell = |table: &[u8], name| {
        let mut rows = str::from_utf8(table).unwrap().lines().map(str::split_whitespace);
        rows.find_map(|mut cells| {
            (cells.next() == Some(name)).then(|| cells.nth(1).unwrap().to_owned())
        })
    };
    for (name, level, cell) in [
        ("solmae-512+ed25519", json!(1), "1"),
        ("ml-dsa-44", json!(2), "2"),
        ("wave-l3+ed25519", json!(3), "3"),
        ("wavelet-l5", json!(5), "5"),
        ("tachyon-paper-256", json!(null), "-"),
    ] {
        let scheme = schemes.as_array().unwrap().iter().find(|scheme| scheme["name"] == name);
        assert_eq!(scheme.unwrap().get("level"), Some(&level), "{name}");
        assert_eq!(third_cell(&table, name).unwrap(), cell);
    }
    let compare = "compare file --scheme ml-dsa-65";
    assert_eq!(sandbox.run(&format!("{compare} --json")).json()[0]["level"], 3);
    assert_eq!(third_cell(&sandbox.run(compare).0.stdout, "ml-dsa-65").unwrap(), "3");
}

#[test]
#[ignore = "makes large keys"]
fn heavy_compare_tries_the_usual_schemes_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    let trials = sandbox.run("compare file --json").exits(0).json();
    let trials = trials.as_array().unwrap();
    assert!(trials.iter().all(|trial| trial["sound"] == true && trial["status"] != "insecure"));
    let hybrids: Vec<_> =
        trials.iter().filter(|trial| trial["hybrid"] == true).map(|trial| &trial["name"]).collect();
    assert_eq!(hybrids, ["solmae-512+ed25519"]);
    let ran = |name| trials.iter().any(|trial| trial["name"] == name);
    assert_eq!(
        ["solmae-1024", "tachyon-l5", "wavelet-l1", "wave-l3"].map(ran),
        [true, true, true, false]
    );
    assert!(sandbox.snapshot() == before);
}

#[test]
fn compare_tries_a_named_scheme_alone_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    sandbox
        .run("compare file --scheme solmae-1024+ed25519")
        .exits(0)
        .says("refused")
        .omits("solmae-512");
    sandbox.run("compare missing").exits(3);
    assert!(sandbox.snapshot() == before);
}
