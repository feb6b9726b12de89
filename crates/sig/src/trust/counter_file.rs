//! The file in which a verifier remembers the newest release that it has seen.

use std::format;
use std::io::ErrorKind;
use std::path::Path;

use petrel_core::Policy;
use zeroize::Zeroizing;

use super::Accepted;
use crate::error::{Cause, Error};
use crate::files::{Input, Output, OutputKind, Overwrite, Plan};
use crate::formats::{Malformed, text};
use crate::observer::{Observer, Unattended};

/// Far more than twenty digits and what an editor puts around them.
const MAX_BYTES: u64 = 4096;

/// Parses decimal digits, with any white space around them.
pub(crate) fn parse_counter(stored: &[u8]) -> Option<u64> {
    let mut decoded = Zeroizing::new(stored.to_vec());
    text::decode(&mut decoded);
    let digits = str::from_utf8(decoded.trim_ascii()).ok()?;
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// A minimum counter in decimal, which never falls.
#[derive(Debug)]
pub struct CounterFile {
    output: Output,
    stored: Option<u64>,
}

impl CounterFile {
    /// Calls `verify` under `policy` with the minimum in the file at `path`, which need not exist
    /// yet, and raises that after a success.
    ///
    /// # Errors
    /// As `verify`, [`open`](Self::open) and [`raise`](Self::raise).
    pub fn guard<'p>(
        path: impl AsRef<Path>,
        policy: Policy<'p>,
        verify: impl FnOnce(Policy<'p>) -> Result<Accepted, Error>,
    ) -> Result<Accepted, Error> {
        let file = Self::open(path, &mut Plan::reading([])?, &Unattended(None))?;
        let accepted = verify(policy.min_counter(policy.min_counter.max(file.minimum())))?;
        file.raise([accepted.verified().agreed_counter()], &Unattended(None))?;
        Ok(accepted)
    }

    /// Reads the file, which need not exist yet, and adds it to the outputs of `plan`.
    ///
    /// # Errors
    /// If it holds anything but a number, or could not be written.
    pub fn open(
        path: impl AsRef<Path>,
        plan: &mut Plan,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.metadata().is_ok_and(|data| !data.is_file() && !data.is_dir()) {
            return Err(Cause::NotARegularFile.at(path));
        }
        if path.is_symlink() && !path.exists() {
            return Err(Cause::DanglingLink.at(path));
        }
        let stored = read_counter(path, observer)?;
        let output = plan.file(path, OutputKind::Counter, Overwrite::Intact)?.appending()?;
        Ok(Self { output, stored })
    }

    /// The lowest counter to accept, for [`Policy::min_counter`](crate::Policy::min_counter): the
    /// one that it held when it was opened, and at least 1. A publisher who gives no counter signs
    /// 0 on every release, and then no counter file can tell an old one from a new one.
    pub fn minimum(&self) -> u64 {
        self.stored.unwrap_or(0).max(1)
    }

    /// Raises the counter to the lowest of `agreed_counters`, which are the [agreed
    /// counters](crate::Verified::agreed_counter) of files that have all passed. Use none of the
    /// files unless this succeeds.
    ///
    /// # Errors
    /// As [`confirm`](Self::confirm), and if it cannot be locked or written.
    pub fn raise(
        &self,
        agreed_counters: impl IntoIterator<Item = u64>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let Some(agreed) = agreed_counters.into_iter().min() else { return Ok(()) };
        if Some(agreed) <= self.stored.max(Some(0)) {
            return self.confirm([agreed], observer);
        }
        self.output.update(observer, |stored| {
            let stored = stored.map(|stored| parsed(stored, self.output.path())).transpose()?;
            self.require_reached(agreed, stored).map(|()| format!("{agreed}\n"))
        })
    }

    /// Checks `agreed_counters` against the file as it is now, and leaves it as it is.
    ///
    /// # Errors
    /// If one is 0, or another verifier has meanwhile stored a higher one, or the file is damaged.
    pub fn confirm(
        &self,
        agreed_counters: impl IntoIterator<Item = u64>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let Some(agreed) = agreed_counters.into_iter().min() else { return Ok(()) };
        self.require_reached(agreed, read_counter(self.output.path(), observer)?)
    }

    fn require_reached(&self, agreed: u64, stored: Option<u64>) -> Result<(), Error> {
        let refusal = match self.minimum().max(stored.unwrap_or(0)) {
            _ if agreed == 0 => Cause::NoCounter,
            minimum if agreed < minimum => Cause::CounterOvertaken { agreed, minimum },
            _ => return Ok(()),
        };
        Err(refusal.at(self.output.path()))
    }
}

/// The counter at `path`, or `None` if there is no file yet.
fn read_counter(path: &Path, observer: &dyn Observer) -> Result<Option<u64>, Error> {
    match Input::from(path).read(MAX_BYTES, observer) {
        Err(error) if error.io().is_some_and(|it| it.kind() == ErrorKind::NotFound) => Ok(None),
        stored => parsed(&stored?, path).map(Some),
    }
}

fn parsed(stored: &[u8], path: &Path) -> Result<u64, Error> {
    parse_counter(stored).ok_or_else(|| Malformed::NoCounter.expecting("counter file").at(path))
}
