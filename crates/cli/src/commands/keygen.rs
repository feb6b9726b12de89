//! `petrel keygen`

use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::with_suffix;
use petrel_sig::{Error, ErrorKind, NewKey, Origin, Scheme, Zeroizing};

use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{Global, overwrite_key};
use crate::passphrase::{New, read_secret};
use crate::values::{self, input};

#[derive(Args)]
#[command(after_help = "Example:\n  petrel keygen --scheme solmae-1024+ed25519 -o release")]
pub(crate) struct Arguments {
    /// One of the names that `petrel schemes` lists
    #[arg(long, value_parser = values::scheme, default_value_t)]
    scheme: Scheme,
    /// Write NAME.key and NAME.pub
    #[arg(short, long, value_name = "NAME", default_value = "petrel")]
    output: PathBuf,
    #[command(flatten)]
    passphrase: New,
    /// Derive the key from the 32 raw bytes in this file; not for SOLMAE
    #[arg(long, value_name = "FILE", value_parser = input())]
    seed_file: Option<Input>,
    /// Replace NAME.key and NAME.pub if they exist
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { scheme, output: name, passphrase, seed_file, force } = arguments;
    let [secret_path, public_path] = pair_paths("keygen", name)?;
    let failure = |error: Error| match error.kind() {
        ErrorKind::Unsupported => {
            Failure::usage(error, "leave out --seed-file, and back up the key file instead")
        }
        _ => error.at(&secret_path).into(),
    };
    scheme.permit(global.insecure()).map_err(failure)?;
    let mut plan = Plan::reading(seed_file.iter().chain(passphrase.file()))?;
    let secret = plan.file(&secret_path, OutputKind::SecretKey, overwrite_key(*force))?;
    let public = plan.file(&public_path, OutputKind::PublicKey, overwrite_key(*force))?;
    let frontend = &Frontend::new(global);
    let seed = seed_file.as_ref().map(read_seed).transpose()?;
    let origin = seed.as_deref().map_or(Origin::Random, Origin::Seed);
    let key = NewKey::new(*scheme, origin, global.insecure()).map_err(failure)?;
    let key =
        key.store(&secret, Some(&public), passphrase.read(&secret_path)?.bytes(), frontend)?;

    let (secret, public, fingerprint) =
        (shown(&secret_path), shown(&public_path), key.fingerprint());
    let advice = if scheme.is_stateful() {
        "it changes with each signature, so never sign from a copy"
    } else {
        "keep it, and back it up"
    };
    global.inform(format_args!(
        "Made a {scheme} key with fingerprint {fingerprint}\n  {secret} is secret: {advice}\n  {public} is public: give it to those who verify"
    ));
    Ok(())
}

/// The `.key` and the `.pub` that `command` writes for `-o name`.
pub(super) fn pair_paths(command: &str, name: &Path) -> Outcome<[PathBuf; 2]> {
    match name.as_os_str().as_encoded_bytes() {
        b"-" => {
            let cause = format_args!("{command} writes two files, so it cannot write to -");
            Err(Failure::usage(cause, "give -o a name"))
        }
        &[.., last] if std::path::is_separator(last.into()) => {
            Err(Failure::usage("-o ends without a name", "add one, as in -o keys/release"))
        }
        _ => Ok(["key", "pub"].map(|suffix| with_suffix(name, suffix))),
    }
}

fn read_seed(file: &Input) -> Outcome<Zeroizing<[u8; 32]>> {
    let bytes = read_secret(file, "the seed file")?;
    bytes[..].try_into().map(Zeroizing::new).map_err(|_| {
        let cause = format!("a seed is 32 raw bytes, but it has {}", bytes.len());
        Failure::at(Code::File, file.path(), cause, "make one with: head -c 32 /dev/urandom")
    })
}
