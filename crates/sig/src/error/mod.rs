//! The error of keys, of signing and of every high-level operation.

#[cfg(feature = "std")]
mod difference;
mod refusal;
#[cfg(feature = "std")]
mod state;
mod trust;

use alloc::boxed::Box;
use alloc::string::String;
use core::fmt;
#[cfg(feature = "std")]
use std::io;
#[cfg(feature = "std")]
use std::path::{Path, PathBuf};

use petrel_base::Error as SchemeError;

use crate::catalogue::Scheme;
use crate::kind::ErrorKind;
use crate::verify::Rejection;
#[cfg(feature = "std")]
use crate::wire::image::ImageError;
use crate::wire::text::{date, escaped};
#[cfg(feature = "std")]
use crate::wire::text::{holds_key, shown};
use crate::wire::{FormatError, Signatures};

#[cfg(feature = "std")]
pub use difference::{Aspect, Change, Difference};
pub use refusal::Refusal;
#[cfg(feature = "std")]
pub use state::StateError;
pub use trust::TrustError;

/// Why a key could not be made, read or used, or an operation failed. Programs should act on its
/// [`kind`](Self::kind).
#[non_exhaustive]
pub enum Error {
    /// A file or a field is malformed.
    Format(FormatError),
    /// The scheme refused a key or a signature, or the random source failed.
    Scheme(SchemeError),
    /// This release has no scheme of that name.
    UnknownScheme(String),
    /// The scheme is insecure, and the caller did not allow that.
    Insecure(Scheme),
    /// The scheme does not offer what was asked, for the reason given.
    Unsupported(Scheme, &'static str),
    /// The key is encrypted and no passphrase was given, or a new passphrase is empty.
    PassphraseRequired,
    /// The passphrase does not open the key.
    WrongPassphrase,
    /// The memory for hashing the passphrase could not be had.
    OutOfMemory {
        /// How much was needed.
        mebibytes: u32,
    },
    /// A raw message starts with [`RESERVED_PREFIX`](crate::RESERVED_PREFIX).
    ReservedPrefix,
    /// The state of a stateful key forbids the operation.
    #[cfg(feature = "std")]
    State(StateError),
    /// This record of a stateful key is damaged. The key is refused until someone removes it.
    #[cfg(feature = "std")]
    DamagedRecord(PathBuf),
    /// A file of a state store or of a directory could not be read, locked or written.
    #[cfg(feature = "std")]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// The operation was refused, for this reason, before it changed anything.
    Refused(Refusal),
    /// These statements fail the policy.
    Rejected(Rejection, Box<Signatures>),
    /// A co-signer left a claim to its default, and would disagree with the one statement in here,
    /// which has not been verified.
    ClaimsDiffer(Box<Signatures>),
    /// A split took this many indices from the key, and then could not write them to a stream.
    IndicesLost(u64, Box<Error>),
    /// A trust file would break this rule, and is not made.
    BadDraft(TrustError),
    /// An update of a trust file breaks this rule, and is not applied.
    BadUpdate(TrustError),
    /// The trust file expired at this time, in seconds since 1970 UTC.
    TrustExpired(u64),
    /// A file is not of the expected kind, which the text names. The format error says why.
    Expected(&'static str, FormatError),
    /// An input could not be read.
    #[cfg(feature = "std")]
    Read(io::Error),
    /// An output could not be written.
    #[cfg(feature = "std")]
    Write(io::Error),
    /// A directory differs from its manifest.
    #[cfg(feature = "std")]
    Differs(alloc::vec::Vec<Difference>),
    /// An [`Observer`](crate::Observer) gave this reason for having no passphrase.
    #[cfg(feature = "std")]
    Observer(Box<dyn core::error::Error + Send + Sync>),
    /// The inner error concerns the file at this path.
    #[cfg(feature = "std")]
    At(PathBuf, Box<Error>),
    /// An MCUboot image cannot be signed, or does not pass.
    #[cfg(feature = "std")]
    Image(ImageError),
}

impl Error {
    /// The kind of this error, which tells a program what it can do about it.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Format(_) | Self::Expected(..) => ErrorKind::Malformed,
            Self::Scheme(error) => ErrorKind::of_scheme(*error),
            Self::UnknownScheme(_) => ErrorKind::UnknownScheme,
            Self::Insecure(_) => ErrorKind::Insecure,
            Self::Unsupported(..) => ErrorKind::Unsupported,
            Self::PassphraseRequired => ErrorKind::PassphraseRequired,
            Self::WrongPassphrase => ErrorKind::WrongPassphrase,
            Self::OutOfMemory { .. } => ErrorKind::System,
            Self::ReservedPrefix => ErrorKind::ReservedPrefix,
            #[cfg(feature = "std")]
            Self::State(StateError::Exhausted) => ErrorKind::Exhausted,
            #[cfg(feature = "std")]
            Self::State(StateError::TooMany { .. }) => ErrorKind::Argument,
            #[cfg(feature = "std")]
            Self::State(_) => ErrorKind::BadState,
            Self::Refused(refusal) => refusal.kind(),
            Self::Rejected(rejection, _) => rejection.kind(),
            Self::ClaimsDiffer(_) => ErrorKind::Conflict,
            Self::IndicesLost(_, error) => error.kind(),
            Self::BadDraft(_) => ErrorKind::Argument,
            Self::BadUpdate(_) => ErrorKind::BadUpdate,
            Self::TrustExpired(_) => ErrorKind::TrustExpired,
            #[cfg(feature = "std")]
            Self::DamagedRecord(_) => ErrorKind::BadState,
            #[cfg(feature = "std")]
            Self::Io { .. } | Self::Read(_) | Self::Write(_) => ErrorKind::Io,
            #[cfg(feature = "std")]
            Self::Differs(_) => ErrorKind::ContentChanged,
            #[cfg(feature = "std")]
            Self::Observer(_) => ErrorKind::PassphraseRequired,
            #[cfg(feature = "std")]
            Self::At(_, error) => error.kind(),
            #[cfg(feature = "std")]
            Self::Image(error) => error.kind(),
        }
    }

