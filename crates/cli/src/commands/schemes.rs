//! `petrel schemes`

use clap::Args;
use petrel_sig::Scheme;

use crate::console;
use crate::facts::SchemeFacts;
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
        return console::print_json(&Scheme::all().map(SchemeFacts::new).collect::<Vec<_>>());
    }
    let heading = ["scheme", "status", "level", "public key", "signature", "notes"]
        .map(String::from)
        .to_vec();
    let rows = Scheme::all().map(|scheme| {
        let note = match scheme.is_hybrid() && !scheme.is_composite() {
            true if scheme == Scheme::default() => {
                "the default: the above and Ed25519, both required"
            }
            true => "the above and Ed25519, both required",
            false => scheme.note(),
        };
        [&SchemeFacts::new(scheme).cells()[..], &[note.to_owned()]].concat()
    });
    let table = console::table("<<>>><", &[heading].into_iter().chain(rows).collect::<Vec<_>>());
    console::print(format_args!(
        "{table}\n\nThe level is the NIST level that a scheme aims at. Sizes are raw bytes, at most.\nResearch schemes are no standard, and have had little review."
    ))
}
