//! Keys and signatures as editors, mailers and downloads leave them.

use crate::sandbox::Sandbox;

/// Each file, and a command that reads it.
const READERS: [(&str, &str); 4] = [
    ("a.pub", "verify -p a.pub file"),
    ("file.pqsig", "verify -p a.pub file"),
    ("a.key", "sign -k a.key file -o -"),
    ("file.pqreq", "sign -k a.key --request file.pqreq --yes -o -"),
];

type Change = fn(&str) -> Vec<u8>;

fn rewrapped(text: &str, width: usize) -> Vec<u8> {
    text.replace('\n', "").as_bytes().chunks(width).collect::<Vec<_>>().join(&b'\n')
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn without_line(text: &str, number: usize) -> Vec<u8> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.remove(number.min(lines.len() - 1));
    lines.join("\n").into()
}

#[test]
fn harmless_changes_are_accepted() {
    let sandbox = Sandbox::signed();
    sandbox.run("request file").exits(0);
    let changes: [Change; 19] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', " \t\n\n").into(),
        |text| format!("    {}", text.replace('\n', "\n    ")).into(),
        |text| text.replace('\n', " ").into(),
        |text| rewrapped(text, 76),
        |text| rewrapped(text, 7),
        |text| format!("Petrel key for the naïve -----\n\n{text}").into(),
        |text| [b"Latin-1: \xe9\n", text.as_bytes()].concat(),
        |text| format!("My key:\n\n```text\n{text}```\n\nRegards").into(),
        |text| format!("{text}more").into(),
        |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.replace(' ', "\u{a0}").replace('\n', "\u{a0}\n\u{a0}").into(),
        |text| text.replace('\n', "\\n").into(),
        |text| text.replace('\n', "\\r\\n").into(),
        |text| format!("{{\"key\": {text:?}}}").into(),
    ];
    for (name, line) in READERS {
        let original = sandbox.text(name);
        for change in changes {
            sandbox.write(name, change(&original));
            sandbox.run(line).exits(0);
        }
    }
}

#[test]
fn other_damage_names_the_file_and_the_cause() {
    let sandbox = Sandbox::signed();
    sandbox.run(&format!("request file --comment {}", "c".repeat(200))).exits(0);
    let changes: [(Change, &str); 16] = [
        (|_| Vec::new(), "empty"),
        (utf16, "UTF-16"),
        (|_| "<!DOCTYPE html>\n<html>404</html>".into(), "HTML"),
        (|_| "untrusted comment: minisign public key\nRWQ=".into(), "minisign"),
        (|_| "version https://git-lfs.example/spec/v1\n".into(), "Git LFS"),
        (|_| "-----BEGIN PUBLIC KEY-----\nAA==\n".into(), "PEM"),
        (|_| vec![0x82, 0, 1, 2], "raw key"),
        (|text| without_line(text, 0), "BEGIN line is missing"),
        (|text| without_line(text, 1), "first line is missing"),
        (|text| without_line(text, 3), "shorter than its header"),
        (|text| without_line(text, 999), "END line is missing"),
        (|text| text.replace('\n', "\n> ").trim_end_matches("> ").into(), "not Base64"),
        (|text| [&text[..200], &text[201..]].concat().into(), "lost, gained or changed"),
        (
            |text| {
                [&text[..200], if &text[200..201] == "A" { "B" } else { "A" }, &text[201..]]
                    .concat()
                    .into()
            },
            "checksum",
        ),
        (|_| "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me".into(), "SSH"),
        (|_| "-----BEGIN PGP SIGNATURE-----\n".into(), "OpenPGP"),
    ];
    for (name, line) in READERS {
        let original = sandbox.text(name);
        for (change, cause) in changes {
            sandbox.write(name, change(&original));
            sandbox
                .run(line)
                .exits(3)
                .says(&format!("{name}: expected a"))
                .says(cause)
                .says("hint: ");
        }
        sandbox.write(name, original);
    }
}

#[test]
fn only_a_file_of_trusted_keys_may_hold_several_blocks() {
    let sandbox = Sandbox::signed();
    sandbox.run("request file").exits(0);
    for (name, line) in &READERS[1..] {
        let original = sandbox.text(name);
        sandbox.write(name, original.repeat(2));
        sandbox.run(line).exits(3).says("several armoured blocks");
        sandbox.write(name, original);
    }
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox.run("sign -k b.key file --append").exits(0);
    let [a, b] = ["a.pub", "b.pub"].map(|name| sandbox.text(name));
    for (keys, code) in [
        (format!("Alice\n{a}\u{feff}Bob\n{b}"), 0),
        (format!("{}{b}", a.repeat(999)), 0),
        (format!("{}{b}", a.repeat(1000)), 3),
        (a.repeat(2), 1),
        (format!("{a}{b}{}", &b[1..]), 3),
        (format!("{a}{b}{}", &b[..200]), 3),
        (format!("{a}{b}{}", sandbox.text("b.key")), 3),
    ] {
        sandbox.write("KEYS", keys);
        sandbox.run("verify -p KEYS file --threshold 2").exits(code);
    }
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let sandbox = Sandbox::signed();
    sandbox
        .run("verify -p a.key file")
        .exits(3)
        .says("a.key: expected a public key")
        .says("secret key");
    sandbox
        .run("sign -k a.pub file")
        .exits(3)
        .says("a.pub: expected a secret key")
        .says("public key");
    sandbox.run("verify -p a.pub file -s a.pub").exits(3).says("expected a signature");
    sandbox.write("b.pub", sandbox.text("a.key").replace("SECRET", "PUBLIC"));
    sandbox.run("inspect b.pub").exits(3).says("label does not match");
}

#[test]
fn an_unknown_version_is_reported_as_such() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file --binary").exits(0);
    sandbox.run("verify -p a.pub file").exits(0);
    let mut signature = sandbox.read("file.pqsig");
    signature[8] = 2;
    sandbox.write("file.pqsig", signature);
    sandbox
        .run("verify -p a.pub file")
        .exits(3)
        .says("unknown format version 2")
        .says("newer Petrel");
}

#[test]
fn oversized_input_is_refused_at_its_limit() {
    let sandbox = Sandbox::signed();
    let padded = |length: usize| {
        let mut text = sandbox.read("a.pub");
        text.resize(length, b'\n');
        sandbox.write("padded.pub", text);
        sandbox.run("verify -p padded.pub file")
    };
    padded(32 << 20).exits(0);
    padded((32 << 20) + 1).exits(3).says("limit of 32 MiB");
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.run("sign -k a.key --raw huge").exits(3).says("limit of 1024 MiB");
    sandbox.run(&format!("sign -k a.key file --comment {}", "c".repeat(4096))).exits(0);
    sandbox
        .run(&format!("sign -k a.key file --comment {}", "c".repeat(4097)))
        .exits(2)
        .says("4096");
}

#[test]
fn the_message_itself_is_never_normalised() {
    let sandbox = Sandbox::signed();
    for changed in ["a release\r\n", "a release", "\u{feff}a release\n", "a Release\n"] {
        sandbox.write("file", changed);
        sandbox
            .run("verify -p a.pub file")
            .exits(1)
            .says("file: its content is not what a.pub signed");
    }
}

#[test]
fn only_a_manifest_is_inspected_beyond_the_limit_of_other_files() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("large")).unwrap().set_len((32 << 20) + 1).unwrap();
    sandbox.run("inspect large").exits(3).says("32 MiB");
}
