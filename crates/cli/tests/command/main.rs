//! The command, run as users run it.

#[cfg(unix)]
mod crashes;
mod damage;
mod files;
mod flash;
mod keys;
mod manifests;
mod many;
mod offline;
mod release;
mod reports;
mod sandbox;
mod schemes;
mod shell;
mod stateful;
mod trust;
#[cfg(unix)]
mod unix;
