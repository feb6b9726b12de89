//! The command line. Each command defines its own arguments beside its code.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use petrel_sig::{Insecure, Scheme};

use crate::commands::{
    compare, inspect, key, keygen, manifest, merge, request, schemes, shell, sign, state, verify,
};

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
#[command(name = "petrel", version, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) global: Global,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Global {
    /// Make or trust keys of schemes whose signatures can be forged
    #[arg(long, global = true)]
    allow_insecure: bool,
    /// Print only errors, warnings and the data asked for
    #[arg(short, long, global = true)]
    pub(crate) quiet: bool,
}

impl Global {
    pub(crate) fn insecure(&self) -> Insecure {
        if self.allow_insecure { Insecure::Allow } else { Insecure::Refuse }
    }
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a key pair
    Keygen(keygen::Arguments),
    /// Sign files
    Sign(sign::Arguments),
    /// Check files against their signatures
    Verify(verify::Arguments),
    /// Sign and verify whole directories
    #[command(subcommand)]
    Manifest(manifest::Command),
    /// Write a small request, for a key on another machine to sign a file
    Request(request::Arguments),
    /// Join co-signers' signatures of one file
    Merge(merge::Arguments),
    /// Convert, protect and move keys
    #[command(subcommand)]
    Key(KeyCommand),
    /// Describe a key, signature, manifest or request, without verifying it
    Inspect(inspect::Arguments),
    /// List the signature schemes
    Schemes(schemes::Arguments),
    /// Sign and verify a file with throwaway keys of each scheme, and show sizes and times
    Compare(compare::Arguments),
    /// Print a completion script for a shell
    Completions(shell::Completions),
    /// Write the manual pages
    Man(shell::Man),
}

#[derive(Subcommand)]
pub(crate) enum KeyCommand {
    /// Make a key file from a key in another format
    Import(key::Import),
    /// Write a key in another format
    Export(key::Export),
    /// Set, change or remove the passphrase of a secret key
    Passphrase(key::Passphrase),
    /// Write the public key of a secret key
    Public(key::Public),
    /// Make a small secret key that verifies in place of a large wave-* public key
    Precompute(key::Precompute),
    /// Skip indices of a stateful key, such as those that a restored backup may have used
    Advance(state::Advance),
    /// Take a stateful key onto this machine, vouching that its file is the latest and only one in use
    Adopt(state::Adopt),
    /// Move some indices of a stateful key into a new key file, for a second signer
    Split(state::Split),
}

/// Where a command that writes one key puts it.
#[derive(Args)]
pub(crate) struct KeyOutput {
    /// The exact path to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    pub(crate) force: bool,
}

pub(crate) fn scheme(name: &str) -> Result<Scheme, String> {
    name.parse().map_err(|_| "no such scheme; `petrel schemes` lists them".to_owned())
}
