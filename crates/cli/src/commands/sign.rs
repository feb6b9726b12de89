//! `petrel sign`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use petrel_sig::files::Access;
use petrel_sig::{
    Claims, Content, Digest, Error, FileKind, Hasher, SecretKeyFile, SignatureFile, Statement,
    armour,
};

use crate::arguments::Global;
use crate::console::{self, shown};
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::input::{self, is_dash};
use crate::keys::{self, Signer};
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
    /// Replace SIG even if it is not a signature; a key is never replaced
    #[arg(long)]
    force: bool,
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
    if arguments.output.is_some() && arguments.files.len() > 1 {
        return Err(Failure::usage(
            "-o takes the signature of one file, but several are given",
            "leave out -o",
        ));
    }
    let read = arguments.files.iter().chain([&arguments.key]).map(PathBuf::as_path);
    let inputs = Inputs::new(&read.chain(arguments.passphrase.file()).collect::<Vec<_>>())?;
    let file = keys::secret_file(&arguments.key)?;
    // Every output is checked before the key is unlocked or anything is written.
    let outputs = arguments.files.iter().map(|path| output_of(arguments, &inputs, &file, path));
    let outputs = outputs.collect::<Outcome<Vec<_>>>()?;
    let key = Signer::open(global, &arguments.key, &file, &arguments.passphrase)?;

    let mut signing = Signing { global, arguments, file, key, claims };
    let mut tally = Tally::default();
    for (path, output) in arguments.files.iter().zip(&outputs) {
        let outcome =
            if arguments.raw { signing.sign_raw(path, output) } else { signing.sign(path, output) };
        tally.note(&outcome);
        if outcome.is_ok() && !output.is_stream() {
            console::inform(
                global,
                format_args!("Signed {} in {}", shown(path), shown(output.path())),
            );
        }
    }
    signing.key.warn_if_few_left(&arguments.key);
    tally.finish()
}

fn output_of(
    arguments: &Arguments,
    inputs: &Inputs,
    key: &SecretKeyFile,
    file: &Path,
) -> Outcome<Output> {
    let default =
        || if is_dash(file) { file.to_owned() } else { input::signature_path(file, arguments.raw) };
    let raw_length = arguments.raw.then(|| key.scheme().signature_bytes());
    let output = inputs.signature_output(
        &arguments.output.clone().unwrap_or_else(default),
        raw_length,
        arguments.force,
    )?;
    if key.scheme().is_stateful() {
        output.probe()?;
    }
    if arguments.append && output.is_stream() {
        return Err(Failure::usage("--append needs a signature file to add to", "name it with -o"));
    }
    Ok(output)
}

struct Signing<'a> {
    global: &'a Global,
    arguments: &'a Arguments,
    file: SecretKeyFile,
    key: Signer,
    claims: Claims<'a>,
}

impl Signing<'_> {
    fn sign_raw(&mut self, path: &Path, output: &Output) -> Outcome {
        let signature =
            self.key.sign_raw(&input::raw_message(path)?).map_err(|error| match error {
                Error::ReservedPrefix => Failure::of(path, error),
                _ => Failure::of(&self.arguments.key, error),
            })?;
        output.write(&signature, Access::Public)
    }

    fn sign(&mut self, path: &Path, output: &Output) -> Outcome {
        // Co-signers take turns, so that none loses another's statement.
        let lock = if self.arguments.append { output.lock()? } else { None };
        let malformed = |error| Failure::malformed(output.path(), FileKind::Signature, error);
        let stored = lock.as_ref().map(|_| input::read(output.path())).transpose()?;
        let decoded =
            stored.as_ref().map(|bytes| armour::decode(bytes)).transpose().map_err(malformed)?;
        let earlier = decoded
            .as_ref()
            .map(|bytes| SignatureFile::parse(bytes))
            .transpose()
            .map_err(malformed)?;

        let content = self.hash(path, output, earlier)?;
        let name = path.file_name().filter(|_| !is_dash(path)).unwrap_or_default();
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        let claims = self.claims.name(name.as_encoded_bytes()).time(now);
        let signed = self
            .key
            .sign(&content, &claims)
            .map_err(|error| Failure::of(&self.arguments.key, error))?;

        let binary = match earlier {
            Some(earlier) => earlier.appended(signed.as_statement()),
            None => SignatureFile::encode([signed.as_statement()]),
        };
        let binary = binary.map_err(|rule| {
            Failure::at(
                Code::File,
                output.path(),
                rule,
                "put this signature in a file of its own, with -o",
            )
        })?;
        let was_binary = stored.is_some() && stored == decoded;
        let bytes = match self.arguments.binary || was_binary {
            true => binary,
            false => armour::encode(&binary).map_err(malformed)?.as_bytes().to_vec(),
        };
        match (self.arguments.append, earlier) {
            (true, None) => output.create(&bytes),
            (true, Some(_)) => output.write(&bytes, Access::Public),
            (false, _) => {
                self.warn_of_lost_signers(output, &content);
                output.write(&bytes, Access::Public)
            }
        }
    }

    /// The content under the digest to sign, if the other keys' `earlier` statements are about it.
    fn hash(
        &self,
        path: &Path,
        output: &Output,
        earlier: Option<SignatureFile<'_>>,
    ) -> Outcome<Content> {
        let own = self.arguments.digest.unwrap_or(self.file.scheme().digest());
        let others: Vec<_> = earlier.iter().flat_map(|file| self.others_in(file)).collect();
        let algorithms: Vec<_> =
            others.iter().filter_map(Statement::digest_algorithm).chain([own]).collect();
        let content =
            input::hash(self.global, path, &input::open(path)?, Hasher::new(&algorithms))?;
        if others.iter().any(|other| is_about_other_bytes(other, &content)) {
            let cause =
                format!("it holds a statement about other bytes than those of {}", shown(path));
            return Err(Failure::at(
                Code::Invalid,
                output.path(),
                cause,
                "check the file, or leave out --append to start anew",
            ));
        }
        let alone = content
            .digest(own)
            .and_then(|digest| Content::from_digest(own, digest, content.length()));
        Ok(alone.unwrap_or(content))
    }

    fn others_in<'f>(&self, file: &SignatureFile<'f>) -> Vec<Statement<'f>> {
        file.statements().filter(|other| other.signer() != self.file.fingerprint()).collect()
    }

    fn warn_of_lost_signers(&self, output: &Output, content: &Content) {
        let old = (!output.is_stream())
            .then(|| input::binary(output.path(), FileKind::Signature).ok())
            .flatten();
        let others = old
            .as_ref()
            .and_then(|bytes| SignatureFile::parse(bytes).ok())
            .map(|file| self.others_in(&file));
        if others.iter().flatten().any(|other| !is_about_other_bytes(other, content))
            && !self.global.quiet
        {
            console::warn(format_args!(
                "replacing another key's statement in {}; --append would keep it",
                shown(output.path())
            ));
        }
    }
}

fn is_about_other_bytes(statement: &Statement<'_>, content: &Content) -> bool {
    let digest = statement.digest_algorithm().and_then(|algorithm| content.digest(algorithm));
    statement.length() != content.length()
        || digest.is_some_and(|digest| digest != statement.digest())
}
