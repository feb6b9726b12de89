//! What a signer says about a file or a directory.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::SystemTime;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use petrel_sig::{Claims, Digest};

use crate::failure::{Failure, Outcome};
use crate::input::is_dash;

#[derive(Args)]
#[group(id = "claims")]
pub(crate) struct Options {
    /// The name to sign it under [default: its own]
    #[arg(long)]
    name: Option<OsString>,
    /// A line of text to sign with it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    comment: String,
    /// What the signature is for; a verifier must ask for the same
    #[arg(long, default_value = "file")]
    pub(crate) purpose: String,
    /// A number that rises with each release, so that verifiers can refuse older ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    counter: u64,
    /// How to hash it [default: blake3, or sha512 with a key of the stronger schemes]
    #[arg(long, value_parser = digest())]
    pub(crate) digest: Option<Digest>,
}

fn digest() -> impl TypedValueParser<Value = Digest> {
    let named = |name: String| Digest::ALL.iter().copied().find(|digest| digest.name() == name);
    PossibleValuesParser::new(Digest::ALL.iter().map(|digest| digest.name()))
        .try_map(move |name| named(name).ok_or("no such digest"))
}

impl Options {
    /// Refuses what cannot be signed for so many `subjects`, before any work is done.
    pub(crate) fn check(&self, subjects: usize) -> Outcome {
        if self.name.is_some() && subjects > 1 {
            let cause = "--name names one file, but several are given";
            return Err(Failure::usage(cause, "leave out --name"));
        }
        let checked = self.about(Path::new("")).check();
        checked.map_err(|rule| Failure::usage(rule, "change --name, --comment or --purpose"))
    }

    /// The claims about `path`, dated now.
    pub(crate) fn about<'a>(&'a self, path: &'a Path) -> Claims<'a> {
        let own_name = path.file_name().filter(|_| !is_dash(path));
        let name = self.name.as_deref().or(own_name).map_or(&[][..], OsStr::as_encoded_bytes);
        let claims = Claims::new().name(name).purpose(&self.purpose).comment(&self.comment);
        claims.counter(self.counter).time(now())
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
