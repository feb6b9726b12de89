//! Joins signatures that were made apart. Nothing here has a key, so nothing is verified.

use std::path::PathBuf;

use petrel_sig::Signatures;
use petrel_sig::files::{Input, OutputKind, Overwrite, Plan};
use petrel_sig::frontend::Cause;
use pyo3::prelude::*;

use crate::arguments::Text;
use crate::errors::released;
use crate::warnings::observed;

/// One signature file of all the statements in these, in the form of the first.
#[pyfunction]
pub(crate) fn merge_signatures(py: Python<'_>, signatures: Vec<Text>) -> PyResult<Vec<u8>> {
    released(py, || {
        let (first, others) = signatures.split_first().ok_or(Cause::TooManyFiles)?;
        let mut all = Signatures::parse(first)?;
        for other in others {
            all.merge(&Signatures::parse(other)?)?;
        }
        Ok(all.to_bytes())
    })
}

/// Adds the signature files at these paths to the one at output, as `petrel merge` does.
#[pyfunction]
pub(crate) fn merge_files(py: Python<'_>, paths: Vec<PathBuf>, output: PathBuf) -> PyResult<()> {
    let inputs: Vec<_> = paths.iter().map(Input::from).collect();
    observed(py, |observer| {
        let output =
            Plan::reading(&inputs)?.file(&output, OutputKind::Signature, Overwrite::Intact)?;
        petrel_sig::merge_files(&inputs, &output, false, observer)
    })
}
