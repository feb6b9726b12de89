//! What a signature claims about the public matrix. Every verifier starts here.

use crate::codec::{self, SALT_BYTES};
use crate::params::{Form, K_BLOCKS, Level, N_BLOCKS, R_BLOCKS};
use crate::trits::{Block, Vector, Word};
use crate::{Error, hash};

/// A signature is valid if and only if `sum` + `coefficients`·M has the weight `weight`.
///
/// For a truncated signature that is |h + ŝM| = w - |s|, equation (5). For a full one, whose
/// weight is checked on reading, it is |h - u + ŝM| = 0.
pub(crate) struct Claim {
    pub(crate) sum: [Block; R_BLOCKS],
    pub(crate) coefficients: [Block; K_BLOCKS],
    pub(crate) weight: usize,
}

impl Claim {
    /// Claims are filled in place, which spares a small stack their copies.
    pub(crate) const EMPTY: Self =
        Self { sum: [Block::ZERO; R_BLOCKS], coefficients: [Block::ZERO; K_BLOCKS], weight: 0 };

    /// Fills an empty claim.
    pub(crate) fn read(
        &mut self,
        level: &Level,
        form: Form,
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        self.read_unpaired(level, form, message, signature)?;
        self.pair(level);
        Ok(())
    }

    /// Like [`read`](Self::read), but leaves s as the coefficients.
    pub(crate) fn read_unpaired(
        &mut self,
        level: &Level,
        form: Form,
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        let salt = self.decode(level, form, signature)?;
        self.add_hash(level, &hash::digest(salt, message));
        Ok(())
    }

    /// Does all that needs neither message nor key, and returns the salt.
    pub(crate) fn decode<'a>(
        &mut self,
        level: &Level,
        form: Form,
        signature: &'a [u8],
    ) -> Result<&'a [u8; SALT_BYTES], Error> {
        let (salt, body) = signature.split_first_chunk().ok_or(Error::InvalidSignature)?;
        match form {
            Form::Truncated => {
                codec::THREE_TMR.decode(body, level.k(), &mut self.coefficients)?;
                self.weight = level.w - self.coefficients.weight();
                verdict(self.weight <= level.r())?;
            }
            Form::Full => self.decode_full(level, body)?,
        }
        Ok(salt)
    }

    #[inline(never)]
    fn decode_full(&mut self, level: &Level, body: &[u8]) -> Result<(), Error> {
        let mut word = [Block::ZERO; N_BLOCKS];
        codec::THREE_TMR.decode(body, level.n, &mut word)?;
        self.sum.update(level.r(), |index, _| -word.word(index));
        self.coefficients.update(level.k(), |index, _| word.window(level.r() + 64 * index));
        verdict(word.weight() == level.w)
    }

    #[inline(never)]
    pub(crate) fn add_hash(&mut self, level: &Level, digest: &[u8; 64]) {
        let mut hash = [Block::ZERO; R_BLOCKS];
        hash::expand(digest, level.r(), &mut hash);
        self.sum.update(level.r(), |index, word| word + hash.word(index));
    }

    /// Turns s into the sparser ŝ of equation (3). An odd last trit stays as it is.
    pub(crate) fn pair(&mut self, level: &Level) {
        self.coefficients.update(level.k(), |_, word| paired(word));
    }
}

/// Replaces each pair of neighbours by its sum and its difference.
#[inline(always)]
pub(crate) fn paired(word: Word) -> Word {
    const EVEN: u64 = u64::MAX / 3;
    let (even, odd) = (word & EVEN, word >> 1 & EVEN);
    (even + odd) | (even - odd) << 1
}

pub(crate) fn verdict(valid: bool) -> Result<(), Error> {
    let valid = petrel_base::secret::published("it is the verdict", valid);
    if valid { Ok(()) } else { Err(Error::InvalidSignature) }
}
