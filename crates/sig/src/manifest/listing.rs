//! Chooses the list that a signer signs: a new one, or that of the manifest which is there.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use petrel_core::Digest;

use super::list::Manifest;
use super::signed::SignedManifest;
use super::{OwnFile, Role, Selection};
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, directory_name, is_staged_name, real_directory};
use crate::signatures::Signatures;

/// A directory to be listed, with the path of its existing or future manifest.
pub(crate) struct Listing<'a> {
    directory: &'a Path,
    pub(crate) real: PathBuf,
    /// The manifest's name in messages.
    pub(crate) manifest: &'a Path,
    /// The file that is left out of the list.
    own_file: Option<PathBuf>,
    pub(crate) selection: &'a Selection,
}

impl<'a> Listing<'a> {
    /// For a manifest that is about to be written to `output`.
    pub(crate) fn for_output(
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

    /// This listing for the existing `manifest`, whatever the output is.
    pub(crate) fn of_manifest(self, manifest: &'a Input) -> Self {
        let own_file = (!manifest.is_stdin()).then(|| manifest.path().into());
        Self { manifest: manifest.path(), own_file, ..self }
    }

    /// The directory's own name.
    pub(crate) fn name(&self) -> &[u8] {
        directory_name(self.directory, &self.real)
    }

    /// What is left out of the list. Another process that writes this manifest may have a temporary
    /// file beside it.
    fn left_out(&self) -> OwnFile<'_> {
        OwnFile { path: self.own_file.as_deref(), is_beside_it: is_staged_name }
    }

    pub(crate) fn parse(&self, stored: &[u8]) -> Result<SignedManifest, Error> {
        SignedManifest::parse(stored).map_err(at(self.manifest))
    }

    /// The list to sign: a new one, or that of the `earlier` manifest if the directory matches it.
    pub(crate) fn list(
        &self,
        earlier: Option<&SignedManifest>,
        digest: Digest,
    ) -> Result<Manifest, Error> {
        let Some(earlier) = earlier else {
            return Manifest::of_selection(self.directory, self.selection, self.left_out(), digest);
        };
        let list = earlier.unverified_list().map_err(at(self.manifest))?;
        list.require_same(self.directory, self.selection, self.left_out(), Role::Signer)?;
        Ok(list)
    }

    /// The list of `earlier`, if it describes the directory as the `new` one does, but under
    /// another digest or with another rule on modes.
    pub(crate) fn same_in_other_form(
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

    /// Whether all that `earlier` lists is unchanged, so that its signers may only have selected
    /// other entries, or taken links another way.
    pub(crate) fn still_holds(&self, earlier: &SignedManifest) -> Result<bool, Error> {
        let old = earlier.unverified_list().map_err(at(self.manifest))?;
        old.is_part_of(self.directory, self.left_out())
    }

    pub(crate) fn to_text(
        &self,
        list: &Manifest,
        signatures: &Signatures,
    ) -> Result<Vec<u8>, Error> {
        let signed = SignedManifest::new(list, signatures.clone());
        Ok(signed.ok_or_else(|| Cause::TooLarge.at(self.manifest))?.to_text())
    }
}
