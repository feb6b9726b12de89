//! `petrel trust`

mod edit;
mod new;
mod sign;
mod update;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use petrel_sig::files::{Input, Output, OutputKind, Plan};
use petrel_sig::{PublicKeyFile, TrustDraft};

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, overwrite_key};
use crate::values;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write version 1 of a project's trust file
    New(new::Arguments),
    /// Write the next version, unsigned
    Edit(edit::Arguments),
    /// Show what a version changes, and sign it
    Sign(sign::Arguments),
    /// Replace your trust file with a newer one that its keys have signed
    Update(update::Arguments),
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::New(arguments) => new::run(global, arguments),
        Command::Edit(arguments) => edit::run(global, arguments),
        Command::Sign(arguments) => sign::run(global, arguments),
        Command::Update(arguments) => update::run(global, arguments),
    }
}

/// Seconds since 1970 UTC, or never.
#[derive(Clone, Copy)]
struct Expiry(Option<u64>);

fn expiry(time: &str) -> Result<Expiry, &'static str> {
    Ok(Expiry((time != "never").then(|| values::time(time)).transpose()?))
}

// What `new` and `edit` share.
#[derive(Args)]
struct DraftOptions {
    /// The exact path to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The RFC 3339 time from which it verifies nothing, or never
    #[arg(long, value_name = "TIME", value_parser = expiry)]
    expires: Option<Expiry>,
    /// Replace OUT if it exists, with any signatures in it; a key is never replaced
    #[arg(long)]
    force: bool,
}

impl DraftOptions {
    fn plan(&self, keys: &[PathBuf], held: Option<&Input>) -> Outcome<Output> {
        let keys: Vec<_> = keys.iter().map(Input::from).collect();
        let mut plan = Plan::reading(keys.iter().chain(held))?;
        Ok(plan.output(&self.output, OutputKind::TrustFile, overwrite_key(self.force))?)
    }

    fn set_expiry(&self, draft: &mut TrustDraft) -> Outcome {
        Ok(self.expires.map_or(Ok(()), |Expiry(time)| draft.expires(time).map(drop))?)
    }
}

/// Adds the public key at `path`, whose owner is the file's stem.
fn add(draft: &mut TrustDraft, path: &Path, frontend: &Frontend<'_>) -> Outcome {
    let key = PublicKeyFile::open(path, frontend)?;
    let added = draft.add(&path.file_stem().unwrap_or_default().to_string_lossy(), key);
    Ok(added.map(drop).map_err(|error| error.at(path))?)
}
