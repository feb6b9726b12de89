//! The native half of the Python package. petrel_sig/_native.pyi gives its types.
#![forbid(unsafe_code)]

mod arguments;
mod errors;
mod merging;
mod records;
mod rules;
mod signing;
mod statements;
mod trust_file;
mod updater;
mod verifying;
mod warnings;

use petrel_sig::Scheme;
use pyo3::prelude::*;

/// Every scheme, with each hybrid after its post-quantum half.
#[pyfunction]
fn schemes(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let class = py.import("petrel_sig._records")?.getattr("Scheme")?;
    let describe = |scheme: Scheme| {
        class.call1((
            scheme.name(),
            scheme.status().to_string(),
            scheme.public_key_bytes(),
            scheme.signature_bytes(),
            scheme.signatures_per_key(),
        ))
    };
    Scheme::all().map(describe).collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        merging::{merge_files, merge_signatures},
        schemes,
        signing::SigningKey,
        statements::{verify_directory, verify_file, verify_statement},
        trust_file::TrustFile,
        updater::Updater,
        verifying::{PrecomputedKey, PublicKey, VerifyingKey},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
