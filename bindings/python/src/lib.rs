//! The native half of the Python package. petrel_sig/_native.pyi gives its types.
#![forbid(unsafe_code)]

mod arguments;
mod errors;
mod signing;
mod statements;
mod verifying;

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
        schemes,
        signing::SigningKey,
        statements::{verify_file, verify_statement},
        verifying::{PrecomputedKey, PublicKey, VerifyingKey},
    };
}
