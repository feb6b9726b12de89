//! What passes has the name that was asked for.

use crate::images::IMAGE;
use crate::sandbox::Sandbox;

#[test]
fn a_renamed_file_is_refused_with_the_flag_that_would_accept_it() {
    let sandbox = Sandbox::signed();
    sandbox.write("newer", sandbox.read("file"));
    sandbox.write("newer.pqsig", sandbox.read("file.pqsig"));
    for flags in ["", "--check-names", "--emit", "--expect-name newer"] {
        let ran = sandbox.run(&format!("verify -p a.pub newer {flags}")).exits(1);
        assert!(ran.says("\"file\"").says("--expect-name file").0.stdout.is_empty());
    }
    for flags in ["--expect-name file", "--any-name"] {
        sandbox.run(&format!("verify -p a.pub newer {flags}")).exits(0).omits("warning");
    }
}

#[test]
fn a_pipe_takes_the_name_of_its_signature_file() {
    let sandbox = Sandbox::new();
    let bytes = &sandbox.read("file");
    sandbox.pipe(bytes, "sign -k a.key - -o app-1.pqsig").exits(0);
    sandbox.pipe(bytes, "verify -p a.pub - -s app-1.pqsig").exits(0).says("\"app-1\"");
    sandbox.write("app-2.pqsig", sandbox.read("app-1.pqsig"));
    let ran = sandbox.pipe(bytes, "verify -p a.pub - -s app-2.pqsig --emit").exits(1);
    assert!(ran.0.stdout.is_empty());
}

#[test]
fn with_no_name_on_either_side_the_user_gives_one() {
    let sandbox = Sandbox::new();
    sandbox.pipe(b"bytes", "sign -k a.key - -o -").exits(2).says("--name");
    sandbox.pipe(b"bytes", "request - -o -").exits(2).says("--name");
    sandbox.pipe(b"bytes", "sign -k a.key - -o - --name app").exits(0);
}

#[test]
fn a_directory_has_its_own_name_unless_only_a_part_is_checked() {
    let sandbox = Sandbox::new();
    for directory in ["app-1", "app-2"] {
        sandbox.write(&format!("{directory}/run"), "1");
    }
    sandbox.run("manifest sign app-1 -k a.key -o list").exits(0);
    let verify =
        |flags: &str| sandbox.run(&format!("manifest verify app-2 -p a.pub -s list {flags}"));
    verify("").exits(1).says("--expect-name app-1");
    verify("--any-name").exits(0);
    verify("--only run").exits(0);
    verify("--only run --check-names").exits(1);
}

#[test]
fn a_raw_signature_and_an_image_have_no_name() {
    let sandbox = Sandbox::new();
    sandbox.write("copy", sandbox.read("file"));
    sandbox.run("sign -k a.key --raw file -o copy.sig").exits(0);
    sandbox.run("verify -p a.pub --raw copy").exits(0);
    sandbox.write("in", IMAGE);
    sandbox.run("image sign -k a.key in -o out --name app").exits(0);
    sandbox.run("image verify -p a.pub out").exits(0);
}

#[test]
#[cfg(unix)]
fn a_link_to_an_old_directory_does_not_give_it_a_new_name() {
    let sandbox = Sandbox::new();
    sandbox.write("app-1/run", "1");
    sandbox.run("manifest sign app-1 -k a.key -o list").exits(0);
    std::os::unix::fs::symlink("app-1", sandbox.path("app-2")).unwrap();
    for rest in ["app-2", "app-2/", "app-2/.", "app-2 --only ."] {
        sandbox.run(&format!("manifest verify -p a.pub -s list {rest}")).exits(1).says("app-1");
    }
}
