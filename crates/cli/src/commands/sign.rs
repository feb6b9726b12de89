//! `petrel sign`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::Access;
use petrel_sig::{Claims, Content, Error, Hasher, Request, SecretKeyFile, Statement, Subject};

use super::request;
use crate::arguments::Global;
use crate::console::{self, shown};
use crate::cosigning::{self, Signatures, Turn};
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::input::{self, is_dash};
use crate::keys::{self, Signer};
use crate::output::{Inputs, Output, Product};
use crate::{claims, many, passphrase};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel sign -k release.key app.tar.gz app.zip
  petrel sign -k release.key --purpose firmware --counter 12 --binary image.bin
  petrel sign -k second.key --append app.tar.gz
  petrel sign -k offline.key --request disk.img.pqreq
  tar c src | petrel sign -k release.key - --name src.tar -o src.tar.pqsig")]
pub(crate) struct Arguments {
    /// The secret key
    #[arg(short, long, value_name = "NAME.key")]
    key: PathBuf,
    /// The files to sign, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the signature of the one FILE here, or to - [default: FILE.pqsig, or FILE.sig with --raw]
    #[arg(short, long, value_name = "SIG")]
    output: Option<PathBuf>,
    #[command(flatten)]
    claims: claims::Options,
    /// Keep other keys' statements in an existing signature file
    #[arg(long)]
    append: bool,
    /// Replace SIG even if it is not a signature; a key is never replaced
    #[arg(long)]
    force: bool,
    /// Leave the text armour off
    #[arg(long)]
    binary: bool,
    /// Sign the file itself, up to 1 GiB, and write the scheme's bare bytes
    #[arg(long, conflicts_with_all = ["claims", "append", "binary", "request"])]
    raw: bool,
    /// Each FILE is from `petrel request`: show what it asks for, and sign that
    #[arg(long, conflicts_with = "claims")]
    request: bool,
    /// Sign the requests without asking
    #[arg(long, requires = "request")]
    yes: bool,
    #[command(flatten)]
    passphrase: passphrase::Existing,
}

struct Job<'a> {
    path: &'a Path,
    output: Output,
    request: Option<Request>,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    arguments.claims.check(arguments.files.len())?;
    if arguments.output.is_some() && arguments.files.len() > 1 {
        let cause = "-o takes the signature of one file, but several are given";
        return Err(Failure::usage(cause, "leave out -o"));
    }
    let read = arguments.files.iter().chain([&arguments.key]).map(PathBuf::as_path);
    let inputs = Inputs::new(&read.chain(arguments.passphrase.file()).collect::<Vec<_>>())?;
    let file = keys::secret_file(&arguments.key)?;
    // Every output is checked before the key is unlocked or anything is written.
    let mut seen = BTreeSet::new();
    let paths = arguments.files.iter().filter(|path| seen.insert(*path));
    let jobs = paths.map(|path| job(arguments, &inputs, &file, path));
    let jobs = jobs.collect::<Outcome<Vec<_>>>()?;
    for Job { path, request, .. } in &jobs {
        if let Some(request) = request {
            request::approve(global, path, request, file.scheme(), arguments.yes)?;
        }
    }
    let key = Signer::open(global, &arguments.key, &file, &arguments.passphrase)?;

    let signing = Signing { global, arguments, file, key };
    let mut tally = Tally::default();
    let report = |Job { path, output, .. }: &Job<'_>, outcome: Outcome| {
        tally.note(&outcome);
        if outcome.is_ok() && !output.is_stream() {
            let (path, output) = (shown(path), shown(output.path()));
            console::inform(global, format_args!("Signed {path} in {output}"));
        }
    };
    many::in_order(&jobs, |job| signing.sign(job), report);
    signing.key.warn_if_few_left(&arguments.key);
    tally.finish()
}

