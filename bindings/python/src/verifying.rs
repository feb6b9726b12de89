//! `VerifyingKey`, and its two kinds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use petrel_sig::{Error, Insecure, LockedKey, PublicKeyFile, Status, Unattended, frontend};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyType};

use crate::arguments::{Bytes, Text, insecure};
use crate::errors::{not_picklable, raised, released};

/// How many items are verified between two looks at Python. It bounds the memory that a long
/// iterable takes and the wait for Ctrl-C, and spreads the wait for a busy GIL.
const BATCH_ITEMS: usize = 8192;

/// A key that verifies: a PublicKey or a PrecomputedKey. Threads may share it.
#[pyclass(frozen, subclass, module = "petrel_sig")]
pub(crate) struct VerifyingKey(pub(crate) petrel_sig::VerifyingKey);

#[pymethods]
impl VerifyingKey {
    /// The name of the key's scheme.
    #[getter]
    fn scheme(&self) -> &'static str {
        self.0.scheme().name()
    }

    /// The public key's fingerprint, in hexadecimal.
    #[getter]
    fn fingerprint(&self) -> String {
        self.0.fingerprint().to_string()
    }

    /// Checks the scheme's bare signature on the data itself, or raises InvalidSignature.
    fn verify(&self, py: Python<'_>, signature: Bytes, data: Bytes) -> PyResult<()> {
        released(py, || self.0.verify_raw(&data, &signature))
    }

    /// For each (signature, data), whether `verify` accepts it. The list is true only if every
    /// verdict is. The GIL is released meanwhile.
    fn verify_batch<'py>(
        &self,
        py: Python<'py>,
        items: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut items = items.try_iter()?;
        let (mut pairs, mut verdicts) = (Vec::<(Bytes, Bytes)>::new(), Vec::new());
        loop {
            for item in items.by_ref().take(BATCH_ITEMS) {
                pairs.push(item?.extract()?);
            }
            py.detach(|| {
                let slices: Vec<_> = pairs.iter().map(|pair| (&*pair.1, &*pair.0)).collect();
                verdicts.extend(self.0.verify_raw_batch(&slices).iter().map(Result::is_ok));
            });
            if pairs.len() < BATCH_ITEMS {
                return py.import("petrel_sig._records")?.call_method1("Verdicts", (verdicts,));
            }
            pairs.clear();
            py.check_signals()?;
        }
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let (class, key) = (this.get_type().name()?, this.get());
        Ok(format!("<{class} {} {}>", key.scheme(), key.fingerprint()))
    }
}

/// A public key, checked and prepared. It can be compared, hashed and pickled.
#[pyclass(frozen, extends = VerifyingKey, module = "petrel_sig")]
pub(crate) struct PublicKey;

impl PublicKey {
    pub(crate) fn wrap(py: Python<'_>, key: petrel_sig::VerifyingKey) -> PyResult<Bound<'_, Self>> {
        Bound::new(py, PyClassInitializer::from(VerifyingKey(key)).add_subclass(Self))
    }

    /// Prepares the key that `read` gives, with the GIL released.
    fn prepare(
        py: Python<'_>,
        allow_insecure: bool,
        read: impl FnOnce() -> Result<PublicKeyFile, Error> + Send,
    ) -> Result<petrel_sig::VerifyingKey, Error> {
        py.detach(|| petrel_sig::VerifyingKey::new(&read()?, insecure(allow_insecure)))
    }

    fn file<'a>(this: &'a Bound<'_, Self>) -> PyResult<&'a PublicKeyFile> {
        raised(this.py(), this.as_super().get().0.public_key())
    }
}

#[pymethods]
impl PublicKey {
    /// Opens a .pub file.
    #[staticmethod]
    #[pyo3(signature = (path, *, allow_insecure=false))]
    fn load(py: Python<'_>, path: PathBuf, allow_insecure: bool) -> PyResult<Bound<'_, Self>> {
        let key =
            Self::prepare(py, allow_insecure, || PublicKeyFile::open(&path, &Unattended(None)));
        Self::wrap(py, raised(py, key.map_err(|error| error.at(&path)))?)
    }

    /// Writes the key to a new file.
    fn save(this: &Bound<'_, Self>, path: PathBuf) -> PyResult<()> {
        let file = Self::file(this)?;
        released(this.py(), || file.save(&path))
    }

    /// Takes the content of a .pub file, as bytes or text.
    #[classmethod]
    #[pyo3(signature = (data, *, allow_insecure=false))]
    fn parse<'py>(
        class: &Bound<'py, PyType>,
        data: Text,
        allow_insecure: bool,
    ) -> PyResult<Bound<'py, Self>> {
        let py = class.py();
        Self::wrap(
            py,
            raised(py, Self::prepare(py, allow_insecure, || PublicKeyFile::parse(&data)))?,
        )
    }

