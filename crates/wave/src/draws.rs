//! Exactly uniform values from a ChaCha20 stream. A stored key depends on every detail here.

use std::boxed::Box;

use petrel_base::secret::published;
use petrel_base::stream::{StreamCipher, chacha20};

use crate::codec::compact;
use crate::hash::{Purpose, derive};
use crate::matrix::{Rows, Secret, zeroed};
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

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        if self.used == BUFFER_BYTES {
            self.stream.write_keystream(&mut self.buffer);
            self.used = 0;
        }
        self.used += 8;
        u64::from_le_bytes(self.buffer.as_chunks().0[self.used / 8 - 1])
    }

    /// A number below `bound`: the fewest low bits that can hold one, redrawn until they do.
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        let mask = bound.next_power_of_two() - 1;
        loop {
            let number = self.bits() & mask;
            if number < bound {
                return number;
            }
        }
    }

    /// True with the given probability, to within 2^-128.
    pub(crate) fn chance(&mut self, probability: f64) -> bool {
        let number = u128::from(self.bits()) << 64 | u128::from(self.bits());
        number < (probability * u128::MAX as f64) as u128
    }

    /// Moves a uniform sequence of `count` of `items` to the front: Fisher-Yates.
    pub(crate) fn choose(&mut self, items: &mut [u16], count: usize) {
        for index in 0..count {
            items.swap(index, index + self.below((items.len() - index) as u64) as usize);
        }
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

    /// A uniform matrix, from the bytes below 243 of an unused stream. Variable-time.
    pub(crate) fn into_matrix(mut self, rows: usize, columns: usize) -> Rows {
        let mut matrix = Rows::zero(rows, columns);
        let row_bytes = columns.div_ceil(5);
        let (mut bytes, mut kept) = (zeroed(row_bytes + BUFFER_BYTES), 0);
        for row in matrix.iter_mut() {
            while kept < row_bytes {
                let fresh = &mut bytes[kept..][..BUFFER_BYTES];
                self.stream.write_keystream(fresh);
                kept += compact::keep_valid(fresh);
            }
            let mut writer = Writer::new(row);
            compact::append(&mut writer, &bytes, columns);
            writer.finish();
            bytes.copy_within(row_bytes..kept, 0);
            kept -= row_bytes;
        }
        matrix
    }
}
