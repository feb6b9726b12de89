//! Stateful keys: backups, copies, other machines and trees.

use std::fs;

use crate::sandbox::{Ran, Run, Sandbox};

pub(crate) const SIGN: &str = "sign -k x.key file --raw -o -";

/// Holds the XMSS key pair `x`.
pub(crate) fn with_xmss() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("keygen --scheme xmss-sha2-10-256 -o x --no-passphrase").exits(0);
    sandbox
}

/// The index of the raw signature that a run printed, or began to.
pub(crate) fn index(ran: &Ran) -> Option<u32> {
    ran.0.stdout.first_chunk().copied().map(u32::from_be_bytes)
}

#[track_caller]
fn signs_at(ran: Ran, expected: u32) -> Ran {
    assert_eq!(index(&ran), Some(expected), "{}", ran.text());
    ran.exits(0)
}

#[track_caller]
fn refused(ran: Ran) -> Ran {
    assert!(ran.0.stdout.is_empty());
    ran.exits(4)
}

/// Runs `line` with the records of a second machine.
fn elsewhere(sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("elsewhere")).ran()
}

#[test]
fn a_restored_or_copied_key_is_refused_until_it_is_advanced() {
    let sandbox = with_xmss();
    let backup = sandbox.read("x.key");
    sandbox.write("copy.key", &backup);
    (0..3).for_each(|expected| _ = signs_at(sandbox.run(SIGN), expected));
    refused(sandbox.run("sign -k copy.key file -o -")).says("restored, copied or made again");

    sandbox.write("x.key", &backup);
    refused(sandbox.run(SIGN)).says("petrel key advance x.key 3");
    for line in ["key adopt x.key", "key advance x.key 2", "key split x.key 5 -o part.key"] {
        refused(sandbox.run(line));
    }
    assert_eq!(sandbox.read("x.key"), backup);
    sandbox.run("key advance x.key 3").exits(0);
    signs_at(sandbox.run(SIGN), 3);
}

#[test]
fn a_fresh_machine_must_adopt_the_key() {
    let sandbox = with_xmss();
    refused(elsewhere(&sandbox, SIGN)).says("no record").says("petrel key adopt x.key");
    elsewhere(&sandbox, "key advance x.key 10").exits(0);
    refused(elsewhere(&sandbox, SIGN));
    elsewhere(&sandbox, "key adopt x.key").exits(0);
    signs_at(elsewhere(&sandbox, SIGN), 10);

    for entry in fs::read_dir(sandbox.path("elsewhere/petrel")).unwrap() {
        let path = entry.unwrap().path();
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(" 11 ", " 1 ")).unwrap();
    }
    for line in [SIGN, "key adopt x.key"] {
        refused(elsewhere(&sandbox, line)).says("record of the key is damaged");
    }
    refused(
        sandbox
            .command(SIGN)
            .env_remove("XDG_STATE_HOME")
            .env_remove("HOME")
            .env_remove("LOCALAPPDATA")
            .ran(),
    )
    .says("XDG_STATE_HOME");
}

#[test]
fn the_manuals_steps_get_a_backup_past_a_damaged_record() {
    let sandbox = with_xmss();
    elsewhere(&sandbox, "key adopt x.key").exits(0);
    let backup = sandbox.read("x.key");
    (0..3).for_each(|expected| _ = signs_at(elsewhere(&sandbox, SIGN), expected));
    sandbox.write("x.key", backup);
    let key = sandbox.run("inspect x.key --json").json();
    let record = sandbox.path("elsewhere/petrel").join(key["fingerprint"].as_str().unwrap());
    let lowered = fs::read_to_string(&record).unwrap().replace("unused 3 1024", "unused 1 1024");
    fs::write(&record, lowered).unwrap();
    refused(elsewhere(&sandbox, SIGN)).says("record of the key is damaged").says("an old copy");

    fs::remove_file(record).unwrap();
    elsewhere(&sandbox, "key advance x.key 3").exits(0);
    refused(elsewhere(&sandbox, SIGN)).says("no record");
    elsewhere(&sandbox, "key adopt x.key").exits(0);
    signs_at(elsewhere(&sandbox, SIGN), 3);
}

#[test]
fn a_split_hands_over_a_disjoint_range() {
    let sandbox = with_xmss();
    signs_at(sandbox.run(SIGN), 0);
    sandbox.run("key split x.key 1023 -o part.key").exits(2).says("at most 1022");
    sandbox.run("key split x.key 2 -o absent/part.key").exits(3);
    sandbox.run("key split x.key 2 -o part.key").exits(0);
    signs_at(sandbox.run(SIGN), 3);

    let sign_part = "sign -k part.key file --raw -o -";
    refused(sandbox.run(sign_part));
    elsewhere(&sandbox, "key adopt part.key").exits(0);
    signs_at(elsewhere(&sandbox, sign_part), 1).omits("rebuilding");
    sandbox.write("file.sig", signs_at(elsewhere(&sandbox, sign_part), 2).0.stdout);
    sandbox.run("verify -p x.pub file --raw").exits(0);
    refused(elsewhere(&sandbox, sign_part)).says("exhausted");
}

#[test]
fn ranges_that_overlap_by_mistake_share_no_index_on_one_machine() {
    for (first, second) in [("part.key", "old.key"), ("old.key", "part.key")] {
        let sandbox = with_xmss();
        sandbox.write("old.key", sandbox.read("x.key"));
        sandbox.run("key split x.key 100 -o part.key").exits(0);
        let run = |line: &str, key| elsewhere(&sandbox, &line.replace("x.key", key));
        run("key adopt x.key", first).exits(0);
        signs_at(run(SIGN, first), 0);
        refused(run("key adopt x.key", second)).says("behind");
        refused(run(SIGN, second)).says("behind");

        // A known part shows that the whole is out of date, before either has signed.
        let third =
            |line: &str| sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("third")).ran();
        third(&format!("key adopt {first}")).exits(0);
        third(&format!("key adopt {second}")).exits(if second == "old.key" { 4 } else { 0 });
        refused(third(&SIGN.replace("x.key", "old.key"))).says("behind");
        signs_at(third(&SIGN.replace("x.key", "part.key")), u32::from(first == "part.key"));
    }
}

