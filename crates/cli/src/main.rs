//! The `petrel` command: arguments, prompts and messages. All cryptography is in `petrel-sig`.

mod arguments;
mod chart;
mod claims;
mod commands;
mod console;
mod cosigning;
mod failure;
mod input;
mod keys;
mod many;
mod no_entropy;
mod output;
mod passphrase;
mod trust;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command, KeyCommand};
use crate::commands::{
    compare, inspect, key, keygen, manifest, merge, request, schemes, shell, sign, state, verify,
};
use crate::failure::Outcome;

fn main() -> ExitCode {
    match no_entropy::as_failure(|| run(Arguments::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::from(failure.code as u8)
        }
    }
}

fn run(Arguments { global, command }: Arguments) -> Outcome {
    match command {
        Command::Keygen(arguments) => keygen::run(&global, &arguments),
        Command::Sign(arguments) => sign::run(&global, &arguments),
        Command::Verify(arguments) => verify::run(&global, &arguments),
        Command::Manifest(command) => manifest::run(&global, &command),
        Command::Request(arguments) => request::run(&global, &arguments),
        Command::Merge(arguments) => merge::run(&global, &arguments),
        Command::Completions(arguments) => shell::completions(&arguments),
        Command::Man(arguments) => shell::man(&global, &arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Schemes(arguments) => schemes::run(&arguments),
        Command::Compare(arguments) => compare::run(&global, &arguments),
        Command::Key(KeyCommand::Import(arguments)) => key::import(&global, &arguments),
        Command::Key(KeyCommand::Export(arguments)) => key::export(&global, &arguments),
        Command::Key(KeyCommand::Passphrase(arguments)) => key::passphrase(&global, &arguments),
        Command::Key(KeyCommand::Public(arguments)) => key::public(&global, &arguments),
        Command::Key(KeyCommand::Precompute(arguments)) => key::precompute(&global, &arguments),
        Command::Key(KeyCommand::Advance(arguments)) => state::advance(&global, &arguments),
        Command::Key(KeyCommand::Adopt(arguments)) => state::adopt(&global, &arguments),
        Command::Key(KeyCommand::Split(arguments)) => state::split(&global, &arguments),
    }
}
