//! What a policy asks of a key.

use petrel_base::Error as SchemeError;

use super::{Positions, Rule};
use crate::format::{Field, Identity, Statement};

/// A key that a [`Policy`](crate::Policy) can trust: a `VerifyingKey`, a
/// [`StoredKey`](crate::device::StoredKey), or a reference to one.
pub trait TrustedKey: Sealed {}

impl<K: Sealed + ?Sized> TrustedKey for K {}

/// The part of [`TrustedKey`] that `petrel-sig` does not export, so that only Petrel implements it.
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

    /// The statements among `positions` that count if each owner may count once. Only a trust file
    /// knows of owners.
    #[doc(hidden)]
    fn one_for_each_owner(&self, positions: Positions) -> Positions {
        positions
    }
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

/// Checks the signature of `signed` under the key that it names, if that is among `keys`.
#[inline(never)]
pub(super) fn check_signature(
    keys: &(impl KeyList + ?Sized),
    signed: &Statement<'_>,
) -> Option<Result<(), Rule>> {
    let mut verdict = None;
    with_key_of(keys, signed, |key| {
        verdict = Some(key.verify_message(signed.message, signed.signature).map_err(rule_of));
    });
    verdict
}

fn rule_of(error: SchemeError) -> Rule {
    match error {
        SchemeError::KeySource => Rule::KeyUnreadable,
        SchemeError::InvalidPublicKey(_) | SchemeError::InvalidSecretKey(_) => Rule::KeyMalformed,
        _ => Rule::InvalidSignature,
    }
}

/// Calls `work` on the first key that has the fingerprint and the scheme of `statement`, if there
/// is one.
pub(super) fn with_key_of(
    keys: &(impl KeyList + ?Sized),
    statement: &Statement<'_>,
    mut work: impl FnMut(&dyn TrustedKey),
) {
    keys.visit_until(&mut |key| {
        let Identity { fingerprint, scheme, .. } = key.identity();
        let is_named =
            statement.is_by(fingerprint) && statement.field(Field::Scheme) == scheme.as_bytes();
        is_named.then(|| work(key)).is_some()
    });
}
