//! The command, run as users run it.

#[cfg(unix)]
mod askpass;
mod cosigning;
#[cfg(unix)]
mod crashes;
mod damage;
mod defaults;
mod downloads;
mod everyday;
mod files;
mod flash;
mod freshness;
#[cfg(unix)]
mod frozen;
#[cfg(unix)]
mod git;
#[cfg(unix)]
mod git_day;
mod hazards;
mod images;
mod keys;
#[cfg(target_os = "linux")]
mod limits;
mod manifests;
#[cfg(unix)]
mod manual;
mod many;
mod moving;
mod offline;
mod overwriting;
mod projects;
mod release;
mod reports;
mod sandbox;
mod schemes;
mod screen;
mod selection;
mod shell;
mod standards;
mod stateful;
#[cfg(target_os = "linux")]
mod terminal;
mod trust;
#[cfg(unix)]
mod unix;
mod years;
