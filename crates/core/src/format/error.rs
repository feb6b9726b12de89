//! The errors of the parsers that run on a device.

use core::fmt;

use super::FileKind;

/// Why bytes are not the binary file that was expected, or a claim is outside its limits.
///
/// It fits in a register, and a boot loader that never displays one links none of its messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum FormatError {
    CutShort,
    BytesFollow,
    NotUtf8,
    SchemeName,
    NotBinary,
    UnknownVersion(u8),
    UnknownKind,
    WrongKind { expected: FileKind, found: FileKind },
    ShorterThanHeader,
    LongerThanHeader,
    Checksum,
    StatementCount,
    NotStatement,
    DigestLength,
    NoDigest,
    LongName,
    Purpose,
    LongComment,
    ControlInComment,
    Project,
    NotFlashKey,
    OtherScheme,
    OtherLayout,
    FieldsDisagree,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CutShort => "it is damaged: a field is cut short",
            Self::BytesFollow => "it is damaged: bytes follow the last field",
            Self::NotUtf8 => "a text is not UTF-8",
            Self::SchemeName => "a scheme's name is malformed",
            Self::NotBinary => "it is not in Petrel's binary form",
            Self::UnknownVersion(version) => {
                return write!(f, "it has the unknown format version {version}");
            }
            Self::UnknownKind => "it has an unknown kind of file",
            Self::WrongKind { found, .. } => return write!(f, "it is a {found}"),
            Self::ShorterThanHeader => "it is damaged: it is shorter than its header says",
            Self::LongerThanHeader => "it is damaged: it is longer than its header says",
            Self::Checksum => "it is damaged: its checksum does not match",
            Self::StatementCount => "a signature file holds 1 to 64 statements",
            Self::NotStatement => "a signed message is not a statement",
            Self::DigestLength => "a digest has the wrong length",
            Self::NoDigest => "the content has no digest",
            Self::LongName => "a name may have at most 4096 bytes",
            Self::Purpose => {
                "a purpose must be 1 to 64 ASCII characters, without spaces or control characters"
            }
            Self::LongComment => "a comment may have at most 4096 bytes",
            Self::ControlInComment => {
                "a comment may not hold control characters, such as line breaks or tabs"
            }
            Self::Project => "a project's name must have 1 to 128 bytes",
            Self::NotFlashKey => "it is not a key's flash form",
            Self::OtherScheme => "the key is of another scheme",
            Self::OtherLayout => "the key's body has another layout",
            Self::FieldsDisagree => "it is damaged: its fields disagree",
        })
    }
}

impl core::error::Error for FormatError {}
