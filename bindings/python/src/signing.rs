//! `SigningKey`

use std::path::PathBuf;

use petrel_sig::files::{Output, OutputKind, Overwrite, Plan};
use petrel_sig::{Cosigning, Error, LockedKey, Scheme, SignOptions, Signer, Unattended};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Bytes, Data, Text, digest_named, insecure, selection};
use crate::errors::{not_picklable, released};
use crate::records;
use crate::trust_file::TrustFile;
use crate::verifying::PublicKey;
use crate::warnings::{observed, signing};

/// A secret key of any scheme. Threads may share it. It cannot be pickled or copied.
#[pyclass(frozen, module = "petrel_sig")]
pub(crate) struct SigningKey(Signer);

/// A claim that is `None` stays unset, since the library treats a default and a choice differently.
fn options<'a>(
    trust: Option<&'a TrustFile>,
    name: Option<&'a [u8]>,
    purpose: Option<&'a str>,
    comment: &'a str,
    counter: Option<u64>,
    digest: Option<&str>,
) -> PyResult<SignOptions<'a>> {
    let options = SignOptions::new().comment(comment);
    let options = trust.map_or(options, |trust| options.trust(&trust.keys));
    let options = name.map_or(options, |name| options.name(name));
    let options = digest_named(digest)?.map_or(options, |digest| options.digest(digest));
    let options = purpose.map_or(options, |purpose| options.purpose(purpose));
    Ok(counter.map_or(options, |counter| options.counter(counter)))
}

/// What becomes of the statements that an output holds.
fn joining(append: bool, replace: bool) -> PyResult<fn(Output) -> Result<Output, Error>> {
    match (append, replace) {
        (true, true) => Err(PyValueError::new_err("append and replace exclude each other")),
        (true, false) => Ok(Output::appending),
        (false, true) => Ok(|output| Ok(output.replacing())),
        (false, false) => Ok(Ok),
    }
}

#[pymethods]
impl SigningKey {
    /// Makes a key of a stateless scheme in memory. The default is solmae-512+ed25519.
    #[staticmethod]
    #[pyo3(signature = (scheme=None, *, allow_insecure=false))]
    fn generate(py: Python<'_>, scheme: Option<&str>, allow_insecure: bool) -> PyResult<Self> {
        released(py, || {
            let scheme = scheme.map_or(Ok(Scheme::default()), str::parse)?;
            Ok(Self(petrel_sig::SigningKey::generate(scheme, insecure(allow_insecure))?.into()))
        })
    }

    /// Makes a key of any scheme in a new file, encrypted unless the passphrase is None.
    #[staticmethod]
    #[pyo3(signature = (scheme, path, passphrase, *, allow_insecure=false))]
    fn create(
        py: Python<'_>,
        scheme: &str,
        path: PathBuf,
        passphrase: Option<Text>,
        allow_insecure: bool,
    ) -> PyResult<Self> {
        released(py, || {
            let scheme = scheme.parse()?;
            Signer::create(scheme, &path, passphrase.as_deref(), insecure(allow_insecure)).map(Self)
        })
    }

