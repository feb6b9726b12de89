//! A signer's process, with which lines are exchanged in bounded time and memory.

use core::time::Duration;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::string::{String, ToString};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;
use std::vec::Vec;
use std::{env, thread};

use zeroize::Zeroizing;

use super::error::untrusted;
use super::{Link, Reply, SignerFault};

/// Long enough to touch a token or to use its PIN pad.
const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
/// How long a program has to end once its input is closed.
const GRACE: Duration = Duration::from_secs(2);
/// How much of the end of its standard error is kept, to say why it ended.
const LAST_WORDS_BYTES: usize = 400;

pub(super) type Line = Zeroizing<Vec<u8>>;

/// The pipes belong to two threads, so that no read or write can keep the caller past its deadline.
pub(super) struct Process {
    child: Child,
    /// Dropping this closes the program's input.
    requests: Option<Sender<Line>>,
    replies: Receiver<Vec<u8>>,
    last_words: Receiver<Vec<u8>>,
    timeout_seconds: u32,
    /// The process that has those threads.
    owner: u32,
}

impl Process {
    pub(super) fn start(link: &Link) -> Result<Self, SignerFault> {
        let failed = |error: io::Error| SignerFault::NotStarted(error.to_string());
        let timeout_seconds = timeout_seconds()?;
        let mut command = Command::new(find(&link.program()).ok_or(SignerFault::Missing)?);
        command.arg(link.locator());
        // A signer gets a passphrase only by asking for it.
        command.env_remove("PETREL_PASSPHRASE").env_remove("PETREL_NEW_PASSPHRASE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        unblock_signals(&mut command);
        let mut child = command.spawn().map_err(failed)?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = pipes.expect("all three are piped");

        let ((requests, to_write), (read, replies)) = (mpsc::channel(), mpsc::channel());
        let (said, last_words) = mpsc::channel();
        let (requests, owner) = (Some(requests), process::id());
        let process = Self { child, requests, replies, last_words, timeout_seconds, owner };
        let relay = move || relay(input, output, &to_write, &read);
        thread::Builder::new().spawn(relay).map_err(failed)?;
        thread::Builder::new().spawn(move || said.send(tail(errors))).map_err(failed)?;
        Ok(process)
    }

    /// Writes `line`, and reads one.
    pub(super) fn exchange(&self, line: Line) -> Result<Reply, SignerFault> {
        if self.owner != process::id() {
            return Err(SignerFault::Forked);
        }
        // If the program has ended, this fails, and so does the wait below.
        _ = self.requests.as_ref().map(|requests| requests.send(line));
        match self.replies.recv_timeout(Duration::from_secs(self.timeout_seconds.into())) {
            Ok(reply) => Reply::parse(&reply),
            Err(RecvTimeoutError::Timeout) => Err(SignerFault::Silent(self.timeout_seconds)),
            Err(RecvTimeoutError::Disconnected) => {
                let words = self.last_words.recv_timeout(GRACE).unwrap_or_default();
                Err(SignerFault::Ended(untrusted(&String::from_utf8_lossy(&words))))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.owner != process::id() {
            return;
        }
        self.requests = None;
        let deadline = Instant::now() + GRACE;
        while let Ok(None) = self.child.try_wait() {
            if Instant::now() > deadline {
                _ = self.child.kill().and_then(|()| self.child.wait());
                return;
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn timeout_seconds() -> Result<u32, SignerFault> {
    let Some(text) = env::var_os("PETREL_SIGNER_TIMEOUT") else {
        return Ok(DEFAULT_TIMEOUT_SECONDS);
    };
    let seconds = text.to_str().and_then(|text| text.parse().ok()).filter(|&seconds| seconds > 0);
    seconds.ok_or_else(|| {
        SignerFault::NotStarted("PETREL_SIGNER_TIMEOUT is not a number of seconds, from 1".into())
    })
}

/// The `program` in the first folder of `PATH` that has it. A relative folder is passed over, since
/// it would let the current directory choose the program.
fn find(program: &str) -> Option<PathBuf> {
    let (folders, name) = (env::var_os("PATH")?, [program, env::consts::EXE_SUFFIX].concat());
    let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(&name)).find(|path| is_program(path))
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    if rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_err() {
        return false;
    }
    path.is_file()
}

/// A caller that ends only between writes blocks INT and TERM. The program would inherit that, and
/// if it hung it would outlive Ctrl-C.
#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library has no safe way to set a child's signal mask")]
fn unblock_signals(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let none = nix::sys::signal::SigSet::empty();
    // SAFETY: the closure calls only `pthread_sigmask`, which may be called between fork and exec.
    // It takes no lock and does not allocate.
    unsafe { command.pre_exec(move || Ok(none.thread_set_mask()?)) };
}

/// Writes each request and reads one line for it, until either side is gone.
fn relay(
    mut input: ChildStdin,
    output: ChildStdout,
    requests: &Receiver<Line>,
    replies: &Sender<Vec<u8>>,
) {
    // A write to a program that has ended must not end a caller in C, which does not ignore SIGPIPE.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGPIPE).thread_block();
    let mut output = BufReader::new(output);
    for request in requests {
        // A program that ends without reading may still have written its reason.
        _ = input.write_all(&request);
        let mut line = Vec::new();
        let read = (&mut output).take(Reply::MAX_BYTES as u64 + 1).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || replies.send(line).is_err() {
            return;
        }
    }
}

/// Reads `errors` to its end, and returns the last of it.
fn tail(errors: impl Read) -> Vec<u8> {
    let (mut errors, mut tail) = (BufReader::new(errors), Vec::new());
    while let Ok(bytes @ [_, ..]) = errors.fill_buf() {
        tail.extend_from_slice(bytes);
        tail.drain(..tail.len().saturating_sub(LAST_WORDS_BYTES));
        let count = bytes.len();
        errors.consume(count);
    }
    tail
}
