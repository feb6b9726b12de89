//! Files are written whole or not at all, and only a signature is ever replaced.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use petrel_sig::files::{self, Access, StagedFile};
use petrel_sig::{PrecomputedKey, PublicKeyFile, SecretKeyFile, SignatureFile, Zeroizing, armour};

use crate::{Failure, Outcome};

/// Reads a key or a signature file, of bounded size.
pub fn read(path: &Path) -> Outcome<Zeroizing<Vec<u8>>> {
    let bytes = File::open(path).and_then(|file| files::read_limited(&file, files::LARGEST_FILE));
    bytes.map(Zeroizing::new).map_err(Failure::io(path))
}

/// Writes a new `.pub` file.
pub fn save_public(key: &PublicKeyFile, path: &Path) -> Outcome {
    create(path, &key.to_text(), Access::Public)
}

/// Writes a new `.vk` file.
pub fn save_precomputed(key: &PrecomputedKey, path: &Path, passphrase: Option<&[u8]>) -> Outcome {
    save_secret(&key.to_file(passphrase)?, path)
}

pub(crate) fn save_secret(key: &SecretKeyFile, path: &Path) -> Outcome {
    create(path, &key.to_text(), Access::Owner)
}

fn create(path: &Path, text: &str, access: Access) -> Outcome {
    require_free(path)?;
    stage(path, text, access)?.create().map_err(Failure::io(path))
}

fn stage(path: &Path, text: &str, access: Access) -> Outcome<StagedFile> {
    StagedFile::new(path, text.as_bytes(), access).map_err(Failure::io(path))
}

/// Fails if anything has this name.
pub(crate) fn require_free(path: &Path) -> Outcome {
    let free = match path.symlink_metadata() {
        Ok(_) => Err(io::Error::new(ErrorKind::AlreadyExists, "it exists, and is not replaced")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    };
    free.map_err(Failure::io(path))
}

/// Fails before a tree is built or an index is spent, if the result could not be written.
pub(crate) fn require_writable(path: &Path) -> Outcome {
    stage(path, "", Access::Owner).map(drop)
}

/// Writes the binary signature file that `sign` gives as text, in place of nothing but another.
pub(crate) fn save_signature(path: &Path, sign: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome {
    let is_signature = |bytes: Zeroizing<Vec<u8>>| {
        armour::decode(&bytes).is_ok_and(|binary| SignatureFile::parse(&binary).is_ok())
    };
    let replaces = path.is_file() && read(path).is_ok_and(is_signature);
    if !replaces {
        require_free(path)?;
    }
    let staged = stage(path, &armour::encode(&sign()?)?, Access::Public)?;
    if replaces { staged.replace() } else { staged.create() }.map_err(Failure::io(path))
}
