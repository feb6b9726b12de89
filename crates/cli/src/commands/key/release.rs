//! `petrel key release`

use clap::Args;
use petrel_sig::files::Input;
use petrel_sig::frontend::{Cause, StateError};

use super::report;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::input;

#[derive(Args)]
#[command(after_help = "Example:
  petrel key release release.key
  petrel key adopt release.key      (on the next machine, once the key is there)")]
pub(crate) struct Arguments {
    /// The stateful secret key
    #[arg(value_parser = input())]
    key: Input,
    #[command(flatten)]
    passphrase: Existing,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let frontend = &Frontend::with_passphrase(global, &arguments.passphrase);
    let unused = frontend.unlock(&arguments.key)?.release(frontend).map_err(|error| match error
        .cause()
    {
        Cause::State(StateError::NoRecord) => Failure::of(&error).with_next_step(
            "nothing was released; run this as the user who signs, with the same XDG_STATE_HOME",
        ),
        _ => error.into(),
    })?;
    report::indices(global, &arguments.key, unused);
    global.inform("This machine signs with it no more, unless it is adopted here again");
    Ok(())
}
