//! Every command that writes, against every hazard of writing. A new command is one more row.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::images::IMAGE;
use crate::sandbox::{Ran, Run, Sandbox};
use crate::stateful::with_xmss;
#[cfg(unix)]
use crate::unix::shell;

struct Writer {
    /// The command, with `@` for the name that it is given.
    line: &'static str,
    /// What follows that name in the file that is written.
    suffix: &'static str,
    /// A file that it reads.
    input: &'static str,
    has_force: bool,
}

const fn row(
    line: &'static str,
    suffix: &'static str,
    input: &'static str,
    has_force: bool,
) -> Writer {
    Writer { line, suffix, input, has_force }
}

#[rustfmt::skip]
const WRITERS: &[Writer] = &[
    row("keygen --no-passphrase --scheme ml-dsa-44 --seed-file seed -o @", ".key", "seed", true),
    row("keygen --no-passphrase -o @", ".pub", "", true),
    row("keygen --no-passphrase --scheme xmss-sha2-10-256 -o @", ".key", "", true),
    row("sign -k a.key file -o @", "", "a.key", true),
    row("sign -k x.key file -o @ --append --counter 1", "", "file", true),
    row("sign -k x.key file -o @ --raw", "", "file", true),
    row("sign -k x.key --request --yes dir.pqreq -o @", "", "dir.pqreq", true),
    row("request file -o @ --counter 1", "", "file", true),
    row("merge file.pqsig -o @", "", "file.pqsig", false),
    row("manifest sign dir -k x.key -o @", "", "x.key", true),
    row("manifest request dir -o @", "", "", true),
    row("manifest merge dir dir.pqsig -o @", "", "dir.pqsig", false),
    row("image sign -k x.key image -o @", "", "image", true),
    row("image sign -k a.key image --tlv-only -o @", "", "a.key", true),
    row("trust new --name app --threshold 1 -p a.pub -o @", "", "a.pub", true),
    row("trust edit v1 --add m.pub -o @", "", "v1", true),
    row("key import --scheme ml-dsa-44 --format raw --secret seed --no-passphrase -o @", "", "seed", true),
    row("key export --format pem --secret m.key -o @", "", "m.key", true),
    row("key public a.key -o @", "", "a.key", true),
    row("key precompute w.pub --no-passphrase --allow-insecure -o @", "", "w.pub", true),
    row("key split x.key 2 -o @", "", "x.key", true),
    row("compare file --scheme solmae-512 --svg @.svg", ".svg", "file", false),
    row("man @", "/petrel-sign.1", "", false),
];

/// Commands that rewrite a file of their own choosing.
#[cfg(unix)]
const REWRITERS: [&str; 7] = [
    "key passphrase a.key --no-passphrase",
    "key advance x.key 1",
    "trust sign v2 -k a.key --yes",
    "trust update pinned v2",
    "verify -p a.pub file --counter-file seen",
    "key release x.key",
    "key adopt x.key",
];

impl Writer {
    fn to(&self, name: &str) -> String {
        self.line.replace('@', name)
    }

    /// The command with `--force`, if it has that.
    fn forced_to(&self, name: &str) -> String {
        self.to(name) + if self.has_force { " --force" } else { "" }
    }

