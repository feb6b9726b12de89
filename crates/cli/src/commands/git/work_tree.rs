//! Keeps keys out of the places that a checkout can change. A commit could otherwise bring the
//! trust file that vouches for it, or publish the secret key.

use std::path::{self, Path, PathBuf};

use super::git;
use crate::failure::{Code, Failure, Outcome};

/// More links than any system follows for one path.
const MAX_LINKS: u32 = 64;

/// The real paths of some work trees.
pub(super) struct WorkTrees(Vec<PathBuf>);

impl WorkTrees {
    /// Every work tree that shares this repository's settings, and that of the project which holds
    /// it as a submodule.
    pub(super) fn all(next_step: &str) -> Outcome<Self> {
        // For a submodule, and with --separate-git-dir, this list has git's own folder instead.
        let listing = git(&[&"worktree", &"list", &"--porcelain"], next_step)?.unwrap_or_default();
        let records = listing.split("\n\n").filter(|record| !record.lines().any(|it| it == "bare"));
        let listed = records.filter_map(|record| record.lines().next()?.strip_prefix("worktree "));
        let listed = listed.filter(|path| Path::new(path).join(".git").exists()).map(String::from);
        let others = ["--show-toplevel", "--show-superproject-working-tree"].map(top_level);
        Ok(Self::of(listed.chain(others.into_iter().flatten())))
    }

    fn of(paths: impl IntoIterator<Item = String>) -> Self {
        Self(paths.into_iter().filter_map(|path| Path::new(&path).canonicalize().ok()).collect())
    }

    /// Refuses the trusted keys at `trust`, a file or a directory, if a checkout could change them.
    pub(super) fn refuse_trust(&self, trust: &Path) -> Outcome {
        let files = trust.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files = files.filter(|path| path.extension() == Some("pub".as_ref()));
        if !self.reaches(trust, &mut 0) && !files.any(|path| self.reaches(&path, &mut 0)) {
            return Ok(());
        }
        let cause =
            "it lies in the work tree, where a commit could bring the keys that vouch for it";
        let next_step = "copy it outside, or into .git, and give -p the copy";
        Err(Failure::at(Code::Usage, trust, cause, next_step))
    }

    pub(super) fn refuse_program(&self, program: &Path) -> Outcome {
        let cause = "this program lies in the work tree, where a commit could replace it";
        match self.reaches(program, &mut 0) {
            true => Err(Failure::at(Code::Usage, program, cause, "install it outside")),
            false => Ok(()),
        }
    }

    pub(super) fn refuse_secret_key(&self, key: &Path) -> Outcome {
        let cause = "the secret key lies in the work tree, where it could be committed";
        match self.reaches(key, &mut 0) {
            true => Err(Failure::at(Code::Usage, key, cause, "move it outside")),
            false => Ok(()),
        }
    }

    /// Whether the way to `path`, through any links, passes something that a checkout can change.
    fn reaches(&self, path: &Path, links: &mut u32) -> bool {
        let Ok(path) = path::absolute(path) else { return true };
        let is_top = path.canonicalize().is_ok_and(|real| self.0.contains(&real));
        (*links == 0 && is_top)
            || path.ancestors().any(|step| {
                let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
                let Some((folder, name)) = folder.zip(step.file_name()) else { return false };
                let real = folder.join(name);
                let mut below = self.0.iter().filter_map(|top| real.strip_prefix(top).ok());
                below.any(|below| below.iter().next().is_some_and(|first| first != ".git"))
                    || real.read_link().is_ok_and(|target| {
                        *links += 1;
                        *links > MAX_LINKS || self.reaches(&folder.join(target), links)
                    })
            })
    }
}

/// What `git rev-parse` prints for this `option`, if anything.
fn top_level(option: &str) -> Option<String> {
    git(&[&"rev-parse", &option], "").ok().flatten().filter(|path| !path.is_empty())
}
