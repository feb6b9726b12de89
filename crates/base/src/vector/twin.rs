//! A register in plain Rust. With it every machine tests the logic of the vector kernels.

use core::array::from_fn;

use super::Vector;

#[derive(Clone, Copy)]
pub(crate) struct Twin<W, const N: usize>([W; N]);

macro_rules! twin {
    ($($word:ty),*) => {$(
        impl<const N: usize> Vector for Twin<$word, N> {
            type Word = $word;
            const LANES: usize = N;

            fn splat(word: $word) -> Self {
                Self([word; N])
            }

            fn load(words: &[$word]) -> Self {
                Self(from_fn(|lane| words[lane]))
            }

            fn store(self, words: &mut [$word]) {
                words[..N].copy_from_slice(&self.0);
            }

            fn store_bytes(self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(self.0.map(<$word>::to_le_bytes).as_flattened());
            }

            fn transpose(rows: &mut [Self]) {
                let columns: [_; N] = from_fn(|column| Self(from_fn(|row| rows[row].0[column])));
                rows[..N].copy_from_slice(&columns);
            }

            fn add(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
            }

            fn xor(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane] ^ other.0[lane]))
            }

            fn and(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane] & other.0[lane]))
            }

            fn rotate_left(self, distance: u32) -> Self {
                Self(self.0.map(|word| word.rotate_left(distance)))
            }

            fn shift_right(self, distance: u32) -> Self {
                Self(self.0.map(|word| word >> distance))
            }
        }
    )*};
}

twin!(u32, u64);
