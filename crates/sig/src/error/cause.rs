//! Every reason for a failure, with its message and its kind.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
#[cfg(feature = "std")]
use std::{io, path::Path, path::PathBuf};

use petrel_base::Error as SchemeError;
use petrel_core::{Digest, ErrorKind, FileKind, FormatError, Rejection, Rule};

use super::Error;
use crate::formats::{Malformed, text};
use crate::schemes::Scheme;
use crate::signatures::Signatures;
use crate::trust::TrustError;
#[cfg(feature = "std")]
use crate::{image::ImageError, manifest::difference::Difference, stateful::error::StateError};

/// What went wrong. "It" in a message is the file that the error names.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum Cause {
    // Schemes and keys.
    #[error("{0}")]
    Scheme(SchemeError),
    #[error("the scheme {0:?} is unknown")]
    UnknownScheme(String),
    #[error("{0} is insecure: {note}", note = .0.note())]
    Insecure(Scheme),
    #[error("{0} {1}")]
    Unsupported(Scheme, &'static str),
    #[error("a passphrase is needed")]
    PassphraseRequired,
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    #[error("hashing the passphrase needs {mebibytes} MiB of memory, which is not free")]
    OutOfMemory { mebibytes: u32 },
    #[cfg(feature = "std")]
    #[error("{0}")]
    State(StateError),
    #[cfg(feature = "std")]
    #[error("this machine's record of the key is damaged: {}", text::shown(.0))]
    DamagedRecord(PathBuf),
    #[cfg(feature = "std")]
    #[error("{0} {1}")]
    Signer(String, crate::linked::SignerFault),
    #[error("{0}")]
    BadLink(&'static str),
    #[error("the links lead to {0}, which is no key of {1}")]
    LinkedOtherScheme(String, Scheme),
    #[error("it is a linked key, whose secret is outside Petrel")]
    NoSecret,
    #[error("{1}; the key has given up {0} indices all the same")]
    IndicesLost(u64, Error),
    #[error("{1}")]
    Callers(ErrorKind, Box<dyn core::error::Error + Send + Sync>),

    // Arguments.
    #[error("{0}")]
    BadClaim(FormatError),
    #[error("a context string may have at most 255 bytes")]
    LongContext,
    #[error("a raw message may not start with the prefix that Petrel reserves for statements")]
    ReservedPrefix,
    #[error("a key's text is given where the name of a file belongs")]
    KeyAsPath,
    #[error("standard input is given more than once")]
    StdinTwice,
    #[error("a merge takes 1 to 64 signature files")]
    TooManyFiles,
    #[error("the key is rewritten in place, so it must be a regular file")]
    KeyNotAFile,
    #[error("it has no name of its own, and no signature file to take one from")]
    NoOwnName,
    #[error("an array's name is an ASCII letter, then letters, digits and _, and no keyword")]
    NotAnIdentifier,

    // Inputs.
    #[cfg(feature = "std")]
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("{}{why}", expectation(*.expected))]
    Malformed { expected: Option<&'static str>, why: Malformed },
    #[error("it is a secret key or its passphrase, and what is signed gets published")]
    SecretKey,
    #[error("it is not a directory")]
    NotADirectory,
    #[error("it is not a regular file")]
    NotARegularFile,
    #[error("it holds no .pub file")]
    NoKeys,
    #[error("it holds more than the limit of 1000 keys")]
    TooManyKeys,
    #[cfg(feature = "std")]
    #[error("{0}")]
    Image(ImageError),

    // Outputs.
    #[cfg(feature = "std")]
    #[error("cannot write it: {0}")]
    Write(io::Error),
    #[error("it is both an input and an output, which would replace it")]
    InputIsOutput,
    #[error("it is the same file as another output")]
    OutputTwice,
    #[error("it is a stream, and this needs a regular file")]
    OutputIsStream,
    #[error("it is a terminal, and the output is not text")]
    BinaryToTerminal,
    #[error("it is a directory")]
    OutputIsDirectory,
    #[error("it is a link that leads nowhere")]
    DanglingLink,
    #[error("it already exists")]
    Exists,
    #[error("it may be a key, and is never replaced by a {0}")]
    MayBeKey(&'static str),
    #[error("it exists, and is not a {0}")]
    OtherKind(&'static str),
    #[error("it is a link to a file that is not a {0}")]
    LinkToOtherKind(&'static str),
    #[error("it is a link to a key, which is replaced only under its own name")]
    LinkToKey,
    #[error("it holds signatures that cannot be read, and so would be lost")]
    UnreadableStatements,
    #[error(
        "it is newer than the file, and may be its signature by another key or in another context"
    )]
    OtherRawSignature,
    #[error("it holds notes, which the binary form would lose")]
    NotesInBinary,
    #[error("the result would be over the limit on what is read")]
    TooLarge,

    // Joining statements.
    #[error("the signers would disagree: another statement, not verified, has {}", claims_in(.0))]
    ClaimsDiffer(Signatures),
    #[error("the new statement is about other bytes than those before it")]
    OtherContent,
    #[error("it is not about this list of the directory")]
    OtherList,
    #[error("all that its other signers listed is unchanged, and a new list would drop them")]
    StillListed,
    #[error("it is about a directory")]
    AboutDirectory,
    #[error("it would replace the same key's statement with a higher counter")]
    LowerCounter,
    #[error(
        "it would replace the same key's statement under another kind of digest, which may be about other bytes"
    )]
    LengthsOnly,
    #[error("this key is stronger than the digest it would sign, {0}")]
    WeakerDigest(Digest),
    #[error("it would be over the limit of 64 statements")]
    Full,
    #[error("it holds a statement of an unknown version")]
    NewerStatement,

    // Directories.
    #[cfg(feature = "std")]
    #[error("it differs from its manifest:{}", one_a_line(.0))]
    Differs(Vec<Difference>),
    #[error("{0}")]
    Unlistable(&'static str),
    #[error("a pattern is malformed: {0}")]
    BadPattern(&'static str),
    #[error("a pattern starts with the directory's own path, and matches nothing")]
    PatternHasDirectory,
    #[error("the list or the system does not record modes")]
    NoModes,
    #[error(
        "it is a link that leads out of the directory or to something left out, so no signature would cover what it leads to"
    )]
    UncoveredLink,
    #[error(
        "it lies in the directory and changes as the key signs, so the manifest would never verify"
    )]
    StateInsideDirectory,

    // Trust files.
    #[error("{0}")]
    BadDraft(TrustError),
    #[error("its expiry is past, so it would verify nothing")]
    ExpiredDraft,
    #[error("{0}")]
    BadUpdate(TrustError),
    #[error("it is named as one of the published versions, which an update would overwrite")]
    PinnedIsPublished,
    #[error("it would hold version {0}, so an outdated version may have been edited")]
    MisnumberedDraft(u64),
    #[error("the trust file expired at {}", text::date(*.0))]
    TrustExpired(u64),
    #[error("a trust file cannot be given beside other keys")]
    TrustFileBesideKeys,
    #[error("a raw signature has no statement to hold to a trust file's rules")]
    TrustFileForRaw,
    #[error("this key's signature would not count: it is no active key for the purpose {0}")]
    NotASigner(String),
    #[error("signing for a project needs its trust file, and plain keys name none")]
    NoTrustFile,
    #[error("a release needs a counter, and no statement that verifies gives one")]
    NeedsCounter,
    #[error("the counter {counter} is below the trust file's minimum {minimum}")]
    Withdrawn { counter: u64, minimum: u64 },
    #[error("the statements that verify disagree on the {0}")]
    SignersDisagree(&'static str),
    #[error("it asks for a signature for another project, \"{}\"", text::escaped(.0.as_bytes()))]
    OtherProject(String),
    #[error("it is no copy of the same version: its lines differ")]
    OtherVersion,
    #[error("it has changed since it was shown")]
    ChangedSinceShown,

    // Verdicts.
    #[error("{0}{claim}", claim = refused_claim(.0, .1))]
    Rejected(Rejection, Signatures),
    #[error("the manifest lists no file \"{}\"", text::escaped(.0))]
    NotListed(Vec<u8>),
    #[error("the manifest lists its name more than once: {} and {}", text::escaped(&.0[0]), text::escaped(&.0[1]))]
    ListedTwice([Vec<u8>; 2]),
    #[error("its content is not what the manifest lists")]
    NotAsListed,
    #[error("it has a set-id bit, which no manifest vouches for")]
    SetId,
    #[error("it has no Petrel signature")]
    UnsignedCommit,
    #[error("it is no bare signature, but a Petrel {0}")]
    NotRaw(FileKind),
    #[error(
        "no raw signature is valid on a message that starts with the prefix that Petrel reserves for statements"
    )]
    ReservedMessage,
    #[error("the signers gave no counter, so a counter file cannot refuse an older release")]
    NoCounter,
    #[error("it now holds {minimum}, and the signed counter is only {agreed}")]
    CounterOvertaken { agreed: u64, minimum: u64 },
}

