//! Merges signature files that were made separately. Merging has no keys, so it verifies nothing.

use std::path::Path;
use std::vec::Vec;

use petrel_core::{SignatureFile, Statement, Subject};

use super::file::Stored;
use super::intent::Intent;
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, interruptible};
use crate::formats::MAX_FILE_BYTES;
use crate::manifest::{Listing, Selection, SignedManifest};
use crate::observer::Observer;
use crate::schemes::Scheme;
use crate::signatures::{Signatures, is_about};
use crate::trust::SignatureOrManifest;

/// Adds the signature files `inputs`, all about one file, to `output`, which is made if need be.
/// The result is in the binary form if `is_binary`, or if `output` was.
///
/// # Errors
/// If a file cannot be read or written, or as [`Signatures::merge`].
pub fn merge_files(
    inputs: &[Input],
    output: &Output,
    is_binary: bool,
    observer: &dyn Observer,
) -> Result<(), Error> {
    if is_binary {
        output.check_binary()?;
    }
    let (output, files) = (output.appending_unless_stream()?, read_all(inputs, observer)?);
    require(&files, Cause::AboutDirectory, |statement| statement.subject() == Subject::File)?;
    output.update(observer, |stored| {
        let stored = Stored::parse(stored, &output)?;
        let all = merged(stored.signatures.clone(), &files, observer)?;
        stored.encoder(is_binary, &output)?(all)
    })
}

/// Adds the signature files `inputs`, which answer requests for `directory`, to the manifest at
/// `output`, which is made if need be. The `selection` is that of the requests.
///
/// # Errors
/// As [`merge_files`], and if the directory differs from the list or from what was signed.
pub fn merge_into_manifest(
    directory: impl AsRef<Path>,
    selection: &Selection,
    inputs: &[Input],
    output: &Output,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let (output, files) = (output.appending_unless_stream()?, read_all(inputs, observer)?);
    let listing = Listing::for_output(directory.as_ref(), &output, selection)?;
    // A request uses one algorithm for the files' digests and for the list's, so a statement tells
    // which to list the directory with.
    let mut statements = files.iter().flat_map(|(_, file)| file.file().statements());
    let digest = statements.find_map(|statement| statement.digest_algorithm());
    let digest = digest.unwrap_or(Scheme::default().digest());
    let earlier = output.earlier()?.map(|stored| listing.parse(&stored)).transpose()?;
    let mut list = listing.list(earlier.as_ref(), digest)?;
    drop(earlier);
    output.update(observer, |stored| {
        let earlier = stored.map(|stored| listing.parse(stored)).transpose()?;
        if let Some(earlier) = earlier.as_ref().filter(|earlier| !earlier.lists(&list)) {
            list = interruptible(|| listing.list(Some(earlier), digest))?;
        }
        let earlier = earlier.map(|earlier| earlier.signatures().clone());
        let content = list.content();
        require(&files, Cause::OtherList, |new| is_about(new, Subject::Directory, &content))?;
        listing.to_text(&list, &merged(earlier, &files, observer)?)
    })
}

/// Adds `inputs` to the manifest at `output`, without its directory. Each is a copy of that manifest,
/// or a signature file that answers a request to co-sign it. `output` is made if one is a copy.
///
/// # Errors
/// As [`merge_files`], and if a list or a statement is about another directory.
pub fn merge_manifests(
    inputs: &[Input],
    output: &Output,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let (output, mut first) = (output.appending_unless_stream()?, None::<SignedManifest>);
    let files = read_each(inputs, |input| match SignatureOrManifest::open(input, observer)? {
        SignatureOrManifest::Signature(signatures) => Ok(signatures),
        SignatureOrManifest::Manifest(copy) => {
            let signatures = copy.signatures().clone();
            first.get_or_insert(copy);
            Ok(signatures)
        }
    })?;
    output.update(observer, |stored| {
        let stored = stored.map(SignedManifest::parse).transpose().map_err(at(output.path()))?;
        let base = stored.as_ref().or(first.as_ref()).ok_or(Cause::OtherList)?;
        let list = base.unverified_list().map_err(at(output.path()))?;
        let content = list.content();
        require(&files, Cause::OtherList, |new| is_about(new, Subject::Directory, &content))?;
        let all = merged(stored.map(|stored| stored.signatures().clone()), &files, observer)?;
        Ok(SignedManifest::new(&list, all)
            .ok_or_else(|| Cause::TooLarge.at(output.path()))?
            .to_text())
    })
}

type Files<'a> = [(&'a Path, Signatures)];

fn read_all<'a>(
    inputs: &'a [Input],
    observer: &dyn Observer,
) -> Result<Vec<(&'a Path, Signatures)>, Error> {
    read_each(inputs, |input| Signatures::open(input, observer))
}

/// Calls `open` on the files to merge. It fails once they exceed the limits of one signature file, which
/// bounds the memory used.
fn read_each<'a>(
    inputs: &'a [Input],
    mut open: impl FnMut(&Input) -> Result<Signatures, Error>,
) -> Result<Vec<(&'a Path, Signatures)>, Error> {
    if !(1..=SignatureFile::MAX_STATEMENTS).contains(&inputs.len()) {
        return Err(Cause::TooManyFiles.into());
    }
    let mut total = 0;
    let read = |input: &'a Input| {
        let signatures = open(input)?;
        total += signatures.as_binary().len() as u64;
        let refusal = match signatures.file().newer_statements() {
            0 if total <= MAX_FILE_BYTES => return Ok((input.path(), signatures)),
            0 => Cause::TooLarge,
            _ => Cause::NewerStatement,
        };
        Err(refusal.at(input.path()))
    };
    inputs.iter().map(read).collect()
}

/// Refuses the first file with a statement that does not meet `rule`.
fn require(
    files: &Files<'_>,
    refusal: Cause,
    rule: impl Fn(&Statement<'_>) -> bool,
) -> Result<(), Error> {
    let breach = files.iter().find(|(_, file)| !file.file().statements().all(|it| rule(&it)));
    breach.map_or(Ok(()), |(path, _)| Err(refusal.at(path)))
}

fn merged(
    mut all: Option<Signatures>,
    files: &Files<'_>,
    observer: &dyn Observer,
) -> Result<Signatures, Error> {
    for &(path, ref file) in files {
        let first = file.file().statements().next().ok_or(Cause::NewerStatement)?;
        let all = match &mut all {
            Some(all) => all,
            none => none.insert(Signatures::new([first])?),
        };
        all.merge(file).map_err(at(path))?;
        Intent::chosen(first.claims()).compare(all.file(), Some(first.signer()), path, observer)?;
    }
    Ok(all.ok_or(Cause::TooManyFiles)?)
}
