//! Provisions the emulated Cortex-M4 with the `petrel` command, and runs it.
//!
//! `firmware/build` sets the two variables that this needs: `PETREL` names the command, and
//! `PETREL_PROGRAMS` the directory of the device's programs.

mod benchmarks;
mod chip;
mod elf;
#[path = "../../device/src/layout.rs"]
pub mod layout;
mod signer;
mod targets;

pub use benchmarks::{Figures, calibrate, measure_all};
pub use chip::{Chip, Cost, Run};
pub use signer::{Signer, application};
pub use targets::{Place, TARGETS, Target};

/// A result whose error is for people.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn path_from(variable: &str) -> Outcome<std::path::PathBuf> {
    let path = std::env::var_os(variable);
    Ok(path.ok_or(format!("{variable} is not set: use firmware/run or .ci/firmware"))?.into())
}
