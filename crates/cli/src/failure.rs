//! Errors as the user meets them: an exit code, the file, the cause and the next step.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use petrel_sig::stateful::StateError;
use petrel_sig::{Error, FileKind, FormatError, SchemeError};

use crate::console::{self, shown};

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// When several files fail, the lowest code is the command's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Code {
    Invalid = 1,
    Usage = 2,
    File = 3,
    KeyUnusable = 4,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) code: Code,
    pub(crate) cause: String,
    pub(crate) next_step: String,
}

impl Failure {
    pub(crate) fn new(code: Code, cause: impl Display, next_step: impl Display) -> Self {
        Self { code, cause: cause.to_string(), next_step: next_step.to_string() }
    }

    pub(crate) fn at(
        code: Code,
        path: &Path,
        cause: impl Display,
        next_step: impl Display,
    ) -> Self {
        Self::new(code, format_args!("{}: {cause}", shown(path)), next_step)
    }

    pub(crate) fn usage(cause: impl Display, next_step: impl Display) -> Self {
        Self::new(Code::Usage, cause, next_step)
    }

    pub(crate) fn reading(path: &Path, error: &io::Error) -> Self {
        let next_step = match error.kind() {
            ErrorKind::NotFound => "check the path",
            ErrorKind::PermissionDenied => "check its owner and permissions",
            ErrorKind::IsADirectory => "name a file, not a directory",
            ErrorKind::FileTooLarge => "check that it is the right file",
            ErrorKind::OutOfMemory => "free some memory",
            _ => "check that nothing else is changing it, and try again",
        };
        Self::at(Code::File, path, format_args!("cannot read it: {error}"), next_step)
    }

    pub(crate) fn writing(path: &Path, error: &io::Error) -> Self {
        let next_step = "check that its directory exists, is writable and has room";
        Self::at(Code::File, path, format_args!("cannot write it: {error}"), next_step)
    }

    /// The file at `path` is not the `expected` kind of file.
    pub(crate) fn malformed(path: &Path, expected: impl Display, error: FormatError) -> Self {
        let next_step = match error {
            FormatError::WrongKind {
                expected: FileKind::PublicKey,
                found: FileKind::SecretKey,
            } => {
                "keep this file private, and use the .pub file; `petrel key public` writes it again"
            }
            FormatError::WrongKind { expected: FileKind::SecretKey, .. } => "use the .key file",
            FormatError::WrongKind { .. } => "check the order of the arguments",
            FormatError::UnknownVersion(_) | FormatError::Unsupported(_) => {
                "try a newer Petrel, or a fresh copy of the file"
            }
            FormatError::Foreign(_) => {
                "check the path; bare keys need `petrel key import`, and bare signatures --raw"
            }
            _ => "get a fresh copy from its source or a backup",
        };
        let cause = match error {
            FormatError::WrongKind { found, .. } => format!("it is a {found}"),
            error => error.to_string(),
        };
        Self::at(Code::File, path, format_args!("expected a {expected}, but {cause}"), next_step)
    }

    /// The library could not parse the file at `path` as the `expected` kind.
    pub(crate) fn parsing(path: &Path, expected: impl Display, error: Error) -> Self {
        match error {
            Error::Format(error) => Self::malformed(path, expected, error),
            error => Self::of(path, error),
        }
    }

    /// The library refused to work on the file at `path`.
    pub(crate) fn of(path: &Path, error: Error) -> Self {
        let (code, next_step) = match &error {
            Error::State(state) => return Self::of_state(path, *state),
            Error::DamagedRecord(_) => (
                Code::KeyUnusable,
                "note the indices in the record and remove it; then advance the key past them, and adopt it",
            ),
            Error::Io { .. } => {
                (Code::File, "check that it and its directory are writable and have room")
            }
            Error::Format(_) => {
                (Code::File, "check that it is the right file, or restore it from a backup")
            }
            Error::Scheme(SchemeError::InvalidSignature) => {
                (Code::Invalid, "do not trust the file")
            }
            Error::Scheme(SchemeError::RandomSource) => {
                (Code::KeyUnusable, crate::no_entropy::NEXT_STEP)
            }
            Error::Scheme(SchemeError::SigningFault) => {
                (Code::KeyUnusable, "check this machine's memory")
            }
            Error::Scheme(_) => (Code::File, "check that it is a key of that scheme"),
            Error::UnknownScheme(_) => {
                (Code::File, "try a newer Petrel; `petrel schemes` lists this one's")
            }
            Error::Insecure(_) => (
                Code::KeyUnusable,
                "choose another scheme, or pass --allow-insecure to study this one",
            ),
            Error::Unsupported(..) => (Code::Usage, "see `petrel schemes`"),
            Error::PassphraseRequired | Error::WrongPassphrase => (
                Code::KeyUnusable,
                "type it at the prompt, or use --passphrase-file or PETREL_PASSPHRASE",
            ),
            Error::OutOfMemory { .. } => {
                (Code::KeyUnusable, "free some memory, or raise this process's limit")
            }
            Error::ReservedPrefix => (Code::File, "leave out --raw"),
            _ => (Code::File, "see `petrel --help`"),
        };
        Self::at(code, path, error, next_step)
    }

    fn of_state(path: &Path, error: StateError) -> Self {
        let key = shown(path);
        let next_step = match error {
            StateError::Exhausted => "make a new key, and publish its public half".to_owned(),
            StateError::TooMany { .. } => return Self::at(Code::Usage, path, error, "give a smaller number"),
            StateError::NoRecord => format!(
                "if this file is the latest and no other copy signs, run `petrel key adopt {key}`; if it may be older, first skip all that it may have used or split off, with `petrel key advance {key} N`; never adopt in a script that runs on fresh machines"
            ),
            StateError::BehindRecord { by } => format!(
                "use the latest file; or skip the spent indices with `petrel key advance {key} {by}`, and more if it has signed elsewhere"
            ),
            StateError::NoPlaceForRecords => "set XDG_STATE_HOME to the absolute path of a lasting directory".to_owned(),
            StateError::HardLinked => "remove its other names; a symbolic link is safe".to_owned(),
            _ => "try again; if that fails, restore the key and skip all that it may have used, with `petrel key advance`".to_owned(),
        };
        Self::at(Code::KeyUnusable, path, error, next_step)
    }

    pub(crate) fn report(&self) {
        if !self.cause.is_empty() {
            console::to_stderr(format_args!("error: {}\n  hint: {}", self.cause, self.next_step));
        }
    }
}

/// Reports failures as they come, and keeps the code of the gravest.
#[derive(Default)]
pub(crate) struct Tally(Option<Code>);

impl Tally {
    pub(crate) fn note<T>(&mut self, outcome: &Outcome<T>) {
        if let Err(failure) = outcome {
            failure.report();
            self.0 = Some(self.0.map_or(failure.code, |code| code.min(failure.code)));
        }
    }

    pub(crate) fn finish(self) -> Outcome {
        self.0.map_or(Ok(()), |code| Err(Failure::new(code, "", "")))
    }
}
