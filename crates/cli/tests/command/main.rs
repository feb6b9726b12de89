//! The command, run as users run it.

#[cfg(unix)]
mod crashes;
mod damage;
mod files;
mod keys;
mod reports;
mod sandbox;
mod schemes;
mod stateful;
mod trust;
#[cfg(unix)]
mod unix;
