//! Ages, names and the counter file.

use std::time::{Duration, UNIX_EPOCH};

use crate::sandbox::{Ran, Sandbox};

fn release(sandbox: &Sandbox, name: &str, counter: u64) {
    sandbox.write(name, name);
    sandbox.run(&format!("sign -k a.key {name} --counter {counter}")).exits(0);
}

#[test]
fn an_age_holds_to_the_second_on_both_sides() {
    let sandbox = Sandbox::signed();
    let time =
        sandbox.run("inspect --json file.pqsig").json()["statements"][0]["time"].as_u64().unwrap();
    const DAY: u64 = 86_400;
    for (now, code) in
        [(time + 30 * DAY, 0), (time + 30 * DAY + 1, 1), (time - DAY, 0), (time - DAY - 1, 1)]
    {
        let at = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(now));
        sandbox.run(&format!("verify -p a.pub file --max-age 30d --at {at}")).exits(code);
    }
    sandbox.run("verify -p a.pub file --at 1970-01-01T00:00:00Z").exits(0);
    sandbox.run("verify -p a.pub file --max-age 30").exits(2);
    sandbox.run("verify -p a.pub file --at yesterday").exits(2);
}

#[test]
fn the_counter_file_rises_to_the_lowest_and_only_if_all_pass() {
    let sandbox = Sandbox::new();
    [("five", 5), ("seven", 7), ("nine", 9)]
        .iter()
        .for_each(|&(name, n)| release(&sandbox, name, n));
    let verify = |files: &str| sandbox.run(&format!("verify -p a.pub --counter-file seen {files}"));
    verify("nine absent").exits(3);
    assert!(!sandbox.path("seen").exists());
    verify("nine five seven").exits(0);
    assert_eq!(sandbox.text("seen"), "5\n");
    verify("seven --min-counter 8").exits(1);
    sandbox.write("seen", "\u{feff} 7\r\n");
    verify("five nine --min-counter 1").exits(1).says("below the minimum 7");
    verify("seven").exits(0);
    assert_eq!(sandbox.text("seen"), "\u{feff} 7\r\n");
    verify("nine").exits(0);
    assert_eq!(sandbox.text("seen"), "9\n");

    for damaged in ["", "+1", "-1", "1 2", "0x1", "18446744073709551616"] {
        sandbox.write("seen", damaged);
        verify("nine").exits(3).says("counter file").omits("OK");
        assert_eq!(sandbox.text("seen"), damaged);
    }
    sandbox.run("verify -p a.pub nine --counter-file a.key").exits(3);
    sandbox.run("verify -p a.pub nine --counter-file absent/seen").exits(3).omits("OK");

    for name in ["five", "seven"] {
        sandbox.run(&format!("verify -p a.pub {name} --counter-file named.key")).exits(0);
    }

    sandbox.write("dir/one", "1");
    sandbox.run("manifest sign dir -k a.key -o list --counter 12").exits(0);
    let verdict = sandbox.run("manifest verify dir -p a.pub -s list --counter-file other --json");
    assert_eq!(
        (verdict.exits(0).json()["counter"].take(), sandbox.text("other")),
        (12.into(), "12\n".into())
    );
}

#[test]
fn verifiers_at_once_never_lower_the_counter() {
    let sandbox = Sandbox::new();
    (1..=8).for_each(|counter| release(&sandbox, &counter.to_string(), counter));
    let start = |name| {
        sandbox.command(&format!("verify -p a.pub --counter-file seen {name}")).spawn().unwrap()
    };
    for run in [8, 1, 2, 3, 4, 5, 6, 7].map(start) {
        let ran = Ran(run.wait_with_output().unwrap());
        assert!(matches!(ran.0.status.code(), Some(0 | 1)), "{}", ran.text());
    }
    assert_eq!(sandbox.text("seen"), "8\n");
}

#[test]
fn a_path_and_its_spelling_are_no_part_of_a_name() {
    let sandbox = Sandbox::signed();
    sandbox.run("verify -p a.pub ./file").exits(0);
    sandbox.write("dir/one", "1");
    sandbox.run("manifest sign dir -k a.key -o list --name app").exits(0);
    sandbox.run("manifest verify dir -p a.pub -s list").exits(1);
    std::fs::rename(sandbox.path("dir"), sandbox.path("app")).unwrap();
    sandbox.run("manifest verify app/. -p a.pub -s list").exits(0);
}
