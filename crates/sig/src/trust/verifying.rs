//! Checks bytes, files and directories against the trusted keys.

use core::num::NonZeroUsize;
use std::boxed::Box;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use petrel_base::Error as SchemeError;

use super::TrustStore;
use crate::error::{Error, Refusal, at};
use crate::keys::VerifyingKey;
use crate::manifest::{Role, Selection, SignedManifest};
use crate::observer::Observer;
use crate::store::{
    Input, LARGEST_FILE, now, read_error, real_directory, signature_path, write_error,
};
use crate::verify::{Pending, Policy, Rejection, Verified};
use crate::wire::{FileKind, Signatures, Subject, armour};

/// The policy's verdict on some content, or the outer error if the content could not be read.
type Finished<'f> = Result<Result<Verified<'f>, Rejection>, Error>;

/// The proof that content passed a policy, with the signature file that vouched for it.
#[derive(Clone, Debug)]
pub struct Accepted {
    pub(super) signatures: Signatures,
    /// One bit for each statement that counted.
    pub(super) counted: u64,
    agreed_counter: u64,
}

impl Accepted {
    /// The statements that counted, and their counter.
    pub fn verified(&self) -> Verified<'_> {
        Verified {
            file: self.signatures.file(),
            counted: self.counted,
            agreed_counter: self.agreed_counter,
        }
    }
}

impl TrustStore {
    /// Checks `bytes` against `signatures` and `policy`.
    ///
    /// # Errors
    /// [`Error::Rejected`], or if no statement could meet `policy`.
    pub fn verify_bytes(
        &self,
        bytes: &[u8],
        signatures: Signatures,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        self.verify(signatures, policy, |pending| {
            let mut hasher = pending.hasher();
            hasher.update(bytes);
            Ok(pending.finish(&hasher.finish()))
        })
    }

    /// As [`verify_bytes`](Self::verify_bytes), for what `reader` gives. It reads at most one byte
    /// more than the signed length.
    ///
    /// # Errors
    /// As [`verify_bytes`](Self::verify_bytes), and [`Error::Read`].
    pub fn verify_reader(
        &self,
        reader: impl Read,
        signatures: Signatures,
        policy: Policy<'_>,
    ) -> Result<Accepted, Error> {
        self.verify(signatures, policy, |pending| {
            let reader = reader.take(pending.longest_signed_length().saturating_add(1));
            let content = pending.hasher().read(reader, |_| ()).map_err(Error::Read)?;
            Ok(pending.finish(&content))
        })
    }

    /// Checks a file of any size against its `signature`, which by default is `FILE.pqsig`. It
    /// reads at most one byte more than the signed length.
    ///
    /// # Errors
    /// As [`verify_bytes`](Self::verify_bytes), and if either file cannot be read or parsed.
    pub fn verify_file(
        &self,
        file: impl Into<Input>,
        signature: Option<&Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let input = file.into();
        self.verify_input(&input, signature, policy, observer, |pending, file| {
            let content = pending.read_content(file, observer).map_err(read_error(input.path()))?;
            Ok(pending.finish(&content))
        })
    }

    /// As [`verify_file`](Self::verify_file), and then copies exactly the bytes that passed to
    /// `sink`. Until the verdict they wait in a nameless temporary file.
    ///
    /// # Errors
    /// As [`verify_file`](Self::verify_file), and if writing fails.
    pub fn emit_file(
        &self,
        file: impl Into<Input>,
        signature: Option<&Input>,
        policy: Policy<'_>,
        sink: &mut impl Write,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let input = file.into();
        let (accepted, mut copy) = self.spool_file(&input, signature, policy, observer)?;
        io::copy(&mut copy, sink).and_then(|_| sink.flush()).map_err(write_error(input.path()))?;
        Ok(accepted)
    }

