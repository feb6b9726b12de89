//! `petrel-signer-pkcs11`, against software tokens in the sandbox. `.ci/token` names their modules,
//! and OpenSC's spy, which logs each call.

use super::{GIT, follow_section, shell};
use crate::images::IMAGE;
use crate::sandbox::{Ran, Run, Sandbox};

/// The PIN is the passphrase that the manual's steps are given.
const FUNCTIONS: &str = r#"export PETREL_PASSPHRASE='a passphrase'
    tool() { pkcs11-tool --module "$MODULE" --token-label release -l -p 'a passphrase' "$@"; }
    uri() { echo "pkcs11:$1?module-path=$MODULE"; }
    generate() { petrel-signer-pkcs11 --generate "$1" "$(uri "token=release;object=$2")"; }
    link() { petrel key link "$(uri "$1")" -o k --force; }"#;

struct Token {
    sandbox: Sandbox,
    prelude: String,
}

impl Token {
    /// A kryoptic token with the label `release`, beside one with the label `second`.
    fn kryoptic() -> Self {
        let sandbox = Sandbox::new();
        let slot = |number: u8| {
            let path = sandbox.path(&format!("token-{number}.sql"));
            format!("[[slots]]\nslot = {number}\ndbtype = \"sqlite\"\ndbargs = {path:?}\n")
        };
        sandbox.write("token.toml", slot(1) + &slot(2));
        let configuration = sandbox.path("token.toml");
        let token =
            Self::new(sandbox, &format!("MODULE=${{KRYOPTIC:?}} KRYOPTIC_CONF={configuration:?}"));
        for (slot, label) in [(1, "release"), (2, "second")] {
            let tool = format!("pkcs11-tool --module $MODULE --slot {slot} --so-pin officer1");
            let pin = "--login --login-type so --init-pin --pin 'a passphrase'";
            token.run(&format!("{tool} --init-token --label {label}; {tool} {pin}")).exits(0);
        }
        token
    }

