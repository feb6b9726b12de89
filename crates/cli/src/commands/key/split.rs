//! `petrel key split`

use std::num::NonZeroU64;

use clap::Args;
use petrel_sig::files::{Input, OutputKind};

use super::report;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, KeyOutput};
use crate::passphrase::OldAndNew;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "OUT keeps the passphrase of KEY unless it is given another.

Example:
  petrel key split release.key 100 -o builder.key
  petrel key adopt builder.key      (on the second signer's machine)")]
pub(crate) struct Arguments {
    /// The stateful secret key
    #[arg(value_parser = input())]
    key: Input,
    /// How many indices to hand over
    #[arg(value_name = "N")]
    count: NonZeroU64,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrases: OldAndNew,
}

pub(super) fn run(
    global: &Global,
    Arguments { key, count, output, passphrases }: &Arguments,
) -> Outcome {
    let output = output.plan(passphrases.files().chain([key]), OutputKind::SecretKey)?;
    let frontend = &Frontend::with_passphrase(global, &passphrases.old);
    let whole = frontend.unlock(key)?;
    let new = passphrases.given(output.path(), whole.file())?;
    whole.split(
        *count,
        &output,
        new.as_ref().map_or(whole.passphrase(), |new| new.bytes()),
        frontend,
    )?;
    report::written(global, "secret", whole.file().fingerprint(), &output);
    global.inform(format_args!(
        "It has {count} signatures. Move it and its .tree file to the second signer, who runs `petrel key adopt`"
    ));
    report::indices(global, key, whole.unused(frontend)?);
    Ok(())
}
