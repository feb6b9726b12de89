//! Work on many files at once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use petrel_sig::files::Input;
use petrel_sig::frontend::text::shown;
use petrel_sig::frontend::{self, with_suffix};

use crate::options::Global;

/// Where the signature of `file` is unless another path is given.
pub(crate) fn signature_path(file: &Path, is_raw: bool) -> PathBuf {
    if is_raw { with_suffix(file, "sig") } else { frontend::signature_path(file) }
}

/// The paths that `argument` stands for. The shells of Windows leave `*` and `?` to the program,
/// and no name there holds either. A pattern that matches nothing stands for itself.
pub(crate) fn matching(argument: &Path) -> Vec<PathBuf> {
    #[cfg(windows)]
    if let Some(pattern) = argument.to_str().filter(|it| it.contains(['*', '?'])) {
        // A bracket is an ordinary letter on Windows.
        let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
        let paths = glob::glob_with(&pattern.replace('[', "[[]"), options).into_iter().flatten();
        let paths: Vec<_> =
            paths.map(|path| path.unwrap_or_else(|error| error.path().into())).collect();
        if !paths.is_empty() {
            return paths;
        }
    }
    vec![argument.into()]
}

/// `files` with each pattern replaced by the files [`matching`] it.
pub(crate) fn expanded(files: &[Input]) -> Vec<Input> {
    files.iter().flat_map(|file| matching(file.path())).map(Input::from_argument).collect()
}

/// Drops from `files` each one that is the signature of another, as a pattern like `dist/*`
/// includes them. A signature for which `wanted` holds is kept.
pub(crate) fn without_signatures<'a>(
    global: &Global,
    files: Vec<&'a Input>,
    is_raw: bool,
    wanted: impl Fn(&Path) -> bool,
) -> Vec<&'a Input> {
    without_companions(
        global,
        files,
        ("signature of", |it: &Path| signature_path(it, is_raw)),
        wanted,
    )
}

/// Drops from `files` each one that is the request for another.
pub(crate) fn without_requests<'a>(global: &Global, files: Vec<&'a Input>) -> Vec<&'a Input> {
    let request_path = |file: &Path| with_suffix(file, crate::commands::request::EXTENSION);
    without_companions(global, files, ("request for", request_path), |_| false)
}

fn without_companions<'a>(
    global: &Global,
    files: Vec<&'a Input>,
    (role, path_beside): (&str, impl Fn(&Path) -> PathBuf),
    wanted: impl Fn(&Path) -> bool,
) -> Vec<&'a Input> {
    let named = files.iter().filter(|file| !file.is_stdin());
    let companions: BTreeSet<_> = named.map(|file| path_beside(file.path())).collect();
    let (passed_over, kept): (Vec<_>, _) = files
        .into_iter()
        .partition(|file| companions.contains(file.path()) && !wanted(file.path()));
    for file in passed_over {
        global.inform(format_args!("Passing over {}, the {role} another file", shown(file.path())));
    }
    kept
}

/// `files` without repeats. A link is a file of its own, since it has a signature of its own.
pub(crate) fn distinct(files: &[Input]) -> Vec<&Input> {
    let mut seen = BTreeSet::new();
    let mut folders = BTreeMap::new();
    let mut place = |path: &Path| {
        let real = || std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let folder = folders.entry(path.parent()?.to_owned()).or_insert_with(real);
        Some(folder.as_ref()?.join(path.file_name()?))
    };
    let is_new = |file: &&Input| {
        seen.insert((file.is_stdin(), place(file.path()).unwrap_or(file.path().into())))
    };
    files.iter().filter(is_new).collect()
}

/// Runs `work` on all cores, and calls `report` on each result in the order of the `items`, as soon
/// as those before it are done.
pub(crate) fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    report: impl FnMut(&T, R) + Send,
) {
    let queue = Mutex::new((0, BTreeMap::new(), report));
    petrel_base::parallel::for_each(items.iter().enumerate(), |(position, item)| {
        let result = work(item);
        let (next, waiting, report) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.insert(position, result);
        while let Some(result) = waiting.remove(next) {
            report(&items[*next], result);
            *next += 1;
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_come_in_order_however_long_each_takes() {
        let items: Vec<u64> = (0..200).collect();
        let slow_if_even = |item: &u64| {
            (0..(item + 1) % 2 * 20).for_each(|_| std::thread::yield_now());
            item * 2
        };
        let mut heard = Vec::new();
        super::in_order(&items, slow_if_even, |item, result| heard.push((*item, result)));
        assert_eq!(heard, items.iter().map(|item| (*item, item * 2)).collect::<Vec<_>>());
    }
}
