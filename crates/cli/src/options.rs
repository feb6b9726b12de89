//! The arguments that several commands share.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use petrel_sig::files::{Input, Output, OutputKind, Overwrite, Plan};
use petrel_sig::manifest::{Links, Selection};
use petrel_sig::{Digest, Insecure, SignOptions, TrustStore};

use crate::console;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::values::{digest, input};

#[derive(Args, Default)]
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

    /// Says what was done, unless `--quiet`.
    pub(crate) fn inform(&self, line: impl Display) {
        if !self.quiet {
            console::to_stderr(line);
        }
    }
}

/// What `--force` means for an output that is not a key.
pub(crate) fn overwrite(force: bool) -> Overwrite {
    if force { Overwrite::Force } else { Overwrite::Alike }
}

/// What `--force` means for a key.
pub(crate) fn overwrite_key(force: bool) -> Overwrite {
    if force { Overwrite::Force } else { Overwrite::Never }
}

// Where a command that writes one key puts it.
#[derive(Args)]
pub(crate) struct KeyOutput {
    /// The exact path to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    pub(crate) force: bool,
}

impl KeyOutput {
    /// Checks the output of a command that reads `inputs`.
    pub(crate) fn plan<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Input>,
        kind: OutputKind,
    ) -> Outcome<Output> {
        Ok(Plan::reading(inputs)?.output(&self.output, kind, overwrite_key(self.force))?)
    }
}

// What a signer says about a file or a directory.
#[derive(Args)]
#[group(id = "claims")]
pub(crate) struct ClaimOptions {
    /// The name to sign it under [default: its own]
    #[arg(long)]
    name: Option<OsString>,
    /// A line of text to sign with it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    comment: String,
    /// What the signature is for; a verifier must ask for the same [default: file]
    #[arg(long)]
    purpose: Option<String>,
    /// A number that rises with each release, so that verifiers can refuse older ones [default: 0,
    /// or what this key signed for the same bytes; with -p, that of the co-signers]
    #[arg(long, value_name = "N")]
    counter: Option<u64>,
    /// How to hash it [default: blake3, or sha512 with a key of the stronger schemes]
    #[arg(long, value_parser = digest())]
    pub(crate) digest: Option<Digest>,
}

impl ClaimOptions {
    /// Whether the user has given none of them.
    pub(crate) fn are_defaults(&self) -> bool {
        let Self { name, comment, purpose, counter, digest } = self;
        name.is_none()
            && comment.is_empty()
            && purpose.is_none()
            && counter.is_none()
            && digest.is_none()
    }

    /// Checks the claims for signing this many files or directories, before any work is done.
    pub(crate) fn checked(&self, subjects: usize) -> Outcome<SignOptions<'_>> {
        if self.name.is_some() && subjects > 1 {
            let cause = "--name names one file, but several are given";
            return Err(Failure::usage(cause, "leave out --name"));
        }
        let options = named(self.name.as_deref());
        let options = self.purpose.as_ref().map_or(options, |purpose| options.purpose(purpose));
        let options = self.counter.map_or(options, |counter| options.counter(counter));
        let options = options.comment(&self.comment);
        options.check()?;
        Ok(self.digest.map_or(options, |digest| options.digest(digest)))
    }
}

// The project that a signer signs for.
#[derive(Args)]
#[group(id = "project")]
pub(crate) struct ProjectOption {
    /// Sign for the project of this trust file: check the key, take the claims of the co-signers,
    /// and say who is still needed
    #[arg(short = 'p', long = "trust", value_name = "TRUST", value_parser = input())]
    pub(crate) trust: Option<Input>,
}

/// The trust file of a [`ProjectOption`], opened.
pub(crate) struct Project(pub(crate) Option<TrustStore>);

impl ProjectOption {
    pub(crate) fn open(&self, global: &Global) -> Outcome<Project> {
        Ok(Project(self.trust.as_ref().map(|trust| open_project(global, trust)).transpose()?))
    }
}

/// Opens the trust file that a signer signs under.
pub(crate) fn open_project(global: &Global, file: &Input) -> Outcome<TrustStore> {
    let frontend = &Frontend::new(global);
    let trust = TrustStore::open([file], global.insecure(), frontend)?;
    SignOptions::new().trust(&trust).check().map_err(|error| error.at(file.path()))?;
    trust.review(&petrel_sig::Policy::new(), frontend);
    Ok(trust)
}

impl Project {
    pub(crate) fn apply<'a>(&'a self, options: SignOptions<'a>) -> SignOptions<'a> {
        self.0.as_ref().map_or(options, |trust| options.trust(trust))
    }
}

/// The default options, with the `--name` that was given.
pub(crate) fn named(name: Option<&OsStr>) -> SignOptions<'_> {
    name.map_or(SignOptions::new(), |name| SignOptions::new().name(name.as_encoded_bytes()))
}

// What becomes of the statements that an output holds.
#[derive(Args)]
#[group(id = "joining")]
pub(crate) struct JoinOptions {
    /// Co-sign: refuse if the output's statements are about anything else
    #[arg(long)]
    append: bool,
    /// Start afresh; otherwise other keys' statements about the same bytes are kept
    #[arg(long, conflicts_with = "append")]
    replace: bool,
}

impl JoinOptions {
    pub(crate) fn apply(&self, output: Output) -> Outcome<Output> {
        Ok(match (self.append, self.replace) {
            (true, _) => output.appending()?,
            (_, true) => output.replacing(),
            _ => output,
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum LinkRule {
    /// Take each link to a regular file as that file
    Follow,
    /// Take a link as the text of its target, wherever that leads
    Text,
}

// What is listed or checked of a directory.
#[derive(Args)]
#[group(skip)]
pub(crate) struct ListOptions {
    /// Leave out what matches this gitignore pattern; verifying and co-signing still check all that
    /// is listed; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// How to take links [default: refuse one that leads out of DIR]
    #[arg(long, value_name = "HOW")]
    links: Option<LinkRule>,
    /// Require that the list has each file's execute bit, as a new one does on Unix
    #[arg(long)]
    modes: bool,
    /// Leave the execute bit out; a set-id bit is still refused
    #[arg(long, conflicts_with = "modes")]
    no_modes: bool,
}

impl ListOptions {
    pub(crate) fn selection(&self) -> Outcome<Selection> {
        let mut patterns = self.exclude.iter().map(String::as_str);
        let selection = patterns.try_fold(Selection::new(), Selection::exclude)?;
        let selection = selection.links(match self.links {
            None => Links::Inside,
            Some(LinkRule::Follow) => Links::Follow,
            Some(LinkRule::Text) => Links::Text,
        });
        Ok(if self.modes || self.no_modes { selection.modes(self.modes) } else { selection })
    }
}