    fn softhsm() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("tokens/.keep", "");
        sandbox.write(
            "token.conf",
            format!("directories.tokendir = {}\n", sandbox.path("tokens").display()),
        );
        let configuration = sandbox.path("token.conf");
        let token =
            Self::new(sandbox, &format!("MODULE=${{SOFTHSM:?}} SOFTHSM2_CONF={configuration:?}"));
        token.run("softhsm2-util --init-token --free --label release --so-pin officer1 --pin 'a passphrase'").exits(0);
        token
    }

    fn new(sandbox: Sandbox, variables: &str) -> Self {
        Self { sandbox, prelude: format!("{GIT}; export {variables}; {FUNCTIONS}") }
    }

    fn run(&self, line: &str) -> Ran {
        shell(&self.sandbox, &self.prelude, line).ran()
    }

    /// Runs `line` with the spy in the module's place, and counts the calls of a function.
    fn spied(&self, line: &str, code: i32) -> impl Fn(&str) -> usize {
        let spy = "export PKCS11SPY=$MODULE PKCS11SPY_OUTPUT=$PWD/calls MODULE=${SPY:?}; : >calls";
        self.run(&format!("{spy}; {line}")).exits(code);
        let calls = String::from_utf8_lossy(&self.sandbox.read("calls")).into_owned();
        move |function| calls.lines().filter(|it| it.ends_with(&format!(": {function}"))).count()
    }
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_signs_everything_from_the_manuals_lines() {
    let token = Token::kryoptic();
    let sandbox = &token.sandbox;
    sandbox.write("app.tar.gz", "a release");
    sandbox.write("dist/one", "1");
    sandbox.write("app.bin", IMAGE);
    token.run("git init -q app; petrel keygen -o spare; petrel keygen -o alice").exits(0);
    follow_section("In a token", sandbox, &token.prelude);
    for check in [
        "petrel verify -p release.pub app.tar.gz",
        "petrel manifest verify dist -p release.pub -s dist.manifest",
        "petrel image verify -p release.pub app.signed.bin",
        "git -C app verify-commit HEAD",
    ] {
        token.run(check).exits(0).says("ml-dsa-87");
    }
    token.run("cp app-1.trust pinned; petrel trust update pinned app-2.trust").exits(0);
    assert_eq!(sandbox.read("pinned"), sandbox.read("app-2.trust"));
    let access = "sensitive, always sensitive, never extractable, local";
    token.run("tool --list-objects --type privkey").exits(0).says(access);
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_takes_one_login_for_a_thousand_files_or_for_a_wrong_pin() {
    let token = Token::kryoptic();
    (0..1000).for_each(|number| token.sandbox.write(&format!("d/{number}"), number.to_string()));
    token.run("generate ml-dsa-87 app").exits(0);
    _ = token.spied("link 'token=release;object=app'", 0);
    let calls = token.spied("PETREL_PASSPHRASE=mistaken; petrel sign -k k.key d/*", 4);
    assert_eq!(["C_Login", "C_SignInit"].map(calls), [1, 0]);
    let calls = token.spied("petrel sign -k k.key d/*", 0);
    let once = ["C_Initialize", "C_OpenSession", "C_Login", "C_CloseSession", "C_Finalize"];
    assert_eq!((once.map(&calls), calls("C_SignInit")), ([1; 5], 1000));
    assert_eq!(
        token.run("petrel verify -p k.pub d/*").exits(0).text().matches(": OK").count(),
        1000
    );
    assert_eq!(token.spied("link object=app", 4)("C_Login"), 0);
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_has_each_set_with_contexts_and_the_halves_of_hybrids() {
    let token = Token::kryoptic();
    let round = |flags: &str| {
        format!("petrel sign -k k.key file --force {flags}; petrel verify -p k.pub file {flags}")
    };
    for set in ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"] {
        token.run(&format!("generate {set} {set}; link 'token=release;object={set}'")).exits(0);
        token.run(&round(&format!("--raw --context {}", "c".repeat(255)))).exits(0).says(set);
    }
    token.run("generate ed25519 ed").exits(0);
    let halves = r#""$(uri 'token=release;object=ed')" "$(uri 'slot-id=1;object=ml-dsa-65')""#;
    for scheme in ["ml-dsa-65+ed25519", "mldsa65-ed25519-sha512"] {
        token.run(&format!("petrel key link {halves} --scheme {scheme} -o k --force")).exits(0);
        token.run(&round("")).exits(0).says(scheme);
    }
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_refusals_are_named() {
    let token = Token::kryoptic();
    token.run("generate ml-dsa-44 one; generate ml-dsa-44 two").exits(0);
    token.run("tool --keypairgen --key-type EC:prime256v1 --label ec --id 01").exits(0);
    token.run("generate ml-dsa-65 one").exits(1).says("already");
    for (line, cause) in [
        ("link token=release", "matches 3 private keys"),
        ("link object=one", "matches 2 tokens"),
        ("link 'token=other;object=one'", "matches no token"),
        ("link 'token=second;object=one'", "matches no private key"),
        ("link 'token=release;id=%01'", "neither of ML-DSA nor"),
        ("MODULE=$PWD/file; link token=release", "cannot load the module"),
        ("MODULE=$MODULE'&pin-value=4711'; link token=release", "holds a PIN"),
        ("PETREL_PASSPHRASE=; link 'token=release;object=one'", "the PIN is empty"),
        ("PETREL_PASSPHRASE=mistaken; link 'token=release;object=one'", "the PIN is wrong"),
        ("tool -b --type pubkey --label two; link 'token=release;object=two'", "no public key"),
    ] {
        token.run(line).exits(4).says(cause).omits("4711");
    }
    let mistakes =
        "for n in $(seq 12); do (PETREL_PASSPHRASE=mistaken; link token=release) || :; done";
    token.run(mistakes).says("the last try").omits("PIN is locked");
    token.run("tool -p mistaken --list-objects").exits(1);
    token.run("link 'token=release;object=one'").exits(4).says("PIN is locked");
    assert_eq!(token.spied("link 'token=release;object=one'", 4)("C_Login"), 0);
    assert!(!token.sandbox.path("k.key").exists());
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_logs_in_again_for_a_key_that_always_authenticates() {
    let token = Token::kryoptic();
    token.run("generate ml-dsa-44 ml; tool --keypairgen --key-type EC:edwards25519 --label ed --always-auth").exits(0);
    let halves = r#""$(uri 'token=release;object=ed')" "$(uri 'token=release;object=ml')""#;
    _ = token.spied(&format!("petrel key link {halves} --scheme ml-dsa-44+ed25519 -o k"), 0);
    let calls = token.spied("cp file more; petrel sign -k k.key file more", 0);
    assert_eq!(calls("C_Login"), 4);
    token.run("petrel verify -p k.pub file more").exits(0);
}

#[test]
#[ignore = "needs what .ci/token installs"]
fn real_token_of_softhsm_has_a_wrapped_point_and_no_ml_dsa() {
    let (soft, kryoptic) = (Token::softhsm(), Token::kryoptic());
    soft.run("generate ml-dsa-65 ml").exits(1).says("lacks this algorithm");
    soft.run("generate ed25519 ours; tool --keypairgen --key-type EC:edwards25519 --label theirs")
        .exits(0);
    kryoptic.run("generate ml-dsa-65 ml").exits(0);
    let both =
        format!("{}; ml=$(uri 'token=release;object=ml'); {}", kryoptic.prelude, soft.prelude);
    for label in ["ours", "theirs"] {
        let lines = format!(
            r#"petrel key link "$ml" "$(uri object={label})" --scheme mldsa65-ed25519-sha512 -o {label}
            petrel sign -k {label}.key file; petrel verify -p {label}.pub file"#
        );
        shell(&soft.sandbox, &both, &lines).ran().exits(0);
    }
}
