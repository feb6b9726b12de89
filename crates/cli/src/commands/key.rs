//! `petrel key import`, `export`, `passphrase`, `public` and `precompute`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use petrel_sig::files::{Access, RewriteLock};
use petrel_sig::stateful::Records;
use petrel_sig::{
    Error, FileKind, Fingerprint, FlashKey, PrecomputedKey, PublicKeyFile, Scheme, SecretKeyFile,
    SigningKey, VerifyingKey, Zeroizing,
};

use crate::arguments::{self, Global, KeyOutput};
use crate::console::{self, shown};
use crate::failure::{Failure, Outcome};
use crate::input;
use crate::keys::{self, NewKey};
use crate::output::{Inputs, Output};
use crate::passphrase::{Existing, New, OldAndNew};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The scheme's bare bytes; for a hybrid, Ed25519's come first
    Raw,
    /// SPKI or unencrypted PKCS#8, as OpenSSL has them; for ML-DSA
    Pem,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ExportFormat {
    /// The scheme's bare bytes; for a hybrid, Ed25519's come first
    Raw,
    /// SPKI or unencrypted PKCS#8, as OpenSSL has them; for ML-DSA
    Pem,
    /// The flash form, as a C array
    C,
    /// The flash form, as a Rust array
    Rust,
    /// A public or BFP key as firmware reads it in place: a header, then the body
    Flash,
}

impl ExportFormat {
    fn is_for_devices(self) -> bool {
        matches!(self, Self::C | Self::Rust | Self::Flash)
    }

    fn render(self, key: &FlashKey) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(match self {
            Self::C => key.to_c().as_bytes().to_vec(),
            Self::Rust => key.to_rust().as_bytes().to_vec(),
            _ => key.as_bytes().to_vec(),
        })
    }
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
    /// FILE holds a secret key or a secret verification key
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
#[command(after_help = "Examples:
  petrel key export --format raw release.pub -o key.bin
  petrel key export --format c release.pub -o key.h
  petrel key export --format flash --secret device.vk -o key.flash")]
pub(crate) struct Export {
    /// The format to write
    #[arg(long)]
    format: ExportFormat,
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
#[command(after_help = "Example:\n  petrel key passphrase release.key")]
pub(crate) struct Passphrase {
    /// The secret key, which is rewritten in place
    key: PathBuf,
    #[command(flatten)]
    passphrases: OldAndNew,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  petrel key precompute release.pub -o release.vk\n  petrel verify -p release.vk app.tar.gz"
)]
pub(crate) struct Precompute {
    /// The public key of a wave-* scheme or its hybrid
    #[arg(value_name = "NAME.pub")]
    key: PathBuf,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: New,
}

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key public release.key -o release.pub")]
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

pub(super) fn deliver_secret(global: &Global, output: &Output, file: &SecretKeyFile) -> Outcome {
    deliver(global, output, file.to_text().as_bytes(), Access::Owner, file.fingerprint())
}

pub(crate) fn import(global: &Global, arguments: &Import) -> Outcome {
    let Import { scheme, format, secret, file: path, output, passphrase } = arguments;
    let failure = |error| Failure::of(path, error);
    let scheme = scheme.permit(global.insecure()).map_err(failure)?;
    let output = output_for(path, passphrase.file(), &output.output, output.force)?;
    let raw = input::read(path)?;
    let refusal = |error| match error {
        Error::Unsupported(..) => Failure::usage(error, "use --format raw"),
        _ => Failure {
            next_step: format!(
                "check --format, that it is a key of {scheme}, and that --secret is given only for a secret one"
            ),
            ..failure(error)
        },
    };
    if !*secret {
        let file = match format {
            Format::Raw => PublicKeyFile::from_raw(scheme, &raw),
            Format::Pem => PublicKeyFile::from_pem(scheme, &raw),
        };
        let file = file.map_err(refusal)?;
        VerifyingKey::new(&file, global.insecure()).map_err(refusal)?;
        return deliver(
            global,
            &output,
            file.to_text().as_bytes(),
            Access::Public,
            file.fingerprint(),
        );
    }
    if let (Format::Raw, Ok(key)) =
        (format, PrecomputedKey::from_raw(scheme, &raw, global.insecure()))
    {
        let file = key.to_file(passphrase.read(output.path())?.bytes()).map_err(failure)?;
        return deliver_secret(global, &output, &file);
    }
    let key = match format {
        Format::Raw => NewKey::from_raw(global, scheme, &raw),
        Format::Pem => SigningKey::from_pem(scheme, &raw, global.insecure()).map(NewKey::Stateless),
    };
    let key = key.map_err(refusal)?;
    let file = key.to_file(passphrase.read(output.path())?.bytes()).map_err(failure)?;
    deliver_secret(global, &output, &file)?;
    if scheme.is_stateful() && !output.is_stream() {
        key.settle(output.path(), Records::of_user().map_err(failure)?, false)?;
    }
    Ok(())
}

