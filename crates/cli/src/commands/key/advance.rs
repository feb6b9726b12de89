//! `petrel key advance`

use clap::Args;
use petrel_sig::files::Input;

use super::report;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key advance release.key 100")]
pub(crate) struct Arguments {
    /// The stateful secret key
    #[arg(value_parser = input())]
    key: Input,
    /// How many indices to skip for good
    #[arg(value_name = "N")]
    count: u64,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let frontend = &Frontend::with_passphrase(global, &arguments.passphrase);
    let unused = frontend.unlock(&arguments.key)?.advance(arguments.count, frontend)?;
    report::indices(global, &arguments.key, unused);
    Ok(())
}
