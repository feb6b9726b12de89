//! One signature for a directory: a sorted list of what it holds, and statements about that list.
//!
//! [`Signer::sign_directory`](crate::Signer::sign_directory) writes such a manifest, and
//! [`TrustStore::verify_directory`](crate::TrustStore::verify_directory) checks a directory against
//! it. A [`Selection`] says what they cover.
//! [`TrustStore::check_download`](crate::TrustStore::check_download) checks one of its files, and
//! needs no file system.

#[cfg(feature = "std")]
mod compare;
#[cfg(feature = "std")]
pub(crate) mod difference;
#[cfg(feature = "std")]
mod directory;
mod download;
#[cfg(feature = "std")]
mod folder;
#[cfg(feature = "std")]
mod index;
#[cfg(feature = "std")]
mod links;
pub(crate) mod list;
#[cfg(feature = "std")]
mod listing;
#[cfg(feature = "std")]
mod reader;
#[cfg(feature = "std")]
mod scan;
#[cfg(feature = "std")]
mod selection;
mod signed;
mod text;

pub(crate) use download::ListedFile;
use list::Manifest;
#[cfg(feature = "std")]
pub(crate) use listing::Listing;
#[cfg(feature = "std")]
use scan::OwnFile;
#[cfg(feature = "std")]
pub use selection::{Links, Selection};
pub use signed::SignedManifest;

/// The most files, links and directories that a manifest lists.
const MAX_ENTRIES: usize = 4_000_000;

/// Who reads a directory. Only a signer looks for secret keys in it.
#[cfg(feature = "std")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Signer,
    Verifier,
}

/// The directory and the name of the entry at `path`. The top is the empty path.
fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((&[], path), |last| (&path[..last], &path[last + 1..]))
}
