//! `petrel request`, and the signer's look at what it wrote.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use petrel_sig::files::Access;
use petrel_sig::{Claims, Content, Digest, FileKind, Hasher, Request, Scheme};
use serde_json::{Value, json};

use crate::arguments::Global;
use crate::claims;
use crate::console::{self, escaped, shown};
use crate::failure::{Code, Failure, Outcome};
use crate::input::{self, is_dash};
use crate::output::{Inputs, Output, Product};

pub(crate) const EXTENSION: &str = "pqreq";

#[derive(Args)]
#[command(after_help = "Example:
  petrel request --counter 12 disk.img                    # where the file is
  petrel sign -k offline.key --request disk.img.pqreq     # where the key is
  petrel verify -p offline.pub disk.img                   # with disk.img.pqsig brought back")]
pub(crate) struct Arguments {
    /// The file to have signed, or - for standard input
    file: PathBuf,
    /// Write the request here, or to - [default: FILE.pqreq]
    #[arg(short, long, value_name = "REQUEST")]
    output: Option<PathBuf>,
    #[command(flatten)]
    claims: claims::Options,
    /// Replace REQUEST even if it is not a request; a key is never replaced
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(global: &Global, arguments: &Arguments) -> Outcome {
    let Arguments { file: path, output, claims, force } = arguments;
    claims.check(1)?;
    let beside = || if is_dash(path) { path.clone() } else { input::with_suffix(path, EXTENSION) };
    let destination = output.clone().unwrap_or_else(beside);
    let output = Inputs::new(&[path])?.output_for(Product::Request, &destination, *force)?;
    let digest = claims.digest.unwrap_or(Scheme::default().digest());
    let content = input::hash(path, &input::open(path)?, Hasher::new(&[digest]), !global.quiet)?;
    write(global, &output, &content, digest, &claims.about(path))
}

/// Also shows the digest, so that the signer can hear it by another channel.
pub(crate) fn write(
    global: &Global,
    output: &Output,
    content: &Content,
    digest: Digest,
    claims: &Claims<'_>,
) -> Outcome {
    let request = Request::new(content, digest, claims)
        .map_err(|rule| Failure::usage(rule, "change --name, --comment or --purpose"))?;
    output.write(request.to_text().as_bytes(), Access::Public)?;
    let (path, facts) = (shown(output.path()), console::facts_table(&facts(&request)));
    console::inform(global, format_args!("Wrote the request {path}\n{facts}"));
    Ok(())
}

pub(crate) fn read(path: &Path) -> Outcome<Request> {
    Request::parse(&input::read(path)?)
        .map_err(|error| Failure::malformed(path, FileKind::Request, error))
}

pub(crate) fn facts(request: &Request) -> Value {
    let (algorithm, content) = (request.digest_algorithm(), request.content());
    json!({
        "kind": FileKind::Request.to_string(),
        "subject": request.subject().name(),
        "name": escaped(request.name()),
        "purpose": request.purpose(),
        "counter": request.counter(),
        "comment": escaped(request.comment().as_bytes()),
        "length": content.length(),
        "digest_algorithm": algorithm.name(),
        "digest": hex::encode(content.digest(algorithm).unwrap_or_default()),
    })
}

/// Shows a request, and goes on only with the signer's yes.
pub(crate) fn approve(
    global: &Global,
    path: &Path,
    request: &Request,
    scheme: Scheme,
    is_approved: bool,
) -> Outcome {
    if !(is_approved && global.quiet) {
        console::to_stderr(format_args!(
            "{}:\n{}",
            shown(path),
            console::facts_table(&facts(request))
        ));
    }
    if scheme.digest() == Digest::Sha512 && request.digest_algorithm() != Digest::Sha512 {
        console::warn(format_args!(
            "a {} digest is weaker than {scheme}; ask for a request made with --digest sha512",
            request.digest_algorithm()
        ));
    }
    if is_approved {
        return Ok(());
    }
    match ask("Sign this? [y/N] ") {
        Ok(answer) if matches!(answer.trim(), "y" | "Y" | "yes") => Ok(()),
        Ok(_) => Err(Failure::at(Code::KeyUnusable, path, "it was declined", "nothing was signed")),
        Err(_) => Err(Failure::at(
            Code::Usage,
            path,
            "it needs approval, and there is no terminal to ask on",
            "read it, and pass --yes",
        )),
    }
}

/// Reads the terminal itself, since standard input may be the request.
fn ask(question: &str) -> io::Result<String> {
    if !io::stderr().is_terminal() {
        return Err(io::ErrorKind::NotConnected.into());
    }
    let terminal = File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })?;
    io::stderr().write_all(question.as_bytes())?;
    let mut answer = String::new();
    BufReader::new(terminal.take(4096)).read_line(&mut answer)?;
    Ok(answer)
}
