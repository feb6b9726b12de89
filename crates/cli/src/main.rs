//! The `petrel` command: arguments, prompts and messages. Every rule is in `petrel-sig`.

mod arguments;
mod askpass;
mod chart;
mod commands;
mod console;
mod facts;
mod failure;
mod frontend;
mod hints;
mod many;
mod options;
mod passphrase;
mod quorum;
mod rules;
mod signals;
mod tally;
mod terminal;
mod values;
mod verdict;

use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match commands::git::program::is_called() {
        true => {
            signals::end_between_writes();
            commands::git::program::run()
        }
        false => arguments::parse().and_then(arguments::Arguments::run),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            console::report(&failure);
            ExitCode::from(failure.code as u8)
        }
    }
}
