//! Lists a directory, and holds a list against one.

use std::path::Path;
use std::vec::Vec;

use petrel_core::Digest;

use super::difference::Change;
use super::folder::Kind;
use super::index::Index;
use super::reader::Mode;
use super::scan::Tree;
use super::text::{self, Entry, Node};
use super::{Links, Manifest, OwnFile, Role, Selection, compare, links};
use crate::error::{Cause, Error};
use crate::files::real_directory;

impl Manifest {
    /// Lists the `selection` of `directory`, and hashes its files on all cores.
    pub(crate) fn of_selection(
        directory: &Path,
        selection: &Selection,
        own_file: OwnFile<'_>,
        algorithm: Digest,
    ) -> Result<Self, Error> {
        let real = real_directory(directory)?;
        let spellings = [directory, &real, real.file_name().unwrap_or_default().as_ref()];
        for matches in selection.patterns_starting_with(spellings) {
            let all = Tree::walk(directory, own_file, &Selection::new(), &|_| false)?;
            if !all
                .found
                .iter()
                .any(|found| matches(all.path(found), found.kind == Kind::Directory))
            {
                return Err(Cause::PatternHasDirectory.at(directory));
            }
        }
        let has_modes = selection.modes.unwrap_or(cfg!(unix));
        let tree = &Tree::walk(directory, own_file, selection, &|_| false)?;
        if let Some(special) = tree.found.iter().find(|found| found.kind == Kind::Special) {
            let location = tree.location(special);
            return Err(Cause::Unlistable("it is not a file, a link or a directory").at(&location));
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
                            return Err(
                                Cause::Unlistable("it has a set-id bit").at(&tree.location(found))
                            );
                        }
                        None if has_modes => return Err(Cause::NoModes.into()),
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
            Some(link) => Err(Cause::UncoveredLink.at(&tree.below_root(link))),
            None => Ok(list),
        }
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

    /// Whether each entry is in `directory` as it is listed, whatever else is there.
    pub(crate) fn is_part_of(&self, directory: &Path, own: OwnFile<'_>) -> Result<bool, Error> {
        let selection = Selection::new().exclude("*")?.links(Links::Follow).modes(false);
        let differences = compare::differences(self, directory, &selection, own, Role::Verifier)?;
        Ok(differences.iter().all(|difference| difference.change == Change::Uncovered))
    }

    /// Refuses this list if `selection` requires modes, and it has none.
    pub(crate) fn require_modes(&self, selection: &Selection) -> Result<(), Error> {
        match selection.modes == Some(true) && !self.has_modes {
            true => Err(Cause::NoModes.into()),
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
        if differences.is_empty() { Ok(()) } else { Err(Cause::Differs(differences).at(directory)) }
    }
}
