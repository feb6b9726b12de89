//! `petrel cosign`, which has only the signature file or the manifest.

use std::fs;

use crate::projects::{BUILD, as_in_0_1_0, project};
use crate::sandbox::Sandbox;

const COSIGN: &str = "cosign -k alice.key -p app.trust --yes";

#[track_caller]
fn refuses(sandbox: &Sandbox, line: &str, code: i32, message: &str) {
    let before = sandbox.snapshot();
    sandbox.run(line).exits(code).says(message).says("hint: ");
    assert!(sandbox.snapshot() == before);
}

#[test]
fn signature_files_are_cosigned_and_renewed_without_their_files() {
    let sandbox = project("");
    sandbox
        .run("sign -k ci.key -p app.trust --counter 4 --comment nightly file dist/install.sh")
        .exits(0);
    fs::rename(sandbox.path("file"), sandbox.path("away")).unwrap();
    let digest = sandbox.run("inspect file.pqsig --json").json()["statements"][0]["digest"].clone();
    refuses(&sandbox, "cosign -k alice.key -p app.trust file.pqsig", 2, "--yes");
    for _ in 0..2 {
        let ran = sandbox.run(&format!("{COSIGN} file.pqsig dist/install.sh.pqsig")).exits(0);
        ran.says("signed by ci").says("name \"file\"").says(digest.as_str().unwrap());
    }
    fs::rename(sandbox.path("away"), sandbox.path("file")).unwrap();
    let verdicts = sandbox.run("verify -p app.trust file dist/install.sh --json").exits(0).json();
    assert_eq!(verdicts[0]["signers"][1]["comment"], "");
    assert_eq!(verdicts[1]["counter"], 4);
    let facts = sandbox.run("inspect file.pqsig --json").json();
    assert_eq!(facts["statements"].as_array().unwrap().len(), 2);
}

#[test]
fn a_changed_list_and_a_strangers_statement_are_refused() {
    let sandbox = project("--min-counter 2");
    let cosign = &format!("{COSIGN} app.manifest");
    sandbox.run(&format!("{BUILD} --counter 2")).exits(0);
    refuses(&sandbox, "cosign -k a.key -p app.trust --yes app.manifest", 4, "no active key");
    refuses(&sandbox, "cosign -k alice.key -p ci.pub --yes app.manifest", 2, "trust file");
    sandbox.write("app.manifest", sandbox.text("app.manifest").replace("install.sh", "instalL.sh"));
    refuses(&sandbox, cosign, 1, "not what ci signed: the list");

    let sign = "manifest sign dist -o app.manifest --replace --counter 2";
    for (flags, message) in [
        ("-k a.key", "no trusted key signed it"),
        ("-k ci.key", "names no project"),
        ("-k ci.key -p tool.trust", "another project"),
    ] {
        sandbox.run(&format!("{sign} {flags}")).exits(0);
        refuses(&sandbox, cosign, 1, message);
    }
    sandbox.run("trust edit app.trust -o later --min-counter 3").exits(0);
    sandbox.run(&format!("{sign} -k ci.key -p app.trust")).exits(0);
    refuses(&sandbox, "cosign -k alice.key -p later --yes app.manifest", 1, "withdrawn");

    // Beside a statement that passes, a stranger's is neither shown nor followed.
    sandbox.run("manifest sign dist -o app.manifest --counter 77 -k a.key").exits(0);
    sandbox.run(&format!("{cosign} --quiet")).exits(0);
    let verdict = sandbox.run("manifest verify dist -p app.trust -s app.manifest --json");
    assert_eq!(verdict.exits(0).json()["signers"][1]["counter"], 2);
}

#[test]
fn signers_who_disagree_are_not_joined() {
    let sandbox = project("");
    for (flags, claim) in [
        ("--counter 3", "counter"),
        ("--name other", "name"),
        ("--purpose beta --counter 2", "purpose"),
        ("--digest sha512", "kind of digest"),
    ] {
        sandbox.run("sign file -k ci.key -p app.trust --counter 2 --replace").exits(0);
        sandbox.run(&format!("sign file -k bob.key -p app.trust {flags}")).exits(0);
        refuses(&sandbox, &format!("{COSIGN} file.pqsig"), 1, &format!("disagree on the {claim}"));
    }
}

#[test]
fn a_stronger_key_takes_a_weaker_digest_only_by_name() {
    let sandbox = project("");
    sandbox.run(&format!("{BUILD} --counter 2")).exits(0);
    sandbox.run("keygen -o strong --scheme ml-dsa-65 --no-passphrase").exits(0);
    sandbox.run("trust edit app.trust -o next --add strong.pub").exits(0);
    let cosign = "cosign app.manifest -k strong.key -p next --yes";
    refuses(&sandbox, cosign, 2, "--digest blake3");
    sandbox.run(&format!("{cosign} --digest blake3")).exits(0);
    sandbox.run("manifest verify dist -p next -s app.manifest").exits(0);
}

#[test]
fn requests_and_copies_need_no_files_either() {
    let sandbox = project("");
    sandbox.run(&format!("{BUILD} --counter 2")).exits(0);
    sandbox.run("sign file -k ci.key -p app.trust --counter 3").exits(0);
    sandbox
        .run("manifest sign . -k ci.key -p app.trust --counter 2 -o other --exclude *.key")
        .exits(0);
    for name in ["dist", "file"] {
        fs::rename(sandbox.path(name), sandbox.path(&format!("{name}.away"))).unwrap();
    }
    sandbox.write("copy", sandbox.read("app.manifest"));
    sandbox.run(&format!("{COSIGN} copy")).exits(0);

    sandbox.run("request -p app.trust app.manifest file.pqsig").exits(0);
    sandbox.run("sign -k bob.key --request --yes app.manifest.pqreq file.pqreq").exits(0);
    refuses(&sandbox, "merge other -o app.manifest", 1, "not about this list");
    refuses(&sandbox, "merge file.pqsig -o app.manifest", 1, "not about this list");
    refuses(&sandbox, "request -p tool.trust copy", 1, "another project");
    sandbox.run("merge app.manifest.pqsig -o app.manifest").exits(0);
    sandbox.run("merge app.manifest copy -o all").exits(0);
    sandbox.run("verify -p app.trust --threshold 3 -s all dist.away/install.sh").exits(0);
    sandbox.run("verify -p app.trust -s file.pqsig --expect-name file file.away").exits(0);
}

#[test]
fn a_keys_statement_for_the_project_supersedes_its_plain_one() {
    let sandbox = project("");
    as_in_0_1_0(&sandbox, "app.trust");
    sandbox.run("sign file -k bob.key --counter 5").exits(0);
    sandbox.run("sign file -k bob.key -p app.trust --counter 0").exits(0);
    sandbox.run(&format!("{COSIGN} file.pqsig")).exits(0).says("counter 0").omits("counter 5");
    sandbox.run("sign file -k carol.key -p app.trust").exits(0).says("3 (alice, bob, carol)");
    sandbox.run("sign file -k ci.key -p app.trust --counter 9").exits(0).says("1 of 2 (ci)");
}
