//! Writing files without losing a key or an input.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use petrel_sig::files::{self, Access, StagedFile};
use petrel_sig::{FileKind, Zeroizing, armour};

use crate::console;
use crate::failure::{Code, Failure, Outcome};
use crate::input::is_dash;

/// The files that a command reads, by their real paths.
pub(crate) struct Inputs(HashSet<PathBuf>);

impl Inputs {
    pub(crate) fn new(paths: &[&Path]) -> Outcome<Self> {
        crate::input::stdin_at_most_once(paths)?;
        let real = |path: &&Path| {
            fs::canonicalize(if is_dash(path) { Path::new("/dev/stdin") } else { path }).ok()
        };
        Ok(Self(paths.iter().filter_map(real).collect()))
    }

    /// A place for a key, which replaces a file only if `force`d to.
    pub(crate) fn key_output(&self, path: &Path, force: bool) -> Outcome<Output> {
        let output = self.output(path, force)?;
        if !force && !output.is_stream && path.symlink_metadata().is_ok() {
            return Err(exists(path));
        }
        Ok(output)
    }

    /// A place for a signature, which replaces anything but a key.
    pub(crate) fn signature_output(&self, path: &Path) -> Outcome<Output> {
        let output = self.output(path, true)?;
        if !output.is_stream && may_be_key(path) {
            let cause = "it may be a key, and a signature never replaces one";
            return Err(Failure::at(Code::File, path, cause, "choose another path with -o"));
        }
        Ok(output)
    }

    fn output(&self, path: &Path, replace: bool) -> Outcome<Output> {
        let kind = path.metadata().ok().filter(|_| !is_dash(path)).map(|data| data.file_type());
        if kind.is_some_and(|kind| kind.is_dir()) {
            return Err(Failure::at(Code::File, path, "it is a directory", "name a file with -o"));
        }
        let is_stream = is_dash(path) || kind.is_some_and(|kind| !kind.is_file());
        if !is_stream && fs::canonicalize(path).is_ok_and(|real| self.0.contains(&real)) {
            let next_step = "choose another output, or leave it out of the inputs";
            return Err(Failure::at(
                Code::Usage,
                path,
                "it is both an input and an output",
                next_step,
            ));
        }
        Ok(Output { path: path.to_owned(), is_stream, replace })
    }
}

fn exists(path: &Path) -> Failure {
    Failure::at(
        Code::File,
        path,
        "it already exists",
        "choose another name, or pass --force to replace it for good",
    )
}

/// Errs towards yes: damaged keys, other programs' keys and unreadable files count.
fn may_be_key(path: &Path) -> bool {
    let bytes =
        match File::open(path).and_then(|file| files::read_limited(&file, files::LARGEST_FILE)) {
            Ok(bytes) => Zeroizing::new(bytes),
            Err(error) => return error.kind() == ErrorKind::PermissionDenied,
        };
    match armour::decode(&bytes).and_then(|binary| FileKind::of(&binary)) {
        Ok(kind) => kind != FileKind::Signature,
        Err(_) => {
            let extension = path.extension().unwrap_or_default();
            ["key", "pub", "vk"].iter().any(|known| extension == *known)
                || bytes.windows(8).any(|window| window == b"KEY-----")
        }
    }
}

/// A path that has passed the checks of [`Inputs`].
pub(crate) struct Output {
    path: PathBuf,
    /// Standard output, a pipe or a device, which is written to and never replaced.
    is_stream: bool,
    replace: bool,
}

impl Output {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.is_stream
    }

    pub(crate) fn write(&self, bytes: &[u8], access: Access) -> Outcome {
        if is_dash(&self.path) {
            console::to_stdout(bytes)
        } else if self.is_stream {
            let written = File::options()
                .write(true)
                .open(&self.path)
                .and_then(|mut file| file.write_all(bytes));
            written.map_err(|error| Failure::writing(&self.path, &error))
        } else {
            self.commit(self.stage(bytes, access)?)
        }
    }

    pub(crate) fn stage(&self, bytes: &[u8], access: Access) -> Outcome<StagedFile> {
        StagedFile::new(&self.path, bytes, access)
            .map_err(|error| Failure::writing(&self.path, &error))
    }

    pub(crate) fn commit(&self, staged: StagedFile) -> Outcome {
        let result = if self.replace { staged.replace() } else { staged.create() };
        result.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => exists(&self.path),
            _ => Failure::writing(&self.path, &error),
        })
    }
}
