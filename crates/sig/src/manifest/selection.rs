//! Which entries of a directory are listed or checked.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::string::String;
use std::vec::Vec;

use crate::error::{Cause, Error};

/// What an operation on a directory covers. By default that is every entry with its execute bit,
/// and each link must lead to something that is listed too, or nowhere.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    exclusions: Vec<Exclusion>,
    /// The paths that are covered with all below them, with `/` between names. The empty one is the
    /// directory itself.
    pub(super) only: BTreeSet<Vec<u8>>,
    /// The paths that lead to those, and are covered without what is below them.
    on_the_way: BTreeSet<Vec<u8>>,
    /// `None` records and checks modes wherever the list and the system have them.
    pub(super) modes: Option<bool>,
    pub(super) links: Links,
}

/// What becomes of the symbolic links in a directory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Links {
    /// A link's target is signed as text, and must lead to something that is listed, or nowhere.
    #[default]
    Inside,
    /// A link to a regular file is taken as that file, wherever it lies. Whoever sends the
    /// directory chooses where its links lead. Other links are as for [`Inside`](Self::Inside).
    Follow,
    /// A link's target is signed as text, and may lead anywhere.
    Text,
}

/// A line of a gitignore file, as a pattern with a slash before it.
#[derive(Clone, Debug)]
struct Exclusion {
    /// The line without its `!`, and without a slash at either end.
    given: String,
    pattern: String,
    /// Whether the pattern is for a whole path. If not, it is for a name at any depth.
    is_anchored: bool,
    is_negated: bool,
    is_for_directories: bool,
    /// Bytes that every match has. Testing them first spares most calls of the matcher.
    needed: ByteSet,
}

/// One bit for each value of a byte's low seven bits.
type ByteSet = u128;

fn byte_set(bytes: impl IntoIterator<Item = u8>) -> ByteSet {
    bytes.into_iter().fold(0, |set, byte| set | 1 << (byte & 127))
}

impl Exclusion {
    /// Whether it matches the entry with this `path` and `name`, each with a slash before it.
    fn matches(&self, [path, name]: [&[u8]; 2], is_directory: bool) -> bool {
        (is_directory || !self.is_for_directories)
            && fast_glob::glob_match(&self.pattern, if self.is_anchored { path } else { name })
    }
}

/// Calls `work` on what [`Exclusion::matches`] takes for the entry at `path`.
fn with_slashes<T>(path: &[u8], work: impl FnOnce([&[u8]; 2]) -> T) -> T {
    let rooted = [b"/", path].concat();
    work([&rooted, &rooted[path.len() - super::split_path(path).1.len()..]])
}

impl Selection {
    /// Every entry.
    pub const fn new() -> Self {
        Self {
            exclusions: Vec::new(),
            only: BTreeSet::new(),
            on_the_way: BTreeSet::new(),
            modes: None,
            links: Links::Inside,
        }
    }

    /// Leaves out what matches `pattern`, as a line of a gitignore file would. A verifier always
    /// checks what is listed, so its patterns hide only extra entries.
    ///
    /// # Errors
    /// [`ErrorKind::Argument`](crate::ErrorKind::Argument).
    pub fn exclude(mut self, pattern: &str) -> Result<Self, Error> {
        let (is_negated, pattern) =
            (pattern.starts_with('!'), pattern.strip_prefix('!').unwrap_or(pattern));
        let (is_for_directories, pattern) = (pattern.ends_with('/'), pattern.trim_end_matches('/'));
        let refuse = |why| Err(Cause::BadPattern(why).into());
        if pattern.is_empty() {
            return refuse("it is empty");
        } else if pattern.starts_with("./") {
            return refuse("it starts with ./, where / stands for the directory");
        } else if pattern.contains("[[:") {
            return refuse("named classes of characters are not supported");
        }
        // A pattern with no slash but at its end matches at any depth.
        let (is_anchored, given) =
            (pattern.contains('/'), pattern.strip_prefix('/').unwrap_or(pattern));
        let (mut whole, mut is_escaped) = (String::from("/"), false);
        for character in given.chars() {
            // The matcher would take braces as a choice, which git does not.
            whole.extend((!is_escaped && "{}".contains(character)).then_some('\\'));
            whole.push(character);
            is_escaped = !is_escaped && character == '\\';
        }
        if fast_glob::validate(&whole).is_err() {
            return refuse("a [ is not closed, or a backslash ends it");
        }
        let before_classes = given.bytes().take_while(|&byte| byte != b'[');
        self.exclusions.push(Exclusion {
            needed: byte_set(before_classes.filter(|byte| !b"*?\\/".contains(byte))),
            given: given.into(),
            pattern: whole,
            is_anchored,
            is_negated,
            is_for_directories,
        });
        Ok(self)
    }

