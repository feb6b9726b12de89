//! The conversation with one signer: requests, its questions, and what a failure leaves behind.

use std::format;
use std::path::Path;
use std::string::String;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use petrel_core::ErrorKind;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use super::process::{Line, Process};
use super::{Link, Reply, SignerFault};
use crate::error::{Cause, Error};
use crate::observer::Observer;

/// The most questions that a signer may ask about one request.
const MAX_QUESTIONS: u32 = 3;
const MAX_ANSWER_BYTES: usize = 4096;
/// With this, no line that Petrel writes is over 32 MiB.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

pub(super) const ED25519: &str = "ed25519";

/// Who answers a signer's questions about the key at `path`.
#[derive(Clone, Copy)]
pub(super) struct User<'a> {
    pub(super) path: &'a Path,
    pub(super) observer: &'a dyn Observer,
    /// The passphrase with which the key was opened, for when the observer has none.
    pub(super) standing: Option<&'a [u8]>,
}

/// A signer that is running, and has told of its key.
pub(super) struct Program {
    name: String,
    /// The process, or why it was stopped.
    process: Mutex<Result<Process, SignerFault>>,
    pub(super) algorithm: String,
    pub(super) key: Vec<u8>,
}

impl Program {
    pub(super) fn start(link: &Link, user: User<'_>) -> Result<Self, Error> {
        let (name, process) = (link.program(), Mutex::new(Process::start(link)));
        let mut program = Self { name, process, algorithm: String::new(), key: Vec::new() };
        match program.request(&json!({ "op": "public" }), user)? {
            Reply::Key(algorithm, key) => (program.algorithm, program.key) = (algorithm, key),
            _ => return Err(program.stop(SignerFault::Protocol("it gave no public key"))),
        }
        Ok(program)
    }

    /// The program's signature on `message`, which nobody has verified. Only plain ML-DSA is given
    /// the `context`.
    pub(super) fn sign(
        &self,
        message: &[u8],
        context: &[u8],
        user: User<'_>,
    ) -> Result<Vec<u8>, Error> {
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(Cause::BadLink("a linked key signs raw messages of up to 16 MiB").into());
        }
        let mut request = json!({ "op": "sign", "message": BASE64_STANDARD.encode(message) });
        if self.algorithm.starts_with("ml-dsa-") {
            let mu = petrel_ml_dsa::external_mu(&self.key, message, context)?;
            request["context"] = BASE64_STANDARD.encode(context).into();
            request["mu"] = BASE64_STANDARD.encode(mu).into();
        }
        match self.request(&request, user)? {
            Reply::Signature(signature) => Ok(signature),
            _ => Err(self.stop(SignerFault::Protocol("it gave no signature"))),
        }
    }

    /// Ends the program, so that every later request fails with this `fault`.
    pub(super) fn stop(&self, fault: SignerFault) -> Error {
        *self.lock() = Err(fault.clone());
        self.failure(fault)
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn failure(&self, fault: SignerFault) -> Error {
        Cause::Signer(self.name.clone(), fault).into()
    }

    fn lock(&self) -> MutexGuard<'_, Result<Process, SignerFault>> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends `request`, and answers questions until the program gives a key or a signature.
    ///
    /// A plain refusal leaves it running, since a service may be back for the next request. Any
    /// other failure stops it. So a wrong PIN is tried once, and not once for each file.
    fn request(&self, request: &Value, user: User<'_>) -> Result<Reply, Error> {
        let mut state = self.lock();
        let process = state.as_ref().map_err(|fault| self.failure(fault.clone()))?;
        let (mut line, mut questions) = (Line::new(format!("{request}\n").into()), 0);
        let fault = loop {
            let (question, is_last_try) = match process.exchange(line) {
                Ok(Reply::Error(why)) if questions == 0 => {
                    return Err(self.failure(SignerFault::Refused(why)));
                }
                Ok(Reply::Error(why)) => break SignerFault::Refused(why),
                Ok(Reply::Ask(..)) if questions == MAX_QUESTIONS => {
                    break SignerFault::Protocol("it asks too many questions");
                }
                Ok(Reply::Ask(question, is_last_try)) => {
                    (format!("{} asks \"{question}\"", self.name), is_last_try)
                }
                Ok(reply) => return Ok(reply),
                Err(fault) => break fault,
            };
            // A last try follows a wrong answer, which may well have been the stored one.
            line = match user.answer(&question, questions.max(is_last_try.into())) {
                Ok(line) => line,
                Err(error) => {
                    *state = Err(SignerFault::Unanswered);
                    return Err(error);
                }
            };
            questions += 1;
        };
        *state = Err(fault.clone());
        Err(self.failure(fault))
    }
}

impl User<'_> {
    /// The line that answers `question`, after this many `earlier` answers that were wrong.
    fn answer(&self, question: &str, earlier: u32) -> Result<Line, Error> {
        let given = self.observer.answer(self.path, question, earlier);
        let given = given.map_err(|own| Error::new(ErrorKind::PassphraseRequired, own))?;
        let standing = self.standing.filter(|_| earlier == 0);
        let Some(answer) = given.as_ref().map(|it| &it[..]).or(standing) else {
            return Err(if earlier == 0 {
                Cause::PassphraseRequired
            } else {
                Cause::WrongPassphrase
            }
            .into());
        };
        let text = str::from_utf8(answer).ok().filter(|text| text.len() <= MAX_ANSWER_BYTES);
        let text = text.ok_or(Cause::WrongPassphrase)?;
        // An escape takes at most six bytes. A buffer that grew would leave a copy behind.
        let mut line = Zeroizing::new(Vec::with_capacity(6 * text.len() + 16));
        line.extend(b"{\"answer\":");
        serde_json::to_writer(&mut *line, text).expect("a vector takes any text");
        line.extend(b"}\n");
        Ok(line)
    }
}
