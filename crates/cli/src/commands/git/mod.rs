//! `petrel git`, and the program that git calls.

pub(crate) mod program;
mod setup;
mod work_tree;

use std::ffi::OsStr;
use std::process::{self, Stdio};

use clap::Subcommand;
use petrel_sig::frontend::text::escaped;

use crate::failure::{Code, Failure, Outcome};
use crate::options::Global;

/// The setting that names whom a repository trusts.
const TRUST_SETTING: &str = "petrel.trust";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Have the current repository sign and verify its commits and tags with Petrel
    Setup(setup::Arguments),
}

pub(crate) fn run(global: &Global, Command::Setup(arguments): &Command) -> Outcome {
    setup::run(global, arguments)
}

/// Runs git, and gives what it prints, without the last line feed. If git fails in silence, as it
/// does for a setting that is not there, that is `None`.
fn git(arguments: &[&dyn AsRef<OsStr>], next_step: &str) -> Outcome<Option<String>> {
    let output = process::Command::new("git").args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| {
        Failure::new(Code::File, format_args!("cannot run git: {error}"), "install it")
    })?;
    let line = String::from_utf8_lossy(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout));
    match (output.status.success(), output.stderr.trim_ascii()) {
        (true, _) => Ok(Some(line.into())),
        (false, []) => Ok(None),
        (false, said) => {
            Err(Failure::new(Code::File, format_args!("git says: {}", escaped(said)), next_step))
        }
    }
}