#[test]
fn a_key_signs_without_its_cache_and_a_bad_output_costs_no_index() {
    let sandbox = with_xmss();
    sandbox.write("x.key.tree", sandbox.read("a.key"));
    sandbox.run("sign -k x.key file -o absent/file.pqsig").exits(3);
    signs_at(sandbox.run(SIGN), 0).says("cannot write x.key.tree");
    assert_eq!(sandbox.read("x.key.tree"), sandbox.read("a.key"));
}

#[test]
fn neither_an_import_nor_a_seed_resets_the_index() {
    let sandbox = with_xmss();
    signs_at(sandbox.run(SIGN), 0);
    sandbox.run("key export --format raw --secret x.key -o seed").exits(0).says("no index");
    for line in [
        "key import --scheme xmss-sha2-10-256 --format raw --secret seed -o x.key",
        "keygen --scheme xmss-sha2-10-256 --seed-file seed -o x",
    ] {
        let line = format!("{line} --no-passphrase --force --quiet");
        sandbox.run(&line).exits(0);
        refused(sandbox.run(SIGN)).says("behind");
        elsewhere(&sandbox, &line).exits(0);
        refused(elsewhere(&sandbox, SIGN)).says("no record");
    }
    let to_stdout =
        "key import --scheme xmss-sha2-10-256 --format raw --secret seed --no-passphrase -o -";
    sandbox.write("piped.key", sandbox.run(to_stdout).exits(0).0.stdout);
    refused(sandbox.run(&SIGN.replace("x.key", "piped.key"))).says("behind");
}

#[test]
fn the_end_is_announced_and_final() {
    let sandbox = with_xmss();
    sandbox.run("key advance x.key 1025").exits(2);
    sandbox.run("key advance x.key 920").exits(0);
    signs_at(sandbox.run(SIGN), 920).omits("warning");
    signs_at(sandbox.run(SIGN), 921).says("signatures left: 102");
    sandbox.run("key advance x.key 101").exits(0);
    // Either file may get the last index.
    sandbox.run("sign -k x.key file a.pub").exits(4).says("exhausted");
    let mut signed = vec!["file", "a.pub"];
    signed.retain(|name| sandbox.path(&format!("{name}.pqsig")).exists());
    assert_eq!(signed.len(), 1);
    sandbox.run(&format!("verify -p x.pub {}", signed[0])).exits(0);
    sandbox.run("key adopt x.key").exits(0);
    refused(sandbox.run(SIGN)).says("exhausted");
    sandbox.run("key advance a.key 1").exits(2).says("stateless");
}

#[test]
fn the_index_is_read_without_the_passphrase_and_updated_without_encrypting() {
    let sandbox = with_xmss();
    sandbox.write("pass", "p");
    signs_at(sandbox.run(SIGN), 0);
    sandbox.run("key passphrase x.key --new-passphrase-file pass").exits(0);
    // All but the state and the checksum.
    let sealed = || {
        let binary = sandbox.binary("x.key");
        binary[..binary.len() - 56].to_vec()
    };
    let before = sealed();
    refused(sandbox.run(SIGN));
    signs_at(sandbox.run(&format!("{SIGN} --passphrase-file pass")), 1);
    assert_eq!(sealed(), before);
    assert_eq!(sandbox.run("inspect x.key --json").exits(0).json()["signatures_left"], 1022);
    sandbox.run("key split x.key 1 -o part.key --passphrase-file pass").exits(0);
    assert_eq!(sandbox.run("inspect part.key --json").json()["encrypted"], true);
}

#[test]
fn a_bad_tree_is_reported_and_rebuilt_and_bad_state_is_refused() {
    let sandbox = with_xmss();
    sandbox.run("keygen --scheme xmss-sha2-10-256 -o y --no-passphrase").exits(0);
    let good = sandbox.read("x.key.tree");
    let mut damaged = good.clone();
    damaged[1000] ^= 1;
    for (expected, tree) in
        (0..).zip([None, Some(damaged), Some(sandbox.read("y.key.tree")), Some(good.repeat(2))])
    {
        fs::remove_file(sandbox.path("x.key.tree")).unwrap();
        tree.inspect(|tree| sandbox.write("x.key.tree", tree));
        signs_at(sandbox.run(SIGN), expected).says("rebuilding");
        assert!(sandbox.read("x.key.tree") == good);
    }
    sandbox.pipe(&sandbox.read("x.key"), "sign -k - file").exits(2).says("regular file");
    let mut key = sandbox.read("x.key");
    let place = key.len() - 90;
    key[place] = if key[place] == b'A' { b'B' } else { b'A' };
    sandbox.write("x.key", key);
    assert_eq!(index(&sandbox.run(SIGN).exits(3).says("damaged")), None);
}

#[test]
fn a_key_with_a_second_name_signs_under_neither() {
    let sandbox = with_xmss();
    std::fs::hard_link(sandbox.path("x.key"), sandbox.path("y.key")).unwrap();
    sandbox.run(SIGN).exits(4).says("link");
    sandbox.run(&SIGN.replace("x.key", "y.key")).exits(4).says("link");
    std::fs::remove_file(sandbox.path("y.key")).unwrap();
    assert_eq!(index(&sandbox.run(SIGN)), Some(0));
}
