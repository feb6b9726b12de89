//! The state in a stateful key's file: its unused indices. Anyone can read them, but changing them
//! takes the seed.

use core::ops::Range;
use std::vec::Vec;

use petrel_core::Fingerprint;
use petrel_core::fields::Reader;
use zeroize::Zeroizing;

use crate::formats::Malformed;

/// The unused indices, and a keyed BLAKE3 tag over them: see "Secret key and BFP key"
/// in docs/spec/formats.md.
///
/// The end of a range never changes, since signing and splitting both take from its front. So
/// records identify a range by its end.
#[derive(Clone, Debug)]
pub(crate) struct State {
    unused: Range<u64>,
    tag: [u8; 32],
}

impl State {
    pub(crate) fn new(seed: &[u8; 32], key: Fingerprint, unused: Range<u64>) -> Self {
        let tag_key = Zeroizing::new(blake3::derive_key("Petrel key state v1", seed));
        let mut hasher = Zeroizing::new(blake3::Hasher::new_keyed(&tag_key));
        hasher
            .update(key.as_bytes())
            .update(&unused.start.to_le_bytes())
            .update(&unused.end.to_le_bytes());
        Self { unused, tag: hasher.finalize().into() }
    }

    pub(crate) fn parse(bytes: &[u8], capacity: u64) -> Result<Self, Malformed> {
        let mut fields = Reader::new(bytes);
        let state = Self { unused: fields.u64()?..fields.u64()?, tag: *fields.array()? };
        fields.finish()?;
        let in_range = state.unused.start <= state.unused.end && state.unused.end <= capacity;
        in_range.then_some(state).ok_or(Malformed::Damaged("its indices are outside its tree"))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [&self.unused.start.to_le_bytes()[..], &self.unused.end.to_le_bytes(), &self.tag].concat()
    }

    pub(crate) fn unused(&self) -> Range<u64> {
        self.unused.clone()
    }

    pub(crate) fn is_authentic(&self, seed: &[u8; 32], key: Fingerprint) -> bool {
        // `blake3::Hash` compares in constant time.
        blake3::Hash::from(Self::new(seed, key, self.unused()).tag) == self.tag
    }
}
