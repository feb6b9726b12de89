//! Writing files without losing a key or an input.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use petrel_sig::files::{self, Access, RewriteLock, StagedFile};
use petrel_sig::{FileKind, Scheme, Zeroizing, armour};

use crate::console;
use crate::failure::{Code, Failure, Outcome};
use crate::input::{is_dash, names_descriptor, starts_as_manifest};

/// The files that a command reads, by their real paths.
pub(crate) struct Inputs(BTreeSet<PathBuf>);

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
        let output = Output { is_key: true, ..self.output(path, force)? };
        if !force && !output.is_stream && path.symlink_metadata().is_ok() {
            return Err(exists(path));
        }
        Ok(output)
    }

    /// A place for a `product`. It replaces an earlier one of its kind, other files only if `force`d
    /// to, and never a key.
    pub(crate) fn output_for(&self, product: Product, path: &Path, force: bool) -> Outcome<Output> {
        let output = self.output(path, true)?;
        let refusal = |cause, next_step| Err(Failure::at(Code::File, path, cause, next_step));
        let name = product.name();
        match if output.is_stream { Occupant::Replaceable } else { Occupant::of(path, product) } {
            Occupant::Key => refusal(
                format!("it may be a key, and a {name} never replaces one"),
                "choose another path with -o",
            ),
            Occupant::Other if !force => refusal(
                format!("it exists, and is not a {name}"),
                "choose another path with -o, or pass --force to replace it",
            ),
            _ => Ok(output),
        }
    }

    fn output(&self, path: &Path, replace: bool) -> Outcome<Output> {
        let path = if names_descriptor(path, "stdout", 1) { Path::new("-") } else { path };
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
        Ok(Output { path: path.to_owned(), is_stream, replace, is_key: false })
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

/// A file that is no key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Product {
    /// A bare signature is known by its extension or its `raw_length`.
    Signature {
        raw_length: Option<usize>,
    },
    Manifest,
    Request,
    Picture,
}

impl Product {
    fn name(self) -> &'static str {
        match self {
            Self::Signature { .. } => "signature",
            Self::Manifest => "manifest",
            Self::Request => "request",
            Self::Picture => "picture",
        }
    }
}

/// What an output would replace.
enum Occupant {
    /// Nothing, an empty file or an earlier product of the same kind.
    Replaceable,
    /// Damaged keys, other programs' keys and unreadable files count too.
    Key,
    Other,
}

impl Occupant {
    fn of(path: &Path, product: Product) -> Self {
        let replaceable_if = |is_alike| if is_alike { Self::Replaceable } else { Self::Other };
        if starts_as_manifest(path) {
            return replaceable_if(product == Product::Manifest);
        }
        let bytes = match File::open(path)
            .and_then(|file| files::read_limited(&file, files::LARGEST_FILE))
        {
            Ok(bytes) => Zeroizing::new(bytes),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Self::Key,

            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                ) =>
            {
                return Self::Replaceable;
            }
            Err(_) => return Self::Other,
        };
        let has_extension = |any: &[&str]| {
            path.extension().is_some_and(|own| any.iter().any(|known| own == *known))
        };
        match armour::decode(&bytes).and_then(|binary| FileKind::of(&binary)) {
            Ok(FileKind::Signature) => replaceable_if(matches!(product, Product::Signature { .. })),
            Ok(FileKind::Request) => replaceable_if(product == Product::Request),
            Ok(_) => Self::Key,
            Err(_)
                if has_extension(&["key", "pub", "vk"])
                    || bytes.windows(8).any(|text| text == b"KEY-----") =>
            {
                Self::Key
            }
            Err(_) => replaceable_if(match product {
                _ if bytes.is_empty() => true,
                Product::Signature { raw_length } => {
                    has_extension(&["pqsig", "sig"]) || Some(bytes.len()) == raw_length
                }
                Product::Picture => has_extension(&["svg"]),
                Product::Manifest | Product::Request => false,
            }),
        }
    }
}

/// A path that has passed the checks of [`Inputs`].
pub(crate) struct Output {
    path: PathBuf,
    /// Standard output, a pipe or a device, which is written to and never replaced.
    is_stream: bool,
    replace: bool,
    is_key: bool,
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

    /// Writes a public file, unless one has appeared meanwhile.
    pub(crate) fn create(&self, bytes: &[u8]) -> Outcome {
        self.stage(bytes, Access::Public)?.create().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Failure::at(Code::File, &self.path, "it appeared meanwhile", "try again")
            }
            _ => Failure::writing(&self.path, &error),
        })
    }

    /// Refuses now what would otherwise fail after a key of `scheme` has signed.
    pub(crate) fn check_for_signing(&self, scheme: Scheme, append: bool) -> Outcome {
        if append && self.is_stream {
            return Err(Failure::usage("--append needs a file to add to", "name it with -o"));
        }
        if scheme.is_stateful() { self.probe() } else { Ok(()) }
    }

    /// Sees that a file can be written here, before something irreversible depends on that.
    pub(crate) fn probe(&self) -> Outcome {
        if self.is_stream { Ok(()) } else { self.stage(b"", Access::Owner).map(drop) }
    }

    pub(crate) fn stage(&self, bytes: &[u8], access: Access) -> Outcome<StagedFile> {
        StagedFile::new(&self.path, bytes, access)
            .map_err(|error| Failure::writing(&self.path, &error))
    }

    /// Waits for whoever else is rewriting the file, such as a stateful signer, if it exists.
    pub(crate) fn lock(&self) -> Outcome<Option<RewriteLock>> {
        match RewriteLock::acquire(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map(Some).map_err(|error| Failure::writing(&self.path, &error)),
        }
    }

    pub(crate) fn commit(&self, staged: StagedFile) -> Outcome {
        let _lock = if self.replace && self.is_key { self.lock()? } else { None };
        let result = if self.replace { staged.replace() } else { staged.create() };
        result.map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => exists(&self.path),
            _ => Failure::writing(&self.path, &error),
        })
    }
}
