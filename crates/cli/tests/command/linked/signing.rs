//! Linked keys whose signers behave.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::scripted::{FOLDER, PIN, Scripted};
use crate::images::IMAGE;
use crate::manual::page;
use crate::sandbox::Run;

#[test]
fn every_command_that_signs_takes_a_linked_key_whose_signer_asks_late() {
    let it = Scripted::linked();
    it.script("ml", "once ml; hear; ask_pin; answer_as ml");
    it.write("dir/one", "1");
    it.write("image", IMAGE);
    for line in [
        "request file",
        "trust new -o app-1.trust --name app --threshold 1 -p k.pub a.pub",
        "trust edit app-1.trust -o app-2.trust --threshold 2",
        "sign -k a.key -p app-1.trust --counter 1 dir/one -o one.pqsig",
    ] {
        it.run(line).exits(0);
    }
    for (sign, check) in [
        ("sign -k k.key file", "verify -p k.pub file"),
        ("sign -k k.key --request file.pqreq --yes -o asked", "verify -p k.pub file -s asked"),
        ("sign -k k.key --raw --context c file", "verify -p k.pub --raw --context c file"),
        ("manifest sign dir -k k.key -o list", "manifest verify dir -p k.pub -s list"),
        ("image sign -k k.key image -o signed", "image verify -p k.pub signed"),
        (
            "cosign one.pqsig -k k.key -p app-1.trust --yes",
            "verify -p app-1.trust --threshold 2 -s one.pqsig dir/one",
        ),
        ("trust sign app-2.trust -k k.key --yes", "inspect app-2.trust"),
    ] {
        it.command(sign).env("PETREL_PASSPHRASE", PIN).ran().exits(0);
        it.run(check).exits(0);
        assert_eq!([it.take("started").len(), it.take("answers").len()], [1, 1], "{sign}");
    }
    let mut git = it.command("--status-fd=2 -bsau k.key");
    git.env("PETREL_PASSPHRASE", PIN).ran().exits(0).says("SIG_CREATED");
}

