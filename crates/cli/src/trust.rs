//! Whom a verifier trusts, what it requires, and how it words its verdict.

use std::ffi::OsString;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::{
    Claims, Fingerprint, Policy, Rejection, SignatureFile, Statement, Verified, VerifyingKey,
};
use serde_json::{Value, json};

use crate::arguments::Global;
use crate::console::{self, escaped, shown};
use crate::failure::{Code, Failure, Outcome};
use crate::{input, keys, passphrase};

const MOST_KEYS_IN_A_DIRECTORY: usize = 1000;

#[derive(Args)]
#[group(skip)]
pub(crate) struct Options {
    /// A trusted public key, a directory of .pub files, or a secret .vk key; repeat -p for each
    #[arg(short = 'p', long = "public-key", required = true, value_name = "NAME.pub")]
    keys: Vec<PathBuf>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    passphrase: passphrase::Existing,
}

#[derive(Args)]
#[group(id = "rules")]
struct Rules {
    /// Require that it was signed under this name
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
}

impl Options {
    /// Refuses wrong usage. The command also reads `others`.
    pub(crate) fn check(&self, others: &[&PathBuf]) -> Outcome {
        let purpose = Claims::new().purpose(&self.rules.purpose).check();
        purpose.map_err(|rule| Failure::usage(rule, "change --purpose"))?;
        let paths = self.keys.iter().chain(others.iter().copied()).map(PathBuf::as_path);
        input::stdin_at_most_once(&paths.chain(self.passphrase.file()).collect::<Vec<_>>())
    }
}

/// The `.pub` files directly in `directory`, but for hidden ones.
fn keys_in(directory: &Path) -> Outcome<Vec<PathBuf>> {
    let unreadable = |error| Failure::reading(directory, &error);
    let refusal = |cause| Failure::at(Code::File, directory, cause, "name the keys that you trust");
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (name, path) = (entry.file_name(), entry.path());
        if !name.as_encoded_bytes().starts_with(b".") && path.extension() == Some("pub".as_ref()) {
            if !path.is_file() {
                let next_step = "remove it from the directory of keys";
                return Err(Failure::at(Code::File, &path, "it is not a regular file", next_step));
            }
            paths.push(path);
        }
        if paths.len() > MOST_KEYS_IN_A_DIRECTORY {
            return Err(refusal("it holds more than the limit of 1000 keys"));
        }
    }
    paths.sort();
    if paths.is_empty() { Err(refusal("it holds no .pub file")) } else { Ok(paths) }
}

/// One signer of a good file, for people and for scripts.
pub(crate) struct Voucher {
    text: String,
    /// Not a JSON map, which would need a random source that verification otherwise does not.
    facts: Vec<(&'static str, Value)>,
}

pub(crate) fn approval(path: &Path, signers: &[Voucher]) -> String {
    let lines: String = signers.iter().map(|signer| signer.text.as_str()).collect();
    format!("{}: OK{lines}", shown(path))
}

pub(crate) fn verdict(path: &Path, signers: Result<&[Voucher], &Failure>) -> Value {
    let failure = signers.err();
    json!({
        "file": path.to_string_lossy(),
        "valid": failure.is_none(),
        "code": failure.map_or(0, |failure| failure.code as u8),
        "error": failure.map(|failure| &failure.cause),
        "signers": signers.unwrap_or_default().iter().map(|signer| Value::from_iter(signer.facts.clone())).collect::<Vec<_>>(),
    })
}

pub(crate) struct Trust<'a> {
    rules: &'a Rules,
    paths: Vec<PathBuf>,
    keys: Vec<VerifyingKey>,
}

impl<'a> Trust<'a> {
    pub(crate) fn load(global: &Global, options: &'a Options) -> Outcome<Self> {
        let mut paths = Vec::new();
        for path in &options.keys {
            match !input::is_dash(path) && path.is_dir() {
                true => paths.extend(keys_in(path)?),
                false => paths.push(path.clone()),
            }
        }
        let keys = paths.iter().map(|path| keys::trusted(global, path, &options.passphrase));
        Ok(Self { rules: &options.rules, keys: keys.collect::<Outcome<_>>()?, paths })
    }

    pub(crate) fn keys(&self) -> &[VerifyingKey] {
        &self.keys
    }

    pub(crate) fn policy(&self) -> Policy<'_> {
        let Rules { expect_name, purpose, min_counter, threshold } = self.rules;
        let policy = Policy::new().purpose(purpose).min_counter(*min_counter).threshold(*threshold);
        expect_name.as_ref().map_or(policy, |name| policy.name(name.as_encoded_bytes()))
    }

    pub(crate) fn describe(&self, verified: &Verified<'_>) -> Vec<Voucher> {
        verified.statements().map(|statement| self.describe_one(&statement)).collect()
    }

    fn key_path(&self, fingerprint: Fingerprint) -> &Path {
        let position = self.keys.iter().position(|key| key.fingerprint() == fingerprint);
        position.map_or(Path::new(""), |position| &self.paths[position])
    }

    pub(crate) fn voucher(&self, scheme: &str, fingerprint: Fingerprint) -> Voucher {
        let (key, fingerprint) = (self.key_path(fingerprint), fingerprint.to_string());
        Voucher {
            text: format!("\n  signed by {} ({scheme}, {})", shown(key), &fingerprint[..16]),
            facts: vec![
                ("key", key.to_string_lossy().into()),
                ("scheme", scheme.into()),
                ("fingerprint", fingerprint.into()),
            ],
        }
    }

    fn describe_one(&self, statement: &Statement<'_>) -> Voucher {
        let Voucher { mut text, mut facts } =
            self.voucher(statement.scheme_name(), statement.signer());
        let (time, name) = (console::date(statement.time()), escaped(statement.name()));
        let (purpose, counter) = (statement.purpose(), statement.counter());
        text += &format!(" at {time}\n    name \"{name}\", purpose {purpose}, counter {counter}");
        if !statement.comment().is_empty() {
            text += &format!("\n    comment: {}", escaped(statement.comment().as_bytes()));
        }
        facts.extend([
            ("name", String::from_utf8_lossy(statement.name()).into()),
            ("purpose", purpose.into()),
            ("counter", counter.into()),
            ("time", statement.time().into()),
            ("comment", statement.comment().into()),
        ]);
        Voucher { text, facts }
    }

    /// Says which rule failed. It quotes signed text only from a statement whose signature is valid.
    pub(crate) fn explain(
        &self,
        path: &Path,
        signatures: &SignatureFile<'_>,
        rejection: Rejection,
    ) -> Failure {
        let Rules { expect_name, purpose, min_counter, threshold } = self.rules;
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
            Rejection::WrongSubject { statement } => (
                format!(
                    "{} signed it as a {}",
                    key(statement),
                    statements[statement].subject().name()
                ),
                "`petrel verify` checks files, and `petrel manifest verify` directories",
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
