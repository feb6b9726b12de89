//! Whatever befalls its signers, a stateful key uses no index twice, and signs again.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::time::Instant;

use petrel_testkit::SeededRng;

use crate::sandbox::{PETREL, Ran, Run, Sandbox};
use crate::stateful::{SIGN, index, with_xmss};
use crate::unix::shell;

/// Every index that any signer has shown.
#[derive(Default)]
struct Seen(BTreeSet<u32>);

impl Seen {
    #[track_caller]
    fn note(&mut self, ran: &Ran) {
        if let Some(index) = index(ran) {
            assert!(self.0.insert(index), "index {index} signed twice");
        }
    }

    #[track_caller]
    fn signs_again(&mut self, sandbox: &Sandbox) {
        let ran = sandbox.run(SIGN).exits(0);
        assert_eq!(ran.0.stdout.len(), 2500);
        self.note(&ran);
    }
}

#[test]
fn thirty_two_signers_wait_for_each_other_through_links_and_rewrites() {
    let sandbox = with_xmss();
    symlink("x.key", sandbox.path("link.key")).unwrap();
    // Half of them keep another record, so the key file's own lock must do the work.
    let other_records = sandbox.path("elsewhere");
    sandbox.command("key adopt x.key").env("XDG_STATE_HOME", &other_records).ran().exits(0);
    let start = |number: usize| {
        let mut signer = sandbox.command(&SIGN.replace("x.key", ["x.key", "link.key"][number % 2]));
        if number % 4 >= 2 {
            signer.env("XDG_STATE_HOME", &other_records);
        }
        [
            signer.spawn().unwrap(),
            sandbox.command("key passphrase link.key --no-passphrase").spawn().unwrap(),
        ]
    };
    let mut seen = Seen::default();
    for child in (0..32).flat_map(start).collect::<Vec<_>>() {
        seen.note(&Ran(child.wait_with_output().unwrap()).exits(0));
    }
    assert_eq!(seen.0, (0..32).collect());
    assert_eq!(sandbox.run("inspect x.key --json").json()["next_index"], 32);
    assert!(sandbox.path("link.key").is_symlink());
}

#[test]
fn a_key_with_a_hard_link_is_refused() {
    let sandbox = with_xmss();
    fs::hard_link(sandbox.path("x.key"), sandbox.path("link.key")).unwrap();
    for line in [SIGN, "key advance x.key 1", "key passphrase link.key --no-passphrase"] {
        sandbox.run(line).exits(4).says("hard link");
    }
    fs::remove_file(sandbox.path("link.key")).unwrap();
    assert_eq!(index(&sandbox.run(SIGN)), Some(0));
}

#[test]
#[ignore = "kills hundreds of signers"]
fn heavy_signers_that_are_killed_at_random_reuse_nothing() {
    let (sandbox, mut rng, mut seen) = (with_xmss(), SeededRng::new(1), Seen::default());
    // The clock only spreads the kills over a signer's life. No verdict depends on it.
    let start = Instant::now();
    seen.signs_again(&sandbox);
    let life = start.elapsed();
    for _ in 0..100 {
        let mut signers = [(); 3].map(|()| sandbox.command(SIGN).spawn().unwrap());
        for signer in &mut signers {
            std::thread::sleep(life.mul_f64(rng.unit()));
            signer.kill().unwrap();
        }
        signers.into_iter().for_each(|signer| seen.note(&Ran(signer.wait_with_output().unwrap())));
        seen.signs_again(&sandbox);
    }
    let strays = sandbox
        .snapshot()
        .into_iter()
        .filter(|(path, _)| path.to_string_lossy().contains(".petrel-"));
    assert_eq!(strays.count(), 0);
}

#[test]
fn a_full_disk_lets_no_signature_out() {
    let sandbox = with_xmss();
    let ran = shell(&sandbox, &format!("trap '' XFSZ; ulimit -f 0; $0 {SIGN}")).exits(3);
    assert_eq!(index(&ran), None);
    assert_eq!(index(&sandbox.run(SIGN)), Some(0));
}

const RENAME: &str = "?rename,?renameat,?renameat2";

pub(crate) fn traced(sandbox: &Sandbox, options: &[&str], line: &str) -> Ran {
    sandbox
        .program("strace")
        .args(["-o", "trace"])
        .args(options)
        .arg(PETREL)
        .args(line.split(' '))
        .ran()
}

#[test]
#[ignore = "needs strace"]
fn strace_breaks_the_random_source_and_nothing_is_made() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o w --scheme wave-64 --no-passphrase --allow-insecure").exits(0);
    let broken = ["-f", "-e", "inject=getrandom:error=EIO"];
    for (line, product) in [
        ("keygen -o b --no-passphrase", "b.key"),
        ("keygen -o b --no-passphrase --scheme xmss-sha2-10-256", "b.key"),
        ("sign -k a.key file", "file.pqsig"),
        ("key precompute w.pub -o w.vk --no-passphrase --allow-insecure", "w.vk"),
    ] {
        traced(&sandbox, &broken, line).exits(4).says("random");
        assert!(!sandbox.path(product).exists());
    }
    sandbox.run("sign -k a.key file").exits(0);
    traced(&sandbox, &broken, "verify -p a.pub file").exits(0);
    for line in ["verify -p a.pub file --json", "inspect a.pub"] {
        traced(&sandbox, &broken, line).exits(4).says("random");
    }
}

#[test]
#[ignore = "needs strace"]
fn strace_breaks_a_read_of_a_large_file_and_only_an_interruption_is_retried() {
    let sandbox = Sandbox::new();
    sandbox.write("file", vec![7; 3 << 20]);
    sandbox.run("sign -k a.key file").exits(0);
    let path = sandbox.path("file");
    for (error, code) in [("EINTR", 0), ("EIO", 3)] {
        let fault = format!("inject=pread64:error={error}:when=1");
        let options = ["-f", "-P", path.to_str().unwrap(), "-e", &fault];
        traced(&sandbox, &options, "verify -p a.pub file").exits(code);
        assert!(sandbox.text("trace").contains("INJECTED"));
    }
}

#[test]
#[ignore = "needs strace"]
fn strace_shows_both_files_durable_before_the_signature() {
    let sandbox = with_xmss();
    traced(&sandbox, &["-e", &format!("trace=write,fsync,{RENAME}")], SIGN).exits(0);
    let trace = sandbox.text("trace");
    let before_output = trace.lines().take_while(|line| !line.starts_with("write(1,"));
    let calls: Vec<_> = before_output.map(|line| &line[..5]).collect();
    assert_eq!(calls, ["write", "fsync", "renam", "fsync"].repeat(2), "{trace}");
}

#[test]
#[ignore = "needs strace"]
fn strace_interrupts_signing_at_every_write_sync_and_rename() {
    let (sandbox, mut seen) = (with_xmss(), Seen::default());
    for fault in ["signal=KILL", "error=ENOSPC", "error=EIO"] {
        // The number of those calls that come before the signature.
        for (call, count) in [("write", 2), ("fsync", 4), (RENAME, 2)] {
            for nth in 1..=count + 1 {
                let ran =
                    traced(&sandbox, &["-e", &format!("inject={call}:{fault}:when={nth}")], SIGN);
                if nth <= count {
                    assert!(
                        !ran.0.status.success() && ran.0.stdout.is_empty(),
                        "{fault} at {call} {nth}"
                    );
                } else if call != "write" {
                    assert!(ran.0.status.success(), "a call of {call} is not counted");
                }
                seen.note(&ran);
                seen.signs_again(&sandbox);
            }
        }
    }
}
