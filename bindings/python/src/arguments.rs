//! Python's arguments in Rust's terms.

use std::io::{self, Read};
use std::time::Duration;

use petrel_sig::manifest::{Links, Selection};
use petrel_sig::{Digest, Insecure};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDateTime, PyDelta, PyMemoryView, PySlice, PyString};

use crate::errors::raised;

/// A bytes-like object. Only `bytes` is read in place: another thread could change the others
/// once the GIL is released.
pub(crate) struct Bytes(PyBackedBytes);

impl<'py> FromPyObject<'_, 'py> for Bytes {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self(bytes.to_owned().into()));
        }
        let copy = PyMemoryView::from(&object)?.call_method0("tobytes")?;
        Ok(Self(copy.cast_into::<PyBytes>()?.into()))
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// A name, a passphrase, a key or a signature: bytes, or a `str` as UTF-8 with the escapes of `os.fsdecode`.
pub(crate) struct Text(Bytes);

impl<'py> FromPyObject<'_, 'py> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return object
                .call_method1("encode", ("utf-8", "surrogateescape"))?
                .extract()
                .map(Self);
        }
        object.extract().map(Self)
    }
}

impl std::ops::Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// An age in whole seconds: an integer or a `timedelta`.
pub(crate) struct Age(pub(crate) u64);

impl<'py> FromPyObject<'_, 'py> for Age {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyDelta>() {
            return Ok(Self(object.extract::<Duration>()?.as_secs()));
        }
        object.extract().map(Self)
    }
}

/// A time in whole seconds since 1970 UTC: an integer, or a `datetime` that has a time zone.
pub(crate) struct Time(pub(crate) u64);

impl<'py> FromPyObject<'_, 'py> for Time {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if !object.is_instance_of::<PyDateTime>() {
            return object.extract().map(Self);
        }
        if object.call_method0("utcoffset")?.is_none() {
            return Err(PyValueError::new_err(
                "a datetime needs a time zone, such as timezone.utc",
            ));
        }
        object.call_method0("timestamp")?.call_method0("__floor__")?.extract().map(Self)
    }
}

pub(crate) fn insecure(allow_insecure: bool) -> Insecure {
    if allow_insecure { Insecure::Allow } else { Insecure::Refuse }
}

/// What is signed: a bytes-like object, or else a binary stream.
pub(crate) enum Data {
    Bytes(Bytes),
    Stream(Stream),
}

impl<'py> FromPyObject<'_, 'py> for Data {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        // Only the object's type decides. A memory map has `read` too, but that starts at its
        // cursor, so no failure may make it a file.
        match PyMemoryView::from(&object) {
            Ok(_) if object.is_instance_of::<PyBytes>() => object.extract().map(Self::Bytes),
            Ok(view) if view.getattr("c_contiguous")?.is_truthy()? && is_long(&view)? => {
                let bytes = view.call_method1("cast", ("B",))?.unbind();
                Ok(Self::Stream(Stream::View { bytes, position: 0 }))
            }
            Ok(_) => object.extract().map(Self::Bytes),
            Err(error) if error.is_instance_of::<PyTypeError>(object.py()) => {
                Ok(Self::Stream(Stream::File(object.getattr_opt("read")?.ok_or(error)?.unbind())))
            }
            Err(error) => Err(error),
        }
    }
}

/// Whether `view` is long enough to gain from being read in pieces.
fn is_long(view: &Bound<'_, PyMemoryView>) -> PyResult<bool> {
    Ok(view.getattr("nbytes")?.extract::<usize>()? > 128 << 10)
}

/// What is read piece by piece. An exception travels inside the `io::Error`.
pub(crate) enum Stream {
    /// The `read` method of a file object.
    File(Py<PyAny>),
    /// A flat `memoryview` of bytes, which is never copied whole.
    View { bytes: Py<PyAny>, position: usize },
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = |py: Python<'_>| {
            py.check_signals()?;
            let piece: Bytes = match self {
                Self::File(read) => read.bind(py).call1((buffer.len(),))?.extract()?,
                Self::View { bytes, position } => {
                    let start = core::mem::replace(position, position.saturating_add(buffer.len()));
                    let range = PySlice::new(py, start.try_into()?, (*position).try_into()?, 1);
                    bytes.bind(py).get_item(range)?.extract()?
                }
            };
            let too_long = || PyValueError::new_err("read() gave more than it was asked for");
            buffer.get_mut(..piece.len()).ok_or_else(too_long)?.copy_from_slice(&piece);
            PyResult::Ok(piece.len())
        };
        Python::attach(read).map_err(io::Error::other)
    }
}

pub(crate) fn digest_named(name: Option<&str>) -> PyResult<Option<Digest>> {
    let named = |name| Digest::ALL.iter().copied().find(|digest| digest.name() == name);
    let unknown = || PyValueError::new_err("a digest is blake3, sha512 or sha256");
    name.map(|name| named(name).ok_or_else(unknown)).transpose()
}

pub(crate) fn selection(
    py: Python<'_>,
    exclude: Option<Vec<String>>,
    links: Option<&str>,
    modes: Option<bool>,
) -> PyResult<Selection> {
    let mut patterns = exclude.iter().flatten().map(String::as_str);
    let selection = raised(py, patterns.try_fold(Selection::new(), Selection::exclude))?;
    let selection = match links {
        None => selection,
        Some("follow") => selection.links(Links::Follow),
        Some("text") => selection.links(Links::Text),
        Some(_) => return Err(PyValueError::new_err("links is follow, text or None")),
    };
    Ok(modes.into_iter().fold(selection, Selection::modes))
}