#[test]
fn two_links_make_either_hybrid_in_either_order() {
    let it = Scripted::new();
    for scheme in ["ml-dsa-44+ed25519", "mldsa44-ed25519-sha512"] {
        let publics = ["script:ml script:ed", "script:ed script:ml"].map(|links| {
            it.run(&format!("key link {links} --scheme {scheme} -o k --force")).exits(0);
            it.run("sign -k k.key file --replace").exits(0);
            it.run("verify -p k.pub file").exits(0).says(scheme);
            it.read("k.pub")
        });
        assert_eq!(publics[0], publics[1]);
    }
    it.run("sign -k k.key file --raw --context c").exits(0);
    it.run("verify -p k.pub file --raw --context c").exits(0);
    it.script("ed", r#"once ed; hear; say '{"signature": ""}'"#);
    it.run("sign -k k.key file").exits(4).says("does not verify");
}

#[test]
fn links_that_make_no_key_of_the_scheme_are_wrong_usage() {
    let it = Scripted::new();
    let (before, longest) = (it.snapshot(), "n".repeat(64));
    for (arguments, cause) in [
        ("script:ed", "only a half"),
        ("script:ed script:ed --scheme ml-dsa-44+ed25519", "only a half"),
        ("script:ml script:ed", "need the name"),
        ("script:ml script:ed --scheme ml-dsa-44", "takes one link"),
        ("script:ml --scheme ml-dsa-44+ed25519", "takes two links"),
        ("script:ml script:ed --scheme solmae-512+ed25519", "only ML-DSA"),
        ("script:ml --scheme ml-dsa-65", "no key of ml-dsa-65"),
        ("script:ml --scheme mldsa44-ed25519-sha512", "no key of"),
        ("script:ml script:ed --scheme mldsa65-ed25519-sha512", "no key of"),
        ("script:ml script:other --scheme ml-dsa-44+ed25519", "no key of"),
        ("script", "NAME:LOCATOR"),
        (":ml", "a signer's name"),
        ("../script:ml", "a signer's name"),
        ("Script:ml", "a signer's name"),
        (&format!("{longest}n:ml"), "a signer's name"),
        ("script:\x1b", "control character"),
        (&format!("script:{}", "l".repeat(4097)), "at most 4096"),
    ] {
        it.run(&format!("key link {arguments} -o k")).exits(2).says(cause);
    }
    it.run(&format!("key link {longest}:{} -o k", "l".repeat(4096))).exits(4).says("PATH");
    assert_eq!(it.snapshot(), before);
}

#[test]
fn only_signing_runs_the_program_and_no_output_replaces_the_key() {
    let it = Scripted::linked();
    let facts = it.run("inspect k.key --json").exits(0).json();
    assert_eq!((&facts["kind"], &facts["links"][0]), (&"linked key".into(), &"script:ml".into()));
    assert_eq!(it.run("key public k.key").exits(0).0.stdout, it.read("k.pub"));
    for line in [
        "key passphrase k.key",
        "key export k.key --secret --format raw -o out",
        "key export k.key --secret --format pem -o out",
    ] {
        it.run(line).exits(2).says("linked key");
    }
    it.run("sign -k a.key file").exits(0);
    it.run("verify -p k.key file").exits(3).says("use the .pub");
    it.run("sign -k a.key file -o k.key --force").exits(3).says("may be a key");
    it.run("key link script:ml -o a").exits(3).says("exists");
    assert!(it.take("started").is_empty());

    for (mode, warns) in [(0o644, false), (0o664, true)] {
        fs::set_permissions(it.path("k.key"), fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(it.run("sign -k k.key file").exits(0).text().contains("other users"), warns);
    }
}

#[test]
fn the_program_never_comes_from_the_current_directory_or_through_a_shell() {
    let it = Scripted::linked();
    symlink(format!("{FOLDER}/petrel-signer-script"), it.path("petrel-signer-script")).unwrap();
    for path in ["", ".", "/nowhere:", "./"] {
        it.command("sign -k k.key file").env("PATH", path).ran().exits(4).says("PATH");
    }
    assert!(it.take("started").is_empty());
    it.command("sign -k k.key file").env("PATH", it.path("")).ran().exits(0);
    let locator = "a b;$(c):*é";
    it.script(locator, "serve ml");
    it.command("key link -o odd").arg(format!("script:{locator}")).ran().exits(0);
}

#[test]
fn many_files_take_one_process_and_one_pin_from_any_source() {
    let it = Scripted::linked();
    it.script(
        "ml",
        r#"[ -z "$PETREL_PASSPHRASE" ] && hear && ask_pin && answer_as ml && serve ml"#,
    );
    let files: Vec<_> = (0..20).map(|number| format!("f{number}")).collect();
    files.iter().for_each(|name| it.write(name, name));
    it.write("pin", format!("{PIN}\n"));
    it.write("askpass", "#!/bin/sh\nprintf %s \"$1\" >question; cat pin\n");
    fs::set_permissions(it.path("askpass"), fs::Permissions::from_mode(0o755)).unwrap();
    let sign = |flags: &str| it.command(&format!("sign -k k.key {flags} {}", files.join(" ")));
    sign("").ran().exits(4).says("no terminal");
    sign("--passphrase-file pin").ran().exits(0);
    sign("").env("PETREL_PASSPHRASE", PIN).ran().exits(0);
    sign("").env("PETREL_ASKPASS", it.path("askpass")).ran().exits(0);
    assert!(it.text("question").starts_with("petrel-signer-script asks \"The PIN\""));
    assert_eq!([it.take("started").len(), it.take("answers").len()], [4, 3]);
    it.run(&format!("verify -p k.pub {}", files.join(" "))).exits(0);
}

#[test]
fn the_frozen_linked_keys_sign() {
    let it = Scripted::new();
    for scheme in ["ml-dsa-44", "ml-dsa-44+ed25519", "mldsa44-ed25519-sha512"] {
        for suffix in ["key", "pub"] {
            let frozen = format!("crates/sig/tests/frozen/linked-1/{scheme}.{suffix}");
            it.write(&format!("k.{suffix}"), page(&frozen));
        }
        it.run("sign -k k.key file").exits(0);
        it.run("verify -p k.pub file").exits(0).says(scheme);
    }
}
