//! The ways in which a draft or an update of a trust file can break its rules.

use alloc::string::String;
use core::fmt;

use crate::wire::text::escaped;

/// A rule of trust files that a draft or an update breaks. A `String` is an owner or a project.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in the variants' texts")]
pub enum TrustError {
    /// This is not a valid name for a project or an owner.
    BadName(String),
    /// A threshold, an expiry, or a number of keys or purposes is over the limit in the text.
    OverLimit(&'static str),
    /// The keys take more room than a trust file has.
    TooLarge,
    /// No key has this owner or fingerprint.
    NoSuchKey(String),
    /// Every key with this owner or fingerprint is revoked, and so cannot be changed.
    AlreadyRevoked(String),
    /// Fewer `keys` are active and may sign for `trust` than the `threshold`.
    ThresholdOutOfReach { threshold: usize, keys: usize },
    /// This owner has two active keys.
    TwoActiveKeys(String),
    /// The keys of these owners are the same, or have a half in common.
    SharedHalf(String, String),
    /// The key of `owner` is a revoked key of `revoked`, or has a half of it.
    RevokedHalf { owner: String, revoked: String },

    /// The update is for this other project.
    OtherProject(String),
    /// The `newest` update is older than the `held` version.
    Older { held: u64, newest: u64 },
    /// The update has this version, as the held file does, and other content.
    OtherContent(u64),
    /// The update's version is `found`, and those from `missing` up to it are not given.
    Skipped { missing: u64, found: u64 },
    /// Only `signers` keys of the held version signed the update, which is below that version's
    /// `threshold`.
    TooFewOldKeys { signers: usize, threshold: usize },
    /// Only `signers` of the update's own keys signed it, which is below its own `threshold`.
    TooFewNewKeys { signers: usize, threshold: usize },
    /// The update no longer lists a revoked key of this owner as revoked.
    RevocationDropped(String),
    /// The update's `was` and `now` lines are not its true differences from the held version.
    MisstatedChanges,
}

impl fmt::Display for TrustError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadName(name) => write!(
                f,
                "\"{}\" is no name for a project or an owner: those have 1 to 128 bytes of visible text, without : or =",
                escaped(name.as_bytes())
            ),
            Self::OverLimit(limit) => f.write_str(limit),
            Self::TooLarge => {
                f.write_str("a trust file's keys, with the revoked ones, take at most 31 MiB")
            }
            Self::NoSuchKey(key) => write!(f, "it lists no key of {}", escaped(key.as_bytes())),
            Self::AlreadyRevoked(key) => write!(f, "the key of {key} is revoked, for good"),
            Self::ThresholdOutOfReach { threshold, keys } => write!(
                f,
                "the threshold is {threshold}, but the active keys that may sign for `trust` number {keys}"
            ),
            Self::TwoActiveKeys(owner) => write!(f, "{owner} would have two active keys"),
            Self::SharedHalf(first, second) => {
                write!(f, "the keys of {first} and {second} are the same, or share a half")
            }
            Self::RevokedHalf { owner, revoked } => {
                write!(
                    f,
                    "the key of {owner} brings back a revoked key of {revoked}, or half of it"
                )
            }
            Self::OtherProject(project) => write!(f, "it belongs to another project, {project}"),
            Self::Older { held, newest } => {
                write!(f, "it is version {newest}, older than the version {held} that is held")
            }
            Self::OtherContent(version) => {
                write!(
                    f,
                    "it differs from the version {version} that is held, under the same number"
                )
            }
            Self::Skipped { missing, found } => {
                write!(f, "it is version {found}, and version {missing} must be applied first")
            }
            Self::TooFewOldKeys { signers, threshold } => write!(
                f,
                "it is signed by {signers} of the previous version's active keys, and the threshold is {threshold}"
            ),
            Self::TooFewNewKeys { signers, threshold } => write!(
                f,
                "it is signed by {signers} of its own active keys, and its threshold is {threshold}"
            ),
            Self::RevocationDropped(owner) => {
                write!(f, "it no longer lists the revoked key of {owner} as revoked")
            }
            Self::MisstatedChanges => {
                f.write_str("the changes that it lists are not those from the previous version")
            }
        }
    }
}

impl core::error::Error for TrustError {}
