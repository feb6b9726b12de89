//! `petrel manifest`

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use petrel_sig::manifest::{Difference, Manifest, SignedManifest};
use petrel_sig::{Digest, Error, Scheme, Statement, Subject};
use serde_json::json;

use super::request;
use crate::arguments::Global;
use crate::console::{self, escaped, shown};
use crate::cosigning::{self, Turn};
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::keys::{self, Signer};
use crate::output::{Inputs, Product};
use crate::trust::{self, Trust, Voucher};
use crate::{claims, input, passphrase};

const EXPECTED: &str = "manifest";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List a directory, and sign the list
    Sign(Sign),
    /// Check a directory against its manifest, and name all that differs
    Verify(Verify),
    /// Write a small request, for a key on another machine to sign a directory
    Request(Request),
    /// Put the signatures that answer such requests into a manifest
    Merge(Merge),
}

#[derive(Args)]
#[command(after_help = "Examples:
  petrel manifest sign dist -k first.key -o dist.manifest --counter 20
  petrel manifest sign dist -k second.key -o dist.manifest --counter 20 --append")]
pub(crate) struct Sign {
    /// The directory to sign
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The secret key
    #[arg(short, long, value_name = "NAME.key")]
    key: PathBuf,
    /// Write the manifest here, or to -; it may lie inside DIR
    #[arg(short, long, value_name = "MANIFEST")]
    output: PathBuf,
    #[command(flatten)]
    claims: claims::Options,
    /// Co-sign an existing manifest, if DIR matches its list
    #[arg(long)]
    append: bool,
    /// Replace MANIFEST even if it is not one; a key is never replaced
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    passphrase: passphrase::Existing,
}

#[derive(Args)]
#[command(after_help = "Example:
  petrel manifest verify dist -p maintainers/ -s dist.manifest --threshold 2 --min-counter 20")]
