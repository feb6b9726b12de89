//! BFP verification (after Boschini, Fiore and Pagnin): a few secret combinations of the parity
//! checks stand in for all of them.
//!
//! A key is L rows (c, cMᵀ), each c uniform. A full signature of weight w is accepted if every
//! row is orthogonal to (h - u, ŝ). A wrong one passes each row with probability 1/3.

#[cfg(feature = "std")]
mod precompute;
#[cfg(feature = "alloc")]
mod prepared;

use core::fmt;
use core::marker::PhantomData;

use petrel_base::secret::published;
#[cfg(feature = "alloc")]
pub use prepared::BfpKey;
use subtle::ConstantTimeEq;

use crate::buffers::Length;
use crate::claim::{Claim, verdict};
use crate::codec::bitsliced::{self, Stored, words_for};
use crate::hash::{Purpose, derive};
use crate::params::Level;
use crate::trits::{Block, Trits, mod_3};
use crate::{Error, FullForm};

const MAX_ROWS: usize = 256;
/// A stored key starts with its row count, little-endian.
const HEADER_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 32;

const DAMAGE_IS_REPORTED: &str = "the caller hears whether a key is damaged";

const fn row_words(level: &Level) -> usize {
    words_for(level.r()) + words_for(level.k())
}

pub(crate) const fn key_bytes(level: &Level, rows: usize) -> usize {
    HEADER_BYTES + rows * 8 * row_words(level) + CHECKSUM_BYTES
}

/// A stored BFP key, used in place: no heap, and any alignment.
///
/// **The key is a secret.** Whoever reads it can forge signatures for this verifier.
#[derive(Clone, Copy)]
pub struct BfpKeyRef<'a, P: FullForm> {
    words: &'a [Stored],
    set: PhantomData<P>,
}

impl<'a, P: FullForm> BfpKeyRef<'a, P> {
    /// Checks all of a key that `BfpKey::to_bytes` wrote, which means hashing it.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if it is damaged or of another parameter set.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let key = Self::from_intact_bytes(bytes)?;
        check_contents(P::LEVEL, bytes, key.words)?;
        Ok(key)
    }

    /// Checks only the row count, the length, and that no row starts like blank flash.
    ///
    /// The caller answers for the rest, say by [`from_bytes`](Self::from_bytes) when the key is
    /// installed: rows with other damage may accept forgeries.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if count and length disagree, or a row is zero or repeated.
    pub fn from_intact_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let rows = bytes.first_chunk().map_or(0, |&header| u32::from_le_bytes(header) as usize);
        if !(1..=MAX_ROWS).contains(&rows) || bytes.len() != key_bytes(P::LEVEL, rows) {
            return Err(Error::InvalidSecretKey("wrong length or row count"));
        }
        let words = bytes[HEADER_BYTES..bytes.len() - CHECKSUM_BYTES].as_chunks().0;
        check_rows_differ(P::LEVEL, words)?;
        Ok(Self { words, set: PhantomData })
    }

    /// Passes the key on only if it has the [`FullForm::BFP_ROWS`] rows that its set's security
    /// needs. A verifier calls this on any key that it did not draw itself.
    ///
    /// # Errors
    /// [`Error::InvalidSecretKey`] if it has fewer.
    pub fn require_full_strength(self) -> Result<Self, Error> {
        check_strength::<P>(self.rows()).map(|()| self)
    }

    /// The number of rows, L. A forgery passes with probability 3^-L; compare
    /// [`FullForm::BFP_ROWS`].
    pub fn rows(&self) -> usize {
        self.words.len() / row_words(P::LEVEL)
    }

    /// Checks every row, in time independent of the key.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`].
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let mut blocks = P::ClaimBlocks::array(Block::ZERO);
        let claim = Claim::read::<P>(blocks.as_mut(), message, signature)?;
        check_in_place::<P::ClaimBlocks>(P::LEVEL, self.words, &claim)
    }
}

impl<P: FullForm> fmt::Debug for BfpKeyRef<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BfpKeyRef").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}

fn check_strength<P: FullForm>(rows: usize) -> Result<(), Error> {
    let too_few = Error::InvalidSecretKey("it has too few rows for its security level");
    (rows >= P::BFP_ROWS).then_some(()).ok_or(too_few)
}

/// Refuses a row that is all zeros, all ones like erased flash, or a copy of the row before. Such
/// rows check nothing secret, so a key in blank flash would pass forgeries.
///
/// This looks at each row's first 64 trits, in constant time. An honest row is refused with a
/// chance of 2·3^-64, which is under 2^-100.
fn check_rows_differ(level: &Level, words: &[Stored]) -> Result<(), Error> {
    let (mut previous, mut is_degenerate) = ([0; 2], false);
    for row in words.chunks_exact(row_words(level)) {
        let [low, high] = [row[0], row[1]].map(u64::from_le_bytes);
        is_degenerate |= (low | high == 0) | (low & high == u64::MAX);
        is_degenerate |= (low ^ previous[0]) | (high ^ previous[1]) == 0;
        previous = [low, high];
    }
    if published(DAMAGE_IS_REPORTED, is_degenerate) {
        return Err(Error::InvalidSecretKey("a row is blank or repeated"));
    }
    Ok(())
}

fn check_contents(level: &Level, bytes: &[u8], words: &[Stored]) -> Result<(), Error> {
    let (covered, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
    let stray = words.chunks(row_words(level)).fold(0, |stray, row| {
        let (c, z) = row.split_at(words_for(level.r()));
        stray | bitsliced::stray_bits(c, level.r()) | bitsliced::stray_bits(z, level.k())
    });
    let intact = derive(level, Purpose::BfpChecksum, &[covered]).ct_eq(checksum) & stray.ct_eq(&0);
    if published(DAMAGE_IS_REPORTED, intact).into() {
        Ok(())
    } else {
        Err(Error::InvalidSecretKey("it is damaged"))
    }
}

/// Accepts if the claim's vector (h - u, ŝ) is orthogonal to every stored row. Constant-time.
#[inline(never)]
fn check_in_place<ClaimBlocks: Length>(
    level: &Level,
    words: &[Stored],
    claim: &Claim,
) -> Result<(), Error> {
    let mut vector = ClaimBlocks::array([Trits::default(); words_for(256)]);
    let vector = &mut vector.as_mut().as_flattened_mut()[..row_words(level)];
    let (head, tail) = vector.split_at_mut(words_for(level.r()));
    for (part, source) in [(head, &claim.sum[..]), (tail, &claim.coefficients[..])] {
        for (index, trits) in part.iter_mut().enumerate() {
            *trits = bitsliced::half_word(source, index);
        }
    }
    let mut failed = 0;
    for row in words.chunks_exact(vector.len()) {
        let products = row.iter().zip(&*vector).map(|(key, &trits)| bitsliced::load(key) * trits);
        let sum = products.fold(Trits::<u32>::default(), |sum, product| sum + product);
        // A trit's value is its `nonzero` bit plus its `sign` bit, so this is the dot product.
        failed |= mod_3(sum.nonzero.count_ones().wrapping_add(sum.sign.count_ones()));
    }
    verdict(failed.ct_eq(&0).into())
}
