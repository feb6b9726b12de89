//! `petrel merge`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::TrustFile;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::text::shown;

use crate::failure::{Outcome, without_force};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::quorum;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel merge second.pqsig third.pqsig -o app.tar.gz.pqsig
  petrel merge from-alice.trust from-bob.trust -o app-2.trust")]
pub(crate) struct Arguments {
    /// Signatures of one file or manifest, or copies of a manifest or a trust file, signed apart
    #[arg(required = true, value_name = "SIG", value_parser = input())]
    signatures: Vec<Input>,
    /// The file to add them to, which is made if need be, or -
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
    let mut plan = Plan::reading(signatures)?;
    if signatures.iter().any(Input::is_trust_file) && !binary {
        let output =
            plan.output(output, OutputKind::TrustFile, Overwrite::Intact).map_err(without_force)?;
        let joined = TrustFile::merge_files(signatures, &output, &Frontend::new(global))?;
        global.inform(format_args!(
            "Merged into {}{}",
            shown(output.path()),
            quorum::of_update(&joined)
        ));
        return Ok(());
    }
    let is_of_manifest =
        signatures.iter().chain([&output.into()]).any(Input::is_manifest) && !binary;
    let kind = if is_of_manifest { OutputKind::Manifest } else { OutputKind::Signature };
    let output = plan.output(output, kind, Overwrite::Alike).map_err(without_force)?;
    match is_of_manifest {
        true => petrel_sig::merge_manifests(signatures, &output, &Frontend::new(global))?,
        false => petrel_sig::merge_files(signatures, &output, *binary, &Frontend::new(global))?,
    }
    let output = shown(output.path());
    global.inform(format_args!("Merged into {output}; `petrel verify` checks the result"));
    Ok(())
}
