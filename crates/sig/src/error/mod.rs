//! The one error of every operation that has a heap.

mod cause;

use alloc::boxed::Box;
use core::fmt;
#[cfg(feature = "std")]
use std::path::{Path, PathBuf};

use petrel_core::{ErrorKind, Rejection};

pub use cause::Cause;

#[cfg(feature = "std")]
use crate::formats::text;

/// Why an operation failed. Act on its [`kind`](Self::kind); its message is for people, and may
/// change.
pub struct Error {
    cause: Box<Cause>,
    #[cfg(feature = "std")]
    path: Option<PathBuf>,
}

impl Error {
    /// An error of your own, for a `StateStore` to return.
    pub fn new(
        kind: ErrorKind,
        error: impl Into<Box<dyn core::error::Error + Send + Sync>>,
    ) -> Self {
        Cause::Callers(kind, error.into()).into()
    }

    /// What a program can do about it.
    pub fn kind(&self) -> ErrorKind {
        self.cause.kind()
    }

    /// Why the policy refused a file, if that is what happened.
    pub fn rejection(&self) -> Option<Rejection> {
        match *self.cause {
            Cause::Rejected(rejection, _) => Some(rejection),
            _ => None,
        }
    }

    /// What went wrong, in the detail that the command's hints need.
    #[doc(hidden)]
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Has the message about a malformed file name the kind of file that was expected, unless it
    /// names one already.
    pub(crate) fn expecting(mut self, name: &'static str) -> Self {
        if let Cause::Malformed { expected, .. } = &mut *self.cause {
            expected.get_or_insert(name);
        }
        self
    }
}

#[cfg(feature = "std")]
impl Error {
    /// The file that it is about.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What the system said, if reading or writing failed.
    #[doc(hidden)]
    pub fn io(&self) -> Option<&std::io::Error> {
        match &*self.cause {
            Cause::Read(error) | Cause::Write(error) => Some(error),
            _ => None,
        }
    }

    /// Attaches `path`, unless it is empty or this error has one. If `path` is really the text of a
    /// key, and so could not be opened, the error says that and does not repeat it.
    #[doc(hidden)]
    #[must_use]
    pub fn at(self, path: &Path) -> Self {
        if self.kind() == ErrorKind::Io && text::holds_key(path.as_os_str().as_encoded_bytes()) {
            Cause::KeyAsPath.into()
        } else if path.as_os_str().is_empty() || matches!(*self.cause, Cause::KeyAsPath) {
            self
        } else {
            Self { path: self.path.or_else(|| Some(path.into())), ..self }
        }
    }
}

/// For `map_err`: see [`Error::at`].
#[cfg(feature = "std")]
pub(crate) fn at<E: Into<Error>>(path: &Path) -> impl Fn(E) -> Error {
    move |error| error.into().at(path)
}

#[doc(hidden)]
impl<C: Into<Cause>> From<C> for Error {
    fn from(cause: C) -> Self {
        Self {
            cause: Box::new(cause.into()),
            #[cfg(feature = "std")]
            path: None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "std")]
        if let Some(path) = &self.path {
            write!(f, "{}: ", text::shown(path))?;
        }
        self.cause.fmt(f)
    }
}

/// The kind and the message, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}
