//! `petrel manifest sign`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::LockedKey;
use petrel_sig::files::{Input, OutputKind, Plan};
use petrel_sig::frontend::text::shown;

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, JoinOptions, ListOptions, ProjectOption, overwrite};
use crate::passphrase::Existing;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel manifest sign dist -k release.key -o dist.manifest
  petrel manifest sign dist -k ci.key -p app.trust --counter 20 -o app.manifest")]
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
    project: ProjectOption,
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
    let Arguments { directory, key, output, claims, project, list, joining, force, passphrase } =
        arguments;
    let selection = list.selection()?;
    let options = claims.checked(1)?.selection(&selection);
    let mut plan = Plan::reading(passphrase.file().into_iter().chain([key]))?;
    let output = plan.output(output, OutputKind::Manifest, overwrite(*force))?;
    let output = joining.apply(output)?;
    plan.directory(directory, &selection)?;
    Plan::reading(passphrase.file().into_iter().chain([key]).chain(&project.trust))?;
    let project = project.open(global)?;
    let options = project.apply(options);
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let locked = LockedKey::open(key, frontend)?;
    options.check_signer(locked.fingerprint(), &output)?;
    let signer = locked.unlock(global.insecure(), frontend)?.signer(frontend)?;
    signer.check_not_exhausted()?;
    let entries = signer.sign_directory(directory, &output, &options, frontend)?;
    let quorum = frontend.quorum_of(output.path());
    let (directory, output) = (shown(directory), shown(output.path()));
    global.inform(format_args!("Signed {directory} in {output}; entries: {entries}{quorum}"));
    signer.review(frontend);
    Ok(())
}
