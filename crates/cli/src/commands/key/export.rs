//! `petrel key export`

use clap::{Args, ValueEnum};
use petrel_sig::files::{Input, OutputKind};
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::{FileKind, FlashKey};
use petrel_sig::{Error, Fingerprint, LockedKey, PublicKeyFile, VerifyingKey, Zeroizing};

use super::report;
use crate::console;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{Global, KeyOutput};
use crate::passphrase::Existing;
use crate::values::input;

type Bytes = Zeroizing<Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The scheme's bare bytes; Ed25519's come first in a +ed25519 hybrid, and last in a composite
    Raw,
    /// SPKI or unencrypted PKCS#8, as OpenSSL has them; for ML-DSA, its composites, and public keys of XMSS
    Pem,
    /// The flash form, as a C array
    C,
    /// The flash form, as a Rust array
    Rust,
    /// A public or BFP key as firmware reads it in place: a header, then the body
    Flash,
}

impl Format {
    fn is_for_devices(self) -> bool {
        matches!(self, Self::C | Self::Rust | Self::Flash)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  petrel key export --format raw release.pub -o key.bin
  petrel key export --format c release.pub -o key.h
  petrel key export --format c --name spare_key spare.pub -o spare.h
  petrel key export --format flash --hash-tree large.pub -o key.flash
  petrel key export --format flash --secret device.vk -o key.flash")]
pub(crate) struct Arguments {
    /// The format to write
    #[arg(long)]
    format: Format,
    /// KEY is secret, and is to be written without encryption
    #[arg(long)]
    secret: bool,
    /// The name of the C or Rust array [default: petrel_key]
    #[arg(long)]
    name: Option<String>,
    /// Store a Wave, Wavelet or TACHYON key with a hash tree, so that a device checks only what it
    /// reads
    #[arg(long, conflicts_with = "secret")]
    hash_tree: bool,
    /// The key file
    #[arg(value_parser = input())]
    key: Input,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: Existing,
}

impl Arguments {
    fn render(&self, key: FlashKey) -> Result<Bytes, Error> {
        let key = if self.hash_tree { key.with_hash_tree()? } else { key };
        let name = self.name.as_deref().unwrap_or("petrel_key");
        let source = match self.format {
            Format::C => key.to_c(name)?,
            Format::Rust => key.to_rust(name)?,
            _ => return Ok(key.as_bytes().to_vec().into()),
        };
        Ok(source.as_bytes().to_vec().into())
    }
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { format, secret, name, hash_tree, key, output, passphrase } = arguments;
    if name.is_some() && !matches!(format, Format::C | Format::Rust) {
        return Err(Failure::usage("--name names an array", "use --format c or rust"));
    }
    if *hash_tree && !format.is_for_devices() {
        return Err(Failure::usage("--hash-tree is for devices", "use --format flash, c or rust"));
    }
    let (kind, sort) =
        if *secret { (OutputKind::SecretKey, "secret") } else { (OutputKind::PublicKey, "public") };
    let output = output.plan(passphrase.file().into_iter().chain([key]), kind)?;
    if matches!(format, Format::Raw | Format::Flash) {
        output.check_binary()?;
    }
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let export = if *secret { export_secret } else { export_public };
    let (bytes, fingerprint) = export(global, arguments, frontend)?;
    output.write(&bytes, frontend)?;
    report::written(global, sort, fingerprint, &output);
    Ok(())
}

fn export_public(
    global: &Global,
    arguments: &Arguments,
    frontend: &Frontend<'_>,
) -> Outcome<(Bytes, Fingerprint)> {
    let (key, format) = (&arguments.key, arguments.format);
    let file =
        PublicKeyFile::open(key, frontend).map_err(Failure::from).map_err(|mut failure| {
            failure.next_step += "; a secret is exported only with --secret";
            failure
        })?;
    let render = || -> Result<Bytes, Error> {
        if format.is_for_devices() {
            return arguments.render(FlashKey::from_public(&file, global.insecure())?);
        }
        // Whoever receives the bare key may not check it.
        VerifyingKey::new(&file, global.insecure())?;
        Ok(if format == Format::Pem { file.to_pem()?.into_bytes() } else { file.as_raw().to_vec() }
            .into())
    };
    Ok((render().map_err(|error| error.at(key.path()))?, file.fingerprint()))
}

fn export_secret(
    global: &Global,
    arguments: &Arguments,
    frontend: &Frontend<'_>,
) -> Outcome<(Bytes, Fingerprint)> {
    let (key, format) = (&arguments.key, arguments.format);
    let locked = LockedKey::open(key, frontend)?;
    if format.is_for_devices() && locked.kind() != FileKind::VerificationKey {
        return Err(Failure::usage(
            format_args!("{} is a signing key, which a verifier must not hold", shown(key.path())),
            "export its .pub file without --secret, or a key from `petrel key precompute`",
        ));
    }
    let key = locked.unlock(global.insecure(), frontend)?;
    let bytes = match format {
        Format::Raw => key.to_raw(frontend)?,
        Format::Pem => key.to_pem()?.as_bytes().to_vec().into(),
        Format::C | Format::Rust | Format::Flash => {
            console::warn(
                "whoever reads this key can forge for every device that holds it: make one for each device, and switch on read-out protection",
            );
            arguments.render(key.precomputed()?.to_flash())?
        }
    };
    Ok((bytes, key.file().fingerprint()))
}
