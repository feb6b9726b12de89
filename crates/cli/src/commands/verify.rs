//! `petrel verify`

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::{
    Claims, Error, FileKind, Fingerprint, Policy, Rejection, SchemeError, SignatureFile, Statement,
    VerifyingKey,
};
use serde_json::{Value, json};

use crate::arguments::Global;
use crate::console::{self, escaped, shown};
use crate::failure::{Code, Failure, Outcome, Tally};
use crate::{input, keys, passphrase};

#[derive(Args)]
#[command(after_help = "Examples:
  petrel verify -p release.pub app.tar.gz app.zip
  petrel verify -p release.pub --expect-name app-2.0.tar.gz --min-counter 20 download
  petrel verify -p first.pub -p second.pub -p third.pub --threshold 2 app.tar.gz")]
pub(crate) struct Arguments {
    /// A trusted public key, or a secret .vk key; repeat -p for each
    #[arg(short = 'p', long = "public-key", required = true, value_name = "NAME.pub")]
    keys: Vec<PathBuf>,
    /// The files to check, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The signature of the one FILE [default: FILE.pqsig, or FILE.sig with --raw]
    #[arg(short, long, value_name = "SIG")]
    signature: Option<PathBuf>,
    /// Require that the file was signed under this name
    #[arg(long, value_name = "NAME")]
    expect_name: Option<OsString>,
    /// Require this purpose
    #[arg(long, default_value = "file")]
    purpose: String,
    /// Require a counter of at least N
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_counter: u64,
    /// Require K distinct trusted keys
    #[arg(long, value_name = "K", default_value = "1")]
    threshold: NonZeroUsize,
    /// Check the scheme's bare signature on the file itself
    #[arg(long, conflicts_with_all = ["expect_name", "purpose", "min_counter", "threshold"])]
    raw: bool,
    /// Print the verdicts as a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    passphrase: passphrase::Existing,
}

/// One signer of a good file, for people and for scripts.
struct Signer {
    text: String,
    json: Value,
}

struct Verifier<'a> {
    global: &'a Global,
    arguments: &'a Arguments,
    keys: Vec<VerifyingKey>,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    check_usage(arguments)?;
    let keys = arguments.keys.iter().map(|path| keys::trusted(global, path, &arguments.passphrase));
    let verifier = keys.collect::<Outcome<_>>().map(|keys| Verifier { global, arguments, keys });

    let (mut tally, mut verdicts) = (Tally::default(), Vec::new());
    tally.note(&verifier);
    // Once standard output fails, the verdicts go on, and the failure is reported once.
    let mut printed = Ok(());
    for path in &arguments.files {
        let Ok(verifier) = &verifier else {
            verdicts.push(verdict(path, verifier.as_ref().map(|_| &[][..])));
            continue;
        };
        let signers = verifier.verify(path);
        tally.note(&signers);
        if arguments.json {
            verdicts.push(verdict(path, signers.as_deref()));
        } else if let (Ok(signers), false) = (signers, global.quiet) {
            let lines: String = signers.iter().map(|signer| signer.text.as_str()).collect();
            printed =
                printed.and_then(|()| console::print(format_args!("{}: OK{lines}", shown(path))));
        }
    }
    if arguments.json {
        printed = console::print_json(&verdicts.into());
    }
    tally.note(&printed);
    tally.finish()
}

fn check_usage(arguments: &Arguments) -> Outcome {
    if arguments.signature.is_some() && arguments.files.len() > 1 {
        let next_step = "leave out -s; to trust several keys, repeat -p before each";
        return Err(Failure::usage(
            "-s names the signature of one file, but several are given",
            next_step,
        ));
    }
    if arguments.signature.is_none() && arguments.files.iter().any(|path| input::is_dash(path)) {
        return Err(Failure::usage(
            "standard input has no signature beside it",
            "name one with -s",
        ));
    }
    let purpose = Claims::new().purpose(&arguments.purpose).check();
    purpose.map_err(|rule| Failure::usage(rule, "change --purpose"))?;
    let paths = arguments.keys.iter().chain(&arguments.files).chain(&arguments.signature);
    input::stdin_at_most_once(
        &paths.map(PathBuf::as_path).chain(arguments.passphrase.file()).collect::<Vec<_>>(),
    )
}

fn verdict(path: &Path, signers: Result<&[Signer], &Failure>) -> Value {
    let failure = signers.err();
    json!({
        "file": path.to_string_lossy(),
        "valid": failure.is_none(),
        "code": failure.map_or(0, |failure| failure.code as u8),
        "error": failure.map(|failure| &failure.cause),
        "signers": signers.unwrap_or_default().iter().map(|signer| &signer.json).collect::<Vec<_>>(),
    })
}

