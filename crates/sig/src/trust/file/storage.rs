//! Reads, writes and updates trust files by name.

use std::path::Path;
use std::vec::Vec;

use super::PURPOSE;
use crate::clock::now;
use crate::error::{Cause, Error, at};
use crate::files::{Input, Output, OutputKind, Overwrite, Plan};
use crate::formats::MAX_FILE_BYTES;
use crate::formats::text::DAY;
use crate::observer::{Notice, Observer};
use crate::schemes::Insecure;
use crate::trust::TrustFile;

/// A trust file warns for this many seconds before it expires.
const EXPIRY_WARNING: u64 = 30 * DAY;

impl TrustFile {
    /// Reads a trust file.
    ///
    /// # Errors
    /// If it cannot be read, or as [`parse`](Self::parse).
    pub fn open(input: impl Into<Input>, observer: &dyn Observer) -> Result<Self, Error> {
        let input = input.into();
        Self::parse_owned(input.read(MAX_FILE_BYTES, observer)?).map_err(at(input.path()))
    }

    /// Writes this new version.
    ///
    /// # Errors
    /// As [`Output::write`], if it has expired already, and if `output` is named as another
    /// version of the project.
    pub fn write(&self, output: &Output, observer: &dyn Observer) -> Result<(), Error> {
        if self.check_expiry(now()).is_err() {
            return Err(Cause::ExpiredDraft.at(output.path()));
        }
        // The edit of an outdated version would reach no user who has gone past it.
        let numbered = output.path().file_name().and_then(|name| {
            let rest = name.to_str()?.strip_prefix(self.project())?.strip_prefix('-')?;
            rest.strip_suffix(".trust")?.parse::<u64>().ok()
        });
        if self.version > 1 && numbered.is_some_and(|number| number != self.version) {
            return Err(Cause::MisnumberedDraft(self.version).at(output.path()));
        }
        output.write(self.to_text().as_bytes(), observer)?;
        if self.keys.iter().filter(|it| it.signs_for(PURPOSE)).count() == self.threshold.get() {
            observer.notice(Notice::NoSpareKey(output.path()));
        }
        self.warn_of_expiry(output.path(), now(), observer);
        Ok(())
    }

    pub(crate) fn warn_of_expiry(&self, path: &Path, now: u64, observer: &dyn Observer) {
        let is_near = |&time: &u64| time > now && time - now <= EXPIRY_WARNING;
        if let Some(time) = self.expires.filter(is_near) {
            observer.notice(Notice::TrustExpiresSoon(path, time));
        }
    }

    /// Joins the `copies` of one version that were signed apart, and any that `output` holds.
    ///
    /// # Errors
    /// If a file cannot be read or written, or as [`merge`](Self::merge).
    pub fn merge_files(
        copies: &[Input],
        output: &Output,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (first, others) = copies.split_first().ok_or(Cause::TooManyFiles)?;
        let mut joined = Self::open(first, observer)?;
        for copy in others {
            joined.merge(&Self::open(copy, observer)?).map_err(at(copy.path()))?;
        }
        output.appending_unless_stream()?.update(observer, |stored| {
            if let Some(stored) = stored {
                Self::parse(stored).and_then(|it| joined.merge(&it)).map_err(at(output.path()))?;
            }
            Ok(joined.to_text())
        })?;
        Ok(joined)
    }

    /// Applies the files `updates` to the trust file at `path`, as [`updated`](Self::updated) does,
    /// and stores the result. Returns the previous version number and the newest file.
    ///
    /// # Errors
    /// If an update is at fault or cannot be read; `path` then holds the newest version that
    /// passed. Also if `path` is named as one of the published versions.
    pub fn update(
        path: impl AsRef<Path>,
        updates: &[Input],
        insecure: Insecure,
        observer: &dyn Observer,
    ) -> Result<(u64, Self), Error> {
        let path = path.as_ref();
        Plan::reading(updates)?;
        let held = Self::open(path, observer)?;
        if updates.iter().any(|update| is_other_version(path, held.version(), update.path())) {
            return Err(Cause::PinnedIsPublished.at(path));
        }
        // A file is read again when its turn comes. Only a pipe's bytes must be kept until then.
        let (mut versions, mut piped) = (Vec::new(), Vec::new());
        for update in updates {
            let bytes = update.read(MAX_FILE_BYTES, observer).ok();
            versions.push(bytes.as_ref().map_or(0, |bytes| Self::claimed_version(bytes)));
            piped.push(
                bytes.map(|mut it| core::mem::take(&mut *it)).filter(|_| !update.is_named_file()),
            );
        }
        let load = |position: usize| match &piped[position] {
            Some(bytes) => Self::parse(bytes).map_err(at(updates[position].path())),
            None => Self::open(&updates[position], observer),
        };
        let follow = |held: &Self| held.follow(versions.iter().copied(), load, insecure);
        let (mut newest, mut verdict) = follow(&held);
        if newest.version() > held.version() {
            let output = Plan::reading([])?.file(path, OutputKind::TrustFile, Overwrite::Intact)?;
            output.appending()?.update(observer, |stored| {
                // Another updater may have gone ahead.
                let stored = Self::parse(stored.unwrap_or_default()).map_err(at(path))?;
                if stored != held {
                    (newest, verdict) = follow(&stored);
                }
                Ok(newest.to_text())
            })?;
        }
        verdict.map_err(|(position, error)| error.at(updates[position].path()))?;
        Ok((held.version(), newest))
    }
}

/// Whether the name of `pinned` holds the number `version`, and that of `update` differs only in
/// that number. `trust update app-*.trust` would then take the first published file for the user's.
fn is_other_version(pinned: &Path, version: u64, update: &Path) -> bool {
    let [pinned, update] = [pinned, update].map(|path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect::<Vec<_>>()
    });
    let number = |part: &[u8]| str::from_utf8(part).ok()?.parse::<u64>().ok();
    let mut differing = pinned.iter().zip(&update).filter(|(own, other)| own != other);
    pinned.len() == update.len()
        && differing
            .next()
            .is_some_and(|(own, other)| number(own) == Some(version) && number(other).is_some())
        && differing.next().is_none()
}
