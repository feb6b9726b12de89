//! `petrel completions` and `petrel man`, both from the command's own definition.

use std::fs;
use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::arguments::{Arguments, Global};
use crate::console::{self, shown};
use crate::failure::{Failure, Outcome};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel completions bash > ~/.local/share/bash-completion/completions/petrel
  petrel completions fish > ~/.config/fish/completions/petrel.fish")]
pub(crate) struct Completions {
    /// The shell to print a script for
    shell: Shell,
}

#[derive(Args)]
#[command(after_help = "Example:\n  petrel man ~/.local/share/man/man1")]
pub(crate) struct Man {
    /// Where to write a page for each command; it is made if need be
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub(crate) fn completions(arguments: &Completions) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "petrel", &mut script);
    console::to_stdout(&script)
}

pub(crate) fn man(global: &Global, Man { directory }: &Man) -> Outcome {
    fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(Arguments::command(), directory))
        .map_err(|error| Failure::writing(directory, &error))?;
    console::inform(global, format_args!("Wrote the manual pages in {}", shown(directory)));
    Ok(())
}
