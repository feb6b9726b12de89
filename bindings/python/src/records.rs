//! The library's results as the classes of petrel_sig/_records.py.

use petrel_sig::{Accepted, Cosigning, Digest, Quorum, Statement, TrustStore};
use pyo3::prelude::*;

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("petrel_sig._records")?.getattr(name)
}

fn statements<'py, 'a>(
    py: Python<'py>,
    keys: &TrustStore,
    statements: impl Iterator<Item = Statement<'a>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let class = class(py, "Statement")?;
    let record = |signed: Statement<'_>| {
        class.call1((
            signed.scheme_name(),
            signed.signer().to_string(),
            signed.name(),
            signed.purpose(),
            signed.comment(),
            signed.counter(),
            signed.time(),
            keys.listed(signed.signer()).map(|listed| listed.owner()),
            Some(signed.project()).filter(|project| !project.is_empty()),
        ))
    };
    statements.map(record).collect()
}

pub(crate) fn verified<'py>(
    py: Python<'py>,
    keys: &TrustStore,
    accepted: &Accepted,
) -> PyResult<Bound<'py, PyAny>> {
    let counted = statements(py, keys, accepted.verified().statements())?;
    let verified = class(py, "Verified")?.call1((counted,))?;
    verified.setattr("counter", accepted.verified().agreed_counter())?;
    Ok(verified)
}

pub(crate) fn quorum(py: Python<'_>, quorum: Quorum) -> PyResult<Bound<'_, PyAny>> {
    class(py, "Quorum")?.call1((quorum.signed, quorum.needed, quorum.could_sign))
}

pub(crate) fn release<'py>(
    py: Python<'py>,
    keys: &TrustStore,
    release: &Cosigning<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let first = release.statements().next().expect("a release opens only if a statement verifies");
    class(py, "Release")?.call1((
        statements(py, keys, release.statements())?,
        first.name(),
        first.purpose(),
        first.counter(),
        first.digest_algorithm().map(Digest::name),
        first.digest(),
        first.length(),
        release.list().map(String::from_utf8_lossy),
    ))
}
