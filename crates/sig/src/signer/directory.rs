//! Signs directories, and makes signing requests for them.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::joining::{Intent, Joint};
use super::{SignOptions, Signer};
use crate::catalogue::Scheme;
use crate::error::{Error, Refusal, at};
use crate::manifest::{Manifest, OwnFile, Role, Selection, SignedManifest};
use crate::observer::Observer;
use crate::store::{
    Input, Joining, Output, interruptible, is_staged_name, real_directory, real_name,
};
use crate::wire::{Digest, Request, Signatures, Subject};

/// A directory to be listed, with the path of its existing or future manifest.
pub(super) struct Listing<'a> {
    directory: &'a Path,
    real: PathBuf,
    /// The manifest's name in messages.
    manifest: &'a Path,
    /// The file that is left out of the list.
    own_file: Option<PathBuf>,
    selection: &'a Selection,
}

impl<'a> Listing<'a> {
    /// For a manifest that is about to be written to `output`.
    pub(super) fn for_output(
        directory: &'a Path,
        output: &'a Output,
        selection: &'a Selection,
    ) -> Result<Self, Error> {
        let real = real_directory(directory)?;
        // The file that receives the manifest is left out of the list, since writing changes it. It
        // may be named directly, be behind a link, or be a redirected standard output.
        let changing = output.real_path().filter(|path| path.starts_with(&real));
        let own_file = changing.or_else(|| (!output.is_stream()).then(|| output.path().into()));
        Ok(Self { directory, real, manifest: output.path(), own_file, selection })
    }

    fn intent<'b>(&'b self, options: &SignOptions<'b>) -> Result<Intent<'b>, Error> {
        let own_name = self.real.file_name().unwrap_or_default().as_encoded_bytes();
        let intent = options.intent(Some(own_name))?;
        Ok(Intent { claims: intent.claims.subject(Subject::Directory), ..intent })
    }

    /// What is left out of the list. Another process that writes this manifest may have a temporary
    /// file beside it.
    fn left_out(&self) -> OwnFile<'_> {
        OwnFile { path: self.own_file.as_deref(), is_beside_it: is_staged_name }
    }

    pub(super) fn parse(&self, stored: &[u8]) -> Result<SignedManifest, Error> {
        SignedManifest::parse(stored)
            .map_err(|error| Error::Expected(SignedManifest::NAME, error).at(self.manifest))
    }

    /// The list to sign: a new one, or that of the `earlier` manifest if the directory matches it.
    pub(super) fn list(
        &self,
        earlier: Option<&SignedManifest>,
        digest: Digest,
    ) -> Result<Manifest, Error> {
        let Some(earlier) = earlier else {
            return Manifest::of_selection(self.directory, self.selection, self.left_out(), digest);
        };
        let malformed = |error| Error::Expected(SignedManifest::NAME, error).at(self.manifest);
        let list = earlier.unverified_list().map_err(malformed)?;
        list.require_same(self.directory, self.selection, self.left_out(), Role::Signer)?;
        Ok(list)
    }

    /// The list of `earlier`, if it describes the directory as the `new` one does, but under
    /// another digest or with another rule on modes.
    fn same_in_other_form(
        &self,
        earlier: &SignedManifest,
        new: &Manifest,
    ) -> Result<Option<Manifest>, Error> {
        let Ok(old) = earlier.unverified_list() else { return Ok(None) };
        if old.has_form_of(new) || old.entry_count() != new.entry_count() {
            return Ok(None);
        }
        Ok(old.describes(self.directory, self.selection, self.left_out())?.then_some(old))
    }

    pub(super) fn to_text(
        &self,
        list: &Manifest,
        signatures: &Signatures,
    ) -> Result<Vec<u8>, Error> {
        let signed = SignedManifest::new(list, &signatures.binary);
        Ok(signed.map_err(|_| Error::from(Refusal::TooLarge).at(self.manifest))?.to_text())
    }
}

