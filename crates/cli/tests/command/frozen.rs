//! What released commands stored still opens. The library's tests open the other frozen files.

use std::fs;
use std::path::Path;

use petrel_sig::frontend::Commit;
use petrel_sig::{Insecure, TrustStore};

use crate::git::in_repository;
use crate::sandbox::{PETREL, Run, Sandbox};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../sig/tests/frozen");

/// The fingerprint of `tree.pub`, which is the name of its record.
const TREE: &str = "030e3274ec6e1b9b5b1ce26e384cca8fb39eef308372a377195bd6ea962e99bf";

/// A sandbox with a copy of each of these frozen files, under its own name.
fn with_frozen(folder: &str, names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(name, fs::read(Path::new(FROZEN).join(folder).join(name)).unwrap());
    }
    sandbox
}

#[test]
fn a_counter_file_holds_its_minimum_and_rises() {
    let names = ["release.key", "release.pub", "app.tar", "app.tar.pqsig", "app.counter"];
    let sandbox = with_frozen("0.1.0", &names);
    let verify = "verify -p release.pub --expect-name app.tar --counter-file app.counter app.tar";
    sandbox.run(verify).exits(0);
    for (counter, code, stored) in [(6, 1, "7\n"), (8, 0, "8\n")] {
        let sign = format!("sign -k release.key app.tar --counter {counter} -o {counter}.pqsig");
        sandbox.run(&sign).exits(0);
        sandbox.run(&format!("{verify} -s {counter}.pqsig")).exits(code);
        assert_eq!(sandbox.text("app.counter"), stored);
    }
}

#[test]
fn files_that_name_their_project_open() {
    let names =
        ["1.trust", "2.trust", "app.tar.pqsig", "app.manifest", "app.tar.pqreq", "git.commit"];
    let sandbox = with_frozen("trust-2", &names);
    sandbox.write("app.tar", fs::read(Path::new(FROZEN).join("0.1.0/app.tar")).unwrap());
    sandbox.write("pinned", sandbox.read("1.trust"));
    sandbox.run("trust update pinned 2.trust").exits(0);
    for (signature, counter) in [("app.tar.pqsig", 7), ("app.manifest", 8)] {
        let verify = format!("verify -p pinned app.tar -s {signature} --json --at");
        let verdict = &sandbox.run(&format!("{verify} 2027-01-03T00:00:00Z")).exits(0).json()[0];
        assert!(verdict["counter"] == counter && verdict["signers"][0]["project"] == "app");
        sandbox.run(&format!("{verify} 2027-01-03T01:00:00Z")).exits(1).says("an age of 90061s");
    }
    let request = sandbox.run("inspect app.tar.pqreq --json").exits(0).json();
    assert!(request["project"] == "app" && request["counter"] == 9);

    let trust = TrustStore::parse(&sandbox.read("pinned"), Insecure::Refuse).unwrap();
    let accepted =
        Commit::parse(&"0".repeat(40), &sandbox.read("git.commit")).verify(&trust, false);
    assert_eq!(accepted.unwrap().verified().statements().next().unwrap().project(), "app");
}

#[test]
fn manifests_under_sha2_verify_and_a_request_for_a_directory_is_answered() {
    let manifests = ["dist-sha256.manifest", "dist-sha512.manifest"];
    let others = ["release.key", "release.pub", "app.tar", "dist.pqreq"];
    let sandbox = with_frozen("0.1.0", &[&manifests[..], &others].concat());
    for name in ["dist/app.tar", "dist/bin/run"] {
        sandbox.write(name, sandbox.read("app.tar"));
    }
    let verify = |manifest: &str| {
        let line = "manifest verify dist -p release.pub --expect-name dist --json -s";
        sandbox.run(&format!("{line} {manifest}"))
    };
    for manifest in manifests {
        assert_eq!(verify(manifest).exits(0).json()["counter"], 7);
    }
    sandbox.run("sign -k release.key --request --yes dist.pqreq -o answer.pqsig").exits(0);
    sandbox.run("manifest merge dist answer.pqsig -o answered.manifest --no-modes").exits(0);
    let verdict = verify("answered.manifest").exits(0).json();
    assert_eq!(verdict["counter"], 8);
    assert_eq!(verdict["signers"][0]["comment"], "frozen");

    sandbox.write("dist/bin/run", "a changed file");
    for manifest in manifests {
        assert_eq!(verify(manifest).exits(1).json()["differences"][0]["path"], "bin/run");
    }
}

