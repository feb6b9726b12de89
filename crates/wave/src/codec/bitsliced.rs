//! 32 trits in 8 bytes, which a 32-bit CPU uses as they stand.

use crate::trits::{Block, Trits, Vector};

/// The `nonzero` bits, then the `sign` bits, each as a little-endian word.
pub(crate) type Stored = [u8; 8];

pub(crate) const fn words_for(trits: usize) -> usize {
    trits.div_ceil(32)
}

#[inline(always)]
pub(crate) fn load(stored: &Stored) -> Trits<u32> {
    let both = u64::from_le_bytes(*stored);
    Trits { nonzero: both as u32, sign: (both >> 32) as u32 }
}

/// The 32 trits of `vector` from 32·`index` on.
#[inline(always)]
pub(crate) fn half_word(vector: &[Block], index: usize) -> Trits<u32> {
    let word = vector.word(index / 2) >> (index % 2 * 32);
    Trits { nonzero: word.nonzero as u32, sign: word.sign as u32 }
}

#[cfg(feature = "alloc")]
pub(crate) fn pack(vector: &[Block], stored: &mut [Stored]) {
    for (index, stored) in stored.iter_mut().enumerate() {
        let trits = half_word(vector, index);
        *stored = (u64::from(trits.nonzero) | u64::from(trits.sign) << 32).to_le_bytes();
    }
}

/// Fills a zeroed vector.
#[cfg(feature = "alloc")]
pub(crate) fn unpack(stored: &[Stored], vector: &mut [Block]) {
    let mut writer = crate::trits::Writer::new(vector);
    for trits in stored.iter().map(load) {
        writer.push(Trits { nonzero: trits.nonzero.into(), sign: trits.sign.into() }, 32);
    }
    writer.finish();
}

/// The bits that no vector of `len` trits sets: signs of zeros, and padding. Constant-time.
pub(crate) fn stray_bits(stored: &[Stored], len: usize) -> u32 {
    let padding = stored.last().map_or(0, |last| load(last).nonzero >> 1 >> ((len - 1) % 32));
    stored.iter().map(load).fold(padding, |stray, trits| stray | trits.sign & !trits.nonzero)
}
