//! `petrel inspect`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::{
    Digest, Error, FileKind, Fingerprint, PublicKeyFile, Scheme, SecretKeyFile, SignatureFile,
    Statement,
};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::{console, input};

const EXPECTED: &str = "key or signature";

#[derive(Args)]
pub(crate) struct Arguments {
    /// A key or a signature file, or - for standard input
    file: PathBuf,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let binary = input::binary(&arguments.file, EXPECTED)?;
    let facts =
        facts(&binary).map_err(|error| Failure::parsing(&arguments.file, EXPECTED, error))?;
    if arguments.json {
        return console::print_json(&facts);
    }
    let mut rows = Vec::new();
    push_rows(&facts, &mut rows);
    console::print(console::table("<<", &rows))
}

fn facts(binary: &[u8]) -> Result<Value, Error> {
    let kind = FileKind::of(binary)?;
    let key_facts = |scheme: Scheme, fingerprint: Fingerprint| {
        json!({
            "kind": kind.to_string(),
            "scheme": scheme.name(),
            "status": scheme.status().to_string(),
            "fingerprint": fingerprint.to_string(),
        })
    };
    Ok(match kind {
        FileKind::Signature => {
            let file = SignatureFile::parse(binary)?;
            let mut facts = json!({ "kind": kind.to_string(), "verified": false });
            if file.newer_statements() > 0 {
                facts["statements_of_unknown_version"] = file.newer_statements().into();
            }
            facts["statements"] = file.statements().map(statement_facts).collect();
            facts
        }
        FileKind::PublicKey => {
            let key = PublicKeyFile::parse(binary)?;
            key_facts(key.scheme(), key.fingerprint())
        }
        _ => {
            let key = SecretKeyFile::parse(binary)?;
            let mut facts = key_facts(key.scheme(), key.fingerprint());
            facts["encrypted"] = key.is_encrypted().into();
            if let Some(unused) = key.unused_indices() {
                facts["next_index"] = unused.start.into();
                facts["signatures_left"] = (unused.end - unused.start).into();
            }
            facts
        }
    })
}

/// Anyone could have written the name, purpose and comment, so only `verify` shows them.
fn statement_facts(statement: Statement<'_>) -> Value {
    json!({
        "scheme": statement.scheme_name(),
        "fingerprint": statement.signer().to_string(),
        "digest_algorithm": statement.digest_algorithm().map_or("unknown", Digest::name),
        "digest": hex::encode(statement.digest()),
        "length": statement.length(),
        "counter": statement.counter(),
        "time": statement.time(),
        "signature_bytes": statement.signature().len(),
    })
}

fn push_rows(facts: &Value, rows: &mut Vec<Vec<String>>) {
    for (name, value) in facts.as_object().into_iter().flatten() {
        let text = match (name.as_str(), value) {
            (_, Value::Array(objects)) => {
                for object in objects {
                    rows.push(vec![String::new(); 2]);
                    push_rows(object, rows);
                }
                continue;
            }
            ("verified", _) => {
                "no; `petrel verify` checks it, and shows its name, purpose and comment".to_owned()
            }
            ("time", _) => console::date(value.as_u64().unwrap_or(0)),
            (_, Value::Bool(yes)) => if *yes { "yes" } else { "no" }.to_owned(),
            (_, Value::String(text)) => text.clone(),
            _ => value.to_string(),
        };
        rows.push(vec![name.replace('_', " "), text]);
    }
}
