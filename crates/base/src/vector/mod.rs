//! What ChaCha20, SHA-2 and Keccak need of a vector register, when each lane has its own input.
//!
//! A function over [`Vector`] must be `#[inline(always)]` and use no closure, or it would not take
//! on its kernel's CPU features. The largest are not forced inline in an unoptimised build, which
//! would give each copy its own part of one stack frame.
#![allow(dead_code, reason = "some architectures have only the twin, which serves SHA-2")]

mod twin;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
pub(crate) mod x86;

pub(crate) use twin::Twin;

/// A register of words, one in each lane. Sums wrap.
pub(crate) trait Vector: Copy {
    type Word: Copy;
    const LANES: usize;

    fn splat(word: Self::Word) -> Self;
    /// Reads the first [`LANES`](Self::LANES) words.
    fn load(words: &[Self::Word]) -> Self;
    /// Overwrites the first [`LANES`](Self::LANES) words.
    fn store(self, words: &mut [Self::Word]);
    /// Overwrites the first bytes with the words, in little-endian order.
    fn store_bytes(self, bytes: &mut [u8]);
    /// Transposes the square that the first [`LANES`](Self::LANES) registers form.
    fn transpose(rows: &mut [Self]);

    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    /// The distance is less than a word's bits.
    fn rotate_left(self, distance: u32) -> Self;
    /// The distance is less than a word's bits.
    fn shift_right(self, distance: u32) -> Self;

    // AVX-512 has one instruction for each function of three bits.

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        self.xor(b).xor(c)
    }

    /// Each bit from `b` where this register has a one, and otherwise from `c`.
    #[inline(always)]
    fn choose(self, b: Self, c: Self) -> Self {
        self.and(b.xor(c)).xor(c)
    }

    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        self.xor(b).choose(c, b)
    }

    /// `self` XOR (NOT `b` AND `c`).
    #[inline(always)]
    fn xor_and_not(self, b: Self, c: Self) -> Self {
        self.xor3(b.and(c), c)
    }
}
