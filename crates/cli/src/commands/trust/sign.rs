//! `petrel trust sign`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::{LockedKey, TrustFile};

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::input;
use crate::{console, quorum, terminal};

#[derive(Args)]
#[command(
    after_help = "It shows the file's lines, and asks. The `was` and `now` lines are the changes.

Example:
  petrel trust sign app-2.trust -k alice.key"
)]
pub(crate) struct Arguments {
    /// The version to add a signature to
    #[arg(value_name = "NEXT")]
    next: PathBuf,
    /// The secret key
    #[arg(short, long, value_name = "NAME.key", value_parser = input())]
    key: Input,
    /// Sign without asking
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(
    global: &Global,
    Arguments { next, key, yes, passphrase }: &Arguments,
) -> Outcome {
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let mut plan = Plan::reading(passphrase.file().into_iter().chain([key]))?;
    let file = TrustFile::open(next, frontend)?;
    let output = plan.file(next, OutputKind::TrustFile, Overwrite::Intact)?;
    let locked = LockedKey::open(key, frontend)?;
    file.check_signer(locked.fingerprint()).map_err(|error| error.at(next))?;
    if !(*yes && global.quiet) {
        // The `was` and `now` lines cannot be checked without the previous version, so all the
        // rules are shown before them.
        let lines: Vec<_> = file.rules().chain(file.changes().iter().cloned()).collect();
        console::print(format_args!(
            "version {} of {}:\n  {}",
            file.version(),
            file.project(),
            lines.join("\n  ")
        ))?;
    }
    terminal::approve(next, *yes)?;
    let signer = locked.unlock(global.insecure(), frontend)?.signer(frontend)?;
    signer.check_not_exhausted()?;
    signer.sign_trust_file(&file, &output, frontend)?;
    let quorums = quorum::of_update(&TrustFile::open(next, frontend)?);
    global.inform(format_args!("Signed {}{quorums}", shown(next)));
    signer.review(frontend);
    Ok(())
}