pub(crate) struct Verify {
    /// The directory to check
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The manifest, or - for standard input
    #[arg(short, long, value_name = "MANIFEST")]
    signature: PathBuf,
    #[command(flatten)]
    trust: trust::Options,
    /// Print the verdict as a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[command(after_help = "Example:
  petrel manifest request dist -s dist.manifest -o dist.pqreq --counter 20
  petrel sign -k offline.key --request dist.pqreq             # where the key is
  petrel manifest merge dist dist.pqsig -o dist.manifest")]
pub(crate) struct Request {
    /// The directory to have signed
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Ask to co-sign this manifest, if DIR matches its list
    #[arg(short, long, value_name = "MANIFEST")]
    signature: Option<PathBuf>,
    /// Write the request here, outside DIR, or to -
    #[arg(short, long, value_name = "REQUEST")]
    output: PathBuf,
    #[command(flatten)]
    claims: claims::Options,
    /// Replace REQUEST even if it is not a request; a key is never replaced
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
#[command(after_help = "Example:\n  petrel manifest merge dist dist.pqsig -o dist.manifest")]
pub(crate) struct Merge {
    /// The directory that was signed
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Signatures that answer requests for DIR
    #[arg(required = true, value_name = "SIG")]
    signatures: Vec<PathBuf>,
    /// The manifest to add them to, which is made if need be, or -
    #[arg(short, long, value_name = "MANIFEST")]
    output: PathBuf,
}

pub(crate) fn run(global: &Global, command: &Command) -> Outcome {
    match command {
        Command::Sign(arguments) => sign(global, arguments),
        Command::Verify(arguments) => verify(global, arguments),
        Command::Request(arguments) => ask(global, arguments),
        Command::Merge(arguments) => merge(global, arguments),
    }
}

fn sign(global: &Global, arguments: &Sign) -> Outcome {
    let Sign { directory, key: key_path, claims, append, force, passphrase, .. } = arguments;
    claims.check(1)?;
    let read: Vec<_> = [key_path.as_path()].into_iter().chain(passphrase.file()).collect();
    let output = Inputs::new(&read)?.output_for(Product::Manifest, &arguments.output, *force)?;
    let file = keys::secret_file(key_path)?;
    output.check_for_signing(file.scheme(), *append)?;
    let real = real_directory(directory)?;
    let key = Signer::open(global, key_path, &file, passphrase)?;

    let turn = Turn::take(&output, *append)?;
    let earlier = earlier(&turn, output.path())?;
    let signatures = earlier.as_ref().map(SignedManifest::signatures);
    cosigning::kept(output.path(), signatures, file.fingerprint(), &claims.purpose)?;
    let digest = claims.digest.unwrap_or(file.scheme().digest());
    let list = list(directory, output.path(), earlier.as_ref(), digest)?;
    warn_if_weaker(&list, digest, output.path());
    let signed =
        key.sign(&list.content().only(digest), &claims.about(&real).subject(Subject::Directory));
    let signed = signed.map_err(|error| Failure::of(key_path, error))?;
    if !(*append || output.is_stream()) {
        warn_of_lost_signers(output.path(), &list, &signed.as_statement());
    }
    write(turn, output.path(), &list, earlier, &[signed.as_statement()])?;
    let (directory, entries, output) = (shown(directory), list.entry_count(), shown(output.path()));
    console::inform(global, format_args!("Signed {directory} in {output}; entries: {entries}"));
    key.warn_if_few_left(key_path);
    Ok(())
}

fn ask(global: &Global, arguments: &Request) -> Outcome {
    let Request { directory, signature, claims, force, .. } = arguments;
    claims.check(1)?;
    let inputs = Inputs::new(signature.as_deref().as_slice())?;
    let output = inputs.output_for(Product::Request, &arguments.output, *force)?;
    let real = real_directory(directory)?;
    let earlier = signature.as_deref().map(read).transpose()?;
    let digest = claims.digest.unwrap_or(Scheme::default().digest());
    let own_file = signature.as_deref().unwrap_or(output.path());
    let list = list(directory, own_file, earlier.as_ref(), digest)?;
    warn_if_weaker(&list, digest, own_file);
    let digest = claims.digest.unwrap_or(list.digest_algorithm());
    let claims = claims.about(&real).subject(Subject::Directory);
    request::write(global, &output, &list.content(), digest, &claims)
}

fn merge(global: &Global, arguments: &Merge) -> Outcome {
    let Merge { directory, signatures, .. } = arguments;
    let paths: Vec<_> = signatures.iter().map(PathBuf::as_path).collect();
    let output = Inputs::new(&paths)?.output_for(Product::Manifest, &arguments.output, false)?;
    let files = cosigning::read_all(&paths)?;
    let new: Vec<_> = files.iter().flat_map(|file| file.file().statements()).collect();
    real_directory(directory)?;

    let turn = Turn::take(&output, true)?;
    let earlier = earlier(&turn, output.path())?;
    // A request hashes the files and their list alike.
    let digest = new.iter().find_map(Statement::digest_algorithm);
    let digest = digest.unwrap_or(Scheme::default().digest());
    let list = list(directory, output.path(), earlier.as_ref(), digest)?;
    let content = list.content();
    let mut all: Vec<_> = earlier.iter().flat_map(|old| old.signatures().statements()).collect();
    for (path, file) in paths.iter().zip(&files) {
        if !file
            .file()
            .statements()
            .all(|new| cosigning::agrees(&new, Subject::Directory, &content))
        {
            let cause = format!("it is not about this list of {}", shown(directory));
            let next_step = "keep requests and signatures outside the directory; to co-sign a manifest, make the request with -s";
            return Err(Failure::at(Code::Invalid, path, cause, next_step));
        }
        for statement in file.file().statements() {
            cosigning::check_replacing(path, &all, &statement)?;
            all.push(statement);
        }
    }
    write(turn, output.path(), &list, earlier, &new)?;
    let output = shown(output.path());
    let line = format_args!("Merged into {output}; `petrel manifest verify` checks the result");
    console::inform(global, line);
    Ok(())
}

fn verify(global: &Global, arguments: &Verify) -> Outcome {
    let Verify { directory, signature, trust, json } = arguments;
    trust.check(&[signature])?;
    let checked = Trust::load(global, trust).and_then(|trust| check(&trust, directory, signature));
    let (outcome, differences) = match checked {
        Ok((signers, differences)) if differences.is_empty() => (Ok(signers), differences),
        Ok((_, differences)) => (Err(mismatch(directory, signature, &differences)), differences),
        Err(failure) => (Err(failure), Vec::new()),
    };
    let mut tally = Tally::default();
    tally.note(&outcome);
    if *json {
        let mut verdict = trust::verdict(directory, outcome.as_deref());
        let facts = |Difference { path, change, .. }: &Difference| json!({ "path": String::from_utf8_lossy(path), "change": change.name() });
        verdict["differences"] = differences.iter().map(facts).collect();
        tally.note(&console::print_json(&verdict));
    } else if let (Ok(signers), false) = (&outcome, global.quiet) {
        tally.note(&console::print(trust::approval(directory, signers)));
    }
    tally.finish()
}

fn check(
    trust: &Trust<'_>,
    directory: &Path,
    path: &Path,
) -> Outcome<(Vec<Voucher>, Vec<Difference>)> {
    real_directory(directory)?;
    let manifest = read(path)?;
    let (list, verified) = manifest
        .verify(trust.policy(), trust.keys())
        .map_err(|rejection| trust.explain(path, &manifest.signatures(), rejection))?
        .map_err(|error| Failure::malformed(path, EXPECTED, error))?;
    let differences = list.differences(directory, own(path)).map_err(unreadable(directory))?;
    Ok((trust.describe(&verified), differences))
}

/// Its last name is the one that is signed, even when it is given as `.`.
fn real_directory(directory: &Path) -> Outcome<PathBuf> {
    let real = fs::canonicalize(directory).map_err(|error| Failure::reading(directory, &error))?;
    let next_step = "`petrel sign` and `petrel verify` take single files";
    let refusal = || Failure::at(Code::File, directory, "it is not a directory", next_step);
    real.is_dir().then_some(real).ok_or_else(refusal)
}

fn own(manifest: &Path) -> Option<&Path> {
    Some(manifest).filter(|path| !input::is_dash(path))
}

fn unreadable(directory: &Path) -> impl Fn(Error) -> Failure {
    move |error| match error {
        Error::Io { path, error } if error.kind() == std::io::ErrorKind::Other => {
            Failure::at(Code::File, &path, error, "move it out of the way, or try again")
        }
        Error::Io { path, error } => Failure::reading(&path, &error),
        error => Failure::of(directory, error),
    }
}

fn parse(path: &Path, bytes: &[u8]) -> Outcome<SignedManifest> {
    SignedManifest::parse(bytes).map_err(|error| Failure::malformed(path, EXPECTED, error))
}

fn read(path: &Path) -> Outcome<SignedManifest> {
    parse(path, &input::read_limited(path, SignedManifest::LARGEST_FILE)?)
}

fn earlier(turn: &Turn<'_>, path: &Path) -> Outcome<Option<SignedManifest>> {
    turn.earlier(SignedManifest::LARGEST_FILE)?.map(|bytes| parse(path, &bytes)).transpose()
}

/// The list to sign: a new one, or that of the `earlier` manifest at `path` if it is true.
fn list(
    directory: &Path,
    path: &Path,
    earlier: Option<&SignedManifest>,
    digest: Digest,
) -> Outcome<Manifest> {
    let Some(earlier) = earlier else {
        return Manifest::of_directory(directory, digest, own(path)).map_err(unreadable(directory));
    };
    let list =
        earlier.unverified_list().map_err(|error| Failure::malformed(path, EXPECTED, error))?;
    let differences = list.differences(directory, own(path)).map_err(unreadable(directory))?;
    if differences.is_empty() { Ok(list) } else { Err(mismatch(directory, path, &differences)) }
}

fn mismatch(directory: &Path, manifest: &Path, differences: &[Difference]) -> Failure {
    let line = |Difference { path, change, .. }: &Difference| {
        format!("\n  {:<7}  {}", change.name(), escaped(path))
    };
    let lines: String = differences.iter().map(line).collect();
    let cause = format!("it differs from {}:{lines}", shown(manifest));
    Failure::at(Code::Invalid, directory, cause, "do not trust the directory; fetch it again")
}

fn write(
    turn: Turn<'_>,
    path: &Path,
    list: &Manifest,
    earlier: Option<SignedManifest>,
    new: &[Statement<'_>],
) -> Outcome {
    let signatures =
        cosigning::joined(path, earlier.as_ref().map(SignedManifest::signatures), new)?;
    let manifest = SignedManifest::new(list, &signatures);
    let next_step = "sign its subdirectories apart";
    turn.write(&manifest.map_err(|rule| Failure::at(Code::File, path, rule, next_step))?.to_text())
}

fn warn_if_weaker(list: &Manifest, wanted: Digest, path: &Path) {
    if wanted == Digest::Sha512 && list.digest_algorithm() != wanted {
        console::warn(format_args!(
            "{} lists its files by {}, which is weaker than {wanted}; its first signer chooses, with --digest",
            shown(path),
            list.digest_algorithm()
        ));
    }
}

fn warn_of_lost_signers(path: &Path, list: &Manifest, new: &Statement<'_>) {
    let Ok(old) = read(path) else { return };
    let mut others = old.signatures().statements().filter(|old| old.signer() != new.signer());
    if others.any(|old| cosigning::agrees(&old, Subject::Directory, &list.content())) {
        cosigning::warn_of_replacing(path);
    }
}
