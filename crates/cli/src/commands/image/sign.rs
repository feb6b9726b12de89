//! `petrel image sign`

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Plan};
use petrel_sig::frontend::ImageToSign;
use petrel_sig::frontend::text::shown;
use petrel_sig::{Digest, LockedKey};

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, ProjectOption, named, overwrite};
use crate::passphrase::Existing;
use crate::values::{digest, input};

#[derive(Args)]
#[command(after_help = "The purpose is firmware, and the counter is the image's security counter.

Examples:
  petrel image sign -k release.key app.bin -o app.signed.bin
  petrel image sign -k release.key first-pass.bin --tlv-only -o app.tlv")]
pub(crate) struct Arguments {
    /// The secret key
    #[arg(short, long, value_name = "NAME.key", value_parser = input())]
    key: Input,
    /// A binary image from `imgtool sign`, padded or not, or - for standard input
    #[arg(value_parser = input())]
    image: Input,
    /// Write the signed image here, or to -
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write only the signature, for a second `imgtool sign` with --custom-tlv-file 0x50a0 OUT
    #[arg(long)]
    tlv_only: bool,
    /// The name to sign it under [default: none]
    #[arg(long)]
    name: Option<OsString>,
    /// A line of text to sign with it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    comment: String,
    /// sha256, which is the default; or sha512, for a key of level 3 or 5 if no loader is from Petrel 0.1.0
    #[arg(long, value_parser = digest(), hide_possible_values = true)]
    digest: Option<Digest>,
    /// The loader's PETREL_MCUBOOT_SIGNATURE_BYTES, if you have set it
    #[arg(long, value_name = "N")]
    signature_bytes: Option<usize>,
    #[command(flatten)]
    project: ProjectOption,
    /// Drop another key's signature from the image
    #[arg(long)]
    replace: bool,
    /// Replace OUT even if this command did not write it; a key is never replaced
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments {
        key,
        image,
        output,
        tlv_only,
        name,
        comment,
        digest,
        signature_bytes,
        project,
        replace,
        force,
        passphrase,
    } = arguments;
    let options = named(name.as_deref()).comment(comment);
    let options = digest.map_or(options, |digest| options.digest(digest));
    let kind = if *tlv_only { OutputKind::Signature } else { OutputKind::Image };
    let mut plan =
        Plan::reading([key, image].into_iter().chain(passphrase.file()).chain(&project.trust))?;
    let output = plan.output(output, kind, overwrite(*force))?;
    let output = if *replace { output.replacing() } else { output };

    let project = project.open(global)?;
    let options = project.apply(options);
    let frontend = &Frontend::with_passphrase(global, passphrase);
    let locked = LockedKey::open(key, frontend)?;
    let mut to_sign = ImageToSign::open(image, locked.scheme(), &options, *tlv_only, frontend)?;
    if let Some(bytes) = *signature_bytes {
        to_sign = to_sign.for_buffer_of(bytes);
    }
    to_sign.check_output(&output)?;
    to_sign.check_signer(locked.fingerprint())?;
    let signer = locked.unlock(global.insecure(), frontend)?.signer(frontend)?;
    to_sign.sign(&signer, &output, frontend)?;
    if !output.is_stream() {
        let quorum = frontend.quorum_of(output.path());
        global.inform(format_args!(
            "Signed {} in {}{quorum}",
            shown(image.path()),
            shown(output.path())
        ));
    }
    signer.review(frontend);
    Ok(())
}