    /// The file that it writes under `name`. Its folder is made.
    fn file(&self, sandbox: &Sandbox, name: &str) -> PathBuf {
        let path = sandbox.path(&format!("{name}{}", self.suffix));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn makes_its_folder(&self) -> bool {
        self.line.starts_with("man ")
    }
}

/// Each writer, and a name that nothing has yet.
fn writers(prefix: &str) -> impl Iterator<Item = (&'static Writer, String)> {
    WRITERS.iter().enumerate().map(move |(number, writer)| (writer, format!("{prefix}{number}")))
}

/// Holds all that the writers read.
fn workshop() -> Sandbox {
    let sandbox = with_xmss();
    sandbox.write("seed", [0x93; 32]);
    sandbox.write("dir/one", "1");
    sandbox.write("image", IMAGE);
    sandbox.write("notes", "my only copy\n");
    for line in [
        "keygen -o w --scheme wave-64 --no-passphrase --allow-insecure",
        "keygen -o m --scheme ml-dsa-44 --no-passphrase",
        "key export --format raw --secret a.key -o exported",
        "sign -k a.key file --counter 1",
        "manifest request dir -o dir.pqreq --digest sha512",
        "sign -k a.key --request --yes dir.pqreq",
        "trust new --name app --threshold 1 -p a.pub -o v1",
        "trust new --name app --threshold 1 -p a.pub -o pinned",
        "trust edit v1 -o v2",
        "trust sign v2 -k a.key --yes",
    ] {
        sandbox.run(line).exits(0);
    }
    sandbox
}

/// Sees that `run` fails with one of the `codes` and changes nothing, so spends no index either.
#[track_caller]
fn changes_nothing(sandbox: &Sandbox, line: &str, codes: &[i32], run: impl FnOnce(&str) -> Ran) {
    let before = sandbox.snapshot();
    let ran = run(line);
    assert!(
        ran.0.status.code().is_some_and(|code| codes.contains(&code)),
        "{line}: {}",
        ran.text()
    );
    assert!(sandbox.snapshot() == before, "{line} changed a file");
}

fn strays(sandbox: &Sandbox) -> Vec<PathBuf> {
    let (mut folders, mut strays) = (vec![sandbox.path("")], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path()) {
            if path.file_name().unwrap().as_encoded_bytes().starts_with(b".petrel-") {
                strays.push(path);
            } else if path.is_dir() {
                folders.push(path);
            }
        }
    }
    strays
}

/// Sees that what was written under `name` is whole or absent, and is no half of another key pair.
#[track_caller]
fn is_undamaged(sandbox: &Sandbox, writer: &Writer, name: &str) {
    let Ok(bytes) = fs::read(writer.file(sandbox, name)) else { return };
    let is_whole = bytes.ends_with(b"-----\n")
        || bytes.ends_with(b"</svg>\n")
        || (writer.line.contains("--tlv-only") && bytes.len() == 897)
        || (writer.line.starts_with("image")
            && sandbox.run(&format!("image verify -p x.pub {name}")).0.status.success())
        || (writer.makes_its_folder() && bytes.ends_with(b"\n"))
        || bytes.len() == 2500;
    assert!(is_whole, "{}", writer.line);
    if writer.line.starts_with("keygen") && sandbox.path(&format!("{name}.pub")).exists() {
        let [secret, public] = ["key", "pub"].map(|suffix| {
            sandbox.run(&format!("inspect --json {name}.{suffix}")).exits(0).json()["fingerprint"].take()
        });
        assert_eq!(secret, public, "{}", writer.line);
    }
}

#[test]
fn a_name_that_cannot_be_written_costs_nothing() {
    let sandbox = workshop();
    for writer in WRITERS.iter().filter(|writer| !writer.makes_its_folder()) {
        for name in ["absent/out", "parts/", "dir/", "file/out", &"n".repeat(300)] {
            // A suffix makes a good name of a folder's.
            if !(name.starts_with("dir") && writer.line.ends_with(".svg")) {
                changes_nothing(&sandbox, &writer.forced_to(name), &[2, 3], |line| {
                    sandbox.run(line)
                });
            }
        }
    }
}

#[test]
fn the_output_is_tried_before_a_passphrase_is_asked_for() {
    let sandbox = workshop();
    for key in ["a.key", "x.key", "m.key"] {
        sandbox.command("key passphrase").arg(key).env("PETREL_NEW_PASSPHRASE", "p").ran().exits(0);
    }
    sandbox.run("sign -k a.key absent").exits(3).omits("passphrase");
    for writer in WRITERS.iter().filter(|writer| !writer.makes_its_folder()) {
        sandbox
            .run(&writer.to("absent/out").replace("--no-passphrase", ""))
            .exits(3)
            .omits("passphrase");
    }
}

#[test]
fn another_file_is_replaced_only_by_force() {
    let sandbox = workshop();
    // Pictures and manual pages are known by their extension alone.
    for (writer, name) in
        writers("out").filter(|(writer, _)| writer.suffix.len() < 5 && writer.suffix != ".svg")
    {
        fs::write(writer.file(&sandbox, &name), "my only copy\n").unwrap();
        changes_nothing(&sandbox, &writer.to(&name), &[3], |line| sandbox.run(line));
        if writer.has_force && !writer.line.contains("--append") {
            sandbox.run(&writer.forced_to(&name)).exits(0);
            is_undamaged(&sandbox, writer, &name);
        }
    }
}

