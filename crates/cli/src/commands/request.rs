//! `petrel request`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::Request;
use petrel_sig::files::{Input, Output, OutputKind, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::with_suffix;

use crate::console;
use crate::facts::RequestFacts;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, overwrite};
use crate::values::input;

pub(super) const EXTENSION: &str = "pqreq";

#[derive(Args)]
#[command(after_help = "Example:
  petrel request --counter 12 disk.img                    # where the file is
  petrel sign -k offline.key --request disk.img.pqreq     # where the key is
  petrel verify -p offline.pub disk.img                   # with disk.img.pqsig brought back")]
pub(crate) struct Arguments {
    /// The file to have signed, or - for standard input
    #[arg(value_parser = input())]
    file: Input,
    /// Write the request here, or to - [default: FILE.pqreq]
    #[arg(short, long, value_name = "REQUEST")]
    output: Option<PathBuf>,
    #[command(flatten)]
    claims: ClaimOptions,
    /// Replace REQUEST even if it is not a request; a key is never replaced
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { file, output, claims, force } = arguments;
    let options = claims.checked(1)?;
    let path = file.path();
    let beside = || if file.is_stdin() { path.into() } else { with_suffix(path, EXTENSION) };
    let destination = output.clone().unwrap_or_else(beside);
    let output =
        Plan::reading([file])?.output(&destination, OutputKind::Request, overwrite(*force))?;
    write(global, &output, &Request::of_file(file, &output, &options, &Frontend::new(global))?)
}

/// Writes a request, and shows its digest, so that the signer can confirm that over another
/// channel.
pub(super) fn write(global: &Global, output: &Output, request: &Request) -> Outcome {
    let facts = console::facts_table(&RequestFacts::new(request))?;
    output.write(request.to_text().as_bytes(), &Frontend::new(global))?;
    global.inform(format_args!("Wrote the request {}\n{facts}", shown(output.path())));
    Ok(())
}
