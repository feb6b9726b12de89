//! `petrel schemes`

use clap::Args;
use petrel_sig::Scheme;
use serde_json::{Value, json};

use crate::console;
use crate::failure::Outcome;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel schemes --json")]
pub(crate) struct Arguments {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    if arguments.json {
        return console::print_json(&Scheme::all().map(facts).collect());
    }
    let heading =
        ["scheme", "status", "public key", "signature", "notes"].map(String::from).to_vec();
    let rows = Scheme::all().map(|scheme| {
        let note = match scheme.is_hybrid() {
            true if scheme == Scheme::default() => {
                "the default: the above and Ed25519, both required"
            }
            true => "the above and Ed25519, both required",
            false => scheme.note(),
        };
        [&cells(scheme)[..], &[note.to_owned()]].concat()
    });
    let table = console::table("<<>><", &[heading].into_iter().chain(rows).collect::<Vec<_>>());
    console::print(format_args!(
        "{table}\n\nSizes are raw bytes, at most. Research schemes are no standard, and have had little review."
    ))
}

/// The name, status and sizes, as the first cells of a row.
pub(super) fn cells(scheme: Scheme) -> [String; 4] {
    [
        scheme.to_string(),
        scheme.status().to_string(),
        scheme.public_key_bytes().to_string(),
        scheme.signature_bytes().to_string(),
    ]
}

pub(super) fn facts(scheme: Scheme) -> Value {
    json!({
        "name": scheme.name(),
        "status": scheme.status().to_string(),
        "stateful": scheme.is_stateful(),
        "hybrid": scheme.is_hybrid(),
        "default": scheme == Scheme::default(),
        "public_key_bytes": scheme.public_key_bytes(),
        "signature_bytes": scheme.signature_bytes(),
        "digest": scheme.digest().name(),
        "note": scheme.note(),
    })
}