impl Cause {
    pub(super) fn kind(&self) -> ErrorKind {
        match self {
            Self::Scheme(error) => ErrorKind::of_scheme(*error),
            Self::Rejected(rejection, _) => rejection.kind(),
            Self::IndicesLost(_, error) => error.kind(),
            Self::Callers(kind, _) => *kind,
            #[cfg(feature = "std")]
            Self::State(error) => error.kind(),
            #[cfg(feature = "std")]
            Self::Image(error) => error.kind(),
            #[cfg(feature = "std")]
            Self::DamagedRecord(_) => ErrorKind::BadState,
            #[cfg(feature = "std")]
            Self::Read(_) => ErrorKind::Io,
            #[cfg(feature = "std")]
            Self::Write(_) => ErrorKind::Io,
            #[cfg(feature = "std")]
            Self::Differs(_) => ErrorKind::ContentChanged,
            #[cfg(feature = "std")]
            Self::Signer(..) => ErrorKind::SignerFailed,
            Self::BadLink(_) | Self::LinkedOtherScheme(..) => ErrorKind::Argument,
            Self::NoSecret => ErrorKind::Unsupported,
            Self::UnknownScheme(_) => ErrorKind::UnknownScheme,
            Self::Insecure(_) => ErrorKind::Insecure,
            Self::Unsupported(..) => ErrorKind::Unsupported,
            Self::PassphraseRequired => ErrorKind::PassphraseRequired,
            Self::WrongPassphrase => ErrorKind::WrongPassphrase,
            Self::OutOfMemory { .. } => ErrorKind::System,
            Self::BadClaim(_)
            | Self::LongContext
            | Self::StdinTwice
            | Self::TooManyFiles
            | Self::KeyNotAFile
            | Self::NoOwnName
            | Self::NotAnIdentifier
            | Self::SecretKey
            | Self::InputIsOutput
            | Self::OutputTwice
            | Self::OutputIsStream
            | Self::BinaryToTerminal
            | Self::WeakerDigest(_)
            | Self::BadPattern(_)
            | Self::PatternHasDirectory
            | Self::NoModes
            | Self::UncoveredLink
            | Self::StateInsideDirectory
            | Self::BadDraft(_)
            | Self::ExpiredDraft
            | Self::PinnedIsPublished
            | Self::MisnumberedDraft(_)
            | Self::TrustFileBesideKeys
            | Self::NoTrustFile
            | Self::NeedsCounter
            | Self::Withdrawn { .. }
            | Self::TrustFileForRaw => ErrorKind::Argument,
            Self::ReservedPrefix => ErrorKind::ReservedPrefix,
            Self::KeyAsPath | Self::Unlistable(_) | Self::NotADirectory => ErrorKind::Io,
            Self::Malformed { .. }
            | Self::NotARegularFile
            | Self::NoKeys
            | Self::TooManyKeys
            | Self::TooLarge
            | Self::Full
            | Self::NewerStatement => ErrorKind::Malformed,
            Self::OutputIsDirectory
            | Self::DanglingLink
            | Self::Exists
            | Self::MayBeKey(_)
            | Self::OtherKind(_)
            | Self::LinkToOtherKind(_)
            | Self::LinkToKey
            | Self::UnreadableStatements
            | Self::OtherRawSignature
            | Self::NotesInBinary => ErrorKind::Exists,
            Self::ClaimsDiffer(_)
            | Self::OtherContent
            | Self::OtherList
            | Self::StillListed
            | Self::AboutDirectory
            | Self::LowerCounter
            | Self::LengthsOnly
            | Self::SignersDisagree(_)
            | Self::OtherVersion
            | Self::ChangedSinceShown => ErrorKind::Conflict,
            Self::BadUpdate(_) => ErrorKind::BadUpdate,
            Self::TrustExpired(_) => ErrorKind::TrustExpired,
            Self::NotASigner(_) => ErrorKind::NotASigner,
            Self::OtherProject(_) => ErrorKind::WrongProject,
            Self::NotListed(_) | Self::ListedTwice(_) => ErrorKind::WrongName,
            Self::NotAsListed | Self::SetId => ErrorKind::ContentChanged,
            Self::UnsignedCommit => ErrorKind::UnknownSigner,
            Self::NotRaw(_) | Self::ReservedMessage => ErrorKind::InvalidSignature,
            Self::NoCounter | Self::CounterOvertaken { .. } => ErrorKind::CounterTooLow,
        }
    }

