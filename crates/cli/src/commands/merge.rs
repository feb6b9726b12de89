//! `petrel merge`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::text::shown;

use crate::failure::{Outcome, without_force};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel merge second.pqsig third.pqsig -o app.tar.gz.pqsig")]
pub(crate) struct Arguments {
    /// Signatures of one file, made apart
    #[arg(required = true, value_name = "SIG", value_parser = input())]
    signatures: Vec<Input>,
    /// The signature file to add them to, which is made if need be, or -
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Leave the text armour off
    #[arg(long)]
    binary: bool,
}

pub(crate) fn run(
    global: &Global,
    Arguments { signatures, output, binary }: &Arguments,
) -> Outcome {
    let signatures = &crate::many::expanded(signatures);
    let output = Plan::reading(signatures)?
        .output(output, OutputKind::Signature, Overwrite::Alike)
        .map_err(without_force)?;
    petrel_sig::merge_files(signatures, &output, *binary, &Frontend::new(global))?;
    let output = shown(output.path());
    global.inform(format_args!("Merged into {output}; `petrel verify` checks the result"));
    Ok(())
}
