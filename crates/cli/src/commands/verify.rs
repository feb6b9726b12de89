//! `petrel verify`

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::{Error, SchemeError};

use crate::arguments::Global;
use crate::console::{self, shown};
use crate::cosigning::Signatures;
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::trust::{self, Trust, Voucher};
use crate::{input, many};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel verify -p release.pub app.tar.gz app.zip
  petrel verify -p release.pub --expect-name app-2.0.tar.gz --min-counter 20 download
  petrel verify -p maintainers/ --threshold 2 app.tar.gz
  petrel verify -p release.pub -s app.tar.pqsig --emit - < app.tar | tar x")]
pub(crate) struct Arguments {
    /// The files to check, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The signature of the one FILE [default: FILE.pqsig, or FILE.sig with --raw]
    #[arg(short, long, value_name = "SIG")]
    signature: Option<PathBuf>,
    #[command(flatten)]
    trust: trust::Options,
    /// Check the scheme's bare signature on the file itself
    #[arg(long, conflicts_with = "rules")]
    raw: bool,
    /// Print the verdicts as a JSON array
    #[arg(long)]
    json: bool,
    /// Once the one FILE has passed, copy the bytes that were checked to standard output
    #[arg(long, conflicts_with = "json")]
    emit: bool,
}

struct Verifier<'a> {
    global: &'a Global,
    arguments: &'a Arguments,
    trust: &'a Trust<'a>,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    check_usage(arguments)?;
    let trust = Trust::load(global, &arguments.trust);
    let (mut tally, mut verdicts) = (Tally::default(), Vec::new());
    tally.note(&trust);
    // Once standard output fails, the verdicts go on, and the failure is reported once.
    let mut printed = Ok(());
    let report = |path: &PathBuf, signers: Outcome<Vec<Voucher>>| {
        tally.note(&signers);
        match signers {
            _ if arguments.json => verdicts.push(trust::verdict(path, signers.as_deref())),
            Ok(signers) if arguments.emit => {
                console::inform(global, trust::approval(path, &signers))
            }
            Ok(signers) if !global.quiet && printed.is_ok() => {
                printed = console::print(trust::approval(path, &signers));
            }
            _ => {}
        }
    };
    match &trust {
        Ok(trust) => {
            let verifier = Verifier { global, arguments, trust };
            many::in_order(&arguments.files, |path| verifier.verify(path), report);
        }
        Err(failure) => {
            verdicts.extend(arguments.files.iter().map(|path| trust::verdict(path, Err(failure))));
        }
    }
    if arguments.json {
        printed = console::print_json(&verdicts.into());
    }
    tally.note(&printed);
    tally.finish()
}

fn check_usage(arguments: &Arguments) -> Outcome {
    let Arguments { files, signature, emit, .. } = arguments;
    if signature.is_some() && files.len() > 1 {
        let cause = "-s names the signature of one file, but several are given";
        let next_step = "leave out -s; to trust several keys, repeat -p before each";
        return Err(Failure::usage(cause, next_step));
    }
    if *emit && files.len() > 1 {
        let cause = "--emit copies one file, but several are given";
        return Err(Failure::usage(cause, "run it once for each"));
    }
    if signature.is_none() && files.iter().any(|path| input::is_dash(path)) {
        return Err(Failure::usage(
            "standard input has no signature beside it",
            "name one with -s",
        ));
    }
    arguments.trust.check(&files.iter().chain(signature).collect::<Vec<_>>())
}

impl Verifier<'_> {
    fn verify(&self, path: &Path) -> Outcome<Vec<Voucher>> {
        let Arguments { signature, raw, .. } = self.arguments;
        let signature = signature.clone().unwrap_or_else(|| input::signature_path(path, *raw));
        if !*raw {
            return self.verify_statements(path, &signature);
        }
        input::with_raw_message(path, |message| {
            let signer = self.verify_raw(path, message, &signature)?;
            if self.arguments.emit {
                console::to_stdout(message)?;
            }
            Ok(vec![signer])
        })
    }

    fn verify_raw(&self, path: &Path, message: &[u8], signature_path: &Path) -> Outcome<Voucher> {
        let signature = input::read(signature_path)?;
        for key in self.trust.keys() {
            match key.verify_raw(message, &signature) {
                Ok(()) => return Ok(self.trust.voucher(key.scheme().name(), key.fingerprint())),
                Err(Error::Scheme(SchemeError::InvalidSignature)) => {}
                Err(error) => {
                    return Err(Failure { code: Code::Invalid, ..Failure::of(path, error) });
                }
            }
        }
        let next_step = match petrel_sig::armour::decode(&signature) {
            Ok(_) => "that is a Petrel file, not a bare signature; leave out --raw",
            Err(_) => "do not trust the file; check that the key is the signer's",
        };
        let cause =
            format!("{} is not a valid signature of it under a trusted key", shown(signature_path));
        Err(Failure::at(Code::Invalid, path, cause, next_step))
    }

    fn verify_statements(&self, path: &Path, signature_path: &Path) -> Outcome<Vec<Voucher>> {
        let file = input::open(path)?;
        let signatures = Signatures::read(signature_path)?;
        let refusal = |rejection| self.trust.explain(path, &signatures.file(), rejection);

        let pending = self.trust.policy().check(signatures.file(), self.trust.keys());
        let pending = pending.map_err(refusal)?;
        let verified = if self.arguments.emit {
            pending.finish_and_emit(&file, &mut io::stdout().lock()).map_err(|error| {
                let next_step =
                    "check the program that receives it, and that TMPDIR has room for a copy";
                Failure::at(Code::File, path, format_args!("cannot pass it on: {error}"), next_step)
            })?
        } else {
            let is_watched = !self.global.quiet && self.arguments.files.len() == 1;
            let content = input::hash(path, &file, pending.hasher(), is_watched)?;
            pending.finish(&content)
        };
        Ok(self.trust.describe(&verified.map_err(refusal)?))
    }
}
