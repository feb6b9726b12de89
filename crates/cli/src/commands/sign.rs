//! `petrel sign`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::{Input, Output, OutputKind, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::{Error, LockedKey, Request, Scheme, Signatures, Unattended};

use super::request;
use crate::facts::RequestFacts;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, JoinOptions, ProjectOption, overwrite};
use crate::passphrase::Existing;
use crate::tally::Tally;
use crate::values::input;
use crate::{console, many, terminal};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel sign -k release.key app.tar.gz app.zip
  petrel sign -k release.key --purpose firmware --counter 12 --binary --digest sha256 image.bin
  petrel sign -k alice.key -p app.trust --counter 12 app.tar.gz
  petrel sign -k offline.key --request disk.img.pqreq
  tar c src | petrel sign -k release.key - --name src.tar -o src.tar.pqsig")]
pub(crate) struct Arguments {
    /// The secret key
    #[arg(short, long, value_name = "NAME.key", value_parser = input())]
    key: Input,
    /// The files to sign, or - for standard input
    #[arg(required = true, value_name = "FILE", value_parser = input())]
    files: Vec<Input>,
    /// Write the signature of the one FILE here, or to - [default: FILE.pqsig, or FILE.sig with
    /// --raw]
    #[arg(short, long, value_name = "SIG")]
    output: Option<PathBuf>,
    #[command(flatten)]
    claims: ClaimOptions,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    joining: JoinOptions,
    /// Replace SIG even if it is not a signature; a key is never replaced
    #[arg(long)]
    force: bool,
    /// Leave the text armour off
    #[arg(long)]
    binary: bool,
    /// Sign the file itself, up to 1 GiB, and write the scheme's bare bytes
    #[arg(long, conflicts_with_all = ["claims", "project", "joining", "binary", "request"])]
    raw: bool,
    /// With --raw, and ML-DSA or a composite: the context string, of up to 255 bytes
    #[arg(long, value_name = "TEXT", requires = "raw")]
    context: Option<OsString>,
    /// Each FILE is from `petrel request`: show what it asks for, and sign that
    #[arg(long, conflicts_with_all = ["name", "comment", "purpose", "counter"])]
    request: bool,
    /// Sign the requests without asking
    #[arg(long, requires = "request")]
    yes: bool,
    #[command(flatten)]
    passphrase: Existing,
}

struct Job<'a> {
    file: &'a Input,
    output: Output,
    request: Option<Request>,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { key, files, passphrase, binary, .. } = arguments;
    let files = &many::expanded(files);
    let options = arguments.claims.checked(files.len())?.binary(*binary);
    if arguments.output.is_some() && files.len() > 1 {
        let cause = "-o takes the signature of one file, but several are given";
        return Err(Failure::usage(cause, "leave out -o"));
    }
    // Only real signature files are skipped. A file that is merely named like one stays an input,
    // so that no output can replace it.
    let is_other = |path: &Path| {
        let is_signature = || path.is_file() && Signatures::open(path, &Unattended(None)).is_ok();
        !arguments.raw && !is_signature()
    };
    let files = many::without_signatures(global, many::distinct(files), arguments.raw, is_other);
    let frontend = &Frontend::with_passphrase(global, passphrase).for_files(files.len());
    let others = [key].into_iter().chain(passphrase.file()).chain(&arguments.project.trust);
    let mut plan = Plan::reading(files.iter().copied().chain(others))?;
    let project = arguments.project.open(global)?;
    let options = project.apply(options);
    if files.len() > 1 {
        plan = plan.in_batch();
    }
    passphrase.file().map_or(Ok(()), |secret| Plan::keep_secret(secret, &files))?;
    let locked = LockedKey::open(key, frontend)?;
    let scheme = locked.scheme();
    let context = arguments.context.as_deref().unwrap_or_default().as_encoded_bytes();
    scheme.check_context(context).map_err(|error| error.at(key.path()))?;

    // If none of the files exists, report that before asking for a passphrase.
    if files.iter().all(|file| !file.is_stdin() && !file.path().exists()) {
        files.iter().try_for_each(|file| file.read(0, frontend).map(drop))?;
    }
    // Every output is checked before the key is unlocked or anything is written.
    let jobs = files.iter().map(|file| job(arguments, &mut plan, file, scheme, frontend));
    let mut jobs = jobs.collect::<Outcome<Vec<_>>>()?;
    for Job { file, output, request } in &mut jobs {
        match request.as_mut().zip(project.0.as_ref()) {
            Some((request, trust)) => {
                let bound = request.under(trust, locked.fingerprint());
                *request = bound.map_err(|error| error.at(file.path()))?;
            }
            None => options.check_signer(locked.fingerprint(), output)?,
        }
    }
    for Job { file, request, .. } in &jobs {
        if let Some(request) = request {
            let facts = console::facts_table(&RequestFacts::new(request))?;
            if !(arguments.yes && global.quiet) {
                console::to_stderr(format_args!("{}:\n{facts}", shown(file.path())));
            }
            terminal::approve(file.path(), arguments.yes)?;
        }
    }
    let signer = locked.unlock(global.insecure(), frontend)?.signer(frontend)?;
    signer.check_not_exhausted()?;
    signer.expect(jobs.len());

    let sign = |Job { file, output, request }: &Job<'_>| match request {
        Some(request) => signer.sign_request(request, output, *binary, frontend),
        None if arguments.raw => signer.sign_file_raw(*file, context, output, frontend),
        None => signer.sign_file(*file, output, &options, frontend),
    };
    let mut tally = Tally::default();
    many::in_order(&jobs, sign, |Job { file, output, .. }, result: Result<(), Error>| {
        if result.is_ok() && (!output.is_stream() || project.0.is_some()) {
            global.inform(format_args!(
                "Signed {} in {}{}",
                shown(file.path()),
                shown(output.path()),
                frontend.quorum_of(output.path())
            ));
        }
        tally.note(&result.map_err(Failure::from));
    });
    tally.note(&plan.sync().map_err(Failure::from));
    signer.review(frontend);
    tally.finish()
}

fn job<'a>(
    arguments: &Arguments,
    plan: &mut Plan,
    file: &'a Input,
    scheme: Scheme,
    frontend: &Frontend<'_>,
) -> Outcome<Job<'a>> {
    let path = file.path();
    let is_named_request = path.extension().is_some_and(|own| own == request::EXTENSION);
    if is_named_request && !arguments.request {
        let path = shown(path);
        console::warn(format_args!("signing {path} itself; --request signs what it asks for"));
    }
    let destination = match &arguments.output {
        Some(output) => output.clone(),
        None if file.is_stdin() => path.to_owned(),
        None if arguments.request && is_named_request => path.with_extension("pqsig"),
        None => many::signature_path(path, arguments.raw),
    };
    let kind = if arguments.raw { OutputKind::RawSignature(scheme) } else { OutputKind::Signature };
    let output = plan.output(&destination, kind, overwrite(arguments.force))?;
    if arguments.raw || arguments.binary {
        output.check_binary()?;
    }
    let output = arguments.joining.apply(output)?;
    let open_request = || {
        let (request, chosen) = (Request::open(file, frontend)?, arguments.claims.digest);
        scheme.check_digest(request.digest_algorithm(), chosen).map_err(|error| error.at(path))?;
        Ok::<_, Error>(request.allowing_digest(chosen))
    };
    Ok(Job { file, output, request: arguments.request.then(open_request).transpose()? })
}
