//! Signature files and manifests, held to a policy.
#![allow(clippy::too_many_arguments, reason = "they are keywords")]

use std::path::PathBuf;

use petrel_sig::files::{CounterFile, Input};
use petrel_sig::frontend::SignatureOrManifest;
use petrel_sig::{Accepted, Error, Observer, Policy, TrustStore};
use pyo3::prelude::*;

use crate::arguments::{Age, Data, Text, Time, selection};
use crate::errors::raised;
use crate::records::verified;
use crate::rules::Rules;
use crate::trust_file::TrustFile;
use crate::verifying::VerifyingKey;
use crate::warnings::observed;

/// Takes a trust file, or an iterable of that or of keys.
fn trusted(keys: &Bound<'_, PyAny>) -> PyResult<TrustStore> {
    let store = |key: &Bound<'_, PyAny>| match key.cast::<TrustFile>() {
        Ok(file) => PyResult::Ok(file.get().keys.clone()),
        Err(_) => Ok(TrustStore::from_iter([key.cast::<VerifyingKey>()?.get().0.clone()])),
    };
    if keys.is_instance_of::<TrustFile>() {
        return store(keys);
    }
    let join = |all: TrustStore, key: PyResult<_>| raised(keys.py(), all.join(&store(&key?)?));
    keys.try_iter()?.try_fold(TrustStore::default(), join)
}

/// Runs `check` under the `rules` and any `counter_file`.
fn apply<'py>(
    keys: &Bound<'py, PyAny>,
    rules: &Rules<'_>,
    counter_file: Option<PathBuf>,
    check: impl FnOnce(&TrustStore, Policy<'_>, &dyn Observer) -> Result<Accepted, Error> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, keys, policy) = (keys.py(), trusted(keys)?, rules.policy()?);
    let accepted = observed(py, |observer| {
        keys.review(&policy, observer);
        match counter_file {
            Some(path) => CounterFile::guard(path, policy, |policy| check(&keys, policy, observer)),
            None => check(&keys, policy, observer),
        }
    })?;
    verified(py, &keys, &accepted)
}

/// Checks a signature file, text or binary, against the data, the trusted keys and the rules. The
/// data is bytes or a binary stream. It has no name, so the statement must have none unless `name`
/// or `any_name` is given. The signature may be a manifest, and `name` is then the path in its list.
/// Returns the statements that counted, one a signer, or raises InvalidSignature.
#[pyfunction]
#[pyo3(signature = (signature, data, *, keys, name=None, any_name=false, allow_retired=false, purpose=None, min_counter=0, counter_file=None, threshold=1, max_age=None, at=None))]
pub(crate) fn verify_statement<'py>(
    signature: Text,
    data: Data,
    keys: &Bound<'py, PyAny>,
    name: Option<Text>,
    any_name: bool,
    allow_retired: bool,
    purpose: Option<&str>,
    min_counter: u64,
    counter_file: Option<PathBuf>,
    threshold: usize,
    max_age: Option<Age>,
    at: Option<Time>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules =
        Rules { name, any_name, allow_retired, purpose, min_counter, threshold, max_age, at };
    apply(keys, &rules, counter_file, |keys, policy, _| {
        let mut check = SignatureOrManifest::parse(signature.to_vec())?.check(keys, b"", policy)?;
        match data {
            Data::Bytes(bytes) => {
                check.update(&bytes);
                check.finish()
            }
            Data::Stream(stream) => check.finish_reading(stream),
        }
    })
}

/// Checks a file of any size under the keywords of verify_statement. By default it must be signed
/// under its own name, and its signature is at its path and ".pqsig". The signature may be a
/// manifest that lists the file.
#[pyfunction]
#[pyo3(signature = (path, signature_path=None, *, keys, name=None, any_name=false, allow_retired=false, purpose=None, min_counter=0, counter_file=None, threshold=1, max_age=None, at=None))]
pub(crate) fn verify_file<'py>(
    path: PathBuf,
    signature_path: Option<PathBuf>,
    keys: &Bound<'py, PyAny>,
    name: Option<Text>,
    any_name: bool,
    allow_retired: bool,
    purpose: Option<&str>,
    min_counter: u64,
    counter_file: Option<PathBuf>,
    threshold: usize,
    max_age: Option<Age>,
    at: Option<Time>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules =
        Rules { name, any_name, allow_retired, purpose, min_counter, threshold, max_age, at };
    let signature = signature_path.map(Input::from);
    apply(keys, &rules, counter_file, |keys, policy, observer| {
        keys.verify_file(&path, signature.as_ref(), policy, observer)
    })
}

/// Checks a directory against its manifest under the keywords of verify_statement. `only`,
/// `exclude`, `links` and `modes` are the flags of `petrel manifest verify`.
#[pyfunction]
#[pyo3(signature = (directory, manifest, *, keys, name=None, any_name=false, allow_retired=false, purpose=None, min_counter=0, counter_file=None, threshold=1, max_age=None, at=None, only=None, exclude=None, links=None, modes=None))]
pub(crate) fn verify_directory<'py>(
    directory: PathBuf,
    manifest: PathBuf,
    keys: &Bound<'py, PyAny>,
    name: Option<Text>,
    any_name: bool,
    allow_retired: bool,
    purpose: Option<&str>,
    min_counter: u64,
    counter_file: Option<PathBuf>,
    threshold: usize,
    max_age: Option<Age>,
    at: Option<Time>,
    only: Option<Vec<PathBuf>>,
    exclude: Option<Vec<String>>,
    links: Option<&str>,
    modes: Option<bool>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules =
        Rules { name, any_name, allow_retired, purpose, min_counter, threshold, max_age, at };
    let selection = selection(keys.py(), exclude, links, modes)?;
    let selection = only.iter().flatten().fold(selection, |all, path| all.only(path));
    apply(keys, &rules, counter_file, |keys, policy, observer| {
        keys.verify_directory(&directory, &selection, &manifest, policy, observer)
    })
}
