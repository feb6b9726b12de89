//! Exactly uniform values from a ChaCha20 stream. A stored key depends on every detail here.
//!
//! Which draws are thrown away is public. The bounds are public too, so that says nothing about the
//! draws that are kept, and all else is constant-time.

use std::boxed::Box;

use petrel_base::cpu::Backend;
use petrel_base::secret::{publish, published};
use petrel_base::stream::{StreamCipher, chacha20};

use crate::hash::{Purpose, derive};
use crate::kernels;
use crate::matrix::{Secret, Strips, zero_vector, zeroed};
use crate::params::Level;
use crate::trits::{Word, Writer};

const BUFFER_BYTES: usize = 1024;

pub(crate) struct Draws {
    stream: Box<dyn StreamCipher>,
    buffer: Secret<u8>,
    used: usize,
}

impl Draws {
    pub(crate) fn new(level: &Level, purpose: Purpose, parts: &[&[u8]]) -> Self {
        let stream = Box::new(chacha20(&derive(level, purpose, parts), [0; 3]));
        Self { stream, buffer: zeroed(BUFFER_BYTES), used: BUFFER_BYTES }
    }

    /// Gives `words`, at most 128 of them, before any stream.
    #[cfg(test)]
    pub(crate) fn scripted(words: &[u64]) -> Self {
        let mut draws = Self::new(&crate::params::LEVELS[0], Purpose::Decoder, &[]);
        draws.used -= 8 * words.len();
        let slots = draws.buffer[draws.used..].as_chunks_mut().0.iter_mut();
        slots.zip(words).for_each(|(slot, word)| *slot = word.to_le_bytes());
        draws
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        if self.used == BUFFER_BYTES {
            self.stream.write_keystream(&mut self.buffer);
            self.used = 0;
        }
        self.used += 8;
        u64::from_le_bytes(self.buffer.as_chunks().0[self.used / 8 - 1])
    }

    /// A number below a public `bound`: the fewest low bits that can hold one, redrawn until they
    /// do.
    fn below(&mut self, bound: u64) -> u64 {
        let mask = bound.next_power_of_two() - 1;
        loop {
            let number = self.bits() & mask;
            if published("a rejected draw is thrown away", number.wrapping_sub(bound) >> 63) == 1 {
                return number;
            }
        }
    }

    /// The numbers below `len`, at most 2^15, in a uniform order: Fisher-Yates, in which each swap
    /// passes over all the entries that are left.
    pub(crate) fn shuffled(&mut self, backend: Backend, len: usize) -> Secret<u16> {
        let mut indices = zeroed::<u64>(4 * len.div_ceil(16));
        for (first, four) in (0..).step_by(4).zip(indices.iter_mut()) {
            *four = (0..4).fold(0, |four, field| four | (first + field) << (16 * field));
        }
        let (mut entries, mut shuffled) = (indices.clone(), zeroed(len));
        for (index, slot) in shuffled.iter_mut().enumerate() {
            let other = (index as u64 + self.below((len - index) as u64)) as u16;
            let own = (entries[index / 4] >> (16 * (index % 4))) as u16;
            let (entries, indices) = (&mut entries[index / 16 * 4..], &indices[index / 16 * 4..]);
            *slot = kernels::replace_entry(backend, entries, indices, other, own);
        }
        shuffled
    }

    /// 64 uniform non-zero trits.
    pub(crate) fn signs(&mut self) -> Word {
        Word { nonzero: u64::MAX, sign: self.bits() }
    }

    /// 64 uniform trits. The time depends only on rejected draws, so not on the result.
    pub(crate) fn trits(&mut self) -> Word {
        let (mut trits, mut open) = (Word::ZERO, u64::MAX);
        while open != 0 {
            let draw = Word { nonzero: self.bits(), sign: self.bits() };
            let rejected = published("a rejected draw is thrown away", draw.sign & !draw.nonzero);
            trits = trits | draw & (open & !rejected);
            open &= rejected;
        }
        trits
    }

    /// A uniform matrix, from the bytes below 243 of an unused stream.
    pub(crate) fn into_matrix(mut self, rows: usize, columns: usize) -> Strips {
        let (mut matrix, mut blocks) = (Strips::zero(rows, columns), zero_vector(columns));
        let row_bytes = columns.div_ceil(5);
        let (mut bytes, mut kept) = (zeroed::<u8>(row_bytes + BUFFER_BYTES), 0);
        let mut fives = zeroed::<u16>(row_bytes.next_multiple_of(12));
        let mut is_valid = [0; BUFFER_BYTES];
        for row in 0..rows {
            while kept < row_bytes {
                self.stream.write_keystream(&mut self.buffer);
                for (flag, &byte) in is_valid.iter_mut().zip(self.buffer.iter()) {
                    *flag = (u16::from(byte).wrapping_sub(243) >> 15) as u8;
                }
                publish("a rejected draw is thrown away", &mut is_valid);
                for (&flag, &byte) in is_valid.iter().zip(self.buffer.iter()) {
                    bytes[kept] = byte;
                    kept += usize::from(flag);
                }
            }
            fives
                .iter_mut()
                .zip(&bytes[..row_bytes])
                .for_each(|(five, &byte)| *five = bitslice(byte));
            let mut writer = Writer::new(&mut blocks);
            for dozen in fives.as_chunks::<12>().0 {
                let join = |word: Word, &five: &u16| {
                    word << 5 | Word { nonzero: (five & 31).into(), sign: (five >> 8).into() }
                };
                let count = (columns - writer.len()).min(60);
                writer.push(dozen.iter().rev().fold(Word::ZERO, join).first(count), count);
            }
            writer.finish();
            matrix.write_row(row, 0, &blocks);
            bytes.copy_within(row_bytes..kept, 0);
            kept -= row_bytes;
        }
        matrix
    }
}

/// The five trits of a byte, without a table: their `nonzero` bits in the result's low byte, and
/// their `sign` bits in its high byte.
#[inline(always)]
fn bitslice(byte: u8) -> u16 {
    let (mut rest, mut five) = (u16::from(byte), 0);
    for index in 0..5 {
        // 171 is 2^9/3 rounded up, which gives the exact quotient by 3 for any byte.
        let quotient = rest.wrapping_mul(171) >> 9;
        let digit = rest.wrapping_sub(quotient.wrapping_mul(3));
        five |= ((digit | digit >> 1) & 1 | (digit & 2) << 7) << index;
        rest = quotient;
    }
    five
}
