//! The list in a manifest.

use alloc::sync::Arc;
use alloc::vec::Vec;

use petrel_core::{Content, Digest};

/// A list of what a directory holds. Owners and times are not recorded, and of a mode only the
/// owner's execute bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    pub(super) algorithm: Digest,
    pub(super) has_modes: bool,
    pub(super) entry_count: usize,
    /// The list as canonical text, which takes less memory than any parsed form of it.
    pub(super) text: Arc<Vec<u8>>,
}

impl Manifest {
    /// The algorithm of the files' digests.
    pub fn digest_algorithm(&self) -> Digest {
        self.algorithm
    }

    /// How many files, links and directories are listed.
    pub fn entry_count(&self) -> usize {
        self.entry_count
    }

    /// The list as it is signed: lines of UTF-8 that are safe to show.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The list's text as content to sign.
    pub fn content(&self) -> Content {
        Content::of(&self.text, Digest::ALL)
    }
}
