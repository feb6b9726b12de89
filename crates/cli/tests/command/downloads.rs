//! Single files against a manifest.

use crate::sandbox::{Run, Sandbox};

const VERIFY: &str = "verify -p a.pub -s m";

/// The manifest `m` of a few files, with copies of some in the folder itself.
fn downloaded() -> Sandbox {
    let sandbox = Sandbox::new();
    for path in ["app.tar", "linux/tool", "mac/tool", "linux/x/only", "é\u{a0}", "linux/app.tar.gz"]
    {
        sandbox.write(&format!("dist/{path}"), path);
        sandbox.write(path.rsplit('/').next().unwrap(), path);
    }
    sandbox.run("manifest sign dist -k a.key -o m --counter 5").exits(0);
    sandbox
}

#[test]
fn each_file_is_found_by_its_own_name_or_by_a_whole_path() {
    let sandbox = downloaded();
    let run = |line: &str| sandbox.run(&format!("{VERIFY} {line}"));
    run("app.tar only app.tar.gz").exits(0).says("only: OK");
    sandbox.command(VERIFY).arg("é\u{a0}").ran().exits(0);
    run("tool").exits(1).says("more than once: linux/tool and mac/tool");
    run("tool --expect-name mac/tool").exits(0);
    run("tool --expect-name linux/tool").exits(1).says("not what the manifest lists");
    run("only --expect-name x/only").exits(1).says("lists no file");
    run("only --expect-name only").exits(1).says("lists no file");

    sandbox.write("linux", "app.tar");
    run("linux").exits(1).says("lists no file \"linux\"");
    run("linux --any-name").exits(0);
    run("file --any-name").exits(1);

    sandbox.write("only", "linux/x/onlY");
    let verdicts = run("app.tar only --json").exits(1).json();
    assert_eq!((&verdicts[0]["valid"], &verdicts[1]["valid"]), (&true.into(), &false.into()));
}

#[test]
fn the_policy_applies_to_the_manifest() {
    let sandbox = downloaded();
    sandbox.run(&format!("{VERIFY} app.tar --min-counter 6")).exits(1).says("below the minimum");
    sandbox.run(&format!("{VERIFY} app.tar --purpose firmware")).exits(1);
    sandbox.run(&format!("{VERIFY} app.tar file --counter-file seen")).exits(1);
    assert!(!sandbox.path("seen").exists());
    sandbox.run(&format!("{VERIFY} app.tar only --counter-file seen")).exits(0);
    assert_eq!(sandbox.text("seen"), "5\n");

    // A line that was changed to suit a file is refused, and so is every other.
    sandbox.write("m", sandbox.text("m").replace(" app.tar\n", " app.tas\n"));
    sandbox.run(&format!("{VERIFY} only")).exits(1).says("m: its content is not what a.pub signed");
    sandbox.write("m", "petrel-manifest 2 blake3\n");
    let verdicts = sandbox.run(&format!("{VERIFY} only app.tar --json")).exits(3).json();
    assert_eq!(verdicts[1]["code"], 3);
}

#[test]
fn a_pipe_needs_its_path_and_is_passed_on_only_if_it_is_listed() {
    let sandbox = downloaded();
    sandbox.pipe(b"app.tar", &format!("{VERIFY} -")).exits(2).says("--expect-name");
    let emit = &format!("{VERIFY} - --expect-name app.tar --emit");
    assert_eq!(sandbox.pipe(b"app.tar", emit).exits(0).0.stdout, b"app.tar");
    assert_eq!(sandbox.pipe(b"app.tar!", emit).exits(1).0.stdout, b"");
    sandbox.pipe(&sandbox.read("m"), "verify -p a.pub -s - app.tar only").exits(0);
}

#[cfg(unix)]
#[test]
fn of_a_mode_only_a_set_id_bit_is_refused() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = downloaded();
    for (mode, code) in [(0o755, 0), (0o4755, 1), (0o2755, 1), (0o400, 0)] {
        std::fs::set_permissions(sandbox.path("only"), PermissionsExt::from_mode(mode)).unwrap();
        sandbox.run(&format!("{VERIFY} only")).exits(code);
    }
}
