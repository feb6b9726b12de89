//! `petrel key advance`, `adopt` and `split`

use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;

use petrel_sig::stateful::{FileStore, Records};
use petrel_sig::{Error, SecretKeyFile};

use crate::arguments::{Global, KeyOutput};
use crate::console::{self, shown};
use crate::failure::{Failure, Outcome};
use crate::keys;
use crate::output::Inputs;
use crate::passphrase::{Existing, OldAndNew, Passphrase};

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key advance release.key 100")]
pub(crate) struct Advance {
    /// The stateful secret key
    key: PathBuf,
    /// How many indices to skip for good
    #[arg(value_name = "N")]
    count: u64,
    #[command(flatten)]
    passphrase: Existing,
}

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key adopt release.key")]
pub(crate) struct Adopt {
    /// The stateful secret key
    key: PathBuf,
    #[command(flatten)]
    passphrase: Existing,
}

#[derive(Args)]
#[command(after_help = "OUT keeps the passphrase of KEY unless it is given another.

Example:
  petrel key split release.key 100 -o builder.key
  petrel key adopt builder.key      (on the second signer's machine)")]
pub(crate) struct Split {
    /// The stateful secret key
    key: PathBuf,
    /// How many indices to hand over
    #[arg(value_name = "N")]
    count: NonZeroU64,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrases: OldAndNew,
}

fn open(
    global: &Global,
    path: &Path,
    source: &Existing,
) -> Outcome<(SecretKeyFile, Passphrase, FileStore)> {
    let file = keys::secret_file(path)?;
    let passphrase = keys::passphrase_of(global, path, &file, source)?;
    let store = keys::store(global, path, &passphrase)?;
    Ok((file, passphrase, store))
}

fn report(global: &Global, path: &Path, unused: Result<Range<u64>, Error>) -> Outcome {
    let Range { start, end } = unused.map_err(|error| Failure::of(path, error))?;
    console::inform(
        global,
        format_args!("{}: next index {start}, signatures left: {}", shown(path), end - start),
    );
    Ok(())
}

pub(crate) fn advance(global: &Global, Advance { key, count, passphrase }: &Advance) -> Outcome {
    let (_, _, store) = open(global, key, passphrase)?;
    report(global, key, store.advance(*count))
}

pub(crate) fn adopt(global: &Global, Adopt { key, passphrase }: &Adopt) -> Outcome {
    let (_, _, store) = open(global, key, passphrase)?;
    report(global, key, store.adopt())
}

pub(crate) fn split(global: &Global, Split { key, count, output, passphrases }: &Split) -> Outcome {
    let failure = |error| Failure::of(key, error);
    let inputs = Inputs::new(&[&[key.as_path()], &passphrases.files()[..]].concat())?;
    let output = inputs.key_output(&output.output, output.force)?;
    let (file, old, store) = open(global, key, &passphrases.old)?;
    let passphrase = passphrases.given(output.path(), &file)?.unwrap_or(old);
    // Indices are given up for good.
    output.probe()?;
    let part = store.split(*count, passphrase.bytes()).map_err(failure)?;
    super::key::deliver_secret(global, &output, &part).inspect_err(|_| {
        console::warn(format_args!("{} has given up {count} indices all the same", shown(key)));
    })?;
    if let (false, Ok(secret)) = (output.is_stream(), store.load_secret()) {
        Records::of_user()
            .and_then(|records| FileStore::new(output.path(), &secret, records))
            .map_err(failure)?;
    }
    console::inform(
        global,
        format_args!(
            "It has {count} signatures. Move it and its .tree file to the second signer, who runs `petrel key adopt`"
        ),
    );
    report(global, key, store.unused())
}
