//! `petrel manifest merge`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::text::shown;

use crate::failure::{Outcome, without_force};
use crate::frontend::Frontend;
use crate::options::{Global, ListOptions};
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel manifest merge dist dist.pqsig -o dist.manifest")]
pub(crate) struct Arguments {
    /// The directory that was signed
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Signatures that answer requests for DIR
    #[arg(required = true, value_name = "SIG", value_parser = input())]
    signatures: Vec<Input>,
    /// The manifest to add them to, which is made if need be, or -
    #[arg(short, long, value_name = "MANIFEST")]
    output: PathBuf,
    #[command(flatten)]
    list: ListOptions,
}

pub(super) fn run(
    global: &Global,
    Arguments { directory, signatures, output, list }: &Arguments,
) -> Outcome {
    let selection = list.selection()?;
    let signatures = &crate::many::expanded(signatures);
    let output = Plan::reading(signatures)?
        .output(output, OutputKind::Manifest, Overwrite::Alike)
        .map_err(without_force)?;
    petrel_sig::merge_into_manifest(
        directory,
        &selection,
        signatures,
        &output,
        &Frontend::new(global),
    )?;
    let output = shown(output.path());
    global.inform(format_args!("Merged into {output}; `petrel manifest verify` checks the result"));
    Ok(())
}
