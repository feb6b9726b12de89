//! `petrel trust update`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::TrustFile;
use petrel_sig::files::Input;
use petrel_sig::frontend::text::shown;

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::many;
use crate::options::Global;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel trust update app.trust downloads/app-*.trust")]
pub(crate) struct Arguments {
    /// Your trust file, which becomes the newest version that passes
    #[arg(value_name = "TRUST")]
    held: PathBuf,
    /// The later versions, in any order, or - for standard input
    #[arg(required = true, value_name = "NEXT", value_parser = input())]
    updates: Vec<Input>,
}

pub(super) fn run(global: &Global, Arguments { held, updates }: &Arguments) -> Outcome {
    let frontend = &Frontend::new(global);
    let before = TrustFile::open(held, frontend)?.version();
    let updated = TrustFile::update(held, &many::expanded(updates), global.insecure(), frontend);
    // An update that fails keeps the versions that passed before it.
    let version = TrustFile::open(held, frontend)?.version();
    if version != before {
        global.inform(format_args!("Updated {} from version {before} to {version}", shown(held)));
    } else if updated.is_ok() {
        global.inform(format_args!("{} is at version {version} already", shown(held)));
    }
    Ok(updated.map(drop)?)
}
