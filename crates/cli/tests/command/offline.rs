//! Requests, and signatures that are made apart.

use crate::sandbox::Sandbox;

#[test]
fn a_request_is_small_is_shown_and_gives_an_ordinary_signature() {
    let (online, offline) = (Sandbox::new(), Sandbox::new());
    online.write("disk", vec![7; 3 << 20]);
    online.run("request disk --counter 12 --purpose firmware --comment rc1").exits(0);
    assert!(online.read("disk.pqreq").len() < 300);
    let facts = online.run("inspect disk.pqreq --json").exits(0).json();
    offline.write("disk.pqreq", online.read("disk.pqreq"));

    let sign = "sign -k a.key --request disk.pqreq";
    let unapproved = offline.run(sign).exits(2).says("pass --yes").says("firmware").says("rc1");
    unapproved.says("3145728").says(facts["digest"].as_str().unwrap());
    assert!(!offline.path("disk.pqsig").exists());
    offline.run(&format!("{sign} --yes --counter 13")).exits(2);
    offline.run(&format!("{sign} --yes")).exits(0);

    online.write("disk.pqsig", offline.read("disk.pqsig"));
    online.write("offline.pub", offline.read("a.pub"));
    let verify =
        "verify -p offline.pub disk --purpose firmware --min-counter 12 --expect-name disk";
    online.run(verify).exits(0).says("rc1").omits("1970-");
    online.write("disk", vec![8; 3 << 20]);
    online.run(verify).exits(1);
}

#[test]
fn a_request_cannot_hide_what_it_asks_or_pass_for_another_file() {
    let sandbox = Sandbox::signed();
    sandbox.run("request file --name a\x1b[2Jb").exits(0).omits("\x1b");
    sandbox.run("keygen -o b --scheme ml-dsa-87 --no-passphrase").exits(0);
    let ran = sandbox.run("sign -k b.key --request file.pqreq --yes -o - --digest blake3").exits(0);
    ran.omits("\x1b").says(r"a\u{1b}[2Jb");
    sandbox.run("sign -k a.key file.pqreq").exits(0).says("--request signs what it asks for");
    sandbox.run("sign -k a.key --request file.pqsig --yes").exits(3).says("it is a signature");
    sandbox.run("verify -p a.pub file -s file.pqreq").exits(3).says("it is a signing request");
    sandbox.run("request file -o file.pqsig").exits(3).says("not a request");
    sandbox.run("request file -o a.key --force").exits(3).says("may be a key");
}

#[test]
fn merging_joins_signers_of_the_same_bytes_only() {
    let sandbox = Sandbox::signed();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.write("other", "A release\n");
    sandbox.run("sign -k b.key other").exits(0);
    let before = sandbox.snapshot();
    sandbox.run("merge other.pqsig -o file.pqsig").exits(1).says("other bytes");
    sandbox.run("merge other.pqsig file.pqsig -o new.pqsig").exits(1).says("other bytes");
    sandbox.run(&format!("merge {} -o new.pqsig", "file.pqsig ".repeat(65))).exits(2).says("64");
    assert_eq!(sandbox.snapshot(), before);

    sandbox.run("sign -k b.key file -o b.pqsig --digest sha256").exits(0);
    sandbox.run("merge b.pqsig b.pqsig -o file.pqsig").exits(0);
    sandbox.run("verify -p a.pub -p b.pub --threshold 2 file").exits(0);
    let statements = sandbox.run("inspect file.pqsig --json").json()["statements"].take();
    assert_eq!(statements.as_array().unwrap().len(), 2);

    sandbox.run("sign -k b.key file -o newer.pqsig --counter 5 --digest sha256").exits(0);
    sandbox.run("merge newer.pqsig -o file.pqsig").exits(0);
    sandbox.run("merge b.pqsig -o file.pqsig").exits(1).says("higher counter");
    sandbox.run("verify -p b.pub --min-counter 5 file").exits(0);
}

#[test]
fn a_directory_can_be_signed_by_an_offline_key_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/one", "1");
    sandbox.run("manifest request dir -o dir.pqreq --digest sha512").exits(0);
    sandbox.run("sign -k a.key --request dir.pqreq --yes").exits(0);
    sandbox.run("merge dir.pqsig -o list").exits(1).says("petrel manifest merge");
    sandbox.write("dir/one", "2");
    sandbox.run("manifest merge dir dir.pqsig -o list").exits(1).says("not about this list");
    assert!(!sandbox.path("list").exists());
    sandbox.write("dir/one", "1");
    sandbox.run("manifest merge dir dir.pqsig -o list").exits(0);
    sandbox.run("manifest verify dir -p a.pub -s list --expect-name dir").exits(0);
}
