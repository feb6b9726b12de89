//! `petrel manifest request`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::Request;
use petrel_sig::files::{Input, OutputKind, Plan};

use crate::commands::request;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, ListOptions, ProjectOption, overwrite};
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:
  petrel manifest request dist -p app.trust -s dist.manifest -o dist.pqreq
  petrel sign -k offline.key --request dist.pqreq             # where the key is
  petrel manifest merge dist dist.pqsig -o dist.manifest")]
pub(crate) struct Arguments {
    /// The directory to have signed
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Ask to co-sign this manifest, if DIR matches its list
    #[arg(short, long, value_name = "MANIFEST", value_parser = input())]
    signature: Option<Input>,
    /// Write the request here, outside DIR, or to -
    #[arg(short, long, value_name = "REQUEST")]
    output: PathBuf,
    #[command(flatten)]
    claims: ClaimOptions,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    list: ListOptions,
    /// Replace REQUEST even if it is not a request; a key is never replaced
    #[arg(long)]
    force: bool,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { directory, signature: manifest, output, claims, project, list, force } =
        arguments;
    let selection = list.selection()?;
    let (options, frontend) = (claims.checked(1)?.selection(&selection), &Frontend::new(global));
    let mut plan = Plan::reading(manifest.iter().chain(&project.trust))?;
    let output = plan.output(output, OutputKind::Request, overwrite(*force))?;
    let project = project.open(global)?;
    let options = project.apply(options);
    let request = Request::of_directory(directory, manifest.as_ref(), &output, &options, frontend)?;
    request::write(global, &output, &request)
}
