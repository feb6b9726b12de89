//! Passphrases come from a file, a variable or a prompt, in that order, and never from an argument.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::{SecretKeyFile, Zeroizing};

use crate::console::shown;
use crate::failure::{Code, Failure, Outcome};
use crate::input;

const VARIABLE: &str = "PETREL_PASSPHRASE";
const NEW_VARIABLE: &str = "PETREL_NEW_PASSPHRASE";
const LONGEST_FILE: u64 = 4096;

/// A passphrase, or the absence of one.
pub(crate) struct Passphrase(Option<Zeroizing<Vec<u8>>>);

impl Passphrase {
    const NONE: Self = Self(None);

    /// Drops one line ending, whatever the source.
    fn new(bytes: Vec<u8>) -> Self {
        let mut bytes = Zeroizing::new(bytes);
        if bytes.pop_if(|byte| *byte == b'\n').is_some() {
            bytes.pop_if(|byte| *byte == b'\r');
        }
        Self(Some(bytes))
    }

    /// An editor's byte order mark is no part of what the user would type.
    fn from_file(path: &Path) -> Outcome<Self> {
        let bytes = Zeroizing::new(input::read_limited(path, LONGEST_FILE)?);
        if matches!(bytes[..], [0xff, 0xfe, _, 0, ..] | [0xfe, 0xff, 0, ..]) {
            return Err(Failure::at(Code::File, path, "it is UTF-16 text", "save it as UTF-8"));
        }
        Ok(Self::new(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec()))
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        self.0.as_ref().map(|bytes| &bytes[..])
    }

    /// From `file` or else `variable`, if either is there.
    fn stored(file: Option<&Path>, variable: &str) -> Outcome<Option<Self>> {
        Ok(match file {
            Some(path) => Some(Self::from_file(path)?),
            None => std::env::var_os(variable).map(|value| Self::new(value.into_encoded_bytes())),
        })
    }

    /// Asks on the terminal, and fails at once if there is none.
    fn prompted(key: &Path, question: &str, next_step: &str) -> Outcome<Self> {
        let cause = "a passphrase is needed, and there is no terminal to ask on";
        let no_terminal = || Failure::at(Code::KeyUnusable, key, cause, next_step);
        if !io::stderr().is_terminal() && !io::stdin().is_terminal() {
            return Err(no_terminal());
        }
        let typed = rpassword::prompt_password(format!("{question} for {}: ", shown(key)));
        Ok(Self::new(typed.map_err(|_| no_terminal())?.into_bytes()))
    }

    /// The passphrase to put on `key`: the `stored` one, or else one typed twice.
    fn chosen(key: &Path, stored: Option<Self>, next_step: &str) -> Outcome<Self> {
        let refuse = |cause| Err(Failure::at(Code::KeyUnusable, key, cause, next_step));
        let is_typed = stored.is_none();
        let first = stored.map_or_else(|| Self::prompted(key, "New passphrase", next_step), Ok)?;
        if first.bytes() == Some(b"") {
            return refuse("the passphrase is empty");
        }
        if is_typed && Self::prompted(key, "The same again", next_step)?.bytes() != first.bytes() {
            return refuse("the two passphrases differ");
        }
        Ok(first)
    }
}

/// The passphrase of a key that a command opens.
#[derive(Args)]
pub(crate) struct Existing {
    /// Read the passphrase from this file, instead of PETREL_PASSPHRASE or a prompt
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

impl Existing {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.passphrase_file.as_deref()
    }

    pub(crate) fn read(&self, path: &Path, key: &SecretKeyFile) -> Outcome<Passphrase> {
        if !key.is_encrypted() {
            return Ok(Passphrase::NONE);
        }
        let prompt = || {
            Passphrase::prompted(path, "Passphrase", "use --passphrase-file or PETREL_PASSPHRASE")
        };
        Passphrase::stored(self.file(), VARIABLE)?.map_or_else(prompt, Ok)
    }
}

/// The passphrase of a key that a command writes.
#[derive(Args)]
pub(crate) struct New {
    #[command(flatten)]
    source: Existing,
    /// Store the secret key unencrypted
    #[arg(long, conflicts_with = "passphrase_file")]
    no_passphrase: bool,
}

impl New {
    pub(crate) fn file(&self) -> Option<&Path> {
        self.source.file()
    }

    pub(crate) fn read(&self, key: &Path) -> Outcome<Passphrase> {
        if self.no_passphrase {
            return Ok(Passphrase::NONE);
        }
        let next_step =
            "give one by --passphrase-file or PETREL_PASSPHRASE, or pass --no-passphrase";
        Passphrase::chosen(key, Passphrase::stored(self.file(), VARIABLE)?, next_step)
    }
}

/// The passphrases of a command that opens one key and writes another.
#[derive(Args)]
pub(crate) struct OldAndNew {
    #[command(flatten)]
    pub(crate) old: Existing,
    /// Read the new passphrase from this file, instead of PETREL_NEW_PASSPHRASE
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
    /// Store the key unencrypted
    #[arg(long, conflicts_with = "new_passphrase_file")]
    no_passphrase: bool,
}

impl OldAndNew {
    const NEXT_STEP: &str = "give the new one by --new-passphrase-file or PETREL_NEW_PASSPHRASE, or pass --no-passphrase";

    pub(crate) fn files(&self) -> Vec<&Path> {
        self.old.file().into_iter().chain(self.new_passphrase_file.as_deref()).collect()
    }

    /// The new passphrase, if the options or the environment settle it.
    pub(crate) fn given(&self, path: &Path, key: &SecretKeyFile) -> Outcome<Option<Passphrase>> {
        if self.no_passphrase {
            return Ok(Some(Passphrase::NONE));
        }
        let mut stored = Passphrase::stored(self.new_passphrase_file.as_deref(), NEW_VARIABLE)?;
        // A key without a passphrase has no other use for the usual sources.
        if stored.is_none() && !key.is_encrypted() {
            stored = Passphrase::stored(self.old.file(), VARIABLE)?;
        }
        stored.map(|stored| Passphrase::chosen(path, Some(stored), Self::NEXT_STEP)).transpose()
    }

    pub(crate) fn given_or_typed(&self, path: &Path, key: &SecretKeyFile) -> Outcome<Passphrase> {
        self.given(path, key)?.map_or_else(|| Passphrase::chosen(path, None, Self::NEXT_STEP), Ok)
    }
}