/// The key signed at index 0, was copied to `backup.key`, gave 1 to 10 to `part.key`, signed at 11,
/// and was released.
#[test]
fn a_record_remembers_a_released_range() {
    let record = format!("records/{TREE}");
    let sandbox =
        with_frozen("0.1.0", &["tree.key", "tree.pub", "part.key", "backup.key", &record]);
    sandbox.write(&format!("state/petrel/{TREE}"), sandbox.read(&record));
    let run = |line: &str| sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("state")).ran();
    run("key adopt backup.key").exits(4).says("behind");
    for (key, index) in [("tree.key", 12u32), ("part.key", 1)] {
        let sign = format!("sign -k {key} --raw file -o {key}.sig");
        run(&sign).exits(4).omits("damaged");
        run(&format!("key adopt {key}")).exits(0);
        run(&sign).exits(0);
        assert_eq!(sandbox.read(&format!("{key}.sig"))[..4], index.to_be_bytes());
        run(&format!("verify -p tree.pub --raw file -s {key}.sig")).exits(0);
    }
}

/// The record names the folder in which the key signed at index 12, which is not this one.
#[test]
fn a_record_of_version_2_opens_as_a_copy_and_keeps_its_index() {
    let sandbox = with_frozen("0.1.0", &["tree.key"]);
    let record = with_frozen("0.2.0", &[TREE]).read(TREE);
    sandbox.write(&format!("state/petrel/{TREE}"), record);
    let run = |line: &str| sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("state")).ran();
    run("key adopt tree.key").exits(4).says("1 behind");
    run("key advance tree.key 1").exits(0);
    run("sign -k tree.key file").exits(4).says("copied or restored");
    run("key adopt tree.key").exits(0).says("next index 13");
}

#[test]
fn a_raw_key_in_flash_form_opens_and_is_exported_alike() {
    let sandbox = with_frozen("0.1.0", &["release.pub", "layout-1.flash"]);
    assert_eq!(sandbox.run("inspect --json layout-1.flash").exits(0).json()["layout"], "raw");
    sandbox.run("key export --format flash release.pub -o flash").exits(0);
    assert_eq!(sandbox.read("flash"), sandbox.read("layout-1.flash"));
}

/// The bodies are large, so only the headers are frozen. Each holds the SHA-256 of its body.
#[test]
fn wave_keys_in_flash_form_open_under_their_frozen_headers() {
    let sandbox = with_frozen("v1", &["wavelet-64.key", "wave-64.vk"]);
    let run = |line: &str| sandbox.run(&format!("{line} --allow-insecure")).exits(0);
    run("key public wavelet-64.key -o wavelet-64.pub");
    for (number, key, layout) in
        [(2, "wavelet-64.pub", "bitsliced"), (3, "--secret wave-64.vk", "bfp")]
    {
        let header = fs::read(format!("{FROZEN}/0.1.0/layout-{number}.header")).unwrap();
        run(&format!("key export --format flash {key} -o {layout}"));
        assert_eq!(sandbox.read(layout)[..160], header);
        assert_eq!(run(&format!("inspect --json {layout}")).json()["layout"], layout);
    }
}

#[test]
#[ignore = "needs git"]
fn real_git_verifies_a_frozen_commit_and_tag_under_the_old_settings() {
    let sandbox = with_frozen("0.1.0", &["release.pub", "git.commit", "git.tag"]);
    fs::create_dir(sandbox.path("repository")).unwrap();
    let git = |line: &str| in_repository(&sandbox, "git", line);
    git("init -q --object-format=sha1").ran().exits(0);
    // These are the settings that version 0.1.0's `git setup` stored for a verifier.
    git("config gpg.x509.program").arg(PETREL).ran().exits(0);
    git("config petrel.trust").arg(sandbox.path("release.pub")).ran().exits(0);
    for kind in ["commit", "tag"] {
        let genuine = sandbox.text(&format!("git.{kind}"));
        for (text, code) in [(genuine.replace("\nfrozen", "\nthawed"), 1), (genuine, 0)] {
            sandbox.write("object", text);
            let id = git(&format!("hash-object -w -t {kind} ../object")).ran().exits(0).text();
            git(&format!("verify-{kind} {}", id.trim())).ran().exits(code);
        }
    }
}