impl Verifier<'_> {
    fn verify(&self, path: &Path) -> Outcome<Vec<Signer>> {
        let Arguments { signature, raw, .. } = self.arguments;
        let signature = signature.clone().unwrap_or_else(|| input::signature_path(path, *raw));
        if *raw {
            self.verify_raw(path, &signature)
        } else {
            self.verify_statements(path, &signature)
        }
    }

    fn verify_raw(&self, path: &Path, signature_path: &Path) -> Outcome<Vec<Signer>> {
        let (message, signature) = (input::raw_message(path)?, input::read(signature_path)?);
        for key in &self.keys {
            match key.verify_raw(&message, &signature) {
                Ok(()) => return Ok(vec![self.signer(key.scheme().name(), key.fingerprint())]),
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

    fn verify_statements(&self, path: &Path, signature_path: &Path) -> Outcome<Vec<Signer>> {
        let file = input::open(path)?;
        let bytes = input::binary(signature_path, FileKind::Signature)?;
        let signatures = SignatureFile::parse(&bytes)
            .map_err(|error| Failure::malformed(signature_path, FileKind::Signature, error))?;
        let refusal = |rejection| self.explain(path, &signatures, rejection);

        let pending = self.policy().check(signatures, &self.keys).map_err(refusal)?;
        let content = input::hash(self.global, path, &file, pending.hasher())?;
        let verified = pending.finish(&content).map_err(refusal)?;
        Ok(verified.statements().map(|statement| self.describe(&statement)).collect())
    }

    fn policy(&self) -> Policy<'_> {
        let Arguments { expect_name, purpose, min_counter, threshold, .. } = self.arguments;
        let policy = Policy::new().purpose(purpose).min_counter(*min_counter).threshold(*threshold);
        expect_name.as_ref().map_or(policy, |name| policy.name(name.as_encoded_bytes()))
    }

    fn key_path(&self, fingerprint: Fingerprint) -> &Path {
        let position = self.keys.iter().position(|key| key.fingerprint() == fingerprint);
        position.map_or(Path::new(""), |position| &self.arguments.keys[position])
    }

    fn signer(&self, scheme: &str, fingerprint: Fingerprint) -> Signer {
        let (key, fingerprint) = (self.key_path(fingerprint), fingerprint.to_string());
        Signer {
            text: format!("\n  signed by {} ({scheme}, {})", shown(key), &fingerprint[..16]),
            json: json!({ "key": key.to_string_lossy(), "scheme": scheme, "fingerprint": fingerprint }),
        }
    }

    fn describe(&self, statement: &Statement<'_>) -> Signer {
        let Signer { mut text, mut json } =
            self.signer(statement.scheme_name(), statement.signer());
        let (time, name) = (console::date(statement.time()), escaped(statement.name()));
        let (purpose, counter) = (statement.purpose(), statement.counter());
        text += &format!(" at {time}\n    name \"{name}\", purpose {purpose}, counter {counter}");
        if !statement.comment().is_empty() {
            text += &format!("\n    comment: {}", escaped(statement.comment().as_bytes()));
        }
        json["name"] = String::from_utf8_lossy(statement.name()).into();
        json["purpose"] = purpose.into();
        json["counter"] = counter.into();
        json["time"] = statement.time().into();
        json["comment"] = statement.comment().into();
        Signer { text, json }
    }

    /// Says which rule failed. It quotes signed text only from a statement whose signature is valid.
    fn explain(
        &self,
        path: &Path,
        signatures: &SignatureFile<'_>,
        rejection: Rejection,
    ) -> Failure {
        let Arguments { expect_name, purpose, min_counter, threshold, .. } = self.arguments;
        let statements: Vec<_> = signatures.statements().collect();
        let key = |position: usize| shown(self.key_path(statements[position].signer()));
        let (cause, next_step) = match rejection {
            Rejection::UnknownSigner | Rejection::TooFewSigners { .. }
                if signatures.newer_statements() > 0 =>
            {
                (
                    "too few trusted keys signed it, leaving out statements of an unknown version"
                        .to_owned(),
                    "try a newer Petrel",
                )
            }
            Rejection::UnknownSigner => {
                let signers: Vec<_> =
                    statements.iter().map(|claimed| claimed.signer().to_string()).collect();
                let cause =
                    format!("no trusted key signed it; its signature names {}", signers.join(", "));
                (
                    cause,
                    "get the signer's public key from a source that you trust, not from beside the file",
                )
            }
            Rejection::InvalidSignature { statement } => (
                format!("the signature in the name of {} is invalid", key(statement)),
                "do not trust the file",
            ),
            Rejection::WrongPurpose { statement } => (
                format!(
                    "{} signed it for the purpose {}, not {purpose}",
                    key(statement),
                    statements[statement].purpose()
                ),
                "pass --purpose only if that is the purpose you mean",
            ),
            Rejection::WrongName { statement } => {
                let signed = escaped(statements[statement].name());
                let expected =
                    escaped(expect_name.as_deref().unwrap_or_default().as_encoded_bytes());
                (
                    format!(
                        "{} signed it under the name \"{signed}\", not \"{expected}\"",
                        key(statement)
                    ),
                    "it may be another genuine file, renamed; fetch it again",
                )
            }
            Rejection::CounterTooLow { statement } => (
                format!(
                    "{} signed it with the counter {}, below the minimum {min_counter}",
                    key(statement),
                    statements[statement].counter()
                ),
                "it may be an older release; fetch a current one",
            ),
            Rejection::ContentChanged { statement } => (
                format!(
                    "its content is not what {} signed, which had {} bytes",
                    key(statement),
                    statements[statement].length()
                ),
                "do not trust the file; fetch it again, without converting line endings",
            ),
            Rejection::TooFewSigners { signers } => (
                format!(
                    "the threshold is {threshold} distinct keys, but it has valid signatures of {signers}"
                ),
                "get the missing signatures, or trust more keys with -p",
            ),
            other => (other.to_string(), "try a newer Petrel"),
        };
        Failure::at(Code::Invalid, path, cause, next_step)
    }
}
