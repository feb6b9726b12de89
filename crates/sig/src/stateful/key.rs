//! Signing with a stateful key. Every signature gets its index here, from a [`StateStore`].

use core::num::NonZeroU64;
use core::ops::Range;
use std::vec::Vec;

use petrel_core::{Claims, Content, Fingerprint};

use super::StatefulSecret;
use super::error::StateError;
use super::fork_guard::ForkGuard;
use crate::error::{Cause, Error};
use crate::keys::unreserved;
use crate::signatures::Signatures;

/// Hands out each index of a key at most once, across crashes and among all its signers.
pub trait StateStore {
    /// Marks from one to `most` of the next indices of the `key` as spent, **durably, before it
    /// returns** them. Each range lies above the one before.
    ///
    /// # Errors
    /// An [`Error::new`] of the kind `Exhausted` if none is left, or whatever kept it from storing
    /// that.
    fn reserve(&mut self, key: Fingerprint, most: NonZeroU64) -> Result<Range<u64>, Error>;
}

/// A stateful key that signs. It cannot be cloned, and implements no trait of stateless signers:
///
/// ```compile_fail,E0277
/// use petrel_sig::stateful::StatefulKey;
///
/// fn copy(key: &StatefulKey<u8>) -> StatefulKey<u8> {
///     <StatefulKey<u8> as Clone>::clone(key)
/// }
/// ```
#[derive(Debug)]
pub struct StatefulKey<S> {
    secret: StatefulSecret,
    store: S,
    /// Indices that the store has marked as spent, and that have not signed yet. A forked child
    /// inherits them, so each must be claimed from the guard.
    reserved: Option<(Range<u64>, ForkGuard)>,
}

impl<S: StateStore> StatefulKey<S> {
    /// Joins a secret to the store of its state.
    pub fn new(secret: StatefulSecret, store: S) -> Self {
        Self { secret, store, reserved: None }
    }

    /// The key apart from its state.
    pub fn secret(&self) -> &StatefulSecret {
        &self.secret
    }

    /// The store.
    pub fn store(&self) -> &S {
        &self.store
    }

    pub(crate) fn store_mut(&mut self) -> &mut S {
        &mut self.store
    }

    /// Reserves up to `count` indices with one write to the store, so that as many signatures need
    /// no further write. Returns how many are reserved. It does nothing while some are still
    /// reserved. Those that are unused when the key is dropped are lost.
    ///
    /// After a fork at most one process uses each of them, and the other reserves its own. A
    /// snapshot of the whole machine or container cannot be noticed: never take one while indices
    /// are held.
    ///
    /// # Errors
    /// Those of the store.
    pub fn reserve(&mut self, count: NonZeroU64) -> Result<u64, Error> {
        let held =
            self.reserved.take().filter(|(held, guard)| !held.is_empty() && guard.has_same_id());
        let (held, _) = self.reserved.insert(match held {
            Some(held) => held,
            None => {
                let guard = ForkGuard::new().map_err(Cause::Write)?;
                hold(self.store.reserve(self.secret.public_key().fingerprint(), count)?, guard)
            }
        });
        Ok(held.end.saturating_sub(held.start))
    }

    /// As [`SigningKey::sign`](crate::SigningKey::sign), with the next index.
    ///
    /// # Errors
    /// Those of the store, and bad claims, which cost no index.
    pub fn sign(&mut self, content: &Content, claims: &Claims<'_>) -> Result<Signatures, Error> {
        let message = self.secret.public_key().statement(content, claims)?;
        Ok(Signatures::of_entries([(&message[..], &self.sign_message(&message)?[..])])?)
    }

    /// As [`SigningKey::sign_raw`](crate::SigningKey::sign_raw), with the next index.
    ///
    /// # Errors
    /// Those of the store, and [`ErrorKind::ReservedPrefix`](crate::ErrorKind::ReservedPrefix),
    /// which costs no index.
    pub fn sign_raw(&mut self, message: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign_message(unreserved(message, Cause::ReservedPrefix)?)
    }

    /// The next reserved index, unless there is none or another process has taken it.
    fn claim_reserved(&mut self) -> Option<u64> {
        let (mut held, guard) = self.reserved.take()?;
        let index = held.next().filter(|&index| guard.claim(index))?;
        self.reserved = Some((held, guard));
        Some(index)
    }

    fn sign_message(&mut self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let index = match self.claim_reserved() {
            Some(index) => Some(index),
            None => {
                let key = self.secret.public_key().fingerprint();
                let mut spent = self.store.reserve(key, NonZeroU64::MIN)?;
                let index = spent.next();
                // A store may give more than it was asked for.
                if !spent.is_empty() {
                    self.reserved = ForkGuard::new().ok().map(|guard| hold(spent, guard));
                }
                index
            }
        };
        let index = index.and_then(|index| u32::try_from(index).ok());
        Ok(index
            .and_then(|index| self.secret.signer.sign_at(index, message))
            .ok_or(StateError::BadStore)?)
    }
}

fn hold(spent: Range<u64>, guard: ForkGuard) -> (Range<u64>, ForkGuard) {
    guard.offer(spent.start);
    (spent, guard)
}
