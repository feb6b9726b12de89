//! How a directory differs from its manifest.

use core::fmt;
use std::vec::Vec;

use crate::formats::text::escaped;

/// How a directory departs from its manifest at one path. Escape the path before showing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The path's bytes, below the directory, with `/` between names.
    pub path: Vec<u8>,
    /// What is wrong there.
    pub change: Change,
    /// What has changed, for [`Change::Changed`].
    pub aspect: Option<Aspect>,
    /// Whether this path is one of a missing and an extra path that differ only in Unicode normal
    /// form, as after a copy through a file system that composes or decomposes accents.
    pub is_other_unicode_form: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<7}  {}", self.change.name(), escaped(&self.path))?;
        match self.aspect {
            Some(aspect) => write!(f, " (its {})", aspect.name()),
            None if self.is_other_unicode_form => f.write_str(" (in another Unicode form)"),
            None => Ok(()),
        }
    }
}

/// See [`Difference`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It has other content, another target or mode, or is another kind of thing.
    Changed,
    /// It is listed, and is not there.
    Missing,
    /// It is there, and is not listed. A directory stands for all that is in it.
    Extra,
    /// The selection named this path to be checked, and the manifest does not list it.
    Unlisted,
    /// It is the link that was signed, but it leads to something that the list does not cover.
    Uncovered,
}

/// How an entry has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// A file's bytes, or a link's target.
    Content,
    /// Whether it is a file, a link or a directory.
    Kind,
    /// A file's execute bit, or it has a set-id bit.
    Mode,
}

impl Aspect {
    /// `content`, `kind` or `mode`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Kind => "kind",
            Self::Mode => "mode",
        }
    }
}

impl Change {
    /// `changed`, `missing`, `extra`, `unlisted` or `uncovered`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Missing => "missing",
            Self::Extra => "extra",
            Self::Unlisted => "unlisted",
            Self::Uncovered => "uncovered",
        }
    }
}