    /// Covers `path`, which is relative to the directory, and all below it. Once any is given,
    /// nothing else is covered but the directories above them, and what their links lead to.
    pub fn only(mut self, path: impl AsRef<Path>) -> Self {
        self.cover(spelled(path.as_ref()));
        self
    }

    /// Sets whether the execute bit counts. With `false`, a new list leaves it out and an existing
    /// one is checked without it. With `true`, the list must have it. A set-id bit is always
    /// refused.
    pub fn modes(self, has_modes: bool) -> Self {
        Self { modes: Some(has_modes), ..self }
    }

    /// Sets what becomes of links.
    pub fn links(self, links: Links) -> Self {
        Self { links, ..self }
    }

    /// Covers `path` and all below it.
    pub(super) fn cover(&mut self, path: Vec<u8>) {
        self.pass_through(&path);
        self.only.insert(path);
    }

    /// Covers `path` and the directories above it, but nothing below it.
    pub(super) fn pass_through(&mut self, path: &[u8]) {
        self.on_the_way.extend(self_and_ancestors(path).map(<[u8]>::to_vec));
    }

    pub(super) fn has_exclusions(&self) -> bool {
        !self.exclusions.is_empty()
    }

    /// Whether no [`only`](Self::only) narrows it.
    pub(crate) fn is_whole(&self) -> bool {
        self.only.first().is_none_or(Vec::is_empty)
    }

    /// Whether `path` is at or below one of [`only`](Self::only).
    pub(super) fn covers_all_below(&self, path: &[u8]) -> bool {
        self.is_whole() || self_and_ancestors(path).any(|above| self.only.contains(above))
    }

    /// Whether `path` is at, below or on the way to one of [`only`](Self::only).
    pub(super) fn covers(&self, path: &[u8]) -> bool {
        self.covers_all_below(path) || self.on_the_way.contains(path)
    }

    /// Whether the last pattern that matches `path` itself leaves it out.
    pub(super) fn excludes(&self, path: &[u8], is_directory: bool) -> bool {
        self.has_exclusions()
            && with_slashes(path, |entry| {
                let absent = !byte_set(path.iter().copied());
                let mut possible = self.exclusions.iter().filter(|it| it.needed & absent == 0);
                let last = possible.rfind(|it| it.matches(entry, is_directory));
                last.is_some_and(|it| !it.is_negated)
            })
    }

    /// Whether a new list would have the file at `path`, which is relative to the directory.
    pub(crate) fn lists_file(&self, path: &Path) -> bool {
        let path = spelled(path);
        let mut steps = self_and_ancestors(&path).filter(|step| !step.is_empty());
        self.covers(&path) && !steps.any(|step| self.excludes(step, step.len() < path.len()))
    }

    /// A test of an entry's path, and whether it is a directory, for each pattern that starts with
    /// one of the `spellings` of the directory that it applies to.
    pub(super) fn patterns_starting_with(
        &self,
        spellings: [&Path; 3],
    ) -> impl Iterator<Item = impl Fn(&[u8], bool) -> bool> {
        let spellings = spellings.map(spelled);
        let is_suspect = move |it: &&Exclusion| {
            spellings.iter().map(|own| own.strip_prefix(b"/").unwrap_or(own)).any(|own| {
                !own.is_empty() && matches!(it.given.as_bytes().strip_prefix(own), Some([b'/', ..]))
            })
        };
        self.exclusions.iter().filter(is_suspect).map(|it| {
            |path: &[u8], is_directory| with_slashes(path, |entry| it.matches(entry, is_directory))
        })
    }
}