    /// Turns [`Error::Format`] into [`Error::Expected`], where `name` is the kind of file that was
    /// expected.
    pub(crate) fn expecting(self, name: &'static str) -> Self {
        match self {
            Self::Format(error) => Self::Expected(name, error),
            error => error,
        }
    }
}

#[cfg(feature = "std")]
impl Error {
    /// Attaches `path` to this error, unless it has a path already or `path` is empty. An I/O error
    /// whose `path` is really the text of a key becomes [`Refusal::KeyAsPath`], so that the key is
    /// not repeated.
    #[must_use]
    pub fn at(self, path: &Path) -> Self {
        match self {
            _ if holds_key(path.as_os_str().as_encoded_bytes()) && self.kind() == ErrorKind::Io => {
                Refusal::KeyAsPath.into()
            }
            _ if path.as_os_str().is_empty() => self,
            Self::At(..) | Self::Io { .. } | Self::Refused(Refusal::KeyAsPath) => self,
            error => Self::At(path.to_path_buf(), Box::new(error)),
        }
    }

    /// The file and what the system said of it, if reading or writing failed.
    pub fn io(&self) -> Option<(&Path, &io::Error)> {
        match self {
            Self::Io { path, error } => Some((path, error)),
            Self::At(path, inner) => match &**inner {
                Self::Read(error) | Self::Write(error) => Some((path, error)),
                _ => None,
            },
            _ => None,
        }
    }
}

/// For `map_err`: see [`Error::at`].
#[cfg(feature = "std")]
pub(crate) fn at<E: Into<Error>>(path: &Path) -> impl Fn(E) -> Error {
    move |error| error.into().at(path)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(error) => error.fmt(f),
            Self::Scheme(error) => error.fmt(f),
            #[cfg(feature = "std")]
            Self::State(error) => error.fmt(f),
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Rejected(rejection @ Rejection::WrongName { statement }, signatures) => {
                rejection.fmt(f)?;
                let mut signed = signatures.file().statements().nth(*statement).into_iter();
                signed.try_for_each(|signed| write!(f, ": \"{}\"", escaped(signed.name())))
            }
            Self::Rejected(rejection, _) => rejection.fmt(f),
            Self::ClaimsDiffer(other) => other.file().statements().try_for_each(|other| {
                write!(
                    f,
                    "the signers would disagree: another statement, not verified, has the name \"{}\", the purpose {} and the counter {}",
                    escaped(other.name()),
                    other.purpose(),
                    other.counter()
                )
            }),
            Self::IndicesLost(count, error) => {
                write!(f, "{error}; the key has given up {count} indices all the same")
            }
            Self::BadDraft(rule) | Self::BadUpdate(rule) => rule.fmt(f),
            Self::TrustExpired(time) => write!(f, "the trust file expired at {}", date(*time)),
            Self::Expected(name, FormatError::WrongKind { found, .. }) => {
                write!(f, "expected a {name}, but it is a {found}")
            }
            Self::Expected(name, error) => write!(f, "expected a {name}, but {error}"),
            Self::UnknownScheme(name) => write!(f, "the scheme {name:?} is unknown"),
            Self::Insecure(scheme) => write!(f, "{scheme} is insecure: {}", scheme.note()),
            Self::Unsupported(scheme, why) => write!(f, "{scheme} {why}"),
            Self::PassphraseRequired => f.write_str("a passphrase is needed"),
            Self::WrongPassphrase => f.write_str("the passphrase is wrong"),
            Self::OutOfMemory { mebibytes } => {
                write!(
                    f,
                    "hashing the passphrase needs {mebibytes} MiB of memory, which is not free"
                )
            }
            Self::ReservedPrefix => f.write_str(
                "a raw message may not start with the prefix that Petrel reserves for statements",
            ),
            #[cfg(feature = "std")]
            Self::DamagedRecord(path) => {
                write!(f, "this machine's record of the key is damaged: {}", shown(path))
            }
            #[cfg(feature = "std")]
            Self::Io { path, error } => write!(f, "cannot write or read {}: {error}", shown(path)),
            #[cfg(feature = "std")]
            Self::Read(error) => write!(f, "cannot read it: {error}"),
            #[cfg(feature = "std")]
            Self::Write(error) => write!(f, "cannot write it: {error}"),
            #[cfg(feature = "std")]
            Self::Differs(differences) => {
                f.write_str("it differs from its manifest:")?;
                differences.iter().try_for_each(|difference| write!(f, "\n  {difference}"))
            }
            #[cfg(feature = "std")]
            Self::Observer(error) => error.fmt(f),
            #[cfg(feature = "std")]
            Self::Image(error) => error.fmt(f),
            #[cfg(feature = "std")]
            Self::At(path, error) => write!(f, "{}: {error}", shown(path)),
        }
    }
}

/// The kind and the message, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        Self::Format(error)
    }
}

impl From<crate::wire::Flaw> for Error {
    fn from(flaw: crate::wire::Flaw) -> Self {
        FormatError::from(flaw).into()
    }
}

#[cfg(feature = "std")]
impl From<StateError> for Error {
    fn from(error: StateError) -> Self {
        Self::State(error)
    }
}

#[cfg(feature = "std")]
impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        Self::Image(error)
    }
}

impl From<SchemeError> for Error {
    fn from(error: SchemeError) -> Self {
        Self::Scheme(error)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}
