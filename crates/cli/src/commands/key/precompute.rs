//! `petrel key precompute`

use clap::Args;
use petrel_sig::files::{Input, OutputKind};
use petrel_sig::frontend::PrecomputedKey;
use petrel_sig::{Error, PublicKeyFile};

use super::report;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, KeyOutput};
use crate::passphrase::New;
use crate::values::input;

#[derive(Args)]
#[command(
    after_help = "Example:\n  petrel key precompute release.pub -o release.vk\n  petrel verify -p release.vk app.tar.gz"
)]
pub(crate) struct Arguments {
    /// The public key of a wave-* scheme or its hybrid
    #[arg(value_name = "NAME.pub", value_parser = input())]
    key: Input,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: New,
}

pub(super) fn run(global: &Global, Arguments { key, output, passphrase }: &Arguments) -> Outcome {
    let output = output.plan(passphrase.file().into_iter().chain([key]), OutputKind::SecretKey)?;
    let (frontend, with_path) = (&Frontend::new(global), |error: Error| error.at(key.path()));
    let public = PublicKeyFile::open(key, frontend)?;
    let secret = PrecomputedKey::new(&public, global.insecure()).map_err(with_path)?;
    let file = secret.to_file(passphrase.read(output.path())?.bytes()).map_err(with_path)?;
    output.write(file.to_text().as_bytes(), frontend)?;
    report::written(global, "secret", file.fingerprint(), &output);
    global.inform("Keep it secret: whoever reads it can forge signatures that it accepts");
    Ok(())
}
