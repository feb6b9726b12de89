//! `OK` covers all that the user will use.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::images::IMAGE;
use crate::sandbox::{Ran, Sandbox};

fn sign(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&format!("manifest sign model -k a.key -o list {flags}"))
}

fn verify(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.run(&format!("manifest verify model -p a.pub -s list {flags}"))
}

/// A directory `model` whose one entry is a link into `blobs`, as a model cache has it.
fn cache() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("blobs/1f", "weights");
    fs::create_dir(sandbox.path("model")).unwrap();
    symlink("../blobs/1f", sandbox.path("model/weights")).unwrap();
    sandbox
}

#[test]
fn signer_and_verifier_refuse_a_link_that_leads_out() {
    let sandbox = cache();
    sign(&sandbox, "").exits(2).says("--links follow").says("--links text");
    sign(&sandbox, "--links text").exits(0);
    verify(&sandbox, "").exits(1).says("uncovered").says("--links text");
    verify(&sandbox, "--links text").exits(0);
}

#[test]
fn a_link_is_resolved_through_other_links() {
    for (here, target, leads_out) in [
        ("..", "sub/here/data", false),
        ("..", "sub/here/../blobs/1f", true),
        (".", "sub/here/../data", false),
        (".", "../model/data", true),
        (".", "/etc", true),
        (".", "link", false),
        (".", "absent", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("model/data", "");
        fs::create_dir(sandbox.path("model/sub")).unwrap();
        symlink(here, sandbox.path("model/sub/here")).unwrap();
        symlink(target, sandbox.path("model/link")).unwrap();
        sign(&sandbox, "").exits(if leads_out { 2 } else { 0 });
    }
}

#[test]
fn a_link_to_something_that_is_left_out_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("model/cache", "");
    symlink("cache", sandbox.path("model/weights")).unwrap();
    sign(&sandbox, "--exclude cache").exits(2).says("weights");
}

#[test]
fn followed_links_verify_as_a_copy_does_and_cover_their_files() {
    let sandbox = cache();
    sign(&sandbox, "--links follow").exits(0);
    verify(&sandbox, "").exits(1).says("--links follow");
    verify(&sandbox, "--links follow").exits(0);
    sandbox.write("blobs/1f", "WEIGHTS");
    verify(&sandbox, "--links follow").exits(1).says("its content");
    fs::remove_file(sandbox.path("blobs/1f")).unwrap();
    verify(&sandbox, "--links follow").exits(1);
    fs::remove_file(sandbox.path("model/weights")).unwrap();
    sandbox.write("model/weights", "weights");
    verify(&sandbox, "").exits(0);
}

#[test]
fn only_a_link_checks_its_target_too() {
    let sandbox = Sandbox::new();
    sandbox.write("model/v1/weights", "weights");
    sandbox.write("model/other", "");
    symlink("v1/weights", sandbox.path("model/latest")).unwrap();
    sign(&sandbox, "").exits(0);
    sandbox.write("model/other", "changed");
    verify(&sandbox, "--only latest").exits(0);
    sandbox.write("model/v1/weights", "WEIGHTS");
    verify(&sandbox, "--only latest").exits(1).says("v1/weights");
}

#[test]
fn a_set_id_bit_never_passes_and_the_execute_bit_counts_by_default() {
    let sandbox = Sandbox::new();
    sandbox.write("model/run", "");
    let chmod = |mode| {
        fs::set_permissions(sandbox.path("model/run"), Permissions::from_mode(mode)).unwrap()
    };
    for (flags, records_modes) in [("", true), ("--no-modes", false)] {
        chmod(0o644);
        sign(&sandbox, flags).exits(0);
        chmod(0o755);
        verify(&sandbox, "").exits(records_modes.into());
        verify(&sandbox, "--no-modes").exits(0);
        for mode in [0o4755, 0o2755, 0o4644] {
            chmod(mode);
            verify(&sandbox, flags).exits(1).says("its mode");
            sign(&sandbox, flags).exits(3).says("set-id");
        }
    }
}

#[test]
fn a_change_is_named_as_one_of_content_kind_or_mode() {
    let sandbox = Sandbox::new();
    for name in ["content", "kind", "mode"] {
        sandbox.write(&format!("model/{name}"), "1");
    }
    sign(&sandbox, "").exits(0);
    sandbox.write("model/content", "2");
    fs::remove_file(sandbox.path("model/kind")).unwrap();
    fs::create_dir(sandbox.path("model/kind")).unwrap();
    fs::set_permissions(sandbox.path("model/mode"), Permissions::from_mode(0o755)).unwrap();
    let verdict = verify(&sandbox, "--json").exits(1).json();
    let differences = verdict["differences"].as_array().unwrap();
    assert!(differences.len() == 3 && differences.iter().all(|it| it["aspect"] == it["path"]));
}

#[test]
fn only_padding_may_follow_an_image() {
    let sandbox = Sandbox::new();
    sandbox.write("two", IMAGE.repeat(2));
    sandbox.run("image sign -k a.key two -o out").exits(3).says("second image");
    sandbox.write("one", IMAGE);
    sandbox.run("image sign -k a.key one -o out").exits(0);
    for (tail, code) in [(&[0xff; 64][..], 0), (&[0; 64], 0), (&[0xff, 0xfe], 1), (IMAGE, 1)] {
        sandbox.write("longer", [&sandbox.read("out"), tail].concat());
        sandbox.run("image verify -p a.pub longer").exits(code);
    }
}