    /// As [`verify_file`](Self::verify_file), and also returns a nameless temporary file of exactly
    /// the bytes that passed. A caller can so raise its counter before it passes them on.
    ///
    /// # Errors
    /// As [`verify_file`](Self::verify_file), and if the copy cannot be written.
    pub fn spool_file(
        &self,
        file: impl Into<Input>,
        signature: Option<&Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<(Accepted, File), Error> {
        let input = file.into();
        let copy = tempfile::tempfile().map_err(write_error(input.path()))?;
        let accepted =
            self.verify_input(&input, signature, policy, observer, |pending, file| {
                let content =
                    pending.spool_content(file, &copy).map_err(write_error(input.path()))?;
                Ok(pending.finish(&content))
            })?;
        Ok((accepted, copy))
    }

    /// Opens `input` and its signature, checks the statements, and then calls `finish` to check
    /// the open file's content.
    fn verify_input(
        &self,
        input: &Input,
        signature: Option<&Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
        finish: impl for<'f> FnOnce(Pending<'f, '_, VerifyingKey>, &File) -> Finished<'f>,
    ) -> Result<Accepted, Error> {
        let signature = signature.cloned().unwrap_or_else(|| signature_path(input.path()).into());
        let policy = policy.for_input(input, Some(&signature))?;
        let file = input.open(observer)?;
        let signatures = Signatures::open(&signature, observer)?;
        let accepted = self.verify(signatures, policy, |pending| finish(pending, &file));
        accepted.map_err(at(signature.path()))
    }

    /// Checks the `selection` of `directory` against its `manifest`, which may lie inside it.
    ///
    /// # Errors
    /// As [`verify_file`](Self::verify_file), and [`Error::Differs`] with all that differs.
    pub fn verify_directory(
        &self,
        directory: &Path,
        selection: &Selection,
        manifest: impl Into<Input>,
        policy: Policy<'_>,
        observer: &dyn Observer,
    ) -> Result<Accepted, Error> {
        let input = manifest.into();
        let real = real_directory(directory)?;
        let manifest = SignedManifest::open(&input, observer)?;
        let own_file = Some(input.path()).filter(|_| !input.is_stdin());
        let name = real.file_name().unwrap_or_default().as_encoded_bytes();
        // A partial download may lie in a directory of any name.
        let policy = if selection.is_whole() { policy } else { policy.naming_on_request() };
        let policy = policy.subject(Subject::Directory).for_name(name);
        let accepted = self.verify_bytes(manifest.list_text(), manifest.to_signatures(), policy);
        let accepted = accepted.map_err(at(input.path()))?;
        let list = manifest.unverified_list();
        let list =
            list.map_err(|error| Error::Expected(SignedManifest::NAME, error).at(input.path()))?;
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
        if let Some((_, path)) = &self.file {
            return Err(Error::from(Refusal::TrustFileForRaw).at(path));
        }
        let input = file.into();
        let able =
            || self.entries.iter().filter(|entry| entry.scheme.check_context(context).is_ok());
        if let (None, Some(first)) = (able().next(), self.entries.first()) {
            first.scheme.check_context(context).map_err(at(&first.path))?;
        }
        input.with_message(observer, |message| {
            let bytes = signature.read(LARGEST_FILE, observer)?;
            for entry in able().filter(|entry| bytes.len() <= entry.scheme.signature_bytes()) {
                let key = entry.key(false)?;
                match key.verify_raw_with_context(message, context, &bytes) {
                    Err(Error::Scheme(SchemeError::InvalidSignature)) => continue,
                    verdict => verdict.map_err(at(input.path()))?,
                }
                sink.write_all(message)
                    .and_then(|()| sink.flush())
                    .map_err(write_error(input.path()))?;
                return Ok(key);
            }
            let error = match armour::decode(&bytes).and_then(|binary| FileKind::of(&binary)) {
                Ok(found) => Refusal::NotRaw(found).into(),
                Err(_) => Error::Scheme(SchemeError::InvalidSignature),
            };
            Err(error.at(signature.path()))
        })
    }

    /// Checks `signatures` against `policy` and the trust file, and then calls `finish` to check
    /// the content.
    fn verify(
        &self,
        signatures: Signatures,
        policy: Policy<'_>,
        finish: impl for<'f> FnOnce(Pending<'f, '_, VerifyingKey>) -> Finished<'f>,
    ) -> Result<Accepted, Error> {
        self.verify_with_threshold(signatures, policy, None, finish)
    }

    /// As `verify`. A `threshold`, if given, overrides both the policy's and the trust file's.
    pub(super) fn verify_with_threshold(
        &self,
        signatures: Signatures,
        policy: Policy<'_>,
        threshold: Option<NonZeroUsize>,
        finish: impl for<'f> FnOnce(Pending<'f, '_, VerifyingKey>) -> Finished<'f>,
    ) -> Result<Accepted, Error> {
        policy.validate().map_err(Refusal::BadClaim)?;
        let (policy, keys) =
            (policy.at(policy.now.unwrap_or_else(now)), self.named_by(signatures.file())?);
        let raised = self.trust_file().map_or(policy, |file| file.raise_threshold(policy));
        let policy = threshold.map_or(raised, |threshold| policy.threshold(threshold));
        let pending = match &self.file {
            Some((file, path)) => file.check(policy, signatures.file(), &keys).map_err(at(path))?,
            None => policy.check(signatures.file(), &keys),
        };
        let verdict = match pending {
            Ok(pending) => finish(pending)?.map(|it| (it.counted, it.agreed_counter)),
            Err(rejection) => Err(rejection),
        };
        match verdict {
            Ok((counted, agreed_counter)) => Ok(Accepted { signatures, counted, agreed_counter }),
            Err(rejection) => Err(Error::Rejected(rejection, Box::new(signatures))),
        }
    }
}

impl<'a> Policy<'a> {
    /// This policy for `input`, whose signature file is `signature`.
    pub(super) fn for_input(
        self,
        input: &'a Input,
        signature: Option<&'a Input>,
    ) -> Result<Self, Error> {
        match input.own_name().or_else(|| signature?.name_without(".pqsig")) {
            Some(name) => Ok(self.for_name(name)),
            None if self.needs_own_name() => Err(Error::from(Refusal::NoOwnName).at(input.path())),
            None => Ok(self),
        }
    }
}