#[test]
#[cfg(unix)]
fn no_other_file_is_replaced_through_a_link() {
    let sandbox = workshop();
    for target in ["notes", "exported"] {
        for (writer, name) in writers(target) {
            // A link with the usual extension is what an archive would bring.
            let name = if writer.suffix.is_empty() { name + ".pqsig" } else { name };
            symlink(sandbox.path(target), writer.file(&sandbox, &name)).unwrap();
            for line in [writer.to(&name), writer.forced_to(&name)] {
                changes_nothing(&sandbox, &line, &[3], |line| sandbox.run(line));
            }
        }
    }
}

#[test]
fn no_input_is_replaced_under_another_name() {
    let sandbox = workshop();
    for (writer, name) in writers("out").filter(|(writer, _)| !writer.input.is_empty()) {
        // Two spellings on a file system that ignores case are one file in just this way.
        let second_name = writer.file(&sandbox, &name);
        fs::hard_link(sandbox.path(writer.input), &second_name).unwrap();
        changes_nothing(&sandbox, &writer.forced_to(&name), &[2], |line| sandbox.run(line));
        fs::remove_file(second_name).unwrap();
    }
}

#[test]
#[cfg(unix)]
fn nothing_is_written_through_a_link_to_nowhere() {
    let sandbox = workshop();
    for (writer, name) in writers("out") {
        symlink(sandbox.path("nowhere"), writer.file(&sandbox, &name)).unwrap();
        let key = sandbox.read("x.key");
        let ran = sandbox.run(&writer.forced_to(&name));
        assert!(!sandbox.path("nowhere").exists(), "{}", writer.line);
        assert!(ran.0.status.success() || sandbox.read("x.key") == key, "{}", writer.line);
    }
}

#[test]
#[cfg(unix)]
fn a_failed_write_changes_nothing() {
    let sandbox = workshop();
    let lines = writers("out").map(|(writer, name)| {
        sandbox.run(&writer.to(&name)).exits(0);
        writer.forced_to(&name)
    });
    for line in lines.collect::<Vec<_>>().iter().map(String::as_str).chain(REWRITERS) {
        let limited =
            |line: &str| shell(&sandbox, &format!("trap '' XFSZ; ulimit -f 0; $0 {line}"));
        changes_nothing(&sandbox, line, &[3], limited);
    }
    for (writer, name) in writers("out") {
        is_undamaged(&sandbox, writer, &name);
    }
    assert_eq!(strays(&sandbox), [] as [PathBuf; 0]);
}

#[test]
fn four_at_once_all_succeed() {
    let sandbox = workshop();
    for (writer, name) in writers("out") {
        let runs = [(); 4].map(|()| sandbox.command(&writer.forced_to(&name)).spawn().unwrap());
        runs.into_iter().for_each(|run| _ = Ran(run.wait_with_output().unwrap()).exits(0));
        assert!(writer.file(&sandbox, &name).exists());
        is_undamaged(&sandbox, writer, &name);
    }
    assert_eq!(strays(&sandbox), [] as [PathBuf; 0]);
}

/// The command `line` under strace, which injects these `faults`. Its process id goes to `pid`.
#[cfg(unix)]
fn faulty(sandbox: &Sandbox, faults: &[&str], line: &str) -> std::process::Command {
    let mut strace = sandbox.program("strace");
    strace
        .args(["-f", "-o", "/dev/null"])
        .args(faults.iter().map(|fault| format!("--inject={fault}")));
    strace.args(["sh", "-c", &format!("echo $$ >pid; exec $0 {line}"), crate::sandbox::PETREL]);
    strace
}

