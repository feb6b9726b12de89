//! Bitsliced arithmetic in F3, and vectors of trits.

use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Shl, Shr, Sub};

/// A machine word or vector register.
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

impl<B: Copy + BitAnd<Output = B> + BitOr<Output = B> + BitXor<Output = B>> Bits for B {}

/// One trit for each bit of `B`: 0 is (0, 0), 1 is (1, 0) and 2 is (1, 1).
///
/// Sums and differences take six operations each, as Boothby and Bradshaw found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trits<B> {
    pub(crate) nonzero: B,
    pub(crate) sign: B,
}

impl<B: Bits> Add for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (left, right) = (self.nonzero ^ other.sign, self.sign ^ other.nonzero);
        Self { nonzero: (left ^ self.sign) | (right ^ other.sign), sign: left & right }
    }
}

impl<B: Bits> Sub for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let just_one = self.nonzero ^ other.nonzero;
        Self {
            nonzero: just_one | (self.sign ^ other.sign),
            sign: (just_one ^ other.sign) & (other.nonzero ^ self.sign),
        }
    }
}

impl<B: Bits> Neg for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { nonzero: self.nonzero, sign: self.sign ^ self.nonzero }
    }
}

impl<B: Bits> Mul for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let nonzero = self.nonzero & other.nonzero;
        Self { nonzero, sign: (self.sign ^ other.sign) & nonzero }
    }
}

/// Joins trits that are zero wherever the other's are not.
impl<B: Bits> BitOr for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { nonzero: self.nonzero | other.nonzero, sign: self.sign | other.sign }
    }
}

/// Keeps the trits under a mask.
impl<B: Bits> BitAnd<B> for Trits<B> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, mask: B) -> Self {
        Self { nonzero: self.nonzero & mask, sign: self.sign & mask }
    }
}

/// 64 trits, the first in the lowest bits.
pub(crate) type Word = Trits<u64>;

impl zeroize::DefaultIsZeroes for Word {}

impl Shl<usize> for Word {
    type Output = Self;

    #[inline(always)]
    fn shl(self, count: usize) -> Self {
        Self { nonzero: self.nonzero << count, sign: self.sign << count }
    }
}

impl Shr<usize> for Word {
    type Output = Self;

    #[inline(always)]
    fn shr(self, count: usize) -> Self {
        Self { nonzero: self.nonzero >> count, sign: self.sign >> count }
    }
}

impl Word {
    pub(crate) const ZERO: Self = Self { nonzero: 0, sign: 0 };

    /// The lowest `count` base-3 digits of `number`.
    pub(crate) const fn from_base_3(mut number: u32, count: usize) -> Self {
        let (mut word, mut index) = (Self::ZERO, 0);
        while index < count {
            word.nonzero |= (!number.is_multiple_of(3) as u64) << index;
            word.sign |= ((number % 3 == 2) as u64) << index;
            number /= 3;
            index += 1;
        }
        word
    }

    /// The first `count` trits, or all.
    #[inline(always)]
    pub(crate) fn first(self, count: usize) -> Self {
        if count < 64 { self & ((1 << count) - 1) } else { self }
    }

    /// Trit `index`, as 0, 1 or 2.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn digit(self, index: usize) -> u8 {
        ((self.nonzero >> index & 1) + (self.sign >> index & 1)) as u8
    }
}

/// 256 trits: two AVX2 registers, and one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub(crate) nonzero: [u64; 4],
    pub(crate) sign: [u64; 4],
}

impl zeroize::DefaultIsZeroes for Block {}

impl Block {
    pub(crate) const ZERO: Self = Self { nonzero: [0; 4], sign: [0; 4] };

    #[inline(always)]
    pub(crate) fn word(&self, lane: usize) -> Word {
        Word { nonzero: self.nonzero[lane], sign: self.sign[lane] }
    }

    /// Keeps the trits under a mask, which is the same for each lane.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn masked(&self, mask: u64) -> Self {
        Self {
            nonzero: self.nonzero.map(|lane| lane & mask),
            sign: self.sign.map(|lane| lane & mask),
        }
    }
}

pub(crate) const fn blocks_for(trits: usize) -> usize {
    trits.div_ceil(256)
}

