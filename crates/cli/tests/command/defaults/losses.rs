//! Nothing that was signed, written or reserved is lost.

use super::with_two_keys;
use crate::images::IMAGE;
use crate::sandbox::{Sandbox, with_checksum};
use crate::years::Project;

const BOTH: &str = "verify -p a.pub -p b.pub --threshold 2 file";

#[test]
fn signing_keeps_the_statements_about_the_same_bytes() {
    let sandbox = with_two_keys();
    sandbox.run("sign -k a.key file --digest sha256").exits(0);
    sandbox.run("sign -k b.key file").exits(0).omits("warning");
    sandbox.run(BOTH).exits(0);
    sandbox.run("sign -k b.key file --replace").exits(0);
    sandbox.run("verify -p a.pub file").exits(1).says("no trusted key");

    sandbox.write("file", "A RELEASE\n");
    sandbox.run("sign -k a.key file --append").exits(1).says("other bytes");
    sandbox.run("sign -k a.key file").exits(0);
    assert_eq!(sandbox.run("inspect file.pqsig --json").json()["statements"][1].as_object(), None);
}

#[test]
fn signing_a_directory_keeps_its_other_signers() {
    let sandbox = with_two_keys();
    sandbox.write("dist/app", "1");
    sandbox.run("manifest sign dist -k a.key -o list --digest sha512").exits(0);
    sandbox.run("manifest sign dist -k b.key -o list").exits(0);
    let verify = "manifest verify dist -p a.pub -p b.pub --threshold 2 -s list";
    sandbox.run(verify).exits(0);
    sandbox.run("manifest sign dist -k b.key -o list --replace").exits(0);
    sandbox.run(verify).exits(1);
}

#[test]
fn an_image_keeps_another_keys_signature_unless_it_is_replaced() {
    let sandbox = with_two_keys();
    sandbox.write("in", IMAGE);
    sandbox.run("image sign -k a.key in -o out").exits(0);
    sandbox.run("image sign -k b.key out -o again").exits(1).says("--replace");
    sandbox.run("image sign -k a.key out -o again").exits(0);
}

#[test]
fn signing_the_same_bytes_again_keeps_the_counter() {
    let sandbox = Sandbox::new();
    let counter_after = |flags: &str| {
        sandbox.run(&format!("sign -k a.key file {flags}")).exits(0);
        sandbox.run("verify -p a.pub file --json").json()[0]["counter"].clone()
    };
    assert_eq!(
        ["--counter 7", "", "--digest sha512", "--counter 3"].map(counter_after),
        [7, 7, 7, 3]
    );
    sandbox.write("file", "the next release\n");
    assert_eq!(counter_after(""), 0);
}

