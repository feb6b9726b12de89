//! Signature files, held to a policy.
#![allow(clippy::too_many_arguments, reason = "they are keywords")]

use std::path::PathBuf;

use petrel_bindings::{Subject, policy, read, verify};
use petrel_sig::{Statement, Verified};
use pyo3::prelude::*;

use crate::arguments::{Bytes, Text};
use crate::errors::released;
use crate::verifying::VerifyingKey;

/// The fields of `petrel_sig.Statement`, in their order.
type Fields = (String, String, Vec<u8>, String, String, u64, u64);

fn fields(verified: Verified<'_>) -> Vec<Fields> {
    let of = |signed: Statement<'_>| {
        (
            signed.scheme_name().into(),
            signed.signer().to_string(),
            signed.name().into(),
            signed.purpose().into(),
            signed.comment().into(),
            signed.counter(),
            signed.time(),
        )
    };
    verified.statements().map(of).collect()
}

fn statements(py: Python<'_>, all: Vec<Fields>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let class = py.import("petrel_sig._records")?.getattr("Statement")?;
    all.into_iter().map(|fields| class.call1(fields)).collect()
}

fn trusted(keys: &Bound<'_, PyAny>) -> PyResult<Vec<petrel_sig::VerifyingKey>> {
    keys.try_iter()?.map(|key| Ok(key?.cast::<VerifyingKey>()?.get().0.clone())).collect()
}

/// Checks the bytes of a signature file, text or binary, against the data, the trusted keys and
/// the rules. Returns the statements that counted, one a signer, or raises InvalidSignature.
#[pyfunction]
#[pyo3(signature = (signature, data, *, keys, name=None, purpose="file", min_counter=0, threshold=1))]
pub(crate) fn verify_statement<'py>(
    py: Python<'py>,
    signature: Bytes,
    data: Bytes,
    keys: &Bound<'py, PyAny>,
    name: Option<Text>,
    purpose: &str,
    min_counter: u64,
    threshold: usize,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let keys = trusted(keys)?;
    let passed = released(py, || {
        let policy = policy(name.as_deref(), purpose, min_counter, threshold)?;
        verify(&Vec::from_iter(&keys), Subject::Bytes(&data), &signature, policy, fields)
    });
    statements(py, passed?)
}

/// As verify_statement, for a file of any size. Its signature is by default at its path and
/// ".pqsig".
#[pyfunction]
#[pyo3(signature = (path, signature_path=None, *, keys, name=None, purpose="file", min_counter=0, threshold=1))]
pub(crate) fn verify_file<'py>(
    py: Python<'py>,
    path: PathBuf,
    signature_path: Option<PathBuf>,
    keys: &Bound<'py, PyAny>,
    name: Option<Text>,
    purpose: &str,
    min_counter: u64,
    threshold: usize,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let keys = trusted(keys)?;
    let source = petrel_bindings::signature_path(&path, signature_path.as_deref());
    let passed = released(py, || {
        let policy = policy(name.as_deref(), purpose, min_counter, threshold)?;
        verify(&Vec::from_iter(&keys), Subject::File(&path), &read(&source)?, policy, fields)
            .map_err(|failure| failure.at(&source))
    });
    statements(py, passed?)
}
