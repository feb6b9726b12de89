//! The program that git runs in place of gpgsm. Git reads the verdict from the status lines that
//! start with `[GNUPG:]`.

use std::path::{Path, PathBuf};

use clap::Parser;
use petrel_sig::files::Input;
use petrel_sig::frontend::text::{date, shown};
use petrel_sig::frontend::{Cause, Rule, check_git_signer, sign_git_object, verify_git_object};
use petrel_sig::{Error, Fingerprint, Insecure, LockedKey, Statement, TrustStore};

use super::{trust_setting, trusted_keys};
use crate::console;
use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::passphrase::Existing;
use crate::values::with_home;
use crate::verdict::Wording;

/// The status for a signature that could not be checked. Without it, git would report the commit as
/// unsigned. Git ends a key's field at the next blank, even on a later line, so here and in
/// `VALIDSIG` one more field follows it.
const UNCHECKED: &str = "[GNUPG:] NEWSIG\n[GNUPG:] ERRSIG 0 0";

const OTHER_FORMATS: &str =
    "for a history of several formats, run `petrel git setup --keep-other-formats`";

/// `--status-fd=2 -bsau KEY`, or `--status-fd=1 --verify FILE -`. The payload is standard input.
#[derive(Parser)]
#[command(name = "petrel", disable_help_flag = true)]
pub(crate) struct Arguments {
    #[arg(long, value_parser = ["1", "2"])]
    status_fd: String,
    #[arg(short = 'b', short_aliases = ['s', 'a'], action = clap::ArgAction::Count)]
    detached_armoured_signature: u8,
    #[arg(short = 'u', required_unless_present = "verify", conflicts_with = "verify")]
    key: Option<PathBuf>,
    #[arg(long, requires = "payload")]
    verify: Option<PathBuf>,
    #[arg(value_parser = ["-"])]
    payload: Option<String>,
}

/// The other program in whose place git has called this one, if any.
fn other_format() -> Option<&'static str> {
    match std::env::args_os().nth(1)?.as_encoded_bytes() {
        b"--keyid-format=long" => Some("OpenPGP"),
        b"-Y" => Some("SSH"),
        _ => None,
    }
}

/// Whether git has written this command line.
pub(crate) fn is_called() -> bool {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    first.as_encoded_bytes().starts_with(b"--status-fd=") || other_format().is_some()
}

pub(crate) fn run() -> Outcome {
    if let Some(format) = other_format() {
        if format == "OpenPGP" {
            _ = console::print(UNCHECKED);
        }
        let cause =
            format_args!("this repository takes only Petrel's signatures, and not {format}'s");
        return Err(Failure::new(Code::Invalid, cause, OTHER_FORMATS));
    }
    let arguments = Arguments::try_parse().map_err(|_| {
        Failure::usage("git has not written this command line", "see `petrel git setup --help`")
    })?;
    crate::terminal::run_under_git();
    let (global, passphrase) = (Global::default(), Existing::default());
    let (frontend, payload) =
        (&Frontend::with_passphrase(&global, &passphrase), &Input::from_argument("-"));
    match arguments.verify {
        Some(signature) => verify(payload, &signature, frontend),
        None => sign(payload, &with_home(&arguments.key.unwrap_or_default()), frontend)
            .inspect_err(|failure| {
                // Older versions of git say only that signing has failed.
                crate::terminal::tell(failure);
            }),
    }
}

fn sign(payload: &Input, key: &Path, frontend: &Frontend<'_>) -> Outcome {
    if !key.exists() {
        let next_step = format_args!("run `petrel git setup -k KEY`; {OTHER_FORMATS}");
        return Err(Failure::at(Code::File, key, "user.signingkey names no key file", next_step));
    }
    let (locked, trust) = (LockedKey::open(key, frontend)?, trust_setting()?);
    let trust = &TrustStore::open(trust, Insecure::Refuse, frontend)?;
    if trust.trust_file().is_some() {
        check_git_signer(trust, locked.fingerprint())?;
    }
    let signer = locked.unlock(Insecure::Refuse, frontend)?.signer(frontend)?;
    let signature = sign_git_object(&signer, trust, payload, frontend)?;
    signer.review(frontend);
    console::to_stdout(|stdout| stdout.write_all(signature.as_bytes()))?;
    console::to_stderr(format_args!(
        "[GNUPG:] BEGIN_SIGNING\n[GNUPG:] SIG_CREATED D {}",
        signer.fingerprint()
    ));
    Ok(())
}

fn verify(payload: &Input, signature: &Path, frontend: &Frontend<'_>) -> Outcome {
    let trust = trusted_keys(&[], Insecure::Refuse, frontend);
    let trust = &trust.inspect_err(|_| _ = console::print(UNCHECKED))?;
    let verdict = verify_git_object(trust, payload, &signature.into(), frontend);
    let accepted = verdict.map_err(|error| refusal(trust, &error))?;
    for statement in accepted.verified().statements().take(1) {
        let (key, owner) = (statement.signer(), owner(trust, statement.signer()));
        console::to_stderr(format_args!(
            "Good Petrel signature from {owner} ({}, {}) at {}",
            statement.scheme_name(),
            key_id(key),
            date(statement.time())
        ));
        console::print(format_args!(
            "[GNUPG:] NEWSIG\n[GNUPG:] GOODSIG {} {owner}\n[GNUPG:] VALIDSIG {key} {}\n[GNUPG:] TRUST_FULLY 0 shell",
            key_id(key),
            date(statement.time())
        ))?;
    }
    Ok(())
}

/// Tells git which kind of failure `error` is, and words it for people.
fn refusal(trust: &TrustStore, error: &Error) -> Failure {
    let mut failure = Wording::plain(trust, "git").failure(Path::new("the commit or tag"), error);
    if let Cause::Rejected(rejection, signatures) = error.cause() {
        let (status, position) = match rejection.rule() {
            Rule::UnknownSigner => ("ERRSIG", None),
            Rule::KeyRevoked => ("REVKEYSIG", rejection.statement()),
            Rule::KeyRetired => ("EXPKEYSIG", rejection.statement()),
            _ => ("BADSIG", None),
        };
        if let Some(key) = signatures
            .file()
            .statements()
            .nth(position.unwrap_or(0))
            .as_ref()
            .map(Statement::signer)
        {
            _ = console::print(format_args!(
                "[GNUPG:] NEWSIG\n[GNUPG:] {status} {} {}",
                key_id(key),
                owner(trust, key)
            ));
        }
        if status == "EXPKEYSIG" {
            failure =
                failure.with_next_step("`petrel git verify --allow-retired` checks old history");
        } else if status == "BADSIG" {
            failure = failure.with_next_step("do not trust it");
        }
    } else {
        _ = console::print(UNCHECKED);
    }
    failure
}

/// The key's owner in a trust file, or else the stem of its own file.
fn owner(trust: &TrustStore, key: Fingerprint) -> String {
    let stem = || {
        shown(Path::new(trust.path_of(key).and_then(Path::file_stem).unwrap_or_default()))
            .to_string()
    };
    trust.listed(key).map_or_else(stem, |listed| listed.owner().to_owned())
}

fn key_id(key: Fingerprint) -> String {
    hex::encode(&key.as_bytes()[..8])
}
