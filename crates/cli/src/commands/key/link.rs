//! `petrel key link`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::Scheme;
use petrel_sig::files::{OutputKind, Plan};
use petrel_sig::frontend::link_key;
use petrel_sig::frontend::text::shown;

use crate::commands::keygen::pair_paths;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, overwrite_key};
use crate::passphrase::Existing;
use crate::values;

#[derive(Args)]
#[command(after_help = "Linking and signing run the program petrel-signer-NAME from PATH.

Examples:
  petrel key link 'pkcs11:token=release;object=app?module-path=/usr/lib/token.so' -o release
  petrel key link ssh-agent:SHA256:FINGERPRINT -o alice")]
pub(crate) struct Arguments {
    /// A signer, and where it finds the key; or two, for the halves of a hybrid
    #[arg(required = true, num_args = 1..=2, value_name = "NAME:LOCATOR")]
    links: Vec<String>,
    /// The key's scheme, which two links need [default: the one that the signer reports]
    #[arg(long, value_parser = values::scheme)]
    scheme: Option<Scheme>,
    /// Write STEM.key and STEM.pub
    #[arg(short, long, value_name = "STEM")]
    output: PathBuf,
    /// Replace STEM.key and STEM.pub if they exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { links, scheme, output: stem, force, passphrase } = arguments;
    let [key_path, public_path] = pair_paths("key link", stem)?;
    let mut plan = Plan::reading(passphrase.file())?;
    let key = plan.file(&key_path, OutputKind::SecretKey, overwrite_key(*force))?;
    let public = plan.file(&public_path, OutputKind::PublicKey, overwrite_key(*force))?;
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let linked = link_key(links, *scheme, (&key, &public), frontend)?;
    global.inform(format_args!(
        "Linked the {} key with fingerprint {}\n  {} holds no secret: give it to -k\n  {} is public: give it to those who verify",
        linked.scheme(),
        linked.fingerprint(),
        shown(&key_path),
        shown(&public_path)
    ));
    Ok(())
}
