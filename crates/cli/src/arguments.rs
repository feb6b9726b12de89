//! The command line. Each command defines its own arguments beside its code.

use std::env;
use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use petrel_sig::Error;
use petrel_sig::frontend::{Cause, text};

use crate::commands::{
    compare, completions, cosign, git, image, inspect, key, keygen, man, manifest, merge, request,
    schemes, sign, trust, verify,
};
use crate::failure::{Code, Failure, Outcome};
use crate::options::Global;
use crate::signals;

const AFTER_HELP: &str = "\
Examples:
  petrel keygen -o release
  petrel sign -k release.key app.tar.gz
  petrel verify -p release.pub app.tar.gz

Exit codes:
  0  all that was asked succeeded
  1  a signature is invalid or fails the policy
  2  wrong usage
  3  a file is missing, unreadable, unwritable or malformed
  4  the key may not be used";

/// Post-quantum signatures for files, releases and firmware. Petrel is unaudited.
#[derive(Parser)]
#[command(name = "petrel", bin_name = "petrel", version, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

// Building every command's arguments would slow the start of each.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Make a key pair
    Keygen(keygen::Arguments),
    /// Sign files
    Sign(sign::Arguments),
    /// Add your signature to a signature file or a manifest, without the files
    Cosign(cosign::Arguments),
    /// Check files against their signatures, or against a manifest
    Verify(verify::Arguments),
    /// Sign and verify whole directories
    #[command(subcommand)]
    Manifest(manifest::Command),
    /// Keep a project's keys and threshold in one file, with signed updates
    #[command(subcommand)]
    Trust(trust::Command),
    /// Sign and verify commits and tags
    #[command(subcommand)]
    Git(git::Command),
    /// Sign and verify MCUboot images
    #[command(subcommand)]
    Image(image::Command),
    /// Write a small request, for a key elsewhere to sign a file
    Request(request::Arguments),
    /// Join co-signers' signatures of one file, manifest or trust file
    Merge(merge::Arguments),
    /// Convert, protect and move keys
    #[command(subcommand)]
    Key(key::Command),
    /// Describe any Petrel file, without verifying it
    Inspect(inspect::Arguments),
    /// List the signature schemes
    Schemes(schemes::Arguments),
    /// Show the sizes and times of each scheme, with throwaway keys
    Compare(compare::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Write the manual pages
    Man(man::Arguments),
}

impl Arguments {
    pub(crate) fn run(self) -> Outcome {
        // A thread would add a tenth to a small verification, which starts it only for a counter
        // file or a passphrase.
        if !matches!(self.command, Command::Verify(_)) {
            signals::end_between_writes();
        }
        let global = &self.global;
        match &self.command {
            Command::Keygen(arguments) => keygen::run(global, arguments),
            Command::Sign(arguments) => sign::run(global, arguments),
            Command::Cosign(arguments) => cosign::run(global, arguments),
            Command::Verify(arguments) => verify::run(global, arguments),
            Command::Manifest(command) => manifest::run(global, command),
            Command::Trust(command) => trust::run(global, command),
            Command::Git(command) => git::run(global, command),
            Command::Image(command) => image::run(global, command),
            Command::Request(arguments) => request::run(global, arguments),
            Command::Merge(arguments) => merge::run(global, arguments),
            Command::Key(command) => key::run(global, command),
            Command::Inspect(arguments) => inspect::run(global, arguments),
            Command::Schemes(arguments) => schemes::run(arguments),
            Command::Compare(arguments) => compare::run(global, arguments),
            Command::Completions(arguments) => completions::run(arguments, Self::command()),
            Command::Man(arguments) => man::run(global, arguments, Self::command()),
        }
    }
}

/// Parses the command line. Help and usage errors end the process.
pub(crate) fn parse() -> Outcome<Arguments> {
    let error = match Arguments::try_parse() {
        Ok(arguments) => return Ok(arguments),
        Err(error) => error,
    };
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let is_among = |word: &OsString, known: &[&str]| known.iter().any(|known| word == known);
    match error.kind() {
        // `verify` with a stray -V, -h or --help must not exit with 0, which a script would take
        // for a valid signature.
        ErrorKind::DisplayVersion
            if words.len() > 1 || !is_among(&words[0], &["-V", "--version"]) =>
        {
            let cause = "-V prints the version, and takes nothing else";
            Err(Failure::usage(cause, "to check a file, run `petrel verify -p NAME.pub FILE`"))
        }
        ErrorKind::DisplayHelp
            if words.iter().any(|word| word == "verify")
                && !words.iter().all(|word| {
                    is_among(word, &["git", "image", "manifest", "verify", "help", "-h", "--help"])
                }) =>
        {
            _ = error.print();
            Err(Failure::usage(
                "nothing was verified",
                "put -- before names that start with a dash",
            ))
        }
        ErrorKind::DisplayVersion | ErrorKind::DisplayHelp => error.exit(),
        _ if words.iter().any(|word| text::holds_key(word.as_encoded_bytes())) => {
            Err(Failure { code: Code::Usage, ..Error::from(Cause::KeyAsPath).into() })
        }
        _ => {
            // Clap's message quotes the arguments, so it is produced again from their escaped
            // forms.
            let escaped =
                env::args_os().map(|word| text::escaped(word.as_encoded_bytes()).to_string());
            let safe = Arguments::try_parse_from(escaped).err();
            safe.filter(clap::Error::use_stderr).unwrap_or(clap::Error::new(error.kind())).exit()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A deferred command takes the doc comment of any `Args` in it as its own description. So those
    /// have plain comments.
    #[test]
    fn no_doc_comment_of_arguments_replaces_a_commands_description() {
        fn compare(declared: &clap::Command, built: &clap::Command) {
            assert_eq!(built.get_about(), declared.get_about(), "{}", built.get_name());
            declared
                .get_subcommands()
                .zip(built.get_subcommands())
                .for_each(|(a, b)| compare(a, b));
        }
        let mut built = Arguments::command();
        built.build();
        compare(&Arguments::command(), &built);
    }
}
