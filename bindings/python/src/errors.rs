//! Failures as exceptions, whose classes are in petrel_sig/_exceptions.py.

use petrel_sig::frontend::{Cause, Rule};
use petrel_sig::{Error, ErrorKind};
use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;

const OURS: &str = "petrel_sig._exceptions";

/// The module and the class of each kind that this binding knows.
const fn class_of(kind: ErrorKind) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        ErrorKind::Argument | ErrorKind::ReservedPrefix => ("builtins", "ValueError"),
        ErrorKind::Io => ("builtins", "OSError"),
        ErrorKind::Exists => ("builtins", "FileExistsError"),
        ErrorKind::InvalidSignature | ErrorKind::KeyChanged => (OURS, "InvalidSignature"),
        ErrorKind::KeyRevoked => (OURS, "KeyRevoked"),
        ErrorKind::KeyRetired => (OURS, "KeyRetired"),
        ErrorKind::Stale => (OURS, "Stale"),
        ErrorKind::TrustExpired => (OURS, "TrustExpired"),
        ErrorKind::BadUpdate => (OURS, "BadUpdate"),
        ErrorKind::UnknownSigner | ErrorKind::NotASigner => (OURS, "UnknownSigner"),
        ErrorKind::WrongProject => (OURS, "WrongProject"),
        ErrorKind::WrongPurpose => (OURS, "WrongPurpose"),
        ErrorKind::WrongName => (OURS, "WrongName"),
        ErrorKind::CounterTooLow => (OURS, "CounterTooLow"),
        ErrorKind::ContentChanged => (OURS, "ContentChanged"),
        ErrorKind::Conflict => (OURS, "Conflict"),
        ErrorKind::TooFewSigners => (OURS, "TooFewSigners"),
        ErrorKind::Malformed => (OURS, "Malformed"),
        ErrorKind::UnknownScheme => (OURS, "UnknownScheme"),
        ErrorKind::Insecure => (OURS, "InsecureScheme"),
        ErrorKind::Unsupported => (OURS, "Unsupported"),
        ErrorKind::PassphraseRequired => (OURS, "PassphraseRequired"),
        ErrorKind::WrongPassphrase => (OURS, "WrongPassphrase"),
        ErrorKind::Exhausted => (OURS, "KeyExhausted"),
        ErrorKind::BadState => (OURS, "BadState"),
        ErrorKind::SignerFailed => (OURS, "SignerFailed"),
        ErrorKind::System => (OURS, "PetrelError"),
        _ => return None,
    })
}

/// Runs `work` with the GIL released, and raises its error.
pub(crate) fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    raised(py, py.detach(work))
}

/// `result` with its error as an exception.
pub(crate) fn raised<T>(py: Python<'_>, result: Result<T, Error>) -> PyResult<T> {
    result.or_else(|error| Err(exception(py, &error)?))
}

/// `error` as an exception.
fn exception(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let system = error.path().zip(error.io().and_then(std::io::Error::raw_os_error));
    if let (Some((path, number)), true) = (system, cfg!(unix)) {
        // From its number, OSError picks the subclass.
        let text = py.import("os")?.call_method1("strerror", (number,))?.unbind();
        return Ok(PyOSError::new_err((number, text, path.as_os_str().to_owned())));
    }
    if let Cause::Read(error) = error.cause()
        && let Some(raised) = error.get_ref().and_then(|inner| inner.downcast_ref::<PyErr>())
    {
        return Ok(raised.clone_ref(py));
    }
    let (module, class) = class_of(error.kind()).unwrap_or((OURS, "PetrelError"));
    let exception = py.import(module)?.call_method1(class, (error.to_string(),))?;
    set_figures(&exception, error)?;
    Ok(PyErr::from_value(exception))
}

/// Gives `exception` what the file had, where a rule wanted something else.
fn set_figures(exception: &Bound<'_, PyAny>, error: &Error) -> PyResult<()> {
    match error.cause() {
        Cause::TrustExpired(time) => exception.setattr("expired", time),
        Cause::NoCounter => exception.setattr("counter", 0),
        Cause::CounterOvertaken { agreed, .. } => exception.setattr("counter", agreed),
        Cause::Differs(all) => {
            let pairs: Vec<_> = all.iter().map(|it| (it.change.name(), &it.path[..])).collect();
            exception.setattr("differences", pairs)
        }
        Cause::Rejected(rejection, signatures) => {
            let at_fault =
                rejection.statement().and_then(|at| signatures.file().statements().nth(at));
            match (rejection.rule(), at_fault) {
                (Rule::TooFewSigners, _) => exception.setattr("signers", rejection.signers()),
                (Rule::WrongPurpose | Rule::PurposeNotAllowed, Some(signed)) => {
                    exception.setattr("purpose", signed.purpose())
                }
                (Rule::WrongProject, Some(signed)) => {
                    exception.setattr("project", signed.project())
                }
                (Rule::WrongName, Some(signed)) => exception.setattr("name", signed.name()),
                (Rule::CounterTooLow | Rule::KeyRetired, Some(signed)) => {
                    exception.setattr("counter", signed.counter())
                }
                (Rule::Stale | Rule::PostDated, Some(signed)) => {
                    exception.setattr("time", signed.time())
                }
                (Rule::ContentChanged, Some(signed)) => {
                    exception.setattr("length", signed.length())
                }
                (Rule::KeyRevoked, Some(signed)) => {
                    exception.setattr("fingerprint", signed.signer().to_string())
                }
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

pub(crate) fn not_picklable() -> PyErr {
    PyTypeError::new_err("a secret key cannot be pickled or copied; load it where it is needed")
}

// This crate cannot be linked into a test, so the compiler runs the check.
const _: () = {
    let mut position = 0;
    while position < ErrorKind::ALL.len() {
        assert!(class_of(ErrorKind::ALL[position]).is_some(), "a kind has no exception");
        position += 1;
    }
};