    /// The bytes of the key's .pub file.
    fn public_bytes(this: &Bound<'_, Self>) -> PyResult<Vec<u8>> {
        Ok(Self::file(this)?.to_text().into())
    }

    /// Takes the scheme's bare bytes.
    #[staticmethod]
    #[pyo3(signature = (scheme, data, *, allow_insecure=false))]
    fn from_public_bytes<'py>(
        py: Python<'py>,
        scheme: &str,
        data: Bytes,
        allow_insecure: bool,
    ) -> PyResult<Bound<'py, Self>> {
        let read = || PublicKeyFile::from_raw(scheme.parse()?, &data);
        Self::wrap(py, raised(py, Self::prepare(py, allow_insecure, read))?)
    }

    /// The scheme's bare bytes.
    fn public_bytes_raw<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(this.py(), Self::file(this)?.as_raw()))
    }

    /// Draws a small secret key that verifies in place of this one. Only for the wave-* schemes.
    fn precompute<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PrecomputedKey>> {
        let (py, file) = (this.py(), Self::file(this)?);
        // If the scheme is insecure, that was allowed when this key was prepared.
        let key = released(py, || frontend::PrecomputedKey::new(file, Insecure::Allow))?;
        PrecomputedKey::wrap(py, key)
    }

    fn __eq__(this: &Bound<'_, Self>, other: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(Self::file(this)? == Self::file(other)?)
    }

    fn __hash__(this: &Bound<'_, Self>) -> u64 {
        let mut hasher = DefaultHasher::new();
        this.as_super().get().0.fingerprint().hash(&mut hasher);
        hasher.finish()
    }

    /// The pickle carries the choice, already made, to allow an insecure scheme.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let (py, file) = (this.py(), Self::file(this)?);
        let choice = [("allow_insecure", file.scheme().status() == Status::Insecure)];
        let (parse, choice) = (py.get_type::<Self>().getattr("parse")?, choice.into_py_dict(py)?);
        let parse = py.import("functools")?.call_method("partial", (parse,), Some(&choice))?;
        Ok((parse, (file.to_binary(),)))
    }
}

/// A secret that verifies in place of a large public key. Whoever reads it can forge signatures
/// that it accepts, so it cannot be pickled or copied.
#[pyclass(frozen, extends = VerifyingKey, module = "petrel_sig")]
pub(crate) struct PrecomputedKey(frontend::PrecomputedKey);

impl PrecomputedKey {
    fn wrap(py: Python<'_>, key: frontend::PrecomputedKey) -> PyResult<Bound<'_, Self>> {
        let base = PyClassInitializer::from(VerifyingKey(key.verifying_key().clone()));
        Bound::new(py, base.add_subclass(Self(key)))
    }
}

#[pymethods]
impl PrecomputedKey {
    /// Opens a .vk file.
    #[staticmethod]
    #[pyo3(signature = (path, passphrase=None, *, allow_insecure=false))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        passphrase: Option<Text>,
        allow_insecure: bool,
    ) -> PyResult<Bound<'_, Self>> {
        let (observer, insecure) = (&Unattended(passphrase.as_deref()), insecure(allow_insecure));
        let open = || LockedKey::open(&path, observer)?.unlock(insecure, observer)?.precomputed();
        Self::wrap(py, released(py, open)?)
    }

    /// Writes the key to a new file, encrypted unless the passphrase is None.
    #[pyo3(signature = (path, passphrase))]
    fn save(&self, py: Python<'_>, path: PathBuf, passphrase: Option<Text>) -> PyResult<()> {
        released(py, || self.0.to_file(passphrase.as_deref())?.save(&path))
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(not_picklable())
    }
}
