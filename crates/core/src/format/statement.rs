//! Statements: the messages that a key signs about a file. "Signature" in docs/spec/formats.md
//! gives their layout.

use core::fmt;

use super::fields::{Reader, as_scheme_name, as_text, push_string};
use super::{Claims, Content, Digest, Fingerprint, FormatError, RESERVED_PREFIX, Subject};

/// A statement carries a version of its own, so that it can change while key files do not. This
/// one ends with its comment.
const WITHOUT_PROJECT: u8 = 1;
/// The version in which a project's name follows the comment.
const WITH_PROJECT: u8 = 2;

/// The fields of a statement, in their order.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Prefix,
    KindAndVersion,
    Scheme,
    Signer,
    Algorithm,
    Digest,
    Length,
    Counter,
    Time,
    Purpose,
    Name,
    Comment,
    Project,
}

#[derive(Clone, Copy)]
enum Width {
    /// The field has this many bytes.
    Fixed(u8),
    /// The field follows its length, which has this many bytes.
    Counted(u8),
}

/// The width of each [`Field`].
const LAYOUT: [Width; Field::Project as usize + 1] = [
    Width::Fixed(16),  // Prefix
    Width::Fixed(2),   // KindAndVersion
    Width::Counted(1), // Scheme
    Width::Fixed(32),  // Signer
    Width::Fixed(1),   // Algorithm
    Width::Counted(1), // Digest
    Width::Fixed(8),   // Length
    Width::Fixed(8),   // Counter
    Width::Fixed(8),   // Time
    Width::Counted(1), // Purpose
    Width::Counted(2), // Name
    Width::Counted(2), // Comment
    Width::Counted(1), // Project
];

/// One signer's statement and signature. Anyone could have written its fields, so do not trust them
/// until a [`Policy`](crate::Policy) has accepted it.
///
/// It was parsed with its file, once. Its methods only look a field up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Statement<'a> {
    /// The bytes that the key signed.
    pub(crate) message: &'a [u8],
    pub(crate) signature: &'a [u8],
}

impl<'a> Statement<'a> {
    /// Appends the message that `signer` signs about `content`, under the digest `algorithm`.
    ///
    /// # Errors
    /// If a claim is outside its limits, or `content` lacks that digest.
    #[doc(hidden)]
    pub fn write(
        message: &mut impl for<'b> Extend<&'b u8>,
        (scheme, signer): (&str, Fingerprint),
        (algorithm, content): (Digest, &Content),
        claims: &Claims<'_>,
    ) -> Result<(), FormatError> {
        claims.check()?;
        let (version, last) = match claims.project {
            "" => (WITHOUT_PROJECT, Field::Comment),
            _ => (WITH_PROJECT, Field::Project),
        };
        let values: [&[u8]; LAYOUT.len()] = [
            &RESERVED_PREFIX,
            &[claims.subject.byte(), version],
            scheme.as_bytes(),
            signer.as_bytes(),
            &[algorithm.byte()],
            content.digest(algorithm).ok_or(FormatError::NoDigest)?,
            &content.length().to_le_bytes(),
            &claims.counter.to_le_bytes(),
            &claims.time.to_le_bytes(),
            claims.purpose.as_bytes(),
            claims.name,
            claims.comment.as_bytes(),
            claims.project.as_bytes(),
        ];
        for (width, value) in LAYOUT.into_iter().zip(values).take(last as usize + 1) {
            match width {
                Width::Fixed(_) => message.extend(value),
                Width::Counted(bytes) => push_string(message, bytes.into(), value),
            }
        }
        Ok(())
    }

    /// Checks that the message is well formed, without verifying it. Of a kind or a version that
    /// this release does not know, it reads no more than that.
    #[inline(always)]
    pub(super) fn parse(&self) -> Result<(), FormatError> {
        if self.up_to(Field::Prefix)?.0 != RESERVED_PREFIX {
            return Err(FormatError::NotStatement);
        }
        self.up_to(Field::KindAndVersion)?;
        if !self.is_known() {
            return Ok(());
        }
        let has_project = matches!(self.field(Field::KindAndVersion), [_, WITH_PROJECT]);
        self.up_to(if has_project { Field::Project } else { Field::Comment })?.1.finish()?;
        as_scheme_name(self.field(Field::Scheme))?;
        // An unknown digest algorithm is not an error, so that it does not spoil the file's other
        // statements.
        if self.digest_algorithm().is_some_and(|it| it.output_bytes() != self.digest().len()) {
            return Err(FormatError::DigestLength);
        }
        let text = |field| as_text(self.field(field));
        let claims = Claims::new().name(self.name()).purpose(text(Field::Purpose)?);
        let claims = claims.comment(text(Field::Comment)?).project(text(Field::Project)?);
        if has_project && claims.project.is_empty() {
            return Err(FormatError::Project);
        }
        claims.check()
    }

