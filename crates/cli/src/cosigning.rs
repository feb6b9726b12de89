//! Adding statements to a signature file or a manifest without losing another signer's.

use std::path::Path;

use petrel_sig::files::{self, Access, RewriteLock};
use petrel_sig::{Content, FileKind, Fingerprint, SignatureFile, Statement, Subject, armour};

use crate::failure::{Code, Failure, Outcome};
use crate::output::Output;
use crate::{console, input};

const ELSEWHERE: &str = "put this signature in a file of its own, with -o";

/// An output that is either replaced, or added to while other co-signers wait their turn.
pub(crate) struct Turn<'a> {
    output: &'a Output,
    append: bool,
    /// Held only when appending to a file that exists.
    lock: Option<RewriteLock>,
}

impl<'a> Turn<'a> {
    pub(crate) fn take(output: &'a Output, append: bool) -> Outcome<Self> {
        let append = append && !output.is_stream();
        Ok(Self { output, append, lock: if append { output.lock()? } else { None } })
    }

    /// The file to add to, if there is one.
    pub(crate) fn earlier(&self, limit: u64) -> Outcome<Option<Vec<u8>>> {
        self.lock.as_ref().map(|_| input::read_limited(self.output.path(), limit)).transpose()
    }

    pub(crate) fn write(self, bytes: &[u8]) -> Outcome {
        match self.append && self.lock.is_none() {
            true => self.output.create(bytes),
            false => self.output.write(bytes, Access::Public),
        }
    }
}

/// A well-formed signature file.
pub(crate) struct Signatures {
    binary: Vec<u8>,
    is_armoured: bool,
}

impl Signatures {
    pub(crate) fn read(path: &Path) -> Outcome<Self> {
        Self::parse(path, &input::read(path)?)
    }

    pub(crate) fn earlier(turn: &Turn<'_>) -> Outcome<Option<Self>> {
        let stored = turn.earlier(files::LARGEST_FILE)?;
        stored.map(|bytes| Self::parse(turn.output.path(), &bytes)).transpose()
    }

    fn parse(path: &Path, stored: &[u8]) -> Outcome<Self> {
        input::refuse_manifest(path, stored)?;
        let malformed = |error| Failure::malformed(path, FileKind::Signature, error);
        let binary = armour::decode(stored).map_err(malformed)?;
        SignatureFile::parse(&binary).map_err(malformed)?;
        Ok(Self { is_armoured: binary[..] != *stored, binary: binary.to_vec() })
    }

    pub(crate) fn file(&self) -> SignatureFile<'_> {
        SignatureFile::parse(&self.binary).expect("it was checked when it was read")
    }

    /// Writes `new` after the `earlier` statements. A binary file stays binary.
    pub(crate) fn write(
        turn: Turn<'_>,
        earlier: Option<&Self>,
        new: &[Statement<'_>],
        binary: bool,
    ) -> Outcome {
        let path = turn.output.path();
        let bytes = joined(path, earlier.map(Self::file), new)?;
        if binary || earlier.is_some_and(|earlier| !earlier.is_armoured) {
            return turn.write(&bytes);
        }
        let text = armour::encode(&bytes);
        turn.write(text.map_err(|error| Failure::of(path, error.into()))?.as_bytes())
    }
}

/// The binary signature file for `path`, in which each `new` statement replaces any earlier one of
/// its key and purpose.
pub(crate) fn joined(
    path: &Path,
    earlier: Option<SignatureFile<'_>>,
    new: &[Statement<'_>],
) -> Outcome<Vec<u8>> {
    let join = || {
        let (first, rest) = new.split_at(new.len().min(1));
        let start = match (earlier, first) {
            (Some(earlier), [first]) => earlier.appended(*first),
            _ => SignatureFile::encode(first.iter().copied()),
        };
        rest.iter().try_fold(start?, |file, next| SignatureFile::parse(&file)?.appended(*next))
    };

    join().map_err(|rule| Failure::at(Code::File, path, rule, ELSEWHERE))
}

/// The statements of `file` that stay when `signer` appends one for `purpose`. A full file is
/// refused here, before a stateful key has spent an index on it.
pub(crate) fn kept<'f>(
    path: &Path,
    file: Option<SignatureFile<'f>>,
    signer: Fingerprint,
    purpose: &str,
) -> Outcome<Vec<Statement<'f>>> {
    let Some(file) = file else { return Ok(Vec::new()) };
    let kept: Vec<_> = file
        .statements()
        .filter(|old| (old.signer(), old.purpose()) != (signer, purpose))
        .collect();
    if kept.len() + file.newer_statements() >= SignatureFile::MOST_STATEMENTS {
        return Err(Failure::at(
            Code::File,
            path,
            "it already holds the limit of 64 statements",
            ELSEWHERE,
        ));
    }
    Ok(kept)
}

/// Merging has no keys to tell which of two statements is good, so it never goes back to a lower
/// counter, and says what else it replaces.
pub(crate) fn check_replacing(
    path: &Path,
    earlier: &[Statement<'_>],
    new: &Statement<'_>,
) -> Outcome {
    let mut replaced =
        earlier.iter().filter(|old| (old.signer(), old.purpose()) == (new.signer(), new.purpose()));
    match replaced.next_back() {
        Some(old) if old.counter() > new.counter() => {
            let cause = "it would replace the same key's statement with a higher counter";
            return Err(Failure::at(Code::Invalid, path, cause, "leave it out"));
        }
        Some(old) if old != new => {
            console::warn(format_args!(
                "{} replaces an earlier statement of the same key",
                console::shown(path)
            ));
        }
        _ => {}
    }
    Ok(())
}

pub(crate) fn warn_of_other_digest(path: &Path) {
    console::warn(format_args!(
        "{} has another kind of digest than the statements that it joins, so only their lengths were compared",
        console::shown(path)
    ));
}

/// Whether `statement` could be about this `subject` and `content`.
pub(crate) fn agrees(statement: &Statement<'_>, subject: Subject, content: &Content) -> bool {
    statement.subject() == subject && !statement.contradicts(content)
}

/// The statements of the files at `paths`, all of which this release must be able to carry over.
pub(crate) fn read_all(paths: &[impl AsRef<Path>]) -> Outcome<Vec<Signatures>> {
    if paths.len() > SignatureFile::MOST_STATEMENTS {
        let cause = "a signature file holds at most 64 statements";
        return Err(Failure::usage(cause, "merge fewer files"));
    }
    let read = |path: &Path| {
        let signatures = Signatures::read(path)?;
        if signatures.file().newer_statements() > 0 {
            let cause = "it holds a statement of an unknown version";
            return Err(Failure::at(Code::File, path, cause, "try a newer Petrel"));
        }
        Ok(signatures)
    };
    paths.iter().map(|path| read(path.as_ref())).collect()
}

pub(crate) fn warn_of_replacing(path: &Path) {
    let path = console::shown(path);
    console::warn(format_args!(
        "replacing another key's statement in {path}; --append would keep it"
    ));
}
