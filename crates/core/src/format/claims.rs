//! What a signer says about a file, besides its digest and length.

use super::{FormatError, MessageKind};

pub(crate) const DEFAULT_PURPOSE: &str = "file";
const MAX_PURPOSE_BYTES: usize = 64;
const MAX_PROJECT_BYTES: usize = 128;
/// The limit on a name, and on a comment.
const MAX_TEXT_BYTES: usize = 4096;

/// The kind of thing that a statement is about. A statement about one kind is never accepted for
/// another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A file's bytes.
    File,
    /// The list in a directory's manifest.
    Directory,
    /// The rules in a trust file.
    Trust,
}

impl Subject {
    /// `file`, `directory` or `trust file`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Directory => "directory",
            Self::Trust => "trust file",
        }
    }

    /// Its number in a statement or a request.
    pub const fn byte(self) -> u8 {
        match self {
            Self::File => MessageKind::FileStatement as u8,
            Self::Directory => MessageKind::DirectoryStatement as u8,
            Self::Trust => MessageKind::TrustStatement as u8,
        }
    }

    /// The subject with this [number](Self::byte).
    pub fn from_byte(byte: u8) -> Option<Self> {
        match byte {
            _ if byte == Self::File.byte() => Some(Self::File),
            _ if byte == Self::Directory.byte() => Some(Self::Directory),
            _ if byte == Self::Trust.byte() => Some(Self::Trust),
            _ => None,
        }
    }
}

/// What a signer says about a file, besides its digest and length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Claims<'a> {
    #[doc(hidden)]
    pub subject: Subject,
    /// The file's name: any bytes, up to 4096. Escape it before showing it.
    pub name: &'a [u8],
    /// What the signature is for, such as `firmware`: 1 to 64 visible ASCII characters.
    pub purpose: &'a str,
    /// Up to 4096 bytes of text, without control characters.
    pub comment: &'a str,
    /// A number that rises with each release, so that a verifier can refuse older ones.
    pub counter: u64,
    /// The time of signing, in seconds since 1970 UTC.
    pub time: u64,
    /// The project whose trust file it is signed under: up to 128 bytes of text, or empty for none.
    /// Escape it before showing it.
    pub project: &'a str,
}

impl Default for Claims<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Claims<'a> {
    /// The default claims: about a file, with no name, comment or project, the purpose `file`, and
    /// a counter and a time of 0.
    pub const fn new() -> Self {
        Self {
            subject: Subject::File,
            name: b"",
            purpose: DEFAULT_PURPOSE,
            comment: "",
            counter: 0,
            time: 0,
            project: "",
        }
    }

    /// Sets what kind of thing the digest is of.
    #[doc(hidden)]
    pub const fn subject(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    /// Sets the [name](field@Self::name).
    pub fn name(self, name: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name: name.as_ref(), ..self }
    }

    /// Sets the [purpose](field@Self::purpose).
    pub const fn purpose(self, purpose: &'a str) -> Self {
        Self { purpose, ..self }
    }

    /// Sets the [comment](field@Self::comment).
    pub const fn comment(self, comment: &'a str) -> Self {
        Self { comment, ..self }
    }

    /// Sets the [counter](field@Self::counter).
    pub const fn counter(self, counter: u64) -> Self {
        Self { counter, ..self }
    }

    /// Sets the [time](field@Self::time).
    pub const fn time(self, time: u64) -> Self {
        Self { time, ..self }
    }

    /// Sets the [project](field@Self::project).
    pub const fn project(self, project: &'a str) -> Self {
        Self { project, ..self }
    }

    /// Checks the texts against their limits, as signing does.
    ///
    /// # Errors
    /// The rule that is broken.
    #[inline(always)]
    pub fn check(&self) -> Result<(), FormatError> {
        if self.name.len() > MAX_TEXT_BYTES {
            return Err(FormatError::LongName);
        }
        check_purpose(self.purpose)?;
        Err(if self.comment.len() > MAX_TEXT_BYTES {
            FormatError::LongComment
        } else if has_control(self.comment) {
            FormatError::ControlInComment
        } else if self.project.len() > MAX_PROJECT_BYTES {
            FormatError::Project
        } else {
            return Ok(());
        })
    }
}

/// Whether any character is a control. In UTF-8 those beyond ASCII are c2 80 to c2 9f, and looking
/// for them spares a loader the decoder.
fn has_control(text: &str) -> bool {
    let mut previous = 0;
    text.bytes().any(|byte| {
        let lead = core::mem::replace(&mut previous, byte);
        byte.is_ascii_control() || (lead == 0xc2 && byte < 0xa0)
    })
}

#[inline(never)]
pub(crate) fn check_purpose(purpose: &str) -> Result<(), FormatError> {
    let is_visible = purpose.bytes().all(|byte| byte.is_ascii_graphic());
    let is_allowed = is_visible && (1..=MAX_PURPOSE_BYTES).contains(&purpose.len());
    is_allowed.then_some(()).ok_or(FormatError::Purpose)
}

#[cfg(test)]
mod tests {
    #[test]
    fn controls_are_those_of_unicode() {
        for character in char::MIN..=char::MAX {
            let found = super::has_control(character.encode_utf8(&mut [0; 4]));
            assert_eq!(found, character.is_control(), "{character:?}");
        }
    }
}
