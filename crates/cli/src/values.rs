//! Parsers of single arguments.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use petrel_sig::files::Input;
use petrel_sig::frontend::text;
use petrel_sig::{Digest, Scheme};

/// Parses an argument that names a file to read, or is - for standard input.
pub(crate) fn input() -> impl TypedValueParser<Value = Input> {
    PathBufValueParser::new().map(Input::from_argument)
}

/// `path` with the home folder in place of a first `~`, for a setting that no shell has expanded.
pub(crate) fn with_home(path: &Path) -> PathBuf {
    let below = path.strip_prefix("~").ok();
    below.and_then(|below| Some(std::env::home_dir()?.join(below))).unwrap_or(path.into())
}

pub(crate) fn scheme(name: &str) -> Result<Scheme, &'static str> {
    name.parse().map_err(|_| "no such scheme; `petrel schemes` lists them")
}

pub(crate) fn digest() -> impl TypedValueParser<Value = Digest> {
    let named = |name: String| Digest::ALL.iter().copied().find(|digest| digest.name() == name);
    PossibleValuesParser::new(Digest::ALL.iter().map(|digest| digest.name()))
        .try_map(move |name| named(name).ok_or("no such digest"))
}

/// Seconds since 1970 UTC.
pub(crate) fn time(time: &str) -> Result<u64, &'static str> {
    text::parse_date(time).ok_or("give an RFC 3339 time from 1970 on, such as 2027-01-31T00:00:00Z")
}

/// Parses a duration into seconds.
pub(crate) fn age(age: &str) -> Result<u64, &'static str> {
    let age = humantime::parse_duration(age).map(|age| age.as_secs());
    age.map_err(|_| "give a number with a unit, such as 30d or 12h")
}