pub(crate) fn export(global: &Global, arguments: &Export) -> Outcome {
    let Export { format, secret, key: path, output, passphrase, no_passphrase: _ } = arguments;
    let failure = |error| Failure::of(path, error);
    let output = output_for(path, passphrase.file(), &output.output, output.force)?;
    if !*secret {
        let file = keys::public_file(path).map_err(|failure| Failure {
            next_step: format!("{}; a secret is exported only with --secret", failure.next_step),
            ..failure
        })?;
        let bytes = if format.is_for_devices() {
            format.render(&FlashKey::from_public(&file, global.insecure()).map_err(failure)?)
        } else {
            // Whoever receives the bare key may not check it.
            VerifyingKey::new(&file, global.insecure()).map_err(failure)?;
            Zeroizing::new(match format {
                ExportFormat::Pem => file.to_pem().map_err(failure)?.into_bytes(),
                _ => file.as_raw().to_vec(),
            })
        };
        return deliver(global, &output, &bytes, Access::Public, file.fingerprint());
    }
    let file = keys::secret_file(path)?;
    if format.is_for_devices() && file.kind() != FileKind::VerificationKey {
        return Err(Failure::usage(
            format_args!("{} is a signing key, which a verifier must not hold", shown(path)),
            "export its .pub file without --secret, or a key from `petrel key precompute`",
        ));
    }
    let passphrase = keys::passphrase_of(global, path, &file, passphrase)?;
    let raw = if *format == ExportFormat::Pem {
        let key = SigningKey::unlock(&file, passphrase.bytes(), global.insecure());
        key.and_then(|key| key.to_pem()).map_err(failure)?.as_bytes().to_vec().into()
    } else if file.kind() == FileKind::VerificationKey {
        let key = PrecomputedKey::unlock(&file, passphrase.bytes(), global.insecure())
            .map_err(failure)?;
        if format.is_for_devices() {
            console::warn(
                "whoever reads this key can forge for every device that holds it: make one for each device, and switch on read-out protection",
            );
            format.render(&FlashKey::from_precomputed(&key))
        } else {
            key.as_raw().to_vec().into()
        }
    } else if file.scheme().is_stateful() {
        console::warn(
            "the bare key has no index: whoever imports it must skip all that this key ever uses",
        );
        keys::store(global, path, &passphrase)?.seed().to_vec().into()
    } else {
        SigningKey::unlock(&file, passphrase.bytes(), global.insecure()).map_err(failure)?.to_raw()
    };
    deliver(global, &output, &raw, Access::Owner, file.fingerprint())
}

pub(crate) fn public(global: &Global, arguments: &Public) -> Outcome {
    let Public { key: path, output, force, passphrase } = arguments;
    let failure = |error| Failure::of(path, error);
    let output = output_for(path, passphrase.file(), output, *force)?;
    let file = keys::secret_file(path)?;
    let passphrase = keys::passphrase_of(global, path, &file, passphrase)?;
    let text = if file.scheme().is_stateful() {
        keys::stateful_secret(global, path, &keys::store(global, path, &passphrase)?)?
            .public_key()
            .to_text()
    } else {
        let key =
            SigningKey::unlock(&file, passphrase.bytes(), global.insecure()).map_err(failure)?;
        key.public_key().map_err(failure)?.to_text()
    };
    deliver(global, &output, text.as_bytes(), Access::Public, file.fingerprint())
}

pub(crate) fn precompute(global: &Global, arguments: &Precompute) -> Outcome {
    let Precompute { key: path, output, passphrase } = arguments;
    let failure = |error| Failure::of(path, error);
    let output = output_for(path, passphrase.file(), &output.output, output.force)?;
    let key = PrecomputedKey::new(&keys::public_file(path)?, global.insecure()).map_err(failure)?;
    deliver_secret(
        global,
        &output,
        &key.to_file(passphrase.read(output.path())?.bytes()).map_err(failure)?,
    )?;
    console::inform(
        global,
        "Keep it secret: whoever reads it can forge signatures that it accepts",
    );
    Ok(())
}

pub(crate) fn passphrase(
    global: &Global,
    Passphrase { key: path, passphrases }: &Passphrase,
) -> Outcome {
    let failure = |error| Failure::of(path, error);
    if Inputs::new(&passphrases.files())?.key_output(path, true)?.is_stream() {
        return Err(Failure::usage(
            "the key is rewritten in place, so it must be a regular file",
            "name the key's file",
        ));
    }
    let file = keys::secret_file(path)?;
    let old = passphrases.old.read(path, &file)?;
    // A wrong passphrase is reported before a new one is asked for.
    file.with_passphrase(old.bytes(), None).map_err(failure)?;
    let new = passphrases.given_or_typed(path, &file)?;

    // A stateful key may have signed during the prompts, so it is read again under its lock.
    let lock = RewriteLock::acquire(path).map_err(|error| Failure::writing(path, &error))?;
    let changed = lock
        .read()
        .and_then(|file| file.with_passphrase(old.bytes(), new.bytes()))
        .map_err(failure)?;
    lock.replace(&changed).map_err(failure)?;
    let state = if changed.is_encrypted() { "has its new passphrase" } else { "has no passphrase" };
    console::inform(global, format_args!("{} {state}", shown(path)));
    Ok(())
}
