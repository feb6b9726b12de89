//! `petrel verify`

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use petrel_sig::files::{Input, Plan};
use petrel_sig::frontend::Cause;
use petrel_sig::frontend::text::shown;
use petrel_sig::{Policy, SchemeError};

use crate::failure::{Code, Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::Global;
use crate::rules::TrustOptions;
use crate::tally::Tally;
use crate::values::input;
use crate::verdict::{Approval, Verdict, Wording};
use crate::{console, many};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel verify -p release.pub app.tar.gz app.zip
  petrel verify -p release.pub --expect-name app-2.0.tar.gz --min-counter 20 download
  petrel verify -p maintainers/ --threshold 2 app.tar.gz
  petrel verify -p app.trust --counter-file seen app-2.0.tar.gz
  petrel verify -p release.pub -s app.tar.pqsig --emit - < app.tar | tar x")]
pub(crate) struct Arguments {
    /// The files to check, or - for standard input
    #[arg(required = true, value_name = "FILE", value_parser = input())]
    files: Vec<Input>,
    /// The signature of the one FILE [default: FILE.pqsig, or FILE.sig with --raw]
    #[arg(short, long, value_name = "SIG", value_parser = input())]
    signature: Option<Input>,
    #[command(flatten)]
    trust: TrustOptions,
    /// Check the scheme's bare signature on the file itself
    #[arg(long, conflicts_with = "rules")]
    raw: bool,
    /// With --raw, and ML-DSA or a composite: the context string, of up to 255 bytes
    #[arg(long, value_name = "TEXT", requires = "raw")]
    context: Option<OsString>,
    /// Print the verdicts as a JSON array
    #[arg(long)]
    json: bool,
    /// Once the one FILE has passed, copy the bytes that were checked to standard output
    #[arg(long, conflicts_with = "json")]
    emit: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let files = &many::expanded(&arguments.files);
    let plan = check_usage(arguments, files)?;
    // A signature that has a signature of its own is a file like any other.
    let is_signed = |path: &Path| many::signature_path(path, arguments.raw).exists();
    let files = many::without_signatures(global, files.iter().collect(), arguments.raw, is_signed);
    let frontend =
        &Frontend::with_passphrase(global, &arguments.trust.passphrase).for_files(files.len());
    let opened = arguments.trust.open(global, plan, frontend);
    let (mut tally, mut outcomes) = (Tally::default(), Vec::new());
    tally.note(&opened);
    // Once standard output fails, the verdicts go on, and the failure is reported once.
    let mut printed = Ok(());
    if let Ok(opened) = &opened {
        let verifier =
            Verifier { arguments, policy: opened.policy, wording: opened.wording(), frontend };
        let mut report = |file: &Input, outcome: Outcome<Passed>| {
            let outcome = outcome.and_then(|passed| passed.emit(file));
            tally.note(&outcome);
            match outcome {
                _ if arguments.json => outcomes.push(outcome),
                Ok(approval) if arguments.emit => global.inform(approval.of(file.path())),
                Ok(approval) if !global.quiet && printed.is_ok() => {
                    printed = console::print(approval.of(file.path()));
                }
                _ => {}
            }
        };
        // With a counter file, nothing has passed until that has been compared again and raised.
        let mut held = Vec::new();
        many::in_order(
            &files,
            |file| verifier.verify(file),
            |file, outcome| {
                if opened.has_counter_file() { held.push(outcome) } else { report(file, outcome) }
            },
        );
        let counters: Vec<_> =
            held.iter().flatten().flat_map(|it| it.approval.agreed_counter).collect();
        let settled = match counters.len() == held.len() {
            true => opened.remember(counters, frontend),
            false => opened.confirm(counters, frontend),
        };
        for (file, outcome) in files.iter().zip(held) {
            report(file, outcome.and_then(|passed| settled.clone().map(|()| passed)));
        }
    }
    if arguments.json {
        let outcome = |position: usize| opened.as_ref().and_then(|_| outcomes[position].as_ref());
        let verdicts =
            files.iter().enumerate().map(|(at, file)| Verdict::new(file.path(), outcome(at)));
        printed = console::print_json(&verdicts.collect::<Vec<_>>());
    }
    tally.note(&printed);
    tally.finish()
}

fn check_usage(arguments: &Arguments, files: &[Input]) -> Outcome<Plan> {
    let Arguments { signature, emit, .. } = arguments;
    if signature.is_some() && files.len() > 1 {
        let cause = "-s names the signature of one file, but several are given";
        let next_step = "leave out -s; to trust several keys, repeat -p before each";
        return Err(Failure::usage(cause, next_step));
    }
    if *emit && files.len() > 1 {
        let cause = "--emit copies one file, but several are given";
        return Err(Failure::usage(cause, "run it once for each"));
    }
    if signature.is_none() && files.iter().any(Input::is_stdin) {
        return Err(Failure::usage(
            "standard input has no signature beside it",
            "name one with -s",
        ));
    }
    arguments.trust.checked(files.iter().chain(signature))
}

/// A file that has passed, with the copy of its bytes that --emit is to pass on.
struct Passed {
    approval: Approval,
    copy: Option<File>,
}

impl Passed {
    fn emit(self, file: &Input) -> Outcome<Approval> {
        if let Some(copy) = self.copy {
            let mut copy = io::BufReader::with_capacity(128 << 10, copy);
            let mut stdout = io::stdout().lock();
            let copied = io::copy(&mut copy, &mut stdout).and_then(|_| stdout.flush());
            copied.map_err(|error| cannot_pass_on(file, &error))?;
        }
        Ok(self.approval)
    }
}

fn cannot_pass_on(file: &Input, error: &io::Error) -> Failure {
    let next_step = "check the program that receives it, and that TMPDIR has room for a copy";
    Failure::at(Code::File, file.path(), format_args!("cannot pass it on: {error}"), next_step)
}

struct Verifier<'a> {
    arguments: &'a Arguments,
    policy: Policy<'a>,
    wording: Wording<'a>,
    frontend: &'a Frontend<'a>,
}