#[test]
fn a_counter_is_never_taken_from_a_statement_that_does_not_verify() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file --binary --counter 578437695752307201").exits(0);
    let mut forged = sandbox.read("file.pqsig");
    let counter = forged.windows(8).position(|it| it == [1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
    forged[counter] = 2;
    sandbox.write("file.pqsig", with_checksum(forged));
    sandbox.run("verify -p a.pub file").exits(1).says("invalid");
    sandbox.run("sign -k a.key file").exits(0);
    assert_eq!(sandbox.run("verify -p a.pub file --json").json()[0]["counter"], 0);
}

#[test]
fn a_cosigner_whose_defaults_disagree_is_given_the_flags() {
    for flags in ["--counter 7", "--name app", "--purpose nightly"] {
        let sandbox = with_two_keys();
        sandbox.run(&format!("sign -k a.key file {flags}")).exits(0);
        let before = sandbox.snapshot();
        for line in ["sign -k b.key file", "sign -k b.key file --append", "request file"] {
            sandbox.run(line).exits(1).says(flags);
        }
        assert!(sandbox.snapshot() == before);
        sandbox.run(&format!("sign -k b.key file {flags}")).exits(0).omits("warning");
    }
}

#[test]
fn a_merge_replaces_nothing_on_lengths_alone() {
    let sandbox = Sandbox::signed();
    sandbox.write("other", "A RELEASE\n");
    sandbox.run("sign -k a.key other --name file --digest sha256").exits(0);
    sandbox.run("merge other.pqsig -o file.pqsig").exits(1).says("digest");
    sandbox.run("verify -p a.pub file").exits(0);
}

#[test]
fn the_notes_around_the_armour_stay() {
    let sandbox = with_two_keys();
    sandbox.run("sign -k a.key file").exits(0);
    sandbox.run("sign -k b.key file -o b.pqsig").exits(0);
    let noted = format!("Signed offline, café\n{}Checked twice\n", sandbox.text("file.pqsig"));
    for line in ["sign -k b.key file --append", "merge b.pqsig -o file.pqsig"] {
        sandbox.write("file.pqsig", &noted);
        sandbox.run(line).exits(0).omits("warning");
        let text = sandbox.text("file.pqsig");
        assert!(text.starts_with("Signed offline, café\n-----BEGIN"));
        assert!(text.ends_with("SIGNATURE-----\nChecked twice\n"));
        sandbox.run(BOTH).exits(0);
    }
    sandbox.run("sign -k b.key file --binary").exits(3).says("notes");

    sandbox.write("file.pqsig", format!("\n{}\n", sandbox.text("b.pqsig")));
    sandbox.run("sign -k b.key file --binary").exits(0);
    sandbox.run("sign -k a.key file --append").exits(0);
    assert!(sandbox.read("file.pqsig").starts_with(b"\x89Petrel"));
}

#[test]
fn a_list_under_another_digest_is_joined_only_if_it_is_the_same() {
    let sandbox = with_two_keys();
    sandbox.write("dir/one", "1");
    sandbox.write("dir/two", "2");
    sandbox.run("manifest sign dir -k a.key -o list --digest sha512").exits(0);
    let before = sandbox.read("list");
    assert!(!sandbox.run("manifest sign dir -k b.key -o list --exclude two").0.status.success());
    assert_eq!(sandbox.read("list"), before);
    sandbox.write("dir/two", "3");
    sandbox.run("manifest sign dir -k b.key -o list").exits(0);
    sandbox.run("manifest verify dir -s list -p b.pub").exits(0);
}

#[test]
fn a_published_trust_file_is_not_taken_for_the_pinned_one() {
    let project = Project::new();
    let sandbox = &project.0;
    sandbox.write("app-1.trust", sandbox.read("v1"));
    project.edit("v1", "app-2.trust", "--add dave.pub", "alice bob");
    sandbox.run("trust update app-1.trust app-2.trust").exits(2).says("your own copy");
    assert_eq!(sandbox.read("app-1.trust"), sandbox.read("v1"));
    sandbox.write("app-7.trust", sandbox.read("v1"));
    sandbox.run("trust update app-7.trust app-2.trust").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn strace_fills_the_disk_of_a_part_and_no_index_is_given_up() {
    use crate::crashes::traced;
    use crate::stateful::{SIGN, index, with_xmss};

    let sandbox = with_xmss();
    let split = "key split x.key 10 -o part.key";
    traced(&sandbox, &["-y", "-e", "trace=write"], split).exits(0);
    // The part's temporary file has a random name, and those of the key and its record do not.
    let is_part = |line: &str| line.split(['-', '>']).nth(1).is_some_and(|name| name.len() == 6);
    let first = sandbox.text("trace").lines().position(is_part).unwrap() + 1;
    let full = ["-e", &format!("inject=write:error=ENOSPC:when={first}")];
    traced(&sandbox, &full, "key split x.key 10 -o second.key").exits(3).says("No space");
    assert_eq!(index(&sandbox.run(SIGN)), Some(10));
}

#[test]
fn a_split_says_that_it_cannot_cache_the_tree() {
    let sandbox = crate::stateful::with_xmss();
    sandbox.write("part.key.tree/in-the-way", "");
    sandbox.run("key split x.key 10 -o part.key").exits(0).says("cannot write part.key.tree");
}

#[test]
fn a_cosigner_who_selects_other_entries_drops_nobody() {
    let sandbox = with_two_keys();
    ["dist/app", "dist/log"].iter().for_each(|name| sandbox.write(name, "1"));
    for [first, second] in [["--exclude log", ""], ["", "--exclude log"]] {
        sandbox.run(&format!("manifest sign dist -k a.key -o list --replace {first}")).exits(0);
        let before = sandbox.read("list");
        let cosign = format!("manifest sign dist -k b.key -o list {second}");
        sandbox.run(&cosign).exits(1).says("--replace");
        assert_eq!(sandbox.read("list"), before);
    }
    sandbox.write("dist/app", "2");
    sandbox.run("manifest sign dist -k b.key -o list").exits(0);
    sandbox.write("list", sandbox.text("list") + "A note\n");
    sandbox.run("manifest sign dist -k a.key -o list").exits(3).says("--replace");
}

#[test]
fn a_raw_signature_does_not_replace_another_keys_of_the_same_file() {
    let sandbox = with_two_keys();
    let date = |name: &str, seconds| {
        let file = std::fs::File::options().write(true).open(sandbox.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds)).unwrap();
    };
    date("file", 2);
    for (key, code) in [("a", 0), ("b", 3), ("a", 0)] {
        sandbox.run(&format!("sign -k {key}.key --raw file")).exits(code);
    }
    sandbox.run("verify -p a.pub --raw file").exits(0);
    sandbox.run("sign -k b.key --raw file --force").exits(0);
    date("file.sig", 1);
    sandbox.run("sign -k a.key --raw file").exits(0);
}
