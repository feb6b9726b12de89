//! Failures as exceptions, whose classes are in petrel_sig/_exceptions.py.

use std::io::ErrorKind;

use petrel_bindings::{Cause, Failure, Outcome};
use petrel_sig::Rejection;
use pyo3::exceptions::{PyFileExistsError, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;

/// Runs `work` with the GIL released, and raises its failure.
pub(crate) fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send,
) -> PyResult<T> {
    py.detach(work).or_else(|failure| Err(exception(py, failure)?))
}

fn exception(py: Python<'_>, Failure { cause, message }: Failure) -> PyResult<PyErr> {
    let class = match cause {
        Cause::Argument => return Ok(PyValueError::new_err(message)),
        Cause::Io(path, error) => {
            return Ok(match (error.raw_os_error(), error.kind()) {
                // From its number, OSError picks the subclass.
                (Some(number), _) if cfg!(unix) => {
                    let text = py.import("os")?.call_method1("strerror", (number,))?.unbind();
                    PyOSError::new_err((number, text, path.into_os_string()))
                }
                (_, ErrorKind::AlreadyExists) => PyFileExistsError::new_err(message),
                _ => PyOSError::new_err(message),
            });
        }
        Cause::Rejected(Rejection::UnknownSigner) => "UnknownSigner",
        Cause::Rejected(Rejection::WrongPurpose { .. }) => "WrongPurpose",
        Cause::Rejected(Rejection::WrongName { .. }) => "WrongName",
        Cause::Rejected(Rejection::CounterTooLow { .. }) => "CounterTooLow",
        Cause::Rejected(Rejection::ContentChanged { .. }) => "ContentChanged",
        Cause::Rejected(Rejection::TooFewSigners { .. }) => "TooFewSigners",
        Cause::Rejected(_) | Cause::InvalidSignature => "InvalidSignature",
        Cause::Malformed => "Malformed",
        Cause::UnknownScheme => "UnknownScheme",
        Cause::Insecure => "InsecureScheme",
        Cause::Unsupported => "Unsupported",
        Cause::PassphraseRequired => "PassphraseRequired",
        Cause::WrongPassphrase => "WrongPassphrase",
        Cause::Exhausted => "KeyExhausted",
        Cause::State => "BadState",
        Cause::System => "PetrelError",
    };
    Ok(PyErr::from_value(py.import("petrel_sig._exceptions")?.call_method1(class, (message,))?))
}

pub(crate) fn not_picklable() -> PyErr {
    PyTypeError::new_err("a secret key cannot be pickled or copied; load it where it is needed")
}