fn job<'a>(
    arguments: &Arguments,
    inputs: &Inputs,
    key: &SecretKeyFile,
    path: &'a Path,
) -> Outcome<Job<'a>> {
    let is_named_request = path.extension().is_some_and(|own| own == request::EXTENSION);
    if is_named_request && !arguments.request {
        let path = shown(path);
        console::warn(format_args!("signing {path} itself; --request signs what it asks for"));
    }
    let destination = match &arguments.output {
        Some(output) => output.clone(),
        None if is_dash(path) => path.to_owned(),
        None if arguments.request && is_named_request => path.with_extension("pqsig"),
        None => input::signature_path(path, arguments.raw),
    };
    let raw_length = arguments.raw.then(|| key.scheme().signature_bytes());
    let output =
        inputs.output_for(Product::Signature { raw_length }, &destination, arguments.force)?;
    output.check_for_signing(key.scheme(), arguments.append)?;
    let request = arguments.request.then(|| request::read(path)).transpose()?;
    Ok(Job { path, output, request })
}

struct Signing<'a> {
    global: &'a Global,
    arguments: &'a Arguments,
    file: SecretKeyFile,
    key: Signer,
}

impl Signing<'_> {
    fn sign(&self, Job { path, output, request }: &Job<'_>) -> Outcome {
        if self.arguments.raw {
            return self.sign_raw(path, output);
        }
        let turn = Turn::take(output, self.arguments.append)?;
        let earlier = Signatures::earlier(&turn)?;
        let purpose = request.as_ref().map_or(&*self.arguments.claims.purpose, Request::purpose);
        let others = cosigning::kept(
            output.path(),
            earlier.as_ref().map(Signatures::file),
            self.file.fingerprint(),
            purpose,
        )?;
        let (subject, own_digest, content, claims): (_, _, _, Claims<'_>) = match request {
            Some(request) => (
                request.subject(),
                request.digest_algorithm(),
                request.content(),
                request.claims().time(claims::now()),
            ),
            None => {
                let own = self.arguments.claims.digest.unwrap_or(self.file.scheme().digest());
                let all: Vec<_> =
                    others.iter().filter_map(Statement::digest_algorithm).chain([own]).collect();
                let is_watched = !self.global.quiet && self.arguments.files.len() == 1;
                let content =
                    input::hash(path, &input::open(path)?, Hasher::new(&all), is_watched)?;
                (Subject::File, own, content, self.arguments.claims.about(path))
            }
        };
        if !others.iter().all(|other| cosigning::agrees(other, subject, &content)) {
            let cause =
                format!("it holds a statement about other bytes than those of {}", shown(path));
            let next_step = "check the file, or leave out --append to start anew";
            return Err(Failure::at(Code::Invalid, output.path(), cause, next_step));
        }

        if request.is_some()
            && others.iter().any(|other| other.digest_algorithm() != Some(own_digest))
        {
            cosigning::warn_of_other_digest(path);
        }

        let signed = self.key.sign(&content.only(own_digest), &claims);
        let signed = signed.map_err(|error| Failure::of(&self.arguments.key, error))?;
        if !self.arguments.append {
            self.warn_of_lost_signers(output, subject, &content);
        }
        Signatures::write(turn, earlier.as_ref(), &[signed.as_statement()], self.arguments.binary)
    }

    fn sign_raw(&self, path: &Path, output: &Output) -> Outcome {
        let signature = input::with_raw_message(path, |message| {
            self.key.sign_raw(message).map_err(|error| match error {
                Error::ReservedPrefix => Failure::of(path, error),
                _ => Failure::of(&self.arguments.key, error),
            })
        })?;
        output.write(&signature, Access::Public)
    }

    fn warn_of_lost_signers(&self, output: &Output, subject: Subject, content: &Content) {
        if output.is_stream() {
            return;
        }
        let Ok(old) = Signatures::read(output.path()) else { return };
        let mut others =
            old.file().statements().filter(|old| old.signer() != self.file.fingerprint());
        if others.any(|old| cosigning::agrees(&old, subject, content)) {
            cosigning::warn_of_replacing(output.path());
        }
    }
}
