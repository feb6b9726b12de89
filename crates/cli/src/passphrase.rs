//! Passphrases come from a file, a variable or a prompt, in that order, and never from an argument.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::{SecretKeyFile, Zeroizing};

use crate::console::shown;
use crate::failure::{Code, Failure, Outcome};
use crate::input;

pub(crate) const VARIABLE: &str = "PETREL_PASSPHRASE";
const LONGEST_FILE: u64 = 4096;

/// A passphrase, or the absence of one.
pub(crate) struct Passphrase(Option<Zeroizing<Vec<u8>>>);

impl Passphrase {
    pub(crate) const NONE: Self = Self(None);

    /// Drops one line ending, whatever the source.
    fn new(bytes: Vec<u8>) -> Self {
        let mut bytes = Zeroizing::new(bytes);
        if bytes.pop_if(|byte| *byte == b'\n').is_some() {
            bytes.pop_if(|byte| *byte == b'\r');
        }
        Self(Some(bytes))
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        self.0.as_ref().map(|bytes| &bytes[..])
    }

    /// From `file` or else `variable`, if either is there.
    pub(crate) fn stored(file: Option<&Path>, variable: &str) -> Outcome<Option<Self>> {
        Ok(match file {
            Some(path) => Some(Self::new(input::read_limited(path, LONGEST_FILE)?)),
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
    pub(crate) fn chosen(key: &Path, stored: Option<Self>, next_step: &str) -> Outcome<Self> {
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
