//! `petrel key passphrase`

use clap::Args;
use petrel_sig::files::{Input, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::{Insecure, LockedKey};

use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::OldAndNew;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:\n  petrel key passphrase release.key")]
pub(crate) struct Arguments {
    /// The secret key, which is rewritten in place
    #[arg(value_parser = input())]
    key: Input,
    #[command(flatten)]
    passphrases: OldAndNew,
}

pub(super) fn run(global: &Global, Arguments { key, passphrases }: &Arguments) -> Outcome {
    let frontend = &Frontend::with_passphrase(global, &passphrases.old);
    Plan::reading(passphrases.files())?.rewrite(key)?;
    // Protecting a key is not using it, so an insecure one needs no flag.
    let unlocked = LockedKey::open(key, frontend)?.unlock(Insecure::Allow, frontend)?;
    unlocked.file().check_has_secret()?;
    let new = passphrases.given_or_typed(key.path(), unlocked.file())?;
    unlocked.set_passphrase(new.bytes(), frontend)?;
    let state = new.bytes().map_or("has no passphrase", |_| "has its new passphrase");
    global.inform(format_args!("{} {state}", shown(key.path())));
    Ok(())
}
