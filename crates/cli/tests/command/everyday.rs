//! Folders and files as a release leaves them, and results that would not verify.

#[cfg(target_os = "linux")]
use std::fs;

use crate::sandbox::{Run, Sandbox};
#[cfg(target_os = "linux")]
use crate::stateful::with_xmss;

#[test]
fn a_glob_may_take_in_the_signatures() {
    let sandbox = Sandbox::signed();
    sandbox.run("sign -k a.key file file.pqsig ./file").exits(0).says("Passing over file.pqsig");
    assert!(!sandbox.path("file.pqsig.pqsig").exists());
    let verdicts =
        sandbox.run("verify -p a.pub file file.pqsig --json").exits(0).says("Passing over").json();
    assert_eq!(verdicts.as_array().unwrap().len(), 1);
    sandbox.run("sign -k a.key file --raw").exits(0);
    sandbox.run("verify -p a.pub --raw file file.sig").exits(0);

    // A signature that belongs to no other argument, or has its own, is checked like any file.
    sandbox.write("other.pqsig", sandbox.read("file.pqsig"));
    sandbox.run("verify -p a.pub file other.pqsig").exits(3);
    sandbox.write("file.pqsig.pqsig", sandbox.read("file.pqsig"));
    sandbox.run("verify -p a.pub file file.pqsig").exits(1);
}

#[test]
fn a_manifest_may_be_utf_16_and_takes_no_unsigned_text() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/naïve", "1");
    let text = String::from_utf8(sandbox.run("manifest sign dir -k a.key -o -").exits(0).0.stdout)
        .unwrap();
    let verify = |text: String| {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        sandbox.write("list", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        sandbox.run("manifest verify dir -p a.pub -s list")
    };
    verify(format!("{text}dir unsigned\n")).exits(3).says("text follows");
    verify(format!("dir unsigned\n{text}")).exits(3);
    sandbox.write("fenced", format!("```\n{text}```\n"));
    sandbox.run("manifest verify dir -p a.pub -s fenced").exits(3).says("above its list");
    verify(text.replace(" 1 na", "\u{a0}1 na")).exits(1);
    verify(text).exits(0);
    assert_eq!(sandbox.run("inspect list --json").exits(0).json()["entries"], 1);
    sandbox.run("manifest sign dir -k a.key -o list --append").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_in_another_unicode_form_is_refused_and_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/caf\u{e9}", "1");
    sandbox.run("manifest sign dir -k a.key -o list").exits(0);
    let verify = || sandbox.run("manifest verify dir -p a.pub -s list").exits(1);
    fs::rename(sandbox.path("dir/caf\u{e9}"), sandbox.path("dir/cafe\u{301}")).unwrap();
    verify().says("Unicode form").says("NFD");
    fs::rename(sandbox.path("dir/cafe\u{301}"), sandbox.path("dir/cafe\u{300}")).unwrap();
    verify().omits("Unicode");
}

#[test]
#[cfg(target_os = "linux")]
fn a_manifest_lists_nothing_that_signing_changes() {
    let sandbox = with_xmss();
    sandbox.write("dir/one", "1");
    let script =
        "$0 manifest sign dir -k a.key -o - >dir/M && $0 manifest verify dir -p a.pub -s dir/M";
    crate::unix::shell(&sandbox, script).exits(0);
    let script = "ln -s dir/M link && $0 manifest sign dir -k a.key -o link && $0 manifest verify dir -p a.pub -s dir/M";
    crate::unix::shell(&sandbox, script).exits(0);

    // What a killed writer left is never listed, since the next writer may remove it.
    sandbox.write("dir/.petrel-a1B2c3", "half");
    for flags in ["", "--append"] {
        sandbox
            .run(&format!("manifest sign dir -k a.key -o dir/M {flags}"))
            .exits(0)
            .says("entries: 1");
    }
    sandbox.run("manifest verify dir -p a.pub -s dir/M").exits(1).says("extra    .petrel-");

    sandbox
        .run("manifest sign . -k x.key -o list")
        .exits(2)
        .says("x.key: it lies in the directory");
    let inside = |line| sandbox.command(line).env("XDG_STATE_HOME", sandbox.path("dir")).ran();
    inside("key adopt x.key").exits(0);
    inside("manifest sign dir -k x.key -o list").exits(2).says("would never verify");
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 0);
}

#[test]
fn a_cosigner_with_other_claims_is_given_the_flags_that_agree() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.write("dir/one", "1");
    let flags = "--name app-2.0 --purpose file --counter 20";
    for (first, second) in [
        ("sign -k a.key file", "sign -k b.key file --append"),
        ("manifest sign dir -k a.key -o list", "manifest request dir -s list -o request"),
        ("manifest sign dir -k a.key -o list", "manifest sign dir -k b.key -o list --append"),
    ] {
        sandbox.run(&format!("{first} {flags}")).exits(0);
        sandbox.run(second).exits(1).says(flags);
        sandbox.run(&format!("{second} {flags}")).exits(0).omits("warning");
    }
    let chosen = "sign -k b.key file --name other --counter 21";
    sandbox.run(chosen).exits(0).says("warning").says(flags);
    sandbox.run("sign -k b.key file -o b.pqsig").exits(0);
    sandbox.command("sign -k a.key file --replace --name").arg("it's; $(true)").ran().exits(0);
    sandbox.run("merge b.pqsig -o file.pqsig").exits(0).says(r"--name 'it'\''s; $(true)'");
}

#[test]
fn a_hint_fits_its_cause() {
    let sandbox = Sandbox::signed();
    sandbox.write("dir/one", "1");
    for text in
        ["untrusted comment: minisign public key\nRWQ=", "ssh-ed25519 AAAAC3NzaC1l", "<html>", ""]
    {
        sandbox.write("other", text);
        sandbox.run("verify -p other file").exits(3).omits("key import");
        sandbox.run("manifest verify dir -p a.pub -s other").exits(3).omits("key import");
    }
    sandbox.run("verify -p a.pub dir").exits(3).says("petrel manifest");
    sandbox.run("sign -k a.key dir").exits(3).says("petrel manifest");
    for (standard, own) in [("ML-DSA-65", "ml-dsa-65"), ("XMSS-SHA2_10_256", "xmss-sha2-10-256")] {
        sandbox
            .run(&format!("keygen --scheme {standard} --no-passphrase --force"))
            .exits(0)
            .says(own);
    }
}
