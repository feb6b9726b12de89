//! `petrel git`, and the program that git calls.

pub(crate) mod program;
mod setup;
mod verify;
mod work_tree;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{self, Stdio};

use clap::Subcommand;
use petrel_sig::frontend::text::escaped;
use petrel_sig::{Insecure, TrustStore};

use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use work_tree::WorkTrees;

/// The setting that names whom a repository trusts.
const TRUST_SETTING: &str = "petrel.trust";

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Have the current repository sign and verify its commits and tags with Petrel
    Setup(setup::Arguments),
    /// Check that every commit of a range has a good Petrel signature
    Verify(verify::Arguments),
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::Setup(arguments) => setup::run(global, arguments),
        Command::Verify(arguments) => verify::run(global, arguments),
    }
}

const SET_TRUST: &str = "run `petrel git setup -p TRUST`";

/// The path in the repository's setting, if it has one.
fn trust_setting() -> Outcome<Option<PathBuf>> {
    Ok(git(&[&"config", &"--type=path", &"--get", &TRUST_SETTING], SET_TRUST)?.map(PathBuf::from))
}

/// The keys in the `given` files, or else in those of the repository's setting. A commit could
/// change any that lie in the work tree, so those are refused.
fn trusted_keys(
    given: &[PathBuf],
    insecure: Insecure,
    frontend: &Frontend<'_>,
) -> Outcome<TrustStore> {
    let not_set =
        || Failure::new(Code::File, format_args!("{TRUST_SETTING} is not set"), SET_TRUST);
    let paths = match given {
        [] => &[trust_setting()?.ok_or_else(not_set)?],
        given => given,
    };
    let work_trees = WorkTrees::all("run this in a git repository")?;
    paths.iter().try_for_each(|path| work_trees.refuse_trust(path))?;
    Ok(TrustStore::open(paths, insecure, frontend)?)
}

fn cannot_run_git(error: std::io::Error) -> Failure {
    Failure::new(Code::File, format_args!("cannot run git: {error}"), "install it")
}

/// Runs git, and gives what it prints, without the last line feed. If git fails in silence, as it
/// does for a setting that is not there, that is `None`.
fn git(arguments: &[&dyn AsRef<OsStr>], next_step: &str) -> Outcome<Option<String>> {
    let output = process::Command::new("git").args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(cannot_run_git)?;
    let line = String::from_utf8_lossy(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout));
    match (output.status.success(), output.stderr.trim_ascii()) {
        (true, _) => Ok(Some(line.into())),
        (false, []) => Ok(None),
        (false, said) => {
            Err(Failure::new(Code::File, format_args!("git says: {}", escaped(said)), next_step))
        }
    }
}