    /// This cause, about the file at `path`.
    #[cfg(feature = "std")]
    pub(crate) fn at(self, path: &Path) -> Error {
        Error::from(self).at(path)
    }
}

fn expectation(expected: Option<&str>) -> impl fmt::Display {
    fmt::from_fn(move |f| expected.map_or(Ok(()), |name| write!(f, "expected a {name}, but ")))
}

fn claims_in(signatures: &Signatures) -> impl fmt::Display {
    fmt::from_fn(|f| {
        signatures.file().statements().try_for_each(|signed| {
            let (name, purpose) = (text::escaped(signed.name()), signed.purpose());
            write!(
                f,
                "the name \"{name}\", the purpose {purpose} and the counter {}",
                signed.counter()
            )
        })
    })
}

/// The signed name or project, if that is what was refused.
fn refused_claim(rejection: &Rejection, signatures: &Signatures) -> impl fmt::Display {
    let signed = rejection.statement().and_then(|at| signatures.file().statements().nth(at));
    let claim = signed.and_then(|signed| match rejection.rule() {
        Rule::WrongName => Some(signed.name()),
        Rule::WrongProject => Some(signed.project().as_bytes()),
        _ => None,
    });
    fmt::from_fn(move |f| claim.map_or(Ok(()), |it| write!(f, ": \"{}\"", text::escaped(it))))
}

#[cfg(feature = "std")]
fn one_a_line(differences: &[Difference]) -> impl fmt::Display {
    fmt::from_fn(|f| differences.iter().try_for_each(|difference| write!(f, "\n  {difference}")))
}

impl From<SchemeError> for Cause {
    fn from(error: SchemeError) -> Self {
        Self::Scheme(error)
    }
}

impl From<Malformed> for Cause {
    fn from(why: Malformed) -> Self {
        Self::Malformed { expected: None, why }
    }
}

impl From<FormatError> for Cause {
    fn from(error: FormatError) -> Self {
        Malformed::from(error).into()
    }
}

#[cfg(feature = "std")]
impl From<StateError> for Cause {
    fn from(error: StateError) -> Self {
        Self::State(error)
    }
}

#[cfg(feature = "std")]
impl From<ImageError> for Cause {
    fn from(error: ImageError) -> Self {
        Self::Image(error)
    }
}
