//! `Updater`

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use crate::arguments::{Age, Text, Time};
use crate::errors::released;
use crate::records::verified;
use crate::rules::Rules;
use crate::warnings::observed;

/// Follows the pinned trust file, verifies downloads, and never goes back to an older release. The
/// counter file need not exist yet. It fetches nothing itself. Threads may share it.
#[pyclass(frozen, module = "petrel_sig")]
pub(crate) struct Updater(Mutex<petrel_sig::Updater>);

impl Updater {
    /// Call it with the GIL released, since another thread may hold the lock for long.
    fn lock(&self) -> MutexGuard<'_, petrel_sig::Updater> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Updater {
    #[new]
    fn new(py: Python<'_>, trust_file: PathBuf, counter_file: PathBuf) -> PyResult<Self> {
        released(py, || Ok(Self(petrel_sig::Updater::open(trust_file, counter_file)?.into())))
    }

    /// The version of the trust file. The next one to fetch is one higher.
    #[getter]
    fn trust_version(&self, py: Python<'_>) -> u64 {
        py.detach(|| self.lock().trust_version())
    }

    /// Applies the downloaded trust files at these paths, and stores the newest that passes. If one
    /// is faulty this raises, and the versions before it are still kept.
    fn follow(&self, py: Python<'_>, updates: Vec<PathBuf>) -> PyResult<()> {
        released(py, || self.lock().follow(updates))
    }

    /// Checks a file against its signature file or a manifest that lists it, and then raises the
    /// counter file. The keywords are those of verify_file, and only tighten the trust file's rules.
    #[pyo3(signature = (path, signature_path, *, name=None, purpose=None, min_counter=0, threshold=1, max_age=None, at=None))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn verify<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        signature_path: PathBuf,
        name: Option<Text>,
        purpose: Option<&str>,
        min_counter: u64,
        threshold: usize,
        max_age: Option<Age>,
        at: Option<Time>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (any_name, allow_retired) = (false, false);
        let rules =
            Rules { name, any_name, allow_retired, purpose, min_counter, threshold, max_age, at };
        let (policy, updater) = (rules.policy()?, py.detach(|| self.lock().clone()));
        let accepted = observed(py, |observer| {
            updater.trust().review(&policy, observer);
            updater.verify(path, signature_path, policy)
        })?;
        verified(py, updater.trust(), &accepted)
    }
}
