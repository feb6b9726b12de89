//! `petrel compare`

use std::num::NonZeroU64;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use petrel_sig::files::Access;
use petrel_sig::stateful::StateStore;
use petrel_sig::{
    Claims, Content, Error, Fingerprint, Hasher, Insecure, Policy, Scheme, SignatureFile, Status,
    VerifyingKey,
};
use serde_json::Value;

use super::schemes;
use crate::arguments::{self, Global};
use crate::console::{self, shown};
use crate::failure::{Code, Failure, Outcome};
use crate::keys::{NewKey, Signer};
use crate::output::{Inputs, Product};
use crate::{chart, input};

/// Each operation repeats for this long, at most [`MOST_RUNS`] times, and gives its median.
const BUDGET: Duration = Duration::from_millis(30);
const MOST_RUNS: usize = 200;
/// Taller trees take long to make, and run only when named.
const MOST_LEAVES: u64 = 1 << 10;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel compare app.tar.gz --scheme solmae-512 --scheme solmae-1024
  petrel compare app.tar.gz --svg schemes.svg")]
pub(crate) struct Arguments {
    /// The file to sign, or - for standard input
    file: PathBuf,
    /// A scheme to try; repeat it for each [default: all but insecure ones, other hybrids and tall trees]
    #[arg(long = "scheme", value_name = "SCHEME", value_parser = arguments::scheme)]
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
    /// Of key generation, signing and verification.
    times: [Duration; 3],
    /// Whether the file verified, and a changed one and a changed statement did not.
    is_sound: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let path = &arguments.file;
    let failure = |error| Failure::of(path, error);
    let named = arguments.schemes.iter().map(|scheme| scheme.permit(global.insecure()));
    let mut schemes = named.collect::<Result<Vec<_>, _>>().map_err(failure)?;
    if schemes.is_empty() {
        schemes.extend(Scheme::all().filter(runs_unnamed));
    }

    let inputs = Inputs::new(&[path])?;
    let picture = arguments.svg.as_ref().map(|svg| inputs.output_for(Product::Picture, svg, false));
    let picture = picture.transpose()?;
    let digests: Vec<_> = schemes.iter().map(|scheme| scheme.digest()).collect();
    let content = input::hash(path, &input::open(path)?, Hasher::new(&digests), !global.quiet)?;
    let trials = schemes.into_iter().map(|scheme| try_scheme(global, scheme, &content));
    let trials = trials.collect::<Result<Vec<_>, _>>().map_err(failure)?;

    if let Some(picture) = &picture {
        let points: Vec<_> = trials.iter().map(|trial| (trial.scheme, trial.times[2])).collect();
        picture.write(chart::svg(&points).as_bytes(), Access::Public)?;
    }
    if picture.is_some_and(|picture| input::is_dash(picture.path())) {
        console::inform(global, "The picture takes the place of the table.");
    } else if arguments.json {
        console::print_json(&trials.iter().map(Trial::facts).collect())?;
    } else {
        let heading = [
            "scheme",
            "status",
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
            "{}: {} bytes, on the {} back end\n\n{}\n\nSizes are raw bytes, at most. Times are medians, and leave out hashing the file and storing an index.",
            shown(path),
            content.length(),
            petrel_sig::backend(),
            console::table("<<>>>>><", &rows.collect::<Vec<_>>()),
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

fn runs_unnamed(scheme: &Scheme) -> bool {
    scheme.status() != Status::Insecure
        && (!scheme.is_hybrid() || *scheme == Scheme::default())
        && scheme.signatures_per_key().is_none_or(|leaves| leaves <= MOST_LEAVES)
}

/// The median time of `operation`, and its last result.
fn timed<T>(mut operation: impl FnMut() -> Result<T, Error>) -> Result<(Duration, T), Error> {
    let (first_start, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let result = operation()?;
        times.push(start.elapsed());
        if first_start.elapsed() >= BUDGET || times.len() == MOST_RUNS {
            times.sort();
            return Ok((times[times.len() / 2], result));
        }
    }
}

/// The next index of a key that never leaves this process.
struct Throwaway(u64);

impl StateStore for Throwaway {
    fn reserve(&mut self, _: Fingerprint, _: NonZeroU64) -> Result<Range<u64>, Error> {
        self.0 += 1;
        Ok(self.0 - 1..self.0)
    }
}

fn try_scheme(global: &Global, scheme: Scheme, content: &Content) -> Result<Trial, Error> {
    let (keygen, key) = timed(|| NewKey::make(global, scheme, None))?;
    // The scheme has passed the gate already.
    let keys = [VerifyingKey::new(key.public_key()?, Insecure::Allow)?];
    let key = match key {
        NewKey::Stateless(key) => Signer::Stateless(key),
        NewKey::Stateful(secret) => Signer::stateful(secret, Throwaway(0)),
    };
    let (sign, signed) = timed(|| key.sign(content, &Claims::new()))?;
    let bytes = SignatureFile::encode([signed.as_statement()])?;
    let file = SignatureFile::parse(&bytes)?;
    let passes = |content| {
        Policy::new().check(file, &keys).and_then(|pending| pending.finish(content)).is_ok()
    };
    let (verify, verifies) = timed(|| Ok(passes(content)))?;

    // A changed file has another digest. The policy must refuse that, and so must the scheme itself.
    let digest = signed.as_statement().digest();
    let mut other_digest = digest.to_vec();
    other_digest[0] ^= 1;
    let changed = Content::from_digest(scheme.digest(), &other_digest, content.length());
    let raw = key.sign_raw(digest)?;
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
        [&schemes::cells(self.scheme)[..], &times, &[verdict.to_owned()]].concat()
    }

    fn facts(&self) -> Value {
        let mut facts = schemes::facts(self.scheme);
        for (name, time) in ["keygen_us", "sign_us", "verify_us"].into_iter().zip(self.times) {
            facts[name] = (time.as_nanos() as f64 / 1e3).into();
        }
        facts["sound"] = self.is_sound.into();
        facts
    }
}
