//! Directories under one signature.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;

const SIGN: &str = "manifest sign dir -k a.key -o list";
const VERIFY: &str = "manifest verify dir -p a.pub -s list";

fn with_manifest() -> Sandbox {
    let sandbox = Sandbox::new();
    ["dir/one", "dir/sub/two", "dir/three"].iter().for_each(|name| sandbox.write(name, name));
    sandbox.run(SIGN).exits(0).says("entries: 4");
    sandbox
}

#[test]
fn every_changed_missing_and_extra_entry_is_named() {
    let sandbox = with_manifest();
    assert_eq!(
        sandbox.run(&format!("{VERIFY} --json")).exits(0).json()["signers"][0]["name"],
        "dir"
    );
    sandbox.write("dir/one", "dir/ONE");
    sandbox.write("dir/sub/two", "longer than it was");
    fs::remove_file(sandbox.path("dir/three")).unwrap();
    sandbox.write("dir/new/.hidden", "");
    let verdict = sandbox.run(&format!("{VERIFY} --json")).exits(1).json();
    let expected = json!([
        { "path": "new", "change": "extra" },
        { "path": "one", "change": "changed", "aspect": "content" },
        { "path": "sub/two", "change": "changed", "aspect": "content" },
        { "path": "three", "change": "missing" },
    ]);
    assert_eq!((&verdict["differences"], &verdict["valid"]), (&expected, &json!(false)));
    sandbox.run(&format!("{VERIFY} -q")).exits(1).says("changed  sub/two");
}

#[test]
fn the_list_is_readable_signed_and_survives_an_editor() {
    let sandbox = with_manifest();
    sandbox.write("dir/one", "abc");
    sandbox.run(&format!("{SIGN} --digest sha256 --no-modes")).exits(0);
    let text = sandbox.text("list");
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert!(text.starts_with(&format!("petrel-manifest 1 sha256\nfile {abc} 3 one\ndir sub\n")));
    for ending in [" \r\n", "\r", "\n\n  "] {
        sandbox.write("list", format!("\u{feff}{}", text.replace('\n', ending)));
        sandbox.run(VERIFY).exits(0);
    }
    assert_eq!(sandbox.run("inspect list --json").exits(0).json()["entries"], 4);

    sandbox.write("list", text.replace("dir sub\n", "dir ../sub\n"));
    sandbox.run(VERIFY).exits(1).says("its content is not what a.pub signed");
    sandbox.run(&format!("{SIGN} --append")).exits(3).says("does not stay inside");
    sandbox.write("list", text.replace("-----BEGIN", "-\ndir unsigned\n-----BEGIN"));
    sandbox.run(VERIFY).exits(3).says("between its list and its signature");
    sandbox.write("list", &text[..text.find("-----").unwrap()]);
    sandbox.run(VERIFY).exits(3).says("no signature follows");
}

#[test]
fn a_list_and_a_file_never_pass_for_each_other() {
    let sandbox = with_manifest();
    let text = sandbox.text("list");
    let (list, signature) = text.split_at(text.find("-----").unwrap());
    sandbox.write("bare", list);
    sandbox.write("bare.pqsig", signature);
    sandbox.run("verify -p a.pub bare").exits(1).says("signed it as a directory");
    sandbox.run("verify -p a.pub bare -s list").exits(1).says("lists no file");
    sandbox.run("sign -k a.key bare").exits(0);
    sandbox.write("list", format!("{list}{}", sandbox.text("bare.pqsig")));
    sandbox.run(VERIFY).exits(1).says("signed it as a file");
    sandbox.run("manifest sign file -k a.key -o out").exits(3).says("not a directory");
}

#[test]
fn a_manifest_may_lie_in_its_directory_or_pass_through_a_pipe() {
    let sandbox = with_manifest();
    for _ in 0..2 {
        sandbox.run("manifest sign dir -k a.key -o dir/list").exits(0).says("entries: 4");
        sandbox.run("manifest verify dir/. -p a.pub -s dir/list --expect-name dir").exits(0);
    }
    sandbox.run(VERIFY).exits(1).says("extra    list");
    let piped = sandbox.run("manifest sign dir -k a.key -o -").exits(0).0.stdout;
    sandbox.pipe(&piped, "manifest verify dir -p a.pub -s -").exits(0);
}

#[test]
fn a_cosigner_signs_only_a_true_list_and_nothing_else_is_replaced() {
    let sandbox = with_manifest();
    sandbox.run("keygen -o b --scheme ml-dsa-87 --no-passphrase").exits(0);
    let append = "manifest sign dir -k b.key -o list --append";
    sandbox.write("dir/one", "another");
    let before = sandbox.snapshot();
    sandbox.run(append).exits(1).says("changed  one");
    sandbox.run("manifest sign dir -k a.key -o b.key --force").exits(3).says("may be a key");
    sandbox.run("manifest sign dir -k a.key -o file").exits(3).says("not a manifest");
    sandbox.run("sign -k a.key file -o list").exits(3).says("not a signature");
    assert_eq!(sandbox.snapshot(), before);

    sandbox.write("dir/one", "dir/one");
    sandbox.run(&format!("{append} --digest blake3")).exits(0);
    sandbox.run(&format!("{VERIFY} -p b.pub --threshold 2")).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn any_name_survives_and_no_link_is_followed() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let sandbox = with_manifest();
    let odd = |name: &[u8]| sandbox.path("dir").join(std::ffi::OsStr::from_bytes(name));
    let names: [&[u8]; 6] = [b"a\nb", b" c ", b"\\x41", b"\xff\x1b[2J", b"-----BEGIN", b"d\r"];
    names.iter().for_each(|name| fs::write(odd(name), name).unwrap());
    for (target, name) in [("../file", "out"), (".", "loop"), ("no where", "dangling")] {
        symlink(target, odd(name.as_bytes())).unwrap();
    }
    sandbox.run(&format!("{SIGN} --links text")).exits(0).says("entries: 13");
    sandbox.write("file", "what lies behind a link is not signed");
    sandbox.run(&format!("{VERIFY} --links text")).exits(0);

    fs::remove_file(odd(names[3])).unwrap();
    fs::remove_file(odd(b"out")).unwrap();
    symlink("../a.key", odd(b"out")).unwrap();
    fs::rename(sandbox.path("dir/sub"), sandbox.path("moved")).unwrap();
    symlink("../moved", odd(b"sub")).unwrap();
    let ran = sandbox.run(VERIFY).exits(1).says("changed  out").says("missing  sub/two");
    ran.says(r"missing  \xff\u{1b}[2J").omits("\x1b");

    crate::unix::shell(&sandbox, "mkfifo dir/pipe").exits(0);
    sandbox.run(VERIFY).exits(1).says("extra    pipe");
    sandbox.run(SIGN).exits(3).says("pipe: it is not a file, a link or a directory");
}

#[test]
#[cfg(unix)]
fn a_link_to_the_manifest_hides_no_file() {
    let sandbox = with_manifest();
    sandbox.write("dir/install.sh", sandbox.read("list"));
    std::os::unix::fs::symlink("dir/install.sh", sandbox.path("link")).unwrap();
    sandbox.run("manifest verify dir -p a.pub -s link").exits(1).says("extra    install.sh");
}

#[test]
fn a_manifest_over_the_limit_is_refused_unread() {
    let sandbox = with_manifest();
    let file = fs::File::options().write(true).open(sandbox.path("list")).unwrap();
    file.set_len((1 << 30) + 1).unwrap();
    sandbox.run(VERIFY).exits(3).says("limit of 1024 MiB");
    sandbox.run("inspect list").exits(3).says("limit of 1024 MiB");
}
