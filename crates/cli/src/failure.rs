//! Errors as the user meets them: an exit code, the file, the cause and the next step.

use std::fmt::{self, Display};
use std::path::Path;

use petrel_sig::frontend::Cause;
use petrel_sig::frontend::text::shown;
use petrel_sig::{Error, ErrorKind};

use crate::hints;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// The exit codes. When several files fail, the command exits with the lowest of their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Code {
    Invalid = 1,
    Usage = 2,
    File = 3,
    KeyUnusable = 4,
}

impl Code {
    /// The code of each kind that this command knows.
    fn of(kind: ErrorKind) -> Option<Self> {
        use ErrorKind::*;
        Some(match kind {
            InvalidSignature | UnknownSigner | WrongProject | WrongPurpose | WrongName
            | CounterTooLow | ContentChanged | TooFewSigners | KeyRevoked | KeyRetired | Stale
            | TrustExpired | BadUpdate | KeyChanged | Conflict => Self::Invalid,
            Argument | Unsupported => Self::Usage,
            ReservedPrefix | Malformed | UnknownScheme | Io | Exists => Self::File,
            Insecure | PassphraseRequired | WrongPassphrase | Exhausted | BadState | NotASigner
            | SignerFailed | System => Self::KeyUnusable,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) code: Code,
    /// Empty if it has been reported already.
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

    pub(crate) fn with_next_step(self, next_step: impl Display) -> Self {
        Self { next_step: next_step.to_string(), ..self }
    }

    pub(crate) fn of(error: &Error) -> Self {
        // A prompt's own failure comes back through the library.
        if let Cause::Callers(_, own) = error.cause()
            && let Some(failure) = own.downcast_ref::<Self>()
        {
            return failure.clone();
        }
        let code = Code::of(error.kind()).unwrap_or(Code::File);
        Self::new(code, error, hints::for_error(error))
    }
}

/// The failure for an output that is refused by a command which has no --force.
pub(crate) fn without_force(error: Error) -> Failure {
    match error.cause() {
        Cause::Exists | Cause::OtherKind(_) => {
            Failure::of(&error).with_next_step("choose another path, or move that file away")
        }
        _ => error.into(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::of(&error)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}\n  hint: {}", self.cause, self.next_step)
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_has_an_exit_code() {
        for &kind in ErrorKind::ALL {
            assert!(Code::of(kind).is_some(), "{kind:?}");
        }
    }
}
