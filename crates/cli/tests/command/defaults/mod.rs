//! With no optional flag, `OK` means safe and nothing is lost. Each module holds one rule.

mod causes;
#[cfg(unix)]
mod coverage;
#[cfg(unix)]
mod git;
mod losses;
mod names;
mod rollback;
mod secrets;
mod trust;

use crate::sandbox::Sandbox;

/// Holds `file`, and the key pairs `a` and `b`.
fn with_two_keys() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("keygen -o b --no-passphrase").exits(0);
    sandbox
}
