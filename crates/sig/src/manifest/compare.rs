//! Compares a list with what a walk found. Both are sorted, so one pass pairs them.

use std::collections::BTreeSet;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use unicode_normalization::UnicodeNormalization;

use super::difference::{Aspect, Change, Difference};
use super::folder::Kind;
use super::index::Index;
use super::reader::{Mode, Reader};
use super::scan::{Found, OwnFile, Tree};
use super::text::{self, Entry, Node};
use super::{Links, Manifest, Role, Selection, links, split_path};
use crate::error::Error;

fn difference(path: &[u8], change: Change) -> Difference {
    Difference { path: path.to_vec(), change, aspect: None, is_other_unicode_form: false }
}

pub(super) fn differences(
    manifest: &Manifest,
    directory: &Path,
    selection: &Selection,
    own_file: OwnFile<'_>,
    role: Role,
) -> Result<Vec<Difference>, Error> {
    let index = &Index::of(manifest);
    let is_listed = |path: &[u8]| index.find(path).is_some();
    let unlisted = selection.only.iter().filter(|path| !path.is_empty() && !is_listed(path));
    let unlisted: Vec<_> = unlisted.map(|path| difference(path, Change::Unlisted)).collect();
    if !unlisted.is_empty() {
        return Ok(unlisted);
    }
    let selection = &links::with_targets(index, selection);
    let tree = &Tree::walk(directory, own_file, selection, &is_listed)?;
    let differences = compare(manifest, selection, tree, role)?;
    if !differences.is_empty() {
        return Ok(differences);
    }
    // The directory is as it is listed, so its links lead where those of the list do.
    let uncovered = links::uncovered(index, selection, tree);
    Ok(uncovered.iter().map(|link| difference(link, Change::Uncovered)).collect())
}

fn compare(
    manifest: &Manifest,
    selection: &Selection,
    tree: &Tree,
    role: Role,
) -> Result<Vec<Difference>, Error> {
    let algorithm = manifest.algorithm;
    let (mut differences, mut pairs) = (Vec::new(), Vec::<(&Found, &[u8])>::new());
    let (mut found, mut extras) = (tree.found.iter().peekable(), Vec::new());
    for line in text::lines(&manifest.text).skip(1) {
        let path = Entry::of_valid(line, algorithm).path;
        if !selection.covers(&path) {
            continue;
        }
        while let Some(extra) = found.next_if(|found| *tree.path(found) < *path) {
            extras.push(tree.path(extra));
        }
        match found.next_if(|found| *tree.path(found) == *path) {
            Some(found) => pairs.push((found, line)),
            None => differences.push(difference(&path, Change::Missing)),
        }
    }
    extras.extend(found.map(|extra| tree.path(extra)));
    // An extra directory stands for all that is in it.
    let outermost = extras.iter().filter(|path| extras.binary_search(&split_path(path).0).is_err());
    differences.extend(outermost.map(|path| difference(path, Change::Extra)));
    mark_other_unicode_forms(&mut differences);

    let checks_modes = manifest.has_modes && selection.modes != Some(false);
    let is_file = |found: &Found| {
        found.kind == Kind::File || (selection.links == Links::Follow && tree.leads_to_file(found))
    };
    let changed_aspect = |found: &Found, listed: &Node<'_>, reader: &mut Reader<'_>| {
        Ok::<_, Error>(match (found.kind, listed) {
            (_, &Node::File { length, is_executable, .. }) if is_file(found) => {
                let (content, mode) = reader.hash(found, algorithm, Some(length), role)?;
                let is_other_mode = match mode {
                    Some(Mode::SetId) => true,
                    Some(mode) => checks_modes && (mode == Mode::Executable) != is_executable,
                    None => false,
                };
                if Node::of_content(&content, algorithm, is_executable, &mut [0; 128]) != *listed {
                    Some(Aspect::Content)
                } else {
                    is_other_mode.then_some(Aspect::Mode)
                }
            }
            (Kind::Link, Node::Link { target }) => {
                (reader.link_target(found)? != **target).then_some(Aspect::Content)
            }
            (Kind::Directory, Node::Directory) => None,
            _ => Some(Aspect::Kind),
        })
    };
    let changed = tree.in_parallel(&pairs, |&(found, line), reader, changed: &mut Vec<_>| {
        let listed = Entry::of_valid(line, algorithm).node;
        if let aspect @ Some(_) = changed_aspect(found, &listed, reader)? {
            changed.push(Difference { aspect, ..difference(tree.path(found), Change::Changed) });
        }
        Ok(())
    })?;
    differences.extend(changed.into_iter().flatten());
    differences.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(differences)
}

/// Marks each missing path and each extra path that are equal in Unicode's form NFC. Paths are
/// compared by their hashes, to save memory.
fn mark_other_unicode_forms(differences: &mut [Difference]) {
    let composed = |Difference { path, .. }: &Difference| {
        let path = str::from_utf8(path).ok().filter(|path| !path.is_ascii())?;
        Some(*blake3::hash(path.nfc().collect::<String>().as_bytes()).as_bytes())
    };
    let of = |change| -> BTreeSet<_> {
        differences.iter().filter(|it| it.change == change).filter_map(composed).collect()
    };
    let (missing, extra) = (of(Change::Missing), of(Change::Extra));
    for difference in differences {
        difference.is_other_unicode_form = composed(difference)
            .is_some_and(|form| missing.contains(&form) && extra.contains(&form));
    }
}
