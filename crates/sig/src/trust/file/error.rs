//! The ways in which a draft or an update of a trust file can break its rules.

use alloc::string::String;

use crate::formats::text;

/// A rule of trust files that a draft or an update breaks. A `String` is an owner or a project.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum TrustError {
    #[error("\"{}\" is no name for a project or an owner: those have 1 to 128 bytes of visible text, without : or =", text::escaped(.0.as_bytes()))]
    BadName(String),
    #[error("{0}")]
    OverLimit(&'static str),
    #[error("a trust file's keys, with the revoked ones, take at most 31 MiB")]
    TooLarge,
    #[error("it lists no key of {}", text::escaped(.0.as_bytes()))]
    NoSuchKey(String),
    #[error("the key of {0} is revoked, for good")]
    AlreadyRevoked(String),
    #[error(
        "the threshold is {threshold}, but the active keys that may sign for `trust` number {keys}"
    )]
    ThresholdOutOfReach { threshold: usize, keys: usize },
    #[error("{0} would have two active keys")]
    TwoActiveKeys(String),
    #[error("the keys of {0} and {1} are the same, or share a half")]
    SharedHalf(String, String),
    #[error("the key of {owner} brings back a revoked key of {revoked}, or half of it")]
    RevokedHalf { owner: String, revoked: String },

    #[error("it belongs to another project, {0}")]
    OtherProject(String),
    #[error("it is version {newest}, older than the version {held} that is held")]
    Older { held: u64, newest: u64 },
    #[error("it differs from the version {0} that is held, under the same number")]
    OtherContent(u64),
    #[error("it is version {found}, and version {missing} must be applied first")]
    Skipped { missing: u64, found: u64 },
    #[error(
        "it is signed by {signers} of the previous version's active keys, and the threshold is {threshold}"
    )]
    TooFewOldKeys { signers: usize, threshold: usize },
    #[error("it is signed by {signers} of its own active keys, and its threshold is {threshold}")]
    TooFewNewKeys { signers: usize, threshold: usize },
    #[error("it no longer lists the revoked key of {0} as revoked")]
    RevocationDropped(String),
    #[error("it no longer requires statements to name the project")]
    RequirementLifted,
    #[error("the changes that it lists are not those from the previous version")]
    MisstatedChanges,
}
