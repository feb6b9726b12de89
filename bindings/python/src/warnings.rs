//! The library's notices as Python's warnings.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use petrel_sig::{Error, Notice, Observer, Quorum};
use pyo3::prelude::*;

use crate::errors::released;
use crate::records;

/// Keeps what a job reports, since that runs without the GIL and may hold a file's lock.
#[derive(Default)]
struct Reports {
    notices: Mutex<Vec<String>>,
    quorum: OnceLock<Quorum>,
}

impl Observer for Reports {
    fn notice(&self, notice: Notice<'_>) {
        let notice = match notice {
            // A wait is over by the time that it could be told.
            Notice::Waiting(_) => return,
            // A `TrustFile` has no path.
            Notice::TrustExpiresSoon(_, time) => {
                Notice::TrustExpiresSoon(Path::new("the trust file"), time)
            }
            notice => notice,
        };
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).push(notice.to_string());
    }

    fn signed(&self, _: &Path, quorum: Quorum) {
        _ = self.quorum.set(quorum);
    }
}

/// As [`released`], and then warns of what the job's observer heard.
pub(crate) fn observed<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> Result<T, Error> + Send,
) -> PyResult<T> {
    Ok(reported(py, work)?.0)
}

/// As [`observed`], for a job that signs one output. Under a trust file it gives the quorum.
pub(crate) fn signing(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> Result<(), Error> + Send,
) -> PyResult<Option<Bound<'_, PyAny>>> {
    reported(py, work)?.1.map(|quorum| records::quorum(py, quorum)).transpose()
}

fn reported<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> Result<T, Error> + Send,
) -> PyResult<(T, Option<Quorum>)> {
    let reports = Reports::default();
    let done = released(py, || work(&reports))?;
    for text in reports.notices.into_inner().unwrap_or_else(PoisonError::into_inner) {
        let category = py.import("petrel_sig._exceptions")?.getattr("PetrelWarning")?;
        py.import("warnings")?.call_method1("warn", (text, category))?;
    }
    Ok((done, reports.quorum.into_inner()))
}
