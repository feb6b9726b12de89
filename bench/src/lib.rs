//! Times Petrel beside its peers. docs/performance.md gives the method and the figures.

mod harness;
pub mod suites;

pub use harness::{CYCLE, Suite, Timings, YARDSTICK, message};
