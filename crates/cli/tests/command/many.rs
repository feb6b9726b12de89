//! Many files, many keys, and bytes that are passed on.

use std::collections::HashSet;

use crate::sandbox::Sandbox;
use crate::stateful::with_xmss;

#[test]
fn verdicts_keep_the_order_of_the_files_and_no_index_is_shared() {
    let sandbox = with_xmss();
    let names: Vec<_> = (0..40).map(|number| format!("f{number}")).collect();
    names.iter().enumerate().for_each(|(n, name)| sandbox.write(name, vec![1; (40 - n) * 9000]));
    let all = names.join(" ");
    sandbox.run(&format!("sign -k x.key --raw {all} f0")).exits(0);
    let index = |name| sandbox.read(&format!("{name}.sig"))[..4].to_vec();
    assert_eq!(names.iter().map(index).collect::<HashSet<_>>().len(), 40);
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 40);

    sandbox.write("f17", "changed");
    let verdicts = sandbox.run(&format!("verify -p x.pub --raw --json {all}")).exits(1).json();
    for (number, name) in names.iter().enumerate() {
        assert_eq!(verdicts[number]["file"], **name);
        assert_eq!(verdicts[number]["valid"], number != 17);
    }
}

#[test]
fn a_directory_of_keys_means_its_visible_pub_files() {
    let sandbox = Sandbox::signed();
    for name in ["keys/.hidden.pub", "keys/sub/a.pub", "keys/a.pub.old"] {
        sandbox.write(name, sandbox.read("a.pub"));
    }
    sandbox.run("verify -p keys file").exits(3).says("holds no .pub file");
    (0..1000).for_each(|n| sandbox.write(&format!("keys/{n:04}.pub"), sandbox.read("a.pub")));
    sandbox.run("verify -p keys file").exits(0).says("0000.pub");
    sandbox.run("verify -p keys file --threshold 2").exits(1);
    sandbox.write("keys/0500.pub", "damaged");
    sandbox.run("verify -p keys file").exits(3).says("0500.pub");
    sandbox.write("keys/more.pub", sandbox.read("a.pub"));
    sandbox.run("verify -p keys file").exits(3).says("limit of 1000 keys");
}

#[test]
fn emit_gives_all_the_signed_bytes_or_none() {
    let sandbox = Sandbox::new();
    let bytes: Vec<_> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();
    sandbox.write("file", &bytes);
    for (form, signature) in [("", "file.pqsig"), ("--raw", "file.sig")] {
        sandbox.run(&format!("sign -k a.key file {form}")).exits(0);
        let emit = format!("verify -p a.pub --emit {form} -s {signature}");
        assert!(sandbox.run(&format!("{emit} file")).exits(0).says("file: OK").0.stdout == bytes);
        assert!(sandbox.pipe(&bytes, &format!("{emit} -")).exits(0).0.stdout == bytes);
        let (shorter, longer) = (&bytes[..bytes.len() - 1], [&bytes[..], b"!"].concat());
        for wrong in [shorter, &longer, &[shorter, b"!"].concat()] {
            assert!(sandbox.pipe(wrong, &format!("{emit} -")).exits(1).0.stdout.is_empty());
        }
    }
    sandbox.run("verify -p a.pub --emit file file").exits(2);
    sandbox.run("verify -p a.pub --emit --json file").exits(2);
}
