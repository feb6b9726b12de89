//! One signature for a directory: a sorted list of what it holds, and statements about that list.
//!
//! ```
//! use petrel_sig::manifest::{Manifest, SignedManifest};
//! use petrel_sig::{Claims, Insecure, Policy, Scheme, SignatureFile, SigningKey, Subject};
//!
//! # let folder = tempfile::tempdir()?;
//! # let directory = folder.path();
//! # std::fs::write(directory.join("app"), "1.0")?;
//! let key = SigningKey::generate(Scheme::default(), Insecure::Refuse)?;
//! let manifest = Manifest::of_directory(directory, key.scheme().digest(), None)?;
//! let signed = key.sign(&manifest.content(), &Claims::new().subject(Subject::Directory))?;
//! let text = SignedManifest::new(&manifest, &SignatureFile::encode([signed.as_statement()])?)?.to_text();
//!
//! let file = SignedManifest::parse(&text)?;
//! let (listed, _signers) = file.verify(Policy::new(), &[key.verifying_key()?])??;
//! assert!(listed.differences(directory, None)?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod folder;
mod links;
mod reader;
mod scan;
mod selection;
mod signed;
mod text;

use std::path::Path;
use std::sync::Arc;
use std::vec::Vec;

pub(crate) use scan::OwnFile;
pub use selection::{Links, Selection};
pub use signed::SignedManifest;

use self::folder::Kind;
use self::reader::Mode;
use self::scan::Tree;
use self::text::{Entry, Index, Node};
pub use crate::error::{Aspect, Change, Difference};
use crate::error::{Error, Refusal};
use crate::wire::{Content, Digest};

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

/// A list of what a directory holds. Owners and times are not recorded, and of a mode only the
/// owner's execute bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    algorithm: Digest,
    has_modes: bool,
    entry_count: usize,
    /// The list as canonical text, which takes less memory than any parsed form of it.
    text: Arc<Vec<u8>>,
}

impl Manifest {
    /// Lists `directory` and hashes its files on all cores. Links are recorded, not followed.
    /// The manifest's `own_file` is left out, should it lie inside.
    ///
    /// # Errors
    /// [`Error::Io`] for anything unreadable, for a pipe, socket or device, and over the limits.
    pub fn of_directory(
        directory: &Path,
        algorithm: Digest,
        own_file: Option<&Path>,
    ) -> Result<Self, Error> {
        Self::of_selection(directory, &Selection::new(), own_file.into(), algorithm)
    }

    pub(crate) fn of_selection(
        directory: &Path,
        selection: &Selection,
        own_file: OwnFile<'_>,
        algorithm: Digest,
    ) -> Result<Self, Error> {
        let real = crate::store::real_directory(directory)?;
        let spellings = [directory, &real, real.file_name().unwrap_or_default().as_ref()];
        for matches in selection.patterns_starting_with(spellings) {
            let all = Tree::walk(directory, own_file, &Selection::new(), &|_| false)?;
            if !all
                .found
                .iter()
                .any(|found| matches(all.path(found), found.kind == Kind::Directory))
            {
                return Err(Error::from(Refusal::PatternHasDirectory).at(directory));
            }
        }
        let has_modes = selection.modes.unwrap_or(cfg!(unix));
        let tree = &Tree::walk(directory, own_file, selection, &|_| false)?;
        if let Some(special) = tree.found.iter().find(|found| found.kind == Kind::Special) {
            let location = tree.location(special);
            return Err(scan::refusal(&location, "it is not a file, a link or a directory"));
        }
        let lines = tree.in_parallel(&tree.found, |found, reader, lines: &mut Vec<u8>| {
            let mut digits = [0; 128];
            let is_followed = selection.links == Links::Follow && tree.leads_to_file(found);
            let node = match found.kind {
                Kind::Link if !is_followed => {
                    Node::Link { target: reader.link_target(found)?.into() }
                }
                Kind::Directory | Kind::Special => Node::Directory,
                Kind::File | Kind::Link => {
                    let (content, mode) = reader.hash(found, algorithm, None, Role::Signer)?;
                    let is_executable = match mode {
                        Some(Mode::SetId) => {
                            return Err(scan::refusal(
                                &tree.location(found),
                                "it has a set-id bit",
                            ));
                        }
                        None if has_modes => return Err(Refusal::NoModes.into()),
                        mode => has_modes && mode == Some(Mode::Executable),
                    };
                    Node::of_content(&content, algorithm, is_executable, &mut digits)
                }
            };
            Entry { path: tree.path(found).into(), node }.write(lines);
            Ok(())
        })?;
        let mut text = text::heading(algorithm, has_modes);
        text.reserve_exact(lines.iter().map(Vec::len).sum());
        lines.into_iter().for_each(|lines| text.extend(lines));
        let list = Self { algorithm, has_modes, entry_count: tree.found.len(), text: text.into() };
        match links::uncovered(&Index::of(&list), selection, tree).first() {
            Some(link) => Err(Error::from(Refusal::UncoveredLink).at(&tree.below_root(link))),
            None => Ok(list),
        }
    }

    /// Every way in which `directory` differs from this list, in the order of the paths.
    ///
    /// Only what a walk of `directory` finds is opened, never a path from the list.
    ///
    /// # Errors
    /// [`Error::Io`] for anything unreadable.
    pub fn differences(
        &self,
        directory: &Path,
        own_file: Option<&Path>,
    ) -> Result<Vec<Difference>, Error> {
        compare::differences(self, directory, &Selection::new(), own_file.into(), Role::Verifier)
    }

    /// Whether both have the same digest algorithm, and the same rule on modes.
    pub(crate) fn has_form_of(&self, other: &Self) -> bool {
        (self.algorithm, self.has_modes) == (other.algorithm, other.has_modes)
    }

    /// Whether the `selection` of `directory` is as this list says.
    pub(crate) fn describes(
        &self,
        directory: &Path,
        selection: &Selection,
        own_file: OwnFile<'_>,
    ) -> Result<bool, Error> {
        Ok(compare::differences(self, directory, selection, own_file, Role::Signer)?.is_empty())
    }

    /// Refuses this list if `selection` requires modes, and it has none.
    pub(crate) fn require_modes(&self, selection: &Selection) -> Result<(), Error> {
        match selection.modes == Some(true) && !self.has_modes {
            true => Err(Refusal::NoModes.into()),
            false => Ok(()),
        }
    }

    /// Refuses a `directory` whose `selection` differs from this list.
    pub(crate) fn require_same(
        &self,
        directory: &Path,
        selection: &Selection,
        own_file: OwnFile<'_>,
        role: Role,
    ) -> Result<(), Error> {
        self.require_modes(selection)?;
        let differences = compare::differences(self, directory, selection, own_file, role)?;
        if differences.is_empty() { Ok(()) } else { Err(Error::Differs(differences).at(directory)) }
    }

    /// The algorithm of the files' digests.
    pub fn digest_algorithm(&self) -> Digest {
        self.algorithm
    }

    /// How many files, links and directories are listed.
    pub fn entry_count(&self) -> usize {
        self.entry_count
    }

    /// The list's text as content to sign, under [`Subject::Directory`](crate::Subject::Directory).
    pub fn content(&self) -> Content {
        Content::of(&self.text, Digest::ALL)
    }
}
