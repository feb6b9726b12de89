//! `petrel trust`

mod edit;
mod new;
mod sign;
mod update;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::{Args, Subcommand};
use petrel_sig::files::{Input, Output, OutputKind, Plan};
use petrel_sig::{PublicKeyFile, TrustDraft};

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, overwrite_key};
use crate::values;

#[derive(Subcommand)]
#[command(defer = true)]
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

/// A number of seconds, or never.
#[derive(Clone, Copy)]
struct Limit(Option<u64>);

/// Parses a time, or a duration from now, into seconds since 1970 UTC.
fn expiry(text: &str) -> Result<Limit, &'static str> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let time =
        || values::time(text).or_else(|_| values::age(text).map(|age| now.saturating_add(age)));
    let time = (text != "never").then(time).transpose();
    time.map(Limit).map_err(|_| "give a duration such as 1year, an RFC 3339 time such as 2028-01-31T00:00:00Z, or never")
}

fn max_age(text: &str) -> Result<Limit, &'static str> {
    Ok(Limit((text != "never").then(|| values::age(text)).transpose()?))
}

fn assignment(argument: &str) -> Result<(String, String), &'static str> {
    let (owner, value) = argument.split_once('=').ok_or("= must follow the owner")?;
    Ok((owner.to_owned(), value.to_owned()))
}

// What `new` and `edit` share.
#[derive(Args)]
struct DraftOptions {
    /// The exact path to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Keep the owner's key to these purposes, where file is that of releases and trust that of
    /// updates; OWNER= lifts the limit; repeatable
    #[arg(long, value_name = "OWNER=P,P", value_parser = assignment)]
    purposes: Vec<(String, String)>,
    /// Have verifiers refuse a release that was signed longer ago than this, such as 90d, or never
    #[arg(long, value_name = "AGE", value_parser = max_age)]
    max_age: Option<Limit>,
    /// Have verifiers refuse a counter below N, which withdraws older releases
    #[arg(long, value_name = "N")]
    min_counter: Option<u64>,
    /// Have verifiers refuse what was signed without -p, for good, as every new trust file does
    #[arg(long)]
    require_project: bool,
    /// When it stops verifying anything: a duration from now, an RFC 3339 time, or never
    #[arg(long, value_name = "TIME", value_parser = expiry)]
    expires: Option<Limit>,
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

    /// Sets the rules, once `draft` has its keys.
    fn apply(&self, draft: &mut TrustDraft) -> Result<(), petrel_sig::Error> {
        for (owner, purposes) in &self.purposes {
            draft.purposes(owner, &purposes.split_terminator(',').collect::<Vec<_>>())?;
        }
        if let Some(Limit(age)) = self.max_age {
            draft.max_age(age);
        }
        if let Some(counter) = self.min_counter {
            draft.min_counter(counter);
        }
        if self.require_project {
            draft.require_project();
        }
        self.expires.map_or(Ok(()), |Limit(time)| draft.expires(time).map(drop))
    }
}

/// Adds the public key at `path`, whose owner is the file's stem.
fn add(draft: &mut TrustDraft, path: &Path, frontend: &Frontend<'_>) -> Outcome {
    let key = PublicKeyFile::open(path, frontend)?;
    let added = draft.add(&path.file_stem().unwrap_or_default().to_string_lossy(), key);
    Ok(added.map(drop).map_err(|error| error.at(path))?)
}
