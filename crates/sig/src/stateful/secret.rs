//! A stateful key apart from its state.

use core::fmt;
use std::boxed::Box;
use std::vec::Vec;

use petrel_base::random::{SysRng, fresh_seed};
use petrel_core::FileKind;
use zeroize::ZeroizeOnDrop;

use super::error::StateError;
use crate::error::Error;
use crate::keys::{LockedKey, PublicKeyFile, State, VerifyingKey};
use crate::observer::{Observer, Task};
use crate::schemes::signers::TreeSigner;
use crate::schemes::{Insecure, Scheme};

/// A seed and its tree. It is wiped on drop, and signs only inside a
/// [`StatefulKey`](super::StatefulKey).
pub struct StatefulSecret {
    pub(super) signer: Box<dyn TreeSigner>,
    public: PublicKeyFile,
}

impl StatefulSecret {
    /// Makes a key on all cores. `progress` gets the number of leaves done and the total.
    ///
    /// # Errors
    /// If the random source fails, or the scheme is stateless, or is insecure and that is refused.
    pub fn generate(
        scheme: Scheme,
        insecure: Insecure,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<Self, Error> {
        Self::from_seed(scheme, &*fresh_seed(&mut SysRng)?, insecure, progress)
    }

    /// Makes the key of `seed`. A seed does not say which indices have signed: only a store does.
    ///
    /// # Errors
    /// If the scheme is stateless, or is insecure and that is refused.
    pub fn from_seed(
        scheme: Scheme,
        seed: &[u8; 32],
        insecure: Insecure,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<Self, Error> {
        Self::build(scheme.permit(insecure)?, seed, progress)
    }

    pub(crate) fn build(
        scheme: Scheme,
        seed: &[u8; 32],
        mut progress: impl FnMut(u64, u64) + Send,
    ) -> Result<Self, Error> {
        let build = scheme.stateful()?.build;
        Self::new(scheme, build(seed, &mut |done, all| progress(done.into(), all.into())))
    }

    /// As [`from_seed`](Self::from_seed), but quickly, from what [`tree`](Self::tree) gave.
    ///
    /// # Errors
    /// Unless `tree` is intact and this seed's.
    pub fn with_tree(
        scheme: Scheme,
        seed: &[u8; 32],
        tree: Vec<u8>,
        insecure: Insecure,
    ) -> Result<Self, Error> {
        Self::restore(scheme.permit(insecure)?, seed, tree)
    }

    pub(super) fn restore(scheme: Scheme, seed: &[u8; 32], tree: Vec<u8>) -> Result<Self, Error> {
        let restore = scheme.stateful()?.restore;
        Self::new(scheme, restore(seed, tree).ok_or(StateError::InvalidTree)?)
    }

    fn new(scheme: Scheme, signer: Box<dyn TreeSigner>) -> Result<Self, Error> {
        Ok(Self { public: PublicKeyFile::from_raw(scheme, &signer.public_key())?, signer })
    }

    /// The whole secret, and the key's raw form.
    pub fn seed(&self) -> &[u8; 32] {
        self.signer.seed()
    }

    /// The tree, to be cached. It is not secret, and takes at most 40 MB.
    pub fn tree(&self) -> &[u8] {
        self.signer.tree()
    }

    /// The public key, to store or send.
    pub fn public_key(&self) -> &PublicKeyFile {
        &self.public
    }

    /// The public key, prepared for use.
    ///
    /// # Errors
    /// As [`VerifyingKey::new`].
    pub fn verifying_key(&self) -> Result<VerifyingKey, Error> {
        VerifyingKey::of_permitted(&self.public)
    }

    /// A key file with every index unused, encrypted unless `passphrase` is `None`. It signs only
    /// once it is [adopted](crate::UnlockedKey::adopt).
    ///
    /// # Errors
    /// If the passphrase is empty, or memory or the random source fails.
    pub fn to_file(&self, passphrase: Option<&[u8]>) -> Result<LockedKey, Error> {
        let (scheme, fingerprint) = (self.public.scheme(), self.public.fingerprint());
        let mut file =
            LockedKey::seal(FileKind::SecretKey, scheme, fingerprint, self.seed(), passphrase)?;
        file.state =
            Some(State::new(self.seed(), fingerprint, 0..scheme.signatures_per_key().unwrap_or(0)));
        Ok(file)
    }
}

/// Tells `observer` how far a tree has been built.
pub(crate) fn tree_progress(observer: &dyn Observer) -> impl FnMut(u64, u64) + Send {
    |done, total| observer.progress(Task::BuildingTree, done, total)
}

impl ZeroizeOnDrop for StatefulSecret {}

impl fmt::Debug for StatefulSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::keys::describe(f, "StatefulSecret", self.public.scheme(), self.public.fingerprint())
    }
}
