//! `petrel image`

mod sign;
mod verify;

use clap::Subcommand;

use crate::failure::Outcome;
use crate::options::Global;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Add a signature to an image from imgtool
    Sign(sign::Arguments),
    /// Check an image against the signature in it
    Verify(verify::Arguments),
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::Sign(arguments) => sign::run(global, arguments),
        Command::Verify(arguments) => verify::run(global, arguments),
    }
}
