//! Work and memory follow the job.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::sandbox::{Sandbox, with_checksum};
use crate::unix::shell;

#[test]
#[ignore = "makes many large keys"]
fn heavy_of_many_large_keys_only_those_that_signed_stay_in_memory() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("keys")).unwrap();
    for name in ["other", "keys/z"] {
        sandbox.run(&format!("keygen -o {name} --scheme wavelet-128 --no-passphrase")).exits(0);
    }
    for number in 0..50 {
        fs::hard_link(sandbox.path("other.pub"), sandbox.path(&format!("keys/{number}.pub")))
            .unwrap();
    }
    for form in ["", "--raw"] {
        sandbox.run(&format!("sign -k keys/z.key file {form}")).exits(0);
        shell(&sandbox, &format!("ulimit -v 120000; $0 verify -p keys file {form}"))
            .exits(0)
            .says("z.pub");
    }
}

#[test]
#[ignore = "makes a long manifest"]
fn heavy_the_json_of_many_differences_is_not_built_in_memory() {
    const ENTRIES: usize = 200_000;
    let sandbox = Sandbox::new();
    let lines = (0..ENTRIES).map(|number| format!("dir {number:06}\n"));
    let list: String = ["petrel-manifest 1 blake3\n".to_owned()].into_iter().chain(lines).collect();
    // A request for the list as a file becomes one for a directory by the first byte of its body.
    sandbox.write("list", &list);
    sandbox.run("request list --name dir").exits(0);
    let mut request = sandbox.binary("list.pqreq");
    request[13] = 3;
    sandbox.write("list.pqreq", with_checksum(request));
    sandbox.run("sign -k a.key --request --yes list.pqreq").exits(0);
    sandbox.write("list", list + &sandbox.text("list.pqsig"));
    fs::create_dir(sandbox.path("dir")).unwrap();
    let ran =
        shell(&sandbox, "ulimit -v 100000; $0 manifest verify dir -p a.pub -s list --json 2>log");
    assert_eq!(ran.exits(1).json()["differences"].as_array().unwrap().len(), ENTRIES);
}

#[test]
fn no_more_is_read_than_was_signed() {
    let sandbox = Sandbox::signed();
    File::create(sandbox.path("huge")).unwrap().set_len(1 << 40).unwrap();
    // The limit on processor time only ends a run that would never end.
    for input in ["huge", "/dev/zero", "- </dev/zero"] {
        let script =
            format!("ulimit -t 10; $0 verify -p a.pub -s file.pqsig --expect-name file {input}");
        shell(&sandbox, &script).exits(1).says("its content is not what");
    }
    // What counts is the rest of a file, and the true length of one that claims another.
    shell(
        &sandbox,
        "cat file file >twice; { read line; $0 verify -p a.pub -s file.pqsig -; } <twice",
    )
    .exits(0);
    for file in ["/proc/version", "/sys/devices/system/cpu/online"] {
        shell(&sandbox, &format!("$0 sign -k a.key {file} -o s && $0 verify -p a.pub -s s {file}"))
            .exits(0);
    }
}

#[test]
fn a_file_that_grows_or_is_rewritten_in_place_is_not_signed() {
    for (flag, grows) in [("--raw", true), ("--raw", false), ("", true), ("", false)] {
        let sandbox = Sandbox::new();
        let file = File::options().write(true).append(grows).open(sandbox.path("file")).unwrap();
        file.set_len(32 << 20).unwrap();
        let is_done = AtomicBool::new(false);
        let was_noticed = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    file.write_all_at(b"x", 0).unwrap();
                }
            });
            // A run may fall between two writes, but not so many runs.
            let line = format!("sign -k a.key file -o - {flag}");
            let was_noticed = (0..100).any(|_| sandbox.run(&line).text().contains("it changed"));
            is_done.store(true, Relaxed);
            was_noticed
        });
        assert!(was_noticed, "{flag} {grows}");
    }
}
