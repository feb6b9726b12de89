//! Passphrases come from a file, a variable, a program or a prompt, in that order, and never from
//! an argument.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::OnceLock;

use clap::Args;
use petrel_sig::files::Input;
use petrel_sig::frontend::text::shown;
use petrel_sig::{LockedKey, Unattended, Zeroizing};

use crate::askpass::Askpass;
use crate::failure::{Code, Failure, Outcome};
use crate::values::input;
use crate::{console, terminal};

const VARIABLE: &str = "PETREL_PASSPHRASE";
const NEW_VARIABLE: &str = "PETREL_NEW_PASSPHRASE";
const PROGRAM_VARIABLE: &str = "PETREL_ASKPASS";
const NO_SOURCE: &str =
    "use --passphrase-file or PETREL_PASSPHRASE, or name a program in PETREL_ASKPASS";
const MAX_FILE_BYTES: u64 = 4096;
const TRIES_AT_A_PROMPT: u32 = 3;

type Bytes = Zeroizing<Vec<u8>>;

/// The passphrase to put on a key, or the choice to have none.
pub(crate) struct Chosen(Option<Bytes>);

impl Chosen {
    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        self.0.as_ref().map(|bytes| &bytes[..])
    }

    /// The passphrase for `key`: the `stored` one, or else one that the `program` or the terminal
    /// gives twice.
    fn new(
        key: &Path,
        stored: Option<Bytes>,
        program: Option<&Askpass>,
        next_step: &str,
    ) -> Outcome<Self> {
        let refuse = |cause| Err(Failure::at(Code::KeyUnusable, key, cause, next_step));
        let is_typed = stored.is_none();
        let first = stored.map_or_else(|| asked(key, "New passphrase", program, next_step), Ok)?;
        refuse_utf_16(key, &first)?;
        if first.is_empty() {
            return refuse("the passphrase is empty");
        }
        if first.iter().any(|byte| b"\r\n".contains(byte)) {
            let cause = "the passphrase has a line break in it, so it could never be typed";
            return Err(Failure::at(
                Code::File,
                key,
                cause,
                "keep it on one line, with no blank line after it",
            ));
        }
        if is_typed && asked(key, "The same again", program, next_step)? != first {
            return refuse("the two passphrases differ");
        }
        Ok(Self(Some(first)))
    }
}

/// Drops one final line ending, which is not part of the passphrase, whatever its source.
fn without_line_ending(mut bytes: Bytes) -> Bytes {
    if bytes.pop_if(|byte| *byte == b'\n').is_some() {
        bytes.pop_if(|byte| *byte == b'\r');
    }
    bytes
}

/// Reads a small secret file. Errors do not show its name, since the user may have given the secret
/// itself in place of a path.
pub(crate) fn read_secret(file: &Input, role: &str) -> Outcome<Bytes> {
    file.read(MAX_FILE_BYTES, &Unattended(None)).map_err(|error| Failure {
        cause: format!("{role}: {}", error.cause()),
        ..Failure::of(&error)
    })
}

/// From `file` or else `variable`, if either is there.
fn stored(file: Option<&Input>, variable: &str) -> Outcome<Option<Bytes>> {
    let bytes = match file {
        None => std::env::var_os(variable).map(|value| value.into_encoded_bytes()),
        Some(file) => {
            let bytes = read_secret(file, "the passphrase file")?;
            // An editor's byte order mark is no part of what the user would type.
            Some(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
        }
    };
    Ok(bytes.map(|bytes| without_line_ending(bytes.into())))
}

/// The answer of the `program`, or else of the terminal. Under git with no terminal, git's and
/// OpenSSH's programs serve.
fn asked(key: &Path, question: &str, program: Option<&Askpass>, next_step: &str) -> Outcome<Bytes> {
    let refuse = |cause| Err(Failure::at(Code::KeyUnusable, key, cause, next_step));
    let line = match program {
        Some(program) => program.ask(question, key),
        None => {
            terminal::ask_hidden(&format!("{question} for {}: ", shown(key))).or_else(|error| {
                match Askpass::named_by(&["GIT_ASKPASS", "SSH_ASKPASS"]) {
                    _ if error.kind() == ErrorKind::UnexpectedEof => {
                        refuse("no passphrase was typed")
                    }
                    Some(program) if terminal::is_under_git() => program.ask(question, key),
                    _ => refuse("a passphrase is needed, and there is no terminal to ask on"),
                }
            })
        }
    };
    line.map(without_line_ending)
}

/// Refuses a passphrase that starts with a UTF-16 byte order mark, since nobody could type those
/// bytes at a prompt.
fn refuse_utf_16(key: &Path, passphrase: &[u8]) -> Outcome {
    match passphrase {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let cause = "the passphrase is UTF-16 text, as PowerShell's > writes";
            Err(Failure::at(Code::File, key, cause, "save it as UTF-8"))
        }
        _ => Ok(()),
    }
}

/// The failure for a wrong passphrase, with remarks on blanks and non-ASCII letters, which are
/// easily overlooked.
fn wrong(key: &Path, passphrase: &[u8]) -> Failure {
    let remarks = [
        (passphrase.trim_ascii() != passphrase, "; it starts or ends with a blank"),
        (
            !passphrase.is_ascii(),
            "; it has non-ASCII letters, whose bytes depend on the encoding and the keyboard",
        ),
    ];
    let remarks: String =
        remarks.iter().filter(|(applies, _)| *applies).map(|(_, text)| *text).collect();
    let next_step =
        "type it at the prompt, or use --passphrase-file, PETREL_PASSPHRASE or PETREL_ASKPASS";
    Failure::at(Code::KeyUnusable, key, format_args!("the passphrase is wrong{remarks}"), next_step)
}

