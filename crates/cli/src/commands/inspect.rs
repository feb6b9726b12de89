//! `petrel inspect`

use clap::Args;
use petrel_sig::files::Input;
use petrel_sig::frontend::AnyFile;

use crate::console;
use crate::facts::FileFacts;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel inspect release.pub")]
pub(crate) struct Arguments {
    /// A key, its flash form, a signature, manifest, trust file or request, or - for standard input
    #[arg(value_parser = input())]
    file: Input,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(global: &Global, Arguments { file, json }: &Arguments) -> Outcome {
    let facts = FileFacts::new(&AnyFile::open(file, &Frontend::new(global))?);
    if *json { console::print_json(&facts) } else { console::print(console::facts_table(&facts)?) }
}
