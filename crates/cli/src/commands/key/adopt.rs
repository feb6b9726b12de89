//! `petrel key adopt`

use clap::Args;
use petrel_sig::files::Input;

use super::report;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key adopt release.key")]
pub(crate) struct Arguments {
    /// The stateful secret key
    #[arg(value_parser = input())]
    key: Input,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let frontend = &Frontend::with_passphrase(global, &arguments.passphrase);
    report::indices(global, &arguments.key, frontend.unlock(&arguments.key)?.adopt(frontend)?);
    Ok(())
}
