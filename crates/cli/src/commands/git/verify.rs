//! `petrel git verify`

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;
use petrel_sig::frontend::text::escaped;
use petrel_sig::frontend::{Commit, MAX_FILE_BYTES};
use petrel_sig::{ErrorKind, Policy};

use super::{cannot_run_git, trusted_keys};
use crate::console;
use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::tally::Tally;
use crate::verdict::{Approval, Verdict, Wording};

/// Without this option git would show, under a commit's name, whatever `git replace` put in its place.
const AS_STORED: &str = "--no-replace-objects";

#[derive(Args)]
#[command(after_help = "Example:\n  petrel git verify -p ~/keys/app.trust origin/main..HEAD")]
pub(crate) struct Arguments {
    /// The commits, as `git log` takes them; a single name stands for all of its history
    #[arg(required = true, value_name = "RANGE")]
    range: Vec<String>,
    /// A trust file, or public keys with -p for each, outside the work tree [default: that of setup]
    #[arg(short = 'p', long = "public-key", value_name = "TRUST")]
    keys: Vec<PathBuf>,
    /// Count retired keys, to check old history; whoever holds one could have signed today
    #[arg(long)]
    allow_retired: bool,
    /// Print the verdicts as a JSON array
    #[arg(long)]
    json: bool,
}

pub(super) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { range, keys, allow_retired, json } = arguments;
    let passphrase = Existing::default();
    let frontend = &Frontend::with_passphrase(global, &passphrase);
    let trust = &trusted_keys(keys, global.insecure(), frontend)?;
    trust.review(&Policy::new(), frontend);
    let (listing, wording) = (list(range)?, Wording::plain(trust, "git"));
    let (ids, parents): (Vec<_>, Vec<_>) =
        listing.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).unzip();

    let (mut tally, mut outcomes) = (Tally::default(), Vec::<Outcome<Approval>>::new());
    read_objects(&ids, |position, object| {
        let (id, name) = (ids[position], Path::new(ids[position]));
        let outcome = object.and_then(|object| {
            let commit = Commit::parse(id, object);
            let accepted =
                commit.verify(trust, *allow_retired).map_err(|error| match error.kind() {
                    // A signature that cannot be read is no good signature.
                    ErrorKind::Malformed => {
                        Failure { code: Code::Invalid, ..error.at(name).into() }
                    }
                    _ => wording.failure(name, &error.at(name)),
                })?;
            if commit.parents().join(&b' ') != parents[position].as_bytes() {
                let cause =
                    "its parents are hidden, as in a shallow clone, so they cannot be checked";
                return Err(Failure::at(Code::Invalid, name, cause, "run `git fetch --unshallow`"));
            }
            Ok(wording.approval(&accepted))
        });
        tally.note(&outcome);
        outcomes.push(outcome);
    })?;

    if *json {
        let verdicts =
            ids.iter().zip(&outcomes).map(|(id, it)| Verdict::of_commit(id, it.as_ref()));
        tally.note(&console::print_json(&verdicts.collect::<Vec<_>>()));
    } else if outcomes.iter().all(Result::is_ok) && !global.quiet {
        let range = range.join(" ");
        let line = format_args!("{}: OK; signed commits: {}", escaped(range.as_bytes()), ids.len());
        tally.note(&console::print(line));
    }
    tally.finish()
}

/// A line for each commit of `range`, with its name and those of the parents that git follows.
fn list(range: &[String]) -> Outcome<String> {
    const NEXT_STEP: &str = "give a range of commits, such as origin/main..HEAD, and fetch both ends; spell an ambiguous name in full, from refs/";
    let mut command = Command::new("git");
    command.args([AS_STORED, "-c", "core.warnAmbiguousRefs=true", "rev-list", "--parents"]);
    let output =
        command.arg("--end-of-options").args(range).arg("--").stdin(Stdio::null()).output();
    let output = output.map_err(cannot_run_git)?;
    // Git only warns of a tag that has a branch's name, though anyone who can push one then chooses
    // where the range starts.
    if !output.status.success() || !output.stderr.is_empty() {
        let cause = format_args!("git says: {}", escaped(output.stderr.trim_ascii()));
        return Err(Failure::new(Code::File, cause, NEXT_STEP));
    }
    match String::from_utf8_lossy(&output.stdout).into_owned() {
        listing if !listing.is_empty() => Ok(listing),
        _ => Err(Failure::usage("the range holds no commit, so nothing was verified", NEXT_STEP)),
    }
}

/// Calls `visit` on the position and the bytes of each of the objects `ids`, from one run of git.
fn read_objects(ids: &[&str], mut visit: impl FnMut(usize, Outcome<&[u8]>)) -> Outcome {
    let mut command = Command::new("git");
    command.args([AS_STORED, "cat-file", "--batch", "--buffer"]);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(cannot_run_git)?;
    let (mut requests, answers) =
        child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let read = std::thread::scope(|scope| {
        // Git answers while it reads, so writing must not wait for the reading.
        scope.spawn(move || requests.write_all((ids.join("\n") + "\n").as_bytes()));
        let (mut answers, mut object) = (BufReader::new(answers), Vec::new());
        ids.iter().enumerate().try_for_each(|(position, id)| {
            let fits = read_object(&mut answers, id, &mut object)?;
            let too_large =
                || Failure::at(Code::Invalid, id.as_ref(), "it is over 32 MiB", "do not trust it");
            visit(position, fits.then_some(&object[..]).ok_or_else(too_large));
            Ok(())
        })
    });
    read.and(child.wait().map(drop)).map_err(|error: io::Error| {
        Failure::new(Code::File, format_args!("cannot read the commits: {error}"), "run `git fsck`")
    })
}

/// Reads git's answer for `id` into `object`, and returns whether it was within the limit.
fn read_object(answers: &mut impl BufRead, id: &str, object: &mut Vec<u8>) -> io::Result<bool> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let length = header.trim_end().strip_prefix(id).and_then(|it| it.strip_prefix(" commit "));
    let length = length.and_then(|digits| digits.parse::<u64>().ok());
    let length = length.ok_or_else(|| io::Error::other(format!("git has no commit {id}")))?;
    object.clear();
    answers.take(length.min(MAX_FILE_BYTES)).read_to_end(object)?;
    // A line feed follows each object.
    io::copy(&mut answers.take(length + 1 - object.len() as u64), &mut io::sink())?;
    Ok(length <= MAX_FILE_BYTES)
}
