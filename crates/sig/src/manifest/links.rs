//! Follows the links of a list as the system would, to see whether the list covers where they lead.

use std::collections::BTreeSet;
use std::vec;
use std::vec::Vec;

use super::index::Index;
use super::scan::Tree;
use super::text::{Entry, Node};
use super::{Links, Selection, split_path};

/// More links than any system follows for one path: Linux follows 40, and Windows 63.
const MAX_HOPS: usize = 64;

/// Where a link ends.
enum End {
    /// At this listed path, or at the top if that is empty.
    Listed(Vec<u8>),
    /// At this path, which is not listed, in a directory that is.
    Unlisted(Vec<u8>),
    /// Outside the directory. A way that leaves it and comes back counts too, since it depends on
    /// what lies outside.
    Outside,
    /// In a loop, which the system cannot open either.
    Nowhere,
}

/// Follows the listed `link`, and calls `pass` on each listed path that it goes through.
fn resolve(index: &Index<'_>, link: &[u8], mut pass: impl FnMut(&[u8])) -> End {
    let is_separator = |byte: &u8| *byte == b'/' || (cfg!(windows) && *byte == b'\\');
    let (parent, name) = split_path(link);
    let (mut here, mut names_left, mut hops) = (parent.to_vec(), vec![name.to_vec()], 0);
    while let Some(name) = names_left.pop() {
        let path = match &name[..] {
            b"" | b"." => continue,
            b".." if here.is_empty() => return End::Outside,
            b".." => split_path(&here).0.to_vec(),
            _ if here.is_empty() => name,
            _ => [&here[..], &name].join(&b'/'),
        };
        if path.is_empty() {
            here = path;
            continue;
        }
        let Some(Entry { node, .. }) = index.find(&path) else { return End::Unlisted(path) };
        pass(&path);
        match node {
            Node::File { .. } => return End::Listed(path),
            Node::Directory => here = path,
            Node::Link { .. } if hops == MAX_HOPS => return End::Nowhere,
            Node::Link { target } => {
                let has_drive = cfg!(windows) && target.contains(&b':');
                if has_drive || target.first().is_some_and(is_separator) {
                    return End::Outside;
                }
                names_left.extend(target.rsplit(is_separator).map(<[u8]>::to_vec));
                hops += 1;
            }
        }
    }
    End::Listed(here)
}

/// `selection` with all that its links lead to, and all that they pass on the way.
pub(super) fn with_targets(index: &Index<'_>, selection: &Selection) -> Selection {
    let (mut wider, mut followed) = (selection.clone(), BTreeSet::new());
    let mut unsearched: Vec<_> = selection.only.iter().cloned().collect();
    while let Some(path) = unsearched.pop() {
        for link in index.links_at_or_below(&path).filter(|link| followed.insert(link.to_vec())) {
            match resolve(index, &link, |passed| wider.pass_through(passed)) {
                End::Listed(target) if !wider.covers_all_below(&target) => {
                    unsearched.push(target.clone());
                    wider.cover(target);
                }
                _ => {}
            }
        }
    }
    wider
}

/// The links that `selection` covers, and that lead to something that the list does not.
pub(super) fn uncovered(index: &Index<'_>, selection: &Selection, tree: &Tree) -> Vec<Vec<u8>> {
    if selection.links == Links::Text {
        return Vec::new();
    }
    let is_uncovered = |link: &[u8]| match resolve(index, link, |_| ()) {
        End::Outside => true,
        End::Unlisted(path) => tree.is_taken(&path),
        End::Listed(_) | End::Nowhere => false,
    };
    let links = index.links_at_or_below(b"").filter(|link| selection.covers(link));
    links.filter(|link| is_uncovered(link)).map(Vec::from).collect()
}
