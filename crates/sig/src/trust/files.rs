//! Checks files, streams and directories. Each opens its inputs, begins a [`Check`], hashes the
//! content, and finishes.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use petrel_base::Error as SchemeError;
use petrel_core::Policy;

use super::{Accepted, Check, SignatureOrManifest, TrustStore};
use crate::error::{Cause, Error, at};
use crate::files::{
    Input, directory_name, hash_at_most, hash_reader, read_error, real_directory, signature_path,
    spool_at_most, write_error,
};
use crate::formats::{MAX_FILE_BYTES, armour};
use crate::keys::VerifyingKey;
use crate::manifest::SignedManifest;
use crate::manifest::{Role, Selection};
use crate::observer::Observer;
use crate::schemes::Scheme;
use crate::signatures::Signatures;

const SET_ID_BITS: u32 = 0o6000;

impl TrustStore {
    /// Checks a file of any size against its `signature`, which by default is `FILE.pqsig`, and
    /// may be a manifest that [lists it](Self::check_download). It reads at most one byte more than
    /// the signed length.
    ///
    /// # Errors
    /// If it does not pass, or either file cannot be read or parsed.
    pub fn verify_file(
        &self,
        file: impl Into<Input>,
        signature: Option<&Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        self.check_file(&file.into(), signature, None, policy, observer)?.finish(observer)
    }

    /// Checks a file as [`verify_file`](Self::verify_file) does, and then copies exactly the bytes
    /// that passed to `sink`. Until then they are kept in a nameless temporary file.
    ///
    /// # Errors
    /// If it does not pass, either file cannot be read or parsed, or the copy or `sink` cannot be written.
    pub fn emit_file(
        &self,
        file: impl Into<Input>,
        signature: Option<&Input>,
        policy: Policy<'_>,
        sink: &mut impl Write,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let input = file.into();
        let check = self.check_file(&input, signature, None, policy, observer)?;
        let (accepted, mut copy) = check.finish_with_copy()?;
        io::copy(&mut copy, sink).and_then(|_| sink.flush()).map_err(write_error(input.path()))?;
        Ok(accepted)
    }

    /// Checks what `reader` gives against `signatures`. It reads at most one byte more than the
    /// signed length.
    ///
    /// # Errors
    /// If it does not pass, or cannot be read.
    pub fn verify_reader(
        &self,
        reader: impl Read,
        signatures: Signatures,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        self.check(&signatures, policy)?.finish_reading(reader)
    }

    /// Checks the `selection` of `directory` against its `manifest`, which may lie inside it.
    ///
    /// # Errors
    /// If the manifest does not pass, the directory differs from it, or either cannot be read.
    pub fn verify_directory(
        &self,
        directory: impl AsRef<Path>,
        selection: &Selection,
        manifest: impl Into<Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let (directory, input) = (directory.as_ref(), manifest.into());
        let real = real_directory(directory)?;
        let manifest = SignedManifest::open(&input, observer)?;
        let name = directory_name(directory, &real);
        // A partial download may lie in a directory of any name.
        let policy = if selection.is_whole() { policy } else { policy.naming_on_request() };
        let accepted =
            self.verify_list(&manifest, policy.for_name(name)).map_err(at(input.path()))?;
        let list = manifest.unverified_list().map_err(at(input.path()))?;
        let own_file = Some(input.path()).filter(|_| !input.is_stdin());
        list.require_same(directory, selection, own_file.into(), Role::Verifier)?;
        Ok(accepted)
    }

    /// Checks the scheme's bare `signature` on a file of up to 1 GiB, and returns the trusted key
    /// that made it. Pass an empty `context` for none. If the file passes, its bytes are copied to
    /// `sink`.
    ///
    /// # Errors
    /// If no trusted key made it, `context` is not empty and no key's scheme takes one, or a file
    /// cannot be read.
    pub fn verify_file_raw(
        &self,
        file: impl Into<Input>,
        signature: &Input,
        context: &[u8],
        sink: &mut impl Write,
        observer: &dyn Observer,
    ) -> Result<VerifyingKey, Error> {
        if self.trust_file().is_some() {
            return Err(Cause::TrustFileForRaw.at(self.files.trust_file()));
        }
        let input = file.into();
        let takes_context = |scheme: Scheme| scheme.check_context(context).is_ok();
        let deferred = &self.files.deferred;
        let mut schemes =
            self.keys.iter().map(VerifyingKey::scheme).chain(deferred.iter().map(|it| it.scheme));
        if let Some(first) = self.keys.first().filter(|_| !schemes.any(takes_context)) {
            let path = self.path_of(first.fingerprint()).unwrap_or(Path::new(""));
            first.scheme().check_context(context).map_err(at(path))?;
        }
        input.with_message(observer, |message| {
            let bytes = signature.read(MAX_FILE_BYTES, observer)?;
            let is_able = |it: Scheme| takes_context(it) && bytes.len() <= it.signature_bytes();
            let kept = self.keys.iter().filter(|key| is_able(key.scheme())).cloned().map(Ok);
            for key in
                kept.chain(deferred.iter().filter(|it| is_able(it.scheme)).map(|it| it.read()))
            {
                let key = key?;
                match key.verify_raw_with_context(message, context, &bytes) {
                    Err(error)
                        if matches!(
                            error.cause(),
                            Cause::Scheme(SchemeError::InvalidSignature)
                        ) =>
                    {
                        continue;
                    }
                    verdict => verdict.map_err(at(input.path()))?,
                }
                let written = sink.write_all(message).and_then(|()| sink.flush());
                return written.map(|()| key).map_err(write_error(input.path()));
            }
            let cause =
                armour::kind_of(&bytes).map_or(SchemeError::InvalidSignature.into(), Cause::NotRaw);
            Err(cause.at(signature.path()))
        })
    }

