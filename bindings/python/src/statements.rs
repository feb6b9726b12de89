//! Signature files and manifests, held to a policy.
#![allow(clippy::too_many_arguments, reason = "they are keywords")]

use std::num::NonZeroUsize;
use std::path::PathBuf;

use petrel_sig::files::{CounterFile, Input, Plan};
use petrel_sig::{Accepted, Error, Observer, Policy, Signatures, Statement, TrustStore};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arguments::{Data, Text, selection};
use crate::errors::raised;
use crate::trust_file::TrustFile;
use crate::verifying::VerifyingKey;
use crate::warnings::observed;

fn verified<'py>(
    py: Python<'py>,
    keys: &TrustStore,
    accepted: &Accepted,
) -> PyResult<Bound<'py, PyAny>> {
    let records = py.import("petrel_sig._records")?;
    let record = |signed: Statement<'_>| {
        let fields = (
            signed.scheme_name(),
            signed.signer().to_string(),
            signed.name(),
            signed.purpose(),
            signed.comment(),
            signed.counter(),
            signed.time(),
            keys.listed(signed.signer()).map(|listed| listed.owner()),
        );
        records.call_method1("Statement", fields)
    };
    let statements = accepted.verified().statements().map(record).collect::<PyResult<Vec<_>>>()?;
    let verified = records.call_method1("Verified", (statements,))?;
    verified.setattr("counter", accepted.verified().agreed_counter())?;
    Ok(verified)
}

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

/// The keywords that every check takes.
struct Rules<'a> {
    name: Option<Text>,
    any_name: bool,
    allow_retired: bool,
    purpose: Option<&'a str>,
    min_counter: u64,
    counter_file: Option<PathBuf>,
    threshold: usize,
    max_age: Option<u64>,
    at: Option<u64>,
}

impl Rules<'_> {
    /// Every rule but those on the counter.
    fn policy(&self) -> PyResult<Policy<'_>> {
        let threshold = NonZeroUsize::new(self.threshold);
        let threshold =
            threshold.ok_or_else(|| PyValueError::new_err("a threshold must be at least 1"))?;
        let mut policy = Policy::new().threshold(threshold);
        policy = match (&self.name, self.any_name) {
            (Some(_), true) => {
                return Err(PyValueError::new_err("name and any_name exclude each other"));
            }
            (Some(name), false) => policy.name(&name[..]),
            (None, true) => policy.any_name(),
            (None, false) => policy,
        };
        policy = if self.allow_retired { policy.allow_retired() } else { policy };
        policy = self.purpose.map_or(policy, |purpose| policy.purpose(purpose));
        policy = self.max_age.map_or(policy, |seconds| policy.max_age(seconds));
        Ok(self.at.map_or(policy, |time| policy.at(time)))
    }

    /// Runs `check`, which reads `inputs`, under these rules, and then raises the counter file.
    fn apply<'py>(
        &self,
        keys: &Bound<'py, PyAny>,
        inputs: &[Input],
        check: impl FnOnce(&TrustStore, Policy<'_>, &dyn Observer) -> Result<Accepted, Error> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, keys, policy) = (keys.py(), trusted(keys)?, self.policy()?);
        let accepted = observed(py, |observer| {
            let open = |path| CounterFile::open(path, &mut Plan::reading(inputs)?, observer);
            let file = self.counter_file.as_deref().map(open).transpose()?;
            let minimum = self.min_counter.max(file.as_ref().map_or(0, CounterFile::minimum));
            let accepted = check(&keys, policy.min_counter(minimum), observer)?;
            if let Some(file) = file {
                file.raise([accepted.verified().agreed_counter()], observer)?;
            }
            Ok(accepted)
        })?;
        verified(py, &keys, &accepted)
    }
}

/// Checks a signature file, text or binary, against the data, the trusted keys and the rules. The
/// data is bytes or a binary stream. It has no name, so the statement must have none unless `name`
/// or `any_name` is given. Returns the statements that counted, one a signer, or raises
/// InvalidSignature.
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
    max_age: Option<u64>,
    at: Option<u64>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules = Rules {
        name,
        any_name,
        allow_retired,
        purpose,
        min_counter,
        counter_file,
        threshold,
        max_age,
        at,
    };
    rules.apply(keys, &[], |keys, policy, _| match data {
        Data::Bytes(bytes) => keys.verify_bytes(&bytes, Signatures::parse(&signature)?, policy),
        Data::Stream(stream) => keys.verify_reader(stream, Signatures::parse(&signature)?, policy),
    })
}

/// Checks a file of any size under the keywords of verify_statement. By default it must be signed
/// under its own name, and its signature is at its path and ".pqsig".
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
    max_age: Option<u64>,
    at: Option<u64>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules = Rules {
        name,
        any_name,
        allow_retired,
        purpose,
        min_counter,
        counter_file,
        threshold,
        max_age,
        at,
    };
    let signature = signature_path.map(Input::from);
    rules.apply(keys, &[Input::from(&path)], |keys, policy, observer| {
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
    max_age: Option<u64>,
    at: Option<u64>,
    only: Option<Vec<PathBuf>>,
    exclude: Option<Vec<String>>,
    links: Option<&str>,
    modes: Option<bool>,
) -> PyResult<Bound<'py, PyAny>> {
    let rules = Rules {
        name,
        any_name,
        allow_retired,
        purpose,
        min_counter,
        counter_file,
        threshold,
        max_age,
        at,
    };
    let selection = selection(keys.py(), exclude, links, modes)?;
    let selection = only.iter().flatten().fold(selection, |all, path| all.only(path));
    rules.apply(keys, &[Input::from(&manifest)], |keys, policy, observer| {
        keys.verify_directory(&directory, &selection, &manifest, policy, observer)
    })
}
