//! Finds the entries of a list by their paths.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::vec::Vec;

use super::Manifest;
use super::text::{Entry, Node, lines};

/// Looks up the entries of a list by their paths.
pub(super) struct Index<'a> {
    manifest: &'a Manifest,
    /// The entries' lines, which are sorted by path. They are found at the first lookup, since most
    /// lists need none.
    lines: OnceLock<Vec<&'a [u8]>>,
}

impl<'a> Index<'a> {
    pub(super) fn of(manifest: &'a Manifest) -> Self {
        Self { manifest, lines: OnceLock::new() }
    }

    /// The entries from the first whose path is not before `path`.
    fn from(&self, path: &[u8]) -> impl Iterator<Item = Entry<'a>> + use<'a, '_> {
        let entry = |line: &&'a [u8]| Entry::of_valid(line, self.manifest.algorithm);
        let lines = self.lines.get_or_init(|| lines(&self.manifest.text).skip(1).collect());
        lines[lines.partition_point(|line| *entry(line).path < *path)..].iter().map(entry)
    }

    pub(super) fn find(&self, path: &[u8]) -> Option<Entry<'a>> {
        self.from(path).next().filter(|entry| *entry.path == *path)
    }

    /// The paths of the links at `path` or below it. The empty path is the top.
    pub(super) fn links_at_or_below(
        &self,
        path: &[u8],
    ) -> impl Iterator<Item = Cow<'a, [u8]>> + use<'a> {
        let is_link = |entry: &Entry<'_>| matches!(entry.node, Node::Link { .. });
        let links: Vec<_> = if path.is_empty() {
            let text = &self.manifest.text[..];
            let starts = memchr::memmem::find_iter(text, b"\nlink ");
            let lines = starts.filter_map(|start| lines(&text[start + 1..]).next());
            lines.map(|line| Entry::of_valid(line, self.manifest.algorithm).path).collect()
        } else {
            let prefix = [path, b"/"].concat();
            let below = self.from(&prefix).take_while(|entry| entry.path.starts_with(&prefix));
            self.find(path).into_iter().chain(below).filter(is_link).map(|it| it.path).collect()
        };
        links.into_iter()
    }
}