/// `count` mod 3 without a division, for `count` below 2^15. The factor is 2^17/3, rounded up.
#[inline(always)]
pub(crate) fn mod_3(count: u32) -> u8 {
    debug_assert!(count < 1 << 15);
    count.wrapping_sub((count.wrapping_mul(43691) >> 17).wrapping_mul(3)) as u8
}

/// A slice of blocks as a vector. The trits past a vector's length are always zero.
pub(crate) trait Vector {
    fn word(&self, index: usize) -> Word;
    fn set_word(&mut self, index: usize, word: Word);
    /// The 64 trits from `offset` on, with zeros past the end.
    fn window(&self, offset: usize) -> Word;
    fn weight(&self) -> usize;

    /// Replaces each of the words that hold `len` trits by `f` of its index and itself.
    #[inline(always)]
    fn update(&mut self, len: usize, mut f: impl FnMut(usize, Word) -> Word) {
        for index in 0..len.div_ceil(64) {
            self.set_word(index, f(index, self.word(index)).first(len - 64 * index));
        }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn digit(&self, index: usize) -> u8 {
        self.word(index / 64).digit(index % 64)
    }

    /// Sets a trit that is zero.
    #[cfg(feature = "measure")]
    #[inline(always)]
    fn put(&mut self, index: usize, digit: u8) {
        let trit = Word { nonzero: u64::from(digit != 0), sign: u64::from(digit >> 1) };
        self.set_word(index / 64, self.word(index / 64) | trit << (index % 64));
    }
}

impl Vector for [Block] {
    #[inline(always)]
    fn word(&self, index: usize) -> Word {
        self[index / 4].word(index % 4)
    }

    #[inline(always)]
    fn set_word(&mut self, index: usize, word: Word) {
        let block = &mut self[index / 4];
        (block.nonzero[index % 4], block.sign[index % 4]) = (word.nonzero, word.sign);
    }

    #[inline(always)]
    fn window(&self, offset: usize) -> Word {
        let word = |index: usize| self.get(index / 4).map_or(Word::ZERO, |b| b.word(index % 4));
        word(offset / 64) >> (offset % 64) | word(offset / 64 + 1) << 1 << (63 - offset % 64)
    }

    fn weight(&self) -> usize {
        self.iter().flat_map(|block| block.nonzero).map(u64::count_ones).sum::<u32>() as usize
    }
}

/// Fills a vector from its start, some trits at a time.
pub(crate) struct Writer<'a> {
    vector: &'a mut [Block],
    len: usize,
    /// The last word, while it is incomplete.
    pending: Word,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(crate) fn new(vector: &'a mut [Block]) -> Self {
        Self { vector, len: 0, pending: Word::ZERO }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Appends 1 to 64 trits, which must fit. The rest of `trits` must be zero.
    #[inline(always)]
    pub(crate) fn push(&mut self, trits: Word, count: usize) {
        let used = self.len % 64;
        let joined = self.pending | trits << used;
        self.vector.set_word(self.len / 64, joined);
        // A mask, not a branch: in a decoder the carry cannot be predicted.
        let stays = ((used + count) as u64 / 64).wrapping_sub(1);
        self.pending = joined & stays | trits >> 1 >> (63 - used);
        self.len += count;
    }

    /// Appends the first `len` trits of `source`.
    #[cfg(feature = "std")]
    pub(crate) fn extend(&mut self, source: &[Block], len: usize) {
        for index in 0..len.div_ceil(64) {
            self.push(source.word(index), (len - 64 * index).min(64));
        }
    }

    #[inline(always)]
    pub(crate) fn finish(self) {
        if !self.len.is_multiple_of(64) {
            self.vector.set_word(self.len / 64, self.pending);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bitsliced_operations_are_those_of_integers_mod_3() {
        let trit = |number| Word::from_base_3(number, 1);
        for (a, b) in (0..9).map(|pair| (pair / 3, pair % 3)) {
            assert_eq!(trit(a) + trit(b), trit(a + b));
            assert_eq!(trit(a) - trit(b), trit(a + 3 - b));
            assert_eq!(trit(a) * trit(b), trit(a * b));
            assert_eq!(-trit(a), trit(3 - a));
        }
    }

    #[test]
    fn mod_3_is_exact_over_its_range() {
        assert!((0..1 << 15).all(|count| u32::from(mod_3(count)) == count % 3));
    }
}
