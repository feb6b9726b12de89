//! `petrel key`

mod adopt;
mod advance;
mod export;
mod import;
mod link;
mod passphrase;
mod precompute;
mod public;
mod release;
mod report;
mod split;

use clap::Subcommand;

use crate::failure::Outcome;
use crate::options::Global;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Make a key file from a key in another format
    Import(import::Arguments),
    /// Make a key file for a key that stays in a token, an agent or a service
    Link(link::Arguments),
    /// Write a key in another format
    Export(export::Arguments),
    /// Set, change or remove the passphrase of a secret key
    Passphrase(passphrase::Arguments),
    /// Write the public key of a secret key
    Public(public::Arguments),
    /// Make a small secret key that verifies for a wave-* public key
    Precompute(precompute::Arguments),
    /// Skip indices of a stateful key, as after restoring a backup
    Advance(advance::Arguments),
    /// Sign with a stateful key here, vouching that no copy is in use
    Adopt(adopt::Arguments),
    /// Stop signing with a stateful key here, before it moves away
    Release(release::Arguments),
    /// Move some indices of a stateful key to a second signer
    Split(split::Arguments),
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::Import(arguments) => import::run(global, arguments),
        Command::Link(arguments) => link::run(global, arguments),
        Command::Export(arguments) => export::run(global, arguments),
        Command::Passphrase(arguments) => passphrase::run(global, arguments),
        Command::Public(arguments) => public::run(global, arguments),
        Command::Precompute(arguments) => precompute::run(global, arguments),
        Command::Advance(arguments) => advance::run(global, arguments),
        Command::Adopt(arguments) => adopt::run(global, arguments),
        Command::Release(arguments) => release::run(global, arguments),
        Command::Split(arguments) => split::run(global, arguments),
    }
}