#[test]
#[cfg(unix)]
#[ignore = "needs strace"]
fn strace_holds_each_writer_while_a_signal_comes_and_nothing_is_left() {
    let (sandbox, mut interrupted) = (workshop(), 0);
    for signal in ["INT", "TERM", "HUP"] {
        let outputs: Vec<_> = writers(signal).collect();
        let lines = outputs.iter().map(|(writer, name)| writer.to(name));
        for line in lines.chain(REWRITERS[..5].iter().map(|line| line.to_string())) {
            let mut run =
                faulty(&sandbox, &["fsync:delay_enter=50ms:when=1..3"], &line).spawn().unwrap();
            // A file is staged once it has bytes. An empty one only tries the folder.
            let is_staged = |path: &PathBuf| path.metadata().is_ok_and(|data| data.len() > 0);
            while run.try_wait().unwrap().is_none() && !strays(&sandbox).iter().any(is_staged) {}
            shell(&sandbox, &format!("kill -s {signal} $(cat pid)"));
            interrupted += usize::from(!run.wait().unwrap().success());
            assert_eq!(strays(&sandbox), [] as [PathBuf; 0], "{signal} in {line}");
        }
        for (writer, name) in outputs {
            is_undamaged(&sandbox, writer, &name);
            // Whatever had begun to write has finished: a key has both halves, and an index its file.
            assert!(
                writer.makes_its_folder() || writer.file(&sandbox, &name).exists(),
                "{}",
                writer.line
            );
        }
    }
    assert!(interrupted > 0, "no signal ever came in time");
}

#[test]
#[cfg(unix)]
#[ignore = "needs strace"]
fn strace_kills_each_writer_at_every_rename_and_nothing_is_damaged() {
    let sandbox = workshop();
    for (writer, name) in writers("out") {
        sandbox.run(&writer.to(&name)).exits(0);
        for nth in 1..=4 {
            let fault = format!("?rename,?renameat,?renameat2:signal=KILL:when={nth}");
            let ran = faulty(&sandbox, &[&fault], &writer.forced_to(&name)).ran();
            assert!(nth > 1 || !ran.0.status.success(), "{} renames nothing", writer.line);
            is_undamaged(&sandbox, writer, &name);
        }
        sandbox.run(&writer.forced_to(&name)).exits(0);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs strace"]
fn strace_takes_away_hard_links_and_every_writer_still_writes() {
    let sandbox = workshop();
    for (writer, name) in writers("out") {
        faulty(&sandbox, &["renameat2:error=EINVAL", "linkat:error=EPERM"], &writer.to(&name))
            .ran()
            .exits(0);
        assert!(writer.file(&sandbox, &name).exists());
        is_undamaged(&sandbox, writer, &name);
    }
    assert_eq!(strays(&sandbox), [] as [PathBuf; 0]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs strace"]
fn strace_takes_away_syncing_and_only_an_index_is_refused() {
    let sandbox = workshop();
    for (writer, name) in writers("out") {
        let needs_an_index = writer.line.contains("x.key") || writer.line.contains("xmss");
        let ran = faulty(&sandbox, &["fsync:error=EOPNOTSUPP"], &writer.to(&name)).ran();
        ran.exits(if needs_an_index { 3 } else { 0 });
        assert_eq!(writer.file(&sandbox, &name).exists(), !needs_an_index, "{}", writer.line);
    }
    // On macOS a file system may refuse only the full flush. The plain sync that follows is enough
    // for a signature, and not for an index.
    let sign = "sign -k a.key file -o flushed";
    faulty(&sandbox, &["fsync:error=ENOTTY:when=1+2"], sign).ran().exits(0);
    faulty(&sandbox, &["fsync:error=ENOTTY:when=1+2"], "sign -k x.key file -o index")
        .ran()
        .exits(3);
}

#[test]
#[cfg(unix)]
#[ignore = "needs strace"]
fn strace_breaks_the_locks_and_only_who_needs_one_fails() {
    let sandbox = workshop();
    faulty(&sandbox, &["flock:error=EINTR:when=1..3"], "sign -k x.key file --append --counter 1")
        .ran()
        .exits(0);
    faulty(&sandbox, &["flock:error=ENOLCK"], "sign -k a.key file --append").ran().exits(3);
    faulty(&sandbox, &["flock:error=ENOLCK"], "sign -k a.key file").ran().exits(0);

    // On SMB a locked file can be read only through the descriptor that holds the lock.
    let traced = [
        "-o",
        "trace",
        "-e",
        "trace=flock,openat",
        "-P",
        "x.key",
        crate::sandbox::PETREL,
        "key",
        "adopt",
        "x.key",
    ];
    sandbox.program("strace").args(traced).ran().exits(0);
    let trace = sandbox.text("trace");
    let after_locking: Vec<_> =
        trace.split("LOCK_EX").skip(1).map(|rest| rest.lines().nth(1)).collect();
    assert!(!after_locking.is_empty(), "{trace}");
    assert!(after_locking.iter().all(|next| next.unwrap().contains("LOCK_UN")), "{trace}");
}
