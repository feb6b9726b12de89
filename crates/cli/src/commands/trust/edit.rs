//! `petrel trust edit`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use petrel_sig::TrustFile;
use petrel_sig::files::Input;
use petrel_sig::frontend::text::{escaped, shown};

use super::{DraftOptions, add, assignment};
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::values::input;

#[derive(Args)]
#[command(
    after_help = "The changes apply in the order above. A whole fingerprint may stand for OWNER, to name one key.

Examples:
  petrel trust edit app-1.trust -o app-2.trust --retire bob=14 --add dan.pub
  petrel trust edit app-2.trust -o app-3.trust --revoke eve --add new/eve.pub"
)]
pub(crate) struct Arguments {
    /// The newest version
    #[arg(value_name = "TRUST", value_parser = input())]
    held: Input,
    /// Stop counting the owner's key, except under --allow-retired up to this counter; repeatable
    #[arg(long, value_name = "OWNER=COUNTER", value_parser = retirement)]
    retire: Vec<(String, u64)>,
    /// Revoke all of the owner's keys, for good; repeatable
    #[arg(long, value_name = "OWNER")]
    revoke: Vec<String>,
    /// Add a key, whose owner is the file's stem, with the purposes of that owner's last key; repeatable
    #[arg(long, value_name = "OWNER.pub")]
    add: Vec<PathBuf>,
    /// How many keys must sign a release or an update
    #[arg(long, value_name = "K")]
    threshold: Option<NonZeroUsize>,
    #[command(flatten)]
    options: DraftOptions,
}

fn retirement(argument: &str) -> Result<(String, u64), &'static str> {
    let (owner, counter) = assignment(argument)?;
    Ok((owner, counter.parse().map_err(|_| "the counter is not a whole number")?))
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { held, retire, revoke, add: keys, threshold, options } = arguments;
    let (output, frontend) = (options.plan(keys, Some(held))?, &Frontend::new(global));
    let previous = TrustFile::open(held, frontend)?;
    let mut draft = previous.edit();
    let with_path = |error: petrel_sig::Error| error.at(held.path());
    for (owner, counter) in retire {
        draft.retire(owner, *counter).map_err(with_path)?;
    }
    for owner in revoke {
        draft.revoke(owner).map_err(with_path)?;
    }
    keys.iter().try_for_each(|path| add(&mut draft, path, frontend))?;
    if let Some(threshold) = threshold {
        draft.threshold(*threshold)?;
    }
    options.apply(&mut draft).map_err(with_path)?;

    let next = draft.finish(global.insecure())?;
    next.write(&output, frontend)?;
    if next.changes().is_empty() {
        global.inform("The new version changes nothing");
    }
    if next.min_counter() < previous.min_counter() {
        global.inform("Releases that the version before withdrew will verify again");
    }
    if next.format() > previous.format() {
        global.inform("Users need Petrel 0.2.0 or later to follow this version");
    }
    for (owner, _) in retire {
        global.inform(format_args!(
            "The signatures of {} will count no more: have an active key co-sign each release that should still verify",
            escaped(owner.as_bytes())
        ));
    }
    global.inform(format_args!(
        "Wrote version {} of {} to {}; a threshold of the old keys and of the new must run `petrel trust sign` on it",
        next.version(),
        next.project(),
        shown(output.path())
    ));
    Ok(())
}