impl Verifier<'_> {
    fn verify(&self, file: &Input) -> Outcome<Passed> {
        let Self {
            arguments: Arguments { signature, raw, emit, context, .. },
            policy,
            wording,
            frontend,
        } = self;
        let beside = || many::signature_path(file.path(), *raw).into();
        let signature = &signature.clone().unwrap_or_else(beside);
        let (trust, signature_file) = (wording.trust, Some(signature));
        let passed = if *raw {
            let mut sink: Box<dyn Write> =
                if *emit { Box::new(io::stdout()) } else { Box::new(io::sink()) };
            let context = context.as_deref().unwrap_or_default().as_encoded_bytes();
            trust.verify_file_raw(file, signature, context, &mut sink, *frontend).map(|key| {
                let signers = vec![wording.signer(key.scheme().name(), key.fingerprint())];
                Passed { approval: Approval { agreed_counter: None, signers }, copy: None }
            })
        } else if *emit {
            let spooled = trust.spool_file(file, signature_file, *policy, *frontend);
            spooled.map(|(it, copy)| Passed { approval: wording.approval(&it), copy: Some(copy) })
        } else {
            let accepted = trust.verify_file(file, signature_file, *policy, *frontend);
            accepted.map(|it| Passed { approval: wording.approval(&it), copy: None })
        };
        passed.map_err(|error| match error.cause() {
            Cause::Scheme(SchemeError::InvalidSignature) => {
                let (file, signature) = (shown(file.path()), shown(signature.path()));
                let cause = format!(
                    "{file}: {signature} is not a valid signature of it under a trusted key"
                );
                Failure { cause, ..Failure::of(&error) }
            }
            Cause::Write(error) => cannot_pass_on(file, error),
            _ => wording.failure(file.path(), &error),
        })
    }
}
