//! `petrel key import`

use clap::{Args, ValueEnum};
use petrel_sig::files::{Input, OutputKind};
use petrel_sig::frontend::{Cause, MAX_FILE_BYTES, PrecomputedKey, scheme_of_pem};
use petrel_sig::{Error, NewKey, Origin, PublicKeyFile, Scheme, VerifyingKey};

use super::report;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{Global, KeyOutput};
use crate::passphrase::New;
use crate::values::{self, input};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The scheme's bare bytes; Ed25519's come first in a +ed25519 hybrid, and last in a composite
    Raw,
    /// SPKI or unencrypted PKCS#8, in PEM or DER; for ML-DSA, its composites, and public keys of XMSS
    Pem,
}

#[derive(Args)]
#[command(override_usage = "petrel key import [OPTIONS] --format <F> -o <OUT> <FILE>")]
#[command(
    after_help = "Example:\n  petrel key import --scheme solmae-512 --format raw key.bin -o device.pub"
)]
pub(crate) struct Arguments {
    /// The key's scheme, which --format raw needs [default: the one that the PEM key names]
    #[arg(long, value_parser = values::scheme, required_if_eq("format", "raw"))]
    scheme: Option<Scheme>,
    /// The format of FILE
    #[arg(long)]
    format: Format,
    /// FILE holds a secret key or a BFP key
    #[arg(long)]
    secret: bool,
    /// The key to import, or - for standard input
    #[arg(value_parser = input())]
    file: Input,
    #[command(flatten)]
    output: KeyOutput,
    #[command(flatten)]
    passphrase: New,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { scheme, format, secret, file, output, passphrase } = arguments;
    let (frontend, insecure) = (&Frontend::new(global), global.insecure());
    let with_path = |error: Error| error.at(file.path());
    let scheme = scheme.map(|scheme| scheme.permit(insecure)).transpose().map_err(with_path)?;
    let kind = if *secret { OutputKind::SecretKey } else { OutputKind::PublicKey };
    let output = output.plan(passphrase.file().into_iter().chain([file]), kind)?;
    let bytes = file.read(MAX_FILE_BYTES, frontend)?;
    let scheme = scheme.map_or_else(|| scheme_of_pem(&bytes, *secret), Ok).map_err(|error| {
        let next_step = "check --format, and that --secret is given only for a secret key";
        Failure::from(with_path(error)).with_next_step(next_step)
    })?;
    let refusal = |error: Error| {
        match error.cause() {
        Cause::Unsupported(..) => Failure::usage(error, "use --format raw"),
        Cause::Malformed { .. } | Cause::Scheme(_) => Failure::from(with_path(error)).with_next_step(format_args!(
            "check --format, that it is a key of {scheme}, and that --secret is given only for a secret one"
        )),
        _ => with_path(error).into(),
    }
    };
    if !*secret {
        let public = match format {
            Format::Raw => PublicKeyFile::from_raw(scheme, &bytes),
            Format::Pem => PublicKeyFile::from_pem(scheme, &bytes),
        };
        let public = public.map_err(refusal)?;
        VerifyingKey::new(&public, insecure).map_err(refusal)?;
        output.write(public.to_text().as_bytes(), frontend)?;
        report::written(global, "public", public.fingerprint(), &output);
        return Ok(());
    }
    let fingerprint = match (format, PrecomputedKey::from_raw(scheme, &bytes, insecure)) {
        (Format::Raw, Ok(key)) => {
            let stored = key.to_file(passphrase.read(output.path())?.bytes()).map_err(with_path)?;
            output.write(stored.to_text().as_bytes(), frontend)?;
            stored.fingerprint()
        }
        _ => {
            let origin = if matches!(format, Format::Raw) { Origin::Raw } else { Origin::Pem };
            let key = NewKey::new(scheme, origin(&bytes), insecure).map_err(refusal)?;
            key.store(&output, None, passphrase.read(output.path())?.bytes(), frontend)?
                .fingerprint()
        }
    };
    report::written(global, "secret", fingerprint, &output);
    Ok(())
}
