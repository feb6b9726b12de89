//! The library through its public interface.

mod armour;
mod batch;
mod common;
mod conformance;
mod counter;
mod counter_states;
mod directories;
mod files;
mod flash;
mod formats;
mod frozen;
mod images;
mod interfaces;
mod jobs;
mod keys;
mod machine;
mod manifests;
mod pem;
mod policy;
mod reading;
mod requests;
mod stateful;
mod store;
mod trust_store;
