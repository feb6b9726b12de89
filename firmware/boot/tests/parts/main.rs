//! The boot check's storage, on a flash that enforces its rules and can lose power.

mod counter;
mod mock;
mod sources;
