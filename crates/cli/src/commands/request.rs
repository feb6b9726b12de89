//! `petrel request`

use std::path::PathBuf;

use clap::Args;
use petrel_sig::files::{Input, Output, OutputKind, Plan};
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::with_suffix;
use petrel_sig::{Cosigning, Request};

use crate::facts::RequestFacts;
use crate::failure::{Failure, Outcome};
use crate::frontend::Frontend;
use crate::options::{ClaimOptions, Global, ProjectOption, overwrite};
use crate::tally::Tally;
use crate::values::input;
use crate::verdict::Wording;
use crate::{console, many};

pub(crate) const EXTENSION: &str = "pqreq";

#[derive(Args)]
#[command(after_help = "Example:
  petrel request --counter 12 disk.img                    # where the file is
  petrel sign -k offline.key --request disk.img.pqreq     # where the key is
  petrel verify -p offline.pub disk.img                   # with disk.img.pqsig brought back
  petrel request -p app.trust app.manifest                # to co-sign, without the files")]
pub(crate) struct Arguments {
    /// The files to have signed, or - for standard input; with -p and no claim, a manifest or a
    /// .pqsig file is to be co-signed
    #[arg(required = true, value_name = "FILE", value_parser = input())]
    files: Vec<Input>,
    /// Write the request for the one FILE here, or to - [default: FILE.pqreq]
    #[arg(short, long, value_name = "REQUEST")]
    output: Option<PathBuf>,
    #[command(flatten)]
    claims: ClaimOptions,
    #[command(flatten)]
    project: ProjectOption,
    /// Replace REQUEST even if it is not a request; a key is never replaced
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { files, output, claims, project, force } = arguments;
    let files = &many::expanded(files);
    let options = claims.checked(files.len())?;
    if output.is_some() && files.len() > 1 {
        let cause = "-o takes the request for one file, but several are given";
        return Err(Failure::usage(cause, "leave out -o"));
    }
    let files = many::without_signatures(global, many::distinct(files), false, |_| false);
    let files = many::without_requests(global, files);
    let mut plan = Plan::reading(files.iter().copied().chain(&project.trust))?;
    let is_signature = |file: &Input| file.path().extension() == Some("pqsig".as_ref());
    let is_to_cosign = |file: &Input| {
        project.trust.is_some()
            && claims.are_defaults()
            && (is_signature(file) || file.is_manifest())
    };
    let mut plan_for = |file: &Input| {
        let path = file.path();
        let beside = || match file {
            _ if file.is_stdin() => path.into(),
            _ if is_to_cosign(file) && is_signature(file) => path.with_extension(EXTENSION),
            _ => with_suffix(path, EXTENSION),
        };
        plan.output(&output.clone().unwrap_or_else(beside), OutputKind::Request, overwrite(*force))
    };
    let jobs = files.iter().map(|&file| Ok((file, plan_for(file)?)));
    let jobs = jobs.collect::<Outcome<Vec<_>>>()?;
    let project = project.open(global)?;
    let (options, frontend) =
        (project.apply(options), &Frontend::new(global).for_files(jobs.len()));
    let mut tally = Tally::default();
    many::in_order(
        &jobs,
        |&(file, ref output)| match project.0.as_ref().filter(|_| is_to_cosign(file)) {
            Some(trust) => Cosigning::open(file.path(), trust, frontend)
                .and_then(|release| release.request())
                .map_err(|error| {
                    Wording::plain(trust, "that it gives").failure(file.path(), &error)
                }),
            None => Ok(Request::of_file(file, output, &options, frontend)?),
        },
        |(_, output), request| {
            tally.note(&request.and_then(|it| write(global, output, &it)));
        },
    );
    tally.finish()
}

/// Writes a request, and shows its digest, so that the signer can confirm that over another
/// channel.
pub(super) fn write(global: &Global, output: &Output, request: &Request) -> Outcome {
    let facts = console::facts_table(&RequestFacts::new(request))?;
    output.write(request.to_text().as_bytes(), &Frontend::new(global))?;
    global.inform(format_args!("Wrote the request {}\n{facts}", shown(output.path())));
    Ok(())
}
