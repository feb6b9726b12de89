//! A trusted key in its flash form.

use core::cell::RefCell;
use core::fmt;

use petrel_base::{Error as SchemeError, KeySource};

use super::{Classical, KeyHeader, KeyPin, Set, Verdict};
use crate::format::{FormatError, Identity, RESERVED_PREFIX};
use crate::policy::Sealed;

/// A key as `petrel key export --format flash` writes it, for a [`Policy`](crate::Policy) to trust.
/// Each verification checks the key's body against the digest in its header.
pub struct StoredKey<'a> {
    set: &'a Set,
    /// It is there exactly if the key is a hybrid.
    classical: Option<Classical>,
    header: KeyHeader,
    body: &'a [u8],
    source: Option<RefCell<&'a mut dyn KeySource>>,
}

impl<'a> StoredKey<'a> {
    /// Reads the key at the start of `region`, which must be memory that an attacker cannot write.
    ///
    /// # Errors
    /// If `region` does not start with the header of a key of `set`.
    pub fn new(set: &'a Set, region: &'a [u8]) -> Result<Self, FormatError> {
        Self::with_classical(set, None, region)
    }

    /// As [`new`](Self::new). A `classical` does what [`Set::or_hybrid`] does, without a copy of
    /// the set.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_classical(
        set: &'a Set,
        classical: Option<Classical>,
        region: &'a [u8],
    ) -> Result<Self, FormatError> {
        let is_hybrid = set.is_composite() || KeyHeader::name_goes_on(region, set.names[0]);
        let classical = if is_hybrid { set.ed25519.or(classical) } else { None };
        let name = set.names[usize::from(classical.is_some())];
        let layout = if set.reads_from_source() { set.layout.or_tree(region) } else { set.layout };
        let header = KeyHeader::parse(region, name, classical.is_some(), layout)?;
        let body = region.get(KeyHeader::BYTES..).unwrap_or_default();
        Ok(Self { set, classical, header, body, source: None })
    }

    /// This key with its body in `source`, which need not be trusted. Each verification reads it
    /// in ascending order, and no byte twice. The set must [read from a
    /// source](Set::reads_from_source).
    #[must_use]
    pub fn with_source(self, source: &'a mut dyn KeySource) -> Self {
        Self { source: Some(RefCell::new(source)), ..self }
    }

    /// The key's header.
    pub fn header(&self) -> &KeyHeader {
        &self.header
    }

    /// Checks the scheme's bare signature on `message` itself. Statements go through
    /// [`check`](super::check), so a message that starts with [`RESERVED_PREFIX`] is refused.
    ///
    /// # Errors
    /// [`SchemeError::InvalidSignature`]; [`SchemeError::KeySource`] if the body is not the pinned
    /// one; or the scheme's refusal of the key.
    pub fn verify_raw(&self, message: &[u8], signature: &[u8]) -> Result<(), SchemeError> {
        if message.starts_with(&RESERVED_PREFIX) {
            return Err(SchemeError::InvalidSignature);
        }
        self.verify_message(message, signature)
    }

    // Not inlined, so that its stack is free while Ed25519 runs and while the content is hashed.
    #[inline(never)]
    fn verify_post_quantum(&self, message: &[u8], signature: &[u8]) -> Verdict {
        (self.set.check.verify)(self, message, signature)
    }
}

#[allow(dead_code, reason = "which are used depends on the features")]
impl StoredKey<'_> {
    /// The body in memory, after checking it against its pin.
    pub(super) fn checked_body(&self) -> Result<&[u8], SchemeError> {
        self.header.body().check(self.body)
    }

    /// Runs `verify` on the key's source, or on the body in memory if it has none, and checks what
    /// was read against `pin`.
    pub(super) fn guard(
        &self,
        pin: KeyPin,
        verify: impl FnOnce(&mut dyn KeySource) -> Verdict,
    ) -> Verdict {
        match self.source.as_ref().map(RefCell::try_borrow_mut) {
            Some(source) => pin.guard(*source.map_err(|_| SchemeError::KeySource)?, verify),
            None => pin.guard(&mut { self.body }, verify),
        }
    }
}

impl Sealed for StoredKey<'_> {
    fn identity(&self) -> &Identity {
        &self.header.identity
    }

    fn verify_message(&self, message: &[u8], signature: &[u8]) -> Verdict {
        let post_quantum = |m: &[u8], s: &[u8]| self.verify_post_quantum(m, s);
        match self.classical {
            Some(Classical(hybrid)) => hybrid(self.identity(), &post_quantum, message, signature),
            None => post_quantum(message, signature),
        }
    }
}

impl fmt::Debug for StoredKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fingerprint = self.header.fingerprint();
        f.debug_struct("StoredKey").field("fingerprint", &fingerprint).finish_non_exhaustive()
    }
}
