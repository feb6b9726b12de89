//! 2TMR and 3TMR, the prefix codes of the paper's Table 4, several symbols a step.
//!
//! A string is one byte that holds B mod 8, then B bits of codewords from the top bit down, then
//! one to eight zero bits.

use petrel_base::cpu::Backend;

use crate::Error;
use crate::claim::verdict;
#[cfg(feature = "std")]
use crate::trits::Vector;
use crate::trits::{Block, Word, Writer};

/// A canonical code: its symbols as decimal digits, first trit first, in the order of their
/// codewords, and each with its codeword's length.
type Listing = [(u16, u8)];

#[cfg(feature = "measure")]
const PAIRS: &Listing =
    &[(22, 2), (21, 2), (12, 3), (11, 3), (20, 4), (10, 4), (2, 4), (1, 5), (0, 5)];

#[rustfmt::skip]
const TRIPLES: &Listing = &[
    (222, 3), (221, 3), (212, 3), (122, 3), (211, 3), (121, 4), (112, 4), (111, 4), (220, 6),
    (202, 6), (22, 6), (210, 6), (201, 6), (21, 6), (120, 6), (102, 6), (12, 6), (110, 6),
    (101, 6), (11, 7), (200, 9), (20, 10), (2, 10), (100, 10), (10, 10), (1, 10), (0, 10),
];

#[cfg(feature = "measure")]
pub(crate) static TWO_TMR: Decoder = Decoder::new(2, PAIRS);
pub(crate) static THREE_TMR: Decoder = Decoder::new(3, TRIPLES);
#[cfg(feature = "measure")]
pub(crate) static TWO_TMR_ENCODER: Encoder = Encoder::new(2, PAIRS);
#[cfg(feature = "std")]
pub(crate) static THREE_TMR_ENCODER: Encoder = Encoder::new(3, TRIPLES);

#[derive(Clone, Copy)]
struct Codeword {
    bits: u32,
    len: u32,
}

/// Indexes tables by up to six trits.
#[inline(always)]
const fn index_of(trits: Word, count: usize) -> usize {
    let mask = (1 << count) - 1;
    (trits.nonzero & mask | (trits.sign & mask) << count) as usize
}

const fn symbol(decimal: u16, width: usize) -> Word {
    let reversed = (decimal / 100 + decimal / 10 % 10 * 3 + decimal % 10 * 9) as u32;
    Word::from_base_3(reversed / 3u32.pow(3 - width as u32), width)
}

/// The codewords by [`index_of`] their symbols.
const fn codewords(width: usize, listing: &Listing) -> [Codeword; 64] {
    let mut table = [Codeword { bits: 0, len: 0 }; 64];
    let (mut next, mut rank) = (Codeword { bits: 0, len: 0 }, 0);
    while rank < listing.len() {
        let len = listing[rank].1 as u32;
        next = Codeword { bits: next.bits << (len - next.len), len };
        table[index_of(symbol(listing[rank].0, width), width)] = next;
        next.bits += 1;
        rank += 1;
    }
    table
}

/// The bits that the decoder looks up in one step, which yields at most `STEP` trits. One bit
/// fewer halves the tables, to 12 KiB of a small processor's flash.
const STEP: usize = petrel_base::by_cpu_size! { small { 11 } other { 12 } };

pub(crate) struct Decoder {
    /// The trits in a symbol.
    width: usize,
    codewords: [Codeword; 64],
    /// How many of a step's bits are whole codewords.
    consumed: [u8; 1 << STEP],
    /// How many trits those codewords stand for, and which. Loads from four tables are faster than
    /// unpacking the entry of one.
    produced: [u8; 1 << STEP],
    nonzero: [u16; 1 << STEP],
    sign: [u16; 1 << STEP],
}

impl Decoder {
    const fn new(width: usize, listing: &Listing) -> Self {
        let mut decoder = Self {
            width,
            codewords: codewords(width, listing),
            consumed: [0; 1 << STEP],
            produced: [0; 1 << STEP],
            nonzero: [0; 1 << STEP],
            sign: [0; 1 << STEP],
        };
        decoder.tabulate(listing, Codeword { bits: 0, len: 0 }, Word::ZERO, 0);
        decoder
    }

    /// Fills in the steps that start with `prefix`, the codewords of `count` `trits`.
    const fn tabulate(&mut self, listing: &Listing, prefix: Codeword, trits: Word, count: usize) {
        let spare = STEP as u32 - prefix.len;
        let mut step = (prefix.bits << spare) as usize;
        while step < ((prefix.bits + 1) << spare) as usize {
            (self.consumed[step], self.produced[step]) = (prefix.len as u8, count as u8);
            (self.nonzero[step], self.sign[step]) = (trits.nonzero as u16, trits.sign as u16);
            step += 1;
        }
        let mut rank = 0;
        while rank < listing.len() && listing[rank].1 as u32 <= spare {
            let Word { nonzero, sign } = symbol(listing[rank].0, self.width);
            let next = self.codewords[index_of(Word { nonzero, sign }, self.width)];
            self.tabulate(
                listing,
                Codeword { bits: prefix.bits << next.len | next.bits, len: prefix.len + next.len },
                Word {
                    nonzero: trits.nonzero | nonzero << count,
                    sign: trits.sign | sign << count,
                },
                count + self.width,
            );
            rank += 1;
        }
    }

    #[inline(always)]
    fn step(&self, window: u64) -> (Word, usize, usize) {
        let step = (window >> (64 - STEP)) as usize;
        let trits = Word { nonzero: self.nonzero[step].into(), sign: self.sign[step].into() };
        (trits, self.produced[step].into(), self.consumed[step].into())
    }

