//! `petrel compare`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::{Claims, Content, Error, Hasher, Policy, Scheme, Signer, Status};
use serde::Serialize;

use crate::facts::SchemeFacts;
use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::values::{self, input};
use crate::{chart, console};

const PICTURE: OutputKind = OutputKind::Document { name: "picture", extension: "svg" };

/// Each operation repeats for this long, at most [`MAX_RUNS`] times, and gives its median.
const BUDGET: Duration = Duration::from_millis(30);
const MAX_RUNS: usize = 200;
/// Without --scheme, keys with more leaves than this are skipped, since they take long to make.
const MAX_LEAVES: u64 = 1 << 10;
/// Without --scheme, larger public keys are skipped too: those of Wave at levels 3 and 5.
const MAX_KEY_BYTES: usize = 6_000_000;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel compare app.tar.gz --scheme solmae-512 --scheme solmae-1024
  petrel compare app.tar.gz --svg schemes.svg")]
pub(crate) struct Arguments {
    /// The file to sign, or - for standard input
    #[arg(value_parser = input())]
    file: Input,
    /// A scheme to try; repeat it for each [default: all but insecure ones, other hybrids, tall
    /// trees and keys over 6 MB]
    #[arg(long = "scheme", value_name = "SCHEME", value_parser = values::scheme)]
    schemes: Vec<Scheme>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Also draw signature size against verification time, in this SVG file
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
}

struct Trial {
    scheme: Scheme,
    /// The median times of key generation, signing and verification.
    times: [Duration; 3],
    /// Whether the file verified, and a changed one and a changed statement did not.
    is_sound: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let (path, frontend) = (arguments.file.path(), &Frontend::new(global));
    let failure = |error: Error| error.at(path);
    let named = arguments.schemes.iter().map(|scheme| scheme.permit(global.insecure()));
    let mut schemes = named.collect::<Result<Vec<_>, _>>().map_err(failure)?;
    if schemes.is_empty() {
        schemes.extend(Scheme::all().filter(runs_by_default));
    }

    let mut plan = Plan::reading([&arguments.file])?;
    let picture = arguments.svg.as_ref().map(|svg| plan.output(svg, PICTURE, Overwrite::Alike));
    let picture = picture.transpose()?;
    let digests: Vec<_> = schemes.iter().map(|scheme| scheme.digest()).collect();
    let content = arguments.file.hash(Hasher::new(&digests), frontend)?;
    let trials = schemes.into_iter().map(|scheme| try_scheme(global, scheme, &content));
    let trials = trials.collect::<Result<Vec<_>, _>>().map_err(failure)?;

    if let Some(picture) = &picture {
        let points: Vec<_> = trials.iter().map(|trial| (trial.scheme, trial.times[2])).collect();
        picture.write(chart::svg(&points).as_bytes(), frontend)?;
    }
    if picture.is_some_and(|picture| picture.path().as_os_str() == "-") {
        global.inform("The picture takes the place of the table.");
    } else if arguments.json {
        console::print_json(&trials.iter().map(Trial::facts).collect::<Vec<_>>())?;
    } else {
        let heading = [
            "scheme",
            "status",
            "level",
            "public key",
            "signature",
            "keygen",
            "sign",
            "verify",
            "changed file",
        ];
        let rows =
            [heading.map(String::from).to_vec()].into_iter().chain(trials.iter().map(Trial::row));
        console::print(format_args!(
            "{}: {} bytes, on the {} back end\n\n{}\n\nThe level is the NIST level that a scheme aims at. Sizes are raw bytes, at most.\nTimes are medians, and leave out hashing the file and storing an index.",
            shown(path),
            content.length(),
            petrel_sig::backend(),
            console::table("<<>>>>>><", &rows.collect::<Vec<_>>()),
        ))?;
    }
    match trials.iter().find(|trial| !trial.is_sound) {
        None => Ok(()),
        Some(Trial { scheme, .. }) => Err(Failure::at(
            Code::Invalid,
            path,
            format_args!("{scheme} gave a wrong verdict"),
            "report this as a bug",
        )),
    }
}

fn runs_by_default(scheme: &Scheme) -> bool {
    scheme.status() != Status::Insecure
        && (!scheme.is_hybrid() || *scheme == Scheme::default())
        && scheme.signatures_per_key().is_none_or(|leaves| leaves <= MAX_LEAVES)
        && scheme.public_key_bytes() <= MAX_KEY_BYTES
}

/// The median time of `operation`, and its last result.
fn timed<T>(mut operation: impl FnMut() -> Result<T, Error>) -> Result<(Duration, T), Error> {
    let (first_start, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let result = operation()?;
        times.push(start.elapsed());
        if first_start.elapsed() >= BUDGET || times.len() == MAX_RUNS {
            times.sort();
            return Ok((times[times.len() / 2], result));
        }
    }
}

fn try_scheme(global: &Global, scheme: Scheme, content: &Content) -> Result<Trial, Error> {
    let frontend = &Frontend::new(global);
    let (keygen, key) = timed(|| Signer::ephemeral(scheme, global.insecure(), frontend))?;
    let keys = [key.verifying_key()?];
    let (sign, signed) = timed(|| key.sign(content, &Claims::new()))?;
    let file = signed.file();
    let passes = |content| {
        Policy::new().check(file, &keys).and_then(|pending| pending.finish(content)).is_ok()
    };
    let (verify, verifies) = timed(|| Ok(passes(content)))?;

    // A changed file has another digest. The policy must refuse that, and so must the scheme
    // itself.
    let digest = content.digest(scheme.digest()).unwrap_or_default();
    let mut other_digest = digest.to_vec();
    other_digest[0] ^= 1;
    let changed = Content::from_digest(scheme.digest(), &other_digest, content.length());
    let raw = key.sign_raw(digest, b"")?;
    let is_sound = verifies
        && changed.as_ref().is_some_and(|changed| !passes(changed))
        && keys[0].verify_raw(digest, &raw).is_ok()
        && keys[0].verify_raw(&other_digest, &raw).is_err();
    Ok(Trial { scheme, times: [keygen, sign, verify], is_sound })
}

impl Trial {
    fn row(&self) -> Vec<String> {
        let times = self.times.map(|time| match time.as_secs_f64() {
            seconds @ ..1e-3 => format!("{:.1} µs", seconds * 1e6),
            seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
            seconds => format!("{seconds:.1} s"),
        });
        let verdict = if self.is_sound { "refused" } else { "WRONG VERDICT" };
        [&SchemeFacts::new(self.scheme).cells()[..], &times, &[verdict.to_owned()]].concat()
    }

    fn facts(&self) -> TrialFacts {
        let [keygen_us, sign_us, verify_us] = self.times.map(|time| time.as_nanos() as f64 / 1e3);
        let scheme = SchemeFacts::new(self.scheme);
        TrialFacts { scheme, keygen_us, sign_us, verify_us, sound: self.is_sound }
    }
}

/// One scheme's entry in `--json`. The field names are a stable interface.
#[derive(Serialize)]
struct TrialFacts {
    #[serde(flatten)]
    scheme: SchemeFacts,
    keygen_us: f64,
    sign_us: f64,
    verify_us: f64,
    sound: bool,
}