/// The passphrases that have been tried on one key.
#[derive(Default)]
pub(crate) struct Attempts {
    /// The last passphrase that was given, and whether it has also been tried as release 0.1.0
    /// would have read it.
    last: Option<(Bytes, bool)>,
    prompts: u32,
}

// The passphrase of a key that a command opens.
#[derive(Args, Default)]
pub(crate) struct Existing {
    /// Read the passphrase from this file, instead of PETREL_PASSPHRASE, PETREL_ASKPASS or a prompt
    #[arg(long, value_name = "FILE", value_parser = input())]
    passphrase_file: Option<Input>,
    #[arg(skip)]
    stored_answer: OnceLock<Outcome<Option<Bytes>>>,
}

impl Existing {
    pub(crate) fn file(&self) -> Option<&Input> {
        self.passphrase_file.as_ref()
    }

    /// The answer to a `question` from the program of a linked `key`. After a wrong answer only the
    /// terminal is asked, since a token counts each wrong PIN.
    pub(crate) fn answer(&self, key: &Path, question: &str, earlier: u32) -> Outcome<Bytes> {
        // The file may be a pipe, which can be read only once.
        let stored = self.stored_answer.get_or_init(|| stored(self.file(), VARIABLE)).clone()?;
        let program = Askpass::named_by(&[PROGRAM_VARIABLE]);
        if earlier > 0 && (stored.is_some() || program.is_some() || terminal::is_under_git()) {
            let cause = format_args!("{question} after it was answered wrongly");
            let next_step =
                "check the PIN or passphrase, and type it at the prompt of `petrel sign`";
            return Err(Failure::at(Code::KeyUnusable, key, cause, next_step));
        }
        let answer =
            stored.map_or_else(|| asked(key, question, program.as_ref(), NO_SOURCE), Ok)?;
        refuse_utf_16(key, &answer).map(|()| answer)
    }

    /// The next passphrase to try on `key`, after the `attempts` that were wrong.
    pub(crate) fn next(&self, key: &Path, attempts: &mut Attempts) -> Outcome<Bytes> {
        let next = match &mut attempts.last {
            None => stored(self.file(), VARIABLE)?,
            Some((last, _)) if attempts.prompts == 0 => {
                return refuse_utf_16(key, last).and(Err(wrong(key, last)));
            }
            Some((last, has_tried_both)) => {
                if !std::mem::replace(has_tried_both, true)
                    && let Some(mangled) = terminal::as_read_by_0_1_0(last)
                {
                    return Ok(mangled);
                }
                if attempts.prompts == TRIES_AT_A_PROMPT {
                    return Err(wrong(key, last));
                }
                console::to_stderr(wrong(key, last).cause);
                None
            }
        };
        attempts.prompts += u32::from(next.is_none());
        let program = Askpass::named_by(&[PROGRAM_VARIABLE]);
        let prompt = || asked(key, "Passphrase", program.as_ref(), NO_SOURCE);
        Ok(attempts.last.insert((next.map_or_else(prompt, Ok)?, false)).0.clone())
    }
}

// The passphrase of a key that a command writes.
#[derive(Args)]
pub(crate) struct New {
    #[command(flatten)]
    source: Existing,
    /// Store the secret key unencrypted
    #[arg(long, conflicts_with = "passphrase_file")]
    no_passphrase: bool,
}

impl New {
    pub(crate) fn file(&self) -> Option<&Input> {
        self.source.file()
    }

    pub(crate) fn read(&self, key: &Path) -> Outcome<Chosen> {
        if self.no_passphrase {
            return Ok(Chosen(None));
        }
        let next_step =
            "give one by --passphrase-file or PETREL_PASSPHRASE, or pass --no-passphrase";
        let program = Askpass::named_by(&[PROGRAM_VARIABLE]);
        Chosen::new(key, stored(self.file(), VARIABLE)?, program.as_ref(), next_step)
    }
}

// The passphrases of a command that opens one key and writes another.
#[derive(Args)]
pub(crate) struct OldAndNew {
    #[command(flatten)]
    pub(crate) old: Existing,
    /// Read the new passphrase from this file, instead of PETREL_NEW_PASSPHRASE
    #[arg(long, value_name = "FILE", value_parser = input())]
    new_passphrase_file: Option<Input>,
    /// Store the key unencrypted
    #[arg(long, conflicts_with = "new_passphrase_file")]
    no_passphrase: bool,
}

impl OldAndNew {
    const NEXT_STEP: &str = "give the new one by --new-passphrase-file or PETREL_NEW_PASSPHRASE, or pass --no-passphrase";

    pub(crate) fn files(&self) -> impl Iterator<Item = &Input> {
        self.old.file().into_iter().chain(&self.new_passphrase_file)
    }

    /// The new passphrase, if the options or the environment settle it.
    pub(crate) fn given(&self, path: &Path, key: &LockedKey) -> Outcome<Option<Chosen>> {
        if self.no_passphrase {
            return Ok(Some(Chosen(None)));
        }
        let mut new = stored(self.new_passphrase_file.as_ref(), NEW_VARIABLE)?;
        // If the key has no old passphrase, --passphrase-file and PETREL_PASSPHRASE give the new
        // one.
        if new.is_none() && !key.is_encrypted() {
            new = stored(self.old.file(), VARIABLE)?;
        }
        new.map(|new| Chosen::new(path, Some(new), None, Self::NEXT_STEP)).transpose()
    }

    /// No program is asked, since a keychain would answer with the old passphrase.
    pub(crate) fn given_or_typed(&self, path: &Path, key: &LockedKey) -> Outcome<Chosen> {
        self.given(path, key)?.map_or_else(|| Chosen::new(path, None, None, Self::NEXT_STEP), Ok)
    }
}
