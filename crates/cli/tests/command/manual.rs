//! The manual's transcripts run, and its page on JSON names every field.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{PETREL, Ran, Run, Sandbox};

/// What the guide to CI expects of a job's environment.
const CI_VARIABLES: &str = "export SIGNING_KEY=\"$(cat ci.key 2>/dev/null)\" BUILD=41";

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)).unwrap()
}

/// The text with its fingerprints and times blanked, since they differ in every run.
fn steady(text: &str) -> String {
    let blanked = |piece: &str| {
        let word = piece.trim_end_matches([' ', '\n', ')']);
        let is_fingerprint = word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        match is_fingerprint || (word.len() == 20 && word.ends_with('Z')) {
            true => "#".repeat(word.len()) + &piece[word.len()..],
            false => piece.to_owned(),
        }
    };
    text.split_inclusive([' ', '\n']).map(blanked).collect()
}

/// Each `$` line of a page's `console` blocks, with the text that the page shows below it.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let steps = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    steps.map(|step| step.split_once('\n').unwrap_or((step, ""))).collect()
}

/// Runs `line` after the shell lines in `prelude`. It must succeed, unless `shown` is an error.
fn take_step(sandbox: &Sandbox, prelude: &str, line: &str, shown: &str) -> Ran {
    let script = format!("petrel() {{ \"$0\" \"$@\"; }}; {prelude}\n{line}");
    let mut shell = sandbox.program("sh");
    shell.args(["-c", &script, PETREL]).env("PETREL_PASSPHRASE", "a passphrase");
    println!("$ {line}");
    shell.ran().exits(shown.starts_with("error:").into())
}

/// Takes each step of a page. A command must print what the page shows below it, if anything.
fn follow(name: &str, sandbox: &Sandbox, prelude: &str) {
    let text = page(name);
    let steps = steps(&text);
    assert!(!steps.is_empty(), "{name} has no transcript");
    for (line, shown) in steps {
        // A reader answers the questions of `trust sign` and `cosign` on a terminal.
        let line = &line.replace(" --yes", "").replace("trust sign", "trust sign --yes");
        let line = &line.replace("petrel cosign", "petrel cosign --yes");
        let ran = take_step(sandbox, &format!("exec 2>&1; {prelude}"), line, shown);
        if !shown.is_empty() {
            assert_eq!(steady(&ran.text()).trim_end(), steady(shown).trim_end(), "{line}");
        }
    }
}

#[test]
fn the_readme_is_true() {
    let sandbox = Sandbox::new();
    sandbox.write("README.md", page("README.md"));
    follow("README.md", &sandbox, "");
}

#[test]
fn the_walkthrough_is_true() {
    follow("docs/walkthrough.md", &Sandbox::new(), "");
}

#[test]
fn the_guide_to_releases_is_true() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/app-1.0.tar.gz", "a release");
    fs::create_dir(sandbox.path("new")).unwrap();
    for owner in ["alice", "bob", "carol", "ci", "dave", "new/carol"] {
        sandbox.run(&format!("keygen -o {owner} --no-passphrase")).exits(0);
    }
    follow("docs/releases.md", &sandbox, "");
}

#[test]
fn the_guide_to_ci_is_true() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/app.tar.gz", "a release");
    for owner in ["alice", "bob"] {
        sandbox.run(&format!("keygen -o {owner} --no-passphrase")).exits(0);
    }
    follow("docs/ci.md", &sandbox, CI_VARIABLES);
}

/// Whether `actual` has all that `shown` has. There, `"*"` is any string and `"#"` any number.
fn has_all_of(actual: &Value, shown: &Value) -> bool {
    match (actual, shown) {
        (Value::Object(actual), Value::Object(shown)) => shown
            .iter()
            .all(|(name, shown)| actual.get(name).is_some_and(|it| has_all_of(it, shown))),
        (Value::Array(actual), Value::Array(shown)) if !shown.is_empty() => {
            shown.iter().all(|shown| actual.iter().any(|it| has_all_of(it, shown)))
        }
        (Value::String(_), _) if shown == "*" => true,
        (Value::Number(_), _) if shown == "#" => true,
        _ => actual == shown,
    }
}

/// Text for people may change between releases, so only exit codes and JSON are compared.
#[test]
#[ignore = "needs the pages that .ci/compat/run names"]
fn compat_with_a_released_manuals_transcripts() {
    let mut taken = 0;
    for path in std::env::var("PETREL_RELEASED_PAGES").unwrap().lines() {
        let (text, sandbox) = (fs::read_to_string(path).unwrap(), Sandbox::new());
        // A page starts in an empty folder.
        sandbox.snapshot().iter().for_each(|(path, _)| fs::remove_file(path).unwrap());
        for (line, shown) in steps(&text) {
            let ran = take_step(&sandbox, CI_VARIABLES, line, shown);
            if shown.starts_with(['{', '[']) {
                let (actual, shown) = (ran.json(), serde_json::from_str(shown).unwrap());
                assert!(has_all_of(&actual, &shown), "{path}: {line} printed {actual}");
            }
            taken += 1;
        }
    }
    assert!(taken > 0);
}

fn field_names(value: &Value) -> Vec<&String> {
    match value {
        Value::Array(items) => items.iter().flat_map(field_names).collect(),
        Value::Object(fields) => {
            fields.keys().chain(fields.values().flat_map(field_names)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_json_field_is_in_the_manual() {
    let (sandbox, manual) = (Sandbox::signed(), page("docs/json.md"));
    sandbox.write("dir/one", "1");
    for line in [
        "manifest sign dir -k a.key -o manifest",
        "key export --format flash a.pub -o flash",
        "trust new -o trust --name app --threshold 1 -p a.pub",
        "trust edit trust -o next",
        "request file -p trust --counter 1",
        "sign -k a.key file -p trust --counter 1",
    ] {
        sandbox.run(line).exits(0);
    }
    sandbox.write("dir/extra", "2");
    let inspected = ["a.pub", "a.key", "flash", "file.pqsig", "manifest", "file.pqreq", "next"];
    let others = [
        "verify -p trust file",
        "manifest verify dir -p a.pub -s manifest",
        "compare file --scheme solmae-512",
    ];
    let inspections = inspected.map(|file| format!("inspect {file}"));
    for line in inspections.iter().map(String::as_str).chain(others) {
        for name in field_names(&sandbox.run(&format!("{line} --json")).json()) {
            assert!(manual.contains(&format!("`{name}`")), "{name}, of {line}");
        }
    }
}