    /// Opens `input`, and checks the statements in its `signature`. Several files can share one that
    /// is `parsed` already.
    ///
    /// # Errors
    /// As [`verify_file`](Self::verify_file), except for the content.
    #[doc(hidden)]
    pub fn check_file<'a>(
        &self,
        input: &'a Input,
        signature: Option<&Input>,
        parsed: Option<&SignatureOrManifest>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<FileCheck<'a>, Error> {
        let signature = signature.cloned().unwrap_or_else(|| signature_path(input.path()).into());
        let named = for_input(policy, input, Some(&signature))?;
        let (file, opened) = (input.open(observer)?, &mut None);
        let parsed = match parsed {
            Some(parsed) => parsed,
            None => opened.insert(SignatureOrManifest::open(&signature, observer)?),
        };
        let check = match parsed {
            SignatureOrManifest::Signature(signatures) => self.check(signatures, named),
            // A manifest's own name says nothing of a stream, and a download has no mode to compare.
            SignatureOrManifest::Manifest(_) if input.has_any_permission(SET_ID_BITS) => {
                Err(Cause::SetId.into())
            }
            SignatureOrManifest::Manifest(manifest) => {
                for_input(policy, input, None).and_then(|_| {
                    self.check_download(manifest, input.own_name().unwrap_or_default(), policy)
                })
            }
        };
        let check = check.map_err(|error| blame(error, input, &signature))?;
        Ok(FileCheck { input, file, signature, check })
    }
}

impl Check {
    /// Takes the rest of the content from `reader`, and then [finishes](Self::finish). It reads at most
    /// one byte more than the signed length.
    ///
    /// # Errors
    /// If it does not pass, or cannot be read.
    pub fn finish_reading(self, reader: impl Read) -> Result<Accepted, Error> {
        let reader = reader.take(self.longest_signed_length().saturating_add(1));
        let content = hash_reader(self.hasher(), reader).map_err(Cause::Read)?;
        self.finish_with(&content)
    }
}

/// An open file whose statements have passed. Its content has not been read.
#[derive(Debug)]
#[must_use = "nothing is verified until it is finished"]
pub struct FileCheck<'a> {
    input: &'a Input,
    file: File,
    signature: Input,
    check: Check,
}

impl FileCheck<'_> {
    /// Hashes the file, and gives the verdict.
    ///
    /// # Errors
    /// If it does not pass, or cannot be read.
    pub fn finish(self, observer: &dyn Observer) -> Result<Accepted, Error> {
        let Self { input, file, signature, check } = self;
        let content = hash_at_most(check.longest_signed_length(), check.hasher(), &file, observer);
        let verdict = check.finish_with(&content.map_err(read_error(input.path()))?);
        verdict.map_err(|error| blame(error, input, &signature))
    }

    /// As [`finish`](Self::finish), with a nameless copy of exactly the bytes that passed.
    ///
    /// # Errors
    /// If it does not pass, or cannot be read or copied.
    pub fn finish_with_copy(self) -> Result<(Accepted, File), Error> {
        let Self { input, file, signature, check } = self;
        let spooled = spool_at_most(check.longest_signed_length(), check.hasher(), &file);
        let (copy, content) = spooled.map_err(write_error(input.path()))?;
        Ok((check.finish_with(&content).map_err(|error| blame(error, input, &signature))?, copy))
    }
}

/// Names the file that `error` is about: the `input` if it departs from a sound manifest, and
/// otherwise its `signature`.
fn blame(error: Error, input: &Input, signature: &Input) -> Error {
    let is_inputs = matches!(
        error.cause(),
        Cause::NotListed(_) | Cause::ListedTwice(_) | Cause::NotAsListed | Cause::SetId
    );
    error.at(if is_inputs { input.path() } else { signature.path() })
}

/// `policy` for `input`. A stream takes the name of its `signature` file, less `.pqsig`.
pub(crate) fn for_input<'a>(
    policy: Policy<'a>,
    input: &'a Input,
    signature: Option<&'a Input>,
) -> Result<Policy<'a>, Error> {
    match input.own_name().or_else(|| signature?.name_without(".pqsig")) {
        Some(name) => Ok(policy.for_name(name)),
        None if policy.needs_own_name() => Err(Cause::NoOwnName.at(input.path())),
        None => Ok(policy),
    }
}
