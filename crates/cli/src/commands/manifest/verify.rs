//! `petrel manifest verify`

use std::borrow::Cow;
use std::path::PathBuf;

use clap::Args;
use petrel_sig::Error;
use petrel_sig::files::Input;
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::{Aspect, Cause, Difference};
use serde::{Serialize, Serializer};

use crate::console;
use crate::failure::Outcome;
use crate::frontend::Frontend;
use crate::options::{Global, ListOptions};
use crate::rules::TrustOptions;
use crate::tally::Tally;
use crate::values::input;
use crate::verdict::Verdict;

#[derive(Args)]
#[command(override_usage = "petrel manifest verify [OPTIONS] -p <NAME.pub> -s <MANIFEST> <DIR>")]
#[command(after_help = "Examples:
  petrel manifest verify dist -p maintainers/ -s dist.manifest --threshold 2 --min-counter 20
  petrel manifest verify . -p app.trust -s app.manifest --only app-linux.tar.gz")]
pub(crate) struct Arguments {
    /// The directory to check
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The manifest, or - for standard input
    #[arg(short, long, value_name = "MANIFEST", value_parser = input())]
    signature: Input,
    /// Check just this entry, named from DIR, and all below it; repeatable
    #[arg(long, value_name = "PATH")]
    only: Vec<PathBuf>,
    #[command(flatten)]
    list: ListOptions,
    #[command(flatten)]
    trust: TrustOptions,
    /// Print the verdict as a JSON object
    #[arg(long)]
    json: bool,
}

/// The verdict on a directory in `--json`. The field names are a stable interface.
#[derive(Serialize)]
struct DirectoryVerdict<'a> {
    #[serde(flatten)]
    verdict: Verdict<'a>,
    #[serde(serialize_with = "one_at_a_time")]
    differences: &'a [Difference],
}

#[derive(Serialize)]
struct DifferenceFacts<'a> {
    path: Cow<'a, str>,
    change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    aspect: Option<&'static str>,
}

/// Serialises the differences without collecting them first, since there may be millions.
fn one_at_a_time<S: Serializer>(differences: &[Difference], json: S) -> Result<S::Ok, S::Error> {
    json.collect_seq(differences.iter().map(|Difference { path, change, aspect, .. }| {
        DifferenceFacts {
            path: String::from_utf8_lossy(path),
            change: change.name(),
            aspect: aspect.map(Aspect::name),
        }
    }))
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { directory, signature: manifest, only, list, trust: options, json } = arguments;
    let plan = options.checked([manifest])?;
    let selection = only.iter().fold(list.selection()?, |selection, path| selection.only(path));
    let frontend = &Frontend::with_passphrase(global, &options.passphrase);
    let (mut tally, mut refusal) = (Tally::default(), None);
    let outcome = options.open(global, plan, frontend).and_then(|opened| {
        let verdict =
            opened.trust.verify_directory(directory, &selection, manifest, opened.policy, frontend);
        let wording = opened.wording();
        let accepted =
            verdict.map_err(|error| wording.failure(manifest.path(), refusal.insert(error)))?;
        opened.remember([accepted.verified().agreed_counter()], frontend)?;
        Ok(wording.approval(&accepted))
    });
    tally.note(&outcome);
    if *json {
        let differences = match refusal.as_ref().map(Error::cause) {
            Some(Cause::Differs(differences)) => &differences[..],
            _ => &[],
        };
        let verdict = Verdict::new(directory, outcome.as_ref());
        tally.note(&console::stream_json(&DirectoryVerdict { verdict, differences }));
    } else if let (Ok(approval), false) = (&outcome, global.quiet) {
        // With --only, the output must not suggest that the whole directory was checked.
        let checked: Vec<_> =
            only.iter().map(|path| format!("\n  checked only {}", shown(path))).collect();
        tally.note(&console::print(format_args!("{}{}", approval.of(directory), checked.concat())));
    }
    tally.finish()
}
