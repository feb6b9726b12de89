//! Secret keys.

use core::fmt;
use core::marker::PhantomData;
use std::vec::Vec;

use ::signature::rand_core::TryCryptoRng;
use petrel_base::Error;
use petrel_base::cpu::Backend;
use petrel_base::random::{Coins, SysRng, fresh_seed};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::ntt_poly::NttPoly;
use crate::params::{ParameterSet, Params};
use crate::sign::hedge::{Hedge, key_digest};
use crate::sign::{self, ExpandedKey};
use crate::{Signature, VerifyingKey, codec, keygen};

/// A checked secret key, expanded for signing. It is wiped on drop.
#[derive(Clone)]
pub struct SigningKey<P: ParameterSet> {
    encoded: Zeroizing<Vec<u8>>,
    /// A hash of the encoded key, from which each signature's salts and coins are derived.
    digest: Zeroizing<[u8; 32]>,
    pub(crate) expanded: ExpandedKey,
    set: PhantomData<P>,
}

impl<P: ParameterSet> SigningKey<P> {
    /// Makes a key from 32 bytes of `rng`. The number of tries varies, and says nothing about the
    /// key.
    ///
    /// Another version may make another key from the same bytes: store the key, not a seed.
    ///
    /// # Errors
    /// [`Error::RandomSource`] if `rng` fails.
    pub fn generate<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, Error> {
        let (encoded, expanded) = generate(P::params(), &*fresh_seed(rng)?);
        Ok(Self::new(encoded, expanded))
    }

    /// Parses, checks and expands a secret key.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] unless the bytes hold an NTRU basis of this set's quality.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let basis = codec::decode_secret_key(P::params(), bytes)?;
        let expanded = ExpandedKey::new(Backend::detect(), P::params(), &basis)?;
        Ok(Self::new(Zeroizing::new(bytes.to_vec()), expanded))
    }

    fn new(encoded: Zeroizing<Vec<u8>>, expanded: ExpandedKey) -> Self {
        let digest = key_digest(P::NAME, &encoded);
        Self { encoded, digest, expanded, set: PhantomData }
    }

    /// The bytes that [`from_bytes`](Self::from_bytes) takes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        self.encoded.clone()
    }

    /// The public key.
    pub fn verifying_key(&self) -> VerifyingKey<P> {
        let mut h = const { NttPoly::zero::<P>() };
        h.copy_from(self.expanded.h.view());
        VerifyingKey { h }
    }

    /// Signs `message` with fresh entropy from the system.
    ///
    /// # Errors
    /// As [`sign_with_rng`](Self::sign_with_rng).
    pub fn sign(&self, message: &[u8]) -> Result<Signature<P>, Error> {
        self.sign_with_rng(&mut SysRng, message)
    }

    /// Signs `message` with coins derived from 32 bytes of `rng`, the key and the message.
    ///
    /// Do not fix `rng` to get deterministic signatures: two runs on the same coins that differ by
    /// one faulty bit can reveal the key.
    ///
    /// # Errors
    /// [`Error::RandomSource`] if `rng` fails, and [`Error::SigningFault`] if no attempt gives a
    /// signature that verifies. That does not detect most damage to the key in memory: damaged
    /// sampler widths, for one, give valid signatures that leak the key.
    pub fn sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> Result<Signature<P>, Error> {
        let hedge =
            Hedge { set_name: P::NAME, key_digest: &self.digest, entropy: &*fresh_seed(rng)? };
        Signature::try_from(&sign::sign(&self.expanded, hedge, message)?[..])
    }
}

/// Algorithm 1: draws bases until one passes every check of loading a key.
fn generate(params: &'static Params, seed: &[u8; 32]) -> (Zeroizing<Vec<u8>>, ExpandedKey) {
    let (backend, mut coins) = (Backend::detect(), Coins::new(seed));
    loop {
        if let Some(basis) = keygen::try_basis(backend, params, &mut coins)
            && let Ok(expanded) = ExpandedKey::new(backend, params, &basis)
        {
            return (codec::encode_secret_key(params, &basis), expanded);
        }
    }
}

impl<P: ParameterSet> fmt::Debug for SigningKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

impl<P: ParameterSet> ZeroizeOnDrop for SigningKey<P> {}

petrel_base::impl_signer_traits!();
