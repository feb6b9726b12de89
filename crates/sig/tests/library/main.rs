//! The library through its public interface.

mod armour;
mod batch;
mod common;
mod composites;
mod conformance;
mod counter_file;
mod digests;
mod directories;
mod flash;
mod formats;
mod frozen;
mod images;
mod interfaces;
mod jobs;
mod keys;
mod manifests;
mod pem;
mod policy;
mod requests;
mod trust_store;
