//! `petrel manifest sign`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Plan};
use petrel_sig::frontend::text::shown;

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, JoinOptions, ListOptions, overwrite};
use crate::passphrase::Existing;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel manifest sign dist -k first.key -o dist.manifest --counter 20
  petrel manifest sign dist -k second.key -o dist.manifest --counter 20")]
pub(crate) struct Arguments {
    /// The directory to sign
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The secret key
    #[arg(short, long, value_name = "NAME.key", value_parser = input())]
    key: Input,
    /// Write the manifest here, or to -; it may lie inside DIR
    #[arg(short, long, value_name = "MANIFEST")]
    output: PathBuf,
    #[command(flatten)]
    claims: ClaimOptions,
    #[command(flatten)]
    list: ListOptions,
    #[command(flatten)]
    joining: JoinOptions,
    /// Replace MANIFEST even if it is not one; a key is never replaced
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { directory, key, output, claims, list, joining, force, passphrase } = arguments;
    let selection = list.selection()?;
    let options = claims.checked(1)?.selection(&selection);
    let mut plan = Plan::reading(passphrase.file().into_iter().chain([key]))?;
    let output = plan.output(output, OutputKind::Manifest, overwrite(*force))?;
    let output = joining.apply(output)?;
    plan.directory(directory, &selection)?;
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let signer = frontend.unlock(key)?.signer(frontend)?;
    signer.check_not_exhausted()?;
    let entries = signer.sign_directory(directory, &output, &options, frontend)?;
    let (directory, output) = (shown(directory), shown(output.path()));
    global.inform(format_args!("Signed {directory} in {output}; entries: {entries}"));
    signer.review(frontend);
    Ok(())
}
