//! `petrel inspect`

use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::manifest::SignedManifest;
use petrel_sig::{
    Digest, Error, FileKind, Fingerprint, PublicKeyFile, Request, Scheme, SecretKeyFile,
    SignatureFile, Statement, Zeroizing, armour, files,
};
use serde_json::{Value, json};

use super::request;
use crate::failure::{Failure, Outcome};
use crate::{console, input};

const EXPECTED: &str = "key or signature";

#[derive(Args)]
#[command(after_help = "Example:\n  petrel inspect release.pub")]
pub(crate) struct Arguments {
    /// A key, signature, manifest or request, or - for standard input
    file: PathBuf,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let path = &arguments.file;
    let bytes = Zeroizing::new(input::read_limited(path, largest_size(path))?);
    let facts = facts(&bytes).map_err(|error| Failure::parsing(path, EXPECTED, error))?;
    if arguments.json {
        console::print_json(&facts)
    } else {
        console::print(console::facts_table(&facts))
    }
}

/// Only a manifest may be larger than any key.
fn largest_size(path: &Path) -> u64 {
    if input::starts_as_manifest(path) { SignedManifest::LARGEST_FILE } else { files::LARGEST_FILE }
}

fn facts(stored: &[u8]) -> Result<Value, Error> {
    if SignedManifest::is_one(stored) {
        let manifest = SignedManifest::parse(stored)?;
        let facts =
            json!({ "kind": "manifest", "entries": manifest.unverified_list()?.entry_count() });
        return Ok(with_statements(facts, manifest.signatures()));
    }
    let binary = &armour::decode(stored)?;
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
            with_statements(json!({ "kind": kind.to_string() }), SignatureFile::parse(binary)?)
        }
        FileKind::Request => request::facts(&Request::parse(binary)?),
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

fn with_statements(mut facts: Value, file: SignatureFile<'_>) -> Value {
    facts["verified"] = false.into();
    if file.newer_statements() > 0 {
        facts["statements_of_unknown_version"] = file.newer_statements().into();
    }
    facts["statements"] = file.statements().map(statement_facts).collect();
    facts
}

/// Anyone could have written the name, purpose and comment, so only `verify` shows them.
fn statement_facts(statement: Statement<'_>) -> Value {
    json!({
        "scheme": statement.scheme_name(),
        "fingerprint": statement.signer().to_string(),
        "subject": statement.subject().name(),
    "digest_algorithm": statement.digest_algorithm().map_or("unknown", Digest::name),
        "digest": hex::encode(statement.digest()),
        "length": statement.length(),
        "counter": statement.counter(),
        "time": statement.time(),
        "signature_bytes": statement.signature().len(),
    })
}
