//! A verifier's verdict, for people and for scripts.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::path::Path;

use petrel_sig::frontend::text::{age, date, escaped, holds_key, shown};
use petrel_sig::frontend::{Cause, ListedKey, Rule, Subject};
use petrel_sig::{
    Accepted, Error, Fingerprint, KeyStatus, Rejection, SignatureFile, Statement, TrustFile,
    TrustStore,
};
use serde::Serialize;

use crate::failure::{Code, Failure};
use crate::hints::shell_word;

/// The verdict on one file or directory in `--json`. The field names are a stable interface.
#[derive(Serialize)]
pub(crate) struct Verdict<'a> {
    #[serde(flatten)]
    subject: Checked<'a>,
    valid: bool,
    code: u8,
    error: Option<&'a str>,
    /// The agreed counter. A refusal and a raw signature have none.
    counter: Option<u64>,
    signers: &'a [AcceptedSigner],
}

/// What a verdict is about.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Checked<'a> {
    File(Cow<'a, str>),
    Commit(&'a str),
}

/// Who vouched for a file or directory that has passed.
pub(crate) struct Approval {
    pub(crate) agreed_counter: Option<u64>,
    pub(crate) signers: Vec<AcceptedSigner>,
}

impl<'a> Verdict<'a> {
    pub(crate) fn new(path: &'a Path, outcome: Result<&'a Approval, &'a Failure>) -> Self {
        let is_secret = holds_key(path.as_os_str().as_encoded_bytes());
        let file = if is_secret { shown(path).to_string().into() } else { path.to_string_lossy() };
        Self::of(Checked::File(file), outcome)
    }

    pub(crate) fn of_commit(id: &'a str, outcome: Result<&'a Approval, &'a Failure>) -> Self {
        Self::of(Checked::Commit(id), outcome)
    }

    fn of(subject: Checked<'a>, outcome: Result<&'a Approval, &'a Failure>) -> Self {
        Self {
            subject,
            valid: outcome.is_ok(),
            code: outcome.err().map_or(0, |failure| failure.code as u8),
            error: outcome.err().map(|failure| &*failure.cause),
            counter: outcome.ok().and_then(|approval| approval.agreed_counter),
            signers: outcome.map_or(&[], |approval| &approval.signers),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct AcceptedSigner {
    key: String,
    /// Only a trust file names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    scheme: String,
    fingerprint: String,
    /// A raw signature has none.
    #[serde(flatten)]
    claims: Option<SignedClaims>,
    /// The lines that are printed without `--json`. They escape bytes that are not UTF-8, which the
    /// JSON fields replace with U+FFFD.
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct SignedClaims {
    #[serde(skip_serializing_if = "String::is_empty")]
    project: String,
    name: String,
    purpose: String,
    counter: u64,
    time: u64,
    comment: String,
}

impl Approval {
    /// The lines for people about what lies at `path`.
    pub(crate) fn of(&self, path: &Path) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{}: OK", shown(path))?;
            self.signers.iter().try_for_each(|signer| f.write_str(&signer.text))
        })
    }
}

/// A signed name in quotes that it cannot close, so that it cannot imitate the fields after it.
fn quoted(name: &[u8]) -> String {
    let guard =
        |&byte: &u8| matches!(byte, b'"' | b'\\').then_some(b'\\').into_iter().chain([byte]);
    format!("\"{}\"", escaped(&name.iter().flat_map(guard).collect::<Vec<_>>()))
}

/// Words the library's verdicts, with the names of the user's keys and rules.
pub(crate) struct Wording<'a> {
    pub(crate) trust: &'a TrustStore,
    /// The name from `--expect-name`. Without it, a required name is the file's own.
    pub(crate) expected_name: Option<&'a OsStr>,
    pub(crate) purpose: &'a str,
    pub(crate) min_counter: u64,
    pub(crate) max_age: Option<u64>,
    pub(crate) has_counter_file: bool,
}

impl<'a> Wording<'a> {
    /// For a check of statements for `purpose`, with no rule from the user.
    pub(crate) fn plain(trust: &'a TrustStore, purpose: &'a str) -> Self {
        Self {
            trust,
            expected_name: None,
            purpose,
            min_counter: 0,
            max_age: None,
            has_counter_file: false,
        }
    }

    /// The lines for people about one statement that has been verified.
    pub(crate) fn lines_of(&self, statement: &Statement<'_>) -> String {
        self.signer_of(statement).text
    }

    fn key_path(&self, fingerprint: Fingerprint) -> &Path {
        self.trust.path_of(fingerprint).unwrap_or(Path::new(""))
    }

    /// The key's owner, or else its file.
    fn key_name(&self, key: Fingerprint) -> String {
        let owner = self.trust.listed(key).map(ListedKey::owner);
        owner.map_or_else(|| shown(self.key_path(key)).to_string(), str::to_owned)
    }

    pub(crate) fn signer(&self, scheme: &str, key: Fingerprint) -> AcceptedSigner {
        let (listed, fingerprint) = (self.trust.listed(key), key.to_string());
        let is_retired = listed.is_some_and(|listed| listed.status() != KeyStatus::Active);
        let remark = if is_retired { ", retired" } else { "" };
        AcceptedSigner {
            text: format!(
                "\n  signed by {} ({scheme}, {}{remark})",
                self.key_name(key),
                &fingerprint[..16]
            ),
            key: self.key_path(key).to_string_lossy().into(),
            owner: listed.map(|listed| listed.owner().to_owned()),
            scheme: scheme.to_owned(),
            fingerprint,
            claims: None,
        }
    }

    pub(crate) fn approval(&self, accepted: &Accepted) -> Approval {
        let verified = accepted.verified();
        let signers = verified.statements().map(|statement| self.signer_of(&statement)).collect();
        Approval { agreed_counter: Some(verified.agreed_counter()), signers }
    }

    fn signer_of(&self, statement: &Statement<'_>) -> AcceptedSigner {
        let mut signer = self.signer(statement.scheme_name(), statement.signer());
        let (date, name) = (date(statement.time()), quoted(statement.name()));
        let (purpose, counter, comment) =
            (statement.purpose(), statement.counter(), statement.comment());
        signer.text += &format!(" at {date}\n    ");
        if !statement.project().is_empty() {
            signer.text += &format!("project {}, ", quoted(statement.project().as_bytes()));
        }
        signer.text += &format!("name {name}, purpose {purpose}, counter {counter}");
        if !comment.is_empty() {
            signer.text += &format!("\n    comment: {}", escaped(comment.as_bytes()));
        }
        signer.claims = Some(SignedClaims {
            project: statement.project().to_owned(),
            name: String::from_utf8_lossy(statement.name()).into(),
            purpose: purpose.to_owned(),
            counter,
            time: statement.time(),
            comment: comment.to_owned(),
        });
        signer
    }

    /// The failure of verifying the file at `path`.
    pub(crate) fn failure(&self, path: &Path, error: &Error) -> Failure {
        match error.cause() {
            Cause::Rejected(rejection, signatures) => {
                self.explain(path, &signatures.file(), *rejection)
            }
            _ => Failure::of(error),
        }
    }

    /// Says which rule failed. It quotes signed text only from a statement whose signature is
    /// valid.
    fn explain(
        &self,
        path: &Path,
        signatures: &SignatureFile<'_>,
        rejection: Rejection,
    ) -> Failure {
        let Self { expected_name, purpose, min_counter, .. } = self;
        let (signers, threshold) = (rejection.signers(), rejection.threshold());
        // Only a rule about missing signers names no statement, and its wording uses none.
        let statement = rejection.statement().unwrap_or_default();
        let trust_file = self.trust.trust_file();
        let (has_trust_file, project) =
            (trust_file.is_some(), trust_file.map_or("", TrustFile::project));
        let withdrawn_below = trust_file.map_or(0, TrustFile::min_counter);
        let project_age = trust_file.and_then(TrustFile::max_age);
        let statements: Vec<_> = signatures.statements().collect();
        let key = |position: usize| self.key_name(statements[position].signer());
        let name_step;
        let (cause, next_step) = match rejection.rule() {
            Rule::UnknownSigner | Rule::TooFewSigners if signatures.newer_statements() > 0 => (
                "too few trusted keys signed it, leaving out statements of an unknown version"
                    .to_owned(),
                "try a newer Petrel",
            ),
            Rule::UnknownSigner => {
                let signers: Vec<_> =
                    statements.iter().map(|claimed| claimed.signer().to_string()).collect();
                let cause =
                    format!("no trusted key signed it; its signature names {}", signers.join(", "));
                let next_step = match has_trust_file {
                    true => {
                        "if the project has new keys, apply its newer trust files with `petrel trust update`"
                    }
                    false => {
                        "get the signer's public key from a source that you trust, not from beside the file"
                    }
                };
                (cause, next_step)
            }
            Rule::InvalidSignature => (
                format!("the signature in the name of {} is invalid", key(statement)),
                "do not trust the file",
            ),
            Rule::WrongSubject => (
                format!(
                    "{} signed it as a {}",
                    key(statement),
                    statements[statement].subject().name()
                ),
                "`petrel verify` checks files, and `petrel manifest verify` directories",
            ),
            Rule::WrongProject => (
                format!(
                    "{} signed it for another project, {}, not for {project}",
                    key(statement),
                    quoted(statements[statement].project().as_bytes())
                ),
                "do not use it as this project's; if you mean the other project, give -p its trust file",
            ),
            Rule::NoProject => (
                format!(
                    "the signature of {} names no project, and the trust file of {project} requires one",
                    key(statement)
                ),
                match *purpose {
                    "git" => {
                        "it may be another project's; check commits from before the project had this trust file under its public keys"
                    }
                    _ => {
                        "it may be another project's; if you maintain this one, sign with -p and the trust file"
                    }
                },
            ),
            Rule::WrongPurpose => (
                format!(
                    "{} signed it for the purpose {}, not {purpose}",
                    key(statement),
                    statements[statement].purpose()
                ),
                "pass --purpose only if that is the purpose you mean",
            ),
            Rule::WrongName => {
                let signed = quoted(statements[statement].name());
                let expected = expected_name
                    .map_or("its own".to_owned(), |name| format!("\"{}\"", shown(Path::new(name))));
                name_step = format!(
                    "it may be another genuine file, renamed, so fetch it again; if you mean that one, pass --expect-name {}, or --any-name",
                    shell_word(statements[statement].name())
                );
                let cause =
                    format!("{} signed it under the name {signed}, not {expected}", key(statement));
                (cause, &*name_step)
            }
            Rule::CounterTooLow if statements[statement].counter() < withdrawn_below => (
                format!(
                    "the project has withdrawn it: {} signed it with the counter {}, below the trust file's minimum {withdrawn_below}",
                    key(statement),
                    statements[statement].counter()
                ),
                "fetch a current release",
            ),
            Rule::CounterTooLow
                if self.has_counter_file && statements[statement].counter() == 0 =>
            {
                (
                    format!(
                        "{} gave it no counter, so --counter-file cannot tell it from an older release",
                        key(statement)
                    ),
                    "ask the publisher to sign with --counter; leave out --counter-file only if any release will do",
                )
            }
            Rule::CounterTooLow => (
                format!(
                    "{} signed it with the counter {}, below the minimum {min_counter}",
                    key(statement),
                    statements[statement].counter()
                ),
                "it may be an older release; fetch a current one",
            ),
            Rule::ContentChanged if statements[statement].subject() == Subject::Directory => (
                format!(
                    "its content is not what {} signed: the list has been changed",
                    key(statement)
                ),
                "do not trust the manifest; fetch it again",
            ),
            Rule::ContentChanged => (
                format!(
                    "its content is not what {} signed, which had {} bytes",
                    key(statement),
                    statements[statement].length()
                ),
                "do not trust the file; fetch it again, without converting line endings",
            ),
            Rule::TooFewSigners => (
                format!(
                    "the threshold is {threshold} distinct keys, but it has valid signatures of {signers}"
                ),
                match has_trust_file {
                    true => {
                        "get the missing signatures, or apply the project's newer trust files with `petrel trust update`"
                    }
                    false => "get the missing signatures, or trust more keys with -p",
                },
            ),
            Rule::KeyRevoked => (
                format!(
                    "the key of {} is revoked, and too few other keys signed it",
                    key(statement)
                ),
                "do not trust the file; get one that the project's present keys have signed",
            ),
            Rule::KeyRetired => {
                let signed = &statements[statement];
                let counters = match self.trust.listed(signed.signer()).map(ListedKey::status) {
                    Some(KeyStatus::Retired(last)) if signed.counter() > last => {
                        format!(
                            ": it counts up to the counter {last}, and signed with {}",
                            signed.counter()
                        )
                    }
                    _ => String::new(),
                };
                (
                    format!("the key of {} is retired{counters}", key(statement)),
                    match counters.is_empty() {
                        true => {
                            "get a signature from the project's active keys; --allow-retired counts this one for an old release, but whoever holds it could have made that today"
                        }
                        false => "get a signature from the project's active keys",
                    },
                )
            }
            Rule::PurposeNotAllowed => (
                format!("the key of {} may not sign for the purpose {purpose}", key(statement)),
                "`petrel inspect` shows what each key of the trust file may sign for",
            ),
            Rule::Stale
                if project_age.is_some_and(|own| self.max_age.is_none_or(|it| own < it)) =>
            {
                (
                    format!(
                        "it is stale: {} signed it at {}, and the trust file allows an age of {}",
                        key(statement),
                        date(statements[statement].time()),
                        age(project_age.unwrap_or(0))
                    ),
                    "a mirror may be holding back newer releases; try another, and check this machine's clock; a maintainer renews it with `petrel cosign`",
                )
            }
            Rule::Stale => (
                format!(
                    "it is stale: {} signed it at {}, longer ago than --max-age",
                    key(statement),
                    date(statements[statement].time())
                ),
                "a mirror may be holding back newer releases; try another, and check this machine's clock and the unit of --max-age",
            ),
            Rule::PostDated => (
                format!(
                    "{} dated it {}, over a day ahead",
                    key(statement),
                    date(statements[statement].time())
                ),
                "check this machine's clock",
            ),
            Rule::KeyUnreadable | Rule::KeyMalformed | Rule::DigestUnavailable => {
                (rejection.to_string(), "try a newer Petrel")
            }
        };
        let is_revoked = |key: &&ListedKey| key.status() == KeyStatus::Revoked;
        let revoked =
            statements.iter().filter_map(|it| self.trust.listed(it.signer())).find(is_revoked);
        let cause = match revoked {
            Some(key) if rejection.rule() != Rule::KeyRevoked => {
                format!("{cause}; also, the key of {} is revoked", key.owner())
            }
            _ => cause,
        };
        Failure::at(Code::Invalid, path, cause, next_step)
    }
}
