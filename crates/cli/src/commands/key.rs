//! `petrel key import`, `export`, `passphrase` and `public`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use petrel_sig::files::Access;
use petrel_sig::{Fingerprint, PublicKeyFile, Scheme, SigningKey, VerifyingKey};

use crate::arguments::{self, Global, KeyOutput};
use crate::console::{self, shown};
use crate::failure::{Failure, Outcome};
use crate::input;
use crate::output::{Inputs, Output};
use crate::passphrase::{self, Existing, New};

const NEW_VARIABLE: &str = "PETREL_NEW_PASSPHRASE";

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The scheme's bare bytes; for a hybrid, Ed25519's come first
    Raw,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  petrel key import --scheme solmae-512 --format raw key.bin -o device.pub"
)]
pub(crate) struct Import {
    /// The key's scheme
    #[arg(long, value_parser = arguments::scheme)]
    scheme: Scheme,
    /// The format of FILE
    #[arg(long)]
    format: Format,
    /// FILE holds a secret key
    #[arg(long)]
    secret: bool,
    /// The key to import, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: New,
}

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key export --format raw release.pub -o key.bin")]
pub(crate) struct Export {
    /// The format to write
    #[arg(long)]
    format: Format,
    /// KEY is secret, and is to be written without encryption
    #[arg(long)]
    secret: bool,
    /// The key file
    key: PathBuf,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: Existing,
    /// Accepted for symmetry: no export format has a passphrase
    #[arg(long)]
    no_passphrase: bool,
}

#[derive(Args)]
pub(crate) struct Passphrase {
    /// The secret key, which is rewritten in place
    key: PathBuf,
    #[command(flatten)]
    old: Existing,
    /// Read the new passphrase from this file, instead of PETREL_NEW_PASSPHRASE or a prompt
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
    /// Remove the passphrase
    #[arg(long, conflicts_with = "new_passphrase_file")]
    no_passphrase: bool,
}

#[derive(Args)]
pub(crate) struct Public {
    /// The secret key
    key: PathBuf,
    /// The exact path to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    passphrase: Existing,
}

/// Checks the output of a command that reads one key and perhaps a passphrase file.
fn output_for(
    key: &Path,
    passphrase: Option<&Path>,
    output: &Path,
    force: bool,
) -> Outcome<Output> {
    Inputs::new(&[&[key], passphrase.as_slice()].concat())?.key_output(output, force)
}

/// Writes a key, and says which.
fn deliver(
    global: &Global,
    output: &Output,
    bytes: &[u8],
    access: Access,
    key: Fingerprint,
) -> Outcome {
    output.write(bytes, access)?;
    if !output.is_stream() {
        let kind = if access == Access::Owner { "secret" } else { "public" };
        console::inform(
            global,
            format_args!("Wrote the {kind} key {key} to {}", shown(output.path())),
        );
    }
    Ok(())
}

pub(crate) fn import(global: &Global, arguments: &Import) -> Outcome {
    let Import { scheme, format: Format::Raw, secret, file: path, output, passphrase } = arguments;
    let failure = |error| Failure::of(path, error);
    let scheme = scheme.permit(global.insecure()).map_err(failure)?;
    let output = output_for(path, passphrase.file(), &output.output, output.force)?;
    let raw = input::read(path)?;
    let refusal = |error| Failure {
        next_step: format!(
            "check that it holds the bare bytes of a {scheme} key, and pass --secret only for a secret one"
        ),
        ..failure(error)
    };
    if *secret {
        let key = SigningKey::from_raw(scheme, &raw, global.insecure()).map_err(refusal)?;
        let file = key.to_file(passphrase.read(output.path())?.bytes()).map_err(failure)?;
        deliver(global, &output, file.to_text().as_bytes(), Access::Owner, key.fingerprint())
    } else {
        let file = PublicKeyFile::from_raw(scheme, &raw).map_err(refusal)?;
        VerifyingKey::new(&file, global.insecure()).map_err(refusal)?;
        deliver(global, &output, file.to_text().as_bytes(), Access::Public, file.fingerprint())
    }
}

pub(crate) fn export(global: &Global, arguments: &Export) -> Outcome {
    let Export { format: Format::Raw, secret, key: path, output, passphrase, no_passphrase: _ } =
        arguments;
    let output = output_for(path, passphrase.file(), &output.output, output.force)?;
    if *secret {
        let key = input::signing_key(global, path, passphrase)?;
        deliver(global, &output, &key.to_raw(), Access::Owner, key.fingerprint())
    } else {
        let file = input::public_key_file(path).map_err(|failure| Failure {
            next_step: format!("{}; a secret is exported only with --secret", failure.next_step),
            ..failure
        })?;
        // Whoever receives the bare key may not check it.
        VerifyingKey::new(&file, global.insecure()).map_err(|error| Failure::of(path, error))?;
        deliver(global, &output, file.as_raw(), Access::Public, file.fingerprint())
    }
}

pub(crate) fn public(global: &Global, arguments: &Public) -> Outcome {
    let Public { key: path, output, force, passphrase } = arguments;
    let output = output_for(path, passphrase.file(), output, *force)?;
    let key = input::signing_key(global, path, passphrase)?;
    let file = key.public_key().map_err(|error| Failure::of(path, error))?;
    deliver(global, &output, file.to_text().as_bytes(), Access::Public, file.fingerprint())
}

pub(crate) fn passphrase(global: &Global, arguments: &Passphrase) -> Outcome {
    let Passphrase { key: path, old, new_passphrase_file, no_passphrase } = arguments;
    let new_file = new_passphrase_file.as_deref();
    let output = Inputs::new(&old.file().into_iter().chain(new_file).collect::<Vec<_>>())?
        .key_output(path, true)?;
    if output.is_stream() {
        return Err(Failure::usage(
            "the key is rewritten in place, so it must be a regular file",
            "name the key's file",
        ));
    }
    let file = input::secret_key_file(path)?;
    let old_passphrase = old.read(path, &file)?;
    let opened = file
        .with_passphrase(old_passphrase.bytes(), None)
        .map_err(|error| Failure::of(path, error))?;

    let new = if *no_passphrase {
        passphrase::Passphrase::NONE
    } else {
        let mut stored = passphrase::Passphrase::stored(new_file, NEW_VARIABLE)?;
        // A key without a passphrase has no other use for the usual sources.
        if stored.is_none() && !file.is_encrypted() {
            stored = passphrase::Passphrase::stored(old.file(), passphrase::VARIABLE)?;
        }
        let next_step = "give the new one by --new-passphrase-file or PETREL_NEW_PASSPHRASE, or pass --no-passphrase";
        passphrase::Passphrase::chosen(path, stored, next_step)?
    };
    let sealed =
        opened.with_passphrase(None, new.bytes()).map_err(|error| Failure::of(path, error))?;
    deliver(global, &output, sealed.to_text().as_bytes(), Access::Owner, sealed.fingerprint())
}
