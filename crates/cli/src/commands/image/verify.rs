//! `petrel image verify`

use clap::Args;
use petrel_sig::files::Input;
use petrel_sig::frontend::{Rule, verify_image};

use crate::console;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::Global;
use crate::rules::TrustOptions;
use crate::tally::Tally;
use crate::values::input;
use crate::verdict::Verdict;

const CHANGED_IMAGE: &str = "do not trust the image; if you made it in two passes, give imgtool the same options in both, and Petrel's TLV last";

#[derive(Args)]
#[command(mut_arg("purpose", |it| it.default_value("firmware").value_parser(["firmware"]).hide(true)))]
#[command(mut_arg("threshold", |it| it.hide(true)))]
#[command(after_help = "It checks MCUboot's hash too, but no classic signature.

Example:
  petrel image verify -p release.pub --min-counter 12 app.signed.bin")]
pub(crate) struct Arguments {
    /// A binary MCUboot image, padded or not, or - for standard input
    #[arg(value_parser = input())]
    image: Input,
    #[command(flatten)]
    trust: TrustOptions,
    /// Print the verdict as a JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(global: &Global, Arguments { image, trust, json }: &Arguments) -> Outcome {
    let plan = trust.checked([image])?;
    let frontend = &Frontend::with_passphrase(global, &trust.passphrase);
    let mut tally = Tally::default();
    let outcome = trust.open(global, plan, frontend).and_then(|opened| {
        let (verdict, wording) =
            (verify_image(&opened.trust, image, opened.policy, frontend), opened.wording());
        let accepted = verdict.map_err(|error| {
            let failure = wording.failure(image.path(), &error);
            match error.rejection().map(|rejection| rejection.rule()) {
                Some(Rule::ContentChanged) => failure.with_next_step(CHANGED_IMAGE),
                _ => failure,
            }
        })?;
        opened.remember([accepted.verified().agreed_counter()], frontend)?;
        Ok(wording.approval(&accepted))
    });
    tally.note(&outcome);
    if *json {
        tally.note(&console::print_json(&Verdict::new(image.path(), outcome.as_ref())));
    } else if let (Ok(approval), false) = (&outcome, global.quiet) {
        tally.note(&console::print(approval.of(image.path())));
    }
    tally.finish()
}
