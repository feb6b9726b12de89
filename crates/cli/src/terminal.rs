//! Questions on the terminal itself, since standard input may be a key or a file.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use petrel_sig::Zeroizing;

use crate::failure::{Code, Failure, Outcome};

const MAX_LINE_BYTES: usize = 4096;

static IS_UNDER_GIT: AtomicBool = AtomicBool::new(false);

/// One line with its ending. Ctrl-D on an empty line gives [`ErrorKind::UnexpectedEof`].
fn read_line(mut terminal: &File) -> io::Result<Zeroizing<Vec<u8>>> {
    let (mut line, mut length) = (Zeroizing::new(vec![0; MAX_LINE_BYTES]), 0);
    while !line[..length].ends_with(b"\n") {
        match terminal.read(&mut line[length..])? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => length += count,
        }
    }
    line.truncate(length);
    Ok(line)
}

/// Fails unless the signer confirms what it was shown of `path`, or has passed --yes.
pub(crate) fn approve(path: &Path, is_approved: bool) -> Outcome {
    if is_approved {
        return Ok(());
    }
    match ask("Sign this? [y/N] ") {
        Ok(answer) if matches!(answer.trim_ascii(), b"y" | b"Y" | b"yes") => Ok(()),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(Failure::at(
            Code::Usage,
            path,
            "it needs approval, and there is no terminal to ask on",
            "read it, and pass --yes",
        )),
        _ => Err(Failure::at(Code::KeyUnusable, path, "it was declined", "nothing was signed")),
    }
}

/// Writes a line to the terminal itself if standard error is [held by git](run_under_git), and
/// returns whether it did.
pub(crate) fn tell(line: impl std::fmt::Display) -> bool {
    let open =
        || File::options().write(true).open(if cfg!(windows) { "CONOUT$" } else { "/dev/tty" });
    is_under_git() && open().and_then(|mut it| writeln!(it, "{line}")).is_ok()
}

/// Asks a question whose answer is shown.
fn ask(question: &str) -> io::Result<Zeroizing<Vec<u8>>> {
    if !io::stderr().is_terminal() {
        return Err(ErrorKind::NotConnected.into());
    }
    let terminal = File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })?;
    io::stderr().write_all(question.as_bytes())?;
    read_line(&terminal)
}

/// Notes that git holds all three standard streams, so that only the terminal itself reaches the user.
pub(crate) fn run_under_git() {
    IS_UNDER_GIT.store(true, Relaxed);
}

pub(crate) fn is_under_git() -> bool {
    IS_UNDER_GIT.load(Relaxed)
}

/// Asks for a secret, and fails at once if there is no terminal.
pub(crate) fn ask_hidden(question: &str) -> io::Result<Zeroizing<Vec<u8>>> {
    if !is_under_git() && !io::stderr().is_terminal() && !io::stdin().is_terminal() {
        return Err(ErrorKind::NotConnected.into());
    }
    crate::signals::end_between_writes();
    #[cfg(unix)]
    return unix::ask_hidden(question);
    #[cfg(not(unix))]
    return rpassword::prompt_password(question).map(|typed| typed.into_bytes().into());
}

/// What the prompt of release 0.1.0 made of a `typed` line, if that differs from the line. That
/// prompt dropped control characters, including tabs, and mangled invalid UTF-8, so a key that it
/// encrypted may need the mangled form.
pub(crate) fn as_read_by_0_1_0(typed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    // An invalid UTF-8 sequence swallowed up to three more bytes, even the line feed, so four line
    // feeds ensure that the line ends.
    let keys = [typed, b"\n\n\n\n"].concat();
    let config = rpassword::ConfigBuilder::new().input_data(keys).output_discard().build();
    let mangled = Zeroizing::new(rpassword::read_password_with_config(config).ok()?.into_bytes());
    (*mangled != typed).then_some(mangled)
}

#[cfg(unix)]
pub(crate) use unix::with_echo;

#[cfg(unix)]
mod unix {
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use nix::sys::termios::{InputFlags, LocalFlags, SetArg, Termios, tcgetattr, tcsetattr};

    use super::*;

    /// The terminal and its usual settings, while its echo is off.
    static HIDDEN: Mutex<Option<(File, Termios)>> = Mutex::new(None);

    fn hidden() -> MutexGuard<'static, Option<(File, Termios)>> {
        HIDDEN.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hide((terminal, usual): &(File, Termios)) -> nix::Result<()> {
        let mut settings = usual.clone();
        settings.local_flags.remove(LocalFlags::ECHO);
        settings.local_flags.insert(LocalFlags::ICANON | LocalFlags::ECHONL);
        settings.input_flags.insert(InputFlags::ICRNL);
        tcsetattr(terminal, SetArg::TCSANOW, &settings)
    }

    fn restore((terminal, usual): &(File, Termios)) {
        _ = tcsetattr(terminal, SetArg::TCSANOW, usual);
    }

    /// The terminal edits the line, and every byte that it then gives is kept.
    pub(super) fn ask_hidden(question: &str) -> io::Result<Zeroizing<Vec<u8>>> {
        let mut terminal = File::options().read(true).write(true).open("/dev/tty")?;
        let usual = (terminal.try_clone()?, tcgetattr(&terminal)?);
        hide(hidden().insert(usual))?;
        let line = terminal.write_all(question.as_bytes()).and_then(|()| read_line(&terminal));
        hidden().take().iter().for_each(restore);
        line.inspect_err(|_| _ = terminal.write_all(b"\n"))
    }

    /// Runs `action`, which may end the process, with the terminal as the user left it.
    pub(crate) fn with_echo(action: impl FnOnce()) {
        let hidden = hidden();
        hidden.iter().for_each(restore);
        action();
        hidden.iter().for_each(|terminal| _ = hide(terminal));
    }
}
