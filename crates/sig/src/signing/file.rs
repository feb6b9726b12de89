//! Signs files, and answers requests.

use std::vec::Vec;

use petrel_core::{Content, Digest, FileKind, FormatError, Hasher};

use super::intent::Intent;
use super::joining::Joint;
use super::{Request, SignOptions, Signer};
use crate::error::{Cause, Error, at};
use crate::files::{Input, Joining, Output};
use crate::formats::{Malformed, armour};
use crate::observer::{Notice, Observer};
use crate::schemes::Scheme;
use crate::signatures::Signatures;

/// A signature file as it is stored: its statements, and the notes around their armour.
#[derive(Default)]
pub(super) struct Stored {
    pub(super) signatures: Option<Signatures>,
    notes: [Vec<u8>; 2],
}

impl Stored {
    /// Reads what `output` holds. Anything that has no statement to lose counts as nothing, unless
    /// the output is appended to.
    pub(super) fn parse(bytes: Option<&[u8]>, output: &Output) -> Result<Self, Error> {
        let Some(bytes) = bytes else { return Ok(Self::default()) };
        let error = match Signatures::decode(bytes) {
            Ok(parsed) => {
                return Ok(Self { signatures: Some(parsed), notes: armour::notes(bytes) });
            }
            Err(error) if output.joining() == Joining::Append => {
                error.expecting(FileKind::Signature.name())
            }
            Err(
                Malformed::SeveralBlocks | Malformed::Container(FormatError::UnknownVersion(_)),
            ) => Cause::UnreadableStatements.into(),
            Err(_) => return Ok(Self::default()),
        };
        Err(error.at(output.path()))
    }

    /// What writes other statements in the place of these, in the binary form if `is_binary`.
    pub(super) fn encoder(
        self,
        is_binary: bool,
        output: &Output,
    ) -> Result<impl FnOnce(Signatures) -> Result<Vec<u8>, Error> + use<>, Error> {
        let [before, after] = self.notes;
        if is_binary && !(before.is_empty() && after.is_empty()) {
            return Err(Cause::NotesInBinary.at(output.path()));
        }
        // A binary file stays binary when it is added to.
        let was_binary = self.signatures.is_some_and(|earlier| earlier.is_binary());
        let is_binary = is_binary || (was_binary && output.joining() == Joining::Append);
        Ok(move |joined: Signatures| {
            let is_binary = is_binary || joined.is_binary();
            Ok([before, joined.binary(is_binary).to_bytes(), after].concat())
        })
    }
}

/// The `own` digest, and those of the `earlier` statements that may be about `file`. Hashing under
/// them all tells which statements are about the same bytes.
pub(super) fn hasher_for(file: &Input, own: Digest, earlier: Option<&Signatures>) -> Hasher {
    let data = earlier.filter(|_| file.is_named_file()).and_then(|_| file.metadata());
    let length = data.map(|data| data.len());
    let statements = earlier.into_iter().flat_map(|earlier| earlier.file().statements());
    let alike = statements.filter(|old| length.is_none_or(|length| length == old.length()));
    Hasher::new(&alike.filter_map(|old| old.digest_algorithm()).chain([own]).collect::<Vec<_>>())
}

impl Signer {
    /// Signs a file of any size. The output keeps the other signers' statements about the same
    /// bytes, unless it is [replacing](Output::replacing). A pipe is signed under the output's
    /// name, less `.pqsig`.
    ///
    /// # Errors
    /// If a file cannot be read or written, the key cannot sign, or the statement may not join the
    /// others. Every check that can be made before signing is, so that a stateful key wastes no
    /// index.
    pub fn sign_file(
        &self,
        file: impl Into<Input>,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let (file, digest) = (file.into(), options.digest_for(self.scheme()));
        let intent = options.intent(file.own_name().or(output.name_without(".pqsig")))?;
        let earlier = Stored::parse(output.earlier()?.as_ref().map(|it| &it[..]), output)?;
        let hasher = hasher_for(&file, digest, earlier.signatures.as_ref());
        let content = file.hash_to_sign(intent.claims.purpose, hasher, observer)?;
        self.write_statement((&content, intent), digest, output, options.is_binary, observer)
    }

    /// Signs what `request` asks for. Whoever holds the key should have seen it.
    ///
    /// # Errors
    /// As [`sign_file`](Self::sign_file), and if the request's digest is weaker than this key: see
    /// [`Request::allowing_digest`].
    pub fn sign_request(
        &self,
        request: &Request,
        output: &Output,
        is_binary: bool,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let digest = request.digest_algorithm();
        self.scheme().check_digest(digest, request.allowed_digest)?;
        self.write_statement(
            (&request.content(), request.intent()),
            digest,
            output,
            is_binary,
            observer,
        )
    }

    /// Writes the scheme's bare signature on a file of up to 1 GiB. See
    /// [`sign_raw`](Self::sign_raw).
    ///
    /// # Errors
    /// If a file cannot be read or written, or as `sign_raw`.
    pub fn sign_file_raw(
        &self,
        file: impl Into<Input>,
        context: &[u8],
        output: &Output,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let file = file.into();
        output.check_binary()?;
        file.with_message(observer, |message| {
            file.refuse_secret_key(message)?;
            self.keep_other_raw_signature(&file, (message, context), output)?;
<<<<<<< HEAD
            let signature = self.sign_raw_asking(message, context, observer);
            output.write(&signature.map_err(at(file.path()))?, observer)
=======
            output.write_made(observer, || self.sign_raw(message, context).map_err(at(file.path())))
>>>>>>> main
        })
    }

    /// Refuses to replace what may be another key's signature of `message`. A bare signature names
    /// neither its key nor its message, so one that is newer than the file is taken to be about it.
    fn keep_other_raw_signature(
        &self,
        file: &Input,
        (message, context): (&[u8], &[u8]),
        output: &Output,
    ) -> Result<(), Error> {
        let written = output.path().metadata().and_then(|data| data.modified()).ok();
        let is_newer = written > file.metadata().and_then(|data| data.modified().ok());
        let earlier = if is_newer && !output.is_forced() { output.earlier()? } else { None };
        let is_raw = |bytes: &&[u8]| Scheme::all().any(|scheme| scheme.is_well_formed(bytes));
        let Some(earlier) = earlier.as_ref().map(|it| &it[..]).filter(is_raw) else {
            return Ok(());
        };
        let verdict = self.verifying_key()?.verify_raw_with_context(message, context, earlier);
        verdict.map_err(|_| Cause::OtherRawSignature.at(output.path()))
    }

    pub(super) fn write_statement(
        &self,
        (content, intent): (&Content, Intent<'_>),
        digest: Digest,
        output: &Output,
        is_binary: bool,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        if is_binary {
            output.check_binary()?;
        }
        self.add_statement(digest, output, observer, |stored| {
            let stored = Stored::parse(stored, output)?;
            let (content, earlier) = (content.clone(), stored.signatures.clone());
            Ok(Joint { content, intent, earlier, encode: stored.encoder(is_binary, output)? })
        })?;
        if is_binary && !intent.claims.project.is_empty() {
            observer.notice(Notice::NeedsNewLoader(output.path()));
        }
        Ok(())
    }
}
