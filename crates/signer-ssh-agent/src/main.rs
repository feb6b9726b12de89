//! `petrel-signer-ssh-agent SHA256:FINGERPRINT` lets Petrel sign with a key in the agent at
//! `SSH_AUTH_SOCK`.

mod agent;

use std::env;
use std::io::{Read, Write};
use std::path::Path;
use std::process::ExitCode;

use petrel_signer_protocol::{Outcome, serve};

use agent::AgentKey;

const USAGE: &str = "Petrel runs this program. Take a fingerprint from `ssh-add -l`, and run:
  petrel key link ssh-agent:SHA256:FINGERPRINT -o NAME";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|it| it.into_string()).collect();
    match &arguments[..] {
        [Ok(locator)] if !locator.starts_with('-') => {
            serve(|_| AgentKey::find(connect()?, locator))
        }
        _ => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

/// RFC 9987, section 6.
fn connect() -> Outcome<impl Read + Write> {
    let path = env::var_os("SSH_AUTH_SOCK").filter(|path| !path.is_empty());
    let path = path.ok_or("SSH_AUTH_SOCK is not set, so there is no agent to ask")?;
    #[cfg(unix)]
    let stream = std::os::unix::net::UnixStream::connect(&path);
    #[cfg(not(unix))]
    let stream = std::fs::File::options().read(true).write(true).open(&path);
    let path = Path::new(&path).display();
    Ok(stream.map_err(|error| format!("cannot reach the agent at {path}: {error}"))?)
}
