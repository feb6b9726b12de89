//! What only the Wavelet paper's experiments need: its two codes alone, and its baseline.
//!
//! ```
//! use petrel_wave::paper::{Code, TritString};
//!
//! let trits = TritString::from_digits(&[2, 2, 1, 0, 1, 2, 1]).unwrap();
//! let bytes = Code::ThreeTmr.compress(&trits);
//! assert_eq!(bytes, [0x03, 0x3e, 0x7f, 0x80]);
//! assert_eq!(Code::ThreeTmr.decompress(&bytes, 7), Ok(trits));
//! ```

use core::fmt;
use core::marker::PhantomData;
use std::string::String;
use std::vec;
use std::vec::Vec;

use petrel_base::cpu::Backend;

use crate::claim::{self, Claim, verdict};
use crate::codec::{THREE_TMR, THREE_TMR_ENCODER, TWO_TMR, TWO_TMR_ENCODER};
use crate::matrix::Rows;
use crate::params::LEVELS;
use crate::sign::Tables;
use crate::trits::{Block, Vector, blocks_for};
use crate::{BfpKey, Error, FullForm, ParameterSet, VerifyingKey, public_matrix};

/// A set's n, w, kU and kV. It serves Petrel's estimator, and is not a stable interface.
#[doc(hidden)]
pub const fn dimensions<P: ParameterSet>() -> [usize; 4] {
    [P::LEVEL.n, P::LEVEL.w, P::LEVEL.k_u, P::LEVEL.k_v]
}

/// The signer's tables for the full form of this name, in JSON. It serves Petrel's proofs, and is
/// not a stable interface.
#[doc(hidden)]
pub fn signing_tables(name: &str) -> Option<String> {
    LEVELS.iter().find(|level| level.name == name).map(Tables::json_of)
}

/// A signature that has been decoded, weighed and hashed, which the BFP paper calls the auxiliary
/// steps. It serves Petrel's benchmarks, and is not a stable interface.
#[doc(hidden)]
#[derive(Debug)]
pub struct ReadSignature<P>(Vec<Block>, PhantomData<P>);

impl<P: FullForm> ReadSignature<P> {
    /// Does the steps that need no key.
    pub fn new(message: &[u8], signature: &[u8]) -> Result<Self, Error> {
        let mut blocks = claim::blocks(P::LEVEL);
        Claim::read::<P>(&mut blocks, message, signature)?;
        Ok(Self(blocks, PhantomData))
    }

    /// The rest of [`BfpKey::verify`].
    pub fn check(&self, key: &BfpKey<P>) -> Result<(), Error> {
        key.check(&self.0)
    }

    /// The rest of [`BfpKey::verify_leaking_key_by_early_exit`].
    pub fn check_leaking_key_by_early_exit(&self, key: &BfpKey<P>) -> Result<(), Error> {
        key.check_with_early_exit(&self.0)
    }
}

/// A string of trits, bitsliced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TritString {
    pub(crate) blocks: Vec<Block>,
    len: usize,
}

impl TritString {
    fn zero(len: usize) -> Self {
        Self { blocks: vec![Block::ZERO; blocks_for(len)], len }
    }

    /// `None` if a digit is above 2.
    pub fn from_digits(digits: &[u8]) -> Option<Self> {
        let mut string = Self::zero(digits.len());
        for (index, &digit) in digits.iter().enumerate() {
            string.blocks.put(index, (digit < 3).then_some(digit)?);
        }
        Some(string)
    }

    /// Each trit as 0, 1 or 2.
    pub fn to_digits(&self) -> Vec<u8> {
        (0..self.len).map(|index| self.blocks.digit(index)).collect()
    }
}

/// A prefix code for strings with few zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// A codeword for two trits.
    TwoTmr,
    /// A codeword for three trits. A signature is a salt, then this.
    ThreeTmr,
}

impl Code {
    /// Encodes `trits`, but not their number.
    pub fn compress(self, trits: &TritString) -> Vec<u8> {
        let encoder = if self == Self::TwoTmr { &TWO_TMR_ENCODER } else { &THREE_TMR_ENCODER };
        encoder.encode(&[], &trits.blocks, trits.len)
    }

    /// Decodes `len` trits.
    ///
    /// # Errors
    /// [`Error::InvalidSignature`] unless `bytes` is just what [`compress`](Self::compress) gives.
    pub fn decompress(self, bytes: &[u8], len: usize) -> Result<TritString, Error> {
        // A trit takes at least a bit, which bounds the allocation by the input.
        verdict(len / 8 < bytes.len())?;
        let decoder = if self == Self::TwoTmr { &TWO_TMR } else { &THREE_TMR };
        let mut string = TritString::zero(len);
        decoder.decode(bytes, len, &mut string.blocks)?;
        Ok(string)
    }
}

/// The classic Wave key R, whose rows are not paired: a signature uses 94% of them, not 55%.
#[derive(Clone)]
pub struct ClassicKey<P: FullForm> {
    /// -Rᵀ.
    matrix: Rows,
    set: PhantomData<P>,
}

impl<P: FullForm> ClassicKey<P> {
    /// Undoes the pairing.
    pub fn new(key: &VerifyingKey<P>) -> Self {
        let mut matrix = key.matrix.rows().clone();
        matrix.pair_rows();
        Self { matrix, set: PhantomData }
    }

    /// Checks |e| = w and eHᵀ = h, the paper's equation (1).
    ///
    /// # Errors
    /// [`Error::InvalidSignature`].
    pub fn verify(&self, message: &[u8], signature: &[u8]) -> Result<(), Error> {
        let mut blocks = claim::blocks(P::LEVEL);
        let mut claim = Claim::read_unpaired::<P>(&mut blocks, message, signature)?;
        public_matrix::check_rows(Backend::detect(), &self.matrix, &mut claim)
    }
}

impl<P: FullForm> fmt::Debug for ClassicKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassicKey").field("scheme", &P::NAME).finish_non_exhaustive()
    }
}