impl Signer {
    /// Lists `directory`, signs the list, and returns it. If the output is a manifest of the
    /// directory as it is, its list and its other signers stay, unless it is
    /// [replacing](Output::replacing).
    ///
    /// # Errors
    /// As [`sign_file`](Self::sign_file), and [`Error::Differs`].
    pub fn sign_directory(
        &self,
        directory: &Path,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<Manifest, Error> {
        let listing = Listing::for_output(directory, output, options.selected())?;
        let (intent, digest) = (listing.intent(options)?, options.digest_for(self.scheme()));
        self.refuse_state_inside(&listing)?;
        let is_appending = output.joining() == Joining::Append;
        let earlier = output.earlier()?.filter(|_| is_appending);
        let earlier = earlier.map(|stored| listing.parse(&stored)).transpose()?;
        let mut list = listing.list(earlier.as_ref(), digest)?;
        drop(earlier);

        let listing = &listing;
        self.add_statement(digest, output, observer, |stored| {
            let (mut intent, mut earlier) = (intent, None);
            match stored.map(|stored| listing.parse(stored)) {
                Some(Ok(stored)) if stored.lists(&list) => earlier = Some(stored.to_signatures()),
                Some(stored) if is_appending => {
                    let stored = stored?;
                    list = interruptible(|| listing.list(Some(&stored), digest))?;
                    earlier = Some(stored.to_signatures());
                }
                Some(Ok(stored)) => {
                    let same = interruptible(|| listing.same_in_other_form(&stored, &list))?;
                    let mut signers = stored.signatures().statements().map(|old| old.signer());
                    let is_alone = signers.all(|signer| signer == self.fingerprint())
                        && stored.signatures().newer_statements() == 0;
                    match same {
                        // With no other signer to keep, the new form replaces the old.
                        Some(old) if is_alone => {
                            let signatures = stored.to_signatures();
                            intent = self.keeping_counter(intent, &signatures, &old.content())?;
                        }
                        Some(old) => {
                            old.require_modes(listing.selection)?;
                            (list, earlier) = (old, Some(stored.to_signatures()));
                        }
                        None => {}
                    }
                }
                Some(Err(_)) | None => {}
            }
            let is_strong = self.scheme().check_digest(list.digest_algorithm(), options.digest);
            is_strong.map_err(at(output.path()))?;
            let signed_list = list.clone();
            let encode = move |joined| listing.to_text(&signed_list, &joined);
            Ok(Joint { content: list.content(), intent, earlier, encode })
        })?;
        Ok(list)
    }

    /// Refuses a stateful key whose file or record lies in the directory, since signing would
    /// change that file after it was listed.
    fn refuse_state_inside(&self, listing: &Listing<'_>) -> Result<(), Error> {
        let is_inside =
            |place: &&Path| real_name(place).is_ok_and(|real| real.starts_with(&listing.real));
        let inside = self.with_file_store(|store| {
            store.places().into_iter().find(is_inside).map(Path::to_path_buf)
        });
        inside
            .flatten()
            .map_or(Ok(()), |place| Err(Error::from(Refusal::StateInsideDirectory).at(&place)))
    }
}

impl Request {
    /// Asks for a statement about `directory`, for a request that goes to `output`. With a
    /// `manifest`, it asks to co-sign that, if the directory matches its list.
    ///
    /// # Errors
    /// If a claim is outside its limits, a file cannot be read, or [`Error::Differs`].
    pub fn of_directory(
        directory: &Path,
        manifest: Option<&Input>,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut listing = Listing::for_output(directory, output, options.selected())?;
        if let Some(manifest) = manifest {
            listing.manifest = manifest.path();
            listing.own_file = (!manifest.is_stdin()).then(|| manifest.path().into());
        }
        let (intent, wanted) = (listing.intent(options)?, options.digest_for(Scheme::default()));
        let earlier = manifest.map(|input| SignedManifest::open(input, observer)).transpose()?;
        let list = listing.list(earlier.as_ref(), wanted)?;
        if let Some(earlier) = &earlier {
            intent.compare(earlier.signatures(), None, listing.manifest, observer)?;
        }
        // The request tells the signer only its own digest, so that must be no stronger than the
        // list's.
        let digest = list.digest_algorithm();
        if options.digest.is_some_and(|chosen| chosen.output_bytes() > digest.output_bytes()) {
            return Err(Error::from(Refusal::WeakerDigest(digest)).at(listing.manifest));
        }
        Ok(Self::new(&list.content(), options.digest.unwrap_or(digest), &intent.claims)?)
    }
}
