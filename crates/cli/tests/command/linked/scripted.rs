//! A signer that a test scripts in the shell, and the keys behind it.

use std::ops::Deref;
use std::process::Command;
use std::{env, fs, thread};

use base64ct::{Base64, Encoding};
use ed25519_dalek::Signer as _;
use petrel_ml_dsa::{MlDsa44, SigningKey, SysRng};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::sandbox::{Ran, Run, Sandbox};

pub(super) const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/linked");
/// The PIN that `ask_pin` wants, which JSON must escape.
pub(super) const PIN: &str = "12\"34";

/// A sandbox with the keys `ml` and `other` of ML-DSA-44, and `ed`. The link `script:NAME` serves
/// each honestly, until a test rewrites that script.
pub(super) struct Scripted {
    sandbox: Sandbox,
    /// Apart from the sandbox, whose files the tests compare.
    keys: TempDir,
}

impl Scripted {
    pub(super) fn new() -> Self {
        let scripted = Self { sandbox: Sandbox::new(), keys: TempDir::new().unwrap() };
        for (name, seed) in [("ml", 1), ("other", 2), ("ed", 3)] {
            scripted.script(name, &format!("serve {name}"));
            let pipes = ["in", "out"].map(|end| scripted.keys.path().join(format!("{name}.{end}")));
            Command::new("mkfifo").args(&pipes).ran().exits(0);
            thread::spawn(move || {
                while let Ok(line) = fs::read(&pipes[0]) {
                    let reply = reply(name, [seed; 32], &serde_json::from_slice(&line).unwrap());
                    _ = fs::write(&pipes[1], format!("{reply}\n"));
                }
            });
        }
        scripted
    }

    /// Also holds `k.key`, which is linked to `script:ml`.
    pub(super) fn linked() -> Self {
        let scripted = Self::new();
        scripted.run("key link script:ml -o k").exits(0);
        scripted.take("started");
        scripted
    }

    pub(super) fn script(&self, name: &str, lines: &str) {
        fs::write(self.keys.path().join(name), lines).unwrap();
    }

    /// The lines that signers have added to this file since the last call.
    pub(super) fn take(&self, name: &str) -> Vec<String> {
        let text = fs::read_to_string(self.keys.path().join(name)).unwrap_or_default();
        self.script(name, "");
        text.lines().map(String::from).collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.keys.path().join(name).exists()
    }

    pub(super) fn command(&self, line: &str) -> Command {
        let mut command = self.sandbox.command(line);
        command.env("PATH", format!("{FOLDER}:{}", env::var("PATH").unwrap()));
        command.env("KEYS", self.keys.path());
        command.env_remove("PETREL_SIGNER_TIMEOUT").env_remove("PETREL_ASKPASS");
        command
    }

    pub(super) fn run(&self, line: &str) -> Ran {
        self.command(line).ran()
    }
}

impl Deref for Scripted {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn reply(name: &str, seed: [u8; 32], request: &Value) -> Value {
    let bytes = |field: &str| Base64::decode_vec(request[field].as_str().unwrap()).unwrap();
    let (ed, ml) = (ed25519_dalek::SigningKey::from(seed), SigningKey::<MlDsa44>::from_seed(&seed));
    let key = |algorithm: &str, raw: &[u8]| json!({ "algorithm": algorithm, "key": Base64::encode_string(raw), "later": [1] });
    let signature = |raw: &[u8]| json!({ "signature": Base64::encode_string(raw), "error": null });
    match (request["op"].as_str().unwrap(), name) {
        ("public", "ed") => key("ed25519", ed.verifying_key().as_bytes()),
        ("public", _) => key("ml-dsa-44", &ml.verifying_key().to_bytes()),
        (_, "ed") if request.get("context").or(request.get("mu")).is_some() => {
            json!({ "error": "only ML-DSA takes those" })
        }
        (_, "ed") => signature(&ed.sign(&bytes("message")).to_bytes()),
        _ => {
            let signed = ml.sign_with_context(&mut SysRng, &bytes("message"), &bytes("context"));
            signature(&Vec::from(signed.unwrap()))
        }
    }
}
