//! Asks another program for a passphrase, as git and OpenSSH do: the question is its one argument,
//! and the answer is the first line that it prints.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use petrel_sig::Zeroizing;
use petrel_sig::frontend::text::shown;

use crate::failure::{Code, Failure, Outcome};
use crate::values::with_home;

const MAX_ANSWER_BYTES: u64 = 4096;

/// A program, and the variable that names it.
pub(crate) struct Askpass(&'static str, PathBuf);

impl Askpass {
    /// The program that the first of these `variables` names.
    pub(crate) fn named_by(variables: &[&'static str]) -> Option<Self> {
        variables.iter().find_map(|&variable| {
            let program = env::var_os(variable).filter(|value| !value.is_empty())?;
            Some(Self(variable, with_home(Path::new(&program))))
        })
    }

    /// The answer to a `question` about `key`, with any line ending.
    pub(crate) fn ask(&self, question: &str, key: &Path) -> Outcome<Zeroizing<Vec<u8>>> {
        // Some of these programs recognise a key by OpenSSH's way of quoting it.
        self.run(&format!("{question} for key '{}': ", shown(key))).map_err(|error| {
            let Self(variable, program) = self;
            let cause = format_args!("{variable} ({}) gave no passphrase: {error}", shown(program));
            let next_step =
                "it must name one executable program, without arguments, that prints the passphrase";
            Failure::at(Code::KeyUnusable, key, cause, next_step)
        })
    }

    fn run(&self, question: &str) -> io::Result<Zeroizing<Vec<u8>>> {
        let mut command = Command::new(&self.1);
        let mut child =
            command.arg(question).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
        let mut output = child.stdout.take().expect("it is piped").take(MAX_ANSWER_BYTES);
        // The buffer never grows, which would leave a copy behind.
        let (mut line, mut byte) =
            (Zeroizing::new(Vec::with_capacity(MAX_ANSWER_BYTES as usize)), [0]);
        while !line.ends_with(b"\n") && output.read(&mut byte)? == 1 {
            line.push(byte[0]);
        }
        let is_too_long = output.limit() == 0;
        // An agent that the program has started may keep the pipe open, so nobody waits for its end.
        // A program that floods it finds it closed.
        std::thread::Builder::new().spawn(move || io::copy(&mut output, &mut io::sink()))?;
        match child.wait()? {
            _ if is_too_long => Err(io::Error::other("it printed a line of 4096 bytes or more")),
            status if status.success() => Ok(line),
            status => Err(io::Error::other(format!("it ended with {status}"))),
        }
    }
}