    /// Decodes `len` trits into a zeroed vector, and accepts only what the encoder would emit.
    pub(crate) fn decode(&self, bytes: &[u8], len: usize, out: &mut [Block]) -> Result<(), Error> {
        decode_on(Backend::detect(), self, bytes, len, out)
    }

    /// Always inlined, so that each back end compiles it with its own instructions.
    #[inline(always)]
    fn decode_steps(&self, bytes: &[u8], len: usize, out: &mut [Block]) -> Result<(), Error> {
        let (&header, body) = bytes.split_first().ok_or(Error::InvalidSignature)?;
        let mut writer = Writer::new(out);
        // The window's top `held` bits are the last before byte `loaded`. Each pass of the loop
        // fills the window to 64 bits and takes four steps, which leave at least 16. So a pass
        // looks up its first step before it fills the window, and no look-up waits for input.
        let (mut window, mut held, mut loaded) = (peek(body, 0), 0, 0);
        while writer.len() + 4 * STEP <= len
            && let Some(&next) = body.get(loaded..).and_then(<[u8]>::first_chunk)
        {
            let (mut trits, mut count, consumed) = self.step(window);
            window = (window | u64::from_be_bytes(next) >> held) << consumed;
            loaded += (63 - held) / 8;
            held = (held | 56) - consumed;
            for _ in 1..4 {
                let (more, produced, consumed) = self.step(window);
                trits = trits | more << count;
                count += produced;
                window <<= consumed;
                held -= consumed;
            }
            writer.push(trits, count);
        }
        let mut position = 8 * loaded - held;
        while writer.len() + STEP <= len {
            let (trits, produced, consumed) = self.step(peek(body, position));
            writer.push(trits, produced);
            position += consumed;
        }
        // The last symbols go one at a time. Any trits past `len` are padding, and must be zero.
        while writer.len() < len {
            let symbol = self.step(peek(body, position)).0.first(self.width);
            let count = self.width.min(len - writer.len());
            verdict(symbol.nonzero >> count == 0)?;
            position += self.codewords[index_of(symbol, self.width)].len as usize;
            writer.push(symbol, count);
        }
        writer.finish();
        // The code must end in the last byte, at the bit that the header names, with only zeros
        // after it.
        let framed = body.len() == position / 8 + 1 && usize::from(header) == position % 8;
        verdict(framed && peek(body, position) == 0)
    }
}

petrel_base::kernels! {
    /// Runs `decode_steps`. It is compiled a second time for the AVX2 back end, whose BMI2 speeds
    /// up the shift by a variable count on which each step waits.
    fn decode_on(decoder: &Decoder, bytes: &[u8], len: usize, out: &mut [Block]) -> Result<(), Error> {
        portable: Decoder::decode_steps,
        avx2: Decoder::decode_steps,
    }
}

/// At least 57 bits from bit `position` on, at the top of a word, with zeros past the end.
#[inline(always)]
fn peek(bytes: &[u8], position: usize) -> u64 {
    let rest = bytes.get(position / 8..).unwrap_or_default();
    let word = match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(&word), _) => u64::from_be_bytes(word),
        (None, Some(&last)) => u64::from_be_bytes(last).unbounded_shl(64 - 8 * rest.len() as u32),
        (None, None) => rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    };
    word << (position % 8)
}

#[cfg(feature = "std")]
pub(crate) struct Encoder {
    width: usize,
    codewords: [Codeword; 64],
    /// The codewords of six trits: their length in the low byte, and at most 20 bits above it.
    sixes: [u32; 1 << 12],
}

#[cfg(feature = "std")]
impl Encoder {
    const fn new(width: usize, listing: &Listing) -> Self {
        let codewords = codewords(width, listing);
        let (mut sixes, mut number) = ([0; 1 << 12], 0);
        while number < 3u32.pow(6) {
            let (mut bits, mut len, mut done) = (0, 0, 0);
            while done < 6 {
                let symbol = Word::from_base_3(number / 3u32.pow(done), width);
                let next = codewords[index_of(symbol, width)];
                (bits, len) = (bits << next.len | next.bits, len + next.len);
                done += width as u32;
            }
            sixes[index_of(Word::from_base_3(number, 6), 6)] = bits << 8 | len;
            number += 1;
        }
        Self { width, codewords, sixes }
    }

    /// `prefix`, then the encoding of a vector of `len` trits.
    pub(crate) fn encode(
        &self,
        prefix: &[u8],
        vector: &[Block],
        len: usize,
    ) -> alloc::vec::Vec<u8> {
        // No trit costs more than 10/3 bits, and each store is 8 bytes wide.
        let mut bytes = alloc::vec![0; prefix.len() + 1 + len / 2 + 16];
        bytes[..prefix.len()].copy_from_slice(prefix);
        let body = &mut bytes[prefix.len() + 1..];
        let (mut recent, mut total) = (0u64, 0);
        let mut emit = |bits: u64, count: u32| {
            let (start, used) = (total / 8, total as u32 % 8);
            recent = recent << count | bits;
            body[start..start + 8].copy_from_slice(&(recent << (64 - used - count)).to_be_bytes());
            total += count as usize;
        };
        for start in (0..len / 60).map(|index| 60 * index) {
            let window = vector.window(start);
            for offset in [0, 12, 24, 36, 48] {
                let [a, b] = [0, 6].map(|six| self.sixes[index_of(window >> (offset + six), 6)]);
                emit(u64::from(a >> 8) << (b & 0xff) | u64::from(b >> 8), (a + b) & 0xff);
            }
        }
        for start in (len / 60 * 60..len).step_by(self.width) {
            let codeword = self.codewords[index_of(vector.window(start), self.width)];
            emit(codeword.bits.into(), codeword.len);
        }
        bytes[prefix.len()] = total as u8 % 8;
        bytes.truncate(prefix.len() + total / 8 + 2);
        bytes
    }
}
