//! `petrel manifest`

mod merge;
mod request;
mod sign;
mod verify;

use clap::Subcommand;

use crate::failure::Outcome;
use crate::options::Global;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// List a directory, and sign the list
    Sign(sign::Arguments),
    /// Check a directory against its manifest, and name all that differs
    Verify(verify::Arguments),
    /// Write a small request, for a key elsewhere to sign a directory
    Request(request::Arguments),
    /// Put the signatures that answer such requests into a manifest
    Merge(merge::Arguments),
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::Sign(arguments) => sign::run(global, arguments),
        Command::Verify(arguments) => verify::run(global, arguments),
        Command::Request(arguments) => request::run(global, arguments),
        Command::Merge(arguments) => merge::run(global, arguments),
    }
}