    /// The value of `last`, and the bytes that follow it.
    #[inline(never)]
    fn up_to(&self, last: Field) -> Result<(&'a [u8], Reader<'a>), FormatError> {
        let (mut value, mut rest) = (self.message, Reader::new(self.message));
        for width in &LAYOUT[..=last as usize] {
            value = match *width {
                Width::Fixed(bytes) => rest.take(bytes.into())?,
                Width::Counted(bytes) => rest.string(bytes.into())?,
            };
        }
        Ok((value, rest))
    }

    /// The value of `field`, which is empty if this version lacks it.
    #[inline(never)]
    pub(crate) fn field(&self, field: Field) -> &'a [u8] {
        self.up_to(field).map_or(&[], |(value, _)| value)
    }

    #[inline(never)]
    pub(crate) fn number(&self, field: Field) -> u64 {
        self.field(field).iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    fn text(&self, field: Field) -> &'a str {
        as_text(self.field(field)).unwrap_or_default()
    }

    /// Whether this release knows its kind and its version.
    pub(super) fn is_known(&self) -> bool {
        self.known_subject().is_some()
    }

    #[inline(never)]
    fn known_subject(&self) -> Option<Subject> {
        let &[kind, WITHOUT_PROJECT | WITH_PROJECT] = self.field(Field::KindAndVersion) else {
            return None;
        };
        Subject::from_byte(kind)
    }

    /// What kind of thing it is about.
    #[doc(hidden)]
    pub fn subject(&self) -> Subject {
        // A signature file gives out only statements of a known kind.
        self.known_subject().unwrap_or(Subject::File)
    }

    /// The name of the signer's scheme, which this release need not know.
    pub fn scheme_name(&self) -> &'a str {
        self.text(Field::Scheme)
    }

    /// The fingerprint of the signer's key.
    pub fn signer(&self) -> Fingerprint {
        Fingerprint::from_bytes(self.field(Field::Signer).try_into().unwrap_or_default())
    }

    /// Whether it names the key with this fingerprint. This spares a device the copy.
    pub(crate) fn is_by(&self, key: &Fingerprint) -> bool {
        self.field(Field::Signer) == key.as_bytes()
    }

    /// The digest's algorithm, if this release knows it.
    pub fn digest_algorithm(&self) -> Option<Digest> {
        Digest::from_byte(self.number(Field::Algorithm) as u8)
    }

    /// The file's digest.
    pub fn digest(&self) -> &'a [u8] {
        self.field(Field::Digest)
    }

    /// The file's length in bytes.
    pub fn length(&self) -> u64 {
        self.number(Field::Length)
    }

    /// The signed [name](field@Claims::name). Escape it before showing it.
    pub fn name(&self) -> &'a [u8] {
        self.field(Field::Name)
    }

    /// The signed [purpose](field@Claims::purpose).
    pub fn purpose(&self) -> &'a str {
        self.text(Field::Purpose)
    }

    /// The signed [comment](field@Claims::comment).
    pub fn comment(&self) -> &'a str {
        self.text(Field::Comment)
    }

    /// The signed [counter](field@Claims::counter).
    pub fn counter(&self) -> u64 {
        self.number(Field::Counter)
    }

    /// The signed [time](field@Claims::time).
    pub fn time(&self) -> u64 {
        self.number(Field::Time)
    }

    /// The signed [project](field@Claims::project).
    pub fn project(&self) -> &'a str {
        self.text(Field::Project)
    }

    /// All that it says besides the digest and the length.
    pub fn claims(&self) -> Claims<'a> {
        Claims {
            subject: self.subject(),
            name: self.name(),
            purpose: self.purpose(),
            comment: self.comment(),
            counter: self.counter(),
            time: self.time(),
            project: self.project(),
        }
    }

    /// The bytes that the key signed.
    pub fn message(&self) -> &'a [u8] {
        self.message
    }

    /// The scheme's own signature.
    pub fn signature(&self) -> &'a [u8] {
        self.signature
    }
}

impl fmt::Debug for Statement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Statement");
        fields
            .field("signer", &self.signer())
            .field("claims", &self.claims())
            .finish_non_exhaustive()
    }
}
