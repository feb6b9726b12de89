//! `petrel keygen`

use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::Access;
use petrel_sig::stateful::Records;
use petrel_sig::{Error, Scheme, Zeroizing};

use crate::arguments::{self, Global};
use crate::console::{self, shown};
use crate::failure::{Code, Failure, Outcome};
use crate::keys::NewKey;
use crate::output::{Inputs, Output};
use crate::{input, passphrase};

#[derive(Args)]
#[command(after_help = "Example:\n  petrel keygen --scheme solmae-1024+ed25519 -o release")]
pub(crate) struct Arguments {
    /// One of the names that `petrel schemes` lists
    #[arg(long, value_parser = arguments::scheme, default_value_t)]
    scheme: Scheme,
    /// Write NAME.key and NAME.pub
    #[arg(short, long, value_name = "NAME", default_value = "petrel")]
    output: PathBuf,
    #[command(flatten)]
    passphrase: passphrase::New,
    /// Derive the key from the 32 raw bytes in this file; not for SOLMAE
    #[arg(long, value_name = "FILE")]
    seed_file: Option<PathBuf>,
    /// Replace NAME.key and NAME.pub if they exist
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    if input::is_dash(&arguments.output) {
        return Err(Failure::usage(
            "keygen writes two files, so it cannot write to -",
            "give -o a name",
        ));
    }
    if arguments
        .output
        .as_os_str()
        .as_encoded_bytes()
        .last()
        .is_none_or(|&last| std::path::is_separator(last.into()))
    {
        return Err(Failure::usage("-o ends without a name", "add one, as in -o keys/release"));
    }
    let [secret_path, public_path] =
        ["key", "pub"].map(|suffix| input::with_suffix(&arguments.output, suffix));
    let failure = |error| match error {
        Error::Unsupported(..) => {
            Failure::usage(error, "leave out --seed-file, and back up the key file instead")
        }
        error => Failure::of(&secret_path, error),
    };
    let scheme = arguments.scheme.permit(global.insecure()).map_err(failure)?;
    let seed_file = arguments.seed_file.as_deref();
    let inputs =
        Inputs::new(&seed_file.into_iter().chain(arguments.passphrase.file()).collect::<Vec<_>>())?;
    let secret = inputs.key_output(&secret_path, arguments.force)?;
    let public = inputs.key_output(&public_path, arguments.force)?;
    if secret.is_stream() || public.is_stream() {
        return Err(Failure::usage("keygen writes only regular files", "give -o another name"));
    }
    let seed = seed_file.map(read_seed).transpose()?;
    let passphrase = arguments.passphrase.read(&secret_path)?;

    let records = scheme.is_stateful().then(Records::of_user).transpose().map_err(failure)?;

    let key = NewKey::make(global, scheme, seed.as_deref()).map_err(failure)?;
    let secret_text = key.to_file(passphrase.bytes()).map_err(failure)?.to_text();
    let public_key = key.public_key().map_err(failure)?;
    write_pair((&secret, &secret_text), (&public, &public_key.to_text()), arguments.force)?;
    if let Some(records) = records {
        key.settle(&secret_path, records, seed.is_none())?;
    }

    let (secret, public, fingerprint) =
        (shown(&secret_path), shown(&public_path), public_key.fingerprint());
    let advice = if scheme.is_stateful() {
        "it changes with each signature, so never sign from a copy"
    } else {
        "keep it, and back it up"
    };
    console::inform(
        global,
        format_args!(
            "Made a {scheme} key with fingerprint {fingerprint}\n  {secret} is secret: {advice}\n  {public} is public: give it to those who verify"
        ),
    );
    Ok(())
}

fn read_seed(path: &Path) -> Outcome<Zeroizing<[u8; 32]>> {
    let bytes = input::read(path)?;
    bytes[..].try_into().map(Zeroizing::new).map_err(|_| {
        let cause = format!("a seed is 32 raw bytes, but it has {}", bytes.len());
        Failure::at(Code::File, path, cause, "make one with: head -c 32 /dev/urandom")
    })
}

/// Both files are on the disk before either gets its name. The secret goes last, because an old
/// public key can be made again and an old secret cannot.
fn write_pair(secret: (&Output, &str), public: (&Output, &str), force: bool) -> Outcome {
    let staged_secret = secret.0.stage(secret.1.as_bytes(), Access::Owner)?;
    public.0.commit(public.0.stage(public.1.as_bytes(), Access::Public)?)?;
    secret.0.commit(staged_secret).inspect_err(|_| {
        if !force {
            _ = std::fs::remove_file(public.0.path());
        }
    })
}
