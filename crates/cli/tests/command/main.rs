//! The command, run as users run it.

mod damage;
mod files;
mod keys;
mod reports;
mod sandbox;
mod trust;
#[cfg(unix)]
mod unix;
