//! `petrel verify`

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use petrel_sig::files::{Input, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::{Cause, SignatureOrManifest, Subject};
use petrel_sig::{Policy, SchemeError, Statement};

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
  petrel verify -p app.trust -s app.manifest app-2.0-linux.tar.gz
  petrel verify -p app.trust --counter-file seen app-2.0.tar.gz
  petrel verify -p release.pub -s app.tar.pqsig --emit - < app.tar | tar x")]
pub(crate) struct Arguments {
    /// The files to check, or - for standard input
    #[arg(required = true, value_name = "FILE", value_parser = input())]
    files: Vec<Input>,
    /// A manifest that lists each FILE, or the signature of the one FILE [default: FILE.pqsig, or
    /// FILE.sig with --raw]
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
    let is_wanted = |path: &Path| arguments.signature.is_some() || is_signed(path);
    let files = many::without_signatures(global, files.iter().collect(), arguments.raw, is_wanted);
    let frontend =
        &Frontend::with_passphrase(global, &arguments.trust.passphrase).for_files(files.len());
    let manifest = shared_manifest(arguments, files.len(), frontend)?;
    let manifest = manifest.transpose();
    let opened = manifest.as_ref().map_err(Failure::clone);
    let opened = opened.and_then(|_| arguments.trust.open(global, plan, frontend));
    let (mut tally, mut outcomes) = (Tally::default(), Vec::new());
    tally.note(&opened);
    // Once standard output fails, the verdicts go on, and the failure is reported once.
    let mut printed = Ok(());
    if let Ok(opened) = &opened {
        let (policy, wording) = (opened.policy, opened.wording());
        let manifest = manifest.iter().flatten().next();
        let verifier = Verifier { arguments, manifest, policy, wording, frontend };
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

/// Reads the manifest that -s must name if there are several `files`. The outer failure is wrong
/// usage, which gets no verdicts.
fn shared_manifest(
    arguments: &Arguments,
    files: usize,
    frontend: &Frontend<'_>,
) -> Outcome<Option<Outcome<SignatureOrManifest>>> {
    let Some(input) = arguments.signature.as_ref().filter(|_| files > 1) else { return Ok(None) };
    match (!arguments.raw).then(|| SignatureOrManifest::open(input, frontend)) {
        None | Some(Ok(SignatureOrManifest::Signature(_))) => Err(Failure::usage(
            "-s names the signature of one file, but several are given",
            "leave out -s, or name a manifest; to trust several keys, repeat -p before each",
        )),
        Some(opened) => Ok(Some(opened.map_err(Failure::from))),
    }
}

fn check_usage(arguments: &Arguments, files: &[Input]) -> Outcome<Plan> {
    let Arguments { signature, emit, .. } = arguments;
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
            let mut stdout = io::stdout().lock();
            // The kernel hands the pages on without copying them. `io::copy` will not ask it to,
            // since it cannot know that nobody changes this file. It takes whatever is left.
            #[cfg(target_os = "linux")]
            while matches!(nix::sys::sendfile::sendfile(&stdout, &copy, None, 1 << 30), Ok(1..)) {}
            let mut copy = io::BufReader::with_capacity(128 << 10, copy);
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
    /// The manifest that several files share.
    manifest: Option<&'a SignatureOrManifest>,
    policy: Policy<'a>,
    wording: Wording<'a>,
    frontend: &'a Frontend<'a>,
}

fn is_about_a_list(statement: Statement<'_>) -> bool {
    statement.subject() == Subject::Directory
}

impl Verifier<'_> {
    fn verify(&self, file: &Input) -> Outcome<Passed> {
        let Self {
            arguments: Arguments { signature, raw, emit, context, .. },
            manifest,
            policy,
            wording,
            frontend,
        } = self;
        let beside = || many::signature_path(file.path(), *raw).into();
        let signature = &signature.clone().unwrap_or_else(beside);
        let trust = wording.trust;
        let begin = || trust.check_file(file, Some(signature), *manifest, *policy, *frontend);
        let passed = if *raw {
            let mut sink: Box<dyn Write> =
                if *emit { Box::new(io::stdout()) } else { Box::new(io::sink()) };
            let context = context.as_deref().unwrap_or_default().as_encoded_bytes();
            trust.verify_file_raw(file, signature, context, &mut sink, *frontend).map(|key| {
                let signers = vec![wording.signer(key.scheme().name(), key.fingerprint())];
                Passed { approval: Approval { agreed_counter: None, signers }, copy: None }
            })
        } else if *emit {
            let spooled = begin().and_then(|check| check.finish_with_copy());
            spooled.map(|(it, copy)| Passed { approval: wording.approval(&it), copy: Some(copy) })
        } else {
            let accepted = begin().and_then(|check| check.finish(*frontend));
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
            Cause::Read(cause)
                if cause.kind() == io::ErrorKind::NotFound
                    && self.arguments.signature.is_none()
                    && error.path() == Some(signature.path()) =>
            {
                Failure::of(&error).with_next_step("check the path; -s names a signature that lies elsewhere, or the release's manifest")
            }
            Cause::Write(error) => cannot_pass_on(file, error),
            Cause::Rejected(_, signed) if signed.file().statements().all(is_about_a_list) => {
                wording.failure(signature.path(), &error)
            }
            _ => wording.failure(file.path(), &error),
        })
    }
}