/// `path`, each directory above it, and the empty path of the top.
fn self_and_ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(b'/', path).filter(|&end| end > 0);
    ends.chain([path.len(), 0]).map(|end| &path[..end])
}

/// `path` as a list spells it, with `/` between names. An absolute path, or one with `..`, keeps
/// that form and so matches no entry.
fn spelled(path: &Path) -> Vec<u8> {
    let names = path.components().filter(|name| *name != Component::CurDir);
    let names = names.map(|name| {
        if name == Component::RootDir { &[] } else { name.as_os_str().as_encoded_bytes() }
    });
    match names.collect::<Vec<_>>().join(&b'/') {
        root if root.is_empty() && path.has_root() => b"/".into(),
        spelled => spelled,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_gitignore() {
        // A path that ends in a slash is a directory.
        for (patterns, excluded, kept) in [
            ("*.log", "a.log d/e/.log a.log/x", "a.logs a.LOG"),
            ("/a", "a a/ a/b", "d/a ab"),
            ("d/a", "d/a d/a/b", "e/d/a"),
            ("d/", "d/ d/a e/d/ e/d/a", "d e/d"),
            ("d/*.o", "d/a.o", "d/e/a.o a.o"),
            ("d/**", "d/a d/e/a", "d/ d"),
            ("d/**/a", "d/a d/e/f/a", "a d/ea"),
            ("**/a", "a d/a", "da"),
            ("?[b-c][^x][!y]", "abcd", "abxd abcy aacd a/cd"),
            ("*.log !keep.log", "a.log", "keep.log d/keep.log"),
            ("!keep.log *.log", "keep.log", "keep"),
            ("d !d/keep", "d/keep", "e/keep"),
            (r"\!a \*", "!a *", "a b"),
            (r"/!a {b,c} \{ a[\]]", "!a {b,c} { a]", "a b c"),
            ("a{b,c}", "a{b,c}", "ab"),
            ("**.log a**b", "x.log d/x.log axb", "a/b"),
        ] {
            let selection =
                patterns.split(' ').try_fold(Selection::new(), Selection::exclude).unwrap();
            let excludes = |path: &str| {
                let entry = path.trim_end_matches('/').as_bytes();
                self_and_ancestors(entry)
                    .filter(|it| !it.is_empty())
                    .any(|it| selection.excludes(it, it.len() < entry.len() || path.ends_with('/')))
            };
            excluded.split(' ').for_each(|path| assert!(excludes(path), "{patterns}: {path}"));
            kept.split(' ').for_each(|path| assert!(!excludes(path), "{patterns}: {path}"));
        }
        for malformed in ["", "!", "/", "[a", "./a", "a[[:digit:]]"] {
            assert!(Selection::new().exclude(malformed).is_err(), "{malformed}");
        }
    }

    #[test]
    fn many_stars_do_not_hang_on_a_long_name() {
        let selection = Selection::new().exclude(&("*a".repeat(20) + "b")).unwrap();
        assert!(
            !selection.excludes(["a".repeat(200), "a".repeat(200)].join("/").as_bytes(), false)
        );
    }

    #[test]
    fn only_covers_what_is_below_and_above() {
        let selection = Selection::new().only(Path::new("./a//b/"));
        let covered = ["a", "a/b", "a/b/c", "a/bc", "a/c", "ab", "b"]
            .map(|it| selection.covers(it.as_bytes()));
        assert_eq!(covered, [true, true, true, false, false, false, false]);
        assert!(Selection::new().only(Path::new(".")).covers(b"a"));
        assert!(!Selection::new().only(Path::new("/")).covers(b"a"));
    }
}
