//! What a policy asks of a key.

use petrel_base::Error as SchemeError;

use crate::wire::{Identity, Statement};

/// A key that a [`Policy`](crate::Policy) can trust: a `VerifyingKey`, a
/// [`StoredKey`](crate::device::StoredKey), or a reference to one.
pub trait TrustedKey: Sealed {}

impl<K: Sealed + ?Sized> TrustedKey for K {}

/// The part of [`TrustedKey`] that callers can neither name nor implement.
pub trait Sealed {
    #[doc(hidden)]
    fn identity(&self) -> &Identity;
    #[doc(hidden)]
    fn verify_message(&self, message: &[u8], signature: &[u8]) -> Result<(), SchemeError>;
}

impl<K: Sealed + ?Sized> Sealed for &K {
    fn identity(&self) -> &Identity {
        K::identity(self)
    }

    fn verify_message(&self, message: &[u8], signature: &[u8]) -> Result<(), SchemeError> {
        K::verify_message(self, message, signature)
    }
}

/// The keys that a device trusts. An array or a slice is one. Another implementation can build each
/// key only while it is visited, and so keep just one on the stack.
pub trait KeyList {
    /// Calls `visit` on each key in turn, until it returns true. Every call must give the same
    /// keys.
    fn visit_until(&self, visit: &mut dyn FnMut(&dyn TrustedKey) -> bool);
}

impl<K: TrustedKey> KeyList for &[K] {
    fn visit_until(&self, visit: &mut dyn FnMut(&dyn TrustedKey) -> bool) {
        _ = self.iter().any(|key| visit(key));
    }
}

impl<K: TrustedKey, const N: usize> KeyList for [K; N] {
    fn visit_until(&self, visit: &mut dyn FnMut(&dyn TrustedKey) -> bool) {
        self.as_slice().visit_until(visit);
    }
}

/// Calls `work` on the first key that has the fingerprint and the scheme of `statement`, if there
/// is one.
#[inline(never)]
pub(super) fn with_key_of(
    keys: &(impl KeyList + ?Sized),
    statement: &Statement<'_>,
    work: &mut dyn FnMut(&dyn TrustedKey),
) {
    keys.visit_until(&mut |key| {
        let Identity { fingerprint, scheme, .. } = key.identity();
        let is_named = fingerprint.as_bytes() == statement.signer_bytes()
            && *scheme == statement.scheme_name();
        is_named.then(|| work(key)).is_some()
    });
}
