//! The reasons for refusing an operation before it changes anything.

use core::fmt;

use crate::kind::ErrorKind;
use crate::wire::{Digest, FileKind, FormatError};

/// Why an operation was refused. Nothing has been written, and no index has been spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in the variants' texts")]
pub enum Refusal {
    /// A name, purpose or comment is outside its limits.
    BadClaim(FormatError),
    /// A context string is over 255 bytes.
    LongContext,
    /// What should name a file is the text of a key.
    KeyAsPath,
    /// Standard input is given for more than one input.
    StdinTwice,
    /// A merge was given no files, or more than a signature file has room for.
    TooManyFiles,
    /// The key would be rewritten, and is not a regular file.
    KeyNotAFile,
    /// Signing changes a stateful key and its record, and one lies in the directory to be signed.
    StateInsideDirectory,
    /// A trust file is given together with other keys, to which its rules would not apply.
    TrustFileBesideKeys,
    /// A trust file is given for a raw signature, which has no statement to apply the file's rules
    /// to.
    TrustFileForRaw,
    /// Content is a stream, and has no signature file that could give it a name.
    NoOwnName,
    /// A pattern of files to leave out is malformed, for this reason.
    BadPattern(&'static str),
    /// File modes were asked for, but the existing list or this system does not have them.
    NoModes,
    /// A pattern starts with the path of the directory that it applies to, and matches nothing.
    PatternHasDirectory,
    /// What is to be signed is a secret key.
    SecretKey,
    /// A link in a directory leads to something that its list would not cover.
    UncoveredLink,
    /// A key of level 3 or 5 is asked to sign this 256-bit digest, which its holder did not choose.
    WeakerDigest(Digest),
    /// The key is not one of those that are trusted for this purpose.
    NotASigner(&'static str),
    /// A new version of a trust file would have expired already.
    ExpiredDraft,
    /// The trust file to be updated is named as one of the published versions.
    PinnedIsPublished,
    /// A counter file is in use, and the agreed counter is 0.
    NoCounter,
    /// Since the content was checked, another verifier has stored a `minimum` above its `agreed`
    /// counter.
    CounterOvertaken { agreed: u64, minimum: u64 },

    /// The output is one of the operation's inputs.
    InputIsOutput,
    /// Two outputs are one file.
    OutputTwice,
    /// The output is a stream, and the operation needs a file.
    OutputIsStream,
    /// The output is a terminal, and what would be written is not text.
    BinaryToTerminal,
    /// The output is a directory, or is spelled as one.
    OutputIsDirectory,
    /// The output is a dangling link, so the file to append to cannot be read.
    DanglingLink,
    /// The output exists, and was to be new.
    Exists,
    /// The output may be a key. The text names what was to be written.
    MayBeKey(&'static str),
    /// The output is another kind of file than the one that the text names.
    OtherKind(&'static str),
    /// The output is a link to another kind of file than the one that the text names.
    LinkToOtherKind(&'static str),
    /// The output is a link to a key, which is replaced only under its own name.
    LinkToKey,

    /// A statement is about other bytes than the statements that it would join.
    OtherContent,
    /// A statement is about another list than the directory's.
    OtherList,
    /// A statement about a directory would go into the signature of a file.
    AboutDirectory,
    /// A statement would replace one of the same key with a higher counter.
    LowerCounter,
    /// A statement would replace one of the same key, with which it shares only the length.
    LengthsOnly,
    /// The output holds statements that cannot be read, and so cannot be kept.
    UnreadableStatements,
    /// The output holds notes, which the binary form has no room for.
    NotesInBinary,
    /// A trust file has changed since its signer was shown it.
    ChangedSinceShown,
    /// The signature file has no room for another statement.
    Full,
    /// A statement has a kind or version that this release does not know, so it cannot be merged.
    NewerStatement,
    /// The result would be larger than Petrel reads.
    TooLarge,

    /// A raw signature is to be checked, and this is a Petrel file of another kind.
    NotRaw(FileKind),
    /// A directory is needed, and this is not one.
    NotADirectory,
    /// A directory of keys holds no `.pub` file.
    NoKeys,
    /// A directory or a file of keys holds over 1000.
    TooManyKeys,
    /// A `.pub` in a directory of keys is not a regular file.
    NotARegularFile,
    /// The name for a C or Rust array is not an identifier.
    NotAnIdentifier,
}

impl Refusal {
    const fn kind_and_text(self) -> (ErrorKind, &'static str) {
        use ErrorKind::{Argument, Conflict, Exists, Io, Malformed};
        match self {
            Self::BadClaim(_) => (Argument, ""),
            Self::LongContext => (Argument, "a context string may have at most 255 bytes"),
            Self::KeyAsPath => (Io, "a key's text is given where the name of a file belongs"),
            Self::StdinTwice => (Argument, "standard input is given more than once"),
            Self::TooManyFiles => (Argument, "a merge takes 1 to 64 signature files"),
            Self::KeyNotAFile => {
                (Argument, "the key is rewritten in place, so it must be a regular file")
            }
            Self::StateInsideDirectory => (
                Argument,
                "it lies in the directory and changes as the key signs, so the manifest would never verify",
            ),
            Self::TrustFileBesideKeys => {
                (Argument, "a trust file cannot be given beside other keys")
            }
            Self::TrustFileForRaw => {
                (Argument, "a raw signature has no statement to hold to a trust file's rules")
            }
            Self::NoOwnName => {
                (Argument, "it has no name of its own, and no signature file to take one from")
            }
            Self::BadPattern(_) => (Argument, "a pattern is malformed: "),
            Self::NoModes => (Argument, "the list or the system does not record modes"),
            Self::PatternHasDirectory => {
                (Argument, "a pattern starts with the directory's own path, and matches nothing")
            }
            Self::SecretKey => (Argument, "it is a secret key, and what is signed gets published"),
            Self::UncoveredLink => (
                Argument,
                "it is a link that leads out of the directory or to something left out, so no signature would cover what it leads to",
            ),
            Self::WeakerDigest(_) => {
                (Argument, "this key is stronger than the digest it would sign, ")
            }
            Self::NotASigner(_) => (
                ErrorKind::NotASigner,
                "this key's signature would not count: it is no active key for the purpose ",
            ),
            Self::ExpiredDraft => (Argument, "its expiry is past, so it would verify nothing"),
            Self::PinnedIsPublished => (
                Argument,
                "it is named as one of the published versions, which an update would overwrite",
            ),
            Self::NoCounter => (
                ErrorKind::CounterTooLow,
                "the signers gave no counter, so a counter file cannot refuse an older release",
            ),
            Self::CounterOvertaken { .. } => (ErrorKind::CounterTooLow, ""),
            Self::LengthsOnly => (
                Conflict,
                "it would replace the same key's statement under another kind of digest, which may be about other bytes",
            ),
            Self::UnreadableStatements => {
                (Exists, "it holds signatures that cannot be read, and so would be lost")
            }
            Self::NotesInBinary => (Exists, "it holds notes, which the binary form would lose"),
            Self::InputIsOutput => {
                (Argument, "it is both an input and an output, which would replace it")
            }
            Self::OutputTwice => (Argument, "it is the same file as another output"),
            Self::OutputIsStream => (Argument, "it is a stream, and this needs a regular file"),
            Self::BinaryToTerminal => (Argument, "it is a terminal, and the output is not text"),
            Self::OutputIsDirectory => (Exists, "it is a directory"),
            Self::DanglingLink => (Exists, "it is a link that leads nowhere"),
            Self::Exists => (Exists, "it already exists"),
            Self::MayBeKey(_) => (Exists, "it may be a key, and is never replaced by a "),
            Self::OtherKind(_) => (Exists, "it exists, and is not a "),
            Self::LinkToOtherKind(_) => (Exists, "it is a link to a file that is not a "),
            Self::LinkToKey => {
                (Exists, "it is a link to a key, which is replaced only under its own name")
            }
            Self::OtherContent => {
                (Conflict, "the new statement is about other bytes than those before it")
            }
            Self::OtherList => (Conflict, "it is not about this list of the directory"),
            Self::AboutDirectory => (Conflict, "it is about a directory"),
            Self::LowerCounter => {
                (Conflict, "it would replace the same key's statement with a higher counter")
            }
            Self::ChangedSinceShown => (Conflict, "it has changed since it was shown"),
            Self::Full => (Malformed, "it would be over the limit of 64 statements"),
            Self::NewerStatement => (Malformed, "it holds a statement of an unknown version"),
            Self::TooLarge => (Malformed, "the result would be over the limit on what is read"),
            Self::NotRaw(_) => {
                (ErrorKind::InvalidSignature, "it is no bare signature, but a Petrel ")
            }
            Self::NotADirectory => (Io, "it is not a directory"),
            Self::NoKeys => (Malformed, "it holds no .pub file"),
            Self::TooManyKeys => (Malformed, "it holds more than the limit of 1000 keys"),
            Self::NotAnIdentifier => (
                Argument,
                "an array's name is an ASCII letter, then letters, digits and _, and no keyword",
            ),
            Self::NotARegularFile => (Malformed, "it is not a regular file"),
        }
    }

    /// The kind of this error, which tells a program what it can do about it.
    pub const fn kind(&self) -> ErrorKind {
        self.kind_and_text().0
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind_and_text().1)?;
        match self {
            Self::BadClaim(rule) => rule.fmt(f),
            Self::WeakerDigest(digest) => digest.fmt(f),
            Self::CounterOvertaken { agreed, minimum } => {
                write!(f, "it now holds {minimum}, and the signed counter is only {agreed}")
            }
            Self::NotRaw(kind) => kind.fmt(f),
            Self::BadPattern(why) => f.write_str(why),
            Self::NotASigner(name)
            | Self::MayBeKey(name)
            | Self::OtherKind(name)
            | Self::LinkToOtherKind(name) => f.write_str(name),
            _ => Ok(()),
        }
    }
}

impl core::error::Error for Refusal {}
