//! Limits on what one trusted key's statements count for. They are plain data, and need no heap.

use super::rejection::Rule;
use crate::format::{Field, Fingerprint, Statement};

/// Whether a key is still in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyStatus {
    /// Its statements count.
    Active,
    /// Its statements count only under [`Policy::allow_retired`](crate::Policy::allow_retired), and
    /// only if their counter is at most this one.
    Retired(u64),
    /// Its statements never count. Other keys' statements in the same file are not affected.
    Revoked,
}

impl KeyStatus {
    /// `active`, `retired` or `revoked`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Retired(_) => "retired",
            Self::Revoked => "revoked",
        }
    }
}

/// Limits on one key, for [`Policy::limits`](crate::Policy::limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct KeyLimits<'a> {
    pub(crate) key: Fingerprint,
    pub(crate) status: KeyStatus,
    purposes: &'a str,
}

impl<'a> KeyLimits<'a> {
    /// Gives the key with this fingerprint a status. It may sign for any purpose.
    pub const fn new(key: Fingerprint, status: KeyStatus) -> Self {
        Self { key, status, purposes: "" }
    }

    /// Restricts the key to these purposes, separated by single spaces. An empty string allows any
    /// purpose.
    pub const fn purposes(self, purposes: &'a str) -> Self {
        Self { purposes, ..self }
    }

    /// Whether the key may sign for `purpose`.
    pub fn allows(&self, purpose: &(impl AsRef<[u8]> + ?Sized)) -> bool {
        let mut listed = self.purposes.as_bytes().split(|&byte| byte == b' ');
        self.purposes.is_empty() || listed.any(|listed| listed == purpose.as_ref())
    }

    /// Checks a statement, if it is this key's, against the allowed purposes and a retired key's
    /// last counter.
    pub(super) fn judge(&self, signed: &Statement<'_>, allows_retired: bool) -> Result<(), Rule> {
        match self.status {
            _ if !signed.is_by(&self.key) => Ok(()),
            _ if !self.allows(signed.field(Field::Purpose)) => Err(Rule::PurposeNotAllowed),
            KeyStatus::Retired(last) if !allows_retired || signed.counter() > last => {
                Err(Rule::KeyRetired)
            }
            _ => Ok(()),
        }
    }
}
