//! One signature for a directory: a sorted list of what it holds, and statements about that list.
//!
//! [`Signer::sign_directory`](crate::Signer::sign_directory) writes such a manifest, and
//! [`TrustStore::verify_directory`](crate::TrustStore::verify_directory) checks a directory against
//! it. A [`Selection`] says what they cover.

mod compare;
pub(crate) mod difference;
mod folder;
mod links;
pub(crate) mod list;
mod listing;
mod reader;
mod scan;
mod selection;
pub(crate) mod signed;
mod text;

use list::Manifest;
pub(crate) use listing::Listing;
use scan::OwnFile;
pub use selection::{Links, Selection};

/// The most files, links and directories that a manifest lists.
const MAX_ENTRIES: usize = 4_000_000;

/// Who reads a directory. Only a signer looks for secret keys in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Signer,
    Verifier,
}

/// The directory and the name of the entry at `path`. The top is the empty path.
fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((&[], path), |last| (&path[..last], &path[last + 1..]))
}
