//! A stateful key on its way between machines, and a state folder that fails.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Ran, Run, Sandbox};
use crate::stateful::{SIGN, index, with_xmss};

fn on(machine: &str, sandbox: &Sandbox, line: &str) -> Ran {
    sandbox.command(line).env("XDG_STATE_HOME", sandbox.path(machine)).ran()
}

#[test]
fn a_released_key_signs_here_again_only_once_it_is_adopted() {
    let sandbox = with_xmss();
    let backup = sandbox.read("x.key");
    sandbox.run("key export --format raw --secret x.key -o seed").exits(0);
    on("second", &sandbox, "key release x.key").exits(4).says("nothing was released");
    for _ in 0..2 {
        sandbox.run("key release x.key").exits(0);
    }
    on("second", &sandbox, "key adopt x.key").exits(0);
    assert_eq!(index(&on("second", &sandbox, SIGN)), Some(0));
    let latest = sandbox.read("x.key");

    sandbox.write("x.key", &backup);
    sandbox.run(SIGN).exits(4).says("was released");
    let import = "key import --scheme xmss-sha2-10-256 --format raw --secret seed -o x.key";
    sandbox.run(&format!("{import} --no-passphrase --force")).exits(0);
    sandbox.run(SIGN).exits(4).says("was released");

    // Only the latest file can be released, and the machine that releases it forgets no index.
    on("second", &sandbox, "key release x.key").exits(4).says("behind");
    sandbox.write("x.key", &latest);
    on("second", &sandbox, "key advance x.key 4").exits(0);
    on("second", &sandbox, "key release x.key").exits(0).says("next index 5");
    sandbox.write("old.key", &latest);
    on("second", &sandbox, "key adopt old.key").exits(4).says("4 behind").says("was released");
    sandbox.run("key adopt x.key").exits(0);
    assert_eq!(index(&sandbox.run(SIGN)), Some(5));
}

#[test]
fn releasing_a_key_leaves_its_parts_and_its_exhaustion() {
    let sandbox = with_xmss();
    let backup = sandbox.read("x.key");
    sandbox.run("key split x.key 10 -o part.key").exits(0);
    sandbox.run("key adopt part.key").exits(0);
    sandbox.run("key release x.key").exits(0);
    assert_eq!(index(&sandbox.run(&SIGN.replace("x.key", "part.key"))), Some(0));
    sandbox.run("key adopt x.key").exits(0);
    sandbox.run("key advance x.key 1014").exits(0);
    sandbox.run("key release x.key").exits(0);
    sandbox.write("x.key", backup);
    sandbox.run("key adopt x.key").exits(4).says("1024 behind");
    // A released part still shows that a file of the whole key is out of date.
    sandbox.run("key advance part.key 1").exits(0);
    for line in ["key adopt part.key", "key release part.key"] {
        on("second", &sandbox, line).exits(0);
    }
    on("second", &sandbox, "key adopt x.key").exits(4).says("10 behind");
    sandbox.run("key release a.key").exits(2).says("stateless");
}

#[test]
fn the_state_folder_is_private_and_its_failure_costs_nothing() {
    let sandbox = with_xmss();
    let before = sandbox.snapshot();
    on("file", &sandbox, "keygen --scheme xmss-sha2-10-256 -o y --no-passphrase").exits(3);
    assert!(sandbox.snapshot() == before);

    on("second", &sandbox, "key adopt x.key").exits(0);
    #[cfg(unix)]
    assert_eq!(
        sandbox.path("second/petrel").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    // This stops even root from staging the record.
    let facts = sandbox.run("inspect x.key --json").json();
    fs::create_dir(
        sandbox.path(&format!("second/petrel/.petrel-{}", facts["fingerprint"].as_str().unwrap())),
    )
    .unwrap();
    for line in [SIGN, "key advance x.key 1", "key split x.key 5 -o part.key"] {
        on("second", &sandbox, line).exits(3);
    }
    assert_eq!(sandbox.run("inspect x.key --json").json(), facts);
}
