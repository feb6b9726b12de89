//! `petrel sign`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use petrel_sig::files::Access;
use petrel_sig::{
    Claims, Content, Digest, FileKind, Hasher, SignatureFile, SigningKey, Statement, armour,
};

use crate::arguments::Global;
use crate::console::{self, shown};
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::input::{self, is_dash};
use crate::output::{Inputs, Output};
use crate::passphrase;

#[derive(Args)]
#[command(after_help = "Examples:
  petrel sign -k release.key app.tar.gz app.zip
  petrel sign -k release.key --purpose firmware --counter 12 --binary image.bin
  tar c src | petrel sign -k release.key - -o src.tar.pqsig")]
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
    /// A line of text to sign with the file
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    comment: String,
    /// What the signature is for; a verifier must ask for the same
    #[arg(long, default_value = "file")]
    purpose: String,
    /// A number that rises with each release, so that verifiers can refuse older ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    counter: u64,
    /// How to hash the file [default: blake3, or sha512 for the stronger schemes]
    #[arg(long, value_parser = digest())]
    digest: Option<Digest>,
    /// Keep other keys' statements in an existing signature file
    #[arg(long)]
    append: bool,
    /// Leave the text armour off
    #[arg(long)]
    binary: bool,
    /// Sign the file itself, up to 1 GiB, and write the scheme's bare bytes
    #[arg(long, conflicts_with_all = ["comment", "purpose", "counter", "digest", "append", "binary"])]
    raw: bool,
    #[command(flatten)]
    passphrase: passphrase::Existing,
}

fn digest() -> impl TypedValueParser<Value = Digest> {
    let named = |name: String| Digest::ALL.iter().copied().find(|digest| digest.name() == name);
    PossibleValuesParser::new(Digest::ALL.iter().map(|digest| digest.name()))
        .try_map(move |name| named(name).ok_or("no such digest"))
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let claims = Claims::new()
        .purpose(&arguments.purpose)
        .comment(&arguments.comment)
        .counter(arguments.counter);
    claims.check().map_err(|rule| Failure::usage(rule, "change --comment or --purpose"))?;
    let outputs = outputs(arguments)?;
    let key = input::signing_key(global, &arguments.key, &arguments.passphrase)?;

    let mut tally = Tally::default();
    for (path, output) in arguments.files.iter().zip(&outputs) {
        let outcome = match arguments.raw {
            true => sign_raw(&key, path, output),
            false => sign(global, arguments, &key, claims, path, output),
        };
        tally.note(&outcome);
        if outcome.is_ok() && !output.is_stream() {
            console::inform(
                global,
                format_args!("Signed {} in {}", shown(path), shown(output.path())),
            );
        }
    }
    tally.finish()
}

/// Checks every output before the key is unlocked or anything is written.
fn outputs(arguments: &Arguments) -> Outcome<Vec<Output>> {
    if arguments.output.is_some() && arguments.files.len() > 1 {
        return Err(Failure::usage(
            "-o takes the signature of one file, but several are given",
            "leave out -o",
        ));
    }
    let read = arguments.files.iter().chain([&arguments.key]).map(PathBuf::as_path);
    let inputs = Inputs::new(&read.chain(arguments.passphrase.file()).collect::<Vec<_>>())?;
    let output_of = |file: &PathBuf| {
        let default = || {
            if is_dash(file) { file.clone() } else { input::signature_path(file, arguments.raw) }
        };
        let output = inputs.signature_output(&arguments.output.clone().unwrap_or_else(default))?;
        if arguments.append && output.is_stream() {
            return Err(Failure::usage(
                "--append needs a signature file to add to",
                "name it with -o",
            ));
        }
        Ok(output)
    };
    arguments.files.iter().map(output_of).collect()
}

fn sign_raw(key: &SigningKey, path: &Path, output: &Output) -> Outcome {
    let signature =
        key.sign_raw(&input::raw_message(path)?).map_err(|error| Failure::of(path, error))?;
    output.write(&signature, Access::Public)
}

fn sign(
    global: &Global,
    arguments: &Arguments,
    key: &SigningKey,
    claims: Claims<'_>,
    path: &Path,
    output: &Output,
) -> Outcome {
    let malformed = |error| Failure::malformed(output.path(), FileKind::Signature, error);
    let appending = arguments.append && output.path().exists();
    let earlier =
        appending.then(|| input::binary(output.path(), FileKind::Signature)).transpose()?;
    let earlier =
        earlier.as_ref().map(|bytes| SignatureFile::parse(bytes)).transpose().map_err(malformed)?;
    let others = earlier.iter().flat_map(SignatureFile::statements);
    let mut statements: Vec<_> =
        others.filter(|other| other.signer() != key.fingerprint()).collect();

    let hasher = Hasher::new(&[arguments.digest.unwrap_or(key.scheme().digest())]);
    let content = input::hash(global, path, &input::open(path)?, hasher)?;
    if statements.iter().any(|other| is_about_other_bytes(other, &content)) {
        let cause = format!("it holds a statement about other bytes than those of {}", shown(path));
        return Err(Failure::at(
            Code::Invalid,
            output.path(),
            cause,
            "check the file, or leave out --append to start anew",
        ));
    }

    let name = path.file_name().filter(|_| !is_dash(path)).unwrap_or_default();
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
    let claims = claims.name(name.as_encoded_bytes()).time(now);
    let signed = key.sign(&content, &claims).map_err(|error| Failure::of(&arguments.key, error))?;
    statements.push(signed.as_statement());
    let binary = SignatureFile::encode(statements).map_err(|rule| {
        Failure::at(
            Code::File,
            output.path(),
            rule,
            "put this signature in a file of its own, with -o",
        )
    })?;
    match arguments.binary {
        true => output.write(&binary, Access::Public),
        false => {
            output.write(armour::encode(&binary).map_err(malformed)?.as_bytes(), Access::Public)
        }
    }
}

fn is_about_other_bytes(statement: &Statement<'_>, content: &Content) -> bool {
    let digest = statement.digest_algorithm().and_then(|algorithm| content.digest(algorithm));
    statement.length() != content.length()
        || digest.is_some_and(|digest| digest != statement.digest())
}
