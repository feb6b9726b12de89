//! petrel-sig's errors, sorted by what a caller can do about them.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use petrel_sig::stateful::StateError;
use petrel_sig::{Error, FormatError, Rejection, SchemeError};

/// A value, or why there is none.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Each has an error code in C and an exception in Python.
#[derive(Debug)]
pub enum Cause {
    /// A raw signature is invalid.
    InvalidSignature,
    /// A signature file fails the policy.
    Rejected(Rejection),
    /// The caller broke a documented rule.
    Argument,
    /// A key or a signature file is damaged, or of another kind.
    Malformed,
    /// No scheme has that name.
    UnknownScheme,
    /// The scheme is insecure, and that was not allowed.
    Insecure,
    /// The scheme or the key does not offer what was asked.
    Unsupported,
    /// The key is encrypted, or a new passphrase is empty.
    PassphraseRequired,
    /// The passphrase does not open the key.
    WrongPassphrase,
    /// A stateful key has no index left.
    Exhausted,
    /// A stateful key's index cannot be trusted.
    State,
    /// This file could not be read or written.
    Io(PathBuf, io::Error),
    /// Memory or the random source failed, or a signer's check of its own result did.
    System,
}

/// Why a call failed.
#[derive(Debug)]
pub struct Failure {
    /// For programs.
    pub cause: Cause,
    /// For people.
    pub message: String,
}

impl Failure {
    /// Joins the two.
    pub fn new(cause: Cause, message: impl Display) -> Self {
        Self { cause, message: message.to_string() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self {
            message: format!("{}: {error}", path.display()),
            cause: Cause::Io(path.to_path_buf(), error),
        }
    }

    /// Names the file that this is about, unless it names one already.
    pub fn at(self, path: &Path) -> Self {
        match self.cause {
            Cause::Io(..) => self,
            cause => Self::new(cause, format_args!("{}: {}", path.display(), self.message)),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut message = error.to_string();
        let cause = match error {
            Error::Scheme(SchemeError::InvalidSignature) => Cause::InvalidSignature,
            Error::ReservedPrefix => Cause::Argument,
            Error::Format(_)
            | Error::Scheme(SchemeError::InvalidPublicKey(_) | SchemeError::InvalidSecretKey(_)) => {
                Cause::Malformed
            }
            Error::UnknownScheme(_) => Cause::UnknownScheme,
            Error::Insecure(_) => Cause::Insecure,
            Error::Unsupported(..) => Cause::Unsupported,
            Error::PassphraseRequired => Cause::PassphraseRequired,
            Error::WrongPassphrase => Cause::WrongPassphrase,
            Error::State(StateError::Exhausted) => Cause::Exhausted,
            Error::State(StateError::NoRecord) => {
                message += "; if no other copy of it will sign, run `petrel key adopt` on it";
                Cause::State
            }
            Error::State(_) => Cause::State,
            Error::Io { path, error } => Cause::Io(path, error),
            _ => Cause::System,
        };
        Self { cause, message }
    }
}

impl From<FormatError> for Failure {
    fn from(error: FormatError) -> Self {
        Error::from(error).into()
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        Self::new(Cause::Rejected(rejection), rejection)
    }
}
