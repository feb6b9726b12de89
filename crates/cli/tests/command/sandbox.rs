//! A folder to run the command in.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use base64ct::{Base64, Encoding};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// `.ci/packaging` names an installed binary.
pub(crate) const PETREL: &str = match option_env!("PETREL_UNDER_TEST") {
    Some(installed) => installed,
    None => env!("CARGO_BIN_EXE_petrel"),
};

pub(crate) struct Sandbox {
    folder: TempDir,
    home: TempDir,
}

pub(crate) struct Ran(pub(crate) Output);

impl Sandbox {
    /// Holds `file` and the key pair `a`.
    pub(crate) fn new() -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap(), home: TempDir::new().unwrap() };
        sandbox.write("file", "a release\n");
        sandbox.run("keygen -o a --no-passphrase").exits(0);
        sandbox
    }

    /// Also holds `file.pqsig`.
    pub(crate) fn signed() -> Self {
        let sandbox = Self::new();
        sandbox.run("sign -k a.key file").exits(0);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The binary form of an armoured file.
    pub(crate) fn binary(&self, name: &str) -> Vec<u8> {
        let digits: String =
            self.text(name).lines().filter(|line| !line.starts_with('-')).collect();
        Base64::decode_vec(&digits).unwrap()
    }

    /// Every file, by name, with its bytes.
    pub(crate) fn snapshot(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> =
            paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect();
        files.sort();
        files
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        #[cfg(unix)]
        stop_ignoring_signals();
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("XDG_STATE_HOME", self.home.path());
        command.env_remove("PETREL_PASSPHRASE").env_remove("PETREL_NEW_PASSPHRASE");
        command.env_remove("PETREL_ASKPASS").env_remove("GIT_ASKPASS").env_remove("SSH_ASKPASS");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The command with the words of `line` as its arguments.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.program(PETREL);
        command.args(line.split_whitespace());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        self.command(line).ran()
    }

    pub(crate) fn pipe(&self, input: &[u8], line: &str) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        // A command that refuses its arguments may exit before its input is written.
        if let Err(error) = child.stdin.take().unwrap().write_all(input) {
            assert_eq!(error.kind(), ErrorKind::BrokenPipe);
        }
        Ran(child.wait_with_output().unwrap())
    }
}

/// Mends the checksum of a binary file that a test has changed.
pub(crate) fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    file.truncate(file.len() - 8);
    file.extend_from_slice(&Sha256::digest(&file)[..8]);
    file
}

pub(crate) trait Run {
    fn ran(&mut self) -> Ran;
}

impl Run for Command {
    fn ran(&mut self) -> Ran {
        Ran(self.output().unwrap())
    }
}

impl Ran {
    /// All that it printed.
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&[&self.0.stdout[..], &self.0.stderr].concat()).into_owned()
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(code), "{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.text().contains(words), "{words:?} is not in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn omits(self, words: &str) -> Self {
        assert!(!self.text().contains(words), "{words:?} is in:\n{}", self.text());
        self
    }

    pub(crate) fn json(self) -> Value {
        serde_json::from_slice(&self.0.stdout).unwrap()
    }
}

/// A background job ignores INT and one under nohup ignores HUP. Their children would too, so a test
/// that sends either would wait for ever.
#[cfg(unix)]
#[allow(unsafe_code)]
fn stop_ignoring_signals() {
    use nix::sys::signal::{SigHandler, Signal, signal};

    for ignored in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(ignored, SigHandler::SigDfl) }.unwrap();
    }
}
