//! Keys outside Petrel.

mod agent;
mod faults;
mod scripted;
mod signing;
mod token;

use std::process::Command;

use crate::manual::{follow_text, page};
use crate::sandbox::{Run, Sandbox};

/// Keeps git from this machine's settings.
const GIT: &str = "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=A \
    GIT_COMMITTER_NAME=A EMAIL=a@example.org; unset GIT_DIR";

/// Takes the steps under one heading of the manual's page.
fn follow_section(heading: &str, sandbox: &Sandbox, prelude: &str) {
    let text = page("docs/tokens.md");
    let section = text.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    follow_text(section, sandbox, prelude);
}

/// A shell that runs `line` after `prelude`, and knows `petrel`.
fn shell(sandbox: &Sandbox, prelude: &str, line: &str) -> Command {
    let mut shell = sandbox.program("sh");
    let script = format!("petrel() {{ \"$0\" \"$@\"; }}; {prelude}\n{line}");
    shell.args(["-ec", &script, crate::sandbox::PETREL]);
    shell
}

/// Puts the OpenSSL that has ML-DSA, and `~/bin`, first on `PATH`.
const OPENSSL: &str = r#"export HOME=$PWD
    PATH=$HOME/bin:$(dirname "$(command -v "${OPENSSL:-openssl}")"):$PATH"#;

#[test]
#[ignore = "needs OpenSSL 3.5, Python and jq"]
fn openssl_signs_mu_through_the_example_and_checks_a_statement_alone() {
    let (sandbox, example) = (Sandbox::new(), "docs/examples/petrel-signer-openssl.py");
    sandbox.write(example, page(example));
    sandbox.write("app.tar.gz", "a release");
    sandbox.write("bin/.keep", "");
    let run = |line: &str| shell(&sandbox, OPENSSL, line).ran();
    follow_section("In a cloud service", &sandbox, OPENSSL);
    follow_section("A partner", &sandbox, OPENSSL);
    sandbox.run("verify -p release.pub app.tar.gz").exits(0);
    run("petrel sign -k release.key --raw --context c file").exits(0);
    run("openssl pkeyutl -verify -rawin -inkey service.pem -in file -sigfile file.sig -pkeyopt context-string:c").exits(0);

    // The partner's two lines refuse a changed statement, and another file.
    let text = page("docs/tokens.md");
    let line = |start: &str| {
        text.lines().find_map(|it| it.strip_prefix("$ ").filter(|it| it.starts_with(start)))
    };
    sandbox.write("app.tar.gz", "another release");
    run(line("openssl dgst").unwrap()).exits(1);
    run(&format!("printf x >>statement.bin; {}", line("openssl pkeyutl").unwrap())).exits(1);
    run("rm service.pem; petrel sign -k release.key file").exits(4).says("service.pem");
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn openssl_keys_name_their_scheme_and_a_bare_expanded_one_is_known() {
    let sandbox = Sandbox::new();
    let run = |line: &str| shell(&sandbox, OPENSSL, line).ran();
    for scheme in ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"] {
        let import = "petrel key import --format pem --secret --no-passphrase k.pem -o k --force";
        let generate = format!("openssl genpkey -algorithm {scheme} -out k.pem");
        run(&format!("{generate}; {import}; petrel inspect k")).exits(0).says(scheme);
        let bare = format!("{generate} -provparam ml-dsa.output_formats=bare-priv; {import}");
        run(&bare).exits(3).says("only the expanded key").omits("damaged");
    }
    run("openssl genpkey -algorithm ed25519 | openssl pkey -pubout | petrel key import --format pem - -o e")
        .exits(3)
        .says("cannot import");
}
