//! Finds one downloaded file in a list, and compares it with its line.

use alloc::vec::Vec;
use core::ops::Range;

use petrel_core::{Content, Hasher, Policy};

use super::text::{Entry, Node, lines, push_escaped};
use super::{Manifest, SignedManifest, split_path};
use crate::error::{Cause, Error};

/// A list, with its files in the order of their last names.
#[derive(Clone, Debug)]
pub(super) struct FileIndex {
    list: Manifest,
    files: Vec<Line>,
}

/// Where a file's line starts in a list, where its path and its last name start, and where its line
/// feed is. A list has at most 1 GiB.
#[derive(Clone, Copy, Debug)]
struct Line {
    start: u32,
    path: u32,
    name: u32,
    end: u32,
}

impl Line {
    /// The end of this line, from the offset `start` in `list`.
    fn from(self, start: u32, list: &Manifest) -> &[u8] {
        &list.text[start as usize..self.end as usize]
    }
}

impl FileIndex {
    pub(super) fn of(list: Manifest) -> Self {
        let (mut files, mut start) = (Vec::new(), 0);
        for line in lines(&list.text) {
            let end = start + line.len() as u32 - 1;
            if let Some(path) = Entry::path_of_file(line, list.algorithm) {
                let [path, name] = [path, split_path(path).1].map(|tail| end - tail.len() as u32);
                files.push(Line { start, path, name, end });
            }
            start = end + 1;
        }
        files.sort_unstable_by_key(|line| line.from(line.name, &list));
        Self { list, files }
    }

    /// The line of the one file that has this last name or, if `is_path`, this whole path.
    fn find(&self, wanted: &[u8], is_path: bool) -> Result<Range<usize>, Cause> {
        let mut escaped = Vec::new();
        push_escaped(&mut escaped, wanted, true);
        let name = if is_path { split_path(&escaped).1 } else { &escaped };
        let name_of = |line: &Line| line.from(line.name, &self.list);
        let path_of = |line: &Line| line.from(line.path, &self.list);
        let first = self.files.partition_point(|line| name_of(line) < name);
        let named = self.files[first..].iter().take_while(|line| name_of(line) == name);
        let mut found = named.filter(|line| !is_path || path_of(line) == escaped);
        match [found.next(), found.next()] {
            [Some(line), None] => Ok(line.start as usize..line.end as usize + 1),
            [Some(one), Some(other)] => {
                let mut paths = [one, other].map(|line| path_of(line).to_vec());
                paths.sort_unstable();
                Err(Cause::ListedTwice(paths))
            }
            _ => Err(Cause::NotListed(wanted.into())),
        }
    }
}

/// The lines of a list of which a download must match one.
#[derive(Clone, Debug)]
pub(crate) struct ListedFile {
    list: Manifest,
    lines: Range<usize>,
}

impl ListedFile {
    /// The file at the path that `policy` expects, or else the one with this `own_name`. If the
    /// policy takes any name, every file will do.
    pub(crate) fn find(
        manifest: &SignedManifest,
        own_name: &[u8],
        policy: &Policy<'_>,
    ) -> Result<Self, Error> {
        let index = manifest.files()?;
        let lines = match policy.expected_name() {
            Some(path) => index.find(path, true)?,
            None if policy.needs_own_name() => index.find(own_name, false)?,
            None => lines(&index.list.text).next().map_or(0, <[u8]>::len)..index.list.text.len(),
        };
        Ok(Self { list: index.list.clone(), lines })
    }

    /// The line, the length and the digest, in hexadecimal, of each file.
    fn contents(&self) -> impl Iterator<Item = (&[u8], u64, &[u8])> {
        lines(&self.list.text[self.lines.clone()]).filter_map(|line| {
            match Entry::of_valid(line, self.list.algorithm).node {
                Node::File { length, digest, .. } => Some((line, length, digest)),
                _ => None,
            }
        })
    }

    pub(crate) fn hasher(&self) -> Hasher {
        Hasher::new(&[self.list.algorithm])
    }

    pub(crate) fn longest_length(&self) -> u64 {
        self.contents().map(|(_, length, _)| length).max().unwrap_or(0)
    }

    /// The path of each of these files that has this `content`.
    pub(crate) fn paths_of(&self, content: &Content) -> impl Iterator<Item = &[u8]> {
        self.contents().filter_map(|(line, length, digest)| {
            let mut digits = [0; 128];
            let actual = Node::of_content(content, self.list.algorithm, false, &mut digits);
            let is_it = Node::File { length, digest, is_executable: false } == actual;
            Entry::path_of_file(line, self.list.algorithm).filter(|_| is_it)
        })
    }

    pub(crate) fn compare(&self, content: &Content) -> Result<(), Cause> {
        self.paths_of(content).next().map(drop).ok_or(Cause::NotAsListed)
    }
}
