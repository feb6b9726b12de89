//! What the C and the Python binding share: keys that live in files, and failures by their cause.
//! This is no public interface.
#![forbid(unsafe_code)]

mod failure;
mod signer;
mod storage;
mod verifier;

use std::fs::File;
use std::path::{Path, PathBuf};

use petrel_sig::{Content, Hasher};

pub use failure::{Cause, Failure, Outcome};
pub use signer::Signer;
pub use storage::{read, save_precomputed, save_public};
pub use verifier::{Verifier, policy, raw_verdict, verify};

/// What a statement is about.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// Bytes in memory.
    Bytes(&'a [u8]),
    /// A file of any size, which is read in pieces.
    File(&'a Path),
}

impl Subject<'_> {
    fn hash(self, mut hasher: Hasher) -> Outcome<Content> {
        match self {
            Self::Bytes(bytes) => {
                hasher.update(bytes);
                Ok(hasher.finish())
            }
            Self::File(path) => File::open(path)
                .and_then(|file| hasher.read_file(&file, |_| ()))
                .map_err(Failure::io(path)),
        }
    }
}

/// The `chosen` path, or else `file` and `.pqsig`, as for the command.
pub fn signature_path(file: &Path, chosen: Option<&Path>) -> PathBuf {
    let beside = || {
        let mut name = file.as_os_str().to_owned();
        name.push(".pqsig");
        name.into()
    };
    chosen.map_or_else(beside, Path::to_path_buf)
}
