//! How an operation asks for passphrases, and reports progress and warnings. The library itself
//! prints nothing.

use core::fmt;
use std::boxed::Box;
use std::path::Path;
use std::vec::Vec;

use petrel_core::Statement;
use zeroize::Zeroizing;

use crate::formats::text::{date, shown};
use crate::trust::Quorum;

/// What [`Observer::passphrase`] returns: a passphrase, `None` if it has none, or an error of its
/// own.
pub type PassphraseAnswer =
    Result<Option<Zeroizing<Vec<u8>>>, Box<dyn core::error::Error + Send + Sync>>;

/// The caller's side of an operation: it supplies passphrases, and receives progress and warnings.
/// Any thread may call it. The default methods give no passphrase and ignore the rest.
pub trait Observer: Sync {
    /// The passphrase of the encrypted `key`, after `failures` wrong ones. The operation goes on
    /// asking until it gets the right one, none, or an error, which it returns with the kind
    /// [`PassphraseRequired`](crate::ErrorKind::PassphraseRequired).
    ///
    /// # Errors
    /// Whatever kept the observer from getting one.
    fn passphrase(&self, key: &Path, failures: u32) -> PassphraseAnswer {
        _ = (key, failures);
        Ok(None)
    }

    /// The answer to a `question` from the program of the linked `key`, as for a PIN, after
    /// `earlier` wrong answers. A token's last try counts as following one. The question is safe to
    /// show. By default this is the [`passphrase`](Self::passphrase).
    ///
    /// # Errors
    /// Whatever kept the observer from getting one.
    fn answer(&self, key: &Path, question: &str, earlier: u32) -> PassphraseAnswer {
        _ = question;
        self.passphrase(key, earlier)
    }

    /// A passphrase that a linked key may keep from its opening, for a program that asks only when
    /// it signs.
    #[doc(hidden)]
    fn standing_passphrase(&self) -> Option<Zeroizing<Vec<u8>>> {
        None
    }

    /// Called when `done` of the `total` units of a `task` are complete.
    fn progress(&self, task: Task, done: u64, total: u64) {
        _ = (task, done, total);
    }

    /// Called with a warning that the user should see. The operation goes on.
    fn notice(&self, notice: Notice<'_>) {
        _ = notice;
    }

    /// Called when `output` has been signed under a trust file, with who has signed it so far.
    fn signed(&self, output: &Path, quorum: Quorum) {
        _ = (output, quorum);
    }
}

/// An observer with at most one passphrase, which ignores progress and notices.
#[derive(Clone, Copy)]
pub struct Unattended<'a>(pub Option<&'a [u8]>);

impl Observer for Unattended<'_> {
    fn passphrase(&self, _: &Path, failures: u32) -> PassphraseAnswer {
        Ok(self.0.filter(|_| failures == 0).map(|bytes| bytes.to_vec().into()))
    }

    fn standing_passphrase(&self) -> Option<Zeroizing<Vec<u8>>> {
        self.0.map(|bytes| bytes.to_vec().into())
    }
}

impl fmt::Debug for Unattended<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unattended").finish_non_exhaustive()
    }
}

/// Work that may take long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Hashing a regular file, in bytes.
    Hashing,
    /// Building a stateful key's tree, in leaves.
    BuildingTree,
}

/// A warning. Each path is that of the file concerned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// The operation has waited a second for a lock, or for the other end of a pipe, and waits on.
    Waiting(&'a Path),
    /// Other users can write this secret key, or it is unencrypted and they can read it.
    KeyExposed(&'a Path),
    /// This key's cached tree is missing or invalid, and is being rebuilt.
    RebuildingTree(&'a Path),
    /// This key's tree could not be cached.
    TreeNotCached(&'a Path),
    /// This key has only this many signatures left, which is a tenth of its tree or less.
    FewSignaturesLeft(&'a Path, u64),
    /// A stateful key's seed is given out, without its index.
    SeedHasNoIndex,
    /// The claims that a signer chose are those of no other signer in this file. The statement is
    /// one of theirs, and has not been verified.
    ClaimsDiffer(&'a Path, Statement<'a>),
    /// This MCUboot image has no security counter.
    ImageHasNoCounter(&'a Path),
    /// This file is signed as firmware, but has the format that the text names, such as Intel HEX.
    /// A device will hold other bytes.
    NotDeviceBytes(&'a Path, &'static str),
    /// This signature for a device names its project, which a loader of release 0.1.0 cannot read.
    NeedsNewLoader(&'a Path),
    /// This file held another release of the project, with this counter, and the new one's is no
    /// higher.
    CounterNotRaised(&'a Path, u64),
    /// This trust file needs every one of its keys that sign updates.
    NoSpareKey(&'a Path),
    /// This trust file expires at this time, which is within 30 days.
    TrustExpiresSoon(&'a Path, u64),
}

impl fmt::Display for Notice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Waiting(path) => write!(
                f,
                "waiting for {}, which is locked by another program or is a pipe",
                shown(path)
            ),
            Self::KeyExposed(key) => {
                write!(f, "other users can read or write the secret key {}", shown(key))
            }
            Self::RebuildingTree(key) => write!(
                f,
                "{}: its cached tree is missing, damaged or another key's; rebuilding it",
                shown(key)
            ),
            Self::TreeNotCached(key) => write!(
                f,
                "cannot write {}.tree, or it is another kind of file, so each use of the key rebuilds its tree",
                shown(key)
            ),
            Self::FewSignaturesLeft(key, left) => write!(f, "{}: signatures left: {left}", shown(key)),
            Self::SeedHasNoIndex => f.write_str(
                "the bare key has no index: whoever imports it must skip all that this key ever uses",
            ),
            Self::ClaimsDiffer(path, _) => write!(
                f,
                "{}: the signers disagree on the name, purpose or counter, so a verifier may not count them all",
                shown(path)
            ),
            Self::ImageHasNoCounter(path) => write!(
                f,
                "{} has no security counter, so a loader that prevents rollback will not boot it",
                shown(path)
            ),
            Self::NeedsNewLoader(path) => write!(
                f,
                "{} names its project, so it needs a boot loader with Petrel 0.2.0 or later",
                shown(path)
            ),
            Self::CounterNotRaised(path, counter) => write!(
                f,
                "{} held other content with the counter {counter}, so no verifier will take this release as newer",
                shown(path)
            ),
            Self::NoSpareKey(path) => {
                write!(f, "{}: losing one key would end all updates of this trust file", shown(path))
            }
            Self::TrustExpiresSoon(path, time) => {
                write!(f, "{} expires at {}, and then verifies nothing", shown(path), date(time))
            }
            Self::NotDeviceBytes(path, format) => write!(
                f,
                "{} is {format}, so a device will see other bytes than those that are signed",
                shown(path)
            ),
        }
    }
}
