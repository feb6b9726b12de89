//! `TrustFile`

use std::path::PathBuf;

use petrel_sig::files::Input;
use petrel_sig::{Error, TrustStore, Unattended};
use pyo3::prelude::*;

use crate::arguments::{Text, insecure};
use crate::errors::released;
use crate::warnings::observed;

/// A project's keys and rules, prepared for use as `keys`. Threads may share it.
#[pyclass(frozen, module = "petrel_sig")]
pub(crate) struct TrustFile {
    file: petrel_sig::TrustFile,
    pub(crate) keys: TrustStore,
}

impl TrustFile {
    fn prepare(file: petrel_sig::TrustFile, allow_insecure: bool) -> Result<Self, Error> {
        Ok(Self {
            keys: TrustStore::from_trust_file(file.clone(), insecure(allow_insecure))?,
            file,
        })
    }
}

#[pymethods]
impl TrustFile {
    /// Opens a trust file.
    #[staticmethod]
    #[pyo3(signature = (path, *, allow_insecure=false))]
    fn load(py: Python<'_>, path: PathBuf, allow_insecure: bool) -> PyResult<Self> {
        released(py, || {
            Self::prepare(petrel_sig::TrustFile::open(&path, &Unattended(None))?, allow_insecure)
        })
    }

    /// Takes the text of a trust file.
    #[staticmethod]
    #[pyo3(signature = (data, *, allow_insecure=false))]
    fn parse(py: Python<'_>, data: Text, allow_insecure: bool) -> PyResult<Self> {
        released(py, || Self::prepare(petrel_sig::TrustFile::parse(&data)?, allow_insecure))
    }

    /// Applies the later versions at these paths to the file at path, as `petrel trust update`
    /// does, and returns it as it then is. If one is faulty this raises, and the file still keeps
    /// the newest version that passed.
    #[staticmethod]
    #[pyo3(signature = (path, updates, *, allow_insecure=false))]
    fn update(
        py: Python<'_>,
        path: PathBuf,
        updates: Vec<PathBuf>,
        allow_insecure: bool,
    ) -> PyResult<Self> {
        let updates: Vec<_> = updates.iter().map(Input::from).collect();
        observed(py, |observer| {
            let (_, file) =
                petrel_sig::TrustFile::update(&path, &updates, insecure(allow_insecure), observer)?;
            Self::prepare(file, allow_insecure)
        })
    }

    /// The project's name.
    #[getter]
    fn project(&self) -> &str {
        self.file.project()
    }

    /// 1 for the first, and one more for each update.
    #[getter]
    fn version(&self) -> u64 {
        self.file.version()
    }

    /// How many keys must sign.
    #[getter]
    fn threshold(&self) -> usize {
        self.file.threshold().get()
    }

    /// The time from which it verifies nothing, in seconds since 1970 UTC, or None.
    #[getter]
    fn expires(&self) -> Option<u64> {
        self.file.expires()
    }

    /// How many seconds a release's statements count for, or None.
    #[getter]
    fn max_age(&self) -> Option<u64> {
        self.file.max_age()
    }

    /// The lowest counter that a release may have.
    #[getter]
    fn min_counter(&self) -> u64 {
        self.file.min_counter()
    }

    /// Whether a statement must name this project. One that names another never counts.
    #[getter]
    fn requires_project(&self) -> bool {
        self.file.requires_project()
    }

    fn __repr__(&self) -> String {
        format!("<TrustFile {} {}>", self.project(), self.version())
    }
}
