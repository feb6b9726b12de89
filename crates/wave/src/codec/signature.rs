//! A signature: the salt, then 3TMR of the error vector e (Wave) or its last k trits (Wavelet).

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::claim::{self, Claim};
use crate::{Error, ParameterSet};
#[cfg(feature = "std")]
use crate::{
    codec::THREE_TMR_ENCODER,
    params::{Form, Level},
    trits::{Block, Vector, blocks_for},
};

/// A well-formed signature. Its length varies, up to [`ParameterSet::SIGNATURE_BYTES`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<P: ParameterSet> {
    bytes: Vec<u8>,
    set: PhantomData<P>,
}

#[cfg(feature = "std")]
impl<P: ParameterSet> Signature<P> {
    /// Encodes the word e, of weight w.
    pub(crate) fn encode(salt: &[u8], word: &[Block]) -> Self {
        Self { bytes: encode(P::LEVEL, P::FORM, salt, word), set: PhantomData }
    }
}

#[cfg(feature = "std")]
fn encode(level: &Level, form: Form, salt: &[u8], word: &[Block]) -> Vec<u8> {
    if form == Form::Full {
        return THREE_TMR_ENCODER.encode(salt, word, level.n);
    }
    let mut tail = alloc::vec![Block::ZERO; blocks_for(level.k())];
    tail.update(level.k(), |index, _| word.window(level.r() + 64 * index));
    THREE_TMR_ENCODER.encode(salt, &tail, level.k())
}

impl<P: ParameterSet> AsRef<[u8]> for Signature<P> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<P: ParameterSet> TryFrom<&[u8]> for Signature<P> {
    type Error = Error;

    /// Checks the encoding and, as far as it can be without a key, the weight.
    fn try_from(bytes: &[u8]) -> Result<Self, Error> {
        Claim::decode(P::LEVEL, P::FORM, &mut claim::blocks(P::LEVEL), bytes)?;
        Ok(Self { bytes: bytes.to_vec(), set: PhantomData })
    }
}

impl<P: ParameterSet> From<Signature<P>> for Vec<u8> {
    fn from(signature: Signature<P>) -> Self {
        signature.bytes
    }
}

impl<P: ParameterSet> signature::SignatureEncoding for Signature<P> {
    type Repr = Vec<u8>;
}
