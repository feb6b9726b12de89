//! A register in plain Rust, which multiplies as IFMA does. With it every machine tests the logic
//! of the vector kernels, and the real registers are compared with it.

use core::array::from_fn;

use super::field::TIGHT_BOUND;
use super::lanes::{Lanes, Quad};

#[derive(Clone, Copy)]
pub(crate) struct Twin<const N: usize>([u64; N]);

impl<const N: usize> Twin<N> {
    fn zip(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|lane| operation(self.0[lane], other.0[lane])))
    }
}

impl<const N: usize> Lanes for Twin<N> {
    const COUNT: usize = N;
    const SPLIT: u64 = 52;
    const BIASES: [u64; 2] = [0; 2];

    type Quad = Twin<4>;

    fn load(words: &[u64]) -> Self {
        Self(from_fn(|lane| words[lane]))
    }

    fn store(self, words: &mut [u64]) {
        words[..N].copy_from_slice(&self.0);
    }

    fn splat(word: u64) -> Self {
        Self([word; N])
    }

    fn columns_of(rows: &[[u64; 4]]) -> [Self; 4] {
        from_fn(|column| Self(from_fn(|lane| rows[lane][column])))
    }

    fn add(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_add)
    }

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }

    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    fn xor(self, other: Self) -> Self {
        self.zip(other, |a, b| a ^ b)
    }

    fn shl(self, counts: Self) -> Self {
        self.zip(counts, |word, count| word << count)
    }

    fn shr(self, counts: Self) -> Self {
        self.zip(counts, |word, count| word >> count)
    }

    fn plus_19_times(self, small: Self) -> Self {
        assert!(small.0.iter().all(|&word| word < 1 << 32));
        self.zip(small, |word, small| word.wrapping_add(19 * small))
    }

    fn to_factor(self) -> Self {
        // The hardware would silently drop the bits from 52 up.
        assert!(self.0.iter().all(|&limb| limb < TIGHT_BOUND));
        self
    }

    fn multiply_add([low, high]: [Self; 2], a: Self, b: Self) -> [Self; 2] {
        let lows = a.zip(b, |a, b| a.wrapping_mul(b) & ((1 << 52) - 1));
        let highs = a.zip(b, |a, b| ((u128::from(a) * u128::from(b)) >> 52) as u64);
        [low.add(lows), high.add(highs)]
    }
}

impl<const N: usize> Quad for Twin<N> {
    fn permuted(self, sources: [u8; 4]) -> Self {
        Self(from_fn(|lane| self.0[lane / 4 * 4 + usize::from(sources[lane % 4])]))
    }
}
