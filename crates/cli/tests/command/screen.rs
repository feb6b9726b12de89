//! Exit 0 means that the check was made, and no secret or control character reaches the screen.

use crate::sandbox::{Run, Sandbox};

#[test]
fn the_version_and_the_help_never_pass_for_a_verdict() {
    let sandbox = Sandbox::signed();
    for line in
        ["-Vm file -p a.pub", "-V -m file", "-Vq", "-q -V", "--version verify -p a.pub file"]
    {
        sandbox.run(line).exits(2).says("petrel verify");
    }
    for line in
        ["verify -p a.pub -h file", "verify -p a.pub --help", "manifest verify . -p a.pub -s m -h"]
    {
        sandbox.run(line).exits(2).says("Usage").says("nothing was verified");
    }
    for line in [
        "-V",
        "--version",
        "verify -h",
        "manifest verify --help",
        "help verify",
        "sign -k a.key -h",
    ] {
        sandbox.run(line).exits(0);
    }
}

#[test]
fn a_key_that_anyone_can_sign_under_is_not_imported() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "blank",
        vec![0; "tachyon-l1".parse::<petrel_sig::Scheme>().unwrap().public_key_bytes()],
    );
    sandbox.run("key import --scheme tachyon-l1 --format raw blank -o t.pub").exits(3).says("zero");
}

#[test]
fn no_error_shows_a_key_that_was_given_as_an_argument() {
    let sandbox = Sandbox::signed();
    let key = sandbox.text("a.key");
    let lines: Vec<_> = key.lines().collect();
    let digits = &lines[1..lines.len() - 1];
    for given in [key.clone(), key.replace('\n', "\\n"), digits.concat()] {
        for line in [
            "sign file -k @",
            "sign file --key=@",
            "sign -k a.key -- @",
            "sign -k a.key file --output=@",
            "sign -k a.key file --counter=@",
            "verify file --json --public-key=@",
            "verify -p a.pub --json -- @",
            "verify -p a.pub file --expect-name=@",
            "manifest sign -k a.key -o m -- @",
            "keygen --scheme=@",
            "keygen --passphrase-file=@",
            "key passphrase -- @",
            "inspect @",
            "@",
        ] {
            let ran = sandbox
                .command("")
                .args(line.split(' ').map(|word| word.replace('@', &given)))
                .ran();
            assert!(!ran.0.status.success(), "{line}");
            assert!(
                digits.iter().all(|digits| !ran.text().contains(&digits[..16.min(digits.len())])),
                "{line}"
            );
        }
        sandbox.command("sign file -k").arg(&given).ran().says("-k -");
    }
}

#[test]
fn no_error_shows_a_bare_pem_key_a_passphrase_or_a_seed() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o m --scheme ml-dsa-44 --no-passphrase").exits(0);
    let pem = sandbox.run("key export --format pem --secret m.key -o -").exits(0).text();
    let digits = pem.lines().nth(1).unwrap();
    sandbox.run(&format!("sign file -k {digits}")).exits(3).omits(&digits[32..]);
    for flag in ["--passphrase-file", "--no-passphrase --seed-file"] {
        sandbox
            .run(&format!("keygen -o b {flag} sesame"))
            .exits(3)
            .says("cannot read")
            .omits("sesame");
    }
}

#[test]
fn usage_errors_and_json_escape_what_a_terminal_would_obey() {
    let sandbox = Sandbox::new();
    for word in ["--a\x1b[2J\rb", "--counter=\x1b\r"] {
        sandbox
            .command("sign -k a.key file")
            .arg(word)
            .ran()
            .exits(2)
            .omits("\x1b")
            .omits("\r")
            .says(r"\u{1b}");
    }
    let name = "a\x7f\u{9b}\u{202e}é\"\n";
    sandbox.command("sign -k a.key file --name").arg(name).ran().exits(0);
    let ran = sandbox.run("verify -p a.pub file --json --any-name").exits(0).says("é");
    let ran = ran.omits("\x7f").omits("\u{9b}").omits("\u{202e}");
    assert_eq!(ran.json()[0]["signers"][0]["name"], name);
}

#[test]
fn a_name_cannot_imitate_the_fields_after_it() {
    let sandbox = Sandbox::new();
    sandbox.command("sign -k a.key file --name").arg(r#"good\", purpose firmware "#).ran().exits(0);
    sandbox
        .run("verify -p a.pub file --any-name")
        .exits(0)
        .says(r#"name "good\\\", purpose firmware ", purpose file"#);
}

#[test]
#[cfg(unix)]
fn a_key_that_others_can_write_is_warned_of() {
    let sandbox = Sandbox::new();
    sandbox.run("sign -k a.key file").exits(0).omits("warning");
    crate::unix::shell(&sandbox, "chmod 602 a.key; $0 sign -k a.key file")
        .exits(0)
        .says("other users can read or write");
}

#[test]
#[cfg(unix)]
fn a_key_that_others_can_read_is_warned_of_unless_it_is_encrypted() {
    let sandbox = Sandbox::new();
    sandbox.command("keygen -o b").env("PETREL_PASSPHRASE", "p").ran().exits(0);
    let sign = |key: &str| {
        let script = format!("chmod 644 {key}; PETREL_PASSPHRASE=p $0 sign -k {key} file");
        crate::unix::shell(&sandbox, &script).exits(0)
    };
    sign("a.key").says("other users can read");
    sign("b.key").omits("other users can read");
}

#[test]
fn help_is_wrapped_between_words() {
    let sandbox = Sandbox::new();
    for line in crate::shell::leaves(&sandbox, "").into_iter().chain(["".into(), "key".into()]) {
        let help =
            sandbox.command(&format!("{line} --help")).env("COLUMNS", "80").ran().exits(0).text();
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    }
}
