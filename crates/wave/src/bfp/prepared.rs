//! BFP keys in memory: the fast online phase, and the stored form.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use petrel_base::cpu::Backend;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{
    BfpKeyRef, CHECKSUM_BYTES, HEADER_BYTES, MAX_ROWS, check_strength, key_bytes, row_words,
};
use crate::claim::{self, Claim, verdict};
use crate::codec::bitsliced::{self, Stored, words_for};
use crate::hash::{Purpose, derive};
use crate::matrix::Rows;
use crate::params::Level;
use crate::trits::{Block, blocks_for};
use crate::{Error, FullForm, Signature, kernels};

/// A verification key a twentieth the size of the public key, and several times faster.
///
/// **It is a secret.** Whoever reads it can forge signatures for this verifier, though not for
/// others. It is wiped on drop.
#[derive(Clone)]
pub struct BfpKey<P: FullForm> {
    /// Each row is c, then cMᵀ from the next block on.
    pub(super) matrix: Rows,
    pub(super) set: PhantomData<P>,
}

impl<P: FullForm> BfpKey<P> {
    /// Reads what [`to_bytes`](Self::to_bytes) wrote, whatever its row count.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if it is damaged or of another parameter set.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = BfpKeyRef::<P>::from_bytes(bytes)?;
        Ok(Self { matrix: unpack(P::LEVEL, stored.words), set: PhantomData })
    }

    /// As [`BfpKeyRef::require_full_strength`].
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if the key has fewer than [`FullForm::BFP_ROWS`] rows.
    pub fn require_full_strength(self) -> Result<Self, Error> {
        check_strength::<P>(self.rows()).map(|()| self)
    }

    /// The stored form, which [`BfpKeyRef`] also uses in place.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        pack(P::LEVEL, &self.matrix)
    }

    /// The number of rows, L. A forgery passes with probability 3^-L; compare
    /// [`FullForm::BFP_ROWS`].
    pub fn rows(&self) -> usize {
        self.matrix.len()
    }

    /// Checks every row, in time independent of the key.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`].
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let mut blocks = claim::blocks(P::LEVEL);
        Claim::read::<P>(&mut blocks, message, signature)?;
        self.check(&blocks)
    }

    /// The verdict of [`verify`](Self::verify) on each (message, signature). It is no faster.
    #[must_use]
    pub fn verify_batch(&self, items: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>> {
        items.iter().map(|(message, signature)| self.verify(message, signature)).collect()
    }

    /// Accepts if the blocks of a claim, which are laid out like a row of the key, are orthogonal
    /// to every row.
    pub(crate) fn check(&self, blocks: &[Block]) -> Result<(), Error> {
        let mut products = Zeroizing::new([0; MAX_ROWS]);
        self.matrix.dot_products(Backend::detect(), blocks, &mut products[..self.rows()]);
        verdict(products.iter().fold(0, |failed, product| failed | product).ct_eq(&0).into())
    }

    /// Stops at the first row that fails, as the BFP paper does. **Never use it on signatures from
    /// others:** the time tells how many rows passed, so a forger can learn the key row by row.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`].
    pub fn verify_leaking_key_by_early_exit(
        &self,
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        let mut blocks = claim::blocks(P::LEVEL);
        Claim::read::<P>(&mut blocks, message, signature)?;
        self.check_with_early_exit(&blocks)
    }

    pub(crate) fn check_with_early_exit(&self, blocks: &[Block]) -> Result<(), Error> {
        let backend = Backend::detect();
        verdict(self.matrix.iter().all(|row| {
            let mut product = [0];
            kernels::dot_products(backend, row, blocks, &mut product);
            product == [0]
        }))
    }
}

pub(super) fn zero_key(level: &Level, rows: usize) -> Rows {
    Rows::zero(rows, 256 * blocks_for(level.r()) + level.k())
}

fn unpack(level: &Level, words: &[Stored]) -> Rows {
    let mut key = zero_key(level, words.len() / row_words(level));
    for (row, stored) in key.iter_mut().zip(words.chunks(row_words(level))) {
        let (c, z) = stored.split_at(words_for(level.r()));
        bitsliced::unpack(c, row);
        bitsliced::unpack(z, &mut row[blocks_for(level.r())..]);
    }
    key
}

fn pack(level: &Level, key: &Rows) -> Zeroizing<Vec<u8>> {
    let mut bytes = Zeroizing::new(vec![0; key_bytes(level, key.len())]);
    let (covered, checksum) = bytes.split_at_mut(key_bytes(level, key.len()) - CHECKSUM_BYTES);
    let (header, words) = covered.split_at_mut(HEADER_BYTES);
    header.copy_from_slice(&(key.len() as u32).to_le_bytes());
    for (row, stored) in key.iter().zip(words.as_chunks_mut().0.chunks_mut(row_words(level))) {
        let (c, z) = stored.split_at_mut(words_for(level.r()));
        bitsliced::pack(row, c);
        bitsliced::pack(&row[blocks_for(level.r())..], z);
    }
    checksum.copy_from_slice(&*derive(level, Purpose::BfpChecksum, &[covered]));
    bytes
}

impl<P: FullForm> fmt::Debug for BfpKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BfpKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

impl<P: FullForm> signature::Verifier<Signature<P>> for BfpKey<P> {
    fn verify(&self, message: &[u8], signature: &Signature<P>) -> Result<(), signature::Error> {
        Ok(Self::verify(self, message, signature.as_ref())?)
    }
}