    /// Opens a .key file. A stateful key rewrites its file as it signs.
    #[staticmethod]
    #[pyo3(signature = (path, passphrase=None, *, allow_insecure=false))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        passphrase: Option<Text>,
        allow_insecure: bool,
    ) -> PyResult<Self> {
        let insecure = insecure(allow_insecure);
        released(py, || Signer::open(&path, insecure, &Unattended(passphrase.as_deref())).map(Self))
    }

    /// Takes the text of a stateless key's .key file, as from a secret store.
    #[staticmethod]
    #[pyo3(signature = (data, passphrase=None, *, allow_insecure=false))]
    fn parse(
        py: Python<'_>,
        data: Text,
        passphrase: Option<Text>,
        allow_insecure: bool,
    ) -> PyResult<Self> {
        let (observer, insecure) = (&Unattended(passphrase.as_deref()), insecure(allow_insecure));
        let parse = || LockedKey::parse(&data)?.unlock(insecure, observer)?.signing_key();
        Ok(Self(released(py, parse)?.into()))
    }

    /// Writes a stateless key to a new file, encrypted unless the passphrase is None.
    #[pyo3(signature = (path, passphrase))]
    fn save(&self, py: Python<'_>, path: PathBuf, passphrase: Option<Text>) -> PyResult<()> {
        released(py, || self.0.stateless()?.to_file(passphrase.as_deref())?.save(&path))
    }

    /// Takes the bare bytes of a stateless key.
    #[staticmethod]
    #[pyo3(signature = (scheme, data, *, allow_insecure=false))]
    fn from_private_bytes(
        py: Python<'_>,
        scheme: &str,
        data: Bytes,
        allow_insecure: bool,
    ) -> PyResult<Self> {
        released(py, || {
            let key =
                petrel_sig::SigningKey::from_raw(scheme.parse()?, &data, insecure(allow_insecure));
            Ok(Self(key?.into()))
        })
    }

    /// The bare bytes of a stateless key. Python cannot wipe them.
    fn private_bytes_raw<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &released(py, || Ok(self.0.stateless()?.to_raw()))?))
    }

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

    /// The public key, prepared for use. Keep it: preparing a large one takes time.
    fn public_key<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PublicKey>> {
        PublicKey::wrap(py, released(py, || self.0.verifying_key())?)
    }

    /// How many signatures a stateful key's file has left. None for a stateless key.
    fn signatures_left(&self, py: Python<'_>) -> PyResult<Option<u64>> {
        released(py, || self.0.signatures_left())
    }

    /// The scheme's bare signature on the data itself, as `petrel sign --raw` makes.
    fn sign(&self, py: Python<'_>, data: Bytes) -> PyResult<Vec<u8>> {
        released(py, || self.0.sign_raw(&data, b""))
    }

    /// Signs a statement about bytes or a binary stream, and returns the bytes of a signature file.
    #[pyo3(signature = (data, *, trust=None, name=None, purpose=None, comment="", counter=None, binary=false, digest=None))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn sign_statement(
        &self,
        py: Python<'_>,
        data: Data,
        trust: Option<&TrustFile>,
        name: Option<Text>,
        purpose: Option<&str>,
        comment: &str,
        counter: Option<u64>,
        binary: bool,
        digest: Option<&str>,
    ) -> PyResult<Vec<u8>> {
        let options =
            options(trust, name.as_deref(), purpose, comment, counter, digest)?.binary(binary);
        let sign = || match data {
            Data::Bytes(bytes) => self.0.sign_bytes(&bytes, &options),
            Data::Stream(stream) => self.0.sign_reader(stream, &options),
        };
        Ok(released(py, sign)?.to_bytes())
    }

    /// Signs a file of any size, as `petrel sign` does: by default under its own name, and into
    /// its path and ".pqsig". Other keys' statements about the same bytes are kept, unless `replace`
    /// is true. `append` refuses a file that is not the one they are about. Under `trust` the statement
    /// names the project, and the result says who has signed and who still could.
    #[pyo3(signature = (path, signature_path=None, *, trust=None, name=None, purpose=None, comment="", counter=None, digest=None, append=false, replace=false))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn sign_file<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        signature_path: Option<PathBuf>,
        trust: Option<&TrustFile>,
        name: Option<Text>,
        purpose: Option<&str>,
        comment: &str,
        counter: Option<u64>,
        digest: Option<&str>,
        append: bool,
        replace: bool,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let options = options(trust, name.as_deref(), purpose, comment, counter, digest)?;
        let joining = joining(append, replace)?;
        signing(py, |observer| {
            let output = Output::signature_of(&path, signature_path.as_deref())?;
            let output = joining(output)?;
            self.0.sign_file(&path, &output, &options, observer)
        })
    }

    /// Lists a directory and signs the list, as `petrel manifest sign` does. Nothing but a manifest
    /// is replaced.
    #[pyo3(signature = (directory, manifest, *, trust=None, name=None, purpose=None, comment="", counter=None, digest=None, append=false, replace=false, exclude=None, links=None, modes=None))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords")]
    fn sign_directory<'py>(
        &self,
        py: Python<'py>,
        directory: PathBuf,
        manifest: PathBuf,
        trust: Option<&TrustFile>,
        name: Option<Text>,
        purpose: Option<&str>,
        comment: &str,
        counter: Option<u64>,
        digest: Option<&str>,
        append: bool,
        replace: bool,
        exclude: Option<Vec<String>>,
        links: Option<&str>,
        modes: Option<bool>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let options = options(trust, name.as_deref(), purpose, comment, counter, digest)?;
        let joining = joining(append, replace)?;
        let selection = selection(py, exclude, links, modes)?;
        signing(py, |observer| {
            let output =
                Plan::reading([])?.file(&manifest, OutputKind::Manifest, Overwrite::Intact)?;
            let output = joining(output)?;
            self.0
                .sign_directory(&directory, &output, &options.selection(&selection), observer)
                .map(drop)
        })
    }

    /// Adds this key's statement to a signature file or a manifest, or renews it, as `petrel cosign`
    /// does. `approve` gets the Release that the other signers have signed. Unless it returns True,
    /// nothing is signed and the result is None. `digest` accepts one that is weaker than this key.
    #[pyo3(signature = (path, *, trust, approve, digest=None))]
    fn cosign<'py>(
        &self,
        path: PathBuf,
        trust: &TrustFile,
        approve: &Bound<'py, PyAny>,
        digest: Option<&str>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, digest) = (approve.py(), digest_named(digest)?);
        let release = observed(py, |observer| {
            let release = Cosigning::open(path, &trust.keys, observer)?.allowing_digest(digest);
            release.check_signer(self.0.scheme(), self.0.fingerprint()).map(|()| release)
        })?;
        // Only a bool or None is taken, since an answer such as "no" is true.
        let answer = approve.call1((records::release(py, &trust.keys, &release)?,))?;
        if answer.extract::<Option<bool>>()? != Some(true) {
            return Ok(None);
        }
        signing(py, |observer| self.0.cosign(&release, observer))
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(not_picklable())
    }

    fn __repr__(&self) -> String {
        format!("<SigningKey {} {}>", self.scheme(), self.fingerprint())
    }
}
