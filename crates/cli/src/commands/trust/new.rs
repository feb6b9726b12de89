//! `petrel trust new`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use petrel_sig::TrustDraft;
use petrel_sig::frontend::text::shown;

use super::{DraftOptions, add};
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::many;
use crate::options::Global;

#[derive(Args)]
#[command(
    override_usage = "petrel trust new -o <OUT> --name <PROJECT> --threshold <K> -p <PUB>..."
)]
#[command(after_help = "Example:
  petrel trust new -o app-1.trust --name app --threshold 2 --max-age 90d --purposes ci=file -p keys/*.pub")]
pub(crate) struct Arguments {
    /// The project's name, which every later version keeps
    #[arg(long, value_name = "PROJECT")]
    name: String,
    /// How many keys must sign a release or an update
    #[arg(long, value_name = "K")]
    threshold: NonZeroUsize,
    /// The public keys; the stem of each file is its owner
    #[arg(short = 'p', long = "public-key", required = true, num_args = 1.., value_name = "OWNER.pub")]
    keys: Vec<PathBuf>,
    #[command(flatten)]
    options: DraftOptions,
}

pub(super) fn run(
    global: &Global,
    Arguments { name, threshold, keys, options }: &Arguments,
) -> Outcome {
    let (mut draft, frontend) = (TrustDraft::new(name)?, &Frontend::new(global));
    let keys = &keys.iter().flat_map(|path| many::matching(path)).collect::<Vec<_>>();
    let output = options.plan(keys, None)?;
    draft.threshold(*threshold)?;
    keys.iter().try_for_each(|path| add(&mut draft, path, frontend))?;
    options.apply(&mut draft)?;
    draft.finish(global.insecure())?.write(&output, frontend)?;
    global.inform(format_args!("Wrote version 1 of {name} to {}", shown(output.path())));
    Ok(())
}
