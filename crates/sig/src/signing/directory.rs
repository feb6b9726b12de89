//! Signs directories.

use std::path::Path;

use super::joining::Joint;
use super::{SignOptions, Signer};
use crate::error::{Cause, Error, at};
use crate::files::{Joining, Output, interruptible, real_name};
use crate::formats::Heading;
use crate::manifest::Listing;
use crate::observer::Observer;

impl Signer {
    /// Lists `directory`, signs the list, and returns the number of its entries. If the output is a
    /// manifest of the directory as it is, its list and its other signers stay, unless it is
    /// [replacing](Output::replacing).
    ///
    /// # Errors
    /// As [`sign_file`](Self::sign_file), and
    /// [`ErrorKind::ContentChanged`](crate::ErrorKind::ContentChanged).
    pub fn sign_directory(
        &self,
        directory: impl AsRef<Path>,
        output: &Output,
        options: &SignOptions<'_>,
        observer: &dyn Observer,
    ) -> Result<usize, Error> {
        let listing = Listing::for_output(directory.as_ref(), output, options.selected())?;
        let (intent, digest) =
            (options.intent_for_directory(&listing)?, options.digest_for(self.scheme()));
        self.refuse_state_inside(&listing)?;
        let is_appending = output.joining() == Joining::Append;
        let earlier = output.earlier()?.filter(|_| is_appending);
        let earlier = earlier.map(|stored| listing.parse(&stored)).transpose()?;
        let mut list = listing.list(earlier.as_ref(), digest)?;
        drop(earlier);

        let listing = &listing;
        self.add_statement(digest, output, observer, |stored| {
            let (mut intent, mut earlier) = (intent, None);
            let is_manifest = stored.and_then(Heading::of) == Some(Heading::Manifest);
            match stored.map(|stored| listing.parse(stored)) {
                Some(Ok(stored)) if stored.lists(&list) => {
                    earlier = Some(stored.signatures().clone())
                }
                Some(stored) if is_appending => {
                    let stored = stored?;
                    list = interruptible(|| listing.list(Some(&stored), digest))?;
                    earlier = Some(stored.signatures().clone());
                }
                Some(Ok(stored)) => {
                    let same = interruptible(|| listing.same_in_other_form(&stored, &list))?;
                    let mut signers =
                        stored.signatures().file().statements().map(|old| old.signer());
                    let is_alone = signers.all(|signer| signer == self.fingerprint())
                        && stored.signatures().file().newer_statements() == 0;
                    match same {
                        // With no other signer to keep, the new form replaces the old.
                        Some(old) if is_alone => {
                            intent =
                                self.keeping_counter(intent, stored.signatures(), &old.content())?;
                        }
                        Some(old) => {
                            old.require_modes(listing.selection)?;
                            (list, earlier) = (old, Some(stored.signatures().clone()));
                        }
                        None if !is_alone && interruptible(|| listing.still_holds(&stored))? => {
                            return Err(Cause::StillListed.at(output.path()));
                        }
                        None => {}
                    }
                }
                Some(Err(_)) if is_manifest => {
                    return Err(Cause::UnreadableStatements.at(output.path()));
                }
                Some(Err(_)) | None => {}
            }
            let is_strong = self.scheme().check_digest(list.digest_algorithm(), options.digest);
            is_strong.map_err(at(output.path()))?;
            let signed_list = list.clone();
            let encode = move |joined| listing.to_text(&signed_list, &joined);
            Ok(Joint { content: list.content(), intent, earlier, encode })
        })?;
        Ok(list.entry_count())
    }

    /// Refuses a stateful key whose file or record lies in the directory, since signing would
    /// change that file after it was listed.
    fn refuse_state_inside(&self, listing: &Listing<'_>) -> Result<(), Error> {
        let is_inside =
            |place: &&Path| real_name(place).is_ok_and(|real| real.starts_with(&listing.real));
        let inside = self.with_file_store(|store| {
            store.places().into_iter().find(is_inside).map(Path::to_path_buf)
        });
        inside.flatten().map_or(Ok(()), |place| Err(Cause::StateInsideDirectory.at(&place)))
    }
}
